"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from svm_from_theory.exercises.exercise import marks_text
from svm_from_theory.exercises.typeset.writers import one_line


def _cell(value: str | float) -> str:
    if not isinstance(value, str):
        return marks_text(value)
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[str | float]]) -> str:
    """Text that would be run as a formula gets an apostrophe. The byte-order mark tells Excel it is UTF-8.

    >>> csv_text([["=1+1", 2.5]])
    "\\ufeff'=1+1,2.5\\r\\n"
    """
    # A spreadsheet that expects semicolons must not find the start of a cell after one.
    text = io.StringIO()
    for row in rows:
        cells = [_cell(value) for value in row]
        csv.writer(text, quoting=csv.QUOTE_ALL if ";" in "".join(cells) else csv.QUOTE_MINIMAL).writerow(
            cells
        )
    return "\ufeff" + text.getvalue()
