"""Assertions for pytest, nbgrader and otter. They name the mistake and keep the answer to themselves."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from svm_from_theory.crosscheck import check
from svm_from_theory.crosscheck.solvers.battery import LEVELS
from svm_from_theory.crosscheck.solvers.checking import examine
from svm_from_theory.kernels import Function, Kernel, check_gram, check_mercer
from svm_from_theory.problem import Problem

__all__ = ["assert_optimal", "assert_solver_correct", "assert_valid_kernel"]

# No report is bound to a name below, so that `pytest --showlocals` has no optimum to show.


def assert_optimal(
    problem: Problem,
    alpha: Any = None,
    bias: Any = None,
    w: Any = None,
    *,
    tol: float | None = None,
    decimals: int | None = None,
) -> None:
    """Fail unless `check` finds the answer optimal. An undecidable answer fails too.

    >>> assert_optimal(Problem([[-1], [1]], [-1, 1]), alpha=[0.25, 0.25])
    Traceback (most recent call last):
    AssertionError: not_optimal: ... Your dual lacks its 1/2. [missing_half] ...
    """
    __tracebackhide__ = True
    if message := _complaint(check(problem, alpha, bias, w, tol=tol, decimals=decimals)):
        raise AssertionError(message)


def assert_solver_correct(
    solver: Any,
    *,
    levels: Iterable[str] | str = LEVELS,
    tol: float | None = None,
    seconds: float = 20.0,
    settings: Mapping[str, Any] | None = None,
    reading: Mapping[str, Any] | None = None,
) -> None:
    """Fail unless `solver` finds the optimum of every problem that `check_solver` gives it.

    If you name the `levels`, a solver that lacks the parameters for a whole level fails too. Marks
    are for the problem that was set: the bias must be free, and a function of X, y and C alone is held to
    our labels, our sign of b, our C and the KKT conditions. `reading` relaxes that, as in {"descent": True}.
    """
    __tracebackhide__ = True
    judge = _complaint if levels is LEVELS else _complaint_or_untried
    if message := judge(examine(solver, levels, tol, seconds, settings, reading, for_marks=True)):
        raise AssertionError(message)


def assert_valid_kernel(kernel: Any, X: Any = None, *, vectorised: bool = False) -> None:
    """Fail if the points X refute the kernel. Passing is no proof: other points may still refute it.

    `kernel` is a kernel object, a function of two points (or with `vectorised`, of two matrices of
    points), or a Gram matrix. Without X, seeded points in the plane are tried at three scales.

    >>> assert_valid_kernel(lambda x, z: (1 + x @ z) ** 2)
    >>> assert_valid_kernel(max, [1, 2])
    Traceback (most recent call last):
    AssertionError: Refuted: ...
    """
    __tracebackhide__ = True
    if callable(kernel):
        kernel = kernel if isinstance(kernel, Kernel) else Function(kernel, vectorised=vectorised)
        cloud = np.random.RandomState(0).normal(size=(20, 2))
        samples = [cloud, cloud / 4, cloud * 3] if X is None else [X]
        reports = [check_mercer(kernel, points) for points in samples]
    else:
        reports = [check_gram(kernel)]
    for report in reports:
        if report.verdict == "refuted":
            raise AssertionError(str(report))


def _complaint(result: Any) -> str:
    return "" if result else result.hint()


def _complaint_or_untried(board: Any) -> str:
    tried = {row.level for row in board.rows if row.outcome != "skipped"}
    untried = [row for row in board.rows if row.level not in tried]
    if untried and not any(row.failed for row in board.rows):
        return f"The level {untried[0].level!a} could not be run: {untried[0].detail}. Add that parameter."
    return _complaint(board)
