import math

import numpy as np
import pytest

from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.lagrangian import (
    Affine,
    Program,
    Quadratic,
    convexity,
    dual_function,
    duality,
    minimise,
    saddle_point,
    sensitivities,
    slater,
)
from tests.lagrangian.textbook import CIRCLE, DISC, PARABOLA, TOUCHING, TWO_WELLS


@pytest.mark.parametrize("multiplier", [0.1, 0.5, 2, 7])
def test_the_dual_function_matches_its_closed_form(multiplier):
    exact, searched = dual_function(PARABOLA, [multiplier]), dual_function(DISC, [multiplier])
    assert (exact.exact, searched.exact) == (True, False)
    assert exact.value == pytest.approx(multiplier - multiplier**2 / 4)
    assert searched.value == pytest.approx(-1 / (2 * multiplier) - 2 * multiplier)


def test_the_dual_function_is_minus_infinity_with_a_direction():
    linear = Program(Affine([1, 1]), variables=2, inequalities=[Affine(np.eye(2))])
    for program, multipliers in [
        (DISC, [0]),
        (CIRCLE, [1]),
        (linear, [1, 2]),
        (Program(Quadratic([[-1]]), variables=1), []),
    ]:
        result = dual_function(program, multipliers)
        assert result.value == -math.inf
        assert program.lagrangian(1e4 * result.direction, multipliers) < -1e3
    assert dual_function(linear, [1, 1]).value == 0


@pytest.mark.parametrize("seed", range(5))
def test_weak_duality_holds_for_any_multipliers(seed):
    rng = np.random.default_rng(seed)
    A, root, x = rng.normal(size=(4, 3)), rng.normal(size=(3, 3)), rng.normal(size=3)
    f = Quadratic(root @ root.T + np.eye(3), rng.normal(size=3))
    program = Program(f, variables=3, inequalities=[Affine(A, rng.random(4) - A @ x)])
    multipliers = rng.random(4)
    value = dual_function(program, multipliers).value
    assert value <= program.objective(x)
    assert value == pytest.approx(dual_function(program, multipliers, box=(-30, 30)).value, abs=1e-7)


def test_a_negative_multiplier_on_an_inequality_is_refused():
    with pytest.raises(InvalidInputError, match="at least 0"):
        dual_function(DISC, [-1])


@pytest.mark.parametrize("half_width", [2, 1000])
def test_a_convex_problem_has_no_duality_gap(half_width):
    result = duality(DISC, box=(-half_width, half_width))
    assert result.strong
    assert (result.primal, result.dual, result.multipliers[0]) == pytest.approx((-2, -2, 0.5), abs=1e-5)


@pytest.mark.parametrize("half_width", [3, 1000])
def test_a_non_convex_problem_has_a_duality_gap(half_width):
    result = duality(TWO_WELLS, box=(-half_width, half_width))
    assert not result.strong
    assert (result.primal, result.dual, result.gap) == pytest.approx((-19 / 16, -11 / 4, 25 / 16), abs=1e-5)
    # The witness: a mixture that is feasible on average and as good as the dual.
    assert result.weights.sum() == pytest.approx(1)
    assert result.weights @ [TWO_WELLS.constraints(x)[0] for x in result.points] >= -1e-7
    assert result.weights @ [TWO_WELLS.objective(x) for x in result.points] == pytest.approx(
        -11 / 4, abs=1e-5
    )


def test_an_optimal_pair_is_a_saddle_point_and_others_have_a_witness():
    assert saddle_point(DISC, [-1, -1], [0.5]).holds
    maximum = saddle_point(CIRCLE, [1, 1], [0.5])
    assert CIRCLE.lagrangian(maximum.lower_point, [0.5]) < maximum.value
    for x in ([0.5], [2]):  # Each minimises L for its multiplier, but one is infeasible and one is slack.
        result = saddle_point(PARABOLA, x, [2 * x[0]])
        assert (result.holds, result.lower_point) == (False, None)
        assert PARABOLA.lagrangian(x, result.higher_multipliers) > result.value


def test_slater_gives_a_strictly_feasible_point_or_claims_nothing():
    assert DISC.constraints(slater(DISC).point)[0] > 0
    assert slater(TOUCHING).holds is None


def test_slater_asks_no_room_of_affine_constraints():
    pinned = Program(Quadratic([[2]]), variables=1, inequalities=[Affine([[1], [-1]], [-1, 1])])
    assert slater(pinned).point == pytest.approx([1])


def test_multipliers_are_the_slopes_of_the_optimal_value():
    program = Program(
        lambda x: x @ x,
        variables=2,
        equalities=[lambda x: 3 - x[0]],
        inequalities=[lambda x: x[1] - 1, lambda x: 9 - x[1]],
    )
    np.testing.assert_allclose(sensitivities(program, [3, 1]).slopes, [-6, 2, 0], atol=1e-5)
    with pytest.raises(InvalidInputError, match="not a local minimum"):
        sensitivities(program, [3, 2])


def test_a_repeated_constraint_has_different_slopes_on_each_side():
    result = sensitivities(Program(lambda x: x[0], variables=1, inequalities=[lambda x: x[0] - 1] * 2), [1])
    np.testing.assert_allclose([result.left, result.right], [[0, 0], [1, 1]], atol=1e-6)


def test_a_failed_search_says_so():
    with pytest.raises(NotConvergedError, match="no feasible point"):
        minimise(Program(sum, variables=1, inequalities=[lambda x: -1 - x[0] ** 2]))
    with pytest.raises(NotConvergedError, match="unbounded"):
        minimise(Program(sum, variables=1))


def test_a_psd_hessian_proves_convexity_and_a_sample_never_does():
    assert convexity(PARABOLA).verdict == "proved"
    assert convexity(DISC, box=(-2, 2)).verdict == "not_refuted"
    for f in (lambda x: np.log(np.exp(x).sum()), lambda x: 1e9 + x.sum(), lambda x: -math.log(x[0] + 2)):
        assert convexity(f, box=[(-2, 3)] * 3).verdict == "not_refuted"
    with pytest.raises(InvalidInputError, match="Give a box"):
        convexity(DISC)


@pytest.mark.parametrize(
    "f",
    [
        Quadratic([[1, 2], [2, 1]]),
        Quadratic([[1e12, 0], [0, -1e-6]]),
        lambda x: 1e3 * x[0] ** 2 - 1e-3 * x[1] ** 2,
    ],
)
def test_convexity_is_refuted_by_a_chord_below_the_function(f):
    chord = convexity(f, box=[(-1, 1)] * 2).witness
    assert f((chord.a + chord.b) / 2) > (f(chord.a) + f(chord.b)) / 2


def test_a_curved_equality_makes_a_program_non_convex():
    assert convexity(CIRCLE, box=(-2, 2)).function == "-(c1)"


def test_a_minimum_beyond_the_search_is_not_called_minus_infinity():
    def far(x):
        return (x[0] - 1e7) ** 2

    with pytest.raises(NotConvergedError, match="rises again"):
        dual_function(Program(far, variables=1), [])
    assert dual_function(Program(far, variables=1, scale=1e7), []).x == pytest.approx([1e7])


@pytest.mark.parametrize("f", [lambda x: -np.exp(x[0]), lambda x: -np.log(x[0])])
def test_a_lagrangian_that_overflows_or_has_a_domain_still_falls_without_end(f):
    program = Program(f, variables=1)
    assert dual_function(program, []).value == -math.inf
    assert f(saddle_point(program, [1], []).lower_point) < f([1])
