"""B2 and B5: which labellings a point set allows, and the VC dimension that follows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Points, Vector, as_count, as_number, read_only
from svm_from_theory._report import Report, Rows, headline_of, rows_of
from svm_from_theory.errors import InvalidInputError, NotConvergedError, TooLargeError
from svm_from_theory.kernels import Gaussian, Kernel, Linear, Polynomial
from svm_from_theory.margins import HullPoint, separability
from svm_from_theory.margins.dependence import cancels, in_bulk_units
from svm_from_theory.margins.nearest import feature_vectors, nearest_to_origin, normal_through, squared_length
from svm_from_theory.margins.witnesses import hull_point_in_space
from svm_from_theory.problem.base import as_kernel, as_training_points
from svm_from_theory.solution import KernelExpansion

# Each labelling costs a linear program, and there are 2ᴺ.
MAX_SHATTERED_POINTS = 12
# A margin counts as reached if it falls short by no more than this share.
_REACHED = 1e-9
# The margin that a separator is seen to have must agree with the best possible to this share.
_AGREEMENT = 1e-4


def _half_of_the_labellings(n: int) -> Iterator[Vector]:
    """Those that start with −1, in binary order. The others are their negatives, in reverse order."""
    if n > MAX_SHATTERED_POINTS:
        raise TooLargeError(
            f"Shattering tries all 2^N labellings and is limited to {MAX_SHATTERED_POINTS} points, but there "
            f"are {n:,}. Use fewer, or cover_count and radon_partition, which need no search."
        )
    return (read_only(np.array([-1.0, *rest])) for rest in product((-1, 1), repeat=n - 1))


def _negative(f: KernelExpansion) -> KernelExpansion:
    return replace(f, coefficients=read_only(-f.coefficients), bias=-f.bias, w=None if f.w is None else -f.w)


def _signs(y: Vector) -> str:
    return " ".join("+" if label > 0 else "-" for label in y)


@dataclass(frozen=True, eq=False)
class Labelling(Report):
    """Labels `y`, with a `separator` that realises them or a `witness` in both classes' hulls."""

    y: Vector
    separator: KernelExpansion | None
    witness: HullPoint | None

    @property
    def separable(self) -> bool:
        """Whether some plane realises the labels."""
        return self.separator is not None

    def _negated(self) -> "Labelling":
        y, f = read_only(-self.y), None if self.separator is None else _negative(self.separator)
        return Labelling(y, f, None if self.witness is None else replace(self.witness, y=y))

    def _headline(self) -> str:
        return f"The labelling {_signs(self.y)} {'can' if self.separable else 'cannot'} be realised"

    def _rows(self) -> Rows:
        return (
            () if self.witness is None else [("because", headline_of(self.witness)), *rows_of(self.witness)]
        )


@dataclass(frozen=True, eq=False)
class Shattering(Report):
    """All 2ᴺ `labellings` of a point set, in binary order."""

    labellings: tuple[Labelling, ...]

    @property
    def total(self) -> int:
        """2ᴺ. The two labellings with a single class count too."""
        return len(self.labellings)

    @property
    def count(self) -> int:
        """How many labellings can be realised."""
        return sum(labelling.separable for labelling in self.labellings)

    @property
    def failure(self) -> Labelling | None:
        """The first labelling that cannot be realised."""
        return next((labelling for labelling in self.labellings if not labelling.separable), None)

    @property
    def shattered(self) -> bool:
        """Whether every labelling can be realised."""
        return self.failure is None

    def __bool__(self) -> bool:
        return self.shattered

    def _headline(self) -> str:
        verdict = "Shattered" if self else "Not shattered"
        return f"{verdict}: {self.count} of {self.total} labellings can be realised"

    def _rows(self) -> Rows:
        return () if self.failure is None else [("fails on", _signs(self.failure.y)), *rows_of(self.failure)]


def shatter(X: Any, kernel: Kernel | None = None) -> Shattering:
    """Try every labelling of the points with planes in the kernel's feature space.

    >>> shatter([[0, 0], [1, 0], [0, 1]]).shattered
    True
    >>> square = shatter([[0, 0], [1, 0], [0, 1], [1, 1]])
    >>> square.count, square.failure.y.tolist()
    (14, [-1.0, 1.0, 1.0, -1.0])
    """
    X, half = as_training_points(X, as_kernel(kernel)), []
    for y in _half_of_the_labellings(len(X)):
        answer = separability(X, y, kernel)
        half.append(Labelling(y, answer.separator, answer.witness))
    return Shattering((*half, *(labelling._negated() for labelling in reversed(half))))


def vc_dimension(features: int, kernel: Kernel | None = None) -> float:
    """The most points of ℝᵐ that planes in the kernel's feature space can shatter, for m = `features`.

    It is the dimension of the space of functions f, the constant included: m + 1 for the linear kernel,
    the number of monomials for a polynomial, and infinite for the Gaussian.

    >>> vc_dimension(2), vc_dimension(2, Polynomial(degree=2, coef0=1)), vc_dimension(2, Gaussian(gamma=1))
    (3, 6, inf)
    """
    m, kernel = as_count(features, "features"), as_kernel(kernel)
    if type(kernel) is Linear:
        return m + 1
    if type(kernel) is Gaussian:
        return math.inf
    if type(kernel) is Polynomial and kernel.coef0 >= 0:
        # With coef0 = 0 there are only the monomials of the full degree, and the bias adds the constant.
        d = kernel.degree
        return math.comb(m + d, d) if kernel.coef0 > 0 else math.comb(m + d - 1, d) + 1
    raise InvalidInputError(
        f"The VC dimension is known for Linear, Gaussian and Polynomial with coef0 >= 0, not for {kernel!r}. "
        "A set that shatter(X, kernel) shatters gives a lower bound."
    )


def cover_count(N: int, features: int) -> int:
    """2·Σₖ₌₀..ₘ C(N − 1, k): the labellings that planes realise on N points in general position in ℝᵐ.

    General position means that no m + 1 of the points lie on one plane. Other sets allow fewer.

    >>> cover_count(3, 2), cover_count(4, 2)
    (8, 14)
    """
    N, m = as_count(N, "N"), as_count(features, "features")
    total, term = 0, 1
    for k in range(min(m, N - 1) + 1):
        total, term = total + term, term * (N - 1 - k) // (k + 1)
    return 2 * total


def radon_partition(X: Any) -> HullPoint:
    """Split m + 2 or more points of ℝᵐ into two classes whose hulls meet. So planes shatter no such set.

    Some a ≠ 0 has Σaᵢxᵢ = 0 and Σaᵢ = 0. Its signs are the labels `y`, and its sizes the convex `weights`.

    >>> radon_partition([[0, 0], [2, 0], [0, 2], [2, 2]]).point.round(9).tolist()
    [1.0, 1.0]
    """
    X = as_training_points(X, Linear())
    used = X[: X.shape[1] + 2]
    system = np.column_stack([in_bulk_units(used), np.ones(len(used))])
    sizes = np.abs(system).max(axis=1)
    system /= sizes[:, None]
    if np.linalg.matrix_rank(system) == len(used):
        raise InvalidInputError(
            f"These {len(X)} points are affinely independent, so planes shatter them. "
            f"Radon's theorem needs {X.shape[1] + 2} points when there are {X.shape[1]} features."
        )
    a = np.r_[np.linalg.svd(system)[0][:, -1], np.zeros(len(X) - len(used))]
    a[np.abs(a) < 1e-14] = 0
    a[: len(used)] *= np.sign(a[np.flatnonzero(a)[0]]) / sizes
    y, rows = np.where(a > 0, 1.0, -1.0), np.flatnonzero(a)
    totals = np.where(a > 0, a[a > 0].sum(), -a[a < 0].sum())
    if not totals.all() or not cancels(used, Linear(), rows, (a / totals)[rows]):
        raise NotConvergedError("Rounding hides the Radon partition of these points. Leave out the far ones.")
    return hull_point_in_space(X, read_only(y), np.abs(a) / totals)


@dataclass(frozen=True, eq=False)
class FatShattering(Report):
    """Whether every labelling is realised with the asked `margin`, and the `largest_margin` where it is.

    The hardest labelling is `y`. Its convex `weights` have ‖Σuᵢyᵢφ(xᵢ)‖ = `largest_margin`, so no unit w
    does better on it. If the set is shattered, `separators` holds a unit w per labelling, in binary order.
    """

    margin: float
    largest_margin: float
    y: Vector
    weights: Vector
    separators: tuple[KernelExpansion, ...]

    @property
    def shattered(self) -> bool:
        """Whether the set is fat-shattered at the asked margin."""
        return self.largest_margin >= self.margin * (1 - _REACHED)

    def __bool__(self) -> bool:
        return self.shattered

    def _headline(self) -> str:
        return f"{'Fat-shattered' if self else 'Not fat-shattered'} at margin {self.margin:g}"

    def _rows(self) -> Rows:
        return [
            ("hardest labelling", _signs(self.y)),
            ("its best margin", self.largest_margin),
            ("weights", self.weights),
        ]


def fat_shatter(X: Any, margin: float, kernel: Kernel | None = None) -> FatShattering:
    """Are there levels rᵢ such that each labelling has a unit w with yᵢ(⟨w, φ(xᵢ)⟩ − rᵢ) ≥ margin?

    Levels of 0 are enough: half the difference of the w for y and the w for −y works without them.
    Then a labelling's best margin is the distance from the origin to the hull of the yᵢφ(xᵢ).

    >>> round(fat_shatter(np.eye(4), margin=0.5).largest_margin, 9)
    0.5
    """
    kernel, margin = as_kernel(kernel), as_number(margin, "margin", above=0)
    X = as_training_points(X, kernel)
    labellings = list(_half_of_the_labellings(len(X)))
    features = feature_vectors(X, kernel, "Fat-shattering")
    best = [_best_plane(X, kernel, features, y) for y in labellings]
    hardest, reached = min(best, key=lambda plane: plane.margin), min(plane.at_least for plane in best)
    result = FatShattering(margin, hardest.margin, hardest.y, read_only(hardest.weights), ())
    is_best = reached >= (1 - _AGREEMENT) * hardest.margin
    if not is_best or not (result.shattered or hardest.at_most < margin):
        raise NotConvergedError(
            f"The largest margin is between {reached:.6g} and {hardest.at_most:.6g}; rounding hides the "
            "rest. Standardise the features."
        )
    if not result.shattered:
        return result
    half = [plane.separator for plane in best]
    return replace(result, separators=(*half, *map(_negative, reversed(half))))


@dataclass(frozen=True, eq=False)
class _BestPlane:
    """A labelling's best `margin`. The `separator` has `at_least`, and the `weights` allow `at_most`."""

    y: Vector
    weights: Vector
    separator: KernelExpansion
    margin: float
    at_least: float
    at_most: float


def _best_plane(X: Points, kernel: Kernel, features: Matrix, y: Vector) -> _BestPlane:
    """Found with the feature vectors, and measured with the kernel itself."""
    rows = y[:, None] * features
    weights = nearest_to_origin(rows)
    least, squared, most = squared_length(X, kernel, weights * y)
    margin, w = math.sqrt(squared) if least > 0 else 0.0, None
    if type(kernel) is Linear:
        w = normal_through(rows, weights)
        w /= np.linalg.norm(w) or 1.0
    f = KernelExpansion(X, read_only(weights * y / (margin or 1.0)), 0.0, kernel, w)
    shrunk = 1.0 if w is not None or not margin else margin / math.sqrt(most)
    at_least = max(0.0, float(np.min(y * f.decision(X) - f.rounding(X)))) * shrunk
    return _BestPlane(y, weights, f, margin, at_least, math.sqrt(most))
