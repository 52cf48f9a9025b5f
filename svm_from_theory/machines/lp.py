"""The linear-programming SVM (S8): a 1-norm penalty, which sets most weights to exactly zero."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, Matrix, Points, Vector, as_number, as_vector
from svm_from_theory._report import Rows
from svm_from_theory.kernels import Kernel
from svm_from_theory.machines.base import (
    MachineProblem,
    MachineSolution,
    as_finite_penalty,
)
from svm_from_theory.machines.formulation import MachineFormulation
from svm_from_theory.problem import Problem
from svm_from_theory.solution import KernelExpansion
from svm_from_theory.solution.classifier import _NoWeightsError
from svm_from_theory.solvers.formulation import require_cvxpy_size


@dataclass(frozen=True, eq=False, init=False, repr=False)
class LPProblem(MachineProblem):
    """Minimise ‖v‖₁ + ΣCᵢξᵢ subject to yᵢf(xᵢ) ≥ 1 − ξᵢ and ξ ≥ 0, where f is linear in the weights v.

    With the linear kernel, f(x) = wᵀx + b and v = w, so few features are used. With any other,
    f(x) = Σ αⱼyⱼk(xⱼ, x) + b and v = α ≥ 0, so few points are. The programme is linear whatever the
    kernel, which therefore need not be valid.

    >>> from svm_from_theory import solve
    >>> solve(LPProblem([[-2, -1], [2, 1]], [-1, 1])).w.tolist()
    [0.5, 0.0]
    """

    X: Points
    y: Vector
    kernel: Kernel
    C: float | Vector
    _title = "Linear-programming SVM"

    def __init__(self, X: Any, y: Any, kernel: Kernel | None = None, C: Any = 1.0) -> None:
        data = Problem(X, y, kernel)
        vars(self).update(X=data.X, y=data.y, kernel=data.kernel, C=as_finite_penalty(C, len(data)))

    def primal(self) -> MachineFormulation:
        """The margin constraints' multipliers are u. Here α is a primal variable, not a multiplier."""
        return self._primal(self._columns, 1.0, self.C)

    def dual(self) -> MachineFormulation:
        """Maximise Σuᵢ with yᵀu = 0, 0 ≤ u ≤ C, and |Σuᵢyᵢxᵢⱼ| ≤ 1 or yⱼΣuᵢyᵢKᵢⱼ ≤ 1 for each j."""
        return self._dual(self._columns, 1.0, self.C)

    def _primal(self, H: Matrix, price: Any, C: Any) -> MachineFormulation:
        import cvxpy as cp

        y, v = self.y, cp.Variable(H.shape[1], name="w" if self.is_linear else "alpha")
        b, xi = cp.Variable(name="b"), cp.Variable(len(y), name="xi")
        sizes = cp.abs(v) if self.is_linear else v
        objective = cp.Minimize(cp.sum(cp.multiply(price, sizes)) + cp.sum(cp.multiply(C, xi)))
        constraints = {
            "margin": cp.multiply(y, H @ v + b) >= 1 - xi,
            "slack": xi >= 0,
        }
        if not self.is_linear:
            constraints["nonnegative"] = v >= 0

        def read(multipliers: dict[str, Any], **record: Any) -> LPSolution:
            return LPSolution(self, v.value, b.value, multipliers["margin"], **record)

        return MachineFormulation(self, objective, {v.name(): v, "b": b, "xi": xi}, constraints, read)

    def _dual(self, H: Matrix, price: Any, C: Any) -> MachineFormulation:
        import cvxpy as cp

        y, u = self.y, cp.Variable(len(self), name="u")
        objective = cp.Maximize(cp.sum(u))
        constraints = {
            "balance": y @ u == 0,
            "nonnegative": u >= 0,
            "box": u <= C,
            "price": H.T @ cp.multiply(y, u) <= price,
        }
        if self.is_linear:
            constraints["price_negative"] = H.T @ cp.multiply(y, u) >= -price

        def read(multipliers: dict[str, Any], **record: Any) -> LPSolution:
            v = multipliers["price"] - multipliers.get("price_negative", 0.0)
            return LPSolution(self, v, multipliers.get("balance", 0.0), u.value, **record)

        return MachineFormulation(self, objective, {"u": u}, constraints, read)

    @cached_property
    def _columns(self) -> Matrix:
        """H, with f = Hv + b at the training points."""
        require_cvxpy_size(self, dense=False)  # type: ignore[arg-type]
        return self.X if self.is_linear else self.gram.T * self.y

    @cached_property
    def _centred(self) -> Matrix:
        """The bias takes up the columns' means, and yᵀu = 0 hides them from the dual."""
        return self._columns - self._columns.mean(axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class LPSolution(MachineSolution):
    """The primal's `weights` (w, or α in the kernel form) and bias, and the dual's `multipliers` u.

    Neither side follows from the other in a linear programme, so the proof needs both. `support` holds
    the points with α > 0 in the kernel form, and those with u > 0 in the linear form.
    """

    problem: LPProblem
    weights: Vector
    bias: float
    multipliers: Vector

    def __post_init__(self) -> None:
        self._require_problem(LPProblem)
        n = len(self.problem)
        vars(self).update(
            weights=as_vector(
                self.weights, "weights", self.problem.X.shape[1] if self.problem.is_linear else n
            ),
            bias=as_number(self.bias, "bias"),
            multipliers=as_vector(self.multipliers, "multipliers", n),
        )

    @property
    def objective(self) -> float:
        """The dual value Σuᵢ. At the optimum it is also the primal value."""
        return float(self.multipliers.sum())

    @property
    def slacks(self) -> Vector:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ))."""
        return np.maximum(0, 1 - self.problem.y * (self._values + self.bias))

    @property
    def alpha(self) -> Vector:
        """The weights of the kernel form."""
        if self.problem.is_linear:
            raise _NoWeightsError("The linear form's weights are w. The dual's variables are `multipliers`.")
        return self.weights

    @property
    def used(self) -> Indices:
        """The indices of the weights that are not zero: features, or points in the kernel form."""
        return np.flatnonzero(self.weights)

    @property
    def _coefficients(self) -> Vector:
        return (self.multipliers if self.problem.is_linear else self.weights) * self.problem.y

    @cached_property
    def _unbiased(self) -> KernelExpansion:
        problem = self.problem
        if problem.is_linear:  # w is no combination of the training points, so it is its own expansion.
            return KernelExpansion(self.weights[None], np.ones(1), 0.0, problem.kernel, self.weights)
        return KernelExpansion(problem.X[self.support], self._coefficients[self.support], 0.0, problem.kernel)

    def _rows(self) -> Rows:
        what = "features used" if self.problem.is_linear else "support vectors"
        rows = [
            ("objective", self.objective),
            ("bias", self.bias),
            (what, f"{len(self.used)} of {len(self.weights)}"),
        ]
        return [*rows, ("w", self.w)] if self.problem.is_linear else rows
