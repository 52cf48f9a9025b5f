"""Which of the two methods a linear machine gets, and their iterates as solutions."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from svm_from_theory._arrays import Points, Vector, as_count, as_number, read_only
from svm_from_theory._numerics.points import is_sparse, stored
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.kernels import Linear
from svm_from_theory.problem import Problem
from svm_from_theory.problem.dual import Dual
from svm_from_theory.solution.base import recorded
from svm_from_theory.solution.classifier import w_of_alpha
from svm_from_theory.solvers.fast.classify import feasible_start
from svm_from_theory.solvers.fast.loops import choose_loops
from svm_from_theory.solvers.fast.progress import progress_bar
from svm_from_theory.solvers.linear.coordinates import coordinate_ascent
from svm_from_theory.solvers.linear.form import Form
from svm_from_theory.solvers.linear.interior import interior_point

# Up to this many points a Gram matrix is cheap, and the methods for any kernel are quick enough.
_FEW_POINTS = 1_000
# A Newton step costs m² for each point, and a pass its non-zeros. Past this ratio or width, passes go first.
_NEWTON_WORK, _NARROW = 2_000, 800
# Up to this many features, Newton's method follows where the passes fail.
_NEWTON_FEATURES = 3_000


def suits(problem: Any) -> bool:
    """Whether `auto` should begin here. A dense hard margin is left to the methods that find witnesses."""
    if not (problem.is_linear and problem.is_quadratic and len(problem) > _FEW_POINTS):
        return False
    return is_sparse(problem.X) or bool(np.isfinite(getattr(problem, "C", 1)).all())


def _methods(X: Points) -> list[str]:
    points, features = X.shape
    if features <= min(points, _NARROW) and points * features**2 <= _NEWTON_WORK * stored(X):
        return ["interior point"]
    return ["coordinate ascent", *["interior point"] * (features <= _NEWTON_FEATURES)]


def linear_answers(
    problem: Any,
    goal: float,
    *,
    warm_start: Any = None,
    progress: Any = None,
    max_iterations: int | None = None,
    cache_mb: float | None = None,
) -> Iterator[Any]:
    """Unverified answers, ever closer from a violation of `goal`. `max_iterations` counts steps or passes."""
    if not problem.is_linear:
        raise InvalidInputError(
            f'method="linear" works with w, which has no coordinates with {problem.kernel!r}. '
            'Use method="fast".'
        )
    if cache_mb is not None:  # No rows are cached here, but a mistake should not depend on the method.
        as_number(cache_mb, "cache_mb", above=0)
    most = None if max_iterations is None else as_count(max_iterations, "max_iterations")
    form = Form.of(problem.dual_data)
    start = None if warm_start is None else feasible_start(problem, warm_start)
    with progress_bar(progress, "Solving") as advance:

        def report(violation: float) -> None:
            share = math.log(2 / max(violation, goal)) / math.log(2 / min(goal, 1))
            advance(share, f"violation {violation:.2g}")

        for method in _methods(problem.X):
            iterates: Iterator[tuple[Vector, Vector | None, int]]
            if method == "interior point":
                iterates = interior_point(form, goal, most, report)
            else:
                is_compiled = choose_loops(len(problem), fits=16).is_compiled
                start = np.zeros(len(form.X)) if start is None else start
                iterates = coordinate_ascent(form, goal, most, report, start, is_compiled)
            for a, w, steps in iterates:
                if np.isfinite(a).all() and (answer := _solution(problem, a, w, steps)) is not None:
                    yield answer
                    if steps == most:
                        raise NotConvergedError(
                            f"The linear solver stopped after {steps:,} steps, short of an optimum. Allow "
                            "more with max_iterations, raise tol, lower C or standardise the features.",
                            recorded(answer, status="not_converged"),
                        )


def least_squares(terms: Points, target: Vector, upper: Vector) -> Vector:
    """The 0 ≤ a ≤ `upper` that bring Σ aᵢ·termsᵢ nearest to `target`. That is a dual without a bias too."""
    if not len(terms) or not (pulls := terms @ target).any():
        return np.zeros(len(terms))
    form = Form.of(Dual(np.ones(len(terms)), upper, (), Linear(), terms, -pulls))
    tol, is_compiled = 1e-10 * np.abs(pulls).max(), choose_loops(len(terms), fits=16).is_compiled
    return next(coordinate_ascent(form, tol, None, lambda _: None, np.zeros(len(terms)), is_compiled))[0]


def _solution(problem: Any, a: Vector, w: Vector | None, steps: int) -> Any:
    """A classifier stores its w. Without one from the solver it is Σαᵢyᵢxᵢ, which the judge needs too."""
    answer = problem.solution_at(a, method="linear", iterations=steps)
    if not isinstance(problem, Problem):
        return answer
    w = w_of_alpha(answer) if w is None else w.copy()
    return recorded(answer, primal_w=read_only(w)) if np.isfinite(w).all() else None
