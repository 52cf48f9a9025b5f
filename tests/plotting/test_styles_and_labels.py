import re
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from svm_from_theory import plotting
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.plotting.styles import Look, contrast
from tests.plotting.support import drawn_texts, layout_faults, new_axes


def test_black_on_white_has_the_largest_contrast():
    assert contrast("black", "white") == pytest.approx(21)
    assert contrast("#767676", "white") == pytest.approx(4.54, abs=0.01)


@pytest.mark.parametrize("name", plotting.STYLES)
def test_text_in_any_colour_of_a_style_is_legible(name):
    with plotting.style(name):
        look = Look.current()
    assert min(contrast(c, look.paper) for c in [look.ink, look.muted, *map(look.strong, range(10))]) >= 4.5


@pytest.mark.parametrize("name", ["slides", "dark"])
def test_the_two_classes_and_the_accent_differ_without_red_green_vision(name):
    with plotting.style(name):
        rgb = np.array([to_rgb(colour) for colour in Look.current().colours[:3]])
    # Lightness and the blue-yellow axis are what is left.
    seen = np.column_stack([rgb[:, :2].mean(axis=1), rgb[:, 2] - rgb[:, :2].mean(axis=1)])
    assert min(np.hypot(*(a - b)) for a, b in combinations(seen, 2)) > 0.25


def test_a_lecturers_sheet_needs_only_what_differs_and_is_undone_even_after_an_error(tmp_path):
    sheet = tmp_path / "mine.mplstyle"
    sheet.write_text("axes.prop_cycle: cycler('color', ['800000', '008080'])\n")
    before = dict(mpl.rcParams.copy())
    with plotting.style(sheet):
        ax = plotting.plot_points([[0, 0], [1, 1]], [1, -1], new_axes())
    with pytest.raises(InvalidInputError), plotting.style(sheet):
        plotting.plot_points([], [], ax)
    assert to_rgb(plotting.parts(ax, "points.0")[0].get_facecolor()[0]) == to_rgb("#800000")
    assert ax.xaxis.label.get_fontsize() == 16
    assert dict(mpl.rcParams.copy()) == before


@pytest.mark.parametrize(
    "content", [b"font.size: huge\n", b"font.sise: 3\n", b"", b"\xff\xfe\x00", b"a,b\n1,2\n"]
)
def test_a_broken_sheet_is_refused(content, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InvalidInputError, match="bad"), plotting.style(tmp_path / "bad"):
        pass


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sheet_from_notepad_with_quoted_hashes_is_read(encoding, tmp_path):
    text = "font.size: 20  # 'big\r\naxes.prop_cycle: cycler('color', ['#112233'])\r\n"
    text += 'text.color: "#445566"'
    (tmp_path / "mine").write_bytes(text.encode(encoding))
    with plotting.style(tmp_path / "mine"):
        look = Look.current()
    assert (look.font, look.colours, look.ink) == (20, ("#112233",), "#445566")


def test_a_notebook_that_turns_interactive_inside_a_style_stays_so():
    with mpl.rc_context({"interactive": False}):
        with plotting.style():
            mpl.interactive(True)
        assert mpl.is_interactive()


def test_a_mistyped_line_is_named_and_not_skipped(tmp_path):
    (tmp_path / "mine").write_text("font.size: 20\nlines.linewidth = 3\n")
    with pytest.raises(InvalidInputError, match="Line 2"), plotting.style(tmp_path / "mine"):
        pass


@pytest.mark.parametrize("name", plotting.STYLES)
def test_our_sheets_mean_the_same_to_matplotlib(name):
    theirs = mpl.rc_params_from_file(plotting.style_sheet(name), use_default_template=False)
    with plotting.style(name):
        assert {key: mpl.rcParams[key] for key in theirs} == dict(theirs)


def test_the_layout_check_sees_each_kind_of_fault():
    ax = new_axes(xlim=(0, 1), ylim=(0, 1))
    ax.text(0.5, 0.5, "one")
    ax.text(0.51, 0.51, "two")
    ax.text(0.9, 0.2, "far too long " * 9, in_layout=False)
    made = plotting.label(ax, "three", (0.2, 0.8))
    assert layout_faults(ax.figure) == ["'one' overlaps 'two'", f"{'far too long ' * 9!r} is cut off"]
    x, y = ax.transData.inverted().transform(drawn_texts(ax.figure)[made].get_points().mean(axis=0))
    ax.plot([0, 1], [y, y])
    ax.scatter([x], [y])
    assert layout_faults(ax.figure)[2:] == ["'three' covers a point", "'three' covers a line"]


@pytest.mark.parametrize("seed", range(3))
def test_crowded_labels_find_clear_places_and_again_after_a_resize(seed):
    X = np.random.default_rng(seed).uniform(0, 1, (14, 2))
    ax = plotting.plot_points(X, np.arange(14) % 2, new_axes(), legend=False)
    ax.plot([0, 1], [0, 1])
    for number, point in enumerate([*X[:9], X[0], X[0]]):
        plotting.label(ax, f"point {number}", point)
    assert layout_faults(ax.figure) == []
    ax.figure.set_size_inches(4.5, 4)
    assert layout_faults(ax.figure) == []


def test_a_label_needs_a_place():
    for place in ([], (np.nan, 1), (1, 2, 3)):
        with pytest.raises(InvalidInputError, match="finite point"):
            plotting.label(new_axes(), "a", place)


def test_saving_leaves_the_layout_alive_and_gives_every_part_its_own_id(tmp_path):
    ax = plotting.plot_hulls([[0, 0], [2, 0], [2, 1]], [-1, 1, 1], new_axes())
    engine = ax.figure.get_layout_engine()
    page = plotting.save_figure(ax, tmp_path / "a.SVG").read_text()
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert any(name.startswith("boundary-") for name in ids)
    assert "date" not in page
    assert ax.figure.get_layout_engine() is engine
    assert ax.get_in_layout()


def test_a_failed_save_leaves_the_old_file(tmp_path):
    ax, path = new_axes(title=r"$\nonsense$"), tmp_path / "a.png"
    path.write_text("old")
    with pytest.raises(ValueError, match="nonsense"):
        plotting.save_figure(ax, path)
    with pytest.raises(InvalidInputError, match=r"\.svg, \.pdf or \.png"):
        plotting.save_figure(ax, tmp_path / "a.jpg")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
