import io
from itertools import islice

import numpy as np
import pytest
from PIL import Image

import svm_from_theory as svm
from svm_from_theory import bounds, datasets, kernels, plotting
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.lagrangian import Affine, Program, Quadratic
from svm_from_theory.margins import Hyperplane
from svm_from_theory.plotting.animations import thinned
from svm_from_theory.solvers import smo
from svm_from_theory.solvers.path import solve_path
from tests.plotting.support import arrow_ends, artists, centres, layout_faults, new_axes, vertices, words
from tests.support import random_problem

# The hulls are closest at (2, 0) and (−1, 0), so w = (2/3, 0) and the boundary is x₁ = ½.
WEDGE = np.array([(2, -2), (2, 2), (4, 0), (-1, 0), (-3, 1)]), np.array([1, 1, 1, -1, -1])
PARABOLA = Program(Quadratic([[2]]), variables=1, inequalities=[Affine([1], -1)])
CORNER = Program(Quadratic(np.eye(2)), variables=2, inequalities=[Affine([1, 0], -1), Affine([0, 1], -2)])


def length(ends):
    return np.hypot(*(ends[1] - ends[0]))


def test_a_hyperplane_is_drawn_with_its_true_normal_offset_and_distance():
    ax = plotting.plot_hyperplane(Hyperplane([3, 4], -25), new_axes(), point=(11, 3))
    assert arrow_ends(ax, "w")[0] == pytest.approx(np.array([(3, 4), (6, 8)]))
    assert [length(arrow_ends(ax, part)[0]) for part in ("offset", "distance")] == pytest.approx([5, 4])
    assert vertices(ax, "boundary") @ [3, 4] == pytest.approx(25)
    assert layout_faults(ax.figure) == []


def test_a_vertical_margin_is_measured_by_its_arrows():
    ax = plotting.plot_margin(svm.solve(svm.Problem(*WEDGE)), new_axes(), limits=[(-5, 6), (-4, 4)])
    assert arrow_ends(ax, "width")[0][:, 0] == pytest.approx([-1, 2])
    assert length(arrow_ends(ax, "width")[0]) == pytest.approx(3)
    assert [length(ends) for ends in arrow_ends(ax, "distances")] == pytest.approx([1.5, 1.5])
    assert layout_faults(ax.figure) == []


def test_the_closest_points_of_the_hulls_and_their_bisector():
    ax = plotting.plot_hulls(*WEDGE, new_axes())
    assert vertices(ax, "closest") == pytest.approx(np.array([(2, 0), (-1, 0)]))
    assert vertices(ax, "boundary")[:, 0] == pytest.approx(0.5)


def test_hulls_that_meet_show_a_point_of_both():
    ax = plotting.plot_hulls([[0, 0], [2, 2], [0, 2], [2, 0]], [1, 1, -1, -1], new_axes())
    assert list(centres(ax, "witness.point")) == [pytest.approx((1, 1))]
    assert not plotting.parts(ax, "boundary")


def test_separators_are_labelled_with_their_geometric_margins():
    planes = {"near": Hyperplane([5, 0], 2.5), "wrong": Hyperplane([1, 0], -3)}
    texts = words(plotting.plot_separators(planes, *WEDGE, new_axes()))
    assert {"near\nmargin $0.5$", "wrong\nmargin $-1$"} <= set(texts)


def test_the_lifted_boundary_lies_on_the_plane_and_on_the_cone():
    ax = plotting.plot_lift(*datasets.circles(20), new_axes(projection="3d"))
    a, b, c = vertices(ax, "boundary.image").T
    assert b**2 == pytest.approx(2 * a * c)
    both = vertices(ax, "boundary")
    assert np.linalg.svd(both - both.mean(axis=0))[1][-1] < 1e-3


def test_the_gram_matrix_is_sorted_by_class_and_zero_is_its_middle_colour():
    [image] = plotting.plot_gram(kernels.Linear(), [-1, 2, -3], [-1, 1, -1], new_axes()).images
    assert image.get_array().tolist() == np.outer([2, -1, -3], [2, -1, -3]).tolist()
    assert image.get_clim() == (-9, 9)


def test_the_eigenfunction_of_the_linear_kernel_is_a_line():
    ax = plotting.plot_eigenfunctions(kernels.mercer_expansion(kernels.Linear(), 0, 1), new_axes())
    x, values = vertices(ax, "curves").T
    assert np.abs(values) == pytest.approx(np.sqrt(3) * x)


def test_at_a_kkt_point_the_arrows_add_up_to_the_gradient():
    ax = plotting.plot_kkt(CORNER, [1, 2], new_axes(), limits=[(-1, 4), (0, 5)])
    [gradient], normals = (np.diff(arrow_ends(ax, part), axis=1)[:, 0] for part in ("gradient", "normals"))
    assert gradient[1] == pytest.approx(2 * gradient[0])
    assert normals == pytest.approx(np.diag(gradient))
    assert not plotting.parts(ax, "descent")


def test_elsewhere_the_arrow_d_is_feasible_and_downhill():
    ax = plotting.plot_kkt(CORNER, [1, 3], new_axes(), limits=[(-1, 4), (0, 5)])
    [(start, tip)] = arrow_ends(ax, "descent")
    assert tip[0] >= 1 - 1e-9
    assert (tip - start) @ start < 0


def test_the_saddle_and_the_dual_function_of_a_parabola():
    ax = plotting.plot_saddle(PARABOLA, 1, 2, new_axes(projection="3d"), limits=[(0, 2), (0, 4)])
    x, _, height = vertices(ax, "over_x").T
    assert height == pytest.approx((x - 1) ** 2 + 1)
    assert vertices(ax, "over_multiplier")[:, 2] == pytest.approx(1)
    multiplier, q = vertices(plotting.plot_dual_function(PARABOLA, 1, range(5), new_axes()), "dual").T
    assert q == pytest.approx(multiplier - multiplier**2 / 4)


def test_a_solutions_points_sit_on_the_hinge_at_their_slacks():
    solution = svm.solve(random_problem(0))
    [marks] = artists(plotting.plot_losses(solution, new_axes()), "points")
    assert marks.get_offsets()[:, 1].tolist() == pytest.approx(solution.slacks)


def test_the_path_of_two_points_rises_with_c_and_then_stays():
    ax = plotting.plot_path(solve_path(svm.Problem([-1, 1], [-1, 1])), new_axes(), C_max=2)
    assert vertices(ax, "multipliers.0") == pytest.approx(np.array([(0, 0), (0.5, 0.5), (2, 0.5)]))


@pytest.mark.parametrize("C", [0.5, np.inf])
def test_an_smo_step_moves_along_its_feasible_segment(C):
    problem = random_problem(0, n=12, kernel="gaussian", C=C)
    before = np.zeros(12)
    for step in islice(smo.steps(problem, rule="random"), 5):
        ax, pair = plotting.plot_smo_step(problem, before, step, new_axes()), [step.i, step.j]
        assert arrow_ends(ax, "move")[0].tolist() == [before[pair].tolist(), step.alpha[pair].tolist()]
        ends = vertices(ax, "feasible")
        assert ends @ problem.y[pair] == pytest.approx(before[pair] @ problem.y[pair])
        assert np.all((ends >= -1e-12) & (ends <= C + 1e-12))
        before = step.alpha
    with pytest.raises(InvalidInputError, match="previous step"):
        plotting.plot_smo_step(problem, np.zeros(12), step, new_axes())


def test_a_run_that_is_cut_short_is_labelled_unfinished():
    ax = plotting.plot_convergence(random_problem(0), new_axes(), rules=["random"], max_steps=7)
    assert "random: 7 steps, unfinished" in words(ax)


def test_the_bayes_boundary_of_two_gaussians_is_the_vertical_axis():
    ax = plotting.plot_bayes_boundary(bounds.two_gaussians(), new_axes())
    assert vertices(ax, "bayes")[:, 0] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("count", [1, 5, 6, 7, 1000])
def test_thinning_keeps_the_first_and_last_step_and_repeats_none(count):
    kept = thinned(count, 6)
    assert (kept[0], kept[-1], len(set(kept))) == (1, count, min(count, 6))


def test_an_animation_has_a_frame_for_each_step_and_the_same_bytes_each_time(tmp_path):
    first, second = (plotting.animate_smo(svm.Problem([[-1, 0], [1, 0]], [-1, 1])) for _ in range(2))
    assert first.gif == second.gif == first.save(tmp_path / "a.gif").read_bytes()
    assert Image.open(io.BytesIO(first.gif)).n_frames == first.frames == 2
    assert first._repr_html_().startswith('<img src="data:image/gif;base64,R0lGOD')
    with pytest.raises(InvalidInputError, match=r"End it in \.gif"):
        first.save(tmp_path / "a.mp4")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda ax: plotting.plot_margin(svm.solve(random_problem(0, kernel="gaussian")), ax),
            "plot_solution",
        ),
        (lambda ax: plotting.plot_margin(svm.solve(svm.Problem(*datasets.xor(4, noise=0), C=1)), ax), "w"),
        (lambda ax: plotting.plot_hulls(np.eye(3), [1, 1, -1], ax), "2 features"),
        (lambda ax: plotting.plot_lift(*WEDGE, ax, C=1), "3-D axes"),
        (lambda ax: plotting.plot_kkt(PARABOLA, [1], ax, limits=[(0, 2)]), "2 variables"),
        (lambda ax: plotting.plot_dual_function(CORNER, 1, [0, 1], ax), "one variable"),
        (lambda ax: plotting.plot_path(random_problem(0), ax), "solve_path"),
        (lambda ax: plotting.plot_curves([1, 2], {"a": [1]}, ax), "one value for each"),
        (lambda ax: plotting.plot_structural_risk(None, ax), "structural_risk_minimisation"),
        (lambda ax: plotting.plot_sigmoid_map(None, ax), "sigmoid_map"),
        (lambda ax: plotting.plot_convergence(WEDGE, ax), "Problem"),
        (lambda ax: plotting.plot_smo_step(svm.Problem(*WEDGE), np.zeros(5), None, ax), "smo.steps"),
        (lambda _: plotting.animate_smo(WEDGE), "Problem"),
    ],
)
def test_the_wrong_kind_of_input_is_explained(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call(new_axes())
