"""An answer to a classification problem, ours or anyone's."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, Mask, Vector, as_vector, read_only
from svm_from_theory._numerics.points import centred
from svm_from_theory._report import Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.problem import Problem
from svm_from_theory.solution.base import ReadOff
from svm_from_theory.solution.bias import AnyBias
from svm_from_theory.solution.claim import Claim, Row
from svm_from_theory.solution.expansion import KernelExpansion
from svm_from_theory.solution.formulas import dual_value, hinge, least_primal, weights


@dataclass(frozen=True, eq=False, repr=False)
class Solution(AnyBias):
    """Multipliers α and a bias b, which define f(x) = Σ αᵢyᵢk(xᵢ, x) + b.

    Building one claims nothing: `certify` decides whether it is optimal. Without `bias`, the bias is
    read from α. `primal_w` (linear kernel only) and `primal_slacks` are a primal solver's own values.
    `method`, `status`, `iterations` and the requested `tol` record how the solve went.

    A point's kind is "beyond_margin" (α = 0 and yf ≥ 1), "on_margin" (0 < α < C and yf = 1), or
    "inside_margin" or "misclassified" (α = C and yf ≤ 1).

    >>> solution = Solution(Problem([[-1], [1]], [-1, 1]), alpha=[0.5, 0.5])
    >>> solution.w.tolist(), solution.bias, solution.margin
    ([1.0], 0.0, 1.0)
    """

    problem: Problem
    alpha: Any
    bias: Any = ReadOff()
    _: KW_ONLY
    primal_w: Any = None
    primal_slacks: Any = None

    _problem_type = Problem

    def __post_init__(self) -> None:
        super().__post_init__()
        problem = self.problem
        if self.primal_w is not None:
            if not problem.is_linear:
                raise InvalidInputError(
                    f"w was given, but {problem.kernel!r} has none in input space. Give alpha."
                )
            vars(self)["primal_w"] = as_vector(self.primal_w, "w", problem.X.shape[1])
        if self.primal_slacks is not None:
            vars(self)["primal_slacks"] = as_vector(self.primal_slacks, "slacks", len(problem))

    @property
    def objective(self) -> float:
        """The dual value W(α) = Σαᵢ − ½αᵀQα. At the optimum it is also the primal value."""
        return float(dual_value(self.alpha, self._squared_norm + self._tied_bias**2))

    def _surplus(self, f: Vector) -> Vector:
        return self.problem.y * f - 1

    def _primal_value(self, at_top: Mask) -> float:
        return least_primal(self._penalty, self._feasible_margins, self.problem.upper, at_top)

    @cached_property
    def support(self) -> Indices:
        """The indices of the support vectors: the points with αᵢ > 0. Our solvers return exact zeros."""
        return read_only(np.flatnonzero(self.alpha > 0))

    @property
    def width(self) -> float:
        """2/‖w‖, the distance between the two margin planes."""
        return 2 * self.margin

    @property
    def slacks(self) -> Vector:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ)), or the primal solver's own slacks if it gave some."""
        return hinge(self.problem.y * self._f) if self.primal_slacks is None else self.primal_slacks

    # A primal solver's own w and slacks keep more digits than α does, and must be shown to agree with it.

    @cached_property
    def _unbiased(self) -> KernelExpansion:
        problem, used = self.problem, self.alpha != 0
        return KernelExpansion(problem.X[used], self._coefficients[used], 0.0, problem.kernel, self.primal_w)

    @cached_property
    def _evaluator(self) -> KernelExpansion:
        if self.primal_w is None:
            return self._unbiased
        return KernelExpansion(self.problem.X[:0], self.alpha[:0], 0.0, self.problem.kernel, self.primal_w)

    @cached_property
    def _rounding(self) -> Vector:
        return self._evaluator.rounding(self.problem.X)

    @cached_property
    def _w_of_alpha(self) -> Vector:
        X = self.problem.X
        return weights(self._coefficients, centred(X) if self.problem.bias == "free" else X)

    @property
    def claim(self) -> Claim:
        """What `certify` judges. The dual value is that of α alone, whatever w came with it."""
        claim = super().claim
        if self.primal_w is None:
            return claim
        w = self._w_of_alpha
        return replace(claim, dual=float(dual_value(self.alpha, w @ w + self._tied_bias**2)))

    @property
    def _tilt(self) -> float:
        return super()._tilt if self.primal_w is None else 0.0

    def _more_rows(self, at_top: Mask) -> Mapping[str, Row]:
        # A penalised bias beside a stored w is tested together with it.
        is_stored = self.problem.bias == "penalised" and self.primal_w is not None
        rows = {} if is_stored else dict(super()._more_rows(at_top))
        if self.primal_slacks is not None:
            margins, rounding = self.problem.y * self._f, self._f_rounding
            excess = np.abs(self.primal_slacks - hinge(margins))
            rows["slacks"] = Row(
                "xi = max(0, 1 - y f)", excess, np.where(margins - 1 > rounding, 0, rounding)
            )
        return rows

    def _finished(self) -> "Solution":
        if self.problem.is_linear and self.primal_w is None:  # Stored, w stays consistent with the bias.
            return replace(self, bias=None, primal_w=self.w)
        return self

    def _headline(self) -> str:
        return f"Solution ({self.method}, {self.status})"

    def _support_row(self) -> tuple[str, Any]:
        name, count = super()._support_row()
        return name, f"{count} ({int(np.sum(self.alpha >= self.problem.upper))} at C)"

    def _rows(self) -> Rows:
        objective, *rest = super()._rows()
        return [objective, ("margin", self.margin), *rest]


def w_of_alpha(solution: Solution) -> Vector:
    """Σαᵢyᵢxᵢ, whatever w is stored. With a free bias, the points are measured from their centre."""
    return solution._w_of_alpha
