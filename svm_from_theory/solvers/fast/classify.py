"""Classification, translated into the general programme and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svm_from_theory._arrays import Vector, as_vector, read_only
from svm_from_theory.errors import NotConvergedError
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solution.multipliers import bias_limits
from svm_from_theory.solvers.fast.driver import CACHE_MB, Workspace, failure_message, solve_together
from svm_from_theory.solvers.fast.programme import Answer, Programme


def solve_fast(
    problem: Problem,
    tol: float = 1e-3,
    *,
    cache_mb: float = CACHE_MB,
    warm_start: Any = None,
    progress: bool | None = None,
    max_iterations: int | None = None,
) -> Solution:
    """A solution that no pair violates by more than `tol` in float64, or `NotConvergedError`.

    `cache_mb` bounds the memory for kernel rows. `warm_start` is a `Solution` on the same points, or its
    multipliers; it is made feasible first. `max_iterations` counts pair steps.
    """
    [solution] = approach(
        [problem], [tol], [warm_start], cache_mb=cache_mb, progress=progress, max_iterations=max_iterations
    )
    if solution.status != "converged":
        message = failure_message(_violation(solution), solution.iterations or 0, tol, problem.upper)
        raise NotConvergedError(f'{message} On a few thousand points, method="primal" may succeed.', solution)
    return solution


def approach(
    problems: Sequence[Problem],
    tols: Sequence[float],
    starts: Sequence[Any],
    *,
    cache_mb: float = CACHE_MB,
    progress: Any = None,
    max_iterations: int | None = None,
    fits: int = 1,
) -> list[Solution]:
    """The last iterate of each problem, converged or not. They share points, kernel and row cache."""
    programmes = [
        as_programme(problem, None if start is None else feasible_start(problem.y, problem.upper, start))
        for problem, start in zip(problems, starts, strict=True)
    ]
    space = Workspace(problems[0].kernel, problems[0].X, cache_mb, fits)
    answers = solve_together(programmes, tols, space, max_iterations=max_iterations, progress=progress)
    return list(map(as_solution, problems, answers, tols))


def _violation(solution: Solution) -> float:
    y, alpha = solution.problem.y, solution.alpha
    lo, hi = bias_limits(y - solution._values, y, alpha <= 0, alpha >= solution.problem.upper)
    return lo - hi


def as_programme(problem: Problem, start: Vector | None = None) -> Programme:
    """The dual, as a minimisation: s = y, p = −1, U = C."""
    return Programme(problem.kernel, problem.X, problem.y, -1.0, problem.upper, start=start)


def as_solution(problem: Problem, answer: Answer, tol: float) -> Solution:
    """The answer as a `Solution` that already holds its float64 decision values."""
    solution = Solution(
        problem,
        answer.a,
        sum(answer.bias_interval()) / 2,
        method="fast",
        status="converged" if answer.violation <= tol else "not_converged",
        iterations=answer.iterations,
        tol=tol,
    )
    vars(solution)["_values"] = read_only(answer.values)
    return solution


def feasible_start(y: Vector, C: Vector, warm_start: Any) -> Vector:
    """Multipliers near the given ones with 0 ≤ α ≤ C and yᵀα = 0."""
    given = warm_start.alpha if isinstance(warm_start, Solution) else warm_start
    alpha = np.clip(as_vector(given, "warm_start", len(y)), 0, C)
    excess = float(alpha @ y)
    if abs(excess) > 1e-14 * alpha.sum():
        heavy = y * excess > 0
        alpha[heavy] *= alpha[~heavy].sum() / alpha[heavy].sum()
    return alpha
