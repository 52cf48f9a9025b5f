"""The one-class SVM (S8): the plane that parts most of the points from the origin of feature space."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Mask, Points, Vector, as_vector
from svm_from_theory._limits import MAX_CUBIC_POINTS
from svm_from_theory._report import Rows
from svm_from_theory.errors import NotPSDError, NotSeparableError
from svm_from_theory.kernels import Kernel
from svm_from_theory.kernels.psd import negative_direction
from svm_from_theory.machines.base import QuadraticProblem, QuadraticSolution
from svm_from_theory.machines.feasible import FeasibleSet, FixedSum
from svm_from_theory.machines.formulation import MachineFormulation, features, signed_gram
from svm_from_theory.machines.shares import ReducedHullPoint, as_share, as_weights, share_rows
from svm_from_theory.problem import as_kernel, as_training_points
from svm_from_theory.solvers.fast import Programme


@dataclass(frozen=True, eq=False, init=False, repr=False)
class OneClassProblem(QuadraticProblem):
    """Minimise ½‖w‖² − νNρ + Σξᵢ subject to ⟨w, φ(xᵢ)⟩ ≥ ρ − ξᵢ and ξ ≥ 0.

    With a Gaussian kernel, the contour f = ⟨w, φ(x)⟩ − ρ = 0 encloses the data. At most a share ν of the
    points lie outside it, and at least that share are support vectors. This is LIBSVM's scale, with
    0 ≤ α ≤ 1. A point with one of the optional `weights` counts that many times.

    >>> from svm_from_theory import solve
    >>> from svm_from_theory.kernels import Gaussian
    >>> solve(OneClassProblem([0, 1, 2], Gaussian(gamma=0.1), nu=0.2)).predict([0.5, 9]).tolist()
    [1, -1]
    """

    X: Points
    kernel: Kernel
    nu: float
    weights: Vector | None
    _title = "One-class SVM"
    _ignores_shifts = False

    def __init__(self, X: Any, kernel: Kernel | None = None, nu: float = 0.5, weights: Any = None) -> None:
        kernel = as_kernel(kernel)
        X = as_training_points(X, kernel)
        vars(self).update(X=X, kernel=kernel, nu=as_share(nu), weights=as_weights(weights, len(X)))

    @property
    def upper(self) -> Vector:
        """Each multiplier's upper bound: 1, or the point's weight."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def primal(self) -> MachineFormulation:
        """The enclosing constraints' multipliers are α."""
        import cvxpy as cp

        Phi, nu, u = features(self), self.nu, self.upper
        w, rho, xi = (
            cp.Variable(Phi.shape[1], name="w"),
            cp.Variable(name="rho"),
            cp.Variable(len(u), name="xi"),
        )
        objective = cp.Minimize(cp.sum_squares(w) / 2 - nu * u.sum() * rho + u @ xi)
        constraints = {
            "enclosed": Phi @ w >= rho - xi,
            "slack": xi >= 0,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> OneClassSolution:
            return OneClassSolution(self, multipliers["enclosed"], -rho.value, **record)

        return MachineFormulation(self, objective, {"w": w, "rho": rho, "xi": xi}, constraints, read)

    def dual(self) -> MachineFormulation:
        """Maximise −½αᵀKα with Σαᵢ = νN and 0 ≤ α ≤ 1. The equality's multiplier is b = −ρ."""
        import cvxpy as cp

        K, nu, u = signed_gram(self), self.nu, self.upper
        alpha = cp.Variable(len(u), name="alpha")
        objective = cp.Maximize(-cp.quad_form(alpha, K) / 2)
        constraints = {
            "total": cp.sum(alpha) == nu * u.sum(),
            "nonnegative": alpha >= 0,
            "box": alpha <= u,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> OneClassSolution:
            return OneClassSolution(self, alpha.value, multipliers["total"], **record)

        return MachineFormulation(self, objective, {"alpha": alpha}, constraints, read)

    def _programme(self, X: Points, start: Vector) -> Programme:
        return Programme(self.kernel, X, s=1.0, p=0.0, U=self.upper, start=start)

    def _solution(self, a: Vector, **record: Any) -> "OneClassSolution":
        solution = OneClassSolution(self, a, **record)
        # Points on the boundary have f = 0 only within the tolerance. Taking ρ from the lowest of them
        # puts them all inside, so that `predict` calls at most a share ν of the points outliers.
        lowest = (solution._values - 2 * solution._rounding)[a < self.upper].min(initial=np.inf)
        vars(solution)["bias"] = max(solution.bias, -float(lowest))
        return solution

    @cached_property
    def _feasible(self) -> FeasibleSet:
        total = FixedSum("sum alpha = nu N", np.full(len(self), True), self.nu * self.upper.sum())
        return FeasibleSet(np.ones(len(self)), self.upper, (total,))

    def _require_convex(self) -> None:
        super()._require_convex()
        if self.kernel.is_proved or len(self) > MAX_CUBIC_POINTS:
            return
        # Here the origin matters, so vectors that do not sum to zero count too.
        if found := negative_direction(self.gram, resolution=self.kernel._resolution):
            raise NotPSDError(
                f"{self.kernel!r} is not positive semidefinite on these points ({found._headline()}), so "
                "there is no feature space with an origin to part them from. Use a valid kernel such as "
                "the Gaussian.",
                found,
            )


@dataclass(frozen=True, eq=False, repr=False)
class OneClassSolution(QuadraticSolution):
    """Multipliers α and a bias b = −ρ, which define f(x) = Σ αᵢk(xᵢ, x) − ρ. `predict` is +1 where f ≥ 0.

    Without `bias`, it is read from α. A point's kind is "inside" (α = 0), "on_boundary" or "outside"
    (α = 1). `solve` rounds the bias so that the points on the boundary count as inside.
    """

    problem: OneClassProblem
    alpha: Vector
    bias: Any = None
    _wording = ("alpha", "1", "f >= 0 where alpha < 1", "f <= 0 where alpha > 0")

    def __post_init__(self) -> None:
        self._require_problem(OneClassProblem)
        vars(self)["alpha"] = as_vector(self.alpha, "alpha", len(self.problem))
        self._settle_bias()

    @property
    def rho(self) -> float:
        """The level of Σ αᵢk(xᵢ, x) on the boundary."""
        return -self.bias

    @property
    def objective(self) -> float:
        """The dual value −½αᵀKα. At the optimum it is also the primal value."""
        return -self._squared_norm / 2

    @property
    def slacks(self) -> Vector:
        """ξᵢ = max(0, −f(xᵢ)). A point with slack is an outlier."""
        return np.maximum(0, self.rho - self._values)

    def _primal_value(self) -> float:
        u = self.problem.upper
        return float(self._squared_norm / 2 - self.problem.nu * u.sum() * self.rho + u @ self.slacks)

    @property
    def _coefficients(self) -> Vector:
        return self.alpha

    @property
    def _wanted(self) -> Vector:
        return -self._values

    @property
    def _unit(self) -> float:
        # How much f varies over the points or, if all are on the boundary, how far one multiplier moves it.
        size = float(np.abs(self._values).max())
        one_pull = float(self.problem._radii.max() ** 2 * np.abs(self.alpha).max())
        return max(float(np.ptp(self._values)), min(one_pull, size)) or size

    def _kinds(self, at_zero: Mask, at_top: Mask) -> NDArray[Any]:
        return np.select([at_zero, at_top], ["inside", "outside"], "on_boundary")

    def _require_informative(self) -> None:
        if self._is_flat and np.abs(self._values).max() <= 4 * self._rounding.max():
            total, distance = self.alpha.sum(), abs(self._squared_norm) ** 0.5
            raise NotSeparableError(
                f"With nu = {self.problem.nu:g} the optimum is w = 0 and rho = 0, to within rounding, so "
                "f is 0 everywhere: the points surround the origin of feature space (see the witness). "
                "Use a Gaussian kernel, which keeps every point on one side of the origin.",
                ReducedHullPoint(
                    self.alpha / total, float(self.problem.upper.max() / total), distance / total
                ),
            )

    def _rows(self) -> Rows:
        return [*super()._rows(), *share_rows(self.problem.nu, self.alpha, self.problem.upper)]
