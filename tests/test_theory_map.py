"""docs/theory-map.md lists every item of the syllabus, and each name, test and lecture in it exists."""

import pkgutil
import re

import pytest

from tests.support import ROOT

PAGE = ROOT / "docs" / "theory-map.md"
SECTIONS = {"M": 8, "K": 11, "B": 6, "L": 5, "S": 10}
# Item, topic, functions, tests and lectures.
ROWS = re.findall(r"^\| ([A-Z]\d+) \|" + r"([^|]*)\|" * 4, PAGE.read_text("utf-8"), re.MULTILINE)


def missing(functions, tests):
    """What a row names that does not exist."""
    absent = []
    for name in (cell.strip(" `") for cell in functions.split(",")):
        try:
            pkgutil.resolve_name(f"svm_from_theory.{name}")
        except (AttributeError, ImportError, ValueError):
            absent.append(name)
    for cell in (cell.strip() for cell in tests.split(",")):
        link = re.fullmatch(r"\[(test_\w+)\]\((.+)\)", cell)
        path = PAGE.parent / link[2] if link else None
        if not (link and path.is_file() and f"\ndef {link[1]}(" in path.read_text("utf-8")):
            absent.append(cell)
    return absent


def test_every_item_of_the_syllabus_has_one_row():
    assert [row[0] for row in ROWS] == [f"{s}{n + 1}" for s, count in SECTIONS.items() for n in range(count)]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_every_function_and_test_in_the_map_exists(row):
    assert missing(*row[2:4]) == []


def test_an_unknown_name_an_unknown_test_and_an_empty_cell_are_noticed():
    link = "[test_nothing](../tests/test_theory_map.py)"
    assert missing("`margins.fisher`, `margins.nothing`", link) == ["margins.nothing", link]
    assert missing(" ", " ") == ["", ""]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_every_item_is_taught_in_a_section_that_exists(row):
    for cell in row[4].split(";"):
        number, heading, file = re.fullmatch(r"\[(\d+): (.+)\]\((.+)#.+\)", cell.strip()).groups()
        lecture = (PAGE.parent / file).read_text("utf-8")
        assert f"\n# {number}. " in lecture
        assert f"## {heading}\n" in lecture
