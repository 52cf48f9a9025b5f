"""A function on the plane, sampled on a grid and drawn as level curves and regions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.plotting.canvas import Limits, tag

RESOLUTION = 200
_BREAK = np.full((1, 2), np.nan)


class Field:
    """Values on a grid, with one row for each of `ys`. Between grid points they are linear."""

    def __init__(self, xs: Vector, ys: Vector, values: Matrix) -> None:
        self.xs, self.ys, self.values = xs, ys, values
        self._contours: Any = contour_generator(xs, ys, values, line_type="Separate", fill_type="OuterCode")

    @classmethod
    def of(
        cls,
        function: Callable[[Matrix], Any],
        limits: Limits,
        resolution: int = RESOLUTION,
        through: Matrix | None = None,
    ) -> "Field":
        """Sample a function of rows of points. Two samples a side are exact for a linear one.

        The grid also passes `through` given points, so that no island around one is too small to show.
        """
        xs, ys = (np.linspace(low, high, resolution) for low, high in limits)
        if through is not None:
            through = through[((through > limits[:, 0]) & (through < limits[:, 1])).all(axis=1)]
            xs, ys = np.union1d(xs, through[:, 0]), np.union1d(ys, through[:, 1])
        return cls(xs, ys, np.reshape(function(grid_points(xs, ys)), (len(ys), len(xs))))

    @classmethod
    def several(cls, function: Callable[[Matrix], Matrix], limits: Limits, resolution: int) -> list["Field"]:
        """One field for each column of a function's values."""
        xs, ys = (np.linspace(low, high, resolution) for low, high in limits)
        return [cls(xs, ys, column.reshape(resolution, -1)) for column in function(grid_points(xs, ys)).T]

    def level(self, value: float) -> Matrix:
        """The curve on which the function has this value, with a row of NaN between its pieces."""
        return joined(self._contours.lines(value))

    def fill(self, ax: Axes, low: float, high: float, colour: Any, part: str, **options: Any) -> None:
        """Colour the region where low < value ≤ high."""
        outlines, codes = self._contours.filled(low, high)
        if outlines:
            path = Path(np.concatenate(outlines), np.concatenate(codes))
            patch = PathPatch(path, **{"facecolor": colour, "linewidth": 0, "zorder": 0.2, **options})
            tag(ax.add_artist(patch), part).set_in_layout(False)


def grid_points(xs: Vector, ys: Vector) -> Matrix:
    """Every (x, y), with x changing fastest."""
    return np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def joined(pieces: Any) -> Matrix:
    """Several lines as one, with a row of NaN between them."""
    return np.concatenate([np.empty((0, 2)), *(rows for piece in pieces for rows in (piece, _BREAK))])[:-1]


def plane_segment(w: Any, b: float, limits: Limits) -> Matrix:
    """The two ends of the line wᵀx + b = 0 within the limits, the higher first. Empty if it misses."""
    ends = Field.of(lambda Z: Z @ np.asarray(w) + b, limits, 2).level(0)
    return ends[np.argsort(-ends[:, 1], kind="stable")]
