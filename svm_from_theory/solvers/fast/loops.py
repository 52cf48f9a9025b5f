"""The inner loops on numpy alone. `compiled` has the same loops for numba.

They work on β = s∘a, with lower ≤ β ≤ upper and residuals r = −∂objective/∂β. Raising βᵢ and lowering βⱼ
by the same amount gains as long as rᵢ > rⱼ.
"""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svm_from_theory._arrays import Indices, Points, Vector
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel
from svm_from_theory.solvers.fast.gram import Floats, Gram, single_gram

# numba is loaded for one fit of 4,000 points, or sixteen of 1,000, but never below 1,000 points.
_COMPILED_WORK, _COMPILED_POINTS = 4_000, 1_000


def pair_steps(
    K: Floats, r: Vector, beta: Vector, lower: Vector, upper: Vector, split: int, target: float, most: int
) -> int:
    """Second-order SMO on one block, until no pair violates by more than `target`. Returns the steps taken.

    It changes `beta` in place. Pairs stay on one side of `split`, and the sides take turns.
    """
    from scipy.linalg.blas import daxpy

    K, size = np.asarray(K, np.float64), len(r)
    diagonal = K.diagonal()
    flat = max(np.finfo(float).eps * np.abs(diagonal).max(), 1e-290)
    # A variable that cannot rise (or fall) is hidden behind an infinite residual.
    rising, falling = np.where(beta < upper, r, -np.inf), np.where(beta > lower, r, np.inf)
    sides = [
        (a, rising[a:b], falling[a:b], np.empty(b - a), slice(a, b))
        for a, b in ((0, split), (split, size))
        if a < b
    ]
    values, lowest, highest = beta.tolist(), lower.tolist(), upper.tolist()
    weights: dict[int, Vector] = {}
    steps = turn = idle = 0
    while steps < most and idle < len(sides):
        first, can_rise, can_fall, gain, side = sides[turn % len(sides)]
        turn += 1
        i = first + int(can_rise.argmax())
        r_i, row = rising.item(i), K[i]
        if (steps % 4 == 0 or idle) and not r_i - can_fall.item(can_fall.argmin()) > target:
            idle += 1
            continue
        weight = weights.get(i)
        if weight is None:
            weight = weights[i] = np.maximum(diagonal[side] - 2 * row[side] + row[i], flat) ** -0.5
        if r_i == -math.inf:
            idle += 1
            continue
        np.subtract(r_i, can_fall, gain)
        gain *= weight
        k = int(gain.argmax())
        j = first + k
        r_j = falling.item(j)
        if not r_i > r_j:
            idle += 1
            continue
        room_i, room_j = highest[i] - values[i], values[j] - lowest[j]
        step = min((r_i - r_j) * weight.item(k) ** 2, room_i, room_j)
        values[i] = highest[i] if step == room_i else min(values[i] + step, highest[i])
        values[j] = lowest[j] if step == room_j else max(values[j] - step, lowest[j])
        falling[i], rising[j] = r_i, r_j
        if values[i] == highest[i]:
            rising[i] = -math.inf
        if values[j] == lowest[j]:
            falling[j] = math.inf
        change = K[j] - row
        daxpy(change, rising, size, step)
        daxpy(change, falling, size, step)
        steps, idle = steps + 1, 0
    beta[:] = values
    return steps


def extremes(
    r: Vector, beta: Vector, lower: Vector, upper: Vector, count: int
) -> tuple[float, float, Indices]:
    """(lo, hi, worst): the largest r that can rise, the smallest that can fall, and `count` of each."""
    rising, falling = np.where(beta < upper, r, -np.inf), np.where(beta > lower, r, np.inf)
    lo, hi = float(rising.max()), float(falling.min())
    up, down = (rising > hi).nonzero()[0], (falling < lo).nonzero()[0]
    if len(up) > count:
        up = up[np.argpartition(rising[up], -count)[-count:]]
    if len(down) > count:
        down = down[np.argpartition(falling[down], count)[:count]]
    return lo, hi, np.concatenate([up, down])


def add_rows(slab: Floats, slots: Indices, weights: Floats, total: Floats, start: int, stop: int) -> None:
    """total += Σₖ weights[k]·slab[slots[k]] in the columns from `start` to `stop`, without copying rows."""
    from scipy.linalg.blas import daxpy, saxpy

    axpy, part = saxpy if slab.dtype == np.float32 else daxpy, total[start:stop]
    for slot, weight in zip(slots.tolist(), weights.tolist(), strict=True):
        axpy(slab[slot, start:stop], part, stop - start, weight)


def gather(slab: Floats, slots: Indices, columns: Indices, out: Floats, rows: Indices) -> None:
    """out[rows] = slab[slots, columns]."""
    out[rows] = slab.ravel().take(slots[:, None] * slab.shape[1] + columns)


@dataclass(frozen=True)
class Loops:
    """One implementation of the inner loops, with roughly the seconds that its pair step takes."""

    pair_steps: Callable[..., int]
    extremes: Callable[..., tuple[float, float, Indices]]
    add_rows: Callable[..., None]
    gather: Callable[..., None]
    single_gram: Callable[[Kernel, Points], Gram | None]
    step_cost: float
    working_set: int

    @property
    def is_compiled(self) -> bool:
        return self is not NUMPY_LOOPS


NUMPY_LOOPS = Loops(pair_steps, extremes, add_rows, gather, single_gram, step_cost=5e-6, working_set=256)


def choose_loops(points: int, fits: int = 1) -> Loops:
    """The compiled loops if numba is installed and there is enough work to repay loading it.

    The environment variable SVM_FROM_THEORY_NUMBA overrides the choice: 0 is never, 1 is at any size.
    """
    setting = os.environ.get("SVM_FROM_THEORY_NUMBA", "")
    if setting not in ("", "0", "1"):
        raise InvalidInputError(f"SVM_FROM_THEORY_NUMBA is {setting!a}. Set it to 0 or 1, or unset it.")
    is_large = points >= _COMPILED_POINTS and points * math.sqrt(fits) >= _COMPILED_WORK
    if setting == "0" or not (is_large or setting):
        return NUMPY_LOOPS
    try:
        from svm_from_theory.solvers.fast.compiled import COMPILED_LOOPS
    except (ImportError, RuntimeError) as error:  # RuntimeError: numba has nowhere to keep compiled code.
        if setting:
            raise InvalidInputError(
                f"SVM_FROM_THEORY_NUMBA is 1, but numba cannot be used ({error}). "
                "Install svm-from-theory[fast], or unset the variable."
            ) from None
        return NUMPY_LOOPS
    return COMPILED_LOOPS
