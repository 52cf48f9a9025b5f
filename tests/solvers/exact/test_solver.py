import math
import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

import svm_from_theory as svm
from svm_from_theory import Problem
from svm_from_theory.errors import (
    InvalidInputError,
    NotConvergedError,
    NotPSDError,
    NotSeparableError,
    TooLargeError,
)
from svm_from_theory.kernels import Gaussian, Linear, Polynomial
from svm_from_theory.solvers.exact import ExactProblem, kkt_failures, solve_exact
from svm_from_theory.solvers.exact.pivoting import Budget, maximise_dual
from tests.support import HARD, WORKED, problem_of, random_problem

RATIONAL = ("linear", "polynomial")


def fractions(strings):
    return tuple(map(Fraction, strings))


def grid_problem(seed):
    """Few distinct points and many ties, with hard, soft and mixed margins."""
    rng = np.random.default_rng(seed)
    n = rng.integers(3, 14)
    X, y = rng.integers(-1, 2, (n, rng.integers(1, 4))), rng.choice([-1, 1], n)
    y[:2] = 1, -1
    C = [math.inf, 0.25, 1, 10, rng.choice([0.5, 2, math.inf], n)][seed % 5]
    return Problem(X, y, [Linear(), Polynomial(2, 1, 1)][seed % 2], C)


@pytest.mark.parametrize("name", [name for name in WORKED if WORKED[name]["kernel"]["type"] in RATIONAL])
def test_worked_examples_give_the_very_fractions(name):
    case = WORKED[name]
    answer = solve_exact(problem_of(case))
    assert answer.objective == Fraction(case["dual_objective"])
    assert answer.bias_interval == fractions(case["bias_interval"] or [case["bias"]] * 2)
    assert answer.bias_is_unique == (case["bias"] is not None)
    assert answer.alpha_is_unique == (case["alpha"] is not None)
    optima = {answer.alpha, answer.other_alpha} - {None}
    assert optima == set(map(fractions, case["alpha_vertices"] or [case["alpha"]]))
    assert answer.margin == pytest.approx(case["margin"] or math.inf, rel=1e-15)
    assert getattr(answer, "w", None) == (case["w"] and fractions(case["w"]))


@pytest.mark.parametrize("name", [name for name in HARD if HARD[name]["expect"] == "optimal"])
def test_hard_cases_are_right_or_refused_as_irrational(name):
    case = HARD[name]
    if case["kernel"]["type"] not in RATIONAL:
        with pytest.raises(InvalidInputError, match="rational kernel values"):
            solve_exact(problem_of(case))
        return
    answer = solve_exact(problem_of(case))
    assert float(answer.objective) == pytest.approx(case["dual_objective"], rel=1e-10, abs=0)
    assert list(map(float, answer.bias_interval)) == pytest.approx(
        case["bias_interval"], rel=1e-12, abs=1e-10
    )
    assert answer.alpha_is_unique == (case["alpha"] is not None)


def test_uniqueness_and_witnesses_agree_with_linear_programs_on_grids_full_of_ties():
    counts = {"unique": 0, "many": 0, "not separable": 0}
    for seed in range(120):
        problem = grid_problem(seed)
        y, Q = problem.y.astype(int), np.outer(problem.y, problem.y) * problem.gram
        try:
            answer = solve_exact(problem)
        except NotSeparableError as error:
            witness = error.witness
        else:
            # The optimal set is a polytope. It is one point if a random direction has no extent over it.
            alpha, rows = answer.solution.alpha, np.vstack([Q, y, np.ones(len(y))])
            c = np.random.default_rng(seed).normal(size=len(y))
            box = [(0, C) for C in problem.upper]
            extent = -sum(linprog(s * c, A_eq=rows, b_eq=rows @ alpha, bounds=box).fun for s in (1, -1))
            assert answer.alpha_is_unique == (extent < 1e-7), seed
            assert answer.other_alpha != answer.alpha
            counts["unique" if answer.alpha_is_unique else "many"] += 1
            continue
        weights = np.array(witness.weights)
        assert sum(witness.positive_weights) == sum(witness.negative_weights) == 1
        assert weights.min() >= 0
        assert not (Q.astype(int) @ weights).any()
        assert np.isinf(problem.upper[weights != 0]).all()
        counts["not separable"] += 1
    assert min(counts.values()) >= 10


def test_the_witness_names_the_point_in_both_hulls():
    with pytest.raises(NotSeparableError) as caught:
        solve_exact(Problem([[0], [1], [3]], [1, -1, 1]))
    assert caught.value.witness.weights == fractions(["2/3", "1", "1/3"])
    assert "convex hulls: (1)" in str(caught.value.witness)


def test_fractions_too_fine_for_float64_are_kept():
    gap = Fraction(1, 10**30)
    answer = solve_exact(ExactProblem([1, 1 + gap], [-1, 1]))
    assert answer.w == (2 / gap,)
    assert answer.decision([1 + gap / 2, "1", 1 + gap]) == (0, -1, 1)
    assert answer.predict([1 + gap / 3, 1 + gap / 2]).tolist() == [-1, 1]


def test_a_third_survives_a_float_problem():
    answer = solve_exact(Problem([[0.1], [Fraction(1, 3)]], [-1, 1], C=Fraction(1, 7)))
    assert answer.alpha == (Fraction(1, 7),) * 2
    assert answer.w == (Fraction(1, 30),)


def test_every_kind_of_point_and_its_slack():
    answer = solve_exact(problem_of(WORKED["soft_margin_every_kind_of_point"]))
    assert answer.slacks == fractions([0, "5/2", 0, 0, "1/2", 0])
    assert answer.kinds == tuple(answer.solution.kinds)
    assert answer.support == (0, 1, 2, 4, 5)
    assert pickle.loads(pickle.dumps(answer)).alpha == answer.alpha


def test_an_indefinite_kernel_is_refused_with_an_exact_witness():
    X = [[0], [1], [2], [-1]]
    with pytest.raises(NotPSDError) as caught:
        solve_exact(Problem(X, [1, -1, 1, -1], Polynomial(2, 1, -1), C=1))
    c, K = np.array(caught.value.witness.c), (np.outer(X, X) - 1) ** 2
    assert sum(c) == 0
    assert c @ K @ c == caught.value.witness.value < 0


def test_a_constant_taken_from_the_kernel_changes_nothing():
    case = WORKED["three_support_vectors"]
    assert solve_exact(Problem(case["X"], case["y"], Polynomial(1, 1, -5))).alpha == fractions(case["alpha"])


def test_twenty_points_take_few_pivots():
    answer = solve_exact(random_problem(0, n=20, kernel="polynomial", features=6, distance=0.3, C=10))
    assert answer.pivots < 80
    assert not kkt_failures(answer.problem, answer.alpha, answer.bias)
    assert kkt_failures(answer.problem, answer.alpha, answer.bias + Fraction(1, 10**400))


def test_limits_are_clear_errors():
    with pytest.raises(TooLargeError, match="200 points"):
        solve_exact(random_problem(0, n=201))
    with pytest.raises(TooLargeError, match="fewer decimals"):
        maximise_dual(ExactProblem([0, 1, 3], [1, -1, 1], C=5), Budget(10))
    with pytest.raises(InvalidInputError, match="Gaussian"):
        solve_exact(Problem([0, 1], [1, -1], Gaussian(gamma=1)))


def test_kkt_failures_name_the_box_and_the_balance():
    failures = kkt_failures(Problem([-1, 1], [-1, 1], C=1), [2, "-1/2"], 0)
    assert failures[0] == "the sum of alpha y is -5/2, not 0"
    assert all("outside [0, C]" in failure for failure in failures[1:3])


def test_text_and_latex_say_what_is_not_unique():
    interval = solve_exact(problem_of(WORKED["bias_interval"]))
    assert "-1/4, not unique: any value in [-1/2, 0]" in str(interval)
    assert r"b &\in \left[-\frac{1}{2}, 0\right]" in interval.latex()
    many = solve_exact(problem_of(WORKED["seven_points_quadratic"]))
    assert "also optimal" in many._repr_html_()
    assert r"\text{or } \alpha" in many.latex()
    assert r"\sqrt{\frac{27}{76}}" in many.latex()


def test_certify_has_no_tolerance_for_fractions():
    answer = svm.solve(problem_of(WORKED["soft_margin_every_kind_of_point"]), method="exact")
    certificate = svm.certify(answer)
    assert (certificate.verdict, certificate.gap, certificate.primal) == ("optimal", 0, 3.25)
    moved = answer.bias + Fraction(1, 10**400)
    assert svm.certify(replace(answer, bias_interval=(moved, moved))).verdict == "not_optimal"
    assert svm.certify(answer.solution).verdict == "optimal"


def test_an_answer_that_rounding_would_spoil_has_no_float_form():
    answer = svm.solve(ExactProblem([1, 1 + Fraction(1, 10**30)], [-1, 1]))
    with pytest.raises(NotConvergedError, match="does not survive rounding"):
        _ = answer.solution
