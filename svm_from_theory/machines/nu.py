"""ν-classification (S8): the margin ρ is a variable, and ν takes the place of C."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import ROUNDING, Mask, Points, Vector, as_number, as_vector
from svm_from_theory._report import Rows
from svm_from_theory.errors import InvalidInputError, NotSeparableError
from svm_from_theory.kernels import Kernel
from svm_from_theory.machines.base import QuadraticProblem, QuadraticSolution
from svm_from_theory.machines.feasible import FeasibleSet, FixedSum
from svm_from_theory.machines.formulation import MachineFormulation, features, signed_gram
from svm_from_theory.machines.shares import ReducedHullPoint, as_share, as_weights, share_rows
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solution.multipliers import point_kinds
from svm_from_theory.solvers.fast import Programme


@dataclass(frozen=True, eq=False, init=False, repr=False)
class NuProblem(QuadraticProblem):
    """Minimise ½‖w‖² − νNρ + Σξᵢ subject to yᵢf(xᵢ) ≥ ρ − ξᵢ and ξ ≥ 0.

    At most a share ν of the points are margin errors (yf < ρ), and at least that share are support
    vectors. This is LIBSVM's scale, with 0 ≤ α ≤ 1. Books charge Σξᵢ/N and gain νρ: their α, w, b and ρ
    are these divided by N. A point with one of the optional `weights` counts that many times.

    >>> from svm_from_theory import solve
    >>> solution = solve(NuProblem([-3, -1, 1, 3], [-1, -1, 1, 1], nu=0.25))
    >>> solution.alpha.round(9).tolist(), round(solution.margin, 9)
    ([0.0, 0.5, 0.5, 0.0], 1.0)
    """

    X: Points
    y: Vector
    kernel: Kernel
    nu: float
    weights: Vector | None
    _title = "Nu-classification"

    def __init__(
        self, X: Any, y: Any, kernel: Kernel | None = None, nu: float = 0.5, weights: Any = None
    ) -> None:
        data = Problem(X, y, kernel)
        vars(self).update(
            X=data.X, y=data.y, kernel=data.kernel, nu=as_share(nu), weights=as_weights(weights, len(data))
        )
        largest = 2 * min(self.upper[self.y > 0].sum(), self.upper[self.y < 0].sum()) / self.upper.sum()
        if self.nu > largest * (1 + ROUNDING):
            raise InvalidInputError(
                f"nu = {self.nu:g} is infeasible: each class's multipliers must sum to nu N / 2, and the "
                f"smaller class has too few points for that. Choose nu <= {np.floor(largest * 1e6) / 1e6:g}."
            )

    @property
    def upper(self) -> Vector:
        """Each multiplier's upper bound: 1, or the point's weight."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def primal(self) -> MachineFormulation:
        """The margin constraints' multipliers are α. ρ ≥ 0 holds at the optimum without being asked for."""
        import cvxpy as cp

        Phi, y, nu, u = features(self), self.y, self.nu, self.upper
        w, b = cp.Variable(Phi.shape[1], name="w"), cp.Variable(name="b")
        rho, xi = cp.Variable(name="rho"), cp.Variable(len(y), name="xi")
        objective = cp.Minimize(cp.sum_squares(w) / 2 - nu * u.sum() * rho + u @ xi)
        constraints = {
            "margin": cp.multiply(y, Phi @ w + b) >= rho - xi,
            "slack": xi >= 0,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> NuSolution:
            return NuSolution(self, multipliers["margin"], b.value, rho.value, **record)

        return MachineFormulation(self, objective, {"w": w, "b": b, "rho": rho, "xi": xi}, constraints, read)

    def dual(self) -> MachineFormulation:
        """Maximise −½αᵀQα with yᵀα = 0, Σαᵢ = νN and 0 ≤ α ≤ 1. The equalities' multipliers are b and −ρ."""
        import cvxpy as cp

        Q, y, nu, u = signed_gram(self, self.y), self.y, self.nu, self.upper
        alpha = cp.Variable(len(y), name="alpha")
        objective = cp.Maximize(-cp.quad_form(alpha, Q) / 2)
        constraints = {
            "balance": y @ alpha == 0,
            "total": cp.sum(alpha) == nu * u.sum(),
            "nonnegative": alpha >= 0,
            "box": alpha <= u,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> NuSolution:
            return NuSolution(
                self, alpha.value, multipliers.get("balance", 0.0), -multipliers["total"], **record
            )

        return MachineFormulation(self, objective, {"alpha": alpha}, constraints, read)

    def _programme(self, X: Points, start: Vector) -> Programme:
        return Programme(self.kernel, X, s=self.y, p=0.0, U=self.upper, start=start, within_class=True)

    def _solution(self, a: Vector, **record: Any) -> "NuSolution":
        return NuSolution(self, a, **record)

    @cached_property
    def _feasible(self) -> FeasibleSet:
        half = self.nu * self.upper.sum() / 2
        sums = (FixedSum(f"sum alpha = nu N / 2 in class {s:+d}", self.y == s, s * half) for s in (1, -1))
        return FeasibleSet(self.y, self.upper, tuple(sums))


@dataclass(frozen=True, eq=False, repr=False)
class NuSolution(QuadraticSolution):
    """Multipliers α and a bias, which define f(x) = Σ αᵢyᵢk(xᵢ, x) + b. The margin planes are f = ±ρ.

    A missing `bias` or `rho` is read from α. LIBSVM and scikit-learn report f/ρ: see `from_scaled`
    and `as_classifier`.
    """

    problem: NuProblem
    alpha: Vector
    bias: Any = None
    rho: Any = None
    _wording = ("alpha", "1", "y f >= rho where alpha < 1", "y f <= rho where alpha > 0")

    def __post_init__(self) -> None:
        self._require_problem(NuProblem)
        vars(self)["alpha"] = as_vector(self.alpha, "alpha", len(self.problem))
        self._settle_bias()
        # The offset b − ρ must lie in class +1's interval, and b + ρ in class −1's.
        (plus_lo, plus_hi), (minus_lo, minus_hi) = self._intervals
        rho = (
            max(self.bias - plus_hi, minus_lo - self.bias) + min(self.bias - plus_lo, minus_hi - self.bias)
        ) / 2
        vars(self)["rho"] = rho if self.rho is None else as_number(self.rho, "rho")

    @classmethod
    def from_scaled(
        cls, problem: NuProblem, alpha: Any, bias: float | None = None, **record: Any
    ) -> "NuSolution":
        """The solution behind α/ρ and b/ρ, which LIBSVM and scikit-learn store. Σαᵢ = νN gives ρ back."""
        scaled = cls(problem, alpha).alpha
        if scaled.sum() <= 0:
            raise InvalidInputError(
                "alpha must have a positive sum. Pass the sizes of the dual coefficients."
            )
        rho = problem.nu * problem.upper.sum() / scaled.sum()
        return cls(
            problem, scaled * rho, None if bias is None else as_number(bias, "bias") * rho, rho, **record
        )

    def as_classifier(self) -> Solution:
        """The usual machine with C = 1/ρ has the same boundary. Its α and b are these divided by ρ."""
        problem, rho = self.problem, as_number(self.rho, "rho", above=0)
        C = (1.0 if problem.weights is None else problem.weights) / rho
        usual = Problem(problem.X, problem.y, problem.kernel, C)
        record: dict[str, Any] = {
            name: getattr(self, name) for name in ("method", "status", "iterations", "tol")
        }
        w = self.w / rho if problem.is_linear else None
        return Solution(usual, self.alpha / rho, self.bias / rho, primal_w=w, **record)

    @property
    def objective(self) -> float:
        """The dual value −½αᵀQα. At the optimum it is also the primal value."""
        return -self._squared_norm / 2

    @property
    def bias_interval(self) -> tuple[float, float]:
        """Every bias that is optimal with some ρ. Its ends are equal if both classes have a free α."""
        plus, minus = self._intervals
        return (plus[0] + minus[0]) / 2, (plus[1] + minus[1]) / 2

    @property
    def slacks(self) -> Vector:
        """ξᵢ = max(0, ρ − yᵢf(xᵢ)). A point with slack is a margin error."""
        return np.maximum(0, self.rho - self.problem.y * (self._values + self.bias))

    @property
    def margin(self) -> float:
        """ρ/‖w‖, the distance from the boundary to each margin plane. It is ∞ when w = 0."""
        return np.inf if self._is_flat else self.rho / self._squared_norm**0.5

    def _primal_value(self) -> float:
        u = self.problem.upper
        return float(self._squared_norm / 2 - self.problem.nu * u.sum() * self.rho + u @ self.slacks)

    @property
    def _coefficients(self) -> Vector:
        return self.alpha * self.problem.y

    @property
    def _wanted(self) -> Vector:
        return -self._values

    @property
    def _offsets(self) -> tuple[float, ...]:
        return self.bias - self.rho, self.bias + self.rho

    @property
    def _unit(self) -> float:
        # Far from the optimum ρ can be anything. At it, ‖w‖²/Σα ≤ ρ ≤ the spread of f.
        least = self._squared_norm / (self.problem.nu * self.problem.upper.sum())
        return max(min(self.rho, float(np.ptp(self._values))), least)

    def _kinds(self, at_zero: Mask, at_top: Mask) -> NDArray[Any]:
        return point_kinds(at_zero, at_top, self.problem.y, self._values + self.bias)

    def _require_informative(self) -> None:
        if self._is_flat:
            half, distance = self.alpha.sum() / 2, abs(self._squared_norm) ** 0.5
            raise NotSeparableError(
                f"With nu = {self.problem.nu:g} the optimum is w = 0 and rho = 0, to within rounding, so it "
                "classifies nothing: the classes' reduced convex hulls overlap (see the error's witness). "
                "Raise nu, which shrinks the hulls, or use a richer kernel or standardised features.",
                ReducedHullPoint(self.alpha / half, float(self.problem.upper.max() / half), distance / half),
            )

    def _rows(self) -> Rows:
        rho = f"{self.rho:.6g}" + (f" (the same boundary as C = {1 / self.rho:.6g})" if self.rho > 0 else "")
        shares = share_rows(self.problem.nu, self.alpha, self.problem.upper)
        return [*super()._rows(), ("rho", rho), ("margin", self.margin), *shares]
