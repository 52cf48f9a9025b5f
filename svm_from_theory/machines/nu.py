"""ν-classification (S8): the margin ρ is a variable, and ν takes the place of C."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import ROUNDING, Points, Vector, as_number
from svm_from_theory._numerics.scale import Scale, bulk_range
from svm_from_theory._report import Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel
from svm_from_theory.machines.shares import ShareProblem, ShareSolution, middle_width
from svm_from_theory.problem import Problem
from svm_from_theory.problem.dual import Dual, FixedSum
from svm_from_theory.solution import Solution
from svm_from_theory.solution.base import ReadOff
from svm_from_theory.solution.claim import Wording
from svm_from_theory.solvers.formulation import Formulation, features, signed_gram


@dataclass(frozen=True, eq=False, init=False, repr=False)
class NuProblem(ShareProblem):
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

    name = "nu"
    summary = "the classifier with --nu in place of --C"
    _title = "Nu-classification"

    def __init__(
        self, X: Any, y: Any, kernel: Kernel | None = None, nu: float = 0.5, weights: Any = None
    ) -> None:
        data = Problem(X, y, kernel)
        self._keep(nu, weights, X=data.X, y=data.y, kernel=data.kernel)
        largest = 2 * min(self.upper[self.y > 0].sum(), self.upper[self.y < 0].sum()) / self.upper.sum()
        if self.nu > largest * (1 + ROUNDING):
            raise InvalidInputError(
                f"nu = {self.nu:g} is infeasible: each class's multipliers must sum to nu N / 2, and the "
                f"smaller class has too few points for that. Choose nu <= {np.floor(largest * 1e6) / 1e6:g}."
            )

    def primal(self) -> Formulation:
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

        return Formulation(self, objective, {"w": w, "b": b, "rho": rho, "xi": xi}, constraints, read)

    def dual(self) -> Formulation:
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

        return Formulation(self, objective, {"alpha": alpha}, constraints, read)

    @cached_property
    def dual_data(self) -> Dual:
        """Minimise ½αᵀQα. The two equalities together fix each class's sum."""
        half = self.nu * self.upper.sum() / 2
        sums = (FixedSum(f"sum alpha = nu N / 2 in class {s:+d}", self.y == s, s * half) for s in (1, -1))
        return Dual(self.y, self.upper, tuple(sums), self.kernel, self.X, p=0.0)

    def solution_at(self, a: Vector, **record: Any) -> "NuSolution":
        return NuSolution(self, a, **record)


@dataclass(frozen=True, eq=False, repr=False)
class NuSolution(ShareSolution):
    """Multipliers α and a bias, which define f(x) = Σ αᵢyᵢk(xᵢ, x) + b. The margin planes are f = ±ρ.

    A missing `bias` or `rho` is read from α. LIBSVM and scikit-learn report f/ρ: see `from_scaled`
    and `as_classifier`.
    """

    problem: NuProblem
    alpha: Vector
    bias: Any = ReadOff()
    rho: Any = ReadOff(lambda self: middle_width(self.bias, *self._offsets))

    _problem_type = NuProblem
    _wording = Wording("alpha >= 0", "alpha <= 1", "y f >= rho where alpha < 1", "y f <= rho where alpha > 0")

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
    def margin(self) -> float:
        """ρ/‖w‖, the distance from the boundary to each margin plane. It is ∞ when w = 0."""
        return np.inf if self._is_flat else self.rho / self._squared_norm**0.5

    def _surplus(self, f: Vector) -> Vector:
        return self.problem.y * f - self.rho

    @cached_property
    def _offsets(self) -> list[tuple[float, float]]:
        """The intervals of b − ρ, from class +1, and of b + ρ, from class −1."""
        values = self.training_values
        return self._offsets_at(
            self.problem.y * values, replace(self.problem.scale, unit=float(np.ptp(values)), extent=0.0)
        )

    @property
    def _scale(self) -> Scale:
        # Far from the optimum ρ can be anything. At it, ‖w‖²/Σα ≤ ρ ≤ the spread of f.
        least = self._squared_norm / (self.problem.nu * self.problem.upper.sum())
        values = self.training_values
        unit, extent = (max(min(self.rho, size), least, 0.0) for size in (bulk_range(values), np.ptp(values)))
        return replace(self.problem.scale, spread=np.inf, unit=unit, extent=extent)

    def _finished(self) -> "NuSolution":
        remedy = "Raise nu, which shrinks the hulls, or use a richer kernel or standardised features."
        self._refuse_zero_w(self.alpha.sum() / 2, "the classes' reduced convex hulls overlap", remedy)
        return self

    def _rows(self) -> Rows:
        rho = f"{self.rho:.6g}" + (f" (the same boundary as C = {1 / self.rho:.6g})" if self.rho > 0 else "")
        return [*super()._rows(), ("rho", rho), ("margin", self.margin)]
