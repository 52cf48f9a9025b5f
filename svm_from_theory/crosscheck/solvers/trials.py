"""One run of a solver on one problem, and its verdict."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.answers.case import Reference
from svm_from_theory.crosscheck.answers.diagnosis import check
from svm_from_theory.crosscheck.answers.primal import best_bias
from svm_from_theory.crosscheck.report import CheckReport
from svm_from_theory.crosscheck.solvers.calling import Solver
from svm_from_theory.crosscheck.solvers.finding import Fitted
from svm_from_theory.crosscheck.solvers.predictions import decision_values
from svm_from_theory.crosscheck.solvers.reading import Reading
from svm_from_theory.crosscheck.solvers.running import OutOfTime, clock, contained, described, quiet
from svm_from_theory.problem import Problem
from svm_from_theory.solution.formulas import least_primal

# A subgradient method gains a digit for each tenfold of work, so it is held to two.
DESCENT_GAP = 0.01
# On fewer points, wrong problems share their answers by chance.
TELLING = 10


@dataclass(frozen=True, eq=False)
class Trial:
    """One problem of the battery. `outcome` is a verdict, "error", "timeout" or "skipped".

    `gap` is the share by which the answer's objective misses the optimum. `reading` is how it was run.
    """

    level: str
    name: str
    problem: Problem
    outcome: str
    detail: str = ""
    report: CheckReport | None = None
    has_bias: bool = False
    gap: float = math.inf
    seconds: float = 0.0
    parts: Mapping[str, Any] | None = None
    reading: Reading | None = None

    @property
    def failed(self) -> bool:
        return self.outcome not in ("optimal", "skipped")

    @property
    def is_short(self) -> bool:
        """Whether its α or w is wrong, and not only what follows from them."""
        return self.report is not None and bool({"feasible", "optimal"} & set(self.report.faults))

    @property
    def has_only_wrong_bias(self) -> bool:
        return self.report is not None and self.report.faults == ("bias",)

    def settings(self, *roles: str) -> str:
        """The values that it was run with, in words."""
        assert self.reading is not None
        solver = self.reading.solver
        slots = [slot for slot in solver.slots if slot.role in roles and solver.value_of(slot) is not None]
        return " and ".join(f"{slot.name} = {solver.value_of(slot):g}" for slot in slots)

    def fails_like(self, other: "Trial") -> bool:
        if self.outcome == "error":
            return other.outcome == "error" and other.detail.split(":")[0] == self.detail.split(":")[0]
        return (other.outcome, other.detail) == (self.outcome, self.detail)


def fit(solver: Solver, problem: Problem, seconds: float) -> Fitted:
    """Run it once. Some solvers compute b only when they first predict, so it is also made to do that."""
    with contained(seconds):
        fitted = solver(problem)
        if "predict" in solver.source.words and solver.method is not None:
            fitted.decisions(problem.X[:2])
    return fitted


def run(trial: Trial, tol: float | None, seconds: float) -> Trial:
    """The trial's problem, run and judged as its reading says."""
    reading, problem, began = trial.reading, trial.problem, clock()
    assert reading is not None
    trial = Trial(trial.level, trial.name, problem, "error", reading=reading)
    try:
        fitted = fit(reading.asked(problem), problem, seconds)
    except OutOfTime:
        return replace(trial, outcome="timeout", detail=f"no answer after {seconds:g} s", seconds=seconds)
    except (Exception, SystemExit) as error:
        return replace(trial, detail=described(error), seconds=clock() - began)
    trial = replace(trial, seconds=clock() - began)
    try:
        with quiet():
            parts = fitted.parts(reading.layout)
            trial = replace(trial, parts=parts)
            report, gap = judged(problem, parts, reading, tol)
    except ValueError as error:
        if (
            trial.parts is None
            and not problem.is_linear
            and not (reading.solver.is_plain or reading.for_marks)
        ):
            return replace(trial, outcome="skipped", detail="we found no multipliers, which a kernel needs")
        return replace(trial, detail=f"unusable answer: {error}")
    except ModuleNotFoundError:  # In a browser.
        return replace(trial, outcome="skipped", detail="judging this answer needs the installed package")
    detail = ", ".join(mistake.name for mistake in report.mistakes)
    detail = detail or (f"gap {100 * gap:.2g}%" if reading.descent and gap < 1 else "")
    has_bias = "bias" in parts or problem.bias != "free"
    return replace(trial, outcome=report.verdict, detail=detail, report=report, has_bias=has_bias, gap=gap)


def judged(
    problem: Problem, parts: Mapping[str, Any], reading: Reading, tol: float | None
) -> tuple[CheckReport, float]:
    """The report on an answer, and its gap."""
    descent, allowed = reading.descent, tol or DESCENT_GAP
    in_primal = descent and ("alpha" not in parts or reading.solver.slot("lambda") is not None)
    gap = gap_of(problem, parts, with_dual=not in_primal)
    if descent and gap <= allowed:
        reason = f"its objective is within {100 * allowed:g}% of the optimum, which is enough for a descent."
        return CheckReport("optimal", reason, allowed), gap
    if in_primal and math.isfinite(gap):
        reason = f"its objective is more than {100 * allowed:g}% above the optimum."
        return CheckReport("not_optimal", reason, allowed), gap
    return check(problem, **parts, tol=None if descent else tol), gap


@lru_cache(maxsize=64)
def optimum_of(problem: Problem) -> Any:
    return Reference(problem).optimum


def gap_of(problem: Problem, parts: Mapping[str, Any], with_dual: bool = True) -> float:
    """By what share the primal value of the answer's f exceeds the optimum, or its dual value misses it."""
    if (
        not all(np.isfinite(part).all() for part in parts.values())
        or (optimum := optimum_of(problem)) is None
    ):
        return math.inf
    best, y, parts = float(optimum.objective), problem.y, dict(parts)
    with np.errstate(all="ignore"):
        c: Any = parts["alpha"] * y if "alpha" in parts else None
        if "bias" not in parts and problem.bias == "free":
            parts["bias"] = best_bias(problem, parts["w"]) if "w" in parts else optimum.bias
        elif "bias" not in parts and problem.bias == "penalised":
            parts["bias"] = best_bias(problem, parts["w"]) if c is None else c.sum()
        norm = parts["w"] @ parts["w"] if "w" in parts else c @ problem.gram @ c
        norm += parts["bias"] ** 2 if problem.bias == "penalised" else 0.0
        margins = y * decision_values(problem, parts, problem.X)
        if problem.is_hard:
            values = [least_primal(float(norm), margins, problem.upper, np.zeros(len(y), bool))]
        else:
            values = [norm / 2 + problem.upper @ np.maximum(0, 1 - margins)]
        values += [] if c is None or not with_dual else [-problem.dual_data.value(parts["alpha"])]
        gap = float(np.abs(np.array(values) - best).max() / best)
    return gap if math.isfinite(gap) else math.inf
