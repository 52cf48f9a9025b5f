"""The few points that refute a kernel, small enough to check by hand (K6, K7)."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from svm_from_theory._arrays import Indices, Matrix, Points, Vector, read_only
from svm_from_theory._report import Report, Rows, show

# A witness may be this much weaker than the whole sample (per point), in return for being small.
_WEAKEST = 1e-2
# Every triple of the 30, and every quadruple of the 16, most involved points is tried.
_EXHAUSTIVE = ((3, 30), (4, 16))
# Points are removed one at a time only from sets up to this size.
_MOST_TO_PRUNE = 100
# Points that would take more characters than this are shown by their row numbers alone.
_LONGEST_LINE = 200


@dataclass(frozen=True, eq=False, repr=False)
class Witness(Report):
    """`points` (rows `indices` of the sample), their Gram matrix `gram`, and c with cᵀKc = `value` < 0.

    `condition` names what fails: "diagonal" (k(x, x) < 0), "cauchy_schwarz", "eigenvalue" or
    "symmetry". For "symmetry" there is no c, and `value` is k(x, z) − k(z, x). A bare matrix has
    no `points`.
    """

    condition: str
    indices: Indices
    points: Points | None
    gram: Matrix
    c: Vector | None
    value: float

    def _digits(self) -> int:
        """Enough digits that the printed matrix still shows the failure."""
        reach = np.abs(self.gram).max() * (1 if self.c is None else np.abs(self.c).sum() ** 2)
        return int(np.clip(2 + np.ceil(np.log10(reach / abs(self.value))), 6, 17))

    def _headline(self) -> str:
        K, n = self.gram, self._digits()
        if self.condition == "symmetry":
            return f"k(x, z) = {K[0, 1]:.{n}g} but k(z, x) = {K[1, 0]:.{n}g}: an inner product is symmetric"
        if self.condition == "diagonal":
            return f"k(x, x) = {K[0, 0]:.{n}g} < 0: a squared length cannot be negative"
        if self.condition == "cauchy_schwarz":
            return f"k(x, z)^2 > k(x, x) k(z, z), against Cauchy-Schwarz, so c^T K c = {self.value:.6g} < 0"
        return f"c^T K c = {self.value:.6g} < 0 on {len(K)} points: a squared length cannot be negative"

    def _rows(self) -> Rows:
        rows = [("rows (from 0)", show(self.indices, 12))]
        if self.points is not None and len(points := show(self.points, 12)) <= _LONGEST_LINE:
            rows.append(("points", points.encode("ascii", "backslashreplace").decode()))
        if len(self.gram) <= 8:
            for index, row in enumerate(self.gram + 0.0):
                entries = ", ".join(f"{entry:.{self._digits()}g}" for entry in row)
                rows.append(("" if index else "K", f"[{entries}]"))
        return rows if self.c is None else [*rows, ("c", show(self.c, 12))]

    def __repr__(self) -> str:
        return f"<Witness: {self._headline()}>"


def _witness(condition: str, K: Matrix, X: Points | None, rows: Indices, c: Vector | None) -> Witness:
    gram = read_only(K[np.ix_(rows, rows)])
    value = gram[0, 1] - gram[1, 0] if c is None else c @ gram @ c
    return Witness(condition, rows, None if X is None else X[rows], gram, c, float(value))


def asymmetric_pair(K: Matrix, X: Points | None, tolerance: float) -> Witness | None:
    """The pair with the largest |k(x, z) − k(z, x)|, if that is beyond the tolerance."""
    gaps = np.abs(K - K.T)
    rows = np.array(np.unravel_index(np.argmax(gaps), gaps.shape))
    return _witness("symmetry", K, X, rows, None) if gaps.max() > tolerance else None


def negative_diagonal(K: Matrix, X: Points | None, tolerance: float) -> Witness | None:
    """The point with the most negative k(x, x), if that is beyond the tolerance."""
    row = np.argmin(np.diag(K))
    return _witness("diagonal", K, X, np.array([row]), np.ones(1)) if K[row, row] < -tolerance else None


def cauchy_schwarz_pair(K: Matrix, X: Points | None, tolerance: float) -> Witness | None:
    """The pair that most exceeds k(x, z)² ≤ k(x, x)k(z, z), if it does so beyond the tolerance."""
    half = np.diag(K) / 2
    between = np.abs(K / 2 + K.T / 2)
    # The smaller eigenvalue of each pair's 2 × 2 Gram matrix.
    smallest = half[:, None] + half - np.hypot(half[:, None] - half, between)
    np.fill_diagonal(smallest, 0)
    if (half < 0).any():  # A negative diagonal is another failure, and can leave the inequality true.
        root = np.sqrt(np.abs(2 * half))
        smallest[(between <= np.outer(root, root)) & (np.outer(np.sign(half), np.sign(half)) >= 0)] = 0
    if smallest.min() >= -tolerance:
        return None
    rows = np.array(np.unravel_index(np.argmin(smallest), smallest.shape))
    return _witness("cauchy_schwarz", K, X, rows, _whole_numbers(K[np.ix_(rows, rows)], tolerance))


def smallest_witness(K: Matrix, X: Points | None, tolerance: float) -> Witness:
    """A witness on as few points as a short search finds, for a K with an eigenvalue below −tolerance."""
    from scipy.linalg import eigh

    S = K / 2 + K.T / 2
    values, vectors = eigh(S, subset_by_index=[0, 0])
    clear = max(tolerance, -values[0] * _WEAKEST / len(K))
    if simple := negative_diagonal(K, X, clear) or cauchy_schwarz_pair(K, X, clear):
        return simple
    rows = np.sort(_few_rows(S, np.argsort(-np.abs(vectors[:, 0]), kind="stable"), clear))
    c = _whole_numbers(S[np.ix_(rows, rows)], tolerance)
    return _witness("eigenvalue", K, X, rows[c != 0], c[c != 0])


def _lowest(S: Matrix, subsets: Indices) -> Vector:
    """The smallest eigenvalue of S on each row of `subsets`."""
    return np.asarray(np.linalg.eigvalsh(S[subsets[:, :, None], subsets[:, None, :]])[:, 0], dtype=float)


def _few_rows(S: Matrix, order: Indices, clear: float) -> Indices:
    """Few rows on which S has an eigenvalue below −clear. `order` puts the most involved first."""
    for size, among in _EXHAUSTIVE:
        if len(order) >= size:
            subsets = np.array(list(combinations(order[:among], size)))
            if (lowest := _lowest(S, subsets)).min() < -clear:
                return subsets[np.argmin(lowest)]
    count = 8
    while count < len(order) and _lowest(S, order[None, :count])[0] >= -clear:
        count = math.ceil(1.5 * count)
    rows = order[:count]
    while 1 < len(rows) <= _MOST_TO_PRUNE:
        subsets = np.array([np.delete(rows, index) for index in range(len(rows))])
        if (lowest := _lowest(S, subsets)).min() >= -clear:
            break
        rows = subsets[np.argmin(lowest)]
    return rows


def _whole_numbers(gram: Matrix, tolerance: float) -> Vector:
    """The most negative direction of a small matrix, in the smallest whole numbers that still work."""
    values, vectors = np.linalg.eigh(gram / 2 + gram.T / 2)
    direction = vectors[:, 0] / vectors[np.argmax(np.abs(vectors[:, 0])), 0]
    for scale in (*range(1, 11), 20, 50, *(10**n for n in range(2, 7))):
        c = np.round(scale * direction) + 0.0
        unit = c / np.linalg.norm(c)
        if unit @ gram @ unit < min(-tolerance, values[0] / 4):
            return c * np.sign(c[np.flatnonzero(c)[0]]) + 0.0
    return direction
