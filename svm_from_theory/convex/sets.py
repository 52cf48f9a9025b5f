"""C2: convex sets. The box of the SVM's dual, and the set of a function's subgradients."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import Vector, as_floats, as_number, as_signed_labels, as_vector
from svm_from_theory._report import Report, Rows, show
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.problem import dual

# A point is in a set, or at a kink, if it misses by this share of the numbers involved.
NEAR = 1e-9
_MOST_CORNERS = 2000


def as_point(x: Any, name: str = "x", length: int | None = None) -> Vector:
    """A vector. A number is a point on the line."""
    return as_vector(np.atleast_1d(as_floats(x, name)), name, length)


@dataclass(frozen=True, eq=False, init=False)
class Box:
    """The points with lower ≤ x ≤ upper and, if the labels `y` are given, with yᵀx = `total`.

    The SVM's dual has `Box(0, C, y)`. A bound is one number or one for each entry, and `upper` may be ∞.

    >>> Box(0, 1, [1, 1, -1]).project([2, 0.5, 0.5]).tolist()
    [1.0, 0.0, 1.0]
    """

    lower: Vector
    upper: Vector
    y: Vector | None
    total: float

    def __init__(self, lower: Any, upper: Any, y: Any = None, total: float = 0.0) -> None:
        lower, upper, total = (
            as_point(lower, "lower"),
            np.ravel(as_floats(upper, "upper")),
            as_number(total, "total"),
        )
        y = None if y is None else as_signed_labels(y, np.size(y))
        lengths = {len(part) for part in (lower, upper) if len(part) != 1} | (
            {len(y)} if y is not None else set()
        )
        if len(lengths) > 1 or not np.all(lower <= upper):
            raise InvalidInputError(
                "A box needs lower <= upper, each one number or a list as long as the other and as y."
            )
        if y is None and total:
            raise InvalidInputError("total is the value of y^T x, so it needs y. For a plain sum, give ones.")
        if y is not None:
            least, most = y @ np.where(y > 0, lower, upper), y @ np.where(y > 0, upper, lower)
            if not least <= total <= most:
                raise InvalidInputError(
                    f"The set is empty: in the box y^T x runs from {least:g} to {most:g}, and never equals "
                    f"{total:g}. Change the bounds or the total."
                )
        vars(self).update(lower=lower, upper=upper, y=y, total=total, _length=min(lengths, default=None))

    def project(self, v: Any) -> Vector:
        """The nearest point of the set: clip(v − νy), with the ν that meets the equality."""
        v = as_point(v, "v", vars(self)["_length"])
        if self.y is None:
            return np.clip(v, self.lower, self.upper)
        lower = np.broadcast_to(self.lower, len(v))
        fixed = dual.FixedSum("y^T x = total", np.full(len(v), True), self.total - float(self.y @ lower))
        return np.minimum(
            lower + dual.Box(self.y, self.upper - lower, (fixed,)).project(v - lower), self.upper
        )

    def __contains__(self, x: Any) -> bool:
        x = as_point(x)
        return bool(np.abs(self.project(x) - x).max() <= NEAR * np.abs(x).max())


@dataclass(frozen=True, eq=False, repr=False)
class Subdifferential(Report):
    """∂f(x), the closed convex set of every g with f(z) ≥ f(x) + gᵀ(z − x) for all z. Ask `g in` it.

    `farthest(d)` is a member with the largest gᵀd. That describes the set, and adds when functions do.
    `size` is that of the terms which were added, and so the scale of their rounding.
    """

    farthest: Callable[[Vector], Vector]
    length: int
    size: float

    def slope(self, d: Any) -> float:
        """The slope of f on leaving x along d, which is the largest gᵀd."""
        d = as_point(d, "d", self.length)
        return float(self.farthest(d) @ d)

    @cached_property
    def ends(self) -> tuple[Vector, Vector]:
        """The least and the greatest value of each entry. In one variable, the set is all between them."""
        low, high = ([self.farthest(side * e) @ e for e in np.eye(self.length)] for side in (-1, 1))
        return np.array(low) + 0.0, np.array(high) + 0.0

    def nearest(self, g: Any = 0) -> Vector:
        """The member nearest to g. Against the one nearest to 0, f falls most steeply.

        Wolfe's method: find the nearest mixture of a few members, and add the member farthest towards g.
        """
        from scipy.optimize import nnls

        g = as_point(np.zeros(self.length) if np.ndim(g) == 0 and g == 0 else g, "g", self.length)
        unit = self.size + float(np.abs(g).max()) or 1.0
        corners = ((self.farthest(g) - g) / unit)[None]
        miss = corners[0]
        for _ in range(_MOST_CORNERS):
            corners = np.vstack([corners, (self.farthest(-miss) - g) / unit])
            weights = nnls(np.vstack([corners.T, np.ones(len(corners))]), np.r_[0 * g, 1], maxiter=10**5)[0]
            closer = weights @ corners / weights.sum()
            if closer @ closer >= miss @ miss:
                break
            corners, miss = corners[weights > 0], closer
        return g + unit * miss

    def __contains__(self, g: Any) -> bool:
        nearest = self.nearest(g)
        return bool(np.abs(nearest - as_floats(g, "g")).max() <= NEAR * self.size)

    def _headline(self) -> str:
        low, high = self.ends
        if np.array_equal(low, high):
            return f"The single subgradient {show(low if self.length > 1 else low[0])}"
        return "A set of subgradients" if self.length > 1 else f"The interval {show([low[0], high[0]])}"

    def _rows(self) -> Rows:
        if self.length == 1 or np.array_equal(*self.ends):
            return ()
        shortest = self.nearest()
        shortest = np.where(np.abs(shortest) > NEAR * self.size, shortest, 0)
        return [("least entries", self.ends[0]), ("greatest entries", self.ends[1]), ("shortest", shortest)]


def between(low: Vector, high: Vector) -> Subdifferential:
    """The set in which each entry has an interval of its own."""
    return Subdifferential(lambda d: np.where(d > 0, high, low), len(low), float(np.abs([low, high]).max()))
