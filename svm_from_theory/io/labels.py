"""Cells to class names."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from svm_from_theory.datasets.names import fold, is_numeral, listing, quote
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.limits import MAX_CLASSES
from svm_from_theory.io.numerals import is_missing, why_not_a_number

# A minus sign or a full stop may well be a class.
_SIGNS = {"-", "--", "."}
_FEW_CLASSES = 20


def is_unlabelled(cell: str) -> bool:
    """Whether a label is missing."""
    return is_missing(cell) and cell not in _SIGNS


def _plain(cell: str) -> str:
    """A number in one spelling ("+1,0" is "1"), and a word with ordinary spaces and composed accents."""
    dotted = cell.replace(",", ".")
    return fold(dotted) if is_numeral(dotted) else " ".join(unicodedata.normalize("NFC", cell).split())


def as_classes(cells: Sequence[str], place: Callable[[int], str], exact: bool) -> tuple[list[str], list[str]]:
    """Each cell's class, and notes. Unless `exact`, spellings that `fold` alike are one class."""
    counts = Counter(cells)
    for cell in counts:
        if not cell or (is_unlabelled(cell) and not exact):
            hint = " If it is the name of a class, say so (--exact-labels)." if cell.isalpha() else ""
            raise InvalidInputError(
                f"{place(cells.index(cell))}: no label, since {why_not_a_number(cell)}.{hint}"
            )
        if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in cell):
            raise InvalidInputError(
                f"{place(cells.index(cell))}: the label {quote(cell)} contains a line break or another "
                "control character. Remove it, or look for a stray quotation mark."
            )
    if exact:
        return [str(cell) for cell in cells], []
    names = {cell: _plain(cell) for cell in counts}
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in counts.items():
        groups[fold(names[cell])][names[cell]] += count
    notes = []
    if len(groups) > 1:  # If nothing else differs, as between "a" and "A", then the spelling is the class.
        usual = {
            key: max(group, key=lambda name: (group[name], -len(name), name)) for key, group in groups.items()
        }
        names = {cell: usual[fold(name)] for cell, name in names.items()}
        notes = [
            f"{listing(group)} were read as one class (--exact-labels)"
            for group in groups.values()
            if len(group) > 1
        ]
    return [names[cell] for cell in cells], notes[:5]


def check_classes(labels: Sequence[str], column: str, place: Callable[[int], str]) -> list[str]:
    """Refuse training labels that are measurements, and point out classes that look like typing slips."""
    counts = Counter(labels)
    if len(counts) > MAX_CLASSES or len(counts) > max(_FEW_CLASSES, len(labels) / 2):
        raise InvalidInputError(
            f"The labels in {column} take {len(counts):,} values in {len(labels):,} rows, which are too many "
            "for classes. Name another column (--label), or fit a regression (--machine regression)."
        )
    alone = [name for name, count in counts.items() if count == 1]
    if not alone or len(counts) == 2 or len(counts) - len(alone) < 2:
        return []
    return [
        f"{place(labels.index(name))}: the only point of class {quote(name)}; is it a slip?"
        for name in alone[:5]
    ]
