"""What every kernel can do. A new kernel is a frozen dataclass with one method, `evaluate`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from svm_from_theory._arrays import EPS, ROUNDING, Matrix, Points, Vector, as_matrix
from svm_from_theory._limits import BLOCK_ENTRIES, require_dense
from svm_from_theory.errors import InvalidInputError


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of rows such that a rows × columns matrix never has to exist whole."""
    step = max(64, BLOCK_ENTRIES // max(columns, 1))
    return (slice(start, start + step) for start in range(0, rows, step))


def sums_to_zero(coefficients: Vector) -> bool:
    """Whether Σcᵢ = 0 up to the drift of a solver's float64 updates, column by column."""
    drift = 1e-13 * np.abs(coefficients).sum(axis=0)
    return bool(np.all(np.abs(coefficients.sum(axis=0)) <= drift))


class Kernel(ABC):
    """A function k(x, z). `kernel(X)` is the Gram matrix and `kernel(X, Z)` has entries k(xᵢ, zⱼ)."""

    @abstractmethod
    def evaluate(self, X: Points, Z: Points) -> Matrix:
        """The matrix of k(xᵢ, zⱼ), for points that `prepare` has already checked."""

    def prepare(self, X: Any, name: str = "X") -> Points:
        """A checked, read-only copy of the points. Kernels on strings or sets override this."""
        return as_matrix(X, name)

    @property
    def is_proved(self) -> bool:
        """Whether the kernel is valid by construction, so that no Gram matrix needs testing."""
        return False

    @property
    def _resolution(self) -> float:
        """The relative precision of the kernel's values."""
        return EPS

    def __call__(self, X: Any, Z: Any = None) -> Matrix:
        X = self.prepare(X)
        Z = X if Z is None else self.prepare(Z, "Z")
        require_same_features(X, Z)
        self._require_dense(X, Z)
        return self._checked(X, Z)

    def diagonal(self, X: Any) -> Vector:
        """k(xᵢ, xᵢ) for each point, without the Gram matrix."""
        X = self.prepare(X)
        blocks = (X[start : start + 32] for start in range(0, len(X), 32))
        return np.concatenate([np.diag(self._checked(block, block)) for block in blocks])

    @staticmethod
    def _require_dense(X: Points, Z: Points) -> None:
        require_dense(len(X), len(Z), "The kernel matrix", 'solve(problem, method="fast") never forms it.')

    def _checked(self, X: Points, Z: Points) -> Matrix:
        with np.errstate(over="ignore", invalid="ignore"):
            return self._finite(np.asarray(self.evaluate(X, Z), dtype=np.float64))

    def _finite(self, values: Matrix) -> Matrix:
        if not np.isfinite(values).all():
            raise InvalidInputError(
                f"The kernel {self} gives NaN or overflows float64 on these points. "
                "Standardise the features, or lower gamma or the degree."
            )
        return values

    # The three methods below are where a kernel protects digits that the plain formula would lose.

    def _shifted_gram(self, X: Points) -> Matrix:
        """K + u1ᵀ + 1uᵀ for a u of the kernel's choice. Since yᵀα = 0, it gives the same dual as K."""
        return self(X)

    def _weighted_sum(self, Z: Points, X: Points, coefficients: Vector) -> Vector:
        """Σᵢ cᵢ k(xᵢ, z) for each z, in blocks. A matrix of coefficients gives one column per machine."""
        return np.concatenate(
            [self._checked(Z[rows], X) @ coefficients for rows in row_blocks(len(Z), len(X))]
        )

    def _sum_rounding(self, Z: Points, X: Points, coefficients: Vector) -> Vector:
        """How far rounding can move `_weighted_sum`."""
        sizes = np.abs(coefficients)
        if self.is_proved:  # Cauchy–Schwarz bounds every term by the diagonal.
            return ROUNDING * np.sqrt(np.abs(self.diagonal(Z))) * (np.sqrt(np.abs(self.diagonal(X))) @ sizes)
        blocks = row_blocks(len(Z), len(X))
        return ROUNDING * np.concatenate([np.abs(self._checked(Z[rows], X)) @ sizes for rows in blocks])


def require_same_features(X: Points, Z: Points) -> None:
    """Refuse new points Z that do not live in the same space as X."""
    if X.shape[1:] != Z.shape[1:]:
        found, wanted = (f"{A.shape[1]} features" if A.ndim == 2 else "no numeric features" for A in (Z, X))
        raise InvalidInputError(
            f"The new points have {found}, but the points they are compared with have {wanted}. "
            "Pass the same columns in the same order."
        )
