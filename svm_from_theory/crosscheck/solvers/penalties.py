"""Which C a solver means: the one that it is given or keeps, or else what its steps or its answer show."""

import contextlib
import math
from dataclasses import replace
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.solvers.battery import descent_probe, overlapping
from svm_from_theory.crosscheck.solvers.calling import Solver
from svm_from_theory.crosscheck.solvers.finding import Fitted
from svm_from_theory.crosscheck.solvers.names import role_of
from svm_from_theory.crosscheck.solvers.probing import Attempt
from svm_from_theory.crosscheck.solvers.reading import FORMULAS, Penalty, Reading, regulariser
from svm_from_theory.crosscheck.solvers.running import OutOfTime
from svm_from_theory.crosscheck.solvers.trials import fit, gap_of
from svm_from_theory.crosscheck.solvers.watching_w import PrimalRun, watched
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Linear

HARD = "infinite, since it takes none"
MANY, _FEW = 10, 8


def stated_penalty(solver: Solver, fitted: Fitted | None) -> Penalty | None:
    slot = solver.slot("C")
    if slot is not None and slot.name in solver.settings:
        return Penalty(
            solver.settings[slot.name] or math.inf, 0, f"{solver.settings[slot.name]}, as you set it"
        )
    if solver.takes("C"):
        return Penalty()
    kept = {name: value for name, value in (fitted.values if fitted else {}).items() if value.size == 1}
    for name, value in kept.items():
        if role_of(name.rpartition(".")[2]) == "C" and value.item() > 0:
            return Penalty(value.item(), 0, f"{value.item():g}, fixed in the code")
    return None


def told_penalty(reading: Reading, C: Any) -> Penalty:
    if not isinstance(C, str):
        return Penalty(float(C), 0, f"{C:g}, as you said")
    if C in ("C", "C/N") and not reading.descent:
        return (
            Penalty(None, FORMULAS[C][2], f"{C}, as you said")
            if reading.solver.takes("C")
            else reading.penalty
        )
    if (own := regulariser(reading.solver)) is None:
        raise InvalidInputError(
            f"The reading has C = {C}, but the solver has no such setting. Give a number."
        )
    return Penalty.by(C, *own, "as you said")


def penalty_by_steps(reading: Reading, run: PrimalRun, seconds: float) -> Penalty | None:
    """C from the steps, at two sizes of problem to show whether the loss is a mean."""
    if run.descent.C is None:
        return None
    other = watched(reading, descent_probe(_FEW), seconds)
    if other is None or other.descent.C is None:
        return None
    power = round(math.log(run.descent.C / other.descent.C) / math.log(MANY / _FEW))
    value, own = run.descent.C / MANY**power, regulariser(reading.solver)
    formulas = sorted(
        FORMULAS, key=lambda formula: ("lambda" in formula) != bool(reading.solver.slot("lambda"))
    )
    usual = [Penalty.by(formula, *own, "as its steps show") for formula in formulas] if own else []
    words = f"{value:.4g}{'' if power == 0 else '/N' if power == -1 else f' N^{power}'}, as its steps show"
    alike = (p for p in usual if p.power == power and math.isclose(p.at(1), value, rel_tol=1e-3))
    found, weight = next(alike, Penalty(value, power, words)), run.descent.class_weight
    words = found.words + f", and by choice {weight:g} times that for class +1" * (weight != 1)
    return replace(found, words=words, class_weight=weight)


def _hidden_penalty(reading: Reading, seconds: float) -> Penalty | None:
    """A C that is written into the code shows where the classes overlap: as the top of α, or in w."""
    problem = replace(overlapping(), kernel=reading.kernel or Linear())
    with contextlib.suppress(Exception, SystemExit, OutOfTime):
        parts = fit(reading.solver, reading.posed(problem), min(seconds, 1.0)).parts(reading.layout)
        parts.pop("bias", None)
        values = [10.0**k for k in range(-2, 3)]
        if "alpha" in parts:
            top = float(f"{parts['alpha'].max():.3g}")
            at_top = np.sum(np.isclose(parts["alpha"], top, rtol=2e-4))
            return (
                Penalty(top, 0, f"{top:g}, where its multipliers stop")
                if at_top > 2 and 0 < top <= 1e4
                else None
            )
        options = [Penalty(C, 0, f"{C:g}, for which its w is optimal") for C in values]
        gaps = [gap_of(replace(reading, penalty=option).posed(problem), parts) for option in options]
        return options[int(np.argmin(gaps))] if min(gaps) < 2e-3 else None
    return None


def nearest_penalty(reading: Reading, attempt: Attempt, is_descent: bool, seconds: float) -> Penalty:
    """With no steps to go by: the usual meaning of its setting that its answer is nearest."""
    own = regulariser(reading.solver)
    if own is None and not is_descent:
        hidden = None if reading.for_marks else _hidden_penalty(reading, seconds)
        return hidden or Penalty(math.inf, 0, HARD)
    why = "a guess: the usual form that its answer is nearest"
    if own is None:
        options = [
            Penalty(10.0**k, power, f"{10.0**k:g}{'/N' * -power}, {why}")
            for k in range(-1, 4)
            for power in (0, -1)
        ]
    else:
        is_C = reading.solver.slot("lambda") is None
        is_lambda = own[0].lower().startswith("l")
        formulas = [f for f in FORMULAS if not (is_C if "lambda" in f else is_lambda)]
        options = [Penalty.by(formula, *own, why) for formula in formulas]
        if not is_C and is_descent and reading.solver.slot("step") is None:  # Then its step is 1/(λt).
            return Penalty.by("1/(N lambda)", *own, "a guess: as in Pegasos")
    problem = replace(overlapping(), kernel=reading.kernel or Linear())
    with contextlib.suppress(Exception, SystemExit, OutOfTime):
        parts = fit(reading.solver, reading.posed(problem), seconds).parts(reading.layout)
        return min(options, key=lambda p: gap_of(replace(reading, penalty=p).posed(problem), parts))
    return options[0]
