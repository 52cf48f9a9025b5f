"""A solver's own kernels: what it calls them, and what they really compute."""

import contextlib
import re
from collections import defaultdict
from types import FrameType
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.crosscheck.solvers.calling import OURS, Solver
from svm_from_theory.crosscheck.solvers.forms import numbers
from svm_from_theory.crosscheck.solvers.names import names_kernel
from svm_from_theory.crosscheck.solvers.running import OutOfTime, clock, contained, tracing
from svm_from_theory.crosscheck.solvers.slots import EMPTY
from svm_from_theory.crosscheck.solvers.source import is_own
from svm_from_theory.kernels import Gaussian, Kernel, Linear, Polynomial
from svm_from_theory.problem import Problem

_ENOUGH = 12


def choices(solver: Solver, family: type) -> list[Any]:
    """What to try as the solver's kernel argument, to get a kernel of this family."""
    slot = solver.slot("kernel")
    if slot is None or slot.name in solver.settings:
        return []
    names = [slot.default] * isinstance(slot.default, str) + solver.source.strings
    names = [name for name in names if names_kernel(name, family.__name__)]
    names = sorted(dict.fromkeys(names), key=lambda name: len(name) == 1 or "_" in name)
    if isinstance(slot.default, tuple | list):  # A name and a parameter.
        return [(name, 2 if family is Polynomial else 1.2) for name in names]
    if isinstance(slot.default, int):
        return [0, 1, 2]
    if isinstance(slot.default, str):
        return names or ["linear", slot.default] * (family is Linear)
    if solver.source.is_called(slot.name) and not names:
        return [OURS] + [None] * (slot.default is None and family is Linear)
    if slot.default is None and family is Linear:
        return [*names, OURS, None] if solver.is_plain else [*names, None, OURS]
    return [OURS, *names] if callable(slot.default) and slot.default is not EMPTY else [*names, OURS]


def other_choices(solver: Solver) -> list[Any]:
    """One choice for each kernel that is not linear, for a solver that may have no linear one."""
    others = (choice for family in (Gaussian, Polynomial) for choice in choices(solver, family)[:1])
    linear = choices(solver, Linear)
    return [choice for choice in dict.fromkeys(others) if choice not in linear]


def measured(solver: Solver, problem: Problem, seconds: float = 1.0) -> tuple[Kernel | None, bool]:
    """The kernel whose values the solver computes on these points, and whether any values were seen.

    They are taken from its Gram matrix, or from the calls of its kernel function.
    """
    X, y, deadline = problem.X, problem.y, clock() + seconds
    pools: dict[str, list[Matrix]] = defaultdict(list)
    found: list[Kernel] = []
    seen, calls = [], 0

    def consider(A: Matrix, B: Matrix, values: Vector, pool: list[Matrix]) -> None:
        products = (A @ B.T).ravel()
        distances = ((A[:, None] - B) ** 2).sum(axis=2).ravel()
        pool.append(np.column_stack([products, distances, values]))
        if len(np.unique((rows := np.vstack(pool))[:, 0])) >= min(_ENOUGH, len(y) + 2):
            seen.append(True)
            found.extend(filter(None, [_identified(*rows.T)]))
            pool.clear()

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if not is_own(frame.f_code.co_filename):
            return None
        given = [numbers(value) for value in frame.f_locals.values()]
        points = [
            np.atleast_2d(a) for a in given if a is not None and a.shape[-1:] == X.shape[1:] and a.ndim < 3
        ]

        def on_return(frame: FrameType, event: str, result: Any) -> Any:
            nonlocal calls
            if clock() > deadline:
                raise OutOfTime
            if event != "return":
                return on_return
            name, values, calls = frame.f_code.co_name, numbers(result), calls + 1
            is_kernel = re.search(r"kern|rbf|gauss|poly|linear|<lambda>|^_?k$", name, re.I)
            if is_kernel and len(points) == 2 and np.size(values) == len(points[0]) * len(points[1]):
                consider(points[0], points[1], np.ravel(values).astype(float), pools[name])
            kept = {**getattr(frame.f_locals.get("self"), "__dict__", {}), **frame.f_locals}
            for name, value in kept.items() if calls < 50 or not is_kernel else ():
                is_gram = re.fullmatch(r"_?(k|gram\w*|kern\w*)_?", name, re.I)
                if is_gram and np.shape(K := numbers(value)) == (len(y), len(y)) and K[-1, -1]:
                    for values in (K, K * np.outer(y, y)):  # Some call Q that.
                        consider(X, X, values.ravel(), [])
            if found or calls > 3000:
                raise OutOfTime
            return on_return

        return on_return

    with contextlib.suppress(Exception, SystemExit, OutOfTime), contained(seconds), tracing(on_call):
        solver(problem)
    return next(iter(found), None), bool(seen)


def _identified(products: Vector, distances: Vector, values: Vector) -> Kernel | None:
    """The linear, Gaussian or polynomial kernel that has these values."""

    def fits(ours: Vector) -> bool:
        return np.allclose(ours, values, rtol=1e-5, atol=1e-6 * np.abs(values).max())

    if not np.isfinite(values).all():
        return None
    if fits(products):
        return Linear()
    usable = (distances > 0) & (values > 1e-200) & (values < 1)
    if usable.any():
        gamma = float(f"{np.median(-np.log(values[usable]) / distances[usable]):.12g}")
        if fits(np.exp(-gamma * distances)):
            return Gaussian(gamma=gamma)
    upper = products >= np.median(products)
    for degree in range(1, 9):
        roots = np.sign(values[upper]) * np.abs(values[upper]) ** (1 / degree)
        gamma, constant = np.polyfit(products[upper], roots, 1).round(9) + 0.0
        if gamma > 0 and constant >= 0 and fits((gamma * products + constant) ** degree):
            return Polynomial(degree, gamma, constant)
    return None
