"""What the multipliers say about each point (S4) and about the bias (S5)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import ROUNDING, Mask, Vector
from svm_from_theory.problem import Problem

# From α = 0 to α = C. The last two are both at C, on the right and the wrong side of the boundary.
KINDS = ("beyond_margin", "on_margin", "inside_margin", "misclassified")


def point_kinds(at_zero: Mask, at_C: Mask, y: Vector, f: Vector) -> NDArray[Any]:
    """Each point's kind, from where its multiplier sits in the box."""
    wrong = (f >= 0) != (y > 0)
    return np.select([at_zero, ~at_C, ~wrong], KINDS[:3], KINDS[3])


def multiplier_units(problem: Problem, alpha: Vector) -> Vector:
    """What a change in each αᵢ is multiplied by before it is compared with a tolerance.

    A change is small only if it is small beside the largest multiplier, and also barely moves f.
    """
    largest = max(float(np.abs(alpha).max()), 1e-300)
    return np.maximum(1 / largest, problem._radii * problem._radii.max() / problem._reach)


def clearance(problem: Problem, alpha: Vector) -> tuple[Vector, Vector]:
    """How far each αᵢ is from 0 and from Cᵢ, in `multiplier_units`. Negative means outside the box."""
    units, room = multiplier_units(problem, alpha), problem.upper - alpha
    with np.errstate(over="ignore"):  # C itself is known only to its last digit.
        return alpha * units, np.where(np.abs(room) <= ROUNDING * np.abs(alpha), 0, room) * units


def bias_limits(r: Vector, y: Vector, at_zero: Mask, at_C: Mask) -> tuple[float, float]:
    """(lo, hi) for r = y − K(α∘y). A feasible α is optimal if and only if lo ≤ hi.

    A point with α < C needs yf ≥ 1 and a point with α > 0 needs yf ≤ 1. Each of these bounds the
    bias by rᵢ from one side, so the optimal biases are [lo, hi].
    """
    lo = r[np.where(y > 0, ~at_C, ~at_zero)].max(initial=-np.inf)
    hi = r[np.where(y > 0, ~at_zero, ~at_C)].min(initial=np.inf)
    return float(lo), float(hi)


def bias_interval(r: Vector, y: Vector, at_zero: Mask, at_C: Mask) -> tuple[float, float]:
    """The optimal biases: the mean of r over the free support vectors, or [lo, hi] if none is free."""
    free = ~at_zero & ~at_C
    lo, hi = bias_limits(r, y, at_zero, at_C)
    if not free.any() and lo <= hi and np.isfinite(hi - lo):
        return lo, hi
    bias = float(np.mean(r[free] if free.any() else [end for end in (lo, hi) if np.isfinite(end)]))
    return bias, bias
