"""Work out a solver's reading from a few runs on small problems.

Evidence comes from what the code is and does: its parameters, its own predictions, its steps. How near an
answer comes to an optimum chooses only among forms of the data and among the usual meanings of λ.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from numbers import Real
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.solvers.battery import descent_probe, overlapping
from svm_from_theory.crosscheck.solvers.calling import WHOLE, Solver
from svm_from_theory.crosscheck.solvers.finding import Layout
from svm_from_theory.crosscheck.solvers.penalties import (
    HARD,
    MANY,
    nearest_penalty,
    penalty_by_steps,
    stated_penalty,
    told_penalty,
)
from svm_from_theory.crosscheck.solvers.probing import (
    EXACT,
    Attempt,
    best_attempt,
    does_standardise,
    is_plane,
)
from svm_from_theory.crosscheck.solvers.reading import Penalty, Reading, regulariser
from svm_from_theory.crosscheck.solvers.recording import Recording, record
from svm_from_theory.crosscheck.solvers.slots import EMPTY
from svm_from_theory.crosscheck.solvers.trials import gap_of
from svm_from_theory.crosscheck.solvers.watching_alpha import DualRun
from svm_from_theory.crosscheck.solvers.watching_w import PrimalRun, watched

_PROBE_SECONDS = 8.0
# How many lines a run on the probe may take, where the budget is ours to choose.
_LINES = 150_000
_LEAST_C = 0.06


def infer(solver: Solver, told: Mapping[str, Any], seconds: float) -> tuple[Reading, PrimalRun | None]:
    """The reading, but for what we are `told`. For a descent in w, also the run that showed its steps."""
    seconds = min(seconds, _PROBE_SECONDS)
    if "batch" not in solver.chosen:  # The steps of a batch can be read if it is one point, or all of them.
        batch = solver.setting("batch")
        solver = solver.choosing(batch=WHOLE if isinstance(batch, int) and batch >= MANY else 1)
    if solver.slot("C") and regulariser(solver) is None and not solver.slot("lambda"):
        solver = solver.choosing(C=1.0)
    for role, value in (("width", 0.8), ("seed", 1)):  # Else the data, or chance, would choose them.
        if solver.slot(role) and not isinstance(solver.setting(role), Real):
            solver = solver.choosing(**{role: value})
    attempt = best_attempt(solver, told, seconds)
    reading, steps = Reading(attempt.solver, next(iter(attempt.layouts), None)), None
    reading = replace(reading, for_marks=told.get("for_marks", False))
    if attempt.fitted is not None and reading.layout is not None:
        reading = replace(
            reading, kernel=None if attempt.fitted.problem.is_linear else attempt.fitted.problem.kernel
        )
        if not reading.for_marks and (not solver.is_plain or attempt.solver.form.columns):
            reading = replace(reading, is_plane=is_plane(attempt, seconds))
        if "standardises" not in told and not solver.takes("K", "Q"):
            reading = replace(reading, standardises=does_standardise(attempt, seconds))
        reading, steps = _by_method(
            replace(reading, standardises=told.get("standardises", reading.standardises)),
            attempt,
            told,
            seconds,
        )
    else:
        reading = replace(reading, penalty=stated_penalty(reading.solver, None) or Penalty(math.inf, 0, HARD))
    if solver.chosen["batch"] is WHOLE and steps is not None and not steps.descent.fits:
        return infer(solver.choosing(batch=1), told, seconds)  # It may draw a point more than once.
    slot = solver.slot("lambda")
    is_ours = slot and slot.default is EMPTY and slot.name not in solver.settings
    if is_ours and "lambda" not in solver.chosen and reading.penalty.at(MANY) < _LEAST_C:
        # It took our λ for a C, and so small a one tests nothing.
        return infer(solver.choosing(**{"lambda": 1 / solver.setting("lambda")}), told, seconds)
    if "C" in told:
        reading = replace(reading, penalty=told_penalty(reading, told["C"]))
    return replace(reading, **{key: told[key] for key in ("bias", "descent") if key in told}), steps


def _by_method(
    reading: Reading, attempt: Attempt, told: Mapping[str, Any], seconds: float
) -> tuple[Reading, PrimalRun | None]:
    """How it is graded, its kind of bias and its C."""
    reading, attempt, method = _method(reading, attempt, seconds)
    assert attempt.fitted is not None
    solver, layout = reading.solver, attempt.layouts[0]
    parts, is_primal = attempt.fitted.parts(layout), method == "primal"
    is_gradual = is_primal or (method == "dual" and solver.takes("step", "lambda"))
    reading = replace(reading, layout=layout, descent=told.get("descent", is_gradual))
    has_steps = is_primal and reading.descent and reading.kernel is None and not layout.counts
    reading, run = (has_steps and _steps(reading, attempt, told, seconds)) or (reading, None)

    if run is not None and run.descent.fits:
        reading = replace(reading, bias=run.descent.bias or "free")
    else:
        reading = replace(reading, bias=told.get("bias") or _bias(reading, attempt, parts, method))
    if attempt.confirmed and reading.bias == "free" and "bias" not in parts and "alpha" in parts:
        reading = replace(reading, layout=replace(layout, by_decision=True))  # It predicts with none.

    penalty = run and penalty_by_steps(replace(reading, layout=run.layout), run, seconds)
    if not penalty and layout.counts and (own := regulariser(solver)):
        penalty = Penalty.by("1/(N lambda)", *own, "as in Pegasos")
    if not penalty and not (reading.descent and is_primal):
        penalty = stated_penalty(solver, attempt.fitted)
    if penalty == Penalty() and solver.source.averages_slacks and not reading.for_marks:
        penalty = Penalty(None, -1, "C/N, since its code takes the mean of the slacks")
    elif penalty == Penalty() and reading.descent and (own := regulariser(solver)):
        penalty = Penalty.by("C", *own, "its own setting")
    return replace(reading, penalty=penalty or nearest_penalty(reading, attempt, is_primal, seconds)), run


def _method(reading: Reading, attempt: Attempt, seconds: float) -> tuple[Reading, Attempt, str | None]:
    """ "primal" for a descent in w, or else `DualRun.method`, with what watching it shows of the rest."""
    assert attempt.fitted is not None
    solver, problem, layout = reading.solver, attempt.fitted.problem, attempt.layouts[0]
    parts = attempt.fitted.parts(layout)
    if attempt.quality == EXACT and "alpha" in parts and not solver.takes("step", "lambda"):
        return reading, attempt, None
    recording = record(solver, problem, min(seconds, 0.4))
    method, counts = DualRun(solver, recording, layout).method, False
    if solver.takes("lambda") and "w" not in parts and method != "smo":
        # Pegasos may keep w as weights on the points. It adds to them seldom unless the classes overlap.
        busier = record(solver, replace(overlapping(), kernel=problem.kernel), min(seconds, 0.4))
        dual = DualRun(solver, busier, layout)
        counts = bool(dual.is_counting or (layout.counts and not dual.steps[1:]))
        method = "primal" if counts or dual.is_pegasos else method
    layouts = tuple(replace(_parted(each, recording, parts), counts=counts) for each in attempt.layouts)
    if method is None and "alpha" not in parts:
        # Summing up w = Σαyx also changes it, but once for each point at most.
        is_counted = solver.slot("lambda") and not re.search(r"qp|minimize|solve|cvx", solver.source.words)
        moves = len(PrimalRun(recording, layouts[0]).steps) > (2 if is_counted else 2 * len(problem))
        method = (
            "primal" if solver.slot("step") or moves or (is_counted and attempt.quality != EXACT) else None
        )
    budget = solver.slot("budget")
    if budget and budget.name in solver.ours and recording.fitted and method != "smo":
        # The budget is ours to choose, and should not be what fails it.
        more = min(max(_LINES // max(recording.ticks, 1), 1), 100)
        reading = replace(reading, solver=solver.choosing(budget=solver.setting("budget") * more))
    return reading, replace(attempt, layouts=layouts), method


def _parted(layout: Layout, recording: Recording, parts: Mapping[str, Any]) -> Layout:
    """Whether b was an entry of w while it ran."""
    whole = recording.of("w", recording.problem.X.shape[1] + 1)
    if len(whole) < 3 or not layout.w or not layout.bias:
        return layout
    misses = np.abs(whole[-1].value[[0, -1]] - layout.sign * parts.get("bias", 0.0))
    return replace(layout, parted="first" if misses[0] < misses[1] else "last")


def _bias(reading: Reading, attempt: Attempt, parts: Mapping[str, Any], method: str | None) -> str:
    """A model with no b is a choice. Multipliers alone that break the equality are a mistake, unless the
    method is one that does without it."""
    assert attempt.fitted is not None
    problem, b = attempt.fitted.problem, parts.get("bias", 0.0)
    if "alpha" in parts:
        total, size = parts["alpha"] @ problem.y, np.abs(parts["alpha"]).sum()
        is_weighed = method == "primal"  # Such an α is balanced only by chance.
        if (abs(total) <= 1e-3 * size and not is_weighed) or method == "smo" or not np.isfinite(size):
            return "free"
        if b == 0:
            return "none" if attempt.confirmed or method == "dual" or reading.descent else "free"
        return "penalised" if abs(b - total) <= 1e-3 * size else "free"
    if b == 0:
        return "free" if attempt.quality == EXACT and not attempt.confirmed else "none"
    is_tied = reading.layout is not None and reading.layout.ones is not None
    # A b inside w is penalised with it, unless the code takes w apart.
    if is_tied and not reading.descent:  # A program's answer is exact, and shows which it solves.
        asked = [replace(problem, C=C) for C in (1.0, 1 / len(problem), math.inf)]
        return min(("free", "penalised"), key=lambda k: min(gap_of(replace(p, bias=k), parts) for p in asked))
    return "penalised" if is_tied and not reading.solver.source.slices_weights else "free"


def _candidates(reading: Reading, attempt: Attempt, told: Mapping[str, Any]) -> Iterator[Reading]:
    """The readings that a descent's steps choose among."""
    layouts = [layout for layout in attempt.layouts if layout.w == attempt.layouts[0].w]
    for layout in (
        layouts[:1] if attempt.confirmed else [layout for layout in layouts if layout.ones] or layouts[:1]
    ):
        yield replace(reading, layout=layout)
        if not attempt.confirmed and "sign" not in told and (layout.bias or layout.ones):
            yield replace(reading, layout=replace(layout, sign=-layout.sign))
    if not (layouts[0].bias or layouts[0].ones or "ones" in told):  # It may expect the ones from its caller.
        for end in ("last", "first"):
            solver = replace(reading.solver, form=replace(reading.solver.form, ones=end))
            yield replace(reading, solver=solver, layout=replace(layouts[0], ones=end))


def _steps(
    reading: Reading, attempt: Attempt, told: Mapping[str, Any], seconds: float
) -> tuple[Reading, PrimalRun] | None:
    found: list[tuple[Reading, PrimalRun]] = []
    for candidate in _candidates(reading, attempt, told):
        assert candidate.layout is not None
        same = [run for other, run in found if other.solver is candidate.solver]
        run = (
            PrimalRun(same[0].recording, candidate.layout)
            if same
            else watched(candidate, descent_probe(MANY), seconds)
        )
        if run is not None:
            found.append((candidate, run))
            if run.descent.fits and (not run.descent.faults() or run.descent.bias == "none"):
                return found[-1]
    for _, run in found[: attempt.confirmed]:  # Its steps may be right for another f than it predicts with.
        for sign, w_sign in product((1, -1), repeat=2):
            other = PrimalRun(run.recording, replace(run.layout, sign=sign, w_sign=w_sign))
            if other.descent.fits and not other.descent.faults():
                return found[0][0], other
    return min(found, key=lambda pair: not pair[1].descent.fits, default=None)
