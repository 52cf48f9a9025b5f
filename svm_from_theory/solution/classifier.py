"""An answer to a classification problem, ours or anyone's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Indices, Vector, as_number, as_vector, read_only
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels.standard import linear_weights
from svm_from_theory.problem import Problem
from svm_from_theory.solution.expansion import KernelExpansion
from svm_from_theory.solution.multipliers import bias_interval, bias_limits, clearance, point_kinds

# When the bias is read from α, a multiplier this close to a bound (see `clearance`) counts as on it.
_AT_BOUND = 1e-7


class _NoWeightsError(InvalidInputError, AttributeError):
    """Also an AttributeError, so that `hasattr(solution, "w")` tells whether there is a w."""


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Solution(Report):
    """Multipliers α and a bias b, which define f(x) = Σ αᵢyᵢk(xᵢ, x) + b.

    Building one claims nothing: `certify` decides whether it is optimal. Without `bias`, the bias is
    read from α. `primal_w` (linear kernel only) and `primal_slacks` are a primal solver's own values.
    `method`, `status`, `iterations` and the requested `tol` record how the solve went.

    >>> solution = Solution(Problem([[-1], [1]], [-1, 1]), alpha=[0.5, 0.5])
    >>> solution.w.tolist(), solution.bias, solution.margin
    ([1.0], 0.0, 1.0)
    """

    problem: Problem
    alpha: Vector
    bias: float
    primal_w: Vector | None
    primal_slacks: Vector | None
    method: str
    status: str
    iterations: int | None
    tol: float | None

    def __init__(
        self,
        problem: Problem,
        alpha: Any,
        bias: float | None = None,
        *,
        primal_w: Any = None,
        primal_slacks: Any = None,
        method: str = "given",
        status: str = "unchecked",
        iterations: int | None = None,
        tol: float | None = None,
    ) -> None:
        if not isinstance(problem, Problem):
            raise InvalidInputError(f"A Solution needs a Problem first, but got {type(problem).__name__}.")
        if primal_w is not None and not problem.is_linear:
            raise InvalidInputError(
                f"w was given, but {problem.kernel!r} has none in input space. Give alpha."
            )
        vars(self).update(
            problem=problem,
            alpha=as_vector(alpha, "alpha", len(problem)),
            primal_w=None if primal_w is None else as_vector(primal_w, "w", problem.X.shape[1]),
            primal_slacks=None if primal_slacks is None else as_vector(primal_slacks, "slacks", len(problem)),
            method=method,
            status=status,
            iterations=iterations,
            tol=tol,
        )
        vars(self)["bias"] = sum(self.bias_interval) / 2 if bias is None else as_number(bias, "bias")

    @cached_property
    def support(self) -> Indices:
        """The indices of the support vectors: the points with αᵢ > 0. Our solvers return exact zeros."""
        return read_only(np.flatnonzero(self.alpha > 0))

    @cached_property
    def kinds(self) -> NDArray[Any]:
        """Each point's kind, read from its multiplier.

        "beyond_margin" has α = 0 and yf ≥ 1. "on_margin" has 0 < α < C and yf = 1.
        "inside_margin" and "misclassified" have α = C and yf ≤ 1.
        """
        at_C = self.alpha >= self.problem.upper
        return read_only(point_kinds(self.alpha <= 0, at_C, self.problem.y, self._values + self.bias))

    @cached_property
    def bias_interval(self) -> tuple[float, float]:
        """Every optimal bias for this α. Its ends are equal unless no support vector is free."""
        above_zero, below_C = clearance(self.problem, self.alpha)
        at_zero = (above_zero <= _AT_BOUND) & (above_zero <= below_C)
        r, places = (
            self.problem.y - self._values,
            (self.problem.y, at_zero, (below_C <= _AT_BOUND) & ~at_zero),
        )
        lo, hi = bias_interval(r, *places)
        if lo < hi:
            return lo, hi
        # Points whose r is mostly rounding must not drag the mean away from those that know better.
        ends = bias_limits(r - self._rounding, *places)[0], bias_limits(r + self._rounding, *places)[1]
        bias = min(max(lo, min(ends)), max(ends))
        return bias, bias

    @property
    def objective(self) -> float:
        """The dual value W(α) = Σαᵢ − ½αᵀQα. At the optimum it is also the primal value."""
        return float(self.alpha.sum()) - self._squared_norm / 2

    @cached_property
    def w(self) -> Vector:
        """The normal vector Σαᵢyᵢxᵢ of a linear machine."""
        if not self.problem.is_linear:
            raise _NoWeightsError(
                f"With {self.problem.kernel!r}, w lives in feature space and has no coordinates here. "
                "Use decision(Z) for f, and margin for 1/|w|."
            )
        if self.primal_w is not None:
            return self.primal_w
        return read_only(linear_weights(self._unbiased.points, self._unbiased.coefficients)[0])

    @property
    def margin(self) -> float:
        """1/‖w‖, the distance from the boundary to each margin plane. It is ∞ when w = 0."""
        if np.ptp(self._values) <= 2 * self._rounding.max():
            return math.inf
        return 1 / math.sqrt(self._squared_norm) if self._squared_norm > 0 else math.inf

    @property
    def width(self) -> float:
        """2/‖w‖, the distance between the two margin planes."""
        return 2 * self.margin

    @property
    def slacks(self) -> Vector:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ)), or the primal solver's own slacks if it gave some."""
        if self.primal_slacks is not None:
            return self.primal_slacks
        return np.maximum(0, 1 - self.problem.y * (self._values + self.bias))

    @cached_property
    def expansion(self) -> KernelExpansion:
        """All that prediction needs: the support vectors, their coefficients, the bias and the kernel."""
        return replace(self._unbiased, bias=self.bias)

    def decision(self, Z: Any) -> Vector:
        """f(z) for each point of Z."""
        return self.expansion.decision(Z)

    def predict(self, Z: Any) -> NDArray[np.int64]:
        """The label sign f(z) for each point of Z, with sign 0 = +1."""
        return self.expansion.predict(Z)

    @cached_property
    def _unbiased(self) -> KernelExpansion:
        problem, used = self.problem, self.alpha != 0
        coefficients = (self.alpha * problem.y)[used]
        return KernelExpansion(problem.X[used], coefficients, 0.0, problem.kernel, self.primal_w)

    @cached_property
    def _values(self) -> Vector:
        """K(α∘y): the decision values at the training points, without the bias."""
        return read_only(self._unbiased._without_bias(self.problem.X))

    @cached_property
    def _rounding(self) -> Vector:
        """How far rounding can move `_values`."""
        return read_only(self._unbiased._rounding(self.problem.X))

    @cached_property
    def _squared_norm(self) -> float:
        if self.problem.is_linear:
            return float(self.w @ self.w)
        return float((self.alpha * self.problem.y) @ self._values)

    def __repr__(self) -> str:
        return f"<{self._headline()}, objective {self.objective:.6g}, {len(self.support)} support vectors>"

    def _headline(self) -> str:
        return f"Solution ({self.method}, {self.status})"

    def _rows(self) -> Rows:
        lo, hi = self.bias_interval
        at_C = int(np.sum(self.alpha >= self.problem.upper))
        rows: list[tuple[str, Any]] = [
            ("objective", self.objective),
            ("margin", self.margin),
            ("bias", f"{self.bias + 0.0:.6g}" + (f" (any value in [{lo:.6g}, {hi:.6g}])" if lo < hi else "")),
            ("support vectors", f"{len(self.support)} of {len(self.problem)} ({at_C} at C)"),
        ]
        return [*rows, ("w", self.w)] if self.problem.is_linear else rows
