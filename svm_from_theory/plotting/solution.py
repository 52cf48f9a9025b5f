"""The picture of a solution: regions, boundary, margins, support vectors, slacks and w."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svm_from_theory._arrays import as_choice, as_count, as_number
from svm_from_theory._numerics.points import is_sparse
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.plotting import canvas, views
from svm_from_theory.plotting.fields import RESOLUTION
from svm_from_theory.plotting.lettering import notated
from svm_from_theory.plotting.points import crowding, draw_classes, draw_support, number_classes
from svm_from_theory.solution import Solution

_VIEWS = ("auto", "values")


@notated
def plot_solution(
    solution: Solution,
    ax: Axes | None = None,
    *,
    view: str = "auto",
    regions: bool = True,
    margins: bool = True,
    support: bool = True,
    slacks: bool = True,
    w: bool = True,
    legend: bool = True,
    class_names: Sequence[Any] | None = None,
    feature_names: Sequence[Any] | None = None,
    limits: Any = None,
    scales: str = "auto",
    size: float | None = None,
    resolution: int = RESOLUTION,
) -> Axes:
    """Draw a classifier with its data, and return the axes.

    The view follows the data. One feature gives the graph of f, two give the plane, and three give
    space. With more, a linear machine is projected on a plane that contains w, which keeps every
    distance to the boundary. Any other machine, one on sparse points, and any with `view="values"`,
    is shown by each point's value of f.

    The flags switch parts off. Slacks are drawn where they are straight segments: for a linear machine
    in the plane, of length ξ/‖w‖, and on the graph of f. The arrow shows the direction of w, not its length.
    `class_names` names −1 and then +1. `size` scales the markers, and `resolution` is the number of
    samples of a curved f along each side.

    `scales` is "equal", "fill" (stretch each axis to the frame), or "auto": equal unless one range is over
    three times another. Only equal scales show right angles, so only they get the arrow.
    """
    solution = as_solution(solution)
    as_choice(view, "view", _VIEWS)
    problem = solution.problem
    classes, names = number_classes(problem.y, len(problem), class_names)
    size = crowding(len(problem)) if size is None else as_number(size, "size", above=0)
    features = problem.X.shape[1] if problem.X.ndim == 2 and problem.X.dtype.kind == "f" else 0
    titles = canvas.coordinate_names(feature_names, features) if features else []
    wanted = views.Options(
        regions,
        margins,
        slacks,
        w,
        titles,
        limits,
        canvas.as_scales(scales),
        as_count(resolution, "resolution", 2),
    )

    draw = views.values if view == "values" else _view_for(solution, features, ax)
    ax = canvas.axes_or_new(ax, solid=draw is views.space)
    positions, lines = draw(ax, solution, wanted)
    entries = draw_classes(ax, positions, classes, names, size)
    if draw is views.values:
        ax.set_yticks([1, -1], names)
        entries = []
    if support:
        entries += draw_support(ax, positions, solution.kinds, size)
    if np.isinf(solution.margin):
        canvas.remark(ax, f"$w = 0$, so $f = {canvas.number(views.constant(solution))}$ everywhere")
    if legend and entries + lines:
        canvas.key(ax, entries + lines)
    return ax


def as_solution(solution: Any) -> Solution:
    """The solution of a two-class problem. One in fractions gives its float form."""
    solution = getattr(solution, "solution", solution)
    if not isinstance(solution, Solution):
        raise InvalidInputError(
            f"This plot needs a Solution, but got {type(solution).__name__}. Pass solve(problem), "
            "or use plot_points for data alone and plot_classes for any other classifier."
        )
    return solution


def _view_for(solution: Solution, features: int, ax: Axes | None) -> views.View:
    if features in (1, 2):
        return views.graph if features == 1 else views.plane
    if features == 3 and (ax is None or canvas.is_solid(ax)):
        return views.space
    has_plane = solution.problem.is_linear and not is_sparse(solution.problem.X)
    return views.projection if has_plane and np.isfinite(solution.margin) else views.values
