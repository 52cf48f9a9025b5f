"""Search with rough kernel values, check with exact ones, and repeat until the check passes."""

import math
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any

import numpy as np

from svm_from_theory._arrays import EPS, Points, Vector, as_count, as_number
from svm_from_theory._threads import team
from svm_from_theory.errors import NotConvergedError
from svm_from_theory.kernels import Kernel
from svm_from_theory.solvers.fast.descent import Effort, descend
from svm_from_theory.solvers.fast.gram import Gram, double_gram
from svm_from_theory.solvers.fast.loops import choose_loops
from svm_from_theory.solvers.fast.programme import Answer, Programme
from svm_from_theory.solvers.fast.progress import progress_bar
from svm_from_theory.solvers.fast.rows import Rows
from svm_from_theory.solvers.fast.state import State

CACHE_MB = 1000.0
# Below this many points, float32 would save nothing.
_SINGLE_FROM = 500
# The search aims this far inside the tolerance, so that its rounding errors rarely fail the check.
_AIM = 0.6
# The solver gives up after this many checks in a row that fail to halve the violation.
_PATIENCE = 4
# Multipliers have diverged when their rounding alone moves the residuals by this share of p.
_HOPELESS = 1e-2


class Workspace:
    """The kernel values of one set of points, shared by all the machines that are trained on them."""

    def __init__(self, kernel: Kernel, X: Points, cache_mb: float = CACHE_MB, fits: int = 1) -> None:
        self.kernel, self.X = kernel, X
        self.budget = as_number(cache_mb, "cache_mb", above=0) * 2**20
        loops = choose_loops(len(X), fits)
        single = loops.single_gram(kernel, X) if len(X) >= _SINGLE_FROM else None
        self.rows = Rows(single or self.double, self.budget, loops)

    @cached_property
    def double(self) -> Gram:
        return double_gram(self.kernel, self.X, self.budget / 2)

    def use_double(self) -> None:
        if self.rows.gram.dtype != np.float64:
            self.rows = Rows(self.double, self.budget, self.rows.loops)

    def exact_values(self, coefficients: Sequence[Vector]) -> list[Vector]:
        """K·c for each c, in float64."""
        matrix = np.column_stack(coefficients)
        used = matrix.any(axis=1)
        if not used.any():
            return [np.zeros(len(self.X)) for _ in coefficients]
        sums = partial(self.rows.loops.weighted_sum, self.kernel, self.X, self.X[used])
        return [sums(matrix[used, 0])] if len(coefficients) == 1 else list(sums(matrix[used]).T.copy())


class _Run:
    """One programme on its way to an answer."""

    def __init__(self, programme: Programme, tol: float, effort: Effort) -> None:
        self.programme, self.tol, self.effort = programme, tol, effort
        s, size = programme.s, len(programme.s)
        # With a sum for each class, the classes are made contiguous.
        self.order = np.argsort(s, kind="stable") if programme.within_class else np.arange(size)
        s, U = s[self.order], programme.U[self.order]
        self.state = State(
            beta=s * programme.start[self.order],
            r=np.zeros(size),
            lower=np.where(s > 0, 0, -U),
            upper=np.where(s > 0, U, 0),
            ridge=programme.ridge[self.order],
            index=self.order if programme.index is None else programme.index[self.order],
            split=int(np.sum(s < 0)) if programme.within_class else 0,
            is_one_to_one=programme.index is None and not programme.within_class,
        )
        self.answer: Answer | None = None
        self.checks = self.failures = 0

    @property
    def signed(self) -> Vector:
        signed = np.empty(len(self.order))
        signed[self.order] = self.state.beta
        return signed

    @property
    def is_over(self) -> bool:
        if self.answer is None:
            return False
        return self.answer.violation <= self.tol or self.failures >= _PATIENCE or self.effort.is_spent

    def follow(self, leader: "_Run") -> None:
        """Start a cold run from a multiple of the leader's β, if this is the same dual with a larger C."""
        ours, theirs, state = self.programme, leader.programme, self.state
        is_plain = (
            state.is_one_to_one and leader.state.is_one_to_one and not (ours.ridge + theirs.ridge).any()
        )
        if not is_plain or state.beta.any() or theirs.start.any() or leader.effort.is_spent:
            return
        if not (np.array_equal(ours.s, theirs.s) and np.array_equal(ours.p, theirs.p)):
            return
        with np.errstate(invalid="ignore"):
            ratio = float(np.min(ours.U / theirs.U))
        if not 1 <= ratio < math.inf:
            return
        beta, values = leader.state.beta, state.r - leader.state.r
        at_bound = np.abs(beta) == theirs.U
        # Variables at C tend to follow it, and free ones to stay. The commoner kind decides for all.
        factor = ratio if 3 * np.count_nonzero(at_bound) > np.count_nonzero(beta) else 1.0
        state.beta = np.clip(factor * beta, state.lower, state.upper)
        exact = at_bound & np.isclose(np.abs(state.beta), ours.U, rtol=4 * EPS, atol=0)
        state.beta[exact] = (ours.s * ours.U)[exact]
        state.r = state.r - factor * values

    def search(self, space: Workspace) -> None:
        if self.failures:
            space.use_double()
        self.effort.travel = 0
        self.effort.roughness = float(np.finfo(space.rows.gram.dtype).eps) * space.rows.scale
        pull = float(np.abs(self.programme.p).max()) or math.inf
        self.effort.hopeless = _HOPELESS * pull / max(EPS * space.rows.scale, 1e-290)
        descend(self.state, space.rows, lambda: space.double, _AIM * self.tol, self.effort)

    def check(self, values: Vector) -> None:
        state, signed = self.state, self.signed
        state.r = self.programme._residuals(signed, values)[self.order]
        violation = 0.0
        for side in state.sides:
            r, beta = state.r[side], state.beta[side]
            lo = r[beta < state.upper[side]].max(initial=-np.inf)
            violation = max(violation, float(lo - r[beta > state.lower[side]].min(initial=np.inf)))
        # The first search may well end farther off than it began: float32 errs most on the long first steps.
        halved = self.answer is None or self.checks < 2 or violation < self.answer.violation / 2
        self.checks += 1
        self.failures = 0 if halved else self.failures + 1
        self.answer = Answer(self.programme, np.abs(signed), values, violation, self.effort.steps)


def solve_together(
    programmes: Sequence[Programme],
    tols: Sequence[float],
    space: Workspace,
    *,
    max_iterations: int | None = None,
    progress: Any = None,
) -> list[Answer]:
    """The answer that each programme reached, converged or not. They share kernel rows and exact checks."""
    # Unless told how long to go on, a run may cost 0.3 s on 20 points, a minute on 1,000, and so on.
    limits = sys.maxsize, 0.3 + 6e-5 * len(space.X) ** 2
    if max_iterations is not None:
        limits = as_count(max_iterations, "max_iterations"), math.inf
    tols = [as_number(tol, "tol", above=0) for tol in tols]
    shares = [0.0] * len(programmes)

    def report(k: int, violation: float) -> None:
        # The violation falls about geometrically, from 2 for a classifier.
        shares[k] = max(shares[k], math.log(2 / violation) / math.log(2 / min(tols[k], 1)))
        advance(sum(shares) / len(shares), f"{runs[k].effort.steps:,} steps, violation {violation:.2g}")

    unfinished = runs = [
        _Run(programme, tols[k], Effort(*limits, partial(report, k)))
        for k, programme in enumerate(programmes)
    ]
    threads = team() if len(space.X) >= _SINGLE_FROM else nullcontext()
    with threads, progress_bar(progress, "Solving") as advance:
        while unfinished:
            coefficients = [run.programme._per_point(run.signed) for run in unfinished]
            for run, values in zip(unfinished, space.exact_values(coefficients), strict=True):
                run.check(values)
            unfinished = [run for run in unfinished if not run.is_over]
            for k, run in enumerate(unfinished):
                if k and not run.effort.steps:
                    run.follow(unfinished[k - 1])
                run.search(space)
    return [run.answer for run in runs if run.answer is not None]


def solve_programme(
    programme: Programme,
    tol: float,
    *,
    cache_mb: float = CACHE_MB,
    progress: bool | None = None,
    max_iterations: int | None = None,
) -> Answer:
    """An answer that no pair violates by more than `tol` in float64, or `NotConvergedError`.

    The error's `solution` is the last `Answer`.
    """
    space = Workspace(programme.kernel, programme.X, cache_mb)
    [answer] = solve_together([programme], [tol], space, max_iterations=max_iterations, progress=progress)
    if answer.violation > tol:
        raise NotConvergedError(
            failure_message(answer.violation, answer.iterations, tol, programme.U), answer
        )
    return answer


def failure_message(violation: float, steps: int, tol: float, U: Vector) -> str:
    """Why an answer missed its tolerance, as far as the solver can tell."""
    hint = " With C = inf the classes may not be separable." if np.isinf(U).any() else ""
    return (
        f"The fast solver stopped after {steps:,} steps with a violation of "
        f"{violation:.3g}, above tol = {tol:g}.{hint} Standardise the features, lower C, "
        "raise tol, or allow more steps with max_iterations."
    )
