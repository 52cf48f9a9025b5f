"""The 2-norm soft margin (S7): slack is charged by its square."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Mask, Matrix, Points, Vector
from svm_from_theory._numerics.points import with_columns
from svm_from_theory._report import Rows
from svm_from_theory.kernels import Kernel
from svm_from_theory.machines.base import Relative, as_finite_penalty
from svm_from_theory.problem import Problem
from svm_from_theory.problem.dual import Dual, balance
from svm_from_theory.solution.base import ReadOff
from svm_from_theory.solution.bias import AnyBias
from svm_from_theory.solution.claim import Wording
from svm_from_theory.solution.formulas import hinge
from svm_from_theory.solvers.formulation import Formulation, features, signed_gram


@dataclass(frozen=True, eq=False, init=False, repr=False)
class TwoNormProblem(Relative):
    """Minimise ½‖w‖² + ½ΣCᵢξᵢ² subject to yᵢf(xᵢ) ≥ 1 − ξᵢ.

    Its dual is the hard margin's on K + I/C, so α has no upper bound and ξᵢ = αᵢ/Cᵢ. The extra diagonal
    belongs to training only. `bias` is as in `Problem`. For two points at ±1, α = 1/(2 + 1/C):

    >>> from svm_from_theory import solve
    >>> solve(TwoNormProblem([-1, 1], [-1, 1], C=0.5)).alpha.round(9).tolist()
    [0.25, 0.25]
    """

    X: Points
    y: Vector
    kernel: Kernel
    C: float | Vector
    bias: str = "free"

    name = "two-norm"
    summary = "the soft margin with squared slacks"
    _title = "2-norm soft margin"

    def __init__(
        self, X: Any, y: Any, kernel: Kernel | None = None, C: Any = 1.0, bias: str = "free"
    ) -> None:
        data = Problem(X, y, kernel, bias=bias)
        vars(self).update(
            X=data.X, y=data.y, kernel=data.kernel, C=as_finite_penalty(C, len(data)), bias=bias
        )

    def primal(self) -> Formulation:
        """The margin constraints' multipliers are α. A negative ξ would only cost, so ξ ≥ 0 is not needed."""
        import cvxpy as cp

        from svm_from_theory.solvers.reference import with_bias

        Phi, y, C = features(self), self.y, self.C
        w, b, xi = cp.Variable(Phi.shape[1], name="w"), cp.Variable(name="b"), cp.Variable(len(y), name="xi")
        objective = cp.Minimize(cp.sum_squares(w) / 2 + cp.sum_squares(cp.multiply(np.sqrt(C), xi)) / 2)
        constraints = {
            "margin": cp.multiply(y, Phi @ w + b) >= 1 - xi,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> TwoNormSolution:
            return TwoNormSolution(self, multipliers["margin"], b.value, **record)

        return with_bias(self, objective, {"w": w, "b": b, "xi": xi}, constraints, read)

    def dual(self) -> Formulation:
        """Maximise Σαᵢ − ½αᵀ(Q + I/C)α with yᵀα = 0 and α ≥ 0. The equality's multiplier is b."""
        import cvxpy as cp

        from svm_from_theory.solvers.reference import with_bias

        Q, y, C = signed_gram(self, self.y), self.y, self.C
        alpha = cp.Variable(len(y), name="alpha")
        objective = cp.Maximize(
            cp.sum(alpha) - cp.quad_form(alpha, Q) / 2 - cp.sum_squares(alpha / np.sqrt(C)) / 2
        )
        constraints = {
            "balance": y @ alpha == 0,
            "nonnegative": alpha >= 0,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> TwoNormSolution:
            return TwoNormSolution(self, alpha.value, multipliers.get("balance"), **record)

        return with_bias(self, objective, {"alpha": alpha}, constraints, read)

    @cached_property
    def dual_data(self) -> Dual:
        """The hard margin's dual, with 1/C added to the diagonal."""
        sums, constant = balance(self.y) if self.bias == "free" else (), float(self.bias == "penalised")
        upper = np.full(len(self), np.inf)
        return Dual(self.y, upper, sums, self.kernel, self.X, -1.0, 1 / self.C, constant)

    def solution_at(self, a: Vector, **record: Any) -> "TwoNormSolution":
        return TwoNormSolution(self, a, **record)

    @property
    def _prices(self) -> Vector:
        return np.full(len(self), self.C)

    def _rescaled(self, Phi: Matrix, radius: float) -> tuple["TwoNormProblem", float]:
        # The diagonal of K + I/C is brought to about 1.
        size = radius**2 + 1 / float(np.max(self.C))
        if self.bias == "penalised":  # It is the weight of a column of ones, which is scaled too.
            Phi, size = with_columns(Phi, np.ones((len(self), 1))), size + 1
        bias = "free" if self.bias == "free" else "none"
        return TwoNormProblem(Phi / size**0.5, self.y, None, self.C * size, bias), 1 / size


@dataclass(frozen=True, eq=False, repr=False)
class TwoNormSolution(AnyBias):
    """Multipliers α and a bias, which define f(x) = Σ αᵢyᵢk(xᵢ, x) + b. Without `bias`, it is read from α."""

    problem: TwoNormProblem
    alpha: Vector
    bias: Any = ReadOff()

    _problem_type = TwoNormProblem
    _wording = Wording("alpha >= 0", "", "y f >= 1 - alpha/C", "y f <= 1 - alpha/C where alpha > 0")

    @property
    def objective(self) -> float:
        """The dual value Σαᵢ − ½αᵀ(Q + I/C)α. At the optimum it is also the primal value."""
        curvature = self._squared_norm + self._tied_bias**2 + self.alpha @ (self.alpha / self.problem.C)
        return float(self.alpha.sum() - curvature / 2)

    @property
    def slacks(self) -> Vector:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ)), which is αᵢ/Cᵢ at the optimum."""
        return hinge(self.problem.y * self._f)

    def _primal_value(self, at_top: Mask) -> float:
        penalty, slacks = self._penalty, hinge(self._feasible_margins)
        value = float(penalty + np.sum(self.problem.C * slacks**2)) / 2
        # A large C magnifies a slack that is only rounding. Scaling f up to the canonical form removes it.
        least = 1 - float(slacks.max())
        return min(value, penalty / least**2 / 2) if least > 0 else value

    def _surplus(self, f: Vector) -> Vector:
        return self.problem.y * f - 1 + self.alpha / self.problem.C

    def _kinds(self, at_zero: Mask, at_top: Mask) -> NDArray[Any]:
        # Every support vector has slack, so none is on the margin.
        return super()._kinds(at_zero, ~at_zero)

    def _rows(self) -> Rows:
        return [*super()._rows(), ("margin", self.margin)]
