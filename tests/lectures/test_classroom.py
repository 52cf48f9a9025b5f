"""The lectures' helpers, as a script sees them and as a notebook does."""

import runpy
import sys
import types

import matplotlib.pyplot as plt
import numpy as np
import pytest

from svm_from_theory import exercises
from tests.support import ROOT


@pytest.fixture
def classroom(monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    with plt.rc_context(), np.printoptions():
        yield types.SimpleNamespace(**runpy.run_path(str(ROOT / "lectures" / "classroom.py")))


@pytest.fixture
def shown(classroom, monkeypatch):
    """The HTML that a notebook would receive."""
    pages = []
    display = types.SimpleNamespace(display=lambda data, raw: pages.append(data["text/html"]))
    monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    return pages


def line(slope):
    ax = plt.figure(figsize=(2, 1)).add_subplot()
    ax.plot([0, slope])
    return ax


def test_a_script_prints_captions_in_ascii_and_leaves_no_figure_open(classroom, capsys):
    before = plt.get_fignums()
    classroom.picture(line(1), "Slope α.")
    classroom.slider(line, "slope", [1, 2], "Slopes.")
    assert capsys.readouterr().out == "[picture] Slope ?.\n[slider] Slopes.\n"
    assert plt.get_fignums() == before


def test_a_slider_has_one_frame_for_each_value_and_its_caption_stays_text(classroom, shown):
    classroom.slider(line, "slope", [1, 2, 3], 'a <b> "c"')
    [html] = shown
    assert (html.count("<img "), html.count("<div hidden>")) == (3, 2)
    assert "<b>" not in html


def test_an_exercise_marks_only_what_is_filled_in_and_zero_is_an_answer(classroom, capsys):
    exercise = exercises.make("hard_margin", seed=1)
    classroom.practise(exercise, w="", b="")
    blank = capsys.readouterr().out
    assert blank.startswith(str(exercise)[:200])
    assert blank.endswith("Fill in your answers above.\n")
    classroom.practise(exercise, w="", b=0)
    assert capsys.readouterr().out == f"{blank}{exercise.check(b=0)}\n"
    with pytest.raises(ValueError, match="no part 'bias'"):
        classroom.practise(exercise, bias="")


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (None, "Not answered"),
        (1.41, "Correct"),
        ("1.41", "Not yet: give"),
        (1.5, "Not yet."),
        ([1.41], "Not yet: the"),
    ],
)
def test_a_number_is_marked_to_three_digits(classroom, capsys, answer, verdict):
    classroom.mark(answer, 2**0.5)
    assert capsys.readouterr().out.startswith(verdict)
