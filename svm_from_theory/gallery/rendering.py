"""Making the named figures, showing them in a notebook, and writing them to files."""

import base64
import io
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from svm_from_theory import plotting
from svm_from_theory._arrays import as_choice, as_count
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.gallery.own import Points
from svm_from_theory.gallery.registry import ENTRIES, Entry, find
from svm_from_theory.io.files.atomic import PathLike
from svm_from_theory.notation.setting import NotationLike, use
from svm_from_theory.plotting.lettering import in_words, lettering
from svm_from_theory.plotting.saving import FORMATS, freeze_layout
from svm_from_theory.plotting.styles import Style

_NOTEBOOK_WIDTH = 1400


class _Slide(Figure):
    """A figure that shows itself in a notebook, with alt text, although pyplot does not know of it."""

    caption = ""

    def _repr_html_(self) -> str:
        stream = io.BytesIO()
        self.savefig(
            stream, format="png", dpi=_NOTEBOOK_WIDTH / self.get_figwidth(), metadata={"Software": None}
        )
        source = "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
        return f'<img src="{source}" alt="{escape(self.caption)}" width="700" style="max-width:100%">'


def names(*, animations: bool | None = None, own_points: bool = False) -> tuple[str, ...]:
    """Every name, in the order of a course. `animations=False` or `True` keeps only one kind.

    With `own_points`, only those that can be drawn on your `Points`.
    """
    entries = (entry for entry in ENTRIES.values() if entry.takes_points or not own_points)
    return tuple(entry.name for entry in entries if animations in (None, entry.moves))


def title(name: str) -> str:
    """A few words for a heading."""
    return in_words(find(name).title)


def caption(name: str, *, notation: NotationLike = None, points: Points | None = None) -> str:
    """What the figure shows, in words that also serve as its alt text.

    A caption tells what happens on the gallery's points, so on your own it is only the title.
    """
    with use(notation):
        return f"{title(name)}, on {len(points.y)} points." if points else in_words(find(name).caption)


def require_points_fit(name: str, points: Points | None) -> dict[str, Points]:
    """The arguments that pass the points to a figure, if there are any and it takes them."""
    if points is None:
        return {}
    if not isinstance(points, Points):
        raise InvalidInputError(f"points must be gallery.Points(X, y), but got {type(points).__name__}.")
    if not find(name).takes_points:
        raise InvalidInputError(
            f"{find(name).name!a} cannot be drawn on your own points. These can: "
            f"{', '.join(names(own_points=True))}."
        )
    return {"own": points}


def stages(name: str) -> int:
    """The number of slides over which the figure builds up. The last is the whole figure.

    >>> stages("maximum_margin")
    5
    """
    return len(find(name).reveals) + 1


def figure(
    name: str,
    *,
    style: Style = "slides",
    stage: int | None = None,
    notation: NotationLike = None,
    points: Points | None = None,
) -> Figure:
    """Compute and draw a figure, whole or at one `stage`, counted from 1.

    It shows itself in a notebook, and `plotting.save_figure` writes it.
    """
    entry = find(name)
    if entry.moves:
        raise InvalidInputError(f"{entry.name!a} is an animation. Use gallery.animation({entry.name!a}).")
    stage = stages(name) if stage is None else as_count(stage, "stage")
    if stage > stages(name):
        raise InvalidInputError(f"{entry.name!a} has stages 1 to {stages(name)}, but stage is {stage}.")
    own = require_points_fit(name, points)
    with plotting.style(style), use(notation):
        slide = _Slide(layout="compressed")
        slide.caption = caption(name, points=points)
        with lettering(slide):
            entry.make(slide, **own)
        freeze_layout(slide)
    _show_stage(slide, entry, stage)
    return slide


def animation(
    name: str, *, style: Style = "slides", notation: NotationLike = None, points: Points | None = None
) -> plotting.Animation:
    """Compute an animation. It plays in a notebook, and its `save` writes a GIF."""
    entry = find(name)
    if not entry.moves:
        raise InvalidInputError(f"{entry.name!a} is a still figure. Use gallery.figure({entry.name!a}).")
    own = require_points_fit(name, points)
    with plotting.style(style), use(notation):
        return replace(entry.make(**own), caption=caption(name, points=points))


def save(
    name: str,
    folder: PathLike,
    *,
    format: str = "svg",
    style: Style = "slides",
    staged: bool = False,
    notation: NotationLike = None,
    points: Points | None = None,
) -> list[Path]:
    """Write NAME.svg into the folder, which is made if need be, and return the paths written.

    `staged` adds NAME-1.svg, NAME-2.svg, … for a figure that has stages. An animation is always NAME.gif.
    """
    entry = find(name)
    as_choice(format, "format", FORMATS)
    require_points_fit(name, points)
    with plotting.style(style), use(notation):
        folder = _made(folder)
        if entry.moves:
            return [animation(name, style=style, points=points).save(folder / f"{entry.name}.gif")]
        slide = figure(name, style=style, points=points)
        paths = [plotting.save_figure(slide, folder / f"{entry.name}.{format}")]
        for stage in range(1, stages(name) + 1) if staged and entry.reveals else ():
            _show_stage(slide, entry, stage)
            paths.append(plotting.save_figure(slide, folder / f"{entry.name}-{stage}.{format}"))
    return paths


def _made(folder: PathLike) -> Path:
    path = Path(folder).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInputError(
            f"Cannot make the folder {str(folder)!a}: {error.strerror}. Choose another place."
        ) from None
    return path


def _show_stage(slide: Figure, entry: Entry, stage: int) -> None:
    for number, selectors in enumerate(entry.reveals, 2):
        for artist in selected(slide, selectors):
            artist.set_visible(number <= stage)


def selected(slide: Figure, selectors: tuple[str, ...]) -> Iterator[Any]:
    """The artists named: "w" is a part, "1:w" is that part of panel 1, and "1:" is the whole panel."""
    for selector in selectors:
        panel, _, part = selector.rpartition(":")
        where = slide.axes[int(panel)] if panel else slide
        yield from plotting.parts(where, part) if part else [where]
