"""Rounds of working sets, with shrinking: the search for an optimum, which proves nothing by itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svm_from_theory._arrays import Indices, Vector
from svm_from_theory.solvers.fast.gram import Gram
from svm_from_theory.solvers.fast.newton import MAX_FREE, newton_cost, newton_step
from svm_from_theory.solvers.fast.rows import Rows

WORKING_SET = 256
# A block is solved until its violation is this share of the whole problem's.
_BLOCK_SHARE = 0.1


@dataclass
class State:
    """β = s∘a in its box, with residuals r. Variable i belongs to point `index[i]`.

    Σβ is kept on each side of `split`.
    """

    beta: Vector
    r: Vector
    lower: Vector
    upper: Vector
    ridge: Vector
    index: Indices
    split: int
    is_one_to_one: bool

    @property
    def sides(self) -> list[slice]:
        return [slice(a, b) for a, b in ((0, self.split), (self.split, len(self.r))) if a < b]

    def subset(self, kept: Indices) -> tuple["State", Indices]:
        """The problem in these variables alone, and the points that it needs."""
        if self.is_one_to_one:
            points, index = kept, np.arange(len(kept))
        else:
            points, index = np.unique(self.index[kept], return_inverse=True)
        arrays = (array[kept] for array in (self.beta, self.r, self.lower, self.upper, self.ridge))
        beta, r, lower, upper, ridge = arrays
        split = int(np.searchsorted(kept, self.split))
        return State(beta, r, lower, upper, ridge, index, split, self.is_one_to_one), points

    def move(self, variables: Indices, beta: Vector, rows: Rows) -> float:
        """Set these variables and update every residual. Returns the step's squared length."""
        step = beta - self.beta[variables]
        self.beta[variables] = beta
        moved = step.nonzero()[0]
        variables, step = variables[moved], step[moved]
        self.r[variables] -= self.ridge[variables] * step
        if self.is_one_to_one:
            self.r -= rows.combination(variables, step)
        else:
            points, position = np.unique(self.index[variables], return_inverse=True)
            self.r -= rows.combination(points, np.bincount(position, step, len(points)))[self.index]
        return float(step @ step)


@dataclass
class Effort:
    """What one solve has spent, and when it must stop."""

    most_steps: int
    report: Callable[[float], None]
    steps: int = 0
    # Estimated seconds of pair steps since the last Newton step. A clock would make answers vary.
    credit: float = 0.0
    # The squared length of all steps since r was last exact, and the error in r per unit of length.
    travel: float = 0.0
    roughness: float = 0.0
    most_noise: float = math.inf

    @property
    def noise(self) -> float:
        return self.roughness * math.sqrt(self.travel)


def descend(state: State, rows: Rows, double: Gram, target: float, effort: Effort) -> None:
    """Improve β until its violation, as far as `rows` can tell, is at most `target` or lost in noise."""
    loops, size = rows.loops, len(state.r)
    working = np.empty(0, np.intp)
    chosen = np.zeros(size, bool)
    rounds = 0
    while effort.steps < effort.most_steps and effort.noise <= effort.most_noise:
        limits, worst = [], []
        for side in state.sides:
            arrays = state.r[side], state.beta[side], state.lower[side], state.upper[side]
            lo, hi, variables = loops.extremes(*arrays, WORKING_SET // 4 // len(state.sides))
            limits.append((lo, hi))
            worst.append(variables + side.start)
        violation = max(lo - hi for lo, hi in limits)
        if not violation > max(target, effort.noise):
            return
        effort.report(violation)
        rounds += 1
        if rounds % 4 == 0 and size > 2 * WORKING_SET:
            kept = _undecided(state, limits)
            if len(kept) < size / 2:
                part, points = state.subset(kept)
                goal = max(target, violation / 1000)
                descend(part, rows.subset(points), double.subset(points), goal, effort)
                state.move(kept, part.beta, rows)
                continue
        if effort.credit > newton_cost(0, 0):
            free = ((state.beta > state.lower) & (state.beta < state.upper)).nonzero()[0]
            if 1 < len(free) <= MAX_FREE and effort.credit > 2 * newton_cost(len(free), rows.gram.cost):
                effort.credit = 0
                effort.travel += state.move(free, _newton(state, free, double), rows)
                continue
        if size <= WORKING_SET:
            working = np.arange(size)
        else:
            chosen[:] = False
            for variables in worst:
                chosen[variables] = True
            beta = state.beta[working]
            free = working[(beta > state.lower[working]) & (beta < state.upper[working]) & ~chosen[working]]
            chosen[free[: WORKING_SET - np.count_nonzero(chosen)]] = True
            working = chosen.nonzero()[0]
        K = rows.block(state.index[working])
        K.flat[:: len(K) + 1] += state.ridge[working]
        beta = state.beta[working]
        steps = loops.pair_steps(
            K,
            state.r[working],
            beta,
            state.lower[working],
            state.upper[working],
            int(np.searchsorted(working, state.split)),
            max(target / 2, _BLOCK_SHARE * violation),
            min(2 * len(working) + 16, effort.most_steps - effort.steps),
        )
        effort.steps += steps
        effort.credit += steps * loops.step_cost + 1e-4 + len(working) * size * 1e-10
        length = state.move(working, beta, rows)
        effort.travel += length
        if length == 0:
            return


def _undecided(state: State, limits: list[tuple[float, float]]) -> Indices:
    """The variables that are free or in a violating pair. The rest are likely to stay on their bounds."""
    kept = np.empty(len(state.r), bool)
    for side, (lo, hi) in zip(state.sides, limits, strict=True):
        beta, r = state.beta[side], state.r[side]
        can_rise, can_fall = beta < state.upper[side], beta > state.lower[side]
        kept[side] = (can_rise & (can_fall | (r >= hi))) | (can_fall & (r <= lo))
    return kept.nonzero()[0]


def _newton(state: State, free: Indices, double: Gram) -> Vector:
    K = double.block(state.index[free])
    K.flat[:: len(K) + 1] += state.ridge[free]
    split = int(np.searchsorted(free, state.split))
    return newton_step(K, state.r[free], state.beta[free], state.lower[free], state.upper[free], split)
