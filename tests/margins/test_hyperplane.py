import numpy as np
import pytest

from svm_from_theory import Problem, solve
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.margins import (
    Hyperplane,
    dual_form,
    functional_margin,
    functional_margins,
    geometric_margin,
    geometric_margins,
    primal_form,
    project_on_span,
)
from tests.support import KERNELS, random_problem

PLANE, X, Y = Hyperplane([3, 4], -10), [[2, 6], [0, 0], [4, 2]], [1, -1, 1]


def test_a_point_on_the_plane_is_classified_as_plus_one():
    assert PLANE.decision([2, 1]).tolist() == [0]
    assert PLANE.predict([[2, 1], [2, 0.999]]).tolist() == [1, -1]


@pytest.mark.parametrize("factor", [1e-200, 1, 1e200])
def test_the_plane_is_b_over_the_norm_of_w_from_the_origin(factor):
    plane = PLANE.scaled(factor)
    assert plane.distance_to_origin == pytest.approx(2)
    np.testing.assert_allclose(plane.project([0, 0]), [[1.2, 1.6]])


def test_scaling_changes_the_functional_margin_only():
    assert functional_margins(PLANE.scaled(7), X, Y).tolist() == [140, 70, 70]
    assert geometric_margins(PLANE.scaled(7), X, Y).tolist() == [4, 2, 2]


def test_the_canonical_form_has_functional_margin_one():
    canonical = PLANE.canonical(X, Y)
    assert functional_margin(canonical, X, Y) == pytest.approx(1)
    assert canonical.margin == pytest.approx(geometric_margin(PLANE, X, Y))


def test_the_margin_planes_are_one_margin_from_the_boundary_and_one_width_apart():
    plus, minus = PLANE.margin_planes
    on_plus = plus.project([5, 5])
    assert PLANE.decision(on_plus) == pytest.approx([1])
    assert PLANE.signed_distance(on_plus)[0] == pytest.approx(PLANE.margin) == 0.2
    assert minus.signed_distance(on_plus)[0] == pytest.approx(PLANE.width) == 0.4


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_hard_margin_is_the_geometric_margin_and_sum_alpha_is_its_inverse_square(kernel):
    problem = random_problem(1, kernel=kernel, C=np.inf, distance=5)
    solution = solve(problem)
    for f in (solution, solution.expansion):
        assert solution.alpha.sum() == pytest.approx(1 / geometric_margin(f, problem.X, problem.y) ** 2)


@pytest.mark.parametrize("seed", range(5))
def test_projecting_w_on_the_span_keeps_every_functional_margin(seed):
    rng = np.random.default_rng(seed)
    points, y, plane = (
        rng.normal(size=(6, 3)) @ rng.normal(size=(3, 9)),
        [1, -1] * 3,
        Hyperplane(rng.normal(size=9), 1),
    )
    projected = project_on_span(plane, points)
    np.testing.assert_allclose(functional_margins(projected, points, y), functional_margins(plane, points, y))
    assert projected.margin > plane.margin
    Z = rng.normal(size=(4, 9))
    np.testing.assert_allclose(dual_form(projected, points).decision(Z), projected.decision(Z))
    np.testing.assert_allclose(primal_form(dual_form(projected, points)).w, projected.w)
    with pytest.raises(InvalidInputError, match="outside the span"):
        dual_form(plane, points)


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_the_primal_form_of_a_solution_is_its_w_and_bias(method):
    plane = primal_form(solve(Problem([[0, 0], [3, 4]], [-1, 1]), method))
    assert [*plane.w, plane.b] == pytest.approx([6 / 25, 8 / 25, -1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Hyperplane([0, 0], 1).margin, "w = 0"),
        (lambda: Hyperplane([]), "empty"),
        (lambda: PLANE.scaled(-1), "greater than 0"),
        (lambda: PLANE.canonical(X, [1, 1, 1]), "Point 1"),
        (lambda: PLANE.decision([[1, 2, 3]]), "3 features"),
        (lambda: functional_margins(PLANE, X, [1, 0, 1]), "-1 or"),
        (lambda: functional_margins([3, 4], X, Y), "Hyperplane"),
        (lambda: primal_form(solve(random_problem(0, kernel="gaussian"))), "feature space"),
    ],
)
def test_a_meaningless_question_is_refused_with_the_cause(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call()
