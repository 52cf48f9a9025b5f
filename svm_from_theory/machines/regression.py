"""ε-insensitive regression (S8): errors within a tube of half-width ε cost nothing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Mask, Matrix, Points, Vector, as_number, as_vector
from svm_from_theory._numerics.scale import Scale
from svm_from_theory._report import Rows
from svm_from_theory.kernels import Kernel
from svm_from_theory.machines.base import Relative, as_finite_penalty
from svm_from_theory.problem.base import as_kernel, as_training_points
from svm_from_theory.problem.dual import Dual, balance
from svm_from_theory.solution.base import BaseSolution, ReadOff
from svm_from_theory.solution.claim import Wording
from svm_from_theory.solvers.formulation import Formulation, features, signed_gram


class TubeProblem(Relative):
    """What the two machines for regression know about their targets."""

    y: Vector
    task = "regression"

    @cached_property
    def _deviations(self) -> Vector:
        """The targets about their median. The bias takes up any shift."""
        return self.y - np.median(self.y)

    @cached_property
    def _spread(self) -> float:
        """The targets' typical deviation, which one wild target cannot inflate."""
        sizes = np.abs(self._deviations)
        return float(np.median(sizes) or sizes.mean() or abs(self.y[0]) or 1.0)


class TubeSolution(BaseSolution):
    """A function f within a tube of half-width `epsilon`."""

    coefficients: Any
    alpha: Any
    alpha_star: Any
    epsilon: Any
    _wording = Wording(
        "alpha, alpha* >= 0",
        "alpha, alpha* <= C",
        "within the tube where alpha < C",
        "on or outside the tube where alpha > 0",
    )

    @property
    def slacks(self) -> Vector:
        """Each point's distance from the tube: max(0, |yᵢ − f(xᵢ)| − ε)."""
        return np.maximum(0, np.abs(self.problem.y - self._f) - self.epsilon)

    def predict(self, Z: Any) -> Vector:
        """f(z) for each point of Z."""
        return self.decision(Z)

    @property
    def _coefficients(self) -> Vector:
        return self.coefficients

    @property
    def _multipliers(self) -> Vector:
        return np.concatenate([self.alpha, self.alpha_star])

    def _surplus(self, f: Vector) -> Vector:
        errors = self.problem.y - f
        return np.concatenate([self.epsilon - errors, self.epsilon + errors])

    @property
    def _scale(self) -> Scale:
        # Where most targets are nearly equal, what f does about the others sets the scale.
        moved = min(float(np.ptp(self.training_values)), float(np.ptp(self.problem.y)))
        return replace(self.problem.scale, unit=max(self.problem._spread, 1e-3 * moved), extent=0.0)

    def _kinds(self, at_zero: Mask, at_top: Mask) -> NDArray[Any]:
        inside, outside = at_zero.reshape(2, -1).all(axis=0), at_top.reshape(2, -1).any(axis=0)
        return np.select([inside, outside], ["inside_tube", "outside_tube"], "on_tube")

    def _rows(self) -> Rows:
        outside = int(np.sum(self.kinds == "outside_tube"))
        return [*super()._rows(), ("tube", f"epsilon = {self.epsilon:g}, {outside} points outside")]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class RegressionProblem(TubeProblem):
    """Minimise ½‖w‖² + ΣCᵢ(ξᵢ + ξᵢ*) subject to −ε − ξᵢ* ≤ yᵢ − f(xᵢ) ≤ ε + ξᵢ and ξ, ξ* ≥ 0.

    The flattest line within ½ of (0, 0) and (2, 3) runs from (0, ½) to (2, 2½):

    >>> from svm_from_theory import solve
    >>> solution = solve(RegressionProblem([0, 2], [0, 3], epsilon=0.5))
    >>> solution.predict([0, 1, 2]).round(9).tolist()
    [0.5, 1.5, 2.5]
    """

    X: Points
    y: Vector
    kernel: Kernel
    C: float | Vector
    epsilon: float

    name = "regression"
    summary = "epsilon-insensitive regression"
    _title = "Epsilon-regression"

    def __init__(
        self, X: Any, y: Any, kernel: Kernel | None = None, C: Any = 1.0, epsilon: float = 0.1
    ) -> None:
        kernel = as_kernel(kernel)
        X = as_training_points(X, kernel)
        vars(self).update(
            X=X,
            y=as_vector(y, "y", len(X)),
            kernel=kernel,
            C=as_finite_penalty(C, len(X)),
            epsilon=as_number(epsilon, "epsilon", least=0),
        )

    def primal(self) -> Formulation:
        """The multipliers of the tube's two sides are α and α*."""
        import cvxpy as cp

        Phi, y, C, epsilon = features(self), self.y, self.C, self.epsilon
        w, b = cp.Variable(Phi.shape[1], name="w"), cp.Variable(name="b")
        xi, xi_star = cp.Variable(len(y), name="xi"), cp.Variable(len(y), name="xi_star")
        objective = cp.Minimize(cp.sum_squares(w) / 2 + cp.sum(cp.multiply(C, xi + xi_star)))
        constraints = {
            "above": y - (Phi @ w + b) <= epsilon + xi,
            "below": (Phi @ w + b) - y <= epsilon + xi_star,
            "slack": xi >= 0,
            "slack_star": xi_star >= 0,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> RegressionSolution:
            return RegressionSolution(self, multipliers["above"] - multipliers["below"], b.value, **record)

        return Formulation(self, objective, {"w": w, "b": b, "xi": xi, "xi_star": xi_star}, constraints, read)

    def dual(self) -> Formulation:
        """With β = α − α*: maximise yᵀβ − εΣ(αᵢ + αᵢ*) − ½βᵀKβ. The equality's multiplier is b."""
        import cvxpy as cp

        K, y, C, epsilon = signed_gram(self), self.y, self.C, self.epsilon
        alpha, alpha_star = cp.Variable(len(y), name="alpha"), cp.Variable(len(y), name="alpha_star")
        beta = alpha - alpha_star
        objective = cp.Maximize(y @ beta - epsilon * cp.sum(alpha + alpha_star) - cp.quad_form(beta, K) / 2)
        constraints = {
            "balance": cp.sum(beta) == 0,
            "nonnegative": alpha >= 0,
            "nonnegative_star": alpha_star >= 0,
            "box": alpha <= C,
            "box_star": alpha_star <= C,
        }

        def read(multipliers: dict[str, Any], **record: Any) -> RegressionSolution:
            return RegressionSolution(self, beta.value, multipliers.get("balance", 0.0), **record)

        return Formulation(self, objective, {"alpha": alpha, "alpha_star": alpha_star}, constraints, read)

    @cached_property
    def dual_data(self) -> Dual:
        """The variables are α and then α*."""
        y, signs = self._deviations, np.repeat([1.0, -1.0], len(self))
        p, upper = np.concatenate([self.epsilon - y, self.epsilon + y]), np.resize(self.C, len(signs))
        return Dual(signs, upper, balance(signs, "sum (alpha - alpha*) = 0"), self.kernel, self.X, p)

    def solution_at(self, a: Vector, **record: Any) -> "RegressionSolution":
        return RegressionSolution(self, a[: len(self)] - a[len(self) :], **record)

    def _rescaled(self, Phi: Matrix, radius: float) -> tuple["RegressionProblem", float]:
        unit, factor = self._spread, self._spread / radius**2
        return RegressionProblem(
            Phi / radius, self._deviations / unit, None, self.C / factor, self.epsilon / unit
        ), factor


@dataclass(frozen=True, eq=False, repr=False)
class RegressionSolution(TubeSolution):
    """`coefficients` βᵢ = αᵢ − αᵢ* and a bias, which define f(x) = Σ βᵢk(xᵢ, x) + b.

    Without `bias`, it is read from β. A point's kind is "inside_tube" (β = 0), "on_tube" or
    "outside_tube" (|β| = C).
    """

    problem: RegressionProblem
    coefficients: Vector
    bias: Any = ReadOff()

    _problem_type = RegressionProblem
    _per_point = "coefficients"

    @property
    def epsilon(self) -> float:
        """The tube's half-width."""
        return self.problem.epsilon

    @property
    def alpha(self) -> Vector:
        """The multipliers of the points above f, which pull it up."""
        return np.maximum(self.coefficients, 0)

    @property
    def alpha_star(self) -> Vector:
        """The multipliers of the points below f, which pull it down."""
        return np.maximum(-self.coefficients, 0)

    @property
    def objective(self) -> float:
        """The dual value yᵀβ − εΣ|βᵢ| − ½βᵀKβ, with y centred. At the optimum it is also the primal value."""
        beta, problem = self.coefficients, self.problem
        return float(
            problem._deviations @ beta - problem.epsilon * np.abs(beta).sum() - self._squared_norm / 2
        )

    def _primal_value(self, at_top: Mask) -> float:
        return float(self._squared_norm / 2 + np.sum(self.problem.C * self.slacks))
