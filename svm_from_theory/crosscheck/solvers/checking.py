"""`check_solver`: read a solver, run it over the battery, and experiment on it if it fails."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from svm_from_theory._arrays import as_number
from svm_from_theory.crosscheck.solvers import own_kernel
from svm_from_theory.crosscheck.solvers.battery import LEVELS, battery
from svm_from_theory.crosscheck.solvers.calling import OURS, Solver
from svm_from_theory.crosscheck.solvers.experiments import Experiments
from svm_from_theory.crosscheck.solvers.inferring import infer
from svm_from_theory.crosscheck.solvers.reading import Reading, as_overruling
from svm_from_theory.crosscheck.solvers.running import OutOfTime
from svm_from_theory.crosscheck.solvers.scoreboard import Scoreboard
from svm_from_theory.crosscheck.solvers.shrinking import shrunk
from svm_from_theory.crosscheck.solvers.slots import EMPTY
from svm_from_theory.crosscheck.solvers.trials import Trial, fit, optimum_of, run
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian
from svm_from_theory.problem import Problem

# Once a solver has failed, the rest of the battery gets what is left of this many seconds.
_AFTER_A_FAILURE = 7.0
_NEARLY_HARD = 1000.0
_AS_SET: dict[str, Any] = {"sign": 1, "labels": "signed", "shape": "flat", "ones": None}
_AS_SET |= {"descent": False, "standardises": False}


def check_solver(
    solver: Any,
    *,
    levels: Iterable[str] | str = LEVELS,
    tol: float | None = None,
    seconds: float = 20.0,
    settings: Mapping[str, Any] | None = None,
    reading: Mapping[str, Any] | None = None,
) -> Scoreboard:
    """Run `solver` on a graded battery of problems, `check` each answer, and find the causes of its failures.

    It is a function, or a class or an instance with a method such as `fit`, as its author wrote it. The
    report shows how it was read: its data, its C or λ, and its bias. `reading` overrules that, as in
    {"bias": "none", "C": "1/(N lambda)"}, and `settings` gives values to its parameters by name.
    `levels` picks from "easy", "soft", "kernel", "degenerate" and "hard". Problems that need a parameter it
    lacks are skipped. An exception, or a run of more than `seconds` of processor time, is a row of the
    scoreboard. `tol` is as in `check`, or for a descent the share by which its objective may miss.

    >>> from svm_from_theory import solve
    >>> check_solver(lambda problem: solve(problem).alpha, levels="easy").score
    (3, 3)
    """
    return examine(solver, levels, tol, seconds, settings, reading)


def examine(
    target: Any,
    levels: Iterable[str] | str,
    tol: float | None,
    seconds: float,
    settings: Mapping[str, Any] | None,
    told: Mapping[str, Any] | None,
    progress: Callable[[Scoreboard], None] = lambda board: None,
    seen: Mapping[str, Any] = {},
    for_marks: bool = False,
) -> Scoreboard:
    """`check_solver`. Before each stage, `progress` gets the report that stands if that stage never ends.

    `seen` is as in `Solver.of`. Marks are for the problem that was set, so `for_marks` allows fewer readings.
    """
    chosen = [levels] if isinstance(levels, str) else list(levels)
    if not chosen or any(level not in LEVELS for level in chosen):
        raise InvalidInputError(f"levels is {chosen!a}. Choose from {', '.join(LEVELS)}.")
    if not isinstance(settings or {}, Mapping):
        raise InvalidInputError(
            'settings must be a dict of the solver\'s parameters, such as {"epochs": 500}.'
        )
    seconds, told = as_number(seconds, "seconds", above=0), as_overruling(told)
    tol = None if tol is None else as_number(tol, "tol", above=0)
    solver = Solver.of(target, settings or {}, told.get("fit"), seen)
    if for_marks:
        told = {"bias": "free", "for_marks": True} | (_AS_SET if solver.is_plain else {}) | told
    reading, descent = infer(solver, told, seconds)

    rows: list[Trial] = []
    for trial in (_posed(reading, *entry) for entry in battery() if entry[0] in chosen):
        left = (
            _AFTER_A_FAILURE - sum(row.seconds for row in rows)
            if any(row.failed for row in rows)
            else math.inf
        )
        if not trial.detail and sum(row.outcome == "timeout" for row in rows) >= 2:
            trial = replace(trial, detail="two runs have timed out")
        elif not trial.detail and left > 0:
            progress(
                Scoreboard((*rows, replace(trial, outcome="timeout", detail="no answer")), reading=reading)
            )
            trial = run(trial, tol, min(seconds, left))
            if not for_marks and (trial.outcome == "error" or not any(row.failed for row in rows)):
                trial = _given_its_due(trial, tol, min(seconds, _AFTER_A_FAILURE))
        if left < seconds and (
            trial.outcome == "timeout" or (trial.outcome, trial.detail) == ("skipped", "")
        ):
            trial = replace(trial, outcome="skipped", detail="it is slow, and has failed already")
        rows.append(trial)
    progress(Scoreboard(tuple(rows), reading=reading))
    experiments = Experiments(rows, descent, tol, seconds)
    mistakes, step = experiments.mistakes, next((step.report for step in experiments.wrong_steps), None)
    names = {mistake.name for mistake in mistakes}
    rows = [_with_only(row, names) for row in rows]
    if not any(row.failed for row in rows):  # A wrong update may yet end near the optimum.
        return Scoreboard(tuple(rows), None, mistakes, step, reading)
    # A failure with a name teaches more than one without.
    smallest = min((row for row in rows if row.failed), key=lambda row: not row.detail)

    def again(problem: Problem) -> Trial | None:
        trial = _with_only(
            run(replace(smallest, problem=reading.posed(problem)), tol, min(seconds, 2.0)), names
        )
        return trial if smallest.fails_like(trial) else None

    if smallest.outcome != "timeout" and not reading.descent:
        smallest = shrunk(smallest, again, min(seconds, 1.0 if step is not None else 3.0))
    return Scoreboard(tuple(rows), smallest, mistakes, step, reading)


def _given_its_due(trial: Trial, tol: float | None, seconds: float) -> Trial:
    """Run it again if what failed it may be ours: an infinite C, or a budget and tolerance that we chose."""
    assert trial.reading is not None
    solver = trial.reading.solver
    if trial.outcome == "error" and trial.problem.is_hard and solver.slot("C"):
        large = replace(trial.problem, C=_NEARLY_HARD)
        return run(replace(trial, problem=large, name=trial.name.replace("infinite", "large")), tol, seconds)
    roles = {slot.role for slot in solver.slots if slot.name in solver.ours}
    again = trial
    for factors in ({"budget": 20, "tol": 0.01}, {"budget": 200, "tol": 1e-4}):
        more = {role: factor for role, factor in factors.items() if role in roles}
        if more and again.is_short and again.seconds < seconds / 15:
            reading = replace(trial.reading, solver=solver.scaled(**more))
            again = run(replace(trial, reading=reading), tol, seconds / 3)
    if again is trial or again.failed:
        return trial
    return replace(again, detail=f"with {again.settings(*more)}")


def _with_only(row: Trial, names: set[str]) -> Trial:
    """The row without the causes that fitted its answer by chance, or the suspects that `names` settle."""
    if row.report is None or not (names or row.report.mistakes):
        return row
    kept = tuple(mistake for mistake in row.report.mistakes if mistake.name in names)
    report = replace(row.report, mistakes=kept, suspects=() if names else row.report.suspects)
    return replace(
        row, report=report, detail=", ".join(m.name for m in kept) if row.report.mistakes else row.detail
    )


def _posed(reading: Reading, level: str, name: str, problem: Problem) -> Trial:
    """The trial as this solver is to be asked it. If it cannot be, `detail` says why."""
    solver, slot, lack = reading.solver, reading.solver.slot("C"), ""
    if problem.is_hard and not solver.is_plain and slot is not None and slot.default not in (None, math.inf):
        problem, name = replace(problem, C=_NEARLY_HARD), name.replace("infinite", "large")
    if reading.penalty.value == math.inf and level != "easy" and not problem.is_hard:
        lack = "the solver takes no C"
    elif reading.descent and level == "hard":
        lack = "a descent is not held to badly conditioned problems"
    if not problem.is_linear and not solver.takes("kernel", "K", "Q") and reading.kernel is None:
        lack = "the solver takes no kernel"
    elif not problem.is_linear and not reading.for_marks and _ignores_its_kernel(solver):
        lack = "the solver does not use its kernel"
    if reading.is_plane and problem.X.shape[1] != 2:
        lack = "the solver takes two features only"
    problem = reading.posed(problem)
    if (
        not lack
        and problem.is_hard
        and problem.is_linear
        and problem.bias == "none"
        and not optimum_of(problem)
    ):
        best = optimum_of(replace(problem, bias="free"))  # Move the points, so that its boundary has no bias.
        problem = replace(problem, X=(problem.X + best.bias * best.w / (best.w @ best.w)).round(2))
    if reading.kernel is not None:
        measured = own_kernel.measured(reading.asked(problem), problem)[0]  # Its width may follow the data.
        problem = replace(problem, kernel=measured or reading.kernel)
    elif (
        not problem.is_linear and not lack and solver.slot("kernel") and solver.setting("kernel") is not OURS
    ):
        reading, problem, lack = _with_own_kernel(reading, problem)
        name = f"{name.partition(',')[0]}, its own {type(problem.kernel).__name__}"
    if (
        not lack
        and problem.is_hard
        and (problem.bias == "none" or not problem.is_linear)
        and not optimum_of(problem)
    ):
        lack = "no boundary of its kind separates these points"
    return Trial(level, name, problem, "skipped", lack, reading=reading)


def _ignores_its_kernel(solver: Solver) -> bool:
    slot = solver.slot("kernel")
    return slot is not None and not solver.source.reads(slot.name)


def _with_own_kernel(reading: Reading, problem: Problem) -> tuple[Reading, Problem, str]:
    """Ask for its kernel of the same family, and pose the problem with the one that it really computes."""
    family, lack = type(problem.kernel), "it has no such kernel that we can call"
    for choice in own_kernel.choices(reading.solver, family):
        solver, degree = reading.solver.choosing(kernel=choice), reading.solver.slot("degree")
        solver = solver.choosing(width=0.8) if family is Gaussian else solver
        solver = solver.choosing(degree=2) if degree and degree.default in (None, EMPTY) else solver
        changed = replace(reading, solver=solver)
        if choice is OURS:  # It took a name for the linear kernel, and may not take a function.
            with contextlib.suppress(Exception, SystemExit, OutOfTime):
                fit(changed.asked(problem), problem, 2.0)
                return changed, problem, ""
            continue
        kernel, seen = own_kernel.measured(changed.asked(problem), problem)
        if type(kernel) is family and abs(kernel(problem.X)).max() > 1e5:
            lack = f"its {kernel!r} is badly conditioned on these points"
        elif type(kernel) is family:
            return changed, replace(problem, kernel=kernel), ""
        elif seen and kernel is None:
            lack = f"its kernel {choice!a} is not of the usual form: check its formula"
    return reading, problem, lack
