"""The feasible set that the relatives' duals share: a box, cut by one or two fixed sums."""

import math
from dataclasses import dataclass

import numpy as np

from svm_from_theory._arrays import ROUNDING, Mask, Vector
from svm_from_theory.solution.multipliers import bias_interval, bias_limits

# An interior-point solver leaves about this share of the largest multiplier where a zero belongs.
_INTERIOR = 1e-8


@dataclass(frozen=True, eq=False)
class FixedSum:
    """Σ sᵢaᵢ over `members` equals `total`. Its Lagrange multiplier is an offset such as the bias."""

    condition: str
    members: Mask
    total: float


@dataclass(frozen=True, eq=False)
class FeasibleSet:
    """0 ≤ a ≤ `upper`, with each of `sums` fixed. `signs` holds the sᵢ = ±1 of those sums."""

    signs: Vector
    upper: Vector
    sums: tuple[FixedSum, ...]

    def at_bounds(self, a: Vector, share: float) -> tuple[Mask, Mask]:
        """Which multipliers are on 0 and on their upper bound, to this share of the largest."""
        near = share * np.minimum(np.abs(a).max(), self.upper)
        return a <= near, a >= self.upper - near

    def repaired(self, a: Vector, share: float = ROUNDING) -> Vector:
        """A feasible point near `a`, with nearly active bounds made exact. From 0 it is LIBSVM's start."""
        at_zero, at_top = self.at_bounds(a, share)
        a = np.where(at_zero, 0, np.where(at_top, self.upper, a))
        for fixed in self.sums:
            missing = fixed.total - math.fsum((self.signs * a)[fixed.members])
            negligible = ROUNDING * max(abs(fixed.total), a.max()) / 2
            inside = np.minimum(a, self.upper - a)
            for i in np.flatnonzero(fixed.members)[np.argsort(-inside[fixed.members], kind="stable")]:
                if abs(missing) <= negligible:
                    break
                moved = min(max(a[i] + self.signs[i] * missing, 0), self.upper[i])
                moved = self.upper[i] if self.upper[i] - moved <= negligible else moved
                missing -= self.signs[i] * (moved - a[i])
                a[i] = moved
        return a

    def offsets(self, a: Vector, wanted: Vector) -> list[tuple[float, float]]:
        """Each sum's optimal offsets, as an interval. `wanted` is the offset that makes a constraint active.

        Free multipliers fix the offset. They vote by their distance from the bounds, so that what an
        interior-point solver leaves in place of a zero has no say.
        """
        exact, rough = self.at_bounds(a, ROUNDING), self.at_bounds(a, _INTERIOR)
        say = np.where(exact[0] | exact[1], 0, np.minimum(a, self.upper - a))
        intervals = []
        for members in (fixed.members for fixed in self.sums):
            r, signs = wanted[members], self.signs[members]
            if not say[members].any():
                intervals.append(bias_interval(r, signs, exact[0][members], exact[1][members]))
                continue
            anchor = r[np.argmax(say[members])]
            offset = float(anchor + np.average(r - anchor, weights=say[members]))
            lo, hi = bias_limits(r, signs, rough[0][members], rough[1][members])
            offset = min(max(offset, lo), hi) if lo <= hi else offset
            intervals.append((offset, offset))
        return intervals
