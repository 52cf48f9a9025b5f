"""Rerun a solver with a larger budget or a smaller step, to tell an unfinished run from a stuck one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svm_from_theory.crosscheck.mistakes.catalogue import named
from svm_from_theory.crosscheck.mistakes.detector import Mistake
from svm_from_theory.crosscheck.solvers.reading import Reading
from svm_from_theory.crosscheck.solvers.recording import WATCH_SECONDS, record
from svm_from_theory.crosscheck.solvers.running import clock
from svm_from_theory.crosscheck.solvers.trials import TELLING, Trial, gap_of, run
from svm_from_theory.crosscheck.solvers.watching_w import PrimalRun

_SECONDS = 9.0


@dataclass(frozen=True, eq=False)
class Reruns:
    """Of the `rows` whose α or w nothing explains. `descent` showed its steps in w, if any run did."""

    rows: Sequence[Trial]
    reading: Reading
    descent: PrimalRun | None
    tol: float | None
    seconds: float

    @cached_property
    def _deadline(self) -> float:
        return clock() + _SECONDS

    def _rerun(self, row: Trial, **factors: float) -> Trial | None:
        """None if there is no time for it."""
        assert row.reading is not None
        left = min(self._deadline - clock(), self.seconds)
        if left <= 0 or (row.reading.descent and row.seconds * factors.get("budget", 1) > left):
            return None
        reading = replace(row.reading, solver=row.reading.solver.scaled(**factors))
        again = run(replace(row, reading=reading), self.tol, left)
        return None if again.report is None else again

    @cached_property
    def mistakes(self) -> list[Mistake]:
        if not self.rows:
            return []
        return self._descent_reruns() if self.reading.descent else list(self._longer_runs())

    def knobs(self, **factors: float) -> dict[str, float]:
        solver = self.reading.solver
        return {role: f for role, f in factors.items() if isinstance(solver.setting(role), int | float)}

    @cached_property
    def longer(self) -> dict[Trial, tuple[dict[str, float], Trial]]:
        """Some open failures, each with a change of settings that allows more work, and what came of it."""
        found = {}
        for row in self.rows[:4]:
            for factors in filter(None, [self.knobs(budget=30), self.knobs(budget=100, tol=1e-3)]):
                if again := self._rerun(row, **factors):
                    found[row] = factors, again
                if again is None or not again.is_short:
                    break
        return found

    def _longer_runs(self) -> Iterator[Mistake]:
        for row, (factors, again) in self.longer.items():
            if not again.is_short:
                evidence = f'On "{row.name}" it reaches the optimum with {again.settings(*factors)}.'
                yield named("stopped_early", evidence)

    def _descent_reruns(self) -> list[Mistake]:
        """Smaller steps over the same distance cure a fixed step, and a longer run an unfinished one."""
        descent = self.descent.descent if self.descent is not None else None
        steps_right = descent is not None and descent.fits and not descent.faults()
        is_constant = descent is None or not descent.fits or descent.has_constant_step
        ladder = [("constant_step", {"step": 0.1, "budget": 10, "tol": 1e-3})] * is_constant
        ladder += [("stopped_early", {"budget": 10, "tol": 1e-3})]
        ladder += [
            ("step_too_large", {"step": 0.01}),
            ("stopped_early", {"step": 10, "budget": 10, "tol": 1e-3}),
        ]
        ladder += [("stopped_early", {"budget": 100, "tol": 1e-6})]
        ladder += [("constant_step", {"step": 0.01, "budget": 10, "tol": 1e-6})] * is_constant
        found: list[Mistake] = []
        for row in (*self.rows[:2], min(self.rows, key=lambda row: (row.level != "easy", -row.gap))):
            if found and len(row.problem) < TELLING:  # An epoch on a few points is only a few steps.
                continue
            tried = []
            for name, wanted in ladder:
                factors = self.knobs(**wanted)
                if ("step" in wanted and "step" not in factors) or not factors or factors in tried:
                    continue
                tried.append(factors)
                if name == "constant_step" and not self._circles(row):
                    continue
                again = self._rerun(row, **factors)
                if again is not None and _is_cure(row, again, steps_right):
                    name = "constant_step" if name == "step_too_large" and is_constant else name
                    if name == "stopped_early" and is_constant and self._circles(row):
                        continue  # It may have stopped at a better place on the same circle.
                    change = f"from {100 * row.gap:.3g}% to {100 * again.gap:.2g}%"
                    found.append(
                        named(name, f'On "{row.name}", {again.settings(*factors)} takes its gap {change}.')
                    )
                    break
        return found or (list(self._by_its_last_steps()) if steps_right else [])

    @cached_property
    def _last_gaps(self) -> Callable[[Trial], list[float]]:
        """The gap at 40 places in the second half of a run, if the whole run can be recorded."""
        kept: dict[Trial, list[float]] = {}

        def gaps(row: Trial) -> list[float]:
            assert row.reading is not None
            if row not in kept and self.descent is not None:
                recording = record(
                    row.reading.asked(row.problem), row.problem, min(self.seconds, WATCH_SECONDS)
                )
                run, kept[row] = PrimalRun(recording, self.descent.layout), []
                if len(run.steps) > 4:
                    ws, biases = run.descent.ws, run.descent.biases
                    places = np.linspace(len(ws) // 2, len(ws) - 2, 40).astype(int)
                    kept[row] = [gap_of(row.problem, {"w": ws[k], "bias": biases[k]}) for k in places]
            return kept.get(row, [])

        return gaps

    def _circles(self, row: Trial) -> bool:
        """Whether the objective has stopped falling, and goes up and down instead."""
        gaps = np.array(self._last_gaps(row))
        if not len(gaps):
            return False
        early, late = gaps[:20].mean(), gaps[20:].mean()
        return not np.isfinite(late) or bool(
            late > early - np.abs(np.diff(gaps)).mean() and np.ptp(gaps) > late / 4
        )

    def _by_its_last_steps(self) -> Iterator[Mistake]:
        """With nothing to rerun: right steps converge if they shrink, and circle if they do not."""
        assert self.descent is not None
        for row in self.rows[:3]:
            gaps, where = self._last_gaps(row), f'Every step is a true subgradient step, and on "{row.name}"'
            if self._circles(row) and self.descent.descent.has_constant_step:
                yield named("constant_step", f"{where} the objective goes up and down without falling.")
            elif gaps and np.mean(gaps[20:]) < np.mean(gaps[:20]) and not self._circles(row):
                yield named("stopped_early", f"{where} the objective is still falling when the run ends.")


def _is_cure(row: Trial, again: Trial, steps_right: bool) -> bool:
    """Steps that are known to be right need only gain. Others must also come near."""
    return not again.failed or again.gap < (row.gap / 4 if steps_right else min(row.gap / 8, 0.03))
