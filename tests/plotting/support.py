"""Reading back what a figure really draws."""

from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from svm_from_theory import plotting
from svm_from_theory.plotting.labels import Label, drawn_lines, drawn_markers, text_box


def new_axes(**options):
    return Figure(layout="compressed").add_subplot(**options)


def artists(where, part):
    """A part's artists without its labels and its right-angle marks."""
    return [a for a in plotting.parts(where, part) if not any(s in a.get_gid() for s in (".label", ".angle"))]


def vertices(where, part):
    """The finite vertices of a part's lines, in data coordinates."""
    rows = [
        np.transpose(line.get_data_3d()) if hasattr(line, "get_data_3d") else line.get_xydata()
        for line in artists(where, part)
        if hasattr(line, "get_xydata")
    ]
    rows = np.concatenate(rows) if rows else np.empty((0, 2))
    return rows[np.isfinite(rows).all(axis=1)]


def centres(where, part):
    """The centres of a part's markers, as a set of tuples."""
    return {
        tuple(row)
        for a in artists(where, part)
        if hasattr(a, "get_offsets")
        for row in a.get_offsets().tolist()
    }


def as_set(X):
    return {tuple(row) for row in np.asarray(X).tolist()}


def arrow_ends(where, part):
    return [np.array(a._posA_posB) for a in artists(where, part) if hasattr(a, "_posA_posB")]


def words(where):
    return [text.get_text() for text in where.findobj(Text) if text.get_text()]


def pixels(figure):
    surface = FigureCanvasAgg(figure)
    surface.draw()
    return np.asarray(surface.buffer_rgba())[..., :3].astype(int)


def drawn_texts(figure):
    """Draw the figure, and return each text that was really drawn with its box in pixels."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[text] = text_box(text, renderer)

    Text.draw = record
    try:
        FigureCanvasAgg(figure).draw()
    finally:
        Text.draw = draw
    return found


def layout_faults(figure):
    """Texts that overlap or are cut off, and labels that cover a point or a line or leave their axes."""
    texts = drawn_texts(figure)
    faults = [
        f"{a.get_text()!r} overlaps {b.get_text()!r}"
        for a, b in combinations(texts, 2)
        if texts[a].padded(-0.5).overlaps(texts[b].padded(-0.5))
    ]
    for text, box in texts.items():
        frame = text.axes.bbox if isinstance(text, Label) else figure.bbox
        if (box.p0 < frame.p0 - 0.5).any() or (box.p1 > frame.p1 + 0.5).any():
            faults.append(f"{text.get_text()!r} is cut off")
        if isinstance(text, Label):
            faults += [f"{text.get_text()!r} covers {what}" for what in _covered(text.axes, box)]
        # Text that belongs to no panel must not stray into one.
        inside = {
            child for ax in figure.axes if ax.bbox.overlaps(box.padded(-1)) for child in ax.findobj(Text)
        }
        strays = [ax for ax in figure.axes if ax.name != "3d" and ax.bbox.overlaps(box.padded(-1))]
        if strays and text not in inside:
            faults.append(f"{text.get_text()!r} runs into another panel")
    return faults


def _covered(ax, box):
    for centres, radii in drawn_markers(ax):
        nearest = np.clip(centres, box.p0, box.p1)
        if (np.hypot(*(centres - nearest).T) < radii[:, 0]).any():
            yield "a point"
    for line in drawn_lines(ax):
        steps = np.linspace(line[:-1], line[1:], max(2, 2000 // max(len(line), 1))).reshape(-1, 2)
        if Bbox.count_contains(box, steps):
            yield "a line"
