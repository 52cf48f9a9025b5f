"""Answer forms after a student has edited them."""

import pytest

from svm_from_theory.exercises.course.forms import read_answers

LABELS = ["1a", "1b", "2e", "10a"]


@pytest.mark.parametrize(
    "line",
    [
        "1a = 3/8",
        "1a=3/8",
        "1A: 3/8",
        "1(a) 3/8",
        "1.a) 3/8",
        "(1a) 3/8",
        "Q1a. 3/8",
        "  1 a = 3/8 # sure",
        "- **1a** = 3/8",
        "1a =\n\n3/8",
    ],
)
def test_labels_are_read_however_they_are_written(line):
    assert read_answers(f"{line}\n\n# next\n1b =", LABELS) == [("1a", "3/8")]


def test_working_below_an_answer_is_not_part_of_it():
    assert read_answers("1a = 3\nsince 2 + 1 = 3\n4, 5\n10a = 7\n1 + 1", LABELS) == [
        ("1a", "3"),
        ("10a", "7"),
    ]


def test_an_answer_goes_on_while_it_is_open():
    assert read_answers("1a = (1,\n  2e-1)\n1b = 1 2\n3 4", LABELS) == [
        ("1a", "(1, 2e-1)"),
        ("1b", "1 2 3 4"),
    ]


def test_an_open_bracket_does_not_swallow_the_next_answer():
    assert read_answers("1a = (1, 2\n1b = 3\n2e = -1", LABELS) == [("1a", "(1, 2"), ("1b", "3"), ("2e", "-1")]
