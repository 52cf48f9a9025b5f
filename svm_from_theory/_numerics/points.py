"""Rows of numbers, dense or sparse, behind one interface.

`SparsePoints` has the meaning of a read-only NumPy matrix, so a formula such as `X.T @ c` is written once.
The functions below it cover what NumPy would write in a way that fills the zeros in.
SciPy is imported only where points are sparse already.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from svm_from_theory._arrays import Indices, Matrix, Points, Vector, as_matrix, read_only, require_finite
from svm_from_theory._limits import BLOCK_ENTRIES, MAX_DENSE_ENTRIES, require_dense
from svm_from_theory.errors import InvalidInputError

# Sparse input is filled in up to this many entries (8 MB), or if more than this share of them is stored.
# Then an array is about as small, and quicker.
SPARSE_FROM, _MOSTLY_EMPTY = BLOCK_ENTRIES, 1 / 3
# A column is full if this share of it is stored. Any other has a mean within 3 standard deviations of 0.
_FULL = 0.9


class SparsePoints(NDArrayOperatorsMixin):
    """A matrix that stores only its non-zeros. `tocsr()` gives it to SciPy or scikit-learn.

    Choosing rows or columns, `T`, `abs`, `@`, and each column's `mean`, `min` and `max` cost no
    more than the non-zeros. Anything else that an array can do works on a filled-in copy, or raises
    `TooLargeError` if that is past the limit.

    >>> from scipy.sparse import eye_array
    >>> X = as_points(eye_array(100_000))
    >>> (X[:2] @ X[:3].T).tolist()
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
    """

    ndim, dtype = 2, np.dtype(np.float64)

    def __init__(self, matrix: Any) -> None:
        self.matrix, self.shape = matrix, matrix.shape
        self.size, self.nnz = self.shape[0] * self.shape[1], matrix.nnz

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Vector]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"<SparsePoints: {self.shape[0]:,} x {self.shape[1]:,}, {self.nnz:,} non-zeros>"

    def __reduce__(self) -> tuple[Any, ...]:
        return SparsePoints, (self.matrix,)

    def tocsr(self) -> Any:
        """A copy as a `scipy.sparse.csr_array`."""
        return self.matrix.tocsr(copy=True)

    def toarray(self) -> Matrix:
        """A copy with the zeros filled in."""
        remedy = "This step needs dense points. Use fewer points or features; X.tocsr() gives SciPy's matrix."
        require_dense(len(self), self.shape[1], "The sparse points as a dense array", remedy)
        return self.matrix.toarray(order="C")

    @property
    def T(self) -> "SparsePoints":
        return SparsePoints(self.matrix.T)

    def __getitem__(self, key: Any) -> Any:
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        kinds = _kind_of_index(rows), _kind_of_index(columns)
        if "other" in kinds or kinds == ("list", "list"):
            return self._filled[key]
        if kinds[0] == "one":
            return self.matrix[[rows]].toarray()[0, columns]
        if kinds[1] == "one":
            return self.T[columns, rows]
        part = self.matrix if kinds[0] == "all" else self.matrix[rows]
        return SparsePoints(part if kinds[1] == "all" else part[:, columns])

    def mean(self, axis: Any = None, *more: Any, **named: Any) -> Any:
        if axis != 0 or more or any(named.values()):
            return self._filled.mean(axis, *more, **named)
        return self.matrix.T @ np.ones(len(self)) / len(self)

    def max(self, axis: Any = None, *more: Any, **named: Any) -> Any:
        if axis != 0 or more or any(named.values()):
            return self._filled.max(axis, *more, **named)
        return self.matrix.tocsc(copy=True).max(axis=0).toarray().ravel()

    def min(self, axis: Any = None, *more: Any, **named: Any) -> Any:
        return 0 - self._with_values(-self.matrix.data).max(axis, *more, **named)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **named: Any) -> Any:
        if method == "__call__" and not named and all(is_sparse(x) or type(x) is np.ndarray for x in inputs):
            if ufunc is np.matmul and {x.ndim for x in inputs} <= {1, 2}:
                return _product(*(x.matrix if is_sparse(x) else x for x in inputs))
            if ufunc is np.absolute:
                return self._sizes
            if ufunc is np.subtract and inputs[0] is self and self._is_centre(inputs[1]):
                return self._seen_from(inputs[1])
        if any(map(is_sparse, named.get("out", ()))):  # `X -= 1` gives the name X a new array.
            del named["out"]
        return getattr(ufunc, method)(*(x._filled if is_sparse(x) else x for x in inputs), **named)

    def __matmul__(self, other: Any) -> Any:
        is_array = is_sparse(other) or type(other) is np.ndarray
        return np.matmul(self, other) if is_array else self._filled @ other

    def _is_centre(self, point: Any) -> bool:
        """Whether this is a point with so few non-zeros that the points stay sparse when it is subtracted."""
        most = 4 * self.nnz + BLOCK_ENTRIES
        return point.shape == self.shape[1:] and np.count_nonzero(point) * len(self) <= most

    def _seen_from(self, point: Vector) -> "SparsePoints":
        if not len(moved := np.flatnonzero(point != 0)):
            return self
        columns, values = np.tile(moved, len(self)), np.tile(point[moved], len(self))
        copies = from_rows(np.arange(len(self) + 1) * len(moved), columns, values, len(point))
        return SparsePoints(self.matrix.tocsr() - copies.matrix)

    def _with_values(self, values: Vector) -> "SparsePoints":
        matrix = self.matrix  # SciPy may sort a row's entries in place, so the two share no indices.
        return SparsePoints(type(matrix)((values, matrix.indices.copy(), matrix.indptr), shape=self.shape))

    @property
    def _sizes(self) -> "SparsePoints":
        values = self.matrix.data
        return self if values.min(initial=0) >= 0 else self._with_values(np.abs(values))

    @cached_property
    def _squared_norms(self) -> Vector:
        matrix = self.matrix.tocsr()
        sums, is_used = np.zeros(len(self)), np.diff(matrix.indptr) > 0
        with np.errstate(over="ignore"):
            sums[is_used] = np.add.reduceat(matrix.data**2, matrix.indptr[:-1][is_used])
        return read_only(sums)

    @cached_property
    def _full_columns(self) -> Indices:
        matrix = self.matrix.tocsr()
        sample = matrix[:: len(self) // 64 + 1]
        columns, counts = np.unique(sample.indices, return_counts=True)
        likely = columns[counts >= (_FULL - 0.1) * sample.shape[0]]
        return likely[np.bincount(matrix.indices)[likely] >= _FULL * len(self)] if len(likely) else likely

    @cached_property
    def _filled(self) -> Matrix:
        return read_only(self.toarray())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Matrix:
        return np.array(self._filled, dtype=dtype, copy=copy)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"Sparse points have no {name!a}. X.tocsr() gives SciPy's matrix.")
        return getattr(self._filled, name)


def _kind_of_index(index: Any) -> str:
    if isinstance(index, slice):
        return "all" if index == slice(None) else "slice"
    if isinstance(index, int | np.integer):
        return "one"
    return "list" if isinstance(index, list | np.ndarray) and np.ndim(index) == 1 else "other"


def _product(A: Any, B: Any) -> Matrix:
    """A @ B as an array, where one or both are SciPy's."""
    if isinstance(A, np.ndarray) or isinstance(B, np.ndarray):
        return A @ B
    require_dense(A.shape[0], B.shape[1], "The product of the sparse points", "Use fewer points.")
    if A.shape[1] == B.shape[0] > 8 * (A.nnz + B.nnz):  # SciPy would spend time on each empty column.
        A, B = A.tocsr(), B.T.tocsr()
        used, places = np.unique(np.concatenate([A.indices, B.indices]), return_inverse=True)
        parts = zip((A, B), np.split(places, [A.nnz]), strict=True)
        A, B = (from_rows(M.indptr, columns, M.data, len(used)).matrix for M, columns in parts)
        B = B.T
    return (A @ B).toarray(order="C")


def is_sparse(X: Any) -> bool:
    """Whether prepared points are sparse."""
    return isinstance(X, SparsePoints)


def stays_sparse(rows: int, columns: int, stored: int) -> bool:
    """Whether sparse input of this size is kept so."""
    entries = rows * columns
    return entries > SPARSE_FROM and (stored < _MOSTLY_EMPTY * entries or entries > MAX_DENSE_ENTRIES)


def as_points(values: Any, name: str = "X") -> Points:
    """`as_matrix`, except that a large sparse matrix stays sparse."""
    if is_sparse(values) and values.size and values.matrix.format == "csr":
        return values
    is_matrix = hasattr(values, "tocsr") and values.ndim == 2 and values.dtype.kind in "biuf"
    if not (is_matrix and stays_sparse(values.shape[0], values.shape[1], values.nnz)):
        return as_matrix(values, name)
    given = values.tocsr()
    X: Any = from_rows(given.indptr.copy(), given.indices.copy(), given.data.astype(float), given.shape[1])
    matrix = X.matrix
    try:
        matrix.check_format()
    except ValueError as error:
        raise InvalidInputError(f"{name} is a damaged sparse matrix ({error}). Build it again.") from None
    if has_repeats(X):
        matrix.sum_duplicates()
    if not matrix.data.all():
        matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        k = int(np.argmin(np.isfinite(matrix.data)))
        place = f"{name}[{np.searchsorted(matrix.indptr, k, 'right') - 1}, {matrix.indices[k]}]"
        require_finite(np.array(matrix.data[k]), place)
    return SparsePoints(matrix)  # type: ignore[return-value]


def has_repeats(X: Any) -> bool:
    """Whether an entry is stored twice. A vectoriser's rows are unsorted, and SciPy sorts 5 times slower."""
    if (matrix := X.matrix).has_canonical_format:
        return False
    (height, width), counts = matrix.shape, np.diff(matrix.indptr)
    kind, longest = np.uint32 if height * width < 2**32 else np.uint64, int(counts.max())
    places = np.repeat(np.arange(height, dtype=kind) * width, counts)
    places += matrix.indices.astype(kind)
    # Short sorts are quicker than a long one. These windows overlap so that each row lies whole in one.
    windows = np.lib.stride_tricks.sliding_window_view(places, min(6 * longest, len(places)))
    windows = windows[np.r_[0 : len(windows) : 5 * longest, -1]]
    windows.sort()
    return bool(np.any(windows[:, 1:] == windows[:, :-1]))


def from_rows(starts: Any, columns: Any, values: Any, width: int) -> Any:
    """Unchecked sparse points. Row i has the `values` from starts[i] to starts[i + 1], in those `columns`."""
    from scipy.sparse import csr_array

    kind = np.int32 if max(width, len(values)) < 2**31 else np.int64
    parts = values, np.asarray(columns, kind), np.asarray(starts, kind)
    return SparsePoints(csr_array(parts, shape=(len(starts) - 1, width)))


def stored_rows(X: Any) -> tuple[Indices, Indices | None, Vector]:
    """The `starts`, `columns` and `values` of `from_rows`. Dense rows hold every column, and list none."""
    if is_sparse(X):
        matrix = X.matrix.tocsr()
        return matrix.indptr, matrix.indices, matrix.data
    return np.arange(len(X) + 1) * X.shape[1], None, X.ravel()


def stored(X: Any) -> int:
    """How many values the points hold."""
    return X.nnz if is_sparse(X) else X.size


def filled(X: Any) -> Matrix:
    """The points as an array, for a few of them or for work that is dense in any case."""
    return X.toarray() if is_sparse(X) else X


def squared_norms(X: Any) -> Vector:
    """‖xᵢ‖² for each row."""
    return X._squared_norms if is_sparse(X) else np.einsum("ij,ij->i", X, X)


def centre(X: Any, average: Any = np.mean) -> Vector:
    """A point to measure from, so that a far-away origin costs no digits: the mean.

    Sparse points take it only in the columns that are full, so that `X - centre(X)` is sparse too.
    """
    if not is_sparse(X):
        return average(X, axis=0)
    point = np.zeros(X.shape[1])
    if len(full := X._full_columns):
        point[full] = average(X[:, full].toarray(), axis=0)
    return point


def centred(X: Any) -> Points:
    """The points as seen from their `centre`."""
    return X if is_sparse(X) and not len(X._full_columns) else X - centre(X)


def distances(X: Any, point: Vector) -> Vector:
    """‖xᵢ − point‖ for each row, for a point among them."""
    if not is_sparse(X):
        return np.sqrt(squared_norms(X - point))
    if len(X._full_columns):
        X, point = centred(X), point - centre(X)
    cross = point @ point - 2 * (X @ point) if point.any() else 0
    return np.sqrt(np.maximum(squared_norms(X) + cross, 0))


def paired_distances(X: Any, Z: Any) -> Vector:
    """‖xᵢ − zᵢ‖² from the differences, for sparse points."""
    return squared_norms(SparsePoints(X.matrix - Z.matrix))


def as_sparse(X: Any) -> Any:
    """Checked points of either kind, or a SciPy matrix without repeats, as sparse points."""
    from scipy.sparse import csr_array

    return X if is_sparse(X) else SparsePoints(csr_array(X))


def variance(X: Any) -> float:
    """The variance of all the entries, zeros included."""
    if not is_sparse(X):
        return float(X.var())
    mean = X.matrix.data.sum() / X.size
    return float((np.sum((X.matrix.data - mean) ** 2) + (X.size - X.nnz) * mean**2) / X.size)


def widened(X: Any, width: int) -> Points:
    """The points with zeros in further columns. They become sparse where that pays."""
    if is_sparse(X) or stays_sparse(len(X), width, X.size):
        return from_rows(*stored_rows(as_sparse(X)), width)
    return read_only(np.pad(X, ((0, 0), (0, width - X.shape[1]))))


def with_corner(X: Any, value: float) -> Points:
    """The points with one more row and one more column, which hold nothing but `value` where they meet."""
    starts, columns, values = stored_rows(X)
    if columns is not None:
        more = np.append(starts, len(values) + 1), np.append(columns, X.shape[1]), np.append(values, value)
        return from_rows(*more, X.shape[1] + 1)
    X = np.pad(X, ((0, 1), (0, 1)))
    X[-1, -1] = value
    return X


def equal_rows(X: Any) -> Indices:
    """A number for each row, which equal rows share."""
    if not is_sparse(X):
        return np.unique(X + 0.0, axis=0, return_inverse=True)[1].ravel()
    matrix, seen = X.matrix.tocsr().sorted_indices(), dict[bytes, int]()
    rows = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    keys = (matrix.indices[row].tobytes() + matrix.data[row].tobytes() for row in rows)
    return np.array([seen.setdefault(key, len(seen)) for key in keys])


def with_columns(X: Any, more: Matrix) -> Points:
    """The points with a few further features."""
    if not is_sparse(X):
        return np.hstack([X, more])
    from scipy.sparse import hstack

    return SparsePoints(hstack([X.matrix, as_sparse(more).matrix], format="csr"))  # type: ignore[return-value]


def stacked(X: Any, Z: Any) -> Points:
    """The points of X, and then those of Z."""
    if not (is_sparse(X) or is_sparse(Z)):
        return np.concatenate([X, Z])
    from scipy.sparse import vstack

    return as_sparse(vstack([as_sparse(X).matrix, as_sparse(Z).matrix], format="csr"))


def weighted_products(X: Any, weights: Vector) -> Matrix:
    """Σ weightsᵢ·xᵢxᵢᵀ for weights ≥ 0 and few features, from one block of rows at a time."""
    roots, height = np.sqrt(weights)[:, None], max(512, (1 << 16) // X.shape[1])
    total = np.zeros((X.shape[1], X.shape[1]))
    for start in range(0, len(X), height):
        block = filled(X[start : start + height]) * roots[start : start + height]
        total += block.T @ block
    return total


def scaled(X: Any, by_row: Vector, by_column: Vector) -> Points:
    """Each entry times the factor of its row and that of its column."""
    starts, columns, values = stored_rows(X)
    if columns is None:
        return X * by_row[:, None] * by_column
    return from_rows(
        starts, columns.copy(), values * np.repeat(by_row, np.diff(starts)) * by_column[columns], X.shape[1]
    )


def with_unit_rows(X: Any, columns: Indices) -> Points:
    """The points, and then the unit vector of each of these columns."""
    starts, known, values = stored_rows(X)
    if known is None:
        return np.vstack([X, np.equal.outer(columns, np.arange(X.shape[1]))])
    more = np.append(starts, len(values) + 1 + np.arange(len(columns))), np.append(known, columns)
    return from_rows(*more, np.append(values, np.ones(len(columns))), X.shape[1])
