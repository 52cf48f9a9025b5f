"""Points and lines on squared paper, for a student to draw on.

A class of 300 needs thousands of these, and LaTeX sheets should stand alone. So they are written
directly as SVG and TikZ, in black and white for the photocopier.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from svm_from_theory.errors import InvalidInputError

# A shape is its name and its numbers, in millimetres with y upwards. Text adds a string.
_Shape: TypeAlias = tuple[str, tuple[float, ...], str]
_SIZE = 58.0
_BORDER = 6.0
# name → (grey, width in mm, dashed)
_PENS = {
    "grid": (0.85, 0.15, False),
    "axis": (0.45, 0.25, False),
    "line": (0, 0.45, False),
    "dashed": (0, 0.3, True),
}
# name → (radius in mm, fill)
_DOTS = {
    "positive": (1.1, "black"),
    "negative": (1.1, "white"),
    "plain": (1.1, "gray"),
    "ring": (2.0, "none"),
}


@dataclass(frozen=True)
class Sketch:
    """Numbered `points` in the plane: filled for the label +1, hollow for −1, grey without `labels`.

    Each of `lines` and `dashed` is (w₁, w₂, b) for w·x + b = 0. `rings` are the places to circle.
    """

    points: Sequence[Sequence[Any]]
    labels: Sequence[int] = ()
    lines: Sequence[Sequence[Any]] = field(default=(), kw_only=True)
    dashed: Sequence[Sequence[Any]] = field(default=(), kw_only=True)
    rings: Sequence[Sequence[Any]] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        for name, length in (("points", 2), ("lines", 3), ("dashed", 3), ("rings", 2)):
            rows = tuple(tuple(map(float, row)) for row in getattr(self, name))
            if any(len(row) != length for row in rows) or (name == "points" and not rows):
                raise InvalidInputError(f"A sketch's {name} must be a list with {length} numbers for each.")
            vars(self)[name] = rows
        vars(self)["labels"] = tuple(map(int, self.labels))
        if len(self.labels) not in (0, len(self.points)):
            raise InvalidInputError("A sketch needs one label for each point, or no labels at all.")

    @property
    def caption(self) -> str:
        """The meaning of the symbols."""
        return "Filled points have the label +1, hollow points -1." if self.labels else ""

    def _layout(self) -> tuple[float, float, list[_Shape]]:
        """The width, the height and the shapes."""
        columns = list(zip(*self.points, strict=True))
        span = max(max(column) - min(column) for column in columns) or 1.0
        unit = 10.0 ** math.floor(math.log10(span / 1.4))
        step = 1.0 if 1 <= span <= 14 else next(unit * k for k in (1, 2, 5, 10) if span <= 14 * unit * k)
        (left, right), (bottom, top) = (
            (math.floor(min(column) / step) - 1, math.ceil(max(column) / step) + 1) for column in columns
        )
        cell = _SIZE / max(right - left, top - bottom, 7)
        width, height = (right - left) * cell, (top - bottom) * cell

        def place(x: float, y: float) -> tuple[float, float]:
            return (x / step - left) * cell, (y / step - bottom) * cell

        shapes: list[_Shape] = []
        every = 1 + max(len(f"{k * step:g}") for k in (left, right)) * 2 // math.ceil(cell + 0.5)
        for k in range(left, right + 1):
            x = (k - left) * cell
            shapes.append(("grid" if k else "axis", (x, 0, x, height), ""))
            shapes += [("tick", (x, -2.8), f"{k * step:g}")] * (k % every == 0)
        for k in range(bottom, top + 1):
            y = (k - bottom) * cell
            shapes += [("grid" if k else "axis", (0, y, width, y), ""), ("tick", (-3, y), f"{k * step:g}")]
        for pen, lines in (("line", self.lines), ("dashed", self.dashed)):
            for line in lines:
                if ends := sorted(_crossings(line, left * step, right * step, bottom * step, top * step)):
                    shapes.append((pen, (*place(*ends[0]), *place(*ends[-1])), ""))
        shapes += [("ring", place(*point), "") for point in self.rings]
        numbers: dict[tuple[float, float], list[str]] = {}
        for i, point in enumerate(self.points):
            dot = "plain" if not self.labels else "positive" if self.labels[i] > 0 else "negative"
            shapes.append((dot, place(*point), ""))
            numbers.setdefault(place(*point), []).append(str(i + 1))
        for at, names in numbers.items():
            shapes.append(("name", _clear_spot(at, len(",".join(names)), shapes), ",".join(names)))
        return width, height, shapes

    def svg(self) -> str:
        """The picture as an SVG element on a white ground."""
        width, height, shapes = self._layout()
        total_width, total_height = width + 1.5 * _BORDER, height + 1.5 * _BORDER
        box = f"{-_BORDER:g} {-_BORDER / 2:g} {total_width:.1f} {total_height:.1f}"
        elements = [f'<rect x="{-_BORDER:g}" y="{-_BORDER / 2:g}" width="100%" height="100%" fill="white"/>']
        for name, numbers, text in shapes:
            x, y = numbers[0], height - numbers[1]
            if name in _PENS:
                grey, thickness, dashed = _PENS[name]
                elements.append(
                    f'<path d="M{x:.2f} {y:.2f}L{numbers[2]:.2f} {height - numbers[3]:.2f}" '
                    f'stroke="#{f"{round(255 * grey):02x}" * 3}" stroke-width="{thickness}"'
                    + ' stroke-dasharray="1.5 1"' * dashed
                    + "/>"
                )
            elif name in _DOTS:
                radius, fill = _DOTS[name]
                style = f'fill="{fill}" stroke="black" stroke-width="0.3"'
                elements.append(f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius}" {style}/>')
            else:
                style = (
                    'font-size="3.6" font-weight="bold"' if name == "name" else 'font-size="3" fill="#555"'
                )
                elements.append(
                    f'<text x="{x:.2f}" y="{y + 1.1:.2f}" {style}>{text.replace("-", "&#8722;")}</text>'
                )
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" '
            f'width="{total_width:.1f}mm" height="{total_height:.1f}mm" '
            f'viewBox="{box}" font-family="Libertinus Serif, serif" text-anchor="middle" role="img">'
            f"<title>The points on squared paper. {self.caption}</title>{''.join(elements)}</svg>"
        )

    def tikz(self) -> str:
        """The picture as a TikZ environment."""
        lines = [r"\begin{tikzpicture}[x=1mm, y=1mm]"]
        for name, numbers, text in self._layout()[2]:
            at = f"({numbers[0]:.2f}, {numbers[1]:.2f})"
            if name in _PENS:
                grey, thickness, dashed = _PENS[name]
                style = f"black!{round(100 - 100 * grey)}, line width={thickness}mm" + ", dashed" * dashed
                lines.append(rf"\draw[{style}] {at} -- ({numbers[2]:.2f}, {numbers[3]:.2f});")
            elif name in _DOTS:
                lines.append(rf"\draw[fill={_DOTS[name][1]}] {at} circle ({_DOTS[name][0]});")
            elif name == "name":
                lines.append(rf"\node[font=\small\bfseries] at {at} {{{text}}};")
            else:
                lines.append(rf"\node[font=\scriptsize, black!67] at {at} {{${text}$}};")
        return "\n".join([*lines, r"\end{tikzpicture}"])


def _clear_spot(at: tuple[float, float], length: int, shapes: Sequence[_Shape]) -> tuple[float, float]:
    """The corner beside a point that is furthest from the lines, the other points and their numbers."""
    reach = 2.8 if ("ring", at, "") in shapes else 2.2

    def room(spot: tuple[float, float]) -> float:
        gaps = [2.5]
        for name, numbers, _ in shapes:
            if name in ("line", "dashed") and (size := math.dist(numbers[:2], numbers[2:])):
                x0, y0, x1, y1 = numbers
                gaps.append(abs((x1 - x0) * (spot[1] - y0) - (y1 - y0) * (spot[0] - x0)) / size)
            elif name in (*_DOTS, "name") and numbers != at:
                gaps.append(math.dist(spot, numbers) - 2)
        return min(gaps)

    corners = ((1, 1), (-1, 1), (1, -1), (-1, -1))
    return max(
        ((at[0] + dx * (reach + 0.8 * (length - 1)), at[1] + dy * reach) for dx, dy in corners), key=room
    )


def _crossings(
    line: Sequence[float], left: float, right: float, bottom: float, top: float
) -> Iterator[tuple[float, float]]:
    """Where a line meets the frame."""
    w1, w2, b = line
    slack = 1e-9 * (right - left)
    for x in (left, right) if w2 else ():
        if bottom - slack <= (y := -(b + w1 * x) / w2) <= top + slack:
            yield x, y
    for y in (bottom, top) if w1 else ():
        if left - slack <= (x := -(b + w2 * y) / w1) <= right + slack:
            yield x, y
