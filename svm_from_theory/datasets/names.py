"""When two spellings name the same class or column."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from svm_from_theory.errors import InvalidInputError

# Exponents are kept short, so that a class called "1e999999" stays a word.
_NUMBER = re.compile(r"[+-]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})(e[+-]?\d{1,2})?", re.ASCII)


def fold(name: Any) -> str:
    """A name without its letter case, spacing, Unicode form, final full stop or way of writing a number.

    >>> fold(" Iris  Setosa."), fold("+1.0"), fold("1e0")
    ('iris setosa', '1', '1')
    """
    text = " ".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("−", "-").split())
    if _NUMBER.fullmatch(text):
        plain = f"{Decimal(text):f}"
        plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
        return "0" if plain == "-0" else plain
    return text.removesuffix(".") or text


def is_numeral(name: str) -> bool:
    """Whether a class name is a number."""
    return bool(_NUMBER.fullmatch(fold(name)))


def in_class_order(names: Iterable[str]) -> tuple[str, ...]:
    """Numbers by value and words by alphabet. Of two classes the later is positive, so "+" follows "-"."""
    names = set(names)
    if all(map(is_numeral, names)):
        return tuple(sorted(names, key=lambda name: (Decimal(fold(name)), name)))
    return tuple(sorted(names, key=lambda name: (name == "+", fold(name), name)))


def quote(text: Any, most: int = 40) -> str:
    """A user's text, short and in ASCII, for a message."""
    text = str(text)
    return ascii(text if len(text) <= most else text[:most] + "...")


def listing(names: Iterable[Any], most: int = 12) -> str:
    """Several names for a message."""
    names = list(names)
    rest = f", ... ({len(names):,} in all)" if len(names) > most else ""
    return ", ".join(map(quote, names[:most])) + rest


def matches(wanted: Any, names: Sequence[str]) -> list[int]:
    """The positions of a name. An exact match hides those that differ in spelling only."""
    exact = [i for i, name in enumerate(names) if name == str(wanted)]
    key = fold(wanted)
    return exact or [i for i, name in enumerate(names) if fold(name) == key]


def find(wanted: Any, names: Sequence[str], what: str) -> int:
    """The one position of a name."""
    found = matches(wanted, names)
    if len(found) != 1:
        count = "more than one" if found else "no"
        raise InvalidInputError(f"There is {count} {what} {quote(wanted)}. Choose from {listing(names)}.")
    return found[0]
