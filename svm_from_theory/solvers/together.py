"""Many small machines, solved in step and judged in one pass. The rest are left to the loop of `solve`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from svm_from_theory._arrays import ROUNDING, Matrix, as_number
from svm_from_theory._numerics.points import is_sparse
from svm_from_theory.kkt.judge import proved
from svm_from_theory.problem.multiclass import MulticlassProblem, binary_problem
from svm_from_theory.problem.stack import Stack, for_each, stacks
from svm_from_theory.solution.stack import Machines, Proved, StackClaim
from svm_from_theory.solvers.fast.driver import CACHE_MB
from svm_from_theory.solvers.fast.gram import double_gram
from svm_from_theory.solvers.fast.in_step import WHOLE, WORKING_SET, descend_in_step
from svm_from_theory.solvers.fast.loops import choose_loops
from svm_from_theory.solvers.fast.progress import progress_bar

# The most points in a machine. Larger ones gain more from a cache of rows, which machines against the
# rest also share, and linear ones from a solver of their own.
_LARGEST, _LARGEST_REST, _LARGEST_LINEAR = 4_000, WHOLE, WHOLE
# Without a `tol`, this many machines are cheap enough to polish one by one, which makes them exact.
_POLISHED = 10
# Without a `tol`, or on this few points in all, each answer is proved to a tolerance that looks exact.
_FEW_POINTS, _FINE = 300, 1e-10
# Roughly the memory that one stack works in.
_STACK_BYTES = 48e6
# The search aims this far inside the tolerance.
_AIM = 0.8


def proved_together(
    problem: MulticlassProblem,
    tol: float | None,
    *,
    cache_mb: float | None = None,
    progress: Any = None,
    max_iterations: int | None = None,
) -> Machines:
    """The machines that pair steps settle quickly, each proved optimal to `tol`. Any may be missing."""
    machines, kernel, X = Machines(problem), problem.kernel, problem.X
    budget = as_number(CACHE_MB if cache_mb is None else cache_mb, "cache_mb", above=0) * 2**20
    is_plain = kernel.is_proved and problem.bias == "free" and np.isfinite(problem.C).all()
    is_few = len(machines) <= (_POLISHED if tol is None else 1)
    if not is_plain or is_few or is_sparse(X) or max_iterations is not None:
        return machines
    loops, found = choose_loops(len(X)), list[Proved]()
    double = cache(lambda: double_gram(kernel, X, budget / 2))
    single = cache(lambda: loops.single_gram(kernel, X) or double())

    def settle(stack: Stack) -> Iterator[Proved]:
        """Search with rough kernel values. Where the judge refuses, go on from its values with exact ones."""
        allowed = np.full(len(stack.machines), tol if tol and len(X) > _FEW_POINTS else min(tol or 1, _FINE))
        if tol is None:
            own = [binary_problem(problem, k).scale.allowance(None) for k in stack.machines]
            allowed = np.minimum(allowed, own)
        beta, r, steps = np.zeros(stack.y.shape), stack.y.copy(), np.zeros(len(allowed), np.intp)
        for gram in (single, double) if allowed.min() >= 1e-4 and stack.gram is None else (double,):
            source = gram() if stack.gram is None else None
            with np.errstate(all="ignore"):  # What has overflowed is not proved.
                taken, violations = descend_in_step(stack, beta, r, _AIM * allowed, source, loops)
                beta = _without_crumbs(beta, stack)
                claim = StackClaim(stack, np.abs(beta), loops.is_compiled)
                holds, steps = proved(claim, allowed), steps + taken
            rows = stack.rows[holds]
            yield Proved(stack.machines[holds], rows, beta[holds], claim.biases[holds], steps[holds], tol)
            if not (again := ~holds & (violations <= allowed)).any():
                return
            r, stack = (stack.y - claim.values)[again], stack.subset(again)
            beta, steps, allowed = beta[again], steps[again], allowed[again]

    def room(size: int, is_stored: bool) -> int:
        if is_stored:
            return int(min(_STACK_BYTES / 8, budget) / (16 * size**2))
        block = size if size <= WHOLE else WORKING_SET
        return int(min(_STACK_BYTES, budget) / (4 * block**2 + size * (100 + 16 * X.size / len(X))))

    largest = (
        _LARGEST_LINEAR if problem.is_linear else _LARGEST if problem.scheme == "pairs" else _LARGEST_REST
    )
    waiting = list(stacks(problem, largest, room))
    with progress_bar(progress, "Solving") as advance:

        def work(stack: Stack) -> None:
            found.extend(settle(stack))
            advance(sum(len(part.machines) for part in found) / len(machines))

        for_each(work, waiting, kernel, len(X) ** 2 / 4)
    return Machines(problem, tuple(found))


def _without_crumbs(beta: Matrix, stack: Stack) -> Matrix:
    """A multiplier that misses its bound by a rounding error would count as free, and decide the bias."""
    alpha = np.abs(beta)
    crumb = ROUNDING * np.minimum(alpha.max(axis=1, keepdims=True), stack.upper)
    return stack.y * np.where(alpha <= crumb, 0, np.where(alpha >= stack.upper - crumb, stack.upper, alpha))
