"""Labels that find their own place: inside the axes, clear of points, lines and each other.

Places are chosen when the axes are drawn, because only then are the layout and the font known.
So the same code gives a clean figure in any style, at any size and on anyone's data.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from svm_from_theory._arrays import Matrix, Vector, as_floats
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.plotting.styles import Look

# Distances from an anchor, in font sizes. A label past `_LEADER` is tied to its anchor by a line.
_GAPS = np.array([0.3, 0.55, 0.85, 1.6, 2.4, 3.4, 5.0, 7.0])
_LEADER = 1.0
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_MOST_ANCHORS = 40
# The cost of covering one cell of the map. Moving a label one font size away costs 1.
_LINE, _MARKER, _TEXT = 1.5, 2.0, 200.0
# The matplotlib label of a line so faint that text may cover it.
BACKGROUND = "_background"


class Label(Annotation):
    """Text beside the best of its `anchors`, towards `side` if there is room."""

    def __init__(self, text: str, anchors: Matrix, side: Vector | None, tied: bool, **options: Any) -> None:
        look = Look.current()
        leader = {"arrowstyle": "-", "color": options.get("color", look.ink), "linewidth": 0.35 * look.line}
        leader.update(shrinkA=0, shrinkB=look.marker)
        options = {"ha": "center", "va": "center", "zorder": 8, **options}
        if "\n" in text:  # On one line a set spacing would hide the height of a fraction from its box.
            options.setdefault("linespacing", 1.15)
        super().__init__(text, tuple(anchors[0]), (0, 0), textcoords="offset points", arrowprops=leader)
        self.set(**options, in_layout=False, clip_on=False)
        self.set_annotation_clip(False)
        self.anchors, self.side, self.tied = anchors, side, tied
        # The line that the label names, if any. It keeps away from all others, so as not to seem theirs.
        self.owner: Line2D | None = None
        self.placed_for: tuple[float, ...] | None = None

    def draw(self, renderer: RendererBase) -> None:
        if isinstance(self.axes, Axes) and self.placed_for != _view(self.axes):
            _place_all(self.axes, renderer)
        super().draw(renderer)


def label(ax: Axes, text: str, at: Any, *, side: Any = None, tied: bool = False, **options: Any) -> Label:
    """Name a point (x, y), or a curve given as rows of points with the favourite place first.

    `side` is a direction on the page, such as (0, 1) for above. `tied` asks for a leader line even when
    the label could stand close. Other options go to matplotlib's Text.
    """
    anchors = np.atleast_2d(as_floats(at, "at"))
    if anchors.shape[1:] != (2,) or not (finite := np.isfinite(anchors).all(axis=1)).any():
        raise InvalidInputError("A label needs a place: give one finite point (x, y), or rows of them.")
    anchors = anchors[finite]
    direction = None if side is None else np.asarray(side, dtype=float) / np.hypot(*side)
    artist = Label(text, anchors, direction, tied, **options)
    ax.add_artist(artist)
    return artist


def along(start: Any, end: Any, count: int = 30) -> Matrix:
    """Anchors on a segment, with `start` as the favourite."""
    return np.linspace(np.asarray(start, dtype=float), np.asarray(end, dtype=float), count)


def text_box(text: Text, renderer: RendererBase | None = None) -> Bbox:
    """The box of the words alone, without an annotation's leader."""
    if isinstance(text, Annotation):
        text.update_positions(renderer)  # type: ignore[arg-type]
    return Text.get_window_extent(text, renderer)


def _view(ax: Axes) -> tuple[float, ...]:
    size = np.round(np.array(ax.bbox.size) * 72 / ax.figure.dpi, 1)
    return (*size, *ax.get_xlim(), *ax.get_ylim())


class _CostMap:
    """What it costs to cover each part of the axes, on a grid of cells. Coordinates are pixels."""

    def __init__(self, frame: Bbox, cell: float) -> None:
        self.origin, self.cell = frame.p0, cell
        self.shape = np.maximum(np.ceil(np.array(frame.size) / cell).astype(int), 1)
        self.costs = np.zeros(self.shape)

    def _cells(self, points: Matrix, up: bool = False) -> Any:
        cells = np.floor((points - self.origin) / self.cell) + up
        return np.clip(cells, 0, self.shape).astype(int)

    def add_boxes(self, low: Matrix, high: Matrix, cost: float) -> None:
        for (x0, y0), (x1, y1) in zip(self._cells(low), self._cells(high, up=True), strict=True):
            self.costs[x0:x1, y0:y1] = np.maximum(self.costs[x0:x1, y0:y1], cost)

    def add_line(self, vertices: Matrix) -> None:
        start, end = vertices[:-1], vertices[1:]
        drawn = np.isfinite(start + end).all(axis=1)
        start, step = start[drawn], (end - start)[drawn]
        counts = np.minimum(np.hypot(*step.T) / self.cell + 2, 4 * self.shape.max()).astype(int)
        segment = np.repeat(np.arange(len(start)), counts)
        share = (np.arange(len(segment)) - np.repeat(np.cumsum(counts) - counts, counts)) / counts[segment]
        cells = np.floor((start[segment] + share[:, None] * step[segment] - self.origin) / self.cell)
        x, y = cells[((cells >= 0) & (cells < self.shape)).all(axis=1)].astype(int).T
        self.costs[x, y] = np.maximum(self.costs[x, y], _LINE)

    def of_boxes(self, low: Matrix, high: Matrix) -> Vector:
        sums = np.pad(self.costs.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
        (x0, y0), (x1, y1) = self._cells(low).T, self._cells(high, up=True).T
        return sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0]

    def of_points(self, points: Matrix) -> Vector:
        cells = np.minimum(self._cells(points), self.shape - 1)
        return self.costs[cells[..., 0], cells[..., 1]]


def drawn_lines(ax: Axes, but: Line2D | None = None) -> Iterator[Matrix]:
    """Every line and arrow of the axes, as vertices in pixels."""
    for line in ax.lines:
        if line is not but and line.get_linestyle() != "None" and line.get_label() != BACKGROUND:
            yield line.get_transform().transform(line.get_xydata())
    for collection in ax.collections:
        if isinstance(collection, LineCollection):
            yield from (collection.get_transform().transform(part) for part in collection.get_segments())
    for patch in ax.patches:
        if isinstance(patch, FancyArrowPatch):
            yield from patch.get_path().to_polygons(patch.get_transform(), closed_only=False)  # type: ignore[misc]


def drawn_markers(ax: Axes) -> Iterator[tuple[Matrix, Matrix]]:
    """The centres and radii, in pixels, of every set of markers of the axes."""
    for collection in ax.collections:
        if isinstance(collection, PathCollection) and len(collection.get_sizes()):
            centres = collection.get_offset_transform().transform(np.asarray(collection.get_offsets()))
            yield centres, np.sqrt(collection.get_sizes())[:, None] * ax.figure.dpi / 144


def _place_all(ax: Axes, renderer: RendererBase) -> None:
    """Hidden artists count as obstacles, so that labels keep their places as a slide builds up."""
    labels = [text for text in ax.texts if isinstance(text, Label)]
    costs = _CostMap(ax.bbox, float(labels[0].get_fontsize()) * ax.figure.dpi / 72 / 8)
    for vertices in drawn_lines(ax):
        costs.add_line(vertices)
    for centres, radii in drawn_markers(ax):
        costs.add_boxes(centres - radii, centres + radii, _MARKER)
    fixed = [text_box(text, renderer) for text in ax.texts if not isinstance(text, Label)]
    fixed += [legend.get_window_extent(renderer)] if (legend := ax.get_legend()) else []
    for box in fixed:
        costs.add_boxes(box.p0[None], box.p1[None], _TEXT)
    # Labels with the least freedom choose first.
    for text in sorted(labels, key=lambda text: len(text.anchors) > 1):
        visible = text.get_visible()
        text.set_visible(True)
        _place(text, ax, costs, renderer)
        text.set_visible(visible)
        text.placed_for = _view(ax)


def _place(text: Label, ax: Axes, costs: _CostMap, renderer: RendererBase) -> None:
    em = float(text.get_fontsize()) * ax.figure.dpi / 72
    half = np.array(text_box(text, renderer).size) / 2
    pixels = ax.transData.transform(text.anchors)
    inside = np.flatnonzero(((pixels >= ax.bbox.p0 - 1) & (pixels <= ax.bbox.p1 + 1)).all(axis=1))
    usable = inside[:: len(inside) // _MOST_ANCHORS + 1] if len(inside) else np.array([0])
    grids = np.meshgrid(usable, _GAPS[_LEADER * text.tied < _GAPS], _ANGLES, indexing="ij")
    anchor, gap, angle = (grid.ravel() for grid in grids)
    direction = np.column_stack([np.cos(angle), np.sin(angle)])
    nearest = pixels[anchor] + em * gap[:, None] * direction
    centre = nearest + half * np.clip(1.5 * direction, -1, 1)

    low, high = centre - half - 0.16 * em, centre + half + 0.16 * em
    outside = np.maximum(ax.bbox.p0 + 0.25 * em - low, 0) + np.maximum(high + 0.25 * em - ax.bbox.p1, 0)
    tied = gap > _LEADER
    leaders = np.linspace(pixels[anchor] + 0.8 * em * direction, nearest, 12)
    cost = costs.of_boxes(low, high) + _TEXT * outside.sum(axis=1) + gap + tied
    # A label reads best with some air around it, and with a leader that crosses nothing.
    cost += 0.004 * np.minimum(costs.of_boxes(low - 0.5 * em, high + 0.5 * em), 300)
    cost += tied * np.minimum(costs.of_points(leaders), 20).sum(axis=0) * gap / 8
    cost += 1.5 * (anchor - usable[0]) / max(np.ptp(usable), 1)
    if text.owner is not None:
        others = _CostMap(ax.bbox, costs.cell)
        for vertices in drawn_lines(ax, but=text.owner):
            others.add_line(vertices)
        cost += 2.5 * (others.of_boxes(pixels[anchor] - 0.3 * em, pixels[anchor] + 0.3 * em) > 0)
        crossed = others.of_points(np.linspace(pixels[anchor], nearest, 24)).any(axis=0)
        cost += 4.0 * crossed + 2.0 * (others.of_boxes(low - 0.5 * em, high + 0.5 * em) > 0)
    if text.side is not None:
        cost += 1.5 * (1 - direction @ text.side)

    best = int(np.argmin(np.round(cost, 6)))
    text.xy = tuple(text.anchors[anchor[best]])
    text.xyann = tuple(np.round((centre[best] - pixels[anchor[best]]) * 72 / ax.figure.dpi, 2))
    if text.arrow_patch is not None:
        text.arrow_patch.set_visible(bool(tied[best]))
        if text.owner is not None:
            text.arrow_patch.shrinkB = 0
    costs.add_boxes(low[[best]], high[[best]], _TEXT)
    if tied[best]:
        costs.add_line(np.array([pixels[anchor[best]], nearest[best]]))
