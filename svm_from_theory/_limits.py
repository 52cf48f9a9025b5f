"""Size limits shared by several modules. `docs/limits.md` explains them."""

from svm_from_theory.errors import TooLargeError

# One dense float64 matrix may take 800 MB: a Gram matrix of 10,000 points.
MAX_DENSE_ENTRIES = 100_000_000
# Eigendecompositions and interior-point steps on a dense Gram matrix cost N³.
MAX_CUBIC_POINTS = 3_000
# Blocked loops hold this many kernel values at once (8 MB, so that a block stays in cache).
BLOCK_ENTRIES = 1 << 20


def require_dense(rows: int, columns: int, what: str, remedy: str) -> None:
    """Refuse a rows × columns float64 array that is past the limit, before it is allocated."""
    if rows * columns > MAX_DENSE_ENTRIES:
        raise TooLargeError(
            f"{what} would be {rows:,} x {columns:,} ({rows * columns * 8 / 1e9:,.1f} GB), past the "
            f"limit of {MAX_DENSE_ENTRIES:,} entries. {remedy}"
        )


def require_cubic(points: int, what: str, remedy: str) -> None:
    """Refuse O(N³) work on more points than the limit."""
    if points > MAX_CUBIC_POINTS:
        raise TooLargeError(
            f"{what} takes time of order N^3 and is limited to {MAX_CUBIC_POINTS:,} points, "
            f"but there are {points:,}. {remedy}"
        )
