"""Searches for problems with pleasant numbers. The plane is chosen first and the points are fitted to it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any, NamedTuple, TypeAlias

from svm_from_theory.exercises.optimum import describe, solved
from svm_from_theory.exercises.worked import dot, free_points, minus
from svm_from_theory.solvers.exact import ExactSolution

Point: TypeAlias = tuple[int, int]
GRID: list[Point] = list(product(range(-3, 6), repeat=2))  # type: ignore[arg-type]
SMALL_GRID: list[Point] = [point for point in GRID if max(point) <= 3]
_NORMALS = [(1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)]
_PRICES = [Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2), Fraction(3)]


class Found(NamedTuple):
    """A described problem and its proved optimum."""

    problem: str
    solution: ExactSolution


def pleasant(values: Iterable[Any], largest_denominator: int) -> bool:
    """Whether all the denominators are small."""
    return all(value.denominator <= largest_denominator for value in values)


def cross(u: Sequence[Any], v: Sequence[Any]) -> Any:
    """The determinant of two vectors in the plane."""
    return u[0] * v[1] - u[1] * v[0]


def _solve(rng: Random, labelled: list[tuple[Point, int]], C: Any = float("inf")) -> Found:
    rng.shuffle(labelled)
    problem = describe([x for x, _ in labelled], [y for _, y in labelled], C)
    return Found(problem, solved(problem))


class Plane:
    """f(x) = (normal·x − offset)/gap, whose margin planes pass through points of the grid."""

    def __init__(self, rng: Random, gaps: Sequence[int]) -> None:
        sign, normal = rng.choice((1, -1)), rng.choice(_NORMALS)
        self.normal, self.gap, self.rng = (sign * normal[0], sign * normal[1]), rng.choice(gaps), rng
        self.offset = sign * sum(normal) + rng.randint(-2, 2)
        self.w = tuple(Fraction(n, self.gap) for n in self.normal)
        self.levels = [(x, self.normal[0] * x[0] + self.normal[1] * x[1] - self.offset) for x in GRID]

    def points(self, label: int, low: int, high: int) -> list[tuple[Point, int]]:
        """The grid points with this label and low ≤ gap·yf ≤ high."""
        return [(x, label) for x, level in self.levels if low <= label * level <= high]

    def either(self, low: int, high: int) -> list[tuple[Point, int]]:
        """The same with either label."""
        return self.points(1, low, high) + self.points(-1, low, high)

    def on_margin(self, count: int) -> list[tuple[Point, int]]:
        """One point on one margin plane and the rest on the other, or none if there is no room."""
        label = self.rng.choice((1, -1))
        one, other = (self.points(y, self.gap, self.gap) for y in (label, -label))
        return (
            [self.rng.choice(one), *self.rng.sample(other, count - 1)] if one and len(other) >= count else []
        )


def _free_multipliers(three: list[tuple[Point, int]], w: Sequence[Any], balance: Any) -> list[Fraction]:
    """The α of three points with Σαᵢyᵢxᵢ = w and Σαᵢyᵢ = `balance`, by Cramer's rule."""
    (first, _), (second, _), (third, _) = three
    u, v, target = minus(second, first), minus(third, first), minus(w, [balance * c for c in first])
    s, t = Fraction(cross(target, v), cross(u, v)), Fraction(cross(u, target), cross(u, v))
    return [c * label for c, (_, label) in zip((balance - s - t, s, t), three, strict=True)]


def hard_problem(rng: Random) -> Found:
    """Five points, with two or three support vectors. Sometimes a fourth on the margin frees α."""
    count = rng.choice((2, 3, 3))
    while True:
        plane = Plane(rng, (1, 2, 3, 4, 5))
        if not (chosen := plane.on_margin(count)):
            continue
        if count == 2 and cross(minus(chosen[0][0], chosen[1][0]), plane.normal):
            continue
        if count == 3 and not (
            min(alpha := _free_multipliers(chosen, plane.w, 0)) > 0 and pleasant(alpha, 18)
        ):
            continue
        others = [item for item in plane.either(plane.gap, plane.gap + 4) if item not in chosen]
        labelled = chosen + rng.sample(others, 5 - count)
        if abs(sum(y for _, y in labelled)) == 1 and pleasant(
            (found := _solve(rng, labelled)).solution.alpha, 25
        ):
            return found


def soft_problem(rng: Random, beyond: int = 1) -> Found:
    """Three free support vectors, one point inside the margin, one misclassified and some `beyond` it."""
    while True:
        plane = Plane(rng, (2, 3, 4))
        inside, wrong = plane.either(1, plane.gap - 1), plane.either(-plane.gap - 1, -1)
        outside = plane.either(plane.gap + 1, plane.gap + 4)
        if not (free := plane.on_margin(3)):
            continue
        # The free multipliers are linear in C: α = base − C·pull.
        base = _free_multipliers(free, plane.w, 0)
        for _ in range(10):
            (u, s), (v, t) = bounded = [rng.choice(inside), rng.choice(wrong)]
            pull, C = (
                _free_multipliers(free, (s * u[0] + t * v[0], s * u[1] + t * v[1]), s + t),
                rng.choice(_PRICES),
            )
            alpha = [a - C * p for a, p in zip(base, pull, strict=True)]
            if all(0 < a < C for a in alpha) and pleasant(alpha, 16):
                labelled = free + bounded + rng.sample(outside, beyond)
                if len({x for x, _ in labelled}) == len(labelled):
                    return _solve(rng, labelled, C)


def loose_bias_problem(rng: Random) -> Found:
    """Six points with no free support vector, so that the optimal biases form an interval."""
    while True:
        X, C = rng.sample(SMALL_GRID, 4), rng.choice((Fraction(1, 8), Fraction(1, 4), Fraction(1, 2)))
        y = [1, 1, -1, -1]
        w = [C * dot(y, column) for column in zip(*X, strict=True)]
        r = [label - dot(w, x) for x, label in zip(X, y, strict=True)]
        if not all(w) or max(r[2:]) >= min(r[:2]):
            continue
        bias = (max(r[2:]) + min(r[:2])) / 2
        spare = [(x, dot(w, x) + bias) for x in rng.sample(GRID, 12) if x not in X]
        beyond = [(x, 1 if f > 0 else -1) for x, f in spare if 1 < abs(f) < 3][:2]
        if len(beyond) == 2:
            found = _solve(rng, [*zip(X, y, strict=True), *beyond], C)
            if not free_points(found.solution):
                return found
