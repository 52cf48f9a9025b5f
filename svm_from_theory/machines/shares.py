"""What the two machines with a parameter ν have in common: ½‖w‖² − νNρ + Σξᵢ, with 0 ≤ α ≤ 1."""

from typing import Any

import numpy as np

from svm_from_theory._arrays import Mask, Vector, as_number, as_vector
from svm_from_theory._numerics.points import centred
from svm_from_theory._report import Rows
from svm_from_theory.errors import InvalidInputError, NotSeparableError
from svm_from_theory.machines.base import Relative
from svm_from_theory.solution.base import BaseSolution
from svm_from_theory.solvers.preconditions import ReducedHullPoint

# A coordinate of w has cancelled when it is this share of that feature's size.
_CANCELLED = 1e-11


def as_share(nu: Any) -> float:
    """ν, which lies in (0, 1]."""
    if (share := as_number(nu, "nu", above=0)) > 1:
        raise InvalidInputError(f"nu is a share of the points, so it is at most 1, but it is {share:g}.")
    return share


def middle_width(b: float, below: tuple[float, float], above: tuple[float, float]) -> float:
    """The middle of the half-widths h, such as ρ or ε, with b − h in one interval and b + h in the other."""
    return (max(b - below[1], above[0] - b) + min(b - below[0], above[1] - b)) / 2


class ShareProblem(Relative):
    nu: float
    weights: Vector | None

    def _keep(self, nu: Any, weights: Any, **checked: Any) -> None:
        nu = as_share(nu)
        if weights is not None and (weights := as_vector(weights, "weights", len(checked["X"]))).min() <= 0:
            raise InvalidInputError(
                f"weights must be greater than 0, but point {int(weights.argmin())} has {weights.min():g}. "
                "Leave out a point that should not count."
            )
        vars(self).update(checked, nu=nu, weights=weights)

    @property
    def upper(self) -> Vector:
        """Each multiplier's upper bound: 1, or the point's weight."""
        return np.ones(len(self)) if self.weights is None else self.weights


class ShareSolution(BaseSolution):
    alpha: Vector
    rho: Any

    @property
    def objective(self) -> float:
        """The dual value −½‖w‖². At the optimum it is also the primal value."""
        return -self._squared_norm / 2

    @property
    def slacks(self) -> Vector:
        """ξᵢ, by how much each point falls short. One with slack is a margin error, or an outlier."""
        return np.maximum(0, -self._surplus(self._f))

    def _primal_value(self, at_top: Mask) -> float:
        u = self.problem.upper
        return float(self._squared_norm / 2 - self.problem.nu * u.sum() * self.rho + u @ self.slacks)

    def _refuse_zero_w(self, total: float, meaning: str, remedy: str) -> None:
        """An optimum with w = 0 decides nothing. Divided by `total`, α holds the weights that show it."""
        problem, values, is_centred = self.problem, self.training_values, self._box.ignores_shifts
        if (np.ptp(values) if is_centred else np.abs(values).max()) > 4 * self._f_rounding.max():
            return
        length = float(abs(self._squared_norm) + np.abs(self.alpha) @ self._f_rounding) ** 0.5
        if problem.is_linear:  # A large feature's rounding must not hide what a small one shows.
            sizes = np.abs(centred(problem.X) if is_centred else problem.X).max(axis=0)
            if np.any(np.abs(self.w) > _CANCELLED * total * sizes):
                return
            length = float(np.linalg.norm(self.w))
        raise NotSeparableError(
            f"With nu = {problem.nu:g} the optimum is w = 0 and rho = 0, to within rounding, so {meaning}, "
            f"to within {length / total:.1e} (see the error's witness). {remedy}",
            ReducedHullPoint(self.alpha / total, float(problem.upper.max() / total), float(length / total)),
        )

    def _rows(self) -> Rows:
        """Since α ≤ 1 and Σα = νN, at most νN multipliers are at 1 and at least νN are above 0."""
        nu, upper = self.problem.nu, self.problem.upper
        least, most = (np.average(mask, weights=upper) for mask in (self.alpha >= upper, self.alpha > 0))
        shares = f"{least:.4g} at the bound <= nu = {nu:g} <= {most:.4g} support vectors"
        return [*super()._rows(), ("shares", shares)]
