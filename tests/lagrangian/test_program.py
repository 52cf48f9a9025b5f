import math
import pickle

import numpy as np
import pytest

from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kkt import check_kkt
from svm_from_theory.lagrangian import (
    Affine,
    Program,
    Quadratic,
    Smooth,
    convexity,
    feasibility,
    licq,
    minimise,
    saddle_point,
    slater,
)
from svm_from_theory.lagrangian.derivatives import slopes
from tests.lagrangian.textbook import CUSP, DISC, PARABOLA, TOUCHING


def test_the_lagrangian_subtracts_each_constraint_with_equalities_first():
    program = Program(
        lambda x: x @ x, variables=2, inequalities=[lambda x: x], equalities=[lambda x: x.sum() - 1]
    )
    assert program.constraints([2, 3]).tolist() == [4, 2, 3]
    assert program.lagrangian([2, 3], [1, 10, 100]) == 13 - 4 - 20 - 300
    assert feasibility(program, [1, 0]).names == ("c1", "c2[0]", "c2[1]")


def test_the_active_set_holds_the_constraints_at_zero():
    inside, edge, outside = (feasibility(DISC, x) for x in ([0, 0], [1, 1], [2, 0]))
    assert (inside.feasible, inside.active) == (True, ())
    assert (edge.feasible, edge.active) == (True, ("disc",))
    assert (outside.feasible, outside.violated, outside.values.tolist()) == (False, ("disc",), [-2])


@pytest.mark.parametrize("factor", [1e-12, 1, 1e12])
def test_multiplying_a_constraint_by_a_number_changes_no_verdict(factor):
    program = Program(sum, variables=1, inequalities=[lambda x: factor * (x[0] - 1)])
    assert [feasibility(program, [x]).feasible for x in (0.999, 1, 1.001)] == [False, True, True]
    assert [feasibility(program, [x]).active for x in (1, 1.001)] == [("c1",), ()]


def test_licq_holds_on_a_smooth_boundary():
    result = licq(DISC, [-1, -1])
    assert (result.holds, result.witness) == (True, None)
    np.testing.assert_allclose(result.gradients, [[2, 2]])


@pytest.mark.parametrize(("program", "x"), [(CUSP, [1, 0]), (TOUCHING, [0, 0])])
def test_licq_fails_with_a_dependence_among_the_gradients(program, x):
    result = licq(program, x)
    assert (result.holds, result.rank) == (False, 1)
    np.testing.assert_allclose(result.witness, [1, 1])
    np.testing.assert_allclose(result.witness @ result.gradients, 0, atol=1e-10)


def test_licq_is_undecidable_at_a_kink():
    assert licq(Program(sum, variables=2, inequalities=[lambda x: x[1] - abs(x[0])]), [0, 0]).holds is None


@pytest.mark.parametrize(
    ("f", "x", "slope"),
    [
        (np.exp, 3.0, math.exp(3)),
        (lambda x: np.sin(500 * x), 1.0, 500 * math.cos(500)),
        (np.log, 1e-3, 1e3),
        (lambda x: np.exp(-(((x - 1) / 1e-4) ** 2)), 1.0001, -2e4 / math.e),
        (lambda x: 1e6 + x**2, 1.0, 2.0),
        (lambda x: np.maximum(x, 0) ** 2, 0.0, 0.0),
    ],
)
def test_numerical_slopes_are_within_their_stated_error(f, x, slope):
    with np.errstate(invalid="ignore"):
        found, error, kink = (part.item() for part in slopes(f, np.array([x]), np.eye(1)))
    assert abs(found - slope) <= 2 * error <= 1e-5 * max(abs(slope), 1)
    assert kink == 0


def test_a_wrong_gradient_is_refused_and_a_right_one_is_used():
    def program(gradient):
        return Program(sum, variables=2, equalities=[Smooth(lambda x: x @ x - 2, gradient)])

    assert licq(program(lambda x: 2 * x), [1, 1]).gradients.tolist() == [[2, 2]]
    with pytest.raises(InvalidInputError, match="slope there is 2"):
        licq(program(lambda x: x), [1, 1])
    with pytest.raises(InvalidInputError, match="shape"):
        licq(program(lambda x: [1, 2, 3]), [1, 1])


def test_minimise_finds_the_textbook_minimum():
    np.testing.assert_allclose(minimise(DISC).x, [-1, -1], atol=1e-7)
    assert minimise(PARABOLA, start=[50]).value == pytest.approx(1)


def test_a_program_of_known_functions_pickles():
    assert pickle.loads(pickle.dumps(PARABOLA)).lagrangian([3], [2]) == 5


def test_a_constraints_name_stays_text_in_html():
    program = Program(sum, variables=1, inequalities={"<b>x": Affine([1])})
    assert "&lt;b&gt;x" in feasibility(program, [0])._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Program(3, variables=1), "must be a function"),
        (
            lambda: Program(sum, variables=1, inequalities=[lambda x: x[0] >= 1]).constraints([1]),
            "True or False",
        ),
        (lambda: Program(lambda x: x[2], variables=2).objective([1, 2]), "past the end"),
        (lambda: minimise(Program(lambda x: x[2], variables=2)), "past the end"),
        (lambda: Program(lambda x: x, variables=2).objective([1, 2]), "one number"),
        (lambda: Program(lambda x: None, variables=1).objective([1]), "must hold numbers"),
        (lambda: Program(lambda x: np.log(x[0]), variables=1).objective([-1]), "inside its domain"),
        (lambda: Program(lambda x: math.log(x[0]), variables=1).objective([-1]), "inside its domain"),
        (lambda: Program(sum, variables=1, equalities={"a": sum}, inequalities={"a": sum}), "Rename"),
        (lambda: Program(sum, variables=1, scale=0), "greater than 0"),
        (lambda: DISC.lagrangian([1, 1], [1, 2]), "1 are needed"),
        (lambda: feasibility(sum, [1]), "A Program is needed"),
        (lambda: Quadratic([[1, 2]]), "square"),
        (lambda: minimise(DISC, box=[(1, 0)]), "low < high"),
        (lambda: minimise(Program(Affine([1, 2, 3]), variables=2)), "3 columns"),
    ],
)
def test_bad_programs_are_refused_with_the_cause(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call()


def test_a_search_over_many_variables_is_refused():
    with pytest.raises(TooLargeError, match="100 variables"):
        minimise(Program(sum, variables=101))


def test_a_check_that_says_no_is_false_in_an_if():
    program = Program(Quadratic([[2]]), variables=1, inequalities=[Affine([1], -1), Affine([2], -2)])
    for check in (check_kkt, feasibility):
        assert [bool(check(program, [x])) for x in (1, 0)] == [True, False]
    assert [bool(licq(program, [x])) for x in (2, 1)] == [True, False]
    assert [bool(saddle_point(program, [1], [m, 0])) for m in (2, 1)] == [True, False]
    assert [bool(slater(p)) for p in (program, TOUCHING)] == [True, False]
    with pytest.raises(TypeError, match="three outcomes"):
        bool(convexity(program))


@pytest.mark.parametrize("use", [minimise, lambda program: check_kkt(program, [0, 0])])
def test_a_function_of_separate_variables_is_told_to_take_a_vector(use):
    with pytest.raises(InvalidInputError, match="one argument, the vector"):
        use(Program(lambda x, y: x + y, variables=2))


def test_a_matrix_needs_one_column_per_variable():
    with pytest.raises(InvalidInputError, match="'f' has 3 columns, but variables=2"):
        Program(Quadratic(np.eye(3)), variables=2)
