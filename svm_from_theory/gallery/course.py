"""The nine figures that every course needs. Each builds up in stages."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svm_from_theory import bounds, margins, plotting
from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.gallery.data import WIDE, blackboard, ellipse, name_classes, separable
from svm_from_theory.gallery.registry import entry
from svm_from_theory.kernels import Linear, Mapped, Polynomial
from svm_from_theory.plotting import canvas
from svm_from_theory.plotting.fields import joined, plane_segment
from svm_from_theory.plotting.geometry import draw_band, named_line
from svm_from_theory.plotting.points import dots, draw_signed, rings
from svm_from_theory.plotting.styles import Look
from svm_from_theory.problem import Problem
from svm_from_theory.solvers import solve

PLAIN: dict[str, Any] = {"margins": False, "support": False, "legend": False, "w": False}


@entry("Two classes and a new point", "query")
def two_classes(figure: Figure) -> None:
    """Points of two classes, discs and squares, and between them a new point whose class is unknown."""
    ax, look, query = figure.add_subplot(), Look.current(), (6.4, 3.2)
    plotting.plot_points(*separable(), ax, limits=WIDE, legend=False)
    name_classes(ax)
    dots(ax, query, "query", 2.3, marker="*", color=look.accent, linewidths=0)
    canvas.name(ax, "which class?", query, "query", color=look.accent, side=(0.3, -1), fontsize="large")


@entry("A plane, its normal and its offset", "w regions", "offset", "distance")
def plane_and_normal(figure: Figure) -> None:
    """The line f(x) = 0 with its normal w, which points to the side where f is positive. The line is
    |b|/‖w‖ from the origin, and a point x is |f(x)|/‖w‖ from the line."""
    plane = margins.Hyperplane([0.8, 1.0], -3.6)
    plotting.plot_hyperplane(plane, figure.add_subplot(), point=(5.6, 2.4), limits=[(-1.4, 8.2), (-0.9, 4.1)])


@entry("A feature space in which a line is enough", "1:", "1:boundary 1:regions", "0:boundary 0:regions")
def feature_space(figure: Figure) -> None:
    """On the left one class surrounds the other, and no line separates them. On the right the same points,
    with their coordinates squared, lie on two sides of a line. That line is the ellipse on the left."""
    X, y = ellipse()
    left, right = figure.subplots(1, 2)
    plotting.plot_solution(
        solve(Problem(X, y, Mapped(Linear(), np.square))), left, limits=[(-1.8, 1.8)] * 2, **PLAIN
    )
    plotting.plot_solution(solve(Problem(X**2, y)), right, limits=[(-0.15, 2.7)] * 2, **PLAIN)
    left.set_title("input space: $x$")
    right.set(title=r"feature space: $\varphi(x) = (x_1^2,\ x_2^2)$", xlabel="$x_1^2$", ylabel="$x_2^2$")


@entry("The lift into space", "1:", "1:boundary 1:sheet", "0:boundary 0:regions")
def lift(figure: Figure) -> None:
    """Two classes parted by an ellipse in the plane, and their images under (x₁², √2·x₁x₂, x₂²), where the
    ellipse lies in a flat plane that separates them."""
    X, y = ellipse(tilt=0.5)
    figure.set_layout_engine(None)
    left, right = (
        figure.add_axes((0.075, 0.14, 0.35, 0.72)),
        figure.add_axes((0.49, 0.05, 0.52, 0.92), projection="3d"),
    )
    plotting.plot_solution(
        solve(Problem(X, y, Polynomial(degree=2))), left, limits=[(-1.8, 1.8)] * 2, **PLAIN
    )
    plotting.parts(left, "boundary")[0].set_color(Look.current().accent)
    plotting.plot_lift(X, y, right)
    for ax, middle, text in [
        (left, 0.25, r"an ellipse in $\mathbb{R}^2$"),
        (right, 0.75, r"a plane in $\mathbb{R}^3$"),
    ]:
        ax.annotate(text, (middle, 0.88), xycoords=figure.transFigure, ha="center")


def _separating_lines(X: Matrix, y: Vector, count: int) -> list[margins.Hyperplane]:
    """Lines that separate the data, spread over every direction that can."""
    angles = np.linspace(-np.pi, np.pi, 721)
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    lows, highs = (X[y < 0] @ normals.T).max(axis=0), (X[y > 0] @ normals.T).min(axis=0)
    possible = np.flatnonzero(highs - lows > 0.45)
    chosen = possible[np.linspace(0, len(possible) - 1, count).round().astype(int)]
    shares = 0.15 + 0.7 * ((0.5 + 0.618 * np.arange(count)) % 1)
    offsets = lows[chosen] + shares * (highs - lows)[chosen]
    return [
        margins.Hyperplane(normal, -offset) for normal, offset in zip(normals[chosen], offsets, strict=True)
    ]


@entry("Many lines separate the data", "0:separators", "1: 2:", "3:")
def many_separators(figure: Figure) -> None:
    """The same points four times: with many lines that separate them, with two poor lines that pass close to
    a point, and with the best line, which has the widest empty band around it."""
    (X, y), look = separable(), Look.current()
    lines, best = _separating_lines(X, y, 13), solve(Problem(X, y))
    many, *others = figure.subplots(2, 2).flat
    for ax in (many, *others):
        canvas.frame(ax, WIDE)
        canvas.bare(ax)
        draw_signed(ax, X, y, 0.8)
    segments = joined(plane_segment(plane.w, plane.b, WIDE) for plane in lines)
    canvas.line(many, segments, "separators", weight=0.45, color=look.muted)
    many.set_title("many lines make no mistake")
    planes = [lines[1], lines[-2], margins.Hyperplane(best.w, best.bias)]
    for ax, plane, word in zip(others, planes, ("poor", "poor", "best"), strict=True):
        margin = margins.geometric_margin(plane, X, y)
        draw_band(ax, plane, margin, WIDE)
        canvas.line(ax, plane_segment(plane.w, plane.b, WIDE), "boundary")
        ax.set_title(f"{word}: margin {margin:.2f}")


@entry("Shattering", "boundary regions 9:", "8:", "8:witness 8:hulls")
def shattering(figure: Figure) -> None:
    """Three points in all eight labellings, each of which a linear classifier gets right. Beside them, four
    points labelled so that the segments that join equal labels cross, which no line can separate."""
    three = np.array([(-0.87, -0.6), (0.87, -0.6), (0, 0.9)])
    four = np.array([(-1, -0.8), (0.8, -1), (1, 0.9), (-0.8, 1)])
    figure.set_layout_engine(None)
    grid = figure.add_gridspec(3, 3, left=0.02, right=0.56, bottom=0.025, top=0.975, wspace=0.06, hspace=0.06)
    shattered, failed = bounds.shatter(three), bounds.shatter(four)
    for number, labelling in enumerate(shattered.labellings):
        ax = figure.add_subplot(grid[divmod(number + (number > 3), 3)])
        plotting.plot_labelling(three, labelling, ax, limits=[(-1.5, 1.5), (-1.35, 1.65)])
    ax = plotting.plot_labelling(
        four, failed.failure, figure.add_axes((0.62, 0.12, 0.36, 0.7)), limits=[(-1.5, 1.5)] * 2
    )
    ax.set_title(f"four points:\n{failed.count} of {failed.total} labellings")
    ax.set_xlabel("no line separates this one")
    centre = figure.add_subplot(grid[1, 1])
    centre.text(
        0.5,
        0.5,
        f"three points:\n{shattered.count} of {shattered.total}\nlabellings",
        ha="center",
        va="center",
    )
    centre.set_axis_off()


@entry("Structural risk minimisation", "confidence", "bound best", "expected_risk")
def structural_risk(figure: Figure) -> None:
    """Polynomial machines of rising degree, trained on one sample. The empirical risk falls, the confidence
    term rises, and their sum, which bounds the true risk, is least in between."""
    # Clouds in a chequered pattern. It takes a cubic to part all six.
    means = np.repeat([(-1, 0.5), (0, -0.5), (1, 0.5)], [3, 3, 2], axis=0)
    distribution = bounds.GaussianMixture(means, means * (1, -1), sigma=0.3)
    X, y = distribution.sample(500, seed=0)
    result = bounds.structural_risk_minimisation(X, y, degrees=range(1, 7), C=10.0, distribution=distribution)
    plotting.plot_structural_risk(result, figure.add_subplot())


@entry("The optimal separator", "separators", "boundary band", "support")
def optimal_separator(figure: Figure) -> None:
    """Among the many lines that separate two classes, the one that stays farthest from the nearest points.
    The band around it is empty, and three circled points touch its edges."""
    (X, y), look, ax = separable(), Look.current(), blackboard(figure)
    solution = solve(Problem(X, y))
    segments = joined(plane_segment(plane.w, plane.b, WIDE) for plane in _separating_lines(X, y, 13)[1::2])
    canvas.line(ax, segments, "separators", weight=0.4, color=look.faint)
    draw_signed(ax, X, y)
    draw_band(ax, margins.Hyperplane(solution.w, solution.bias), solution.margin, WIDE)
    named_line(ax, solution.w, solution.bias, WIDE, "optimal", "boundary", weight=1.4)
    rings(ax, X[solution.support], "support")
    canvas.name(ax, "nearest point", X[solution.support], "support", tied=True)
    name_classes(ax)


@entry("The maximum-margin classifier", "boundary regions w", "margins", "support distances", "width")
def maximum_margin(figure: Figure) -> None:
    """Two classes on either side of the boundary f = 0. The dashed margin planes H₁ and H₂ pass through the
    circled support vectors, at equal distances d₊ and d₋ from the boundary, and are 2/‖w‖ apart."""
    ax = plotting.plot_margin(solve(Problem(*separable())), figure.add_subplot(), limits=WIDE)
    canvas.bare(ax)
    name_classes(ax, negative=(0.9, 5.2))
    canvas.name(ax, r"$f(x) = w^\mathrm{T} x + b$", (1.25, 0.6), "boundary", side=(0, -1))
