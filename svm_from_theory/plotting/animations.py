"""Algorithms in motion, on your own data and in the style in force."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svm_from_theory import margins
from svm_from_theory._arrays import as_count, as_signed_labels
from svm_from_theory.kernels import Kernel
from svm_from_theory.notation import current
from svm_from_theory.plotting import canvas, views
from svm_from_theory.plotting.fields import Field
from svm_from_theory.plotting.film import Animation, film, wipe
from svm_from_theory.plotting.kernels import lifted_solutions
from svm_from_theory.plotting.path import as_path, path_end
from svm_from_theory.plotting.points import as_coordinates, crowding, dots, draw_signed, plot_points, rings
from svm_from_theory.plotting.smo import as_problem, draw_pair
from svm_from_theory.plotting.solution import plot_solution
from svm_from_theory.plotting.styles import Look
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers import smo
from svm_from_theory.solvers.path import SolutionPath

_RESOLUTION = 100


def animate_smo(
    problem: Problem,
    *,
    rule: str = "second_order",
    tol: float = 1e-2,
    frames: int = 40,
    feature_names: Sequence[Any] | None = None,
    scales: str = "auto",
) -> Animation:
    """SMO on points in the plane: the pair that moved, the boundary, and the dual rising to the optimum.

    If there are more steps than `frames`, later steps are skipped more than early ones.
    """
    X, look = as_coordinates(as_problem(problem).X, 2), Look.current()
    steps = list(smo.steps(problem, rule=rule, tol=tol))
    view: dict[str, Any] = {"feature_names": feature_names, "scales": scales}
    figure, left, right = two_panels(X, scales)
    numbers, duals = np.arange(len(steps) + 1), np.array([0, *(step.dual for step in steps)])
    right.set(xlim=(0, 1.05 * max(len(steps), 1)), ylim=(0, 1.1 * duals[-1] or 1), xlabel="step")
    right.set_ylabel(r"dual value $W(\alpha)$")
    right.xaxis.get_major_locator().set_params(integer=True, nbins=5)

    def draw(number: int) -> None:
        wipe(left, right)
        canvas.line(right, np.column_stack([numbers, duals])[: number + 1], "dual", color=look.accent)
        dots(right, [number, duals[number]], "dual.now", color=look.accent, clip_on=False)
        if number:
            step = steps[number - 1]
            plot_solution(Solution(problem, step.alpha, step.bias), left, **view, **_QUIET)
            draw_pair(left, X, step)
            left.set_title(f"step {number}: points {step.i + 1} and {step.j + 1}")
            right.set_title(f"gap ${canvas.number(max(step.gap, 0), 2)}$")
        else:
            plot_points(X, problem.y, left, legend=False, **view)
            left.set_title(r"start: $\alpha = 0$")
            right.set_title("")

    return film(figure, draw, [0, *thinned(len(steps), frames)], 0.6, "SMO moves two multipliers at a time.")


def animate_perceptron(
    X: Any,
    y: Any,
    kernel: Kernel | None = None,
    *,
    max_epochs: int = 200,
    frames: int = 40,
    feature_names: Sequence[Any] | None = None,
    scales: str = "auto",
) -> Animation:
    """The perceptron on points in the plane: each mistake is circled, and the boundary moves to mend it."""
    X, look = as_coordinates(X, 2), Look.current()
    y, box = as_signed_labels(y, len(X)), canvas.limits_around(X, scales=scales)
    steps = list(margins.perceptron_steps(X, y, kernel, max_epochs=max_epochs))
    figure = Figure(layout="compressed")
    ax = figure.add_subplot()

    def draw(number: int) -> None:
        step, resolution = steps[number - 1], 2 if kernel is None else _RESOLUTION
        wipe(ax)
        canvas.frame(ax, box, canvas.coordinate_names(feature_names, 2), scales=scales, angles=False)
        views.draw_levels(ax, Field.of(step.decision, box, resolution), margins=False)
        if number > 1:
            old = Field.of(steps[number - 2].decision, box, resolution).level(0)
            canvas.line(ax, old, "previous", color=look.muted, **views.MARGIN)
        draw_signed(ax, X, y)
        rings(ax, X[step.index], "mistake", 1.2 * crowding(len(X)), facecolors=look.colour(4))
        ending = ": none is left" if step.converged else ": stopped unfinished" * (number == len(steps))
        ax.set_title(f"after mistake {number}, in pass {step.epoch}{ending}")

    return film(figure, draw, thinned(len(steps), frames), 0.8, "The perceptron mends one mistake at a time.")


def animate_path(
    path: SolutionPath, *, frames: int = 30, feature_names: Sequence[Any] | None = None, scales: str = "auto"
) -> Animation:
    """The solution as C grows through all its breakpoints, beside its margin."""
    end, look = path_end(as_path(path)), Look.current()
    values = np.geomspace(
        min(path.C[0] if len(path.C) else end, end / 10), end, as_count(frames, "frames", 2)
    )
    solutions = [path.at(C) for C in values]
    top = current().margin_factor
    widths = np.array([top * solution.margin for solution in solutions])
    figure, left, right = two_panels(as_coordinates(path.problem.X, 2), scales)
    right.set(xscale="log", xlim=values[[0, -1]], xlabel="$C$", ylabel=rf"margin ${top}\,/\,\Vert w\Vert$")
    right.set_ylim(0, 1.1 * widths[np.isfinite(widths)].max(initial=1e-300))

    def draw(index: int) -> None:
        wipe(left, right)
        plot_solution(solutions[index], left, feature_names=feature_names, scales=scales, **_QUIET)
        left.set_title(f"{len(solutions[index].support)} support vectors")
        canvas.line(right, np.column_stack([values, widths]), "margin", color=look.accent)
        dots(right, [values[index], widths[index]], "margin.now", clip_on=False)
        right.set_title(f"$C = {canvas.number(values[index], 2)}$")

    return film(figure, draw, range(len(values)), 0.25, "The margin narrows as C grows.")


def animate_lift(X: Any, y: Any, *, C: float = math.inf, frames: int = 36) -> Animation:
    """Points rise from the plane to (x₁², √2·x₁x₂, x₂²), and the view turns until a plane parts them."""
    X = as_coordinates(X, 2)
    flat = lifted_solutions(X, y, C)[1]
    start, end = np.column_stack([X, np.zeros(len(X))]), flat.problem.X
    boxes = [canvas.limits_around(points, pad=0.06, scales="equal") for points in (start, end)]
    w = flat.w
    elevation, azimuth = views.along_plane(w, tilt=3) if np.any(w) else (20, -60)
    turn = (azimuth + 270) % 360 - 180
    figure = Figure(layout="compressed")
    ax: Any = figure.add_subplot(projection="3d", proj_type="ortho")

    def draw(time: float) -> None:
        rise, look_along = (
            0.5 - 0.5 * np.cos(np.pi * np.clip([time / 0.55, (time - 0.55) / 0.45], 0, 1))
        ).tolist()
        box = (1 - rise) * boxes[0] + rise * boxes[1]
        wipe(ax)
        canvas.frame(ax, box)
        ax.set(xticklabels=[], yticklabels=[], zticklabels=[], xlabel="", ylabel="", zlabel="")
        ax.set_box_aspect(np.ptp(box, axis=1), zoom=0.95)
        ax.computed_zorder = False
        ax.view_init(
            elev=80 - 45 * rise + look_along * (elevation - 35), azim=-90 + (rise + look_along) / 2 * turn
        )
        if rise == 1 and np.isfinite(flat.margin):
            views.draw_sheet(ax, w, flat.bias, box, "boundary", "")
        draw_signed(ax, (1 - rise) * start + rise * end, flat.problem.y)
        ax.set_title(r"$(x_1,\ x_2)\ \mapsto\ (x_1^2,\ \sqrt{2}\,x_1x_2,\ x_2^2)$")

    times = np.linspace(0, 1, as_count(frames, "frames", 2)).tolist()
    return film(figure, draw, times, 0.11, "Lifted into space, the classes lie on two sides of a plane.")


_QUIET: dict[str, Any] = {"legend": False, "w": False, "slacks": False, "resolution": _RESOLUTION}


def two_panels(X: Any, scales: str = "auto") -> tuple[Figure, Any, Any]:
    figure = Figure(layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(2, 1))
    width, height = np.ptp(canvas.limits_around(X, scales=scales), axis=1)
    # Equal scales leave the left panel low. Keep the right one level with it.
    if scales != "fill" and 0.5 < height / width < 0.8:
        right.set_box_aspect(2 * height / width)
    return figure, left, right


def thinned(count: int, frames: int) -> list[int]:
    """At most `frames` of the numbers 1 … count: always the last, and the early ones most densely."""
    frames = min(count, as_count(frames, "frames", 2))
    skipped = (count - frames) * np.linspace(0, 1, frames) ** 3
    return (np.arange(1, frames + 1) + np.round(skipped).astype(int)).tolist()
