"""ν-regression (S8): the tube's half-width ε is a variable, and ν sets its price."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import Mask, Matrix, Points, Vector, as_vector
from svm_from_theory.kernels import Kernel
from svm_from_theory.machines.regression import RegressionProblem, TubeProblem, TubeSolution
from svm_from_theory.machines.shares import as_share, middle_width
from svm_from_theory.problem.dual import Dual, FixedSum
from svm_from_theory.solution.base import ReadOff
from svm_from_theory.solvers.formulation import Formulation, features, signed_gram


@dataclass(frozen=True, eq=False, init=False, repr=False)
class NuRegressionProblem(TubeProblem):
    """Minimise ½‖w‖² + ΣCᵢ(νε + ξᵢ + ξᵢ*) subject to −ε − ξᵢ* ≤ yᵢ − f(xᵢ) ≤ ε + ξᵢ and ξ, ξ* ≥ 0.

    At most a share ν of the points lie outside the tube, and while ε > 0 at least that share are support
    vectors. For two points each multiplier must be Cν, which fixes the slope:

    >>> from svm_from_theory import solve
    >>> solution = solve(NuRegressionProblem([0, 2], [0, 3], nu=0.5))
    >>> solution.w.tolist(), solution.epsilon
    ([1.0], 0.5)
    """

    X: Points
    y: Vector
    kernel: Kernel
    C: float | Vector
    nu: float

    name = "nu-regression"
    summary = "regression with --nu in place of --epsilon"
    _title = "Nu-regression"

    def __init__(self, X: Any, y: Any, kernel: Kernel | None = None, C: Any = 1.0, nu: float = 0.5) -> None:
        data = RegressionProblem(X, y, kernel, C)
        vars(self).update(X=data.X, y=data.y, kernel=data.kernel, C=data.C, nu=as_share(nu))

    def primal(self) -> Formulation:
        """The multipliers of the tube's two sides are α and α*. For ν < 1, ε ≥ 0 need not be asked for."""
        import cvxpy as cp

        Phi, y, C, nu = features(self), self.y, self.C, self.nu
        w, b, epsilon = (
            cp.Variable(Phi.shape[1], name="w"),
            cp.Variable(name="b"),
            cp.Variable(name="epsilon"),
        )
        xi, xi_star = cp.Variable(len(y), name="xi"), cp.Variable(len(y), name="xi_star")
        objective = cp.Minimize(cp.sum_squares(w) / 2 + cp.sum(cp.multiply(C, nu * epsilon + xi + xi_star)))
        constraints = {
            "above": y - (Phi @ w + b) <= epsilon + xi,
            "below": (Phi @ w + b) - y <= epsilon + xi_star,
            "slack": xi >= 0,
            "slack_star": xi_star >= 0,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> NuRegressionSolution:
            sides = multipliers["above"], multipliers["below"]
            return NuRegressionSolution(self, *sides, b.value, epsilon.value, **record)

        variables = {"w": w, "b": b, "epsilon": epsilon, "xi": xi, "xi_star": xi_star}
        return Formulation(self, objective, variables, constraints, read)

    def dual(self) -> Formulation:
        """With β = α − α*: maximise yᵀβ − ½βᵀKβ. The equalities' multipliers are b and ε."""
        import cvxpy as cp

        K, y, C = signed_gram(self), self.y, self.C
        alpha, alpha_star = cp.Variable(len(y), name="alpha"), cp.Variable(len(y), name="alpha_star")
        objective = cp.Maximize(y @ (alpha - alpha_star) - cp.quad_form(alpha - alpha_star, K) / 2)
        constraints = {
            "balance": cp.sum(alpha - alpha_star) == 0,
            "total": cp.sum(alpha + alpha_star) == self._price_of_width,
            "nonnegative": alpha >= 0,
            "nonnegative_star": alpha_star >= 0,
            "box": alpha <= C,
            "box_star": alpha_star <= C,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> NuRegressionSolution:
            offsets = multipliers.get("balance"), multipliers.get("total")
            return NuRegressionSolution(self, alpha.value, alpha_star.value, *offsets, **record)

        return Formulation(self, objective, {"alpha": alpha, "alpha_star": alpha_star}, constraints, read)

    @cached_property
    def dual_data(self) -> Dual:
        """The variables are α and then α*. The two equalities together fix the sum of each."""
        signs, half = np.repeat([1.0, -1.0], len(self)), self._price_of_width / 2
        sums = tuple(
            FixedSum(f"sum {name} = nu C N / 2", signs == s, s * half)
            for name, s in (("alpha", 1), ("alpha*", -1))
        )
        p = -signs * np.tile(self._deviations, 2)
        return Dual(signs, np.resize(self.C, len(signs)), sums, self.kernel, self.X, p)

    def solution_at(self, a: Vector, **record: Any) -> "NuRegressionSolution":
        return NuRegressionSolution(self, a[: len(self)], a[len(self) :], **record)

    @property
    def _price_of_width(self) -> float:
        return self.nu * float(np.full(len(self), self.C).sum())

    def _rescaled(self, Phi: Matrix, radius: float) -> tuple["NuRegressionProblem", float]:
        factor, y = self._spread / radius**2, self._deviations / self._spread
        return NuRegressionProblem(Phi / radius, y, None, self.C / factor, self.nu), factor


@dataclass(frozen=True, eq=False, repr=False)
class NuRegressionSolution(TubeSolution):
    """Multipliers α and α*, a bias and the tube's ε. They define f(x) = Σ (αᵢ − αᵢ*)k(xᵢ, x) + b.

    A missing `bias` or `epsilon` is read from the multipliers. Where ε = 0, a point may have both.
    """

    problem: NuRegressionProblem
    alpha: Vector
    alpha_star: Vector
    bias: Any = ReadOff()
    epsilon: Any = ReadOff(lambda self: max(0.0, middle_width(self.bias, *reversed(self._offsets))))

    _problem_type = NuRegressionProblem

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["alpha_star"] = as_vector(self.alpha_star, "alpha_star", len(self.problem))

    @property
    def coefficients(self) -> Vector:
        """βᵢ = αᵢ − αᵢ*."""
        return self.alpha - self.alpha_star

    @property
    def objective(self) -> float:
        """The dual value yᵀβ − ½βᵀKβ, with y centred. At the optimum it is also the primal value."""
        return float(self.problem._deviations @ self.coefficients - self._squared_norm / 2)

    def _primal_value(self, at_top: Mask) -> float:
        slacks = np.maximum(0, -self._surplus(self._f))
        tube = self.problem._price_of_width * self.epsilon
        return float(self._squared_norm / 2 + tube + self._box.upper @ slacks)

    @cached_property
    def _offsets(self) -> list[tuple[float, float]]:
        """The intervals of b + ε, from α, and of b − ε, from α*."""
        errors = self.problem.y - self.training_values
        return self._offsets_at(np.concatenate([-errors, errors]), self._scale)
