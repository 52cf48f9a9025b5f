"""A classification problem whose numbers are fractions."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import read_only
from svm_from_theory._report import Report, Rows, headline_of, rows_of
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kernels import Kernel
from svm_from_theory.problem import Problem
from svm_from_theory.problem.base import as_kernel
from svm_from_theory.problem.dual import Box
from svm_from_theory.solvers.exact.gram import exact_values
from svm_from_theory.solvers.exact.rationals import Exact, as_fraction, as_fractions, to_floats

MAX_POINTS = 200


@dataclass(frozen=True, eq=False, init=False, repr=False)
class ExactProblem(Report):
    """The arguments of `Problem`, kept as fractions. `rounded` is the same problem in float64.

    Numbers may be integers, `Fraction`s, text such as "2/7", or floats (see `as_fraction`).
    `upper` holds each point's C, with None for ∞.

    >>> problem = ExactProblem([["1/3"], [0.1]], [1, -1], C="1/7")
    >>> problem.gram[0, 1], problem.upper[0]
    (Fraction(1, 30), Fraction(1, 7))
    """

    X: Exact
    y: tuple[int, ...]
    kernel: Kernel
    upper: tuple[Fraction | None, ...]
    rounded: Problem

    def __init__(
        self, X: Any, y: Any, kernel: Kernel | None = None, C: Any = math.inf, bias: str = "free"
    ) -> None:
        kernel = as_kernel(kernel)
        prices = np.array(C, dtype=object)
        upper = [None if price == math.inf else as_fraction(price, "C") for price in prices.flat]
        rounded_C = to_floats([math.inf if price is None else price for price in upper], "C")
        rounded = Problem(rounded_points(X, kernel), y, kernel, rounded_C.reshape(prices.shape), bias)
        self._keep(X, rounded, upper if prices.ndim else upper * len(rounded))

    def _keep(self, X: Any, rounded: Problem, upper: list[Fraction | None]) -> None:
        if len(rounded) > MAX_POINTS:
            raise TooLargeError(
                f"The exact solver is limited to {MAX_POINTS} points, but there are {len(rounded):,}. "
                'Use method="auto", whose answer is certified in floating point.'
            )
        vars(self).update(
            X=exact_points(X, rounded.X),
            y=tuple(int(label) for label in rounded.y),
            kernel=rounded.kernel,
            upper=tuple(upper),
            rounded=rounded,
        )

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def gram(self) -> Exact:
        """Kᵢⱼ = k(xᵢ, xⱼ) in fractions."""
        return read_only(exact_values(self.kernel, self.X, self.X))

    @classmethod
    def _of(cls, problem: Problem) -> "ExactProblem":
        exact, prices = object.__new__(cls), problem.upper[: MAX_POINTS + 1].tolist()
        exact._keep(problem.X, problem, [None if math.inf == C else as_fraction(C, "C") for C in prices])
        return exact

    @cached_property
    def _box(self) -> Box:
        upper = np.array([math.inf if C is None else C for C in self.upper], dtype=object)
        return Box(np.array(self.y, dtype=object), upper, self.rounded.dual_data.sums)

    def _headline(self) -> str:
        return f"Exact{headline_of(self.rounded)}"

    def _rows(self) -> Rows:
        return rows_of(self.rounded)


def as_exact_problem(problem: Problem | ExactProblem) -> ExactProblem:
    """The problem with its floats read as fractions."""
    if isinstance(problem, ExactProblem):
        return problem
    if not isinstance(problem, Problem):
        raise InvalidInputError(
            f"The exact solver takes a Problem or an ExactProblem, but got {type(problem).__name__}."
        )
    return ExactProblem._of(problem)


def rounded_points(X: Any, kernel: Kernel) -> Any:
    """Coordinates such as "2/7" as floats. Strings and sets that the kernel takes stay as they are."""
    try:
        kernel.prepare(X)
    except InvalidInputError:
        try:
            return to_floats(as_fractions(X, "X"), "X")
        except (InvalidInputError, ValueError):
            pass  # The kernel's own message says more.
    return X


def exact_points(given: Any, prepared: Any) -> Exact:
    """The points in the shape that the kernel has `prepared`, with every digit that was `given`."""
    if prepared.ndim != 2:
        return prepared
    source = given if np.size(given) == prepared.size and not hasattr(given, "toarray") else prepared
    return read_only(as_fractions(source, "X").reshape(prepared.shape))
