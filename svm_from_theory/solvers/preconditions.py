"""What must hold before a problem has an optimum to find: a valid kernel, and room for a hard margin."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, Points, Vector, read_only
from svm_from_theory._numerics.features import has_coordinates
from svm_from_theory._numerics.points import filled, is_sparse
from svm_from_theory._report import Report, Rows, headline_of
from svm_from_theory.errors import NotConvergedError, NotSeparableError
from svm_from_theory.kernels import Kernel, Precomputed
from svm_from_theory.kernels.strict import is_strictly_positive
from svm_from_theory.kkt.concavity import require_convex
from svm_from_theory.margins.separability import contradiction, separability
from svm_from_theory.margins.witnesses import HullPoint
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution

# The linear program runs before the solver when it has at most this many entries (well under a second).
_CHEAP_PROGRAM = 250_000
# After a solver has failed, a witness is sought among this many points with the largest multipliers.
_SUSPECTS = 1_000


def require_solvable(problem: Any) -> None:
    """Raise NotPSDError or NotSeparableError, with a witness, where that is cheap to find out."""
    require_convex(problem)
    require_separable(problem)


def require_separable(problem: Any, *, failed: bool = False, answer: Any = None) -> None:
    """Raise NotSeparableError if the points with C = ∞ are proved inseparable.

    A large problem is searched only after a solver has `failed`, where the α of its `answer` says to look.
    If that α shows a margin too thin for float64, NotConvergedError ends the search for a solver.
    """
    if not isinstance(problem, Problem) or not len(hard := np.flatnonzero(np.isinf(problem.upper))):
        return
    suspicion = getattr(answer, "alpha", np.zeros(len(problem))) if failed else None
    witness = contradiction(problem.X[hard], problem.y[hard], problem.kernel)
    width = problem.X.shape[1] if has_coordinates(problem.kernel, problem.X) else len(hard)
    cheap = len(hard) * width <= _CHEAP_PROGRAM
    # The search runs once: before the solver if it is cheap, otherwise after a failure.
    if witness is None and not is_strictly_positive(problem.kernel) and cheap == (suspicion is None):
        if suspicion is not None:
            hard = np.sort(hard[np.argsort(-suspicion[hard], kind="stable")[:_SUSPECTS]])
        with suppress(NotConvergedError):  # Undecided: the solver's own answer is verified anyway.
            witness = _hull_point(problem.X[hard], problem.y[hard], problem.kernel)
    if witness is None:
        if suspicion is not None and problem.is_hard and is_strictly_positive(problem.kernel):
            _require_visible_margin(problem, suspicion)
        if problem.bias == "none" and not is_strictly_positive(problem.kernel) and cheap != failed:
            _require_clear_origin(problem, hard)
        return
    weights = np.zeros(len(problem))
    weights[hard] = witness.weights
    witness = replace(witness, weights=read_only(weights), y=problem.y)
    raise NotSeparableError(
        f"No hard margin exists. {headline_of(witness)} (to within {witness.distance:.1e}), so no plane can "
        "keep them apart. Use a finite C for a soft margin, or a richer kernel.",
        witness=witness,
    )


def _hull_point(X: Points, y: Vector, kernel: Kernel) -> HullPoint | None:
    """A point in both hulls. Sparse points are too wide for the search, which gets their Gram matrix."""
    if is_sparse(X) and not has_coordinates(kernel, X):
        X, kernel = np.arange(len(X)), Precomputed(kernel.shifted_gram(X))
    return separability(filled(X), y, kernel).witness


@dataclass(frozen=True, eq=False)
class ReducedHullPoint(Report):
    """Convex `weights`, none above `largest`, that make w = 0 to within `distance`.

    For two classes and a free bias they sum to 1 over each, and give one point twice. Otherwise they give
    the origin.
    """

    weights: Vector
    largest: float
    distance: float

    def _headline(self) -> str:
        return f"Convex weights of at most {self.largest:.3g} give w = 0 (to within {self.distance:.1e})"

    def _rows(self) -> Rows:
        return [("points", np.flatnonzero(self.weights)), ("weights", self.weights[self.weights > 0])]


def _require_clear_origin(problem: Problem, hard: Indices) -> None:
    """A plane through the origin separates the classes unless the origin is in the hull of the yᵢφ(xᵢ)."""
    X, y, sides = problem.X[hard], problem.y[hard], np.append(np.ones(len(hard)), -1)
    if has_coordinates(problem.kernel, X):
        points, kernel = np.pad(filled(X) * y[:, None], ((0, 1), (0, 0))), None
    else:
        Q = np.pad(problem.kernel(X) * np.outer(y, y), (0, 1))
        points, kernel = (
            np.arange(len(Q), dtype=float),
            Precomputed(Q, resolution=problem.kernel.value_resolution),
        )
    with suppress(NotConvergedError):
        if found := separability(points, sides, kernel).witness:
            weights = np.bincount(hard, found.weights[:-1], len(problem))
            raise NotSeparableError(
                "No hard margin through the origin exists: a weighted mean of the points y_i phi(x_i) is the "
                'origin (see the witness). Use bias="free", a finite C, or a richer kernel.',
                ReducedHullPoint(read_only(weights), 1.0, found.distance),
            )


def _require_visible_margin(problem: Problem, alpha: Vector) -> None:
    """Any α ≥ 0 gives a point in each class's hull, and the margin is at most half their distance."""
    used = np.flatnonzero(alpha > 0)
    X, y, kernel = problem.X[used], problem.y[used], problem.kernel
    if len(set(y)) < 2 or not np.isfinite(alpha).all():
        return
    c = y * alpha[used] / np.where(y > 0, alpha[used][y > 0].sum(), alpha[used][y < 0].sum())
    squared_distance, rounding = c @ kernel.weighted_sum(X, X, c), np.abs(c) @ kernel.sum_rounding(X, X, c)
    if squared_distance <= rounding:
        raise NotConvergedError(
            f"{kernel!r} separates any distinct points, but here by a margin below {np.sqrt(rounding):.1e}, "
            "which is lost in float64's rounding: no method could prove an optimum. Use a finite C for a "
            "soft margin, or a larger gamma.",
            Solution(problem, alpha),
        )
