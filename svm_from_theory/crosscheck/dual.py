"""The dual problem, the wrong duals that people write by accident, and one optimality test for them all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from svm_from_theory._arrays import ROUNDING, Indices, Mask, Matrix, Vector
from svm_from_theory.problem import Problem
from svm_from_theory.solution.multipliers import bias_limits, clearance

# An interior-point solver stops on the products αᵢ·(yᵢfᵢ − 1), not on their factors. So the violation of a
# point whose multiplier is within this share of the mean from a bound counts in proportion to that distance,
NEAR_BOUND = 0.02
# but for at least this share of itself, unless the distance is as small beside ‖w‖² too. For the product is
# the point's part of the duality gap, and ‖w − w*‖² ≤ 2·gap.
_LEAST_WEIGHT = 0.05
# Their usual relative gap of 1e-6 is as good as SMO's usual violation of 1e-3.
_PER_RELATIVE_GAP = 1e3


@dataclass(frozen=True, eq=False)
class Dual:
    """Maximise Σαᵢ − ½αᵀQα over the box of `problem`, where Q = scale·yyᵀ∘K + ridge·I.

    The defaults give the true dual. `labelled=False` leaves yyᵀ out of Q. A bias that is "zero" drops
    the constraint yᵀα = 0; one that is "penalised" also adds yyᵀ to Q, as a column of ones in X does.
    """

    problem: Problem
    scale: float = 1.0
    ridge: float = 0.0
    labelled: bool = True
    bias: Literal["free", "zero", "penalised"] = "free"

    @property
    def _signs(self) -> Vector:
        return self.problem.y if self.labelled else np.ones(len(self.problem))

    def times(self, alpha: Vector) -> tuple[Vector, float]:
        """Qα, and how far floating point can have moved its entries."""
        X, y, kernel, used = self.problem.X, self.problem.y, self.problem.kernel, alpha != 0
        if not used.any():
            return np.zeros(len(y)), 0.0
        terms = X, X[used], (alpha * self._signs)[used]
        product = self.scale * self._signs * kernel._weighted_sum(*terms) + self.ridge * alpha
        if self.bias == "penalised":
            product += y * (y @ alpha)
        return product, self.scale * float(kernel._sum_rounding(*terms).max())

    def columns(self, indices: Indices) -> Matrix:
        """Q[:, indices]."""
        X, y = self.problem.X, self.problem.y
        Q = self.scale * np.outer(self._signs, self._signs[indices]) * self.problem.kernel(X, X[indices])
        Q[indices, np.arange(len(indices))] += self.ridge
        return Q + np.outer(y, y[indices]) if self.bias == "penalised" else Q

    def at(self, alpha: Vector) -> "Fit":
        """How well α solves this dual."""
        product, rounding = self.times(alpha)
        return Fit(self, alpha, self.problem.y * (1 - product), rounding)


@dataclass(frozen=True, eq=False)
class Fit:
    """Multipliers in a dual, with rᵢ = yᵢ(1 − (Qα)ᵢ): the bias that would put point i on its margin.

    Every violation is in units of the functional margin yf. A multiplier's distance from a bound is
    converted to the change in f that closing it could cause, so that an interior-point solver's 1e-9
    counts as the zero it stands for, without any threshold. `unexplained` is what an α recovered
    from w fails to reproduce, and `blur` is how far the rounding of that w can move r. `established` is
    a violation that a search has already measured.
    """

    dual: Dual
    alpha: Vector
    r: Vector
    rounding: float = 0.0
    unexplained: float = 0.0
    blur: Vector | float = 0.0
    established: float | None = None

    @cached_property
    def _clearance(self) -> tuple[Vector, Vector]:
        return clearance(self.dual.problem, self.alpha)

    @cached_property
    def _room(self) -> tuple[Vector, Vector]:
        """How far each αᵢyᵢ can rise, which asks for b ≥ rᵢ, and fall, which asks for b ≤ rᵢ."""
        (above_zero, below_C), positive = self._clearance, self.dual.problem.y > 0
        return np.where(positive, below_C, above_zero), np.where(positive, above_zero, below_C)

    @cached_property
    def weights(self) -> tuple[Vector, Vector]:
        """How much it counts when yf > 1 although α > 0, and when yf < 1 although α < C."""
        distances = np.maximum([self.alpha, self.dual.problem.upper - self.alpha], 0)
        squared_norm = abs(float(self.alpha @ (1 - self.dual.problem.y * self.r)))

        def share_of(size: float) -> Matrix:
            near = NEAR_BOUND * size + np.finfo(float).tiny
            return np.minimum(distances, near) / near

        least = np.clip(share_of(squared_norm), 1e-6, _LEAST_WEIGHT)
        beyond, inside = np.maximum(share_of(np.abs(self.alpha).mean()), least)
        return beyond, inside

    @property
    def outside_box(self) -> Vector:
        """How far each multiplier is below 0 or above C."""
        return np.maximum(0, -np.minimum(*self._clearance))

    @cached_property
    def imbalance(self) -> float:
        """How far yᵀα is from 0, if this dual asks for that."""
        problem, sizes = self.dual.problem, np.abs(self.alpha)
        excess = abs(problem.y @ self.alpha) - ROUNDING * sizes.sum()
        if self.dual.bias != "free" or excess <= 0:
            return 0.0
        return float(excess * max(problem._reach / sizes.max(), np.median(problem._radii) ** 2))

    @property
    def infeasibility(self) -> float:
        return max(float(self.outside_box.max()), self.imbalance)

    def point_violations(self, bias: float) -> Vector:
        """How far each point is from its own KKT condition, given the bias."""
        (above_zero, below_C), excess = self._clearance, self.dual.problem.y * (bias - self.r)  # yf − 1
        beyond = np.minimum(above_zero, self.weights[0] * (excess - self.blur))
        inside = np.minimum(below_C, self.weights[1] * (-excess - self.blur))
        return np.maximum(0, np.maximum(beyond, inside))

    @cached_property
    def violation(self) -> float:
        """LIBSVM's measure: lo − hi, the most by which two points disagree about the bias."""
        if self.established is not None:
            return self.established
        if self.dual.bias != "free":
            disagreement = float(self.point_violations(0.0).max())
        else:
            # Let the points in, roomiest first. A pair's disagreement counts up to the room that both have.
            room, never = np.concatenate(self._room), np.full(len(self.r), np.inf)
            order = np.argsort(-room)
            lo = np.maximum.accumulate(np.concatenate([self.r - self.blur, -never])[order])
            hi = np.minimum.accumulate(np.concatenate([never, self.r + self.blur])[order])
            disagreement = float(np.minimum(room[order], lo - hi).max())
            freedom = np.maximum(0, np.minimum(self.alpha, self.dual.problem.upper - self.alpha))
            if freedom.any():
                bias = float(np.average(self.r, weights=(freedom / freedom.max()) ** 2))
                violations, above = self.point_violations(bias), self.r > bias
                both_sides = violations[above].max(initial=0) + violations[~above].max(initial=0)
                disagreement = min(disagreement, float(both_sides))
                if freedom.all():  # No multiplier is on a bound: an interior-point solver's raw answer.
                    by_gap = _PER_RELATIVE_GAP * self._relative_gap(bias)
                    disagreement = float(np.clip(by_gap, disagreement / 10, disagreement))
        return max(0.0, disagreement, self.infeasibility, self.unexplained)

    def _relative_gap(self, bias: float) -> float:
        """The duality gap, which is the sum of the complementarity products, as a share of the objective."""
        problem, alpha = self.dual.problem, self.alpha
        excess, prices = problem.y * (bias - self.r), np.minimum(problem.upper - alpha, alpha.sum())
        gap = alpha @ np.maximum(0, excess) + prices @ np.maximum(0, -excess)
        objective = alpha @ (1 + problem.y * self.r) / 2
        return float(gap / objective) if objective > 0 else np.inf

    def bounds(self, tol: float) -> tuple[Mask, Mask]:
        """Which multipliers are at 0, and which at C."""
        above_zero, below_C = self._clearance
        at_zero = (above_zero <= tol) & (above_zero <= below_C)
        return at_zero, (below_C <= tol) & ~at_zero

    def bias_limits(self, tol: float) -> tuple[float, float]:
        """(lo, hi). When α is optimal, these are the ends of the optimal biases."""
        lo, hi = bias_limits(self.r, self.dual.problem.y, *self.bounds(tol))
        return (lo if np.isfinite(lo) else hi), (hi if np.isfinite(hi) else lo)
