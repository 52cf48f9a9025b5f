import math
from types import SimpleNamespace

import numpy as np
import pytest

from svm_from_theory import Solution, certify, solve
from svm_from_theory.errors import NotConvergedError
from svm_from_theory.kkt import check_kkt
from svm_from_theory.lagrangian import Affine, Program, Quadratic, dual_program, primal_point, primal_program
from tests.lagrangian.textbook import CIRCLE, CUSP, DISC, PARABOLA, TOUCHING
from tests.support import HARD, KERNELS, WORKED, problem_of, random_problem

SAME = {"optimal": "kkt_point", "not_optimal": "not_kkt_point"}


@pytest.mark.parametrize(
    ("program", "x", "multiplier"), [(DISC, [-1, -1], 0.5), (CIRCLE, [-1, -1], -0.5), (PARABOLA, [1], 2)]
)
def test_multipliers_are_recovered_at_a_minimum(program, x, multiplier):
    report = check_kkt(program, x)
    assert report.verdict == "kkt_point"
    assert report.multipliers == pytest.approx([multiplier])


def test_only_a_convex_program_makes_a_kkt_point_a_proved_minimum():
    assert check_kkt(PARABOLA, [1]).proves_optimum
    maximum = check_kkt(CIRCLE, [1, 1])
    assert (maximum.verdict, maximum.proves_optimum) == ("kkt_point", False)


@pytest.mark.parametrize(
    ("program", "x", "multiplier", "broken"),
    [
        (PARABOLA, [1], 1, "stationarity"),
        (CIRCLE, [-2, -2], -0.25, "equalities"),
        (PARABOLA, [0], 0, "inequalities"),
        (DISC, [1, 1], -0.5, "multipliers"),
        (PARABOLA, [2], 4, "complementarity"),
    ],
)
def test_each_condition_can_fail_alone(program, x, multiplier, broken):
    report = check_kkt(program, x, [multiplier])
    assert report.verdict == "not_kkt_point"
    assert [name for name, residual in report.residuals.items() if residual.status != "holds"] == [broken]


def test_a_sign_slip_in_the_multipliers_is_told_from_a_wrong_point():
    assert check_kkt(CIRCLE, [-1, -1], [0.5]).correct_multipliers == pytest.approx([-0.5])


@pytest.mark.parametrize(
    ("program", "x"), [(DISC, [0, 0]), (DISC, [1, -1]), (DISC, [1, 1]), (CIRCLE, [1, -1]), (PARABOLA, [3])]
)
def test_a_point_without_multipliers_comes_with_a_direction_and_a_better_point(program, x):
    report = check_kkt(program, x)
    assert report.verdict == "not_kkt_point"
    assert program.objective(x + 1e-3 * report.direction) < program.objective(x)
    assert program.objective(report.better_point) < program.objective(x)
    c = program.constraints(report.better_point)[0]
    assert abs(c) < 1e-13 if program.equalities else c >= 0


@pytest.mark.parametrize(
    ("program", "x", "direction"), [(CUSP, [1, 0], [1, 0]), (TOUCHING, [0, 0], [-0.8, 0.6])]
)
def test_a_minimum_where_licq_fails_has_no_multipliers(program, x, direction):
    report = check_kkt(program, x)
    assert (report.verdict, report.licq.holds, report.better_point) == ("not_kkt_point", False, None)
    assert report.direction == pytest.approx(direction)
    assert "may be a minimum" in report.reason


@pytest.mark.parametrize("seed", range(20))
def test_planted_optima_pass_and_their_neighbours_fail_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    size, weight = 10.0 ** rng.integers(-4, 3), 10.0 ** rng.integers(-8, 5)
    x, A, root = size * rng.normal(size=4), rng.normal(size=(5, 4)) / size, rng.normal(size=(4, 4)) / size
    multipliers = weight * np.r_[rng.normal(), 0.1 + rng.random(2), 0, 0]
    b, P = np.r_[0, 0, 0, 0.5, 2] - A @ x, weight * root @ root.T

    def program(multipliers):
        q = multipliers @ A - P @ x
        equality, inequalities = lambda z: A[0] @ z + b[0], lambda z: A[1:] @ z + b[1:]
        return Program(
            lambda z: z @ P @ z / 2 + q @ z, variables=4, equalities=[equality], inequalities=[inequalities]
        )

    report = check_kkt(program(multipliers), x)
    assert report.verdict == "kkt_point"
    np.testing.assert_allclose(report.multipliers, multipliers, rtol=1e-6)
    wrong = program(multipliers * [1, -1, 1, 1, 1])
    d = check_kkt(wrong, x).direction * size
    assert abs(A[0] @ d) < 1e-7
    assert (A[1:3] @ d).min() > -1e-7
    assert wrong.objective(x + 1e-4 * d) < wrong.objective(x)


def test_a_steep_variable_does_not_hide_a_gentle_one():
    program = Program(Quadratic([[1e10, 0], [0, 2]], [0, -2]), variables=2)
    assert [check_kkt(program, [0, z]).verdict for z in (1, 0.99)] == ["kkt_point", "not_kkt_point"]


def test_a_tiny_x_is_judged_by_the_problem_and_not_by_the_number_one():
    assert check_kkt(Program(Affine([1]), variables=1, inequalities=[Affine([1])]), [1e-11]).proves_optimum
    parts = {"variables": 1, "inequalities": [Affine([[1], [-1]], [0, 1e-9])]}
    assert check_kkt(Program(Affine([-1]), **parts), [1e-9]).proves_optimum
    assert check_kkt(Program(Affine([-1]), **parts), [5e-10]).verdict == "undecidable"
    assert check_kkt(Program(Affine([-1]), **parts, scale=1e-9), [5e-10]).verdict == "not_kkt_point"


@pytest.mark.parametrize(
    "f", [lambda x: abs(x[0]), lambda x: abs(x[0]) + x[0] / 2, lambda x: math.sqrt(x[0])]
)
def test_a_point_without_a_gradient_is_undecidable(f):
    assert check_kkt(Program(f, variables=1), [0]).verdict == "undecidable"


def agreeing_verdicts(solution):
    problem = solution.problem
    return check_kkt(primal_program(problem), *primal_point(solution)).verdict, SAME[
        certify(solution).verdict
    ]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_the_general_check_agrees_with_certify_on_the_svm(kernel, C):
    problem = random_problem(3, n=20, kernel=kernel, C=C)
    best = solve(problem)
    assert agreeing_verdicts(best) == ("kkt_point", "kkt_point")
    assert check_kkt(dual_program(problem), best.alpha).proves_optimum
    shifted = Solution(problem, best.alpha, best.bias_interval[1] + 0.01)
    for wrong in (Solution(problem, best.alpha / 2), Solution(problem, 2 * best.alpha), shifted):
        assert agreeing_verdicts(wrong) == ("not_kkt_point", "not_kkt_point")


@pytest.mark.parametrize("name", WORKED)
def test_the_general_check_agrees_with_certify_on_the_worked_examples(name):
    best = solve(problem_of(WORKED[name]))
    assert agreeing_verdicts(best) == ("kkt_point", "kkt_point")
    assert agreeing_verdicts(Solution(best.problem, 0.9 * best.alpha, best.bias)) == ("not_kkt_point",) * 2


@pytest.mark.parametrize("name", [name for name, case in HARD.items() if case["dual_objective"] is not None])
def test_a_badly_scaled_svm_may_be_undecidable_but_is_never_misjudged(name):
    best = solve(problem_of(HARD[name]))
    program = dual_program(best.problem)
    assert check_kkt(program, best.alpha).verdict != "not_kkt_point"
    assert check_kkt(program, 0.9 * best.alpha).verdict != "kkt_point"
    try:
        point = primal_point(best)
    except NotConvergedError:
        assert not best.problem.is_linear
    else:
        assert check_kkt(primal_program(best.problem), *point).verdict != "not_kkt_point"


@pytest.mark.filterwarnings("error")
def test_a_failed_fit_of_the_multipliers_decides_nothing_and_warns_of_nothing(monkeypatch):
    best = solve(random_problem(4))
    monkeypatch.setattr(
        "scipy.optimize.lsq_linear", lambda A, *_, **__: SimpleNamespace(x=np.zeros(A.shape[1]) / 0)
    )
    verdicts = [check_kkt(dual_program(best.problem), share * best.alpha).verdict for share in (1, 0.9)]
    assert verdicts == ["undecidable", "undecidable"]


def test_recovered_multipliers_are_alpha_in_the_primal_and_minus_the_bias_in_the_dual():
    best = solve(random_problem(4))
    primal = check_kkt(primal_program(best.problem), primal_point(best)[0])
    np.testing.assert_allclose(primal.multipliers[:30], best.alpha, atol=1e-7)
    dual = check_kkt(dual_program(best.problem), best.alpha)
    assert dual.multipliers[0] == pytest.approx(-best.bias)
    np.testing.assert_allclose(dual.multipliers[-30:], best.slacks, atol=1e-7)
