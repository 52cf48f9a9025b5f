"""One way for every result to show itself, in a console and in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np

Rows = Sequence[tuple[str, Any]]


def show(value: Any, most: int = 8) -> str:
    """A short ASCII form of a number, a sequence of them, or anything else."""
    if isinstance(value, float | np.floating):
        return f"{value + 0.0:.6g}"
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        rest = f", ... ({len(value)} in all)" if len(value) > most else ""
        return "[" + ", ".join(show(item, most) for item in value[:most]) + rest + "]"
    return str(value)


def text_table(rows: Iterable[Sequence[Any]], indent: str = "") -> str:
    """Left-aligned columns, two spaces apart."""
    cells = [[show(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join((indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells)


def html_table(rows: Iterable[Sequence[Any]], caption: str = "") -> str:
    """The same table as HTML. Every cell is escaped, so users' text stays text."""
    left = ' style="text-align:left"'
    body = "".join(
        "<tr>" + "".join(f"<td{left}>{escape(show(cell))}</td>" for cell in row) + "</tr>" for row in rows
    )
    title = f'<caption style="caption-side:top;text-align:left"><b>{escape(caption)}</b></caption>'
    return f"<table>{title if caption else ''}{body}</table>"


class Report:
    """A result that supplies a headline and (name, value) rows, and gets `str` and HTML from them."""

    def _headline(self) -> str:
        return type(self).__name__

    def _rows(self) -> Rows:
        return ()

    def __repr__(self) -> str:
        return f"<{self._headline()}>"

    def __str__(self) -> str:
        return "\n".join(filter(None, [self._headline(), text_table(self._rows(), "  ")]))

    def _repr_html_(self) -> str:
        return html_table(self._rows(), self._headline())


def headline_of(report: Any) -> str:
    """The first line of a result, for a larger one that quotes it."""
    return report._headline()


def rows_of(report: Any) -> Rows:
    """The rest of it."""
    return report._rows()
