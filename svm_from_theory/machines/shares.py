"""What the two machines with a parameter ν have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import Vector, as_number, as_vector
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError


def as_share(nu: Any) -> float:
    """ν, which lies in (0, 1]."""
    nu = as_number(nu, "nu", above=0)
    if nu > 1:
        raise InvalidInputError(f"nu is a share of the points, so it is at most 1, but it is {nu:g}.")
    return nu


def as_weights(weights: Any, length: int) -> Vector | None:
    """How many times each point counts. None is once."""
    if weights is None:
        return None
    weights = as_vector(weights, "weights", length)
    if weights.min() <= 0:
        raise InvalidInputError(
            f"weights must be greater than 0, but point {int(weights.argmin())} has {weights.min():g}. "
            "Leave out a point that should not count."
        )
    return weights


def share_rows(nu: float, alpha: Vector, upper: Vector) -> Rows:
    """Since α ≤ 1 and Σα = νN, at most νN multipliers are at 1 and at least νN are above 0."""
    at_top, above_zero = (float(np.average(mask, weights=upper)) for mask in (alpha >= upper, alpha > 0))
    return [("shares", f"{at_top:.4g} at the bound <= nu = {nu:g} <= {above_zero:.4g} support vectors")]


@dataclass(frozen=True, eq=False)
class ReducedHullPoint(Report):
    """Convex `weights`, none above `largest`, that make w = 0 to within `distance`.

    For two classes they sum to 1 over each, and give one point twice. For one class they give the origin.
    """

    weights: Vector
    largest: float
    distance: float

    def _headline(self) -> str:
        return f"Convex weights of at most {self.largest:.3g} give w = 0 (to within {self.distance:.1e})"

    def _rows(self) -> Rows:
        return [("points", np.flatnonzero(self.weights)), ("weights", self.weights[self.weights > 0])]
