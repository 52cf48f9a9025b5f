"""The inner loops on numpy alone. `compiled` has the same loops for numba.

They work on β = s∘a, with lower ≤ β ≤ upper and residuals r = −∂objective/∂β. Raising βᵢ and lowering βⱼ
by the same amount gains as long as rᵢ > rⱼ.
"""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np

from svm_from_theory._arrays import EPS, Indices, Matrix, Points, Vector
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel
from svm_from_theory.solvers.fast.gram import Floats, Gram, single_gram

# numba is loaded for one fit of 4,000 points, or sixteen of 1,000, but never below 1,000 points.
_COMPILED_WORK, _COMPILED_POINTS = 4_000, 1_000
# This many machines are quicker one after another than in step.
_FEW = 8


def pair_steps(
    K: Floats, r: Vector, beta: Vector, lower: Vector, upper: Vector, split: int, target: float, most: int
) -> int:
    """Second-order SMO on one block, until no pair violates by more than `target`. Returns the steps taken.

    It changes `beta` in place. Pairs stay on one side of `split`, and the sides take turns.
    """
    size, axpy, subtract, multiply = len(r), _axpy(K), np.subtract, np.multiply
    weights = _inverse_distances(K)
    # Only differences of r matter, and they keep most digits around the middle of the violation.
    middle = (r[beta < upper].max(initial=r.min()) + r[beta > lower].min(initial=r.max())) / 2
    r = (r - middle).astype(K.dtype)
    # A variable that cannot rise (or fall) is hidden behind an infinite residual.
    rising, falling = np.where(beta < upper, r, -np.inf), np.where(beta > lower, r, np.inf)
    sides = [
        (a, rising[a:b], falling[a:b], np.empty(b - a, K.dtype), weights[:, a:b])
        for a, b in ((0, split), (split, size))
        if a < b
    ]
    values, lowest, highest, change = beta.tolist(), lower.tolist(), upper.tolist(), np.empty_like(r)
    steps = idle = 0
    for first, can_rise, can_fall, gain, side_weights in cycle(sides):
        if steps >= most or idle >= len(sides):
            break
        idle += 1
        i = first + int(can_rise.argmax())
        r_i = rising.item(i)
        if r_i == -math.inf or ((steps % 8 == 0 or idle > 1) and not r_i - can_fall.min() > target):
            continue
        j = first + int(multiply(subtract(rising[i, ...], can_fall, gain), side_weights[i], gain).argmax())
        r_j = falling.item(j)
        if not r_i > r_j:
            continue
        room_i, room_j = highest[i] - values[i], values[j] - lowest[j]
        step = min((r_i - r_j) * weights.item(i, j) ** 2, room_i, room_j)
        values[i] += step
        values[j] -= step
        falling[i], rising[j] = r_i, r_j
        if step == room_i or values[i] >= highest[i]:
            values[i], rising[i] = highest[i], -math.inf
        if step == room_j or values[j] <= lowest[j]:
            values[j], falling[j] = lowest[j], math.inf
        subtract(K[j], K[i], change)
        axpy(change, rising, size, step)
        axpy(change, falling, size, step)
        steps, idle = steps + 1, 0
    beta[:] = values
    return steps


def steps_together(
    K: Floats, r: Matrix, beta: Matrix, lower: Matrix, upper: Matrix, targets: Vector, most: int
) -> Indices:
    """`pair_steps` for a stack of blocks, one machine a row. All take each step at once.

    It changes `beta` in place, and returns each machine's steps.
    """
    taken, going = np.zeros(len(r), np.intp), np.arange(len(r))
    size, diagonal = r.shape[1], np.einsum("kii->ki", K).copy()
    flat = EPS * np.abs(diagonal).max(initial=0) + 1e8 * np.finfo(K.dtype).tiny
    rising = np.where(beta < upper, r, -np.inf).astype(K.dtype)
    falling = np.where(beta > lower, r, np.inf).astype(K.dtype)
    values, lowest, highest, rows = beta.ravel(), lower.ravel(), upper.ravel(), K.reshape(-1, size)
    steps = 0
    while steps < most and len(going) > _FEW:
        if steps % 4 == 0 and not (is_off := rising.max(axis=1) - falling.min(axis=1) > targets[going]).all():
            going, rising, falling, diagonal = (array[is_off] for array in (going, rising, falling, diagonal))
        here, there = np.arange(len(going)) * size, going * size
        i = rising.argmax(axis=1)
        r_i, K_i = rising.take(here + i), rows.take(there + i, axis=0)
        curvatures = diagonal - K_i
        curvatures -= K_i
        curvatures += diagonal.take(here + i)[:, None]
        np.maximum(curvatures, flat, out=curvatures)
        j = ((r_i[:, None] - falling) / np.sqrt(curvatures)).argmax(axis=1)
        r_j = falling.take(here + j)
        gains = (r_i > r_j).nonzero()[0]
        if len(gains) < len(going):  # The others are exactly optimal.
            going, rising, falling, diagonal = (array[gains] for array in (going, rising, falling, diagonal))
            continue
        up, down = there + i, there + j
        room_i, room_j = highest[up] - values[up], values[down] - lowest[down]
        step = np.minimum((r_i - r_j) / curvatures.take(here + j), np.minimum(room_i, room_j))
        values[up] = np.where(step == room_i, highest[up], np.minimum(values[up] + step, highest[up]))
        values[down] = np.where(step == room_j, lowest[down], np.maximum(values[down] - step, lowest[down]))
        falling.put(here + i, r_i)
        rising.put(here + j, r_j)
        rising.put((here + i)[values[up] == highest[up]], -np.inf)
        falling.put((here + j)[values[down] == lowest[down]], np.inf)
        K_i -= rows.take(down, axis=0)
        K_i *= step.astype(K.dtype)[:, None]
        rising -= K_i
        falling -= K_i
        taken[going] = steps = steps + 1
    if steps < most:
        for k, up_or, down_or in zip(going, rising, falling, strict=True):
            left = np.where(beta[k] < upper[k], up_or, np.where(beta[k] > lower[k], down_or, r[k, 0]))
            taken[k] += pair_steps(K[k], left, beta[k], lower[k], upper[k], 0, targets[k], most - steps)
    return taken


def _inverse_distances(K: Floats) -> Floats:
    """1/√(Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ). A pair's best step gains ½(rᵢ − rⱼ)² times its square."""
    diagonal = K.diagonal().copy()
    flat = (EPS * np.abs(diagonal) + 1e8 * np.finfo(K.dtype).tiny)[:, None]
    result = np.multiply(K, -2)
    result += diagonal
    result += diagonal[:, None]
    np.sqrt(np.maximum(result, flat, out=result), out=result)
    return np.divide(1, result, out=result)


def _axpy(like: Floats) -> Callable[..., Any]:
    """BLAS's y += a·x in place, which is one call where numpy needs two."""
    from scipy.linalg.blas import daxpy, saxpy

    return saxpy if like.dtype == np.float32 else daxpy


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
    axpy, part = _axpy(slab), total[start:stop]
    for slot, weight in zip(slots.tolist(), weights.tolist(), strict=True):
        axpy(slab[slot, start:stop], part, stop - start, weight)


def gather(slab: Floats, slots: Indices, columns: Indices, out: Floats, rows: Indices) -> None:
    """out[rows] = slab[slots, columns]."""
    out[rows] = slab.ravel().take(slots[:, None] * slab.shape[1] + columns)


@dataclass(frozen=True)
class Loops:
    """One implementation of the inner loops, with roughly the seconds that its pair step takes."""

    pair_steps: Callable[..., int]
    steps_together: Callable[..., Indices]
    extremes: Callable[..., tuple[float, float, Indices]]
    add_rows: Callable[..., None]
    gather: Callable[..., None]
    single_gram: Callable[[Kernel, Points], Gram | None]
    step_cost: float
    working_set: int

    @property
    def is_compiled(self) -> bool:
        return self is not NUMPY_LOOPS


NUMPY_LOOPS = Loops(
    pair_steps, steps_together, extremes, add_rows, gather, single_gram, step_cost=4e-6, working_set=768
)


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
                'Run pip install ".[fast]" in the checkout, or unset the variable.'
            ) from None
        return NUMPY_LOOPS
    return COMPILED_LOOPS
