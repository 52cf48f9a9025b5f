"""An algorithm's iterates for the page's playground, kept so that a step forward or back costs one step."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from svm_from_theory.algorithms import Iterate
from svm_from_theory.algorithms.program import QP
from svm_from_theory.algorithms.running import TOL, iterates_of
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.machines import TwoNormProblem
from svm_from_theory.problem import Problem

_NEED_A_LOSS = ("subgradient", "pegasos", "newton")
# The latest run: what it is of, its iterates so far, and the rest.
_runs: dict[Any, tuple[list[Iterate], Iterator[Iterate]]] = {}


def posed(problem: Problem, algorithm: str) -> tuple[Any, str]:
    """The nearest problem that the algorithm can work on, and a note if it is another."""
    if problem.is_hard and algorithm in _NEED_A_LOSS:
        raise InvalidInputError(
            "This algorithm needs a finite C. Switch the hard margin off to step through it."
        )
    if algorithm == "newton":
        note = "Newton's method needs curvature, so here the slacks are squared. Its optimum differs."
        return TwoNormProblem(problem.X, problem.y, problem.kernel, problem.C), note
    if algorithm == "coordinate_ascent":
        note = "For one multiplier to move alone, b²/2 is added to the objective. Its optimum differs."
        return replace(problem, bias="penalised"), note
    return problem, ""


def has_converged(iterate: Iterate) -> bool:
    """Whether `algorithms.run` would end here."""
    return iterate.relative_gap <= TOL


def iterate(problem: Any, algorithm: str, step: int) -> Iterate:
    """That step, or the last if the run is shorter. The problem must be known to have an optimum.

    `algorithms.run` gives the same iterates, but first tests a hard margin's separability with SciPy.
    """
    key = (algorithm, problem.X.tobytes(), problem.y.tobytes(), problem.kernel, problem.C)
    done, rest = _runs.pop(key) if key in _runs else ([], iterates_of(QP(problem), algorithm, {}))
    while len(done) <= step and not (done and has_converged(done[-1])) and (following := next(rest, None)):
        done.append(following)
    _runs.clear()
    _runs[key] = done, rest
    return done[min(step, len(done) - 1)]


def details(iterate: Iterate) -> list[list[str]]:
    """The numbers that are particular to the method, such as a barrier's t."""
    rows = [
        [name.replace("_", " "), f"{v:.4g}"]
        for name, v in iterate.details.items()
        if isinstance(v, int | float)
    ]
    if pair := iterate.details.get("pair"):
        rows.append(["points moved", f"{pair[0] + 1} and {pair[1] + 1}"])
    return rows
