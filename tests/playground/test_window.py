import gc
import math

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backend_bases import KeyEvent, MouseEvent

from svm_from_theory import io, plotting
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian, Polynomial
from svm_from_theory.playground import Playground
from tests.plotting.support import as_set, centres, layout_faults, vertices, words

X, Y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-1, -1, 1, 1]


@pytest.fixture(autouse=True)
def _close_windows():
    yield
    plt.close("all")


class User:
    """Sends the events that a mouse and a keyboard would."""

    def __init__(self, X=X, y=Y, **options):
        self.playground = Playground(X, y, **options)
        self.figure, self.ax = self.playground.figure, self.playground.ax
        self.controls = self.playground._controls
        # A window would merge these requests into one draw when it is idle.
        self.figure.canvas.draw_idle = lambda: None

    def send(self, name, pixel, button=1, **options):
        self.figure.canvas.callbacks.process(
            name, MouseEvent(name, self.figure.canvas, *pixel, button, **options)
        )

    def drag(self, *points, transform=None, **options):
        pixels = (transform or self.ax.transData).transform(points)
        self.send("button_press_event", pixels[0], **options)
        for pixel in pixels[1:]:
            self.send("motion_notify_event", pixel, **options)
        self.send("button_release_event", pixels[-1], **options)

    def push(self, name):
        self.drag((0.5, 0.5), transform=self.controls.buttons[name].ax.transAxes)

    def choose(self, widget, index):
        self.drag(
            widget.labels[index].get_window_extent().get_points().mean(axis=0),
            transform=mpl.transforms.IdentityTransform(),
        )

    def key(self, key):
        self.figure.canvas.callbacks.process(
            "key_press_event", KeyEvent("key_press_event", self.figure.canvas, key)
        )

    def reads(self, text):
        return text in " ".join(" ".join(words(self.figure)).split())


def test_it_opens_on_a_proved_optimum_with_a_clean_layout_and_no_global_change():
    before = dict(mpl.rcParams.copy())
    user = User(None, None)
    assert user.reads("Proved optimal")
    assert layout_faults(user.figure) == []
    assert dict(mpl.rcParams.copy()) == before


def test_clicks_add_either_class_and_a_right_click_deletes():
    user = User()
    user.drag((0.5, 0))
    user.drag((-0.5, 0), modifiers=["shift"])
    user.choose(user.controls.label, 1)
    user.drag((-0.5, 0.5))
    user.drag((1, 1), button=3)
    user.drag((0, -1), button=3)
    assert user.playground.y.tolist() == [-1, -1, 1, 1, -1, -1]
    assert user.playground.X[3:] == pytest.approx(np.array([(0.5, 0), (-0.5, 0), (-0.5, 0.5)]), abs=0.01)
    assert centres(user.ax, "support") == as_set(user.playground.X[user.playground.solution.support])


def test_the_boundary_follows_a_drag_and_one_undo_takes_it_all_back():
    user = User(C=math.inf)
    user.drag((1, 1), (0.5, 0.5), (0, 0))
    assert vertices(user.ax, "boundary")[:, 0] == pytest.approx(-0.5, abs=0.01)
    assert user.playground.solution.margin == pytest.approx(0.5, abs=0.01)
    user.send("motion_notify_event", (300, 300))
    user.key("ctrl+z")
    assert user.playground.X.tolist() == X
    user.drag((1, 1), (50, 1))
    assert user.playground.X[3, 0] == user.ax.get_xlim()[1]


def test_the_quick_repaint_gives_the_same_pixels_as_a_full_draw():
    user = User(kernel="gaussian")
    user.figure.canvas.draw()
    before = np.array(user.figure.canvas.buffer_rgba())
    user.drag((1, 1), (0.2, 0.3))
    quick = np.array(user.figure.canvas.buffer_rgba())
    user.figure.canvas.draw()
    assert np.array_equal(quick, user.figure.canvas.buffer_rgba())
    assert not np.array_equal(quick, before)


def test_the_controls_are_repainted_when_one_changes_another():
    user = User()
    surface = user.figure.canvas
    surface.draw_idle = surface.draw
    user.choose(user.controls.hard, 0)
    shown = np.array(surface.buffer_rgba())
    surface.draw()
    assert user.controls.C.valtext.get_text() == "∞"
    assert np.array_equal(shown, surface.buffer_rgba())


def test_the_controls_set_the_kernel_and_c():
    user = User()
    user.choose(user.controls.kernel, 2)
    for slider, value in [(user.controls.C, 2), (user.controls.gamma, -1), (user.controls.degree, 2)]:
        user.drag((value, 0.5), transform=slider.ax.get_xaxis_transform())
    problem = user.playground.solution.problem
    assert isinstance(problem.kernel, Gaussian)
    assert (problem.C, problem.kernel.gamma) == pytest.approx((100, 0.1), rel=0.1)
    user.choose(user.controls.kernel, 1)
    user.choose(user.controls.hard, 0)
    assert user.playground.solution.problem.kernel == Polynomial(2, problem.kernel.gamma, 1)
    assert user.playground.solution.problem.is_hard


def test_at_hard_margin_inseparable_points_show_the_witness_and_no_stale_boundary():
    user = User(y=[1, -1, -1, 1], C=math.inf)
    assert list(centres(user.ax, "witness.point")) == [pytest.approx((0, 0))]
    assert user.reads("Not separable")
    user.key(" ")
    assert user.playground.solution is None
    assert not plotting.parts(user.ax, "boundary")
    assert layout_faults(user.figure) == []
    user.choose(user.controls.hard, 0)
    assert user.reads("none: w = 0")
    assert not plotting.parts(user.ax, "witness")


def test_a_witness_in_feature_space_is_shown_by_its_points():
    user = User([[0, 0], [0, 0], [1, 1]], [1, -1, 1], kernel="gaussian", C=math.inf)
    assert centres(user.ax, "witness") == {(0, 0)}
    assert user.reads("In feature space")


def test_smo_steps_raise_the_dual_until_the_optimum_is_back():
    user = User([[-1, -1], [-2, 1], [1, -1.5], [1, 1]], C=5.0)
    optimum, duals = user.playground.solution.objective, []
    user.push("SMO step")
    assert user.reads("SMO step 1: not optimal")
    assert centres(user.ax, "pair") == centres(user.ax, "support")
    while not user.reads("Proved optimal"):
        duals.append(user.playground.solution.objective)
        user.key(" ")
    assert np.all(np.diff(duals) > 0)
    assert duals[-1] == pytest.approx(optimum, rel=1e-3)
    user.key(" ")
    user.key("enter")
    assert user.reads("Proved optimal")


def test_an_empty_plane_asks_for_points_and_can_be_filled_again(tmp_path):
    user = User(folder=tmp_path)
    user.push("Clear")
    user.push("Save picture")
    user.drag((1, 0))
    assert user.reads("add points of both classes")
    user.drag((-1, 0), modifiers=["shift"])
    assert user.playground.solution.margin == pytest.approx(1, abs=0.01)


def test_saved_data_reads_back_exactly_and_nothing_is_overwritten(tmp_path):
    user = User(folder=tmp_path)
    user.drag((0.3, 0.7))
    for name in ("Save data", "Save data", "Save picture"):
        user.push(name)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "playground-1.csv",
        "playground-1.svg",
        "playground-2.csv",
    ]
    data = io.read_data(tmp_path / "playground-2.csv")
    assert (data.X.tolist(), data.y.tolist()) == (user.playground.X.tolist(), user.playground.y.tolist())
    assert 'id="boundary-' in (tmp_path / "playground-1.svg").read_text()


def test_a_save_that_fails_is_reported_in_the_window(tmp_path):
    (tmp_path / "file").touch()
    user = User(folder=tmp_path / "file")
    user.push("Save data")
    assert user.reads("Cannot write")


def test_the_toolbars_own_save_includes_the_picture_and_the_figures(tmp_path):
    user = User()
    user.figure.savefig(tmp_path / "all.svg")
    page = (tmp_path / "all.svg").read_text()
    assert 'id="boundary-' in page
    assert "Proved optimal" in page


def test_the_window_works_although_nobody_keeps_the_playground():
    user = User()
    del user.playground, user.controls
    gc.collect()
    user.drag((0.5, 0))
    assert len(centres(user.ax, "points")) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"X": np.eye(4)}, "2 features"),
        ({"X": np.zeros((1001, 2))}, "at most 1,000"),
        ({"y": [0, 0, 1, 1]}, "-1 or \\+1"),
        ({"kernel": "sigmoid"}, "linear, polynomial, gaussian"),
        ({"C": 0}, "greater than 0"),
    ],
)
def test_bad_input_opens_no_window(options, message):
    with pytest.raises(InvalidInputError, match=message):
        User(**options)
    assert not plt.get_fignums()
