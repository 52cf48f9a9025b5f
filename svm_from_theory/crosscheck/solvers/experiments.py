"""Find the causes of a solver's failures by experiment: record its steps, and rerun it with other settings.

A cause is given only with its evidence. What one answer merely suggests is left out.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svm_from_theory.crosscheck.mistakes.catalogue import named
from svm_from_theory.crosscheck.mistakes.detector import Mistake
from svm_from_theory.crosscheck.solvers import halts
from svm_from_theory.crosscheck.solvers.finding import Layout
from svm_from_theory.crosscheck.solvers.programs import LibraryCall, stated
from svm_from_theory.crosscheck.solvers.reading import Reading
from svm_from_theory.crosscheck.solvers.recording import WATCH_SECONDS, record
from svm_from_theory.crosscheck.solvers.reruns import Reruns
from svm_from_theory.crosscheck.solvers.running import clock, place
from svm_from_theory.crosscheck.solvers.shrinking import shrunk
from svm_from_theory.crosscheck.solvers.trials import TELLING, Trial
from svm_from_theory.crosscheck.solvers.watching_alpha import DualRun, WrongStep
from svm_from_theory.crosscheck.solvers.watching_w import PrimalRun, watched
from svm_from_theory.problem import Problem

# Processor seconds for all the recordings.
_WATCHING = 4.0
# A library that ends within this gap had the right constraints too.
_NEAR = 0.02
# These methods are meant to leave the subgradient.
_OTHER_METHODS = (
    r"moment|veloc|adam|adagrad|rmsprop|beta1|nesterov|optimi[sz]er|hess|newton|prox|admm|smooth|log|exp"
    r"|fast_?grad|accel|backtrack"
)
_OF_SETTINGS = ("stopped_early", "constant_step", "step_too_large")
_OF_BIAS = ("bias_over", "bias_from", "bias_sign", "w_without", "threshold_too", "bias_left")
_RULES = {"bias_over_all_support", "bias_over_all_points", "bias_from_bounded", "bias_from_extremes"}
_RULES |= {"bias_from_signs"}


@dataclass(frozen=True, eq=False)
class Experiments:
    """On a solver that gave these `rows`. `descent` is the run that showed its steps in w, if any."""

    rows: Sequence[Trial]
    descent: PrimalRun | None
    tol: float | None
    seconds: float

    @cached_property
    def _failures(self) -> list[Trial]:
        """Those that teach most for the least time come first."""
        failures = [row for row in self.rows if row.failed]
        return sorted(
            failures, key=lambda row: (row.level == "hard", len(row.problem) < TELLING, len(row.problem))
        )

    @cached_property
    def _runs(self) -> list[tuple[Trial, DualRun]]:
        runs, deadline = [], clock() + _WATCHING
        for row in self._failures if self.descent is None else ():
            if clock() < deadline:
                runs.append((row, self._watched(row, row.problem)))
        # On a few points any method may move two multipliers at a time, so the first run decides.
        method = next((run.method for _, run in runs if run.method), None)
        return [(row, run) for row, run in runs if run.method == method]

    @cached_property
    def _programs(self) -> list[tuple[Trial, LibraryCall]]:
        """What it hands to a library on some of the problems where α is wrong."""
        found = [
            (row, stated(row.reading.asked(row.problem), row.problem))
            for row in self._open[:2]
            if row.reading
        ]
        return [(row, program) for row, program in found if program is not None]

    def _watched(self, row: Trial, problem: Problem) -> DualRun:
        assert row.reading is not None
        solver = row.reading.asked(problem)
        recording = record(solver, problem, min(self.seconds, WATCH_SECONDS))
        final = (row.parts or {}).get("alpha") if problem is row.problem else None
        return DualRun(solver, recording, row.reading.layout or Layout(), final)

    @cached_property
    def wrong_steps(self) -> list[WrongStep]:
        """The first wrong step of each kind, the first of them on the smallest problem that shows it."""
        if self.descent is not None:
            found = self.descent.wrong_steps()
            if any(step.fault.name for step in found):
                first, *rest = (step for step in found if step.fault.name)
                return [self._smallest_descent(first), *rest]
            is_other = re.search(_OTHER_METHODS, self._reading.solver.source.words)
            return [] if is_other or not found or not self._failures or self._reruns.mistakes else found[:1]
        seen = [(row, step) for row, run in self._runs for step in run.wrong_steps()]
        if not seen and self._open:
            wrong = [program.wrong_step for _, program in self._programs if program.wrong_step is not None]
            if wrong and not self._named_in_rows - _RULES:
                return wrong[:1]
            if not re.search(_OTHER_METHODS, self._reading.solver.source.words) and not self._reruns.mistakes:
                return [step for _, run in self._runs for step in run.off_the_gradient()][:1]
        if any(
            step.fault.fault != "bias_step" and step.fault.step for _, step in seen
        ):  # Then b inherits it.
            seen = [(row, step) for row, step in seen if step.fault.fault != "bias_step"]
        if any(step.fault.name not in ("", "infeasible_start") for _, step in seen):
            seen = [(row, step) for row, step in seen if step.fault.name]
        if any(step.fault.name == "error_from_sign" for _, step in seen):  # Such errors also look stale.
            seen = [(row, step) for row, step in seen if step.fault.name != "stale_error_cache"]
        kinds = {step.fault.name: (row, step) for row, step in reversed(seen)}
        ordered = sorted(kinds.values(), key=lambda pair: pair[1].fault.step)
        return [self._smallest(*pair) for pair in ordered[:1]] + [step for _, step in ordered[1:]]

    @property
    def _reading(self) -> Reading:
        reading = (self._failures or self.rows)[0].reading
        assert reading is not None
        return reading

    def _smallest_descent(self, step: WrongStep) -> WrongStep:
        def shows_it(problem: Problem) -> WrongStep | None:
            run = watched(self._reading, problem, self.seconds)
            return (
                next((s for s in run.wrong_steps() if s.fault.name == step.fault.name), None) if run else None
            )

        smallest = shrunk(step, shows_it, min(self.seconds, 1.0))
        return replace(smallest, problem=self._reading.posed(smallest.problem))

    def _smallest(self, row: Trial, step: WrongStep) -> WrongStep:
        def shows_it(problem: Problem) -> WrongStep | None:
            assert row.reading is not None
            found = self._watched(row, row.reading.posed(problem)).wrong_steps()
            return next((other for other in found if other.kind == step.kind), None)

        return shrunk(step, shows_it, min(self.seconds, 2.0))

    @cached_property
    def mistakes(self) -> tuple[Mistake, ...]:
        """Every cause that has evidence, once."""
        found = [_of_step(step) for step in self.wrong_steps]
        trained, used = self.descent and self.descent.layout, self._reading.layout
        if trained and used and (trained.sign, trained.w_sign) != (used.sign, used.w_sign):
            evidence = f"Its steps are right for f = {trained.formula}, but it predicts with {used.formula}."
            return (*found, named("prediction_differs", evidence))
        in_steps = any(step.fault.name != "infeasible_start" for step in self.wrong_steps)
        found += [m for m in self._in_answers() if not self.wrong_steps or m.name.startswith(_OF_BIAS)]
        if not self.wrong_steps:
            found += self._reruns.mistakes
        in_halts = [] if in_steps else list(self._in_halts())
        # A stall also explains a small step that is left.
        stalls = any(m.name == "pair_selection_stalls" for m in in_halts)
        found += [m for m in in_halts if not (stalls and m.name == "least_step_too_large")]
        if not in_steps and not any(m.name.startswith(("bias", "bound")) for m in found):
            found += self._in_bias()
        found = found or list(self._in_library())
        found += self._without_answer(explained=bool(self.wrong_steps))
        if ours := self._reading.solver.ours:
            note = f" It has no default for {' or '.join(ours)}: ours may be to blame, so try your own."
            found = [replace(m, evidence=m.evidence + note) if m.name in _OF_SETTINGS else m for m in found]
        return tuple({mistake.name: mistake for mistake in reversed(found)}.values())[::-1]

    @cached_property
    def _named_in_rows(self) -> set[str]:
        """What `check` names on several problems, or on its own on one that is not tiny."""
        reports = [(row, row.report) for row in self._failures if row.report is not None]
        counts = Counter(mistake.name for _, report in reports for mistake in report.mistakes)
        names = {
            mistake.name
            for row, report in reports
            for mistake in report.mistakes
            if len(row.problem) >= TELLING or counts[mistake.name] > max(1, len(reports) / 2)
            if counts[mistake.name] > 1 or len(report.mistakes) == 1
        }
        # Code has one rule for b, which shows on many of the problems where b is wrong.
        sure = {m.name for row, report in reports for m in report.mistakes if row.has_only_wrong_bias}
        # An unfinished SMO reads b from one pair, which two of the rules also do.
        doubtful = {name for name in _RULES if counts[name] == 1} | {
            "bias_from_bounded",
            "bias_from_extremes",
        }
        names -= doubtful - sure
        rules = [name for name, _ in counts.most_common() if name in _RULES]
        wrong_biases = sum("bias" in report.faults for _, report in reports)
        names -= set(rules[1:] if rules and 4 * counts[rules[0]] >= wrong_biases else rules)
        # Labels that we chose and a C that we inferred are no fault of the solver's.
        names -= {"labels_zero_one"} if self._reading.solver.form.labels == "01" else set()
        return names - ({"wrong_c"} if self._reading.penalty.value is not None else set())

    def _in_answers(self) -> Iterator[Mistake]:
        judged = [row for row in self._failures if row.has_only_wrong_bias]
        if judged and all(abs(row.parts.get("bias", 1)) < 1e-6 for row in self.rows if row.parts):
            yield named(
                "bias_left_out", f'On "{judged[0].name}" its alpha is optimal, but it predicts with b = 0.'
            )
            return
        for row in self._failures:
            for mistake in row.report.mistakes if row.report is not None else ():
                if mistake.name in self._named_in_rows:
                    yield replace(mistake, evidence=f'On "{row.name}": {mistake.evidence}')

    @cached_property
    def _open(self) -> list[Trial]:
        """The wrong answers whose α or w nothing explains yet."""
        return [
            row
            for row in self._failures
            if row.report is not None
            if row.reading is not None and (row.reading.descent or row.is_short)
            if all(
                m.name.startswith(_OF_BIAS[:3]) or m.name not in self._named_in_rows
                for m in row.report.mistakes
            )
        ]

    @cached_property
    def _reruns(self) -> Reruns:
        return Reruns(self._open, self._reading, self.descent, self.tol, self.seconds)

    def _in_halts(self) -> Iterator[Mistake]:
        for row, seen in self._runs:
            if seen.method == "smo":
                is_open = row in self._open and not self.wrong_steps
                yield from halts.causes(row, seen, self._reruns if is_open else None)

    def _in_bias(self) -> list[Mistake]:
        """A b that is wrong beside a right α or w, by no rule that we know: at least where it was set."""
        rows = [row for row in self._failures if row.has_only_wrong_bias]
        layout = self._reading.layout
        if not rows or layout is None or self._reading.descent:
            return []
        row, b = rows[0], (rows[0].parts or {})["bias"]
        changes = (dict(self._runs).get(row) or self._watched(row, row.problem)).recording.of("bias", 1)
        last = [change for change in changes if np.isclose(abs(change.value[0]), abs(b))][-1:]
        if not last and not layout.by_decision:
            return []  # What we took for b may be another number.
        where = f"set at {place(last[0].file, last[0].line)}" if last else "which it predicts with"
        return [named("bias_wrong", f'On "{row.name}" all is right but b = {b:.4g}, {where}.')]

    def _in_library(self) -> Iterator[Mistake]:
        """A program that was stated rightly, and whose answer is short of its optimum."""
        for row, program in self._programs:
            if row.gap < _NEAR and program.stops_short(row.parts or {}):
                evidence = (
                    f'On "{row.name}", {program.where} gets the right objective and stops short of the '
                )
                evidence += f"optimum, at a gap of {100 * row.gap:.2g}%."
                yield named("stopped_early", evidence)

    def _without_answer(self, explained: bool) -> Iterator[Mistake]:
        solver = self._reading.solver
        # If it never answers, the fault may be in how we call it, unless no call could get past that line.
        answers = any(row.parts is not None or row.outcome == "timeout" for row in self.rows)
        for row in self._failures:
            lacks = re.match(r"AttributeError: '(\w+)' object has no attribute '(\w+)'", row.detail)
            is_own = lacks and lacks[1] in (kind.__name__ for kind in solver.source.classes)
            is_typo = lacks and is_own and solver.source.trees and not solver.source.is_stored(lacks[2])
            if row.outcome == "timeout" and not explained and not solver.ours:
                yield named("does_not_finish", f'On "{row.name}" it gave {row.detail}.')
            elif "no multipliers in it" in row.detail and not solver.is_plain:
                continue  # We may have looked in the wrong place.
            elif row.outcome == "error" and (answers or is_typo):
                yield named("gives_no_answer", f'On "{row.name}": {row.detail}')


def _of_step(step: WrongStep) -> Mistake:
    fault, where = step.fault, place(step.change.file, step.change.line)
    evidence = f"Step {fault.step} on {len(step.problem)} points ({where}): {fault.reason}"
    mistake = named(fault.name or "wrong_step", evidence)
    return replace(mistake, fix=fault.cause) if fault.cause and not fault.name else mistake
