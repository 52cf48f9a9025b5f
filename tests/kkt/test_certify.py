import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import svm_from_theory as svm
from svm_from_theory import Problem, Solution, certify
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Sigmoid
from svm_from_theory.solvers import reference
from tests.support import HARD, KERNELS, WORKED, floats, problem_of, random_problem

PAIR = Problem([-1, 1], [-1, 1])
SOLVABLE = [name for name, case in HARD.items() if case["expect"] == "optimal"]


@pytest.mark.parametrize(
    ("broken", "answer"),
    [
        ("stationarity", Solution(PAIR, [0.4, 0.4], 0, primal_w=[1])),
        ("equality", Solution(PAIR, [0.25, 0.75], 0)),
        ("nonnegative", Solution(Problem([-1, 1, 1], [-1, 1, 1]), [0.5, 0.75, -0.25], 0)),
        ("upper_bound", Solution(replace(PAIR, C=0.25), [0.5, 0.5], 0)),
        ("margin", Solution(PAIR, [0.25, 0.25], 0)),
        ("complementarity", Solution(PAIR, [1, 1], 0)),
        ("slacks", Solution(PAIR, [0.5, 0.5], 0, primal_slacks=[0.5, 0])),
    ],
)
def test_an_answer_wrong_in_one_condition_is_rejected_for_that_condition(broken, answer):
    certificate = certify(answer)
    failed = {name for name, residual in certificate.residuals.items() if residual.status == "fails"}
    assert certificate.verdict == "not_optimal"
    assert failed - {"pair"} == {broken}


def test_the_worst_points_come_first():
    certificate = certify(Solution(Problem([-1, 1, 0.5, 0.1, 3], [-1, 1, 1, 1, 1]), [0.5, 0.5, 0, 0, 0], 0))
    assert certificate.residuals["margin"].worst == (3, 2)
    assert certificate.residuals["margin"].value == pytest.approx(0.9)


def test_every_kind_of_point_and_both_values_are_reported():
    case = WORKED["soft_margin_every_kind_of_point"]
    solution = Solution(problem_of(case), floats(case["alpha"]))
    certificate = certify(solution)
    kinds = ["on_margin", "misclassified", "on_margin", "beyond_margin", "inside_margin", "on_margin"]
    assert certificate.kinds.tolist() == solution.kinds.tolist() == kinds
    assert (certificate.primal, certificate.dual, certificate.gap) == pytest.approx((3.25, 3.25, 0))


@pytest.mark.parametrize(("bias", "optimal"), [(-0.51, False), (-0.5, True), (0, True), (0.01, False)])
def test_every_bias_in_the_interval_is_optimal_and_no_other(bias, optimal):
    certificate = certify(Solution(problem_of(WORKED["bias_interval"]), [0.25, 0.25, 0], bias))
    assert (certificate.verdict == "optimal") == optimal
    assert certificate.bias_interval == pytest.approx((-0.5, 0))


@pytest.mark.parametrize("name", [name for name in SOLVABLE if HARD[name]["alpha"]])
def test_a_correctly_rounded_optimum_is_never_called_wrong(name):
    case = HARD[name]
    verdict = certify(Solution(problem_of(case), case["alpha"], np.mean(case["bias_interval"]))).verdict
    beyond_float64 = name in ("tiny_margin", "C_1e12", "offset_1e8_linear")
    assert verdict == ("undecidable" if beyond_float64 else "optimal")


@pytest.mark.parametrize("name", SOLVABLE)
def test_a_slightly_wrong_answer_to_a_hard_case_is_rejected(name):
    right = svm.solve(problem_of(HARD[name]))
    assert certify(replace(right, alpha=right.alpha * 0.999)).verdict == "not_optimal"
    assert certify(replace(right, bias=right.bias_interval[1] + 1e-3)).verdict == "not_optimal"


def test_with_a_tiny_c_the_wrong_idle_point_is_noticed():
    case = HARD["C_1e-9"]
    alpha = np.array(case["alpha"])
    alpha[[1, 7]] = alpha[[7, 1]]
    assert certify(Solution(problem_of(case), alpha)).verdict == "not_optimal"


def test_a_kkt_point_of_a_non_concave_dual_is_undecidable():
    problem = Problem([1, 3], [-1, 1], Sigmoid(), C=1)
    assert problem.gram[0, 0] + problem.gram[1, 1] < 2 * problem.gram[0, 1]
    certificate = certify(Solution(problem, [1, 1]))
    assert certificate.verdict == "undecidable"
    assert "not positive semidefinite" in certificate.reason


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("build", [reference.soft_primal, reference.soft_dual])
def test_an_interior_point_answer_without_exact_zeros_passes(build, kernel):
    answer = build(random_problem(7, 60, kernel)).solve()
    assert np.count_nonzero(answer.alpha) == 60
    assert certify(answer).verdict == "optimal"
    assert certify(answer).kinds.tolist() == svm.solve(answer.problem).kinds.tolist()


@given(st.integers(0, 10_000), st.sampled_from(list(KERNELS)))
def test_the_optimum_lies_between_the_two_values_of_any_feasible_answer(seed, kernel):
    problem, rng = random_problem(seed, 12, kernel), np.random.default_rng(seed)
    alpha = rng.random(12)
    for label in (1, -1):
        alpha[problem.y == label] /= alpha[problem.y == label].sum()
    certificate = certify(Solution(problem, alpha, rng.normal()))
    assert certificate.dual <= svm.solve(problem).objective <= certificate.primal
    assert certificate.verdict == "not_optimal"


def test_no_status_or_loose_tolerance_of_a_solver_is_believed():
    assert certify(Solution(PAIR, [0.45, 0.45], status="optimal", tol=1.0)).verdict == "not_optimal"
    assert certify(Solution(PAIR, [0, 0])).primal == math.inf
    with pytest.raises(InvalidInputError, match="takes a solution"):
        certify(PAIR)


@pytest.mark.parametrize("C", [1e-6, 1, math.inf])
@pytest.mark.parametrize("direction", [[0, 1, 0], [1, 0, -1]])
def test_a_part_of_w_that_no_training_point_sees_is_still_not_optimal(C, direction):
    # The second feature is constant and the third repeats the first, so f stays the same on the data.
    X = np.array([[-2.0, 5, -2], [-1, 5, -1], [1, 5, 1], [3, 5, 3]])
    best = svm.solve(Problem(X, [-1, -1, 1, 1], C=C))
    extra = 0.01 * np.linalg.norm(best.w) * np.array(direction)
    longer = Solution(best.problem, best.alpha, best.bias - X[0] @ extra, primal_w=best.w + extra)
    np.testing.assert_allclose(longer.decision(X), best.decision(X), atol=1e-12)
    assert certify(best).verdict == "optimal"
    assert [name for name, r in certify(longer).residuals.items() if r.status == "fails"] == ["stationarity"]


def test_a_certificate_is_true_only_if_the_answer_is_optimal():
    assert [bool(certify(Solution(PAIR, [a, a]))) for a in (0.5, 0.25)] == [True, False]


@pytest.mark.parametrize("machine", ["classifier", "regression"])
def test_a_tiny_imbalance_is_not_optimal_where_the_offset_magnifies_it(machine):
    # Both multipliers belong at C, so no margin pins w = 0.2 down. The imbalance adds 1e-8 * 1e6 to it.
    X, alpha = [1e6, 1e6 + 2], np.array([0.1, 0.1])

    def answer(alpha):
        if machine == "classifier":
            return Solution(Problem(X, [-1, 1], C=0.1), alpha)
        return svm.machines.RegressionSolution(
            svm.machines.RegressionProblem(X, [0, 9], C=0.1), alpha * [-1, 1]
        )

    wrong = answer(alpha - [1e-8, 0])
    assert wrong.w == pytest.approx([0.21])
    assert (certify(answer(alpha)).verdict, certify(wrong).verdict) == ("optimal", "not_optimal")


def test_rounding_at_far_points_does_not_spoil_a_bias_read_from_the_right_alpha():
    X = np.array([[-2], [-1], [0], [2], [3], [4], [4], [-4], [3]]) * 2e6
    for seed in range(10):
        problem = Problem(X, np.random.default_rng(seed).permutation([1, -1] * 4 + [1]), C=1e8)
        alpha = [float(a) for a in svm.solve(problem, "exact").alpha]
        assert certify(Solution(problem, alpha)).verdict != "not_optimal"
