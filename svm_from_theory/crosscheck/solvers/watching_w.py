"""Turn a recorded descent in w into steps, and find the wrong ones with the lines that made them."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from svm_from_theory.crosscheck.solvers.battery import standardised
from svm_from_theory.crosscheck.solvers.finding import Layout
from svm_from_theory.crosscheck.solvers.reading import Reading
from svm_from_theory.crosscheck.solvers.recording import WATCH_SECONDS, Change, Recording, record, steps_of
from svm_from_theory.crosscheck.solvers.steps.descent import Descent
from svm_from_theory.crosscheck.solvers.steps.fault import Fault
from svm_from_theory.crosscheck.solvers.watching_alpha import WrongStep
from svm_from_theory.problem import Problem


@dataclass(frozen=True, eq=False)
class PrimalRun:
    """A recorded run of a method that moves w."""

    recording: Recording
    layout: Layout

    def _series(self, part: str, name: str | None, size: int) -> list[Change]:
        fitted = self.recording.fitted
        return self.recording.of(part, size, None if fitted is None else fitted.weights(name, size))

    @cached_property
    def _while_running(self) -> Layout:
        return replace(self.layout, bias=None, ones=self.layout.parted) if self.layout.parted else self.layout

    @cached_property
    def steps(self) -> list[Change]:
        problem, layout = self.recording.problem, self._while_running
        size = problem.X.shape[1] + bool(layout.ones)
        if layout.w is None and not layout.by_decision:  # It keeps w as Σαyx.
            steps = steps_of(self.recording.of("alpha", len(problem)))
            return [step._replace(value=step.value * problem.y @ problem.X) for step in steps]
        steps = steps_of(self._series("w", layout.w, size))
        moved = [np.flatnonzero(b.value != a.value) for a, b in pairwise(steps)]
        if moved and np.median([len(m) for m in moved]) == 1:  # A loop over the coordinates is one step.
            steps = steps[:1] + [s for s, m in zip(steps[1:], moved, strict=True) if size - 1 in m]
        return steps

    @cached_property
    def _bias_series(self) -> list[Change]:
        series = [] if self._while_running.ones else self._series("bias", self.layout.bias, 1)
        return series if self.layout.bias or len(series) > 2 else []

    def _discarded(self) -> list[WrongStep]:
        """A b that was trained in one variable, while the model keeps its first value in another."""
        fitted, series = self.recording.fitted, self._bias_series
        kept = None if fitted is None else fitted.weights(self.layout.bias, 1)
        if kept is None or len(series) < 3 or len(self.recording.series[f".{self.layout.bias}"]) != 1:
            return []
        if kept == series[-1].value:
            return []
        reason = (
            f"it leaves b at {series[-1].value[0]:.4g}, but the model's {self.layout.bias} stays {kept[0]:g}."
        )
        fault = Fault(len(self.steps) - 1, "bias_step", reason, name="bias_discarded")
        return [WrongStep(fault, series[-1], self.recording.problem, "subgradient")]

    @cached_property
    def descent(self) -> Descent:
        ws, tied = zip(*(self._while_running.split(step.value) for step in self.steps), strict=True)
        biases = np.array(tied, dtype=float) if self._while_running.ones else np.zeros(len(ws))
        if self._bias_series:
            ticks, own = (np.array([c.tick for c in series]) for series in (self.steps, self._bias_series))
            after = np.clip(np.searchsorted(ticks, own), 1, len(ticks) - 1)
            follows_w = np.median(own - ticks[after - 1]) <= np.median(ticks[after] - own)
            # A step's b is the last one set before w changes again or, if b is set first, before w changed.
            limits = np.append(ticks[1:], np.inf) if follows_w else ticks + 0.5
            values = np.array([0.0, *(change.value[0] for change in self._bias_series)])
            biases = self.layout.sign * values[np.searchsorted(own, limits)]
        return Descent(self.recording.problem, np.array(ws), biases)

    def wrong_steps(self) -> list[WrongStep]:
        found = []
        for fault in self.descent.faults():
            change = self.steps[fault.step]
            if fault.fault == "bias_step" and self._bias_series:
                change = min(self._bias_series[1:] or [change], key=lambda c: abs(c.tick - change.tick))
            found.append(WrongStep(fault, change, self.recording.problem, "subgradient"))
        return found + self._discarded()


def watched(reading: Reading, problem: Problem, seconds: float) -> PrimalRun | None:
    """A descent's steps. If they are too short to reach the margin, they are made longer."""
    assert reading.layout is not None
    problem, run = standardised(problem) if reading.standardises else problem, None
    for step, budget in ((1, 1), (30, 1), (1, 50), (0.01, 1)):
        if (step != 1 and not reading.solver.slot("step")) or (
            budget != 1 and not reading.solver.slot("budget")
        ):
            continue
        solver = (
            reading.solver.choosing(budget=200)
            if reading.solver.setting("budget") is None
            else reading.solver
        )
        solver = solver.scaled(step=step, budget=budget, tol=1e-6)
        run = PrimalRun(record(solver, problem, min(seconds, WATCH_SECONDS)), reading.layout)
        if len(run.steps) > 2 and run.descent.is_telling:
            break
    return run if run is not None and len(run.steps) > 2 else None
