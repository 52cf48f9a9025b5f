import math

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import svm_from_theory as svm
from svm_from_theory import plotting
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian, Precomputed, Spectrum
from svm_from_theory.plotting import plot_solution
from svm_from_theory.plotting.styles import Look
from tests.plotting.support import (
    arrow_ends,
    artists,
    as_set,
    centres,
    layout_faults,
    new_axes,
    pixels,
    vertices,
    words,
)
from tests.support import WORKED, problem_of, random_problem

XOR = [[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1]


def drawn(problem, **options):
    solution = svm.solve(problem)
    return solution, plot_solution(solution, new_axes(), **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kernel", "tolerance"), [("linear", 1e-12), ("polynomial", 2e-3), ("gaussian", 2e-3)]
)
def test_the_boundary_lies_on_f_zero_and_the_margins_on_one(seed, kernel, tolerance):
    solution, ax = drawn(random_problem(seed, kernel=kernel, C=2.0))
    for part, level in [("boundary", 0), ("margins.plus", 1), ("margins.minus", -1)]:
        assert np.abs(solution.decision(vertices(ax, part)) - level).max() < tolerance
    assert ax.get_aspect() == 1


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_the_circled_points_are_the_support_vectors_by_kind(kernel):
    solution, ax = drawn(random_problem(1, kernel=kernel, distance=1))
    X, y = solution.problem.X, solution.problem.y
    margin = y * solution.decision(X)
    assert centres(ax, "support") == as_set(X[solution.alpha > 0])
    assert centres(ax, "support.misclassified") == as_set(X[margin < 0]) != set()
    assert centres(ax, "support.on_margin") == as_set(X[np.abs(margin - 1) < 1e-6]) != set()
    assert centres(ax, "points.0") == as_set(X[y > 0])


def test_the_classes_differ_in_shape_as_well_as_colour():
    first, second = artists(drawn(random_problem(0))[1], "points")
    assert len(first.get_paths()[0]) != len(second.get_paths()[0])
    assert not np.array_equal(first.get_facecolor(), second.get_facecolor())


def test_each_slack_runs_from_its_point_to_its_own_margin_plane():
    solution, ax = drawn(random_problem(2, distance=1))
    X, y, short = solution.problem.X, solution.problem.y, solution.slacks > 1e-6
    starts, ends = vertices(ax, "slacks")[0::2], vertices(ax, "slacks")[1::2]
    assert np.array_equal(starts, X[short])
    assert solution.decision(ends) == pytest.approx(y[short])
    assert np.hypot(*(ends - starts).T) == pytest.approx(solution.slacks[short] * solution.margin)


@pytest.mark.parametrize("w", [(1, 0), (-1, 0), (0, 1), (0.6, -0.8)])
def test_a_boundary_at_any_angle_crosses_the_frame_with_w_at_right_angles(w):
    w = np.array(w)
    _, ax = drawn(svm.Problem([3 + w, 3 - w], [1, -1]), limits=[(0, 6), (0, 6)])
    ends = vertices(ax, "boundary")
    assert (ends - 3) @ w == pytest.approx([0, 0], abs=1e-12)
    assert np.abs(ends - 3).max(axis=1) == pytest.approx([3, 3])
    [(foot, tip)] = arrow_ends(ax, "w")
    assert (foot - 3) @ w == pytest.approx(0, abs=1e-12)
    assert (tip - foot) / np.hypot(*(tip - foot)) == pytest.approx(w)
    assert layout_faults(ax.figure) == []


def test_each_region_has_the_tint_of_the_class_predicted_there():
    solution, ax = drawn(random_problem(0, kernel="gaussian", C=5.0), margins=False, support=False, size=0.01)
    image, Z = pixels(ax.figure), np.random.default_rng(0).uniform(-2, 2, (200, 2))
    Z = Z[np.abs(solution.decision(Z)) > 0.2]
    columns, rows = ax.transData.transform(Z).astype(int).T
    tints = 255 * np.array([to_rgb(Look.current().tint(int(label < 0))) for label in solution.predict(Z)])
    assert np.mean(np.abs(image[-rows - 1, columns] - tints).max(axis=1) <= 1) > 0.97


@pytest.mark.parametrize(
    ("X", "y", "value", "region"),
    [(*XOR, 0, 0), ([[-1, 0], [1, 0], [0, 0]], [-1, -1, 1], -1, 1), ([[-1], [1], [0]], [1, 1, -1], 1, 0)],
)
def test_with_w_zero_no_line_is_invented_and_the_plot_says_why(X, y, value, region):
    _, ax = drawn(svm.Problem(X, y, C=1.0))
    assert not any(plotting.parts(ax, part) for part in ("boundary", "margins", "w", f"regions.{1 - region}"))
    assert plotting.parts(ax, f"regions.{region}")
    assert ax.get_title("right") == f"$w = 0$, so $f = {value}$ everywhere"
    assert layout_faults(ax.figure) == []


def test_islands_smaller_than_the_grid_are_still_drawn():
    solution, ax = drawn(random_problem(0, n=12, kernel=Gaussian(gamma=1e5), C=math.inf))
    islands = solution.problem.X[solution.problem.y * solution.bias < 0]
    assert np.linalg.norm(islands[:, None] - vertices(ax, "boundary"), axis=2).min(axis=1).max() < 0.03


def test_one_feature_gives_the_graph_of_f():
    solution, ax = drawn(svm.Problem([-2, -1, 0.5, 3], [-1, -1, 1, 1]))
    x, f = vertices(ax, "graph").T
    assert f == pytest.approx((4 * x + 1) / 3)
    assert vertices(ax, "boundary")[:, 0] == pytest.approx(-0.25)
    assert (
        centres(ax, "support")
        == {(-1, -1), (0.5, 1)}
        == as_set(np.c_[solution.problem.X, [-1, -1, 1, 1]][1:3])
    )


@pytest.mark.parametrize(("kernel", "tolerance"), [("linear", 1e-9), ("gaussian", 0.01)])
def test_three_features_give_a_boundary_in_space(kernel, tolerance):
    solution = svm.solve(random_problem(0, kernel=kernel, features=3))
    ax = plot_solution(solution, new_axes(projection="3d"))
    assert np.abs(solution.decision(vertices(ax, "boundary"))).max() < tolerance
    assert layout_faults(ax.figure) == []


def test_the_projection_of_a_linear_machine_keeps_distances_to_the_boundary_and_says_it_is_one():
    solution, ax = drawn(random_problem(0, features=6))
    X, y = solution.problem.X, solution.problem.y
    distances = (X[y > 0] @ solution.w + solution.bias) / np.linalg.norm(solution.w)
    assert artists(ax, "points.0")[0].get_offsets()[:, 0].tolist() == pytest.approx(distances)
    assert vertices(ax, "margins.plus")[:, 0] == pytest.approx(solution.margin)
    assert ax.get_title("right") == "projection of 6 features"


@pytest.mark.parametrize(
    "problem",
    [
        random_problem(0, kernel="gaussian", features=5),
        svm.Problem(["abab", "abba", "cdcd", "dcab"], [1, 1, -1, -1], Spectrum(2)),
        svm.Problem(range(4), [1, 1, -1, -1], Precomputed(np.eye(4) + 1)),
    ],
)
def test_other_points_are_placed_at_their_value_of_f(problem):
    solution, ax = drawn(problem)
    f = solution.decision(problem.X)
    assert artists(ax, "points.1")[0].get_offsets()[:, 0].tolist() == pytest.approx(f[problem.y < 0])
    assert len(centres(ax, "support")) == len(solution.support)


def test_very_different_ranges_give_up_equal_scales_and_the_right_angle_openly():
    problem = random_problem(0)
    _, ax = drawn(svm.Problem(problem.X * [1, 500], problem.y, C=1.0))
    assert ax.get_aspect() == "auto"
    assert "unequal scales" in ax.get_title("right")
    assert not plotting.parts(ax, "w")


def test_every_worked_example_can_be_drawn_also_from_fractions():
    for case in WORKED.values():
        solution, ax = drawn(problem_of(case), resolution=20)
        assert sum(len(a.get_offsets()) for a in artists(ax, "support")) == len(solution.support)
    exact = svm.solve(svm.Problem([[0, 0], [2, 0]], [-1, 1]), method="exact")
    assert vertices(plot_solution(exact, new_axes()), "boundary")[:, 0] == pytest.approx(1)


def test_names_stay_text_and_go_to_the_right_class():
    _, ax = drawn(random_problem(0), class_names=["$5 ^ or $6_", "dear"], feature_names=["$^$", "b"])
    assert [text.get_text() for text in ax.get_legend().texts[:2]] == ["dear", r"\$5 ^ or \$6_"]
    assert r"\$^\$" in words(ax)
    assert layout_faults(ax.figure) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limits": [(1, 0), (0, 1)]}, "low < high"),
        ({"limits": (0, 1)}, "each of 2"),
        ({"class_names": ["one"]}, "2 classes but 1"),
        ({"feature_names": ["a"]}, "2 features but 1"),
        ({"view": "side"}, "auto, values"),
        ({"ax": np.array([1, 2])}, "one matplotlib Axes"),
        ({"ax": new_axes(projection="3d")}, "needs 2-D axes"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InvalidInputError, match=message):
        plot_solution(svm.solve(random_problem(0)), **{"ax": new_axes(), **options})


def test_a_problem_is_not_a_solution():
    with pytest.raises(InvalidInputError, match=r"solve\(problem\)"):
        plot_solution(random_problem(0))
