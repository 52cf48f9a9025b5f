"""An SMO whose steps are all right: why it halts where it does, and where its b comes from."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from svm_from_theory.crosscheck.mistakes.catalogue import named
from svm_from_theory.crosscheck.mistakes.detector import Mistake
from svm_from_theory.crosscheck.solvers.reruns import Reruns
from svm_from_theory.crosscheck.solvers.running import place
from svm_from_theory.crosscheck.solvers.steps.pairs import Pair
from svm_from_theory.crosscheck.solvers.trials import Trial
from svm_from_theory.crosscheck.solvers.watching_alpha import DualRun


def causes(row: Trial, seen: DualRun, reruns: Reruns | None) -> Iterator[Mistake]:
    """`reruns` are those of this row among others, if nothing else explains its α."""
    problem, alpha, last = row.problem, seen.alphas[-1], seen.steps[-1]
    where = f'On "{row.name}", after its last step ({place(last.file, last.line)}),'
    is_idling = row.outcome == "timeout" and seen.recording.ticks > 5 * last.tick + 20_000
    if is_idling and (best := _best_pair(row, seen)) is not None and abs(best.slope) > 0.01:
        yield named("pair_selection_stalls", f"{where} it loops in place, although {_could_move(best)}")
    if row.report is None or seen.recording.fitted is None:
        return
    dust = seen.dust(len(seen.steps) - 1)
    r, b = problem.y - problem.gram @ (alpha * problem.y), (row.parts or {}).get("bias", np.nan)
    if len(misled := dust[np.abs(r[dust] - b) < 1e-9]) and row.has_only_wrong_bias:
        evidence = f"alpha[{misled[0]}] is a rounding error from its bound, and b is read from it."
        yield named("bound_test_without_tolerance", f"{where} {evidence}")
    elif reruns is not None:
        yield from _stall(row, seen, reruns, where)
    elif row.has_only_wrong_bias and len(seen.steps) > 1:
        moved = np.flatnonzero(alpha != seen.alphas[-2])
        if np.isclose(b, [*r[moved], r[moved].mean()], atol=1e-7).any() and not row.report.mistakes:
            yield named("bias_from_last_pair", f"{where} b is what that one pair asks for.")


def _stall(row: Trial, seen: DualRun, reruns: Reruns, where: str) -> Iterator[Mistake]:
    has_budget = bool(reruns.knobs(budget=1))
    again = reruns.longer[row][1] if row in reruns.longer else None
    if (best := _best_pair(row, seen)) is None:
        return
    if again is not None and (not again.is_short or again.gap < row.gap / 2):
        return  # More work helps, so it had not halted for good.
    evidence = f"{where} {_could_move(best)}"
    is_busy = seen.recording.ticks - seen.steps[-1].tick < seen.recording.ticks / len(seen.steps)
    if abs(best.best) < 1e-4 and abs(best.slope) > 0.01 and (again is not None or not is_busy):
        yield named("least_step_too_large", evidence)
    elif abs(best.slope) > 0.01 and (again is not None if has_budget else not is_busy):
        yield named("pair_selection_stalls", evidence + " A larger budget does not cure it." * has_budget)


def _best_pair(row: Trial, seen: DualRun) -> Pair | None:
    """The pair that would raise the dual most, on a problem small enough to try them all."""
    n = len(row.problem)
    pairs = (Pair(row.problem, seen.alphas[-1], i, j) for i, j in combinations(range(n * (n <= 50)), 2))
    return max(pairs, key=lambda p: (p.slope - p.curvature * p.best / 2) * p.best, default=None)


def _could_move(pair: Pair) -> str:
    return f"the pair ({pair.i}, {pair.j}) could still move by {abs(pair.best):.2g}."
