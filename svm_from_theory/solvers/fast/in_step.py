"""Rounds of working sets for a whole stack of machines at once. Like `descent`, it proves nothing."""

import numpy as np

from svm_from_theory._arrays import Indices, Mask, Matrix, Vector
from svm_from_theory.problem.stack import Stack, blocks_of, for_each
from svm_from_theory.solvers.fast.gram import Floats, Gram
from svm_from_theory.solvers.fast.loops import Loops
from svm_from_theory.solvers.fast.newton import newton_together

# A machine of up to WHOLE points is one block. A larger one takes a working set in each round.
WHOLE, WORKING_SET = 400, 192
# A block is solved until its violation is this share of its machine's.
_BLOCK_SHARE = 0.05
# A machine that has not finished after this many steps for each point needs the Newton steps of `descent`.
_STEPS_EACH = 12
# By this violation pair steps have usually found the free variables, and one Newton step does the rest.
_ROUGH = 5e-4


def descend_in_step(
    stack: Stack, beta: Matrix, r: Matrix, targets: Vector, gram: Gram | None, loops: Loops
) -> tuple[Indices, Vector]:
    """Improve β = α∘y and its residuals r in place. Returns each machine's steps, and its violation by r.

    Kernel values come from `gram`, or without one from the stack's own matrix.
    """
    lower, upper = np.where(stack.y > 0, 0, -stack.upper), np.where(stack.y > 0, stack.upper, 0)
    (count, size), own = beta.shape, [gram.subset(rows) for rows in stack.rows] if gram else []
    going, steps, violations = np.arange(count), np.zeros(count, np.intp), np.zeros(count)
    most = _STEPS_EACH * size + 200

    def blocks(chosen: Indices) -> Floats:
        if stack.gram is not None:
            return blocks_of(stack.gram, stack.rows[going[:, None], chosen])
        K = np.empty((*chosen.shape, chosen.shape[1]), own[0].dtype)

        def fill(place: int) -> None:
            K[place] = own[going[place]].block(chosen[place])

        for_each(fill, range(len(K)), stack.problem.kernel, K.size)
        return K

    def change(k: int, points: Indices, step: Vector) -> Floats:
        if stack.gram is not None:
            return (step @ stack.gram[stack.rows[k, points]])[stack.rows[k]]
        total = np.zeros(size, own[k].dtype)
        own[k].add(points, step.astype(total.dtype), total, slice(0, size), total[None, :0], points[:0])
        return total

    def unfinished() -> tuple[Mask, Matrix, Matrix]:
        rising = np.where(beta[going] < upper[going], r[going], -np.inf)
        falling = np.where(beta[going] > lower[going], r[going], np.inf)
        violations[going] = rising.max(axis=1) - falling.min(axis=1)
        return (violations[going] > targets[going]) & (steps[going] < most), rising, falling

    if size <= WHOLE:
        K = blocks(np.tile(np.arange(size), (count, 1)))
        start, rough = beta.copy(), np.maximum(targets, _ROUGH)
        steps = loops.steps_together(K, r.copy(), beta, lower, upper, rough, most)
        if targets.min() < _ROUGH:
            beta[:] = newton_together(K, r - np.einsum("kij,kj->ki", K, beta - start), beta, lower, upper)
            r -= np.einsum("kij,kj->ki", K, beta - start)
            if len(going := np.flatnonzero(unfinished()[0])):
                moved, box = beta[going], (lower[going], upper[going])
                steps[going] += loops.steps_together(K[going], r[going], moved, *box, targets[going], most)
                beta[going] = moved
        return steps, np.where(steps < most, 0, np.inf)

    while True:
        is_off, rising, falling = unfinished()
        if not len(going := going[is_off]):
            return steps, violations
        chosen = _working_sets(rising[is_off], falling[is_off])
        at = going[:, None], chosen
        goals, moved = np.maximum(targets[going] / 2, _BLOCK_SHARE * violations[going]), beta[at]
        taken = loops.steps_together(
            blocks(chosen), r[at], moved, lower[at], upper[at], goals, 3 * WORKING_SET
        )
        steps[going] += np.where(taken > 0, taken, most)
        for k, points, step in zip(going.tolist(), chosen, moved - beta[at], strict=True):
            if len(used := step.nonzero()[0]):
                r[k] -= change(k, points[used], step[used])
        beta[at] = moved


def _working_sets(rising: Matrix, falling: Matrix) -> Indices:
    """For each machine the worst violators at both ends, then free variables, then those nearest to it."""
    each, ends = np.arange(len(rising))[:, None], WORKING_SET // 6
    middle = (rising.max(axis=1, keepdims=True) + falling.min(axis=1, keepdims=True)) / 2
    up, down = (middle - rising).astype(np.float32), (falling - middle).astype(np.float32)
    rank = np.minimum(up, down)
    rank[rising == falling] -= 4
    for end in (up, down):
        rank[each, np.argpartition(end, ends)[:, :ends]] = -np.inf
    return np.argpartition(rank, WORKING_SET)[:, :WORKING_SET]
