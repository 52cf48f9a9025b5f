"""Turn a recorded run in α into steps, and find the wrong ones with the lines that made them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from svm_from_theory._arrays import Indices, Matrix, Vector
from svm_from_theory.crosscheck.solvers.calling import Solver
from svm_from_theory.crosscheck.solvers.finding import Layout
from svm_from_theory.crosscheck.solvers.names import holds
from svm_from_theory.crosscheck.solvers.recording import Change, Recording, steps_of
from svm_from_theory.crosscheck.solvers.steps import dual
from svm_from_theory.crosscheck.solvers.steps.fault import Fault
from svm_from_theory.crosscheck.solvers.steps.pairs import Pair
from svm_from_theory.crosscheck.solvers.trace import TraceReport, faults_in_alpha
from svm_from_theory.problem import Problem

# The classroom SMO gives up on a step below 1e-5 after it has moved one multiplier of the two.
_ABANDONED = 2e-5
_MOST_STEPS = 1500


@dataclass(frozen=True, eq=False)
class WrongStep:
    """A fault, on this problem, made by this change."""

    fault: Fault
    change: Change
    problem: Problem
    method: str

    @property
    def kind(self) -> tuple[str, ...]:
        """What must stay the same while the problem is shrunk."""
        return self.method, *([self.fault.name] if self.fault.name else [self.fault.fault, self.fault.cause])

    @property
    def report(self) -> TraceReport:
        where = {"file": self.change.file, "line": self.change.line, "problem": self.problem}
        return TraceReport.of(self.fault, self.fault.step, method=self.method, **where)


@dataclass(frozen=True, eq=False)
class DualRun:
    """A recorded run of a method that moves α. `final` is where it ends, if the recording stops before."""

    solver: Solver
    recording: Recording
    layout: Layout
    final: Vector | None = None

    @cached_property
    def steps(self) -> list[Change]:
        fitted, y = self.recording.fitted, self.recording.problem.y
        series = self.recording.of("alpha", len(y), None if fitted is None else fitted.alpha(self.layout))
        steps = [step for step in steps_of(series) if np.isfinite(step.value).all()]
        merged = steps[:1]
        for step in steps[1:]:  # The two halves of a pair may be set in two calls.
            if len(merged) > 1 and np.count_nonzero(half := merged[-1].value - merged[-2].value) == 1:
                whole = step.value - merged[-2].value
                if np.count_nonzero(whole) == 2 and abs(y @ whole) <= 1e-9 * np.abs(half).max():
                    step = merged.pop()._replace(value=step.value)
            merged.append(step)
        # If most steps find no other half, it moves one multiplier at a time and those that do are chance.
        return merged if len(merged) <= 0.55 * len(steps) + 1 else steps

    @cached_property
    def alphas(self) -> Matrix:
        return np.array([step.value for step in self.steps])

    @property
    def is_counting(self) -> bool:
        """Whether α holds counts, as in kernel Pegasos."""
        changes = set(np.diff(self.alphas, axis=0, prepend=0).ravel()) if self.steps else set()
        return 1 in changes and changes <= {-1, 0, 1}

    @property
    def is_pegasos(self) -> bool:
        """Whether α only weighs the points in a descent: a step shrinks all of it, and adds to one entry."""
        if len(self.steps) < len(self.recording.problem) // 2:
            return False
        before, after = self.alphas[:-1], self.alphas[1:]
        raised, lowered, used = (
            np.sum(test, axis=1) for test in (after > before, after < before, before > 0)
        )
        is_ascent = np.any((lowered > 0) & (lowered < used - 1)) or np.any(raised > 1)
        return not is_ascent and bool(
            re.search(r"margin|decision|pegasos|eta|\bt\b", self.solver.source.words)
        )

    @cached_property
    def method(self) -> str | None:
        """ "smo", "barrier" or "dual", or None if no steps in α were seen, as when a library makes them."""
        moves = np.abs(np.diff(self.alphas, axis=0)) if len(self.steps) > 1 else np.zeros((0, 1))
        moved = np.count_nonzero(moves[moves.max(axis=1) > _ABANDONED], axis=1)
        is_free = self.recording.problem.bias == "free"
        share = 0.01 if self.solver.source.moves_pairs else 0.25
        if len(moved) and np.mean(moved == 2) >= share and moved.max() == 2 and is_free:
            return "smo"
        # Tidying the answer also changes it, but once for each point at most.
        if len(moves) <= (len(self.recording.problem) if np.all(moved <= 1) else 3):
            return None
        is_barrier = (
            re.search(r"barrier|center|centre", self.solver.source.words) and self.alphas[0].min() > 0
        )
        return "barrier" if is_barrier else "dual"

    def wrong_steps(self) -> list[WrongStep]:
        """The first wrong step of each kind."""
        problem, alphas = self.recording.problem, self.alphas[:_MOST_STEPS]
        if self.method is None:
            return self.wrong_start()
        if self.method == "smo":
            found = self._named(
                list(islice(dual.faults(problem, alphas, "smo", 1e-4, least=_ABANDONED), 100))
            )
        elif self.method == "barrier":
            found = list(islice(faults_in_alpha(problem, alphas, "barrier", 1e-3), 1))
        else:
            found = list(self._lasting())
        if self.method == "smo" and not found:
            return self._wrong_thresholds()
        return [WrongStep(fault, self.steps[fault.step], problem, self.method or "") for fault in found]

    def wrong_start(self) -> list[WrongStep]:
        """If α stays 0 because the cached errors say that all is well. They should be −y."""
        problem = self.recording.problem
        cache = self.recording.of("errors", len(problem))
        if len(self.steps) != 1 or self.alphas.any() or not cache or cache[-1].value.any():
            return []
        reason = "the cached errors start at 0 and stay there, but at alpha = 0 they are b - y."
        return [
            WrongStep(
                Fault(0, "not_pair_optimum", reason, name="stale_error_cache"), cache[-1], problem, "smo"
            )
        ]

    def _lasting(self, tol: float = 1e-2) -> Iterator[Fault]:
        """A general method may leave the feasible set on its way. It is at fault if it also ends outside."""
        problem = self.recording.problem
        if self.solver.slot("lambda"):  # Pegasos's α only weighs the points, and need not be feasible.
            return
        source = self.solver.source
        means_to = source.moves_pairs or re.search(r"qp|minimize|projection|project_", source.words)
        end = self.final if self.recording.fitted is None else self.alphas[-1]
        if end is not None and (last := next(dual.faults(problem, end[None], "dual", tol), None)):
            faults = dual.faults(problem, self.alphas[:_MOST_STEPS], "dual", tol / 100)
            for fault in islice((fault for fault in faults if fault.fault == last.fault and fault.step), 1):
                yield fault._replace(name="equality_dropped" * (fault.fault == "equality" and not means_to))

    def _named(self, faults: list[Fault]) -> list[Fault]:
        starts = [fault for fault in faults if fault.name]
        steps = [fault for fault in faults if not fault.name]
        missed = [fault for fault in steps if fault.fault in ("not_pair_optimum", "dual_lowered")]
        if missed and self._follows_signs():
            steps[0] = steps[0]._replace(name="error_from_sign", cause="")
        elif missed and (k := self._spoilt_by_dust(missed[0])):
            reason = "it leaves a multiplier a rounding error from its bound, and the cached errors go wrong."
            steps = [Fault(k, "not_pair_optimum", reason, name="bound_test_without_tolerance")]
        elif missed and self._keeps_errors and any(map(self._follows_stale_errors, missed)):
            steps = [missed[0]._replace(name="stale_error_cache", cause="")]
        elif missed and steps[0] is missed[0]:  # One step can fit a slip by chance, but not all of them.
            slips = [set(re.findall(r"[A-Za-z][^.]*\.", fault.cause)) for fault in missed]
            shared = [
                s for s in re.findall(r"[A-Za-z][^.]*\.", missed[0].cause) if all(s in t for t in slips)
            ]
            steps[0] = steps[0]._replace(cause=" ".join(shared))
        return starts + steps[:1]

    def _wrong_thresholds(self) -> list[WrongStep]:
        """Platt's b₁ and b₂ are each ± the bias that puts one point of the pair on its margin."""
        problem, ticks = self.recording.problem, [step.tick for step in self.steps]
        r = problem.y - (self.alphas[:_MOST_STEPS] * problem.y) @ problem.gram
        found = []
        for name, series in self.recording.series.items():
            for change in series[:200] if holds("pair_bias", name) and series[0].value.size == 1 else ():
                k = int(np.searchsorted(ticks, change.tick))  # It is computed just before or after α is set.
                near = r[max(k - 1, 0) : k + 1]
                miss = np.abs(np.abs(near) - abs(change.value[0])).min(initial=np.inf)
                if k < len(r) and miss > 1e-3 * (1 + np.abs(near).max()):
                    reason = (
                        f"{name.strip('.')} = {change.value[0]:.6g} puts no point of the pair on its margin."
                    )
                    fault = Fault(max(k, 1), "bias_step", reason, name="bias_update_wrong")
                    found.append(WrongStep(fault, change, problem, "smo"))
        return sorted(found, key=lambda step: step.change.tick)[:1]

    def off_the_gradient(self) -> list[WrongStep]:
        """The first step of an ascent that does not follow 1 − Qα, or else that ends just outside."""
        problem, alphas = self.recording.problem, self.alphas[:200]
        for k in range(1, len(alphas) * (self.method == "dual")):
            step, slope = alphas[k] - alphas[k - 1], -problem.dual_data.gradient(alphas[k - 1])
            inside = (alphas[k] > 0) & (alphas[k] < problem.upper) & (step != 0)
            # Any way of keeping the equality adds a multiple of y, and a projection may shift after clipping.
            if inside.sum() >= 5 and inside.all():
                columns = np.column_stack([slope, problem.y])
                fit = np.linalg.lstsq(columns, step, rcond=None)[0]
                if fit[0] <= 0 or np.linalg.norm(columns @ fit - step) > 0.01 * np.linalg.norm(step):
                    cause = "The dual's gradient is 1 - Q alpha, with Q[i, j] = y[i] y[j] K[i, j]."
                    fault = Fault(k, "not_gradient_step", "alpha does not move along the gradient.", cause)
                    return [WrongStep(fault, self.steps[k], problem, "projected_gradient")]
        outside = self._lasting(1e-4) if self.method == "dual" else ()
        return [WrongStep(fault, self.steps[fault.step], problem, "dual") for fault in outside]

    def _pair(self, k: int) -> tuple[Pair, float] | None:
        """Step k's pair, and how far it went."""
        problem, change = self.recording.problem, self.alphas[k] - self.alphas[k - 1]
        if k == 0 or len(moved := np.flatnonzero(change)) != 2:
            return None
        pair = Pair(problem, self.alphas[k - 1], *map(int, moved))
        return pair, float(problem.y[pair.i] * change[pair.i])

    def _follows_signs(self) -> bool:
        """With E = sign f − y, the slope Eⱼ − Eᵢ of every step that is not clipped is a whole number."""
        pairs = filter(None, map(self._pair, range(1, min(len(self.steps), 200))))
        free = [(p, t) for p, t in pairs if p.low + 1e-9 < t < p.high - 1e-9 and abs(t) > _ABANDONED]
        slopes = np.array([(t * p.curvature, p.slope) for p, t in free]).reshape(-1, 2)
        whole = np.abs(slopes - slopes.round()) < 1e-7
        return bool(
            whole[:, 0].all()
            and np.sum(~whole[:, 1]) >= 2
            and np.abs(slopes[:, 0]).max() < 4.5
            and (len(set(np.abs(slopes[:, 0]).round())) > 1 or "sign" in self.solver.source.words)
        )

    def dust(self, k: int) -> Indices:
        """The multipliers that are a rounding error away from a bound after step k."""
        room = np.abs(np.minimum(self.alphas[k], self.recording.problem.upper - self.alphas[k]))
        return np.flatnonzero((room > 0) & (room < 1e-12 * self.alphas[: k + 1].max()))

    def _spoilt_by_dust(self, fault: Fault) -> int:
        """The step after which the cache first goes wrong, if it left dust and spoilt its own pair alone."""
        problem, cache = self.recording.problem, self.recording.of("errors", len(self.recording.problem))
        for k in range(1, fault.step):
            true = problem.gram @ (self.alphas[k] * problem.y) - problem.y
            began, ended = self.steps[k - 1].tick, self.steps[k + 1].tick
            misses = [c.value - true for c in cache if began < c.tick < ended]
            wrong = min((np.abs(miss - np.median(miss)) > 1e-7 for miss in misses), key=np.sum, default=None)
            if wrong is None or wrong.any():
                moved = self.alphas[k] != self.alphas[k - 1]
                return k if wrong is not None and moved[self.dust(k)].any() and moved[wrong].all() else 0
        return 0

    @property
    def _keeps_errors(self) -> bool:
        """Whether errors last from one step to the next, and are not computed just before each."""
        cache = self.recording.of("errors", len(self.recording.problem))
        first = {change.lap: change.tick for change in reversed(cache)}
        return bool(np.mean([first.get(step.lap, np.inf) < step.tick for step in self.steps[1:]]) < 0.3)

    def _follows_stale_errors(self, fault: Fault) -> bool:
        """Whether the step is right for the cached errors, one of which the last step left as it was."""
        cache = self.recording.of("errors", len(self.recording.problem))
        if fault.step < 2 or (found := self._pair(fault.step)) is None:
            return False
        (pair, taken), began = found, self.steps[fault.step - 2].tick
        step = self.steps[fault.step]
        held = [change.value for change in cache if began <= change.tick < step.tick]
        for errors in held:
            slope = float(errors[pair.j] - errors[pair.i])
            if pair.low < taken < pair.high and abs(pair.step_for(slope) - taken) <= 1e-9 * abs(taken):
                older = [change.value for change in cache if change.tick < began][-1:] or held[:1]
                unmoved = self.alphas[fault.step - 1] == self.alphas[fault.step - 2]
                if any(errors[i] == older[0][i] and unmoved[i] for i in (pair.i, pair.j)):
                    return True
        return False
