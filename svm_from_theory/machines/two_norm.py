"""The 2-norm soft margin (S7): slack is charged by its square."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Mask, Matrix, Points, Vector, as_vector
from svm_from_theory._report import Rows
from svm_from_theory.kernels import Kernel
from svm_from_theory.machines.base import (
    QuadraticProblem,
    QuadraticSolution,
    as_finite_penalty,
    limited_reach,
)
from svm_from_theory.machines.feasible import FeasibleSet, FixedSum
from svm_from_theory.machines.formulation import MachineFormulation, features, signed_gram
from svm_from_theory.problem import Problem
from svm_from_theory.solution.multipliers import point_kinds
from svm_from_theory.solvers.fast import Programme


@dataclass(frozen=True, eq=False, init=False, repr=False)
class TwoNormProblem(QuadraticProblem):
    """Minimise ½‖w‖² + ½ΣCᵢξᵢ² subject to yᵢf(xᵢ) ≥ 1 − ξᵢ.

    Its dual is the hard margin's on K + I/C, so α has no upper bound and ξᵢ = αᵢ/Cᵢ. The extra diagonal
    belongs to training only. For two points at ±1, α = 1/(2 + 1/C):

    >>> from svm_from_theory import solve
    >>> solve(TwoNormProblem([-1, 1], [-1, 1], C=0.5)).alpha.round(9).tolist()
    [0.25, 0.25]
    """

    X: Points
    y: Vector
    kernel: Kernel
    C: float | Vector
    _title = "2-norm soft margin"

    def __init__(self, X: Any, y: Any, kernel: Kernel | None = None, C: Any = 1.0) -> None:
        data = Problem(X, y, kernel)
        vars(self).update(X=data.X, y=data.y, kernel=data.kernel, C=as_finite_penalty(C, len(data)))

    def primal(self) -> MachineFormulation:
        """The margin constraints' multipliers are α. A negative ξ would only cost, so ξ ≥ 0 is not needed."""
        import cvxpy as cp

        Phi, y, C = features(self), self.y, self.C
        w, b, xi = cp.Variable(Phi.shape[1], name="w"), cp.Variable(name="b"), cp.Variable(len(y), name="xi")
        objective = cp.Minimize(cp.sum_squares(w) / 2 + cp.sum_squares(cp.multiply(np.sqrt(C), xi)) / 2)
        constraints = {
            "margin": cp.multiply(y, Phi @ w + b) >= 1 - xi,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> TwoNormSolution:
            return TwoNormSolution(self, multipliers["margin"], b.value, **record)

        return MachineFormulation(self, objective, {"w": w, "b": b, "xi": xi}, constraints, read)

    def dual(self) -> MachineFormulation:
        """Maximise Σαᵢ − ½αᵀ(Q + I/C)α with yᵀα = 0 and α ≥ 0. The equality's multiplier is b."""
        import cvxpy as cp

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
            return TwoNormSolution(self, alpha.value, multipliers.get("balance", 0.0), **record)

        return MachineFormulation(self, objective, {"alpha": alpha}, constraints, read)

    def _programme(self, X: Points, start: Vector) -> Programme:
        return Programme(self.kernel, X, s=self.y, p=-1.0, U=np.inf, ridge=1 / self.C, start=start)

    def _solution(self, a: Vector, **record: Any) -> "TwoNormSolution":
        return TwoNormSolution(self, a, **record)

    @cached_property
    def _feasible(self) -> FeasibleSet:
        balance = FixedSum("sum alpha y = 0", np.full(len(self), True), 0.0)
        return FeasibleSet(self.y, np.full(len(self), np.inf), (balance,))

    def _rescaled(self, Phi: Matrix, radius: float) -> tuple["TwoNormProblem", float]:
        # The diagonal of K + I/C is brought to about 1.
        size = radius**2 + 1 / float(np.max(self.C))
        return TwoNormProblem(Phi / size**0.5, self.y, C=self.C * size), 1 / size


@dataclass(frozen=True, eq=False, repr=False)
class TwoNormSolution(QuadraticSolution):
    """Multipliers α and a bias, which define f(x) = Σ αᵢyᵢk(xᵢ, x) + b. Without `bias`, it is read from α."""

    problem: TwoNormProblem
    alpha: Vector
    bias: Any = None
    _wording = ("alpha", "", "y f >= 1 - alpha/C", "y f <= 1 - alpha/C where alpha > 0")

    def __post_init__(self) -> None:
        self._require_problem(TwoNormProblem)
        vars(self)["alpha"] = as_vector(self.alpha, "alpha", len(self.problem))
        self._settle_bias()

    @property
    def objective(self) -> float:
        """The dual value Σαᵢ − ½αᵀ(Q + I/C)α. At the optimum it is also the primal value."""
        return float(self.alpha.sum() - (self._squared_norm + self.alpha @ (self.alpha / self.problem.C)) / 2)

    @property
    def slacks(self) -> Vector:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ)), which is αᵢ/Cᵢ at the optimum."""
        return np.maximum(0, 1 - self.problem.y * (self._values + self.bias))

    @property
    def margin(self) -> float:
        """1/‖w‖, the distance from the boundary to each margin plane. It is ∞ when w = 0."""
        return np.inf if self._is_flat else self._squared_norm**-0.5

    def _primal_value(self) -> float:
        value = float(self._squared_norm + np.sum(self.problem.C * self.slacks**2)) / 2
        # A large C magnifies a slack that is only rounding. Scaling f up to the canonical form removes it.
        least = 1 - float(self.slacks.max())
        return min(value, self._squared_norm / least**2 / 2) if least > 0 else value

    @property
    def _coefficients(self) -> Vector:
        return self.alpha * self.problem.y

    @property
    def _wanted(self) -> Vector:
        return self.problem.y * (1 - self.alpha / self.problem.C) - self._values

    @property
    def _unit(self) -> float:
        return 1.0

    @property
    def _reach(self) -> float:
        return limited_reach(self.problem, np.full(len(self.problem), self.problem.C), 1.0)

    def _kinds(self, at_zero: Mask, at_top: Mask) -> NDArray[Any]:
        # Every support vector has slack, so none is on the margin.
        return point_kinds(at_zero, ~at_zero, self.problem.y, self._values + self.bias)

    def _rows(self) -> Rows:
        return [*super()._rows(), ("margin", self.margin)]
