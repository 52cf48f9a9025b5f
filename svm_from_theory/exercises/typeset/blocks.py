"""What a page is made of. A string is a paragraph with $…$ maths, and nothing else in it is markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.exercises.typeset.maths import parse
from svm_from_theory.exercises.typeset.sketch import Sketch


@dataclass(frozen=True)
class Table:
    """Rows of equal length, of which the first is the header. A cell is text with $…$ maths."""

    rows: Sequence[Sequence[Any]]

    def __post_init__(self) -> None:
        vars(self)["rows"] = tuple(tuple(map(str, row)) for row in self.rows)
        if len({len(row) for row in self.rows}) != 1:
            raise InvalidInputError("A table needs at least one row, and the same number of cells in each.")


@dataclass(frozen=True)
class Heading:
    """A title (level 1), an exercise's title (2) or a smaller one (3). It is never read as maths."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Plain:
    """A paragraph that is never read as maths, such as a student's name."""

    text: str


@dataclass(frozen=True)
class Item:
    """A labelled paragraph with a note in the right margin."""

    label: str
    text: str
    note: str = ""


Content: TypeAlias = str | Table | Sketch
Block: TypeAlias = Content | Heading | Plain | Item


def runs(text: str) -> Iterator[tuple[str, str]]:
    r"""Cut a paragraph into ("text" | "inline" | "display", content). \$ is a dollar sign.

    >>> list(runs(r"Pay \$2 for $x$"))
    [('text', 'Pay $2 for '), ('inline', 'x')]
    """
    for i, piece in enumerate(re.split(r"(?<!\\)(\$\$[^$]+\$\$|\$[^$]+\$)", text)):
        if i % 2:
            parse(formula := piece.strip("$").strip())
            yield "display" if piece.startswith("$$") else "inline", formula
        elif re.search(r"(?<!\\)\$", piece):
            raise InvalidInputError(f"A $ is not closed in {text[:80]!a}. Write \\$ for a dollar sign.")
        elif piece:
            yield "text", piece.replace(r"\$", "$")
