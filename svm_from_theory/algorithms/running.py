"""`run`: drive a method, bracket each of its points, and stop when the gap closes or the run blows up."""

import inspect
import itertools
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from svm_from_theory._arrays import as_choice, as_count, as_number
from svm_from_theory.algorithms import (
    accelerated_gradient,
    admm,
    barrier,
    coordinate_ascent,
    frank_wolfe,
    interior_point,
    newton,
    pegasos,
    projected_gradient,
    smo,
    subgradient,
)
from svm_from_theory.algorithms.iterate import Iterate, bracket
from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.problem.base import BaseProblem
from svm_from_theory.solvers.preconditions import require_solvable

METHODS: dict[str, Callable[..., Iterator[Point]]] = {
    "subgradient": subgradient.steps,
    "pegasos": pegasos.steps,
    "newton": newton.steps,
    "projected_gradient": projected_gradient.steps,
    "accelerated_gradient": accelerated_gradient.steps,
    "frank_wolfe": frank_wolfe.steps,
    "coordinate_ascent": coordinate_ascent.steps,
    "smo": smo.steps,
    "admm": admm.steps,
    "barrier": barrier.steps,
    "interior_point": interior_point.steps,
}
NAMES = tuple(METHODS)
TOL = 1e-9
# A run has diverged when a value is this many times worse than any that a sound run could meet.
_BLOWN_UP = 1e12


def run(
    problem: Any, name: str, steps: int = 1000, *, tol: float = TOL, with_start: bool = False, **options: Any
) -> Iterator[Iterate]:
    """At most `steps` Iterates of the method `name`, one of `NAMES`.

    The run ends early at a relative gap of `tol`, or when rounding stops the method. If it blows up it
    raises NotConvergedError. `with_start` puts the starting point first, as step 0. `options` go to the
    method: `help(algorithms.barrier)` shows that one's update and options.

    >>> from svm_from_theory import Problem
    >>> [only] = run(Problem([[-1], [1]], [-1, 1], C=1), "projected_gradient")
    >>> only.alpha.round(9).tolist(), round(only.dual, 9), round(only.primal, 9)
    ([0.5, 0.5], 0.5, 0.5)
    """
    steps, tol = as_count(steps, "steps"), as_number(tol, "tol", least=0)
    iterates = iterates_of(as_program(problem), name, options)
    start = next(iterates)  # A method refuses what it cannot do before its first point.
    return _until(iterates, start, steps, tol, bool(with_start))


def _until(
    iterates: Iterator[Iterate], start: Iterate, steps: int, tol: float, with_start: bool
) -> Iterator[Iterate]:
    if with_start:
        yield start
    step = 0
    for iterate in itertools.islice(iterates, steps):
        step = iterate.step
        yield iterate
        if tol and iterate.relative_gap <= tol:
            return
    if step == 0 and not with_start:  # The method could not improve on its start.
        yield start


def as_program(problem: Any) -> QP:
    """Both sides of a problem that has an optimum, and whose kernel makes a bracket mean something."""
    if not isinstance(problem, BaseProblem):
        raise InvalidInputError(
            f"A problem is needed, but got {type(problem).__name__}. Write Problem(X, y, C=1.0)."
        )
    program = QP(problem)
    require_solvable(problem)
    return program


def settings(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """Every option of the method: the caller's, and the defaults of the rest."""
    _, *parameters = inspect.signature(METHODS[as_choice(name, "The method", NAMES)]).parameters.values()
    known = {parameter.name: parameter.default for parameter in parameters}
    if unknown := sorted(set(options) - set(known)):
        raise InvalidInputError(
            f'"{name}" has no option {unknown[0]!a}. Its options are: {", ".join(known)}.'
        )
    for key, value in options.items():
        if isinstance(known[key], bool) and not isinstance(value, bool | np.bool_):
            raise InvalidInputError(f"{key} must be True or False, but it is {ascii(value)[:40]}.")
    return known | options


def iterates_of(program: QP, name: str, options: dict[str, Any]) -> Iterator[Iterate]:
    """Steps 0, 1, 2, … for as long as the method can move."""
    chosen = settings(name, options)
    points, passes, seconds = METHODS[name](program, **chosen), 0.0, 0.0
    finite = np.isfinite(program.U)
    usual = float(program.U[finite] @ program.radii[finite]) ** 2
    for step in itertools.count():
        with np.errstate(all="ignore"):
            began = time.perf_counter()
            try:
                point = next(points)
            except (StopIteration, np.linalg.LinAlgError):  # A singular system: rounding has the last word.
                if step == 0:
                    raise NotConvergedError(f'"{name}" cannot start. Standardise the features.') from None
                return
            seconds += time.perf_counter() - began
            passes += point.passes if step or "t" in (point.details or {}) else 0
            size = math.inf
            if np.isfinite(point.a).all() and (point.w is None or np.isfinite(point.w).all()):
                iterate = bracket(program, point, step, passes=passes, seconds=seconds)
                size = abs(iterate.dual) + (0 if program.is_hard else abs(iterate.primal))
        if step <= 1 and math.isfinite(size):
            usual = max(usual, size)
        if not math.isfinite(size) or (
            size > _BLOWN_UP * usual and (iterate.dual < 0 or not program.is_hard)
        ):
            raise NotConvergedError(_diverged(program, name, step, chosen))
        yield iterate


def _diverged(program: QP, name: str, step: int, chosen: dict[str, Any]) -> str:
    remedy = "Standardise the features or lower C, or use the method's default options."
    if chosen.get("step_size") is not None:
        limit = 2 / program.L if name != "subgradient" else 2 / program.L_primal if program.is_smooth else 2
        remedy = (
            f"A step of {chosen['step_size']:g} is too long: past {limit:.3g}, each step overshoots by more "
            "than it corrects. Lower step_size, or leave it out."
        )
    return f'"{name}" diverged: by step {step} its values had blown up. {remedy}'
