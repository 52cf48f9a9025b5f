"""What all plots share: their axes and frame, named parts, arrows, remarks and the legend."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from svm_from_theory._arrays import Matrix, Vector, as_choice, as_floats
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.plotting.labels import Label, label
from svm_from_theory.plotting.styles import Look

# One (low, high) row for each coordinate.
Limits: TypeAlias = Matrix
AnyArtist = TypeVar("AnyArtist", bound=Artist)

SCALES = ("auto", "equal", "fill")
# Past these ratios between the features' ranges, equal scales would waste most of the frame, and would
# flatten the data into a line.
_WASTEFUL, _FLAT = 3.0, 25.0
# At equal scales, the least share of the longest side that the others get.
_THINNEST = 0.55
_DISTORTED = "unequal scales distort angles"


def axes_or_new(ax: Axes | None, *, solid: bool = False) -> Any:
    """The caller's axes, or those of a new pyplot figure. `solid` asks for three dimensions."""
    if ax is None:
        import matplotlib.pyplot as plt

        return plt.figure(layout="compressed").add_subplot(projection="3d" if solid else None)
    if not isinstance(ax, Axes):
        raise InvalidInputError(
            f"ax must be one matplotlib Axes, but it is of type {type(ax).__name__}. "
            "Pass an item of plt.subplots(), or leave it out."
        )
    if is_solid(ax) != solid:
        remedy = 'Make them with add_subplot(projection="3d").' if solid else "Pass ordinary axes."
        raise InvalidInputError(f"This plot needs {3 if solid else 2}-D axes. {remedy}")
    return ax


def is_solid(ax: Any) -> bool:
    """Whether the axes have three dimensions."""
    return getattr(ax, "name", "") == "3d"


def tag(artist: AnyArtist, part: str) -> AnyArtist:
    """Name what an artist shows, so that `parts` finds it. The name becomes its id in an SVG file."""
    owner = vars(artist.figure.figure) if artist.figure else {}
    owner["_parts_named"] = owner.get("_parts_named", 0) + 1
    artist.set_gid(f"{part}-{owner['_parts_named']}")
    return artist


def parts(where: Axes | Figure, name: str) -> list[Any]:
    """The artists that show one part of a plot, such as "boundary" or "support", to restyle or hide.

    A name also finds its subdivisions: "support" finds "support.on_margin".
    """
    return where.findobj(lambda artist: (artist.get_gid() or "").startswith((f"{name}-", f"{name}.")))


def plain(text: Any) -> str:
    """A user's text, which matplotlib must not read as mathematics."""
    return str(text).replace("$", r"\$")


def number(value: float, digits: int = 3) -> str:
    """A number for use between dollar signs.

    >>> number(0.12345), number(1e-7), number(float("inf"))
    ('0.123', '10^{-7}', '\\\\infty')
    """
    if np.isinf(value):
        return r"\infty" if value > 0 else r"-\infty"
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if not exponent or 0 < int(exponent) < 4:
        return f"{float(f'{value + 0.0:.{digits}g}'):.12g}"
    return ("" if mantissa == "1" else rf"{mantissa}\times") + f"10^{{{int(exponent)}}}"


def as_scales(scales: Any) -> str:
    """One of `SCALES`."""
    return as_choice(scales, "scales", SCALES)


def _are_within(spans: Vector, ratio: float) -> bool:
    return bool(np.all((spans == 0) | (spans * ratio >= spans.max())))


def is_thin(X: Matrix) -> bool:
    """Whether a plot that keeps equal scales for its angles leaves most of its frame empty."""
    return scales_for_angles(X, "auto") == "equal" and not _are_within(np.ptp(X, axis=0), _WASTEFUL)


def scales_for_angles(X: Matrix, scales: str) -> str:
    """What "auto" means where a right angle or a distance is the point: equal, if anything can be seen."""
    if as_scales(scales) != "auto":
        return scales
    return "equal" if _are_within(np.ptp(X, axis=0), _FLAT) else "fill"


def limits_around(X: Matrix, limits: Any = None, *, pad: float = 0.12, scales: str = "auto") -> Limits:
    """The caller's limits, checked, or a box around the points. At equal scales neither is left very thin."""
    as_scales(scales)
    if limits is not None:
        box = as_floats(limits, "limits")
        box = box.reshape(-1, 2) if box.size == 2 * X.shape[1] else np.zeros((1, 2))
        if not (np.isfinite(box).all() and np.all(box[:, 0] < box[:, 1])):
            where = "the horizontal axis" if X.shape[1] == 1 else f"each of {X.shape[1]} coordinates"
            example = (-3, 3) if X.shape[1] == 1 else [(-3, 3)] * X.shape[1]
            raise InvalidInputError(
                f"limits must hold a finite (low, high) with low < high for {where}, such as {example}."
            )
        spans = np.ptp(box, axis=1)
        if scales == "equal" and not _are_within(spans, _WASTEFUL):
            return box + np.outer(np.maximum(_THINNEST * spans.max() - spans, 0), [-0.5, 0.5])
        return box
    centre, spans = (X.min(axis=0) + X.max(axis=0)) / 2, np.ptp(X, axis=0)
    longest = spans.max() or max(np.abs(centre).max(), 1.0)
    if scales == "equal" or (scales == "auto" and _are_within(spans, _WASTEFUL)):
        spans = np.maximum(spans, _THINNEST * longest) + 2 * pad * longest
    else:
        spans = np.where(spans > 0, spans, longest) * (1 + 2 * pad)
    return np.column_stack([centre - spans / 2, centre + spans / 2])


def frame(
    ax: Any, limits: Limits, names: Sequence[str] | None = None, *, scales: str = "auto", angles: bool = True
) -> bool:
    """Set the limits and name the coordinates. Returns whether the scales are equal.

    A plot that shows `angles` says so when they are not.
    """
    spans = limits[:, 1] - limits[:, 0]
    equal = scales == "equal" or (scales == "auto" and _are_within(spans, _WASTEFUL))
    names = names or coordinate_names(None, len(limits))
    for letter, ends, name in zip("xyz", limits, names, strict=False):
        ax.set(**{f"{letter}lim": tuple(ends), f"{letter}label": name})
        getattr(ax, f"{letter}axis").set_major_locator(
            MaxNLocator(4 if is_solid(ax) else 6, steps=[1, 2, 5, 10])
        )
    if is_solid(ax):
        look = Look.current()
        for axis, (low, high) in zip((ax.xaxis, ax.yaxis, ax.zaxis), limits, strict=True):
            # Ticks at the very ends would run into those of the next axis.
            ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
            axis.set_ticks([tick for tick in ticks if 0.04 < (tick - low) / (high - low) < 0.96])
        # No layout engine makes room for slanted words.
        wordy = not all(text.startswith("$") for text in names)
        ax.set_box_aspect(spans if equal else None, zoom=0.72 if wordy else 0.88)
        for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
            axis.set_pane_color(look.paper, 0.0)
            axis.labelpad = 0.45 * look.font
            if wordy:
                axis.label.set_fontsize("small")
            else:  # Symbols stay upright, and words follow their axis.
                axis.set_rotate_label(False)
                axis.label.set_rotation(0)
        ax.patch.set_alpha(0)
        ax.tick_params(pad=0)
    elif equal:
        ax.set_aspect("equal", adjustable="box")
    else:
        ax.set_aspect("auto")
        if angles and _DISTORTED not in ax.get_title("right"):
            remark(ax, _DISTORTED)
    return equal


def coordinate_names(names: Iterable[Any] | None, count: int) -> list[str]:
    """The user's feature names as plain text, or x₁, x₂, …"""
    if names is None:
        return [f"$x_{{{i + 1}}}$" for i in range(count)] if count > 1 else ["$x$"]
    texts = [plain(name) for name in names]
    if len(texts) != count:
        raise InvalidInputError(f"There are {count} features but {len(texts)} feature_names. Give one each.")
    return texts


def bare(ax: Axes, *, box: bool = True) -> None:
    """Drop the ticks and axis names, for a picture whose coordinates do not matter."""
    ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
    for spine in ax.spines.values():
        spine.set(visible=box, color=Look.current().faint)


def line(ax: Any, vertices: Any, part: str, *, weight: float = 1.0, **options: Any) -> Line2D:
    """A line through rows of coordinates. `weight` is its width as a multiple of the style's."""
    look = Look.current()
    options = {"color": look.ink, "linestyle": "-", "marker": "", "zorder": 2, **options}
    [artist] = ax.plot(*np.asarray(vertices, dtype=float).T, linewidth=weight * look.line, **options)
    return tag(artist, part)


def arrow(
    ax: Axes, start: Any, end: Any, part: str, *, both: bool = False, weight: float = 1.0, **options: Any
) -> FancyArrowPatch:
    """An arrow whose tip is exactly at `end`. With `both` it is a dimension line."""
    look = Look.current()
    patch = FancyArrowPatch(
        tuple(start),
        tuple(end),
        arrowstyle=("<|-|>" if both else "-|>") + ",head_length=0.5,head_width=0.19",
        mutation_scale=look.marker * (1.1 + 0.8 * weight),
        linewidth=weight * look.line,
        **{"color": look.accent, "zorder": 6, "shrinkA": 0, "shrinkB": 0, "joinstyle": "miter", **options},
    )
    ax.add_artist(patch)
    return tag(patch, part)


def right_angle(ax: Axes, corner: Any, normal: Any, size: float, part: str, **options: Any) -> Line2D:
    """The small square between `normal` and the line through `corner` that is perpendicular to it."""
    u = size * np.asarray(normal) / np.hypot(*normal)
    v = np.array([-u[1], u[0]])
    return line(ax, corner + np.array([u, u + v, v]), part, weight=0.45, **options)


def name(ax: Axes, text: str, at: Any, part: str, **options: Any) -> Label:
    """A self-placing label that belongs to a part."""
    return tag(label(ax, text, at, **options), f"{part}.label")


def name_line(artist: Line2D, text: str, at: Any, **options: Any) -> Label:
    """The label of a line, in its colour and as one of its part. `at` holds places on it, best first."""
    part = (artist.get_gid() or "").rpartition("-")[0]
    made = name(artist.axes, text, at, part, **{"color": artist.get_color(), **options})  # type: ignore[arg-type]
    made.owner = artist
    return made


def remark(ax: Any, text: str) -> None:
    """A line of small print above the axes, for what a viewer must know to read them."""
    ax.set_title("\n".join(filter(None, [ax.get_title("right"), text])), loc="right", fontsize="small")


def key_below(figure: Figure, entries: Sequence[tuple[Any, str]], **options: Any) -> None:
    """One legend in a row, for all the panels of a figure that has a layout engine."""
    handles, texts = zip(*entries, strict=True)
    spacing = {"handletextpad": 0.2, "columnspacing": 0.9, "handlelength": 1.6, "fontsize": "small"}
    figure.legend(handles, texts, loc="outside lower center", ncols=len(texts), **spacing, **options)


def key(ax: Any, entries: Sequence[tuple[Any, str]], **options: Any) -> None:
    """A legend. It goes beside the axes if the figure's layout makes room there, and else inside."""
    beside = ax.figure.figure.get_layout_engine() is not None
    offset = 1.12 if is_solid(ax) else 1.01
    place: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (offset, 0.5), "frameon": False}
    if "loc" in options:
        place = {}
    elif not beside:
        place = {
            "loc": "best",
            "frameon": True,
            "framealpha": 0.7,
            "fontsize": "xx-small",
            "labelspacing": 0.4,
        }
    handles, texts = zip(*entries, strict=True)
    # Markers that are small to suit a crowd must still be told apart here.
    sizes = [
        np.sqrt(handle.get_sizes()[0]) for handle in handles if len(getattr(handle, "get_sizes", list)())
    ]
    wanted = Look.current().marker * (0.85 if beside or not place else 0.5)
    place["markerscale"] = min(wanted / min(sizes, default=wanted), 2.2 * wanted / max(sizes, default=wanted))
    options = {"handletextpad": 0.5, "handlelength": 1.7, "labelspacing": 0.75, **place, **options}
    ax.legend(handles, texts, **options).set_zorder(9)
