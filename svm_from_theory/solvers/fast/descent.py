"""Rounds of working sets, with shrinking: the search for an optimum, which proves nothing by itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from svm_from_theory._arrays import ROUNDING, Indices, Vector
from svm_from_theory.solvers.fast.gram import Floats, Gram
from svm_from_theory.solvers.fast.loops import Loops
from svm_from_theory.solvers.fast.newton import MAX_FREE, newton_cost, newton_step
from svm_from_theory.solvers.fast.rows import Rows
from svm_from_theory.solvers.fast.state import State

# A block is solved until its violation is this share of the whole problem's, or of the target.
_BLOCK_SHARE, _BLOCK_AIM = 0.05, 0.5
# A block gets at most this many pair steps for each of its variables.
_STEPS_EACH = 4
# Shrinking is considered every few rounds, and a shrunken problem gains this factor before all return.
_SHRINK_EVERY, _SHRUNK_GAIN = 2, 1e3


@dataclass
class NewtonAccount:
    """When to take a Newton step on up to `most` free variables: sooner while it outdoes pair steps."""

    most: int
    # The step waits until the pair steps' `credit` is `wait` times its own cost.
    wait: float = 2.0
    credit: float = 0.0

    def is_due(self, free: int, features: float) -> bool:
        size = min(free, self.most)
        return self.credit > self.wait * newton_cost(size, features, size // 16)

    def settle(self, was_better: bool) -> None:
        self.wait = max(self.wait / 4, 1 / 64) if was_better else min(self.wait * 4, 16)
        self.credit = 0


@dataclass
class Effort:
    """What one solve has spent, and when it must stop.

    Costs are estimated seconds, because a real clock would make answers differ from run to run.
    """

    most_steps: int
    most_cost: float
    report: Callable[[float], None]
    steps: int = 0
    cost: float = 0.0
    # The latest gain per second of pair steps.
    pace: float = 0.0
    # With a Gram matrix of low rank, small Newton steps send most free variables to their bounds.
    small: NewtonAccount = field(default_factory=lambda: NewtonAccount(256))
    large: NewtonAccount = field(default_factory=lambda: NewtonAccount(MAX_FREE, wait=4))
    # The squared length of all steps since r was last exact, and the error in r per unit of length.
    travel: float = 0.0
    roughness: float = 0.0
    # The largest variable so far, and the size at which rounding leaves nothing to solve for.
    largest: float = 0.0
    hopeless: float = math.inf

    @property
    def noise(self) -> float:
        return self.roughness * math.sqrt(self.travel)

    @property
    def is_spent(self) -> bool:
        return self.steps >= self.most_steps or self.cost > self.most_cost or not self.largest < self.hopeless

    def record(self, step: Vector, beta: Vector, cost: float) -> None:
        self.cost += cost
        self.travel += float(step @ step)
        self.largest = max(float(np.abs(beta).max()), self.largest)


def descend(state: State, rows: Rows, double: Callable[[], Gram], target: float, effort: Effort) -> None:
    """Improve β until its violation, as far as `rows` can tell, is at most `target` or lost in noise."""
    loops, size, most = rows.loops, len(state.r), rows.working_set
    working, step = np.empty(0, np.intp), np.empty(0)
    whole: Floats | None = None
    rounds = 0
    while not effort.is_spent:
        limits, worst = _violators(state, loops, most // 4)
        violation = max(lo - hi for lo, hi in limits)
        if not violation > max(target, effort.noise):
            return
        if rounds > 20 and all(lo - hi <= max(target, 8 * ROUNDING * abs(lo)) for lo, hi in limits):
            return  # Only the last digits of r still differ.
        effort.report(violation)
        rounds += 1
        if rounds % _SHRINK_EVERY == 0 and len(kept := _undecided(state, limits)) < rows.shrinks_below:
            _descend_on(kept, state, rows, double, max(target, violation / _SHRUNK_GAIN), effort)
            continue
        if _newton(state, rows, double, effort):
            continue
        if size <= most:
            working = np.arange(size)
            K = whole = state.block(working, rows) if whole is None else whole
        else:
            working = _working_set(state, worst, working, step, most)
            K = state.block(working, rows)
        r, beta, lower, upper, split = state.part(working)
        goal = max(target * _BLOCK_AIM, _BLOCK_SHARE * violation)
        # While Newton steps do better, pair steps serve mainly to free variables for them.
        each = _STEPS_EACH * min(effort.small.wait, effort.large.wait, 1)
        allowed = min(int(each * len(working)) + 16, effort.most_steps - effort.steps)
        steps = loops.pair_steps(K, r, beta, lower, upper, split, goal, allowed)
        step, gain = state.move(working, beta, rows)
        cost = steps * (loops.step_cost + 1e-9 * len(working)) + _update_cost(step, state)
        effort.steps += steps
        effort.small.credit += cost if steps == allowed else 0  # Only a block that crawls needs help.
        effort.large.credit += cost
        effort.pace = gain / cost
        effort.record(step, beta, cost)
        if np.all(np.abs(step) <= ROUNDING * np.abs(beta)):  # Only the last digits of β still move.
            return


def _descend_on(
    kept: Indices, state: State, rows: Rows, double: Callable[[], Gram], target: float, effort: Effort
) -> None:
    """Shrinking: solve for the kept variables alone, then bring the other residuals up to date at once."""
    part, points = state.subset(kept)
    descend(part, rows.subset(points), cache(lambda: double().subset(points)), target, effort)
    state.move(kept, part.beta, rows)


def _violators(state: State, loops: Loops, count: int) -> tuple[list[tuple[float, float]], Indices]:
    """(lo, hi) on each side, and about `count` of the worst variables at each end."""
    limits, worst, sides = [], [], state.sides
    for side in sides:
        arrays = state.r[side], state.beta[side], state.lower[side], state.upper[side]
        lo, hi, variables = loops.extremes(*arrays, count // len(sides))
        limits.append((lo, hi))
        worst.append(variables + side.start)
    return limits, np.concatenate(worst)


def _working_set(state: State, worst: Indices, last: Indices, step: Vector, most: int) -> Indices:
    """The worst violators, and the free variables that moved most in the last round.

    Without those, two working sets would undo each other's work in turn.
    """
    chosen = np.zeros(len(state.r), bool)
    chosen[worst] = True
    beta = state.beta[last]
    free = (beta > state.lower[last]) & (beta < state.upper[last]) & ~chosen[last]
    by_step = np.argsort(-np.abs(step[free]))
    chosen[last[free][by_step][: most - np.count_nonzero(chosen)]] = True
    return chosen.nonzero()[0]


def _undecided(state: State, limits: list[tuple[float, float]]) -> Indices:
    """The variables that are free or in a violating pair. The rest are likely to stay on their bounds."""
    kept = np.empty(len(state.r), bool)
    for side, (lo, hi) in zip(state.sides, limits, strict=True):
        beta, r = state.beta[side], state.r[side]
        can_rise, can_fall = beta < state.upper[side], beta > state.lower[side]
        kept[side] = (can_rise & (can_fall | (r >= hi))) | (can_fall & (r <= lo))
    return kept.nonzero()[0]


def _newton(state: State, rows: Rows, double: Callable[[], Gram], effort: Effort) -> bool:
    """Take a Newton step if one is due."""
    free, features = state.free(), rows.gram.cost
    is_large = len(free) > effort.small.most and effort.large.is_due(len(free), features)
    account = effort.large if is_large else effort.small
    if len(free) < 2 or not account.is_due(len(free), features):
        return False
    if len(free) > account.most:
        distance = np.abs(state.r[free] - state.r[free].mean())
        free = np.sort(free[np.argpartition(distance, -account.most)[-account.most :]])
    beta, held = newton_step(state.block(free, double()), *state.part(free))
    step, gain = state.move(free, beta, rows)
    cost = newton_cost(len(free), features, held) + _update_cost(step, state)
    account.settle(gain / cost > effort.pace)
    effort.record(step, beta, cost)
    return True


def _update_cost(step: Vector, state: State) -> float:
    return 1e-4 + int(np.count_nonzero(step)) * len(state.r) * 3e-10
