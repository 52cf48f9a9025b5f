"""Faults are placed first, and named only as far as one answer shows them."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import lsq_linear

from svm_from_theory import Problem, check, solve
from svm_from_theory.crosscheck import check_solver
from svm_from_theory.crosscheck.answers.bounded import bounded_solve
from svm_from_theory.crosscheck.mistakes.catalogue import CAUSES
from tests.crosscheck import unruly
from tests.crosscheck.planted import names, parts, qp, smo, sound_bias
from tests.support import ROOT, random_problem

# Exercise 9.3 of An Introduction to Statistical Learning. The optimum is w = (-2, 2) and b = 1.
ISL = Problem([[3, 4], [2, 2], [4, 4], [1, 4], [2, 1], [4, 3], [4, 1]], [1, 1, 1, 1, -1, -1, -1])
SOFT = random_problem(3, n=40, C=0.5, distance=1)
SOFT = replace(SOFT, X=SOFT.X + 1)


def states(report):
    return {stage.name: stage.holds for stage in report.stages}


@pytest.mark.parametrize("multiple", [0.5, 8**-0.5, 3])
def test_the_right_plane_at_another_scale_gets_no_cause_in_the_dual(multiple):
    for given in ({"w": np.array([-2, 2]) * multiple, "bias": multiple}, {"w": np.array([-2, 2]) * multiple}):
        report = check(ISL, **given)
        assert names(ISL, given) == ["not_canonical"]
        assert not re.search("dual|alpha", report.hint())


def test_a_parallel_plane_is_not_called_the_right_one():
    report = check(ISL, w=[-1, 1], bias=0.2)
    assert "not_canonical" not in [mistake.name for mistake in report.mistakes]
    assert "right direction" in report.stages[0].finding


def test_an_objective_without_its_half_doubles_alpha_and_w_still_follows():
    import cvxpy as cp

    w, b = cp.Variable(2), cp.Variable()
    margin = cp.multiply(ISL.y, ISL.X @ w + b) >= 1
    cp.Problem(cp.Minimize(cp.sum_squares(w)), [margin]).solve()
    report = check(ISL, margin, b, w)
    assert [mistake.name for mistake in report.mistakes] == ["primal_without_half"]
    assert states(report) == {"feasible": True, "optimal": False, "w": True, "bias": True}


def test_zero_has_several_readings():
    report = check(SOFT, alpha=np.zeros(40))
    assert (report.mistakes, report.faults) == ((), ("optimal",))
    assert {"linear_term_sign", "pair_selection_stalls"} <= set(report.suspects)


def test_w_and_the_bias_are_judged_against_the_authors_own_alpha():
    K, y, C, _ = parts(SOFT)
    alpha = smo(K, y, C, steps=8)
    own = {"alpha": alpha, "w": SOFT.X.T @ (alpha * y), "bias": sound_bias(K, y, C, alpha)}
    assert states(check(SOFT, **own)) == {"feasible": True, "optimal": False, "w": True, "bias": True}
    assert check(SOFT, **own | {"w": own["w"] * 1.2}).faults == ("optimal", "w")
    assert check(SOFT, **own | {"bias": 31.4159}).faults == ("optimal", "bias")
    three = own | {"w": SOFT.X.T @ alpha, "bias": np.mean(y - K @ (alpha * y))}
    assert check(SOFT, **three).faults == ("optimal", "w", "bias")
    assert names(SOFT, three) == ["w_without_labels", "bias_over_all_points"]


@pytest.mark.parametrize("name", ["bias_over_all_points", "bias_from_extremes", "bias_from_linear_w"])
def test_each_rule_for_the_bias_is_named(name):
    problem = random_problem(1, kernel="gaussian", C=1)
    alpha = solve(problem).alpha
    bias = unruly.bias_rules(problem, alpha, problem.gram)[name]
    assert names(problem, {"alpha": alpha, "bias": bias}) == [name]


def test_a_w_from_the_free_support_vectors_alone_is_named():
    alpha = solve(SOFT).alpha
    assert names(SOFT, {"alpha": alpha, "w": SOFT.X.T @ (alpha * SOFT.y * (alpha < 0.5))}) == [
        "w_from_free_only"
    ]


def test_an_inner_product_of_the_labels_is_named():
    problem = random_problem(0, kernel="gaussian", C=1)
    K, y, C, _ = parts(problem)
    assert names(problem, {"alpha": qp((y @ y.T) * K, C, y)}) == ["inner_for_outer"]


@pytest.mark.parametrize(("bias", "name"), [("none", "equality_dropped"), ("penalised", "bias_penalised")])
def test_an_unconverged_answer_to_a_neighbouring_problem_is_recognised(bias, name):
    problem = replace(SOFT, X=SOFT.X + 2)
    other = replace(problem, bias=bias)
    alpha = solve(other).alpha
    free = np.flatnonzero((alpha > 0) & (alpha < 0.5))[0]
    alpha = np.where(np.arange(40) == free, 0.97 * alpha, alpha)
    assert check(other, alpha).violation > 0.02
    [mistake] = check(problem, alpha).mistakes
    assert (mistake.name, "not quite converged" in mistake.evidence) == (name, True)


@pytest.mark.parametrize("solver", unruly.SOLVERS)
def test_a_solver_that_solves_nothing_exactly_gets_its_fault_placed_and_no_false_cause(solver):
    for problem, answer, true in filter(None, (unruly.answer(solver, seed, largest=20) for seed in (0, 1))):
        report = check(problem, **answer)
        assert {mistake.name for mistake in report.mistakes} <= true
        assert bool(report.faults) == (report.verdict == "not_optimal")


def test_other_evidence_replaces_the_suspects():
    report = check(SOFT, smo(*parts(SOFT)[:3], steps=8))
    assert json.loads(json.dumps(report.to_dict()))["stages"][1]["holds"] is False
    assert "cannot show" in report._repr_html_()
    sure = check_solver(lambda K, y, C, steps=8: smo(K, y, C, steps=steps), levels="soft")
    assert "[stopped_early]" in str(sure)
    assert "cannot show" not in str(sure)


@pytest.mark.parametrize(
    ("solver", "seed"),
    [("SMO cut short", 60015), ("SMO cut short", 60017), ("ascent, no bias", 60023)],
)
def test_an_answer_that_would_fit_many_problems_names_none_of_them(solver, seed):
    problem, answer, true = unruly.answer(solver, seed)
    assert {mistake.name for mistake in check(problem, **answer).mistakes} <= true


def test_every_name_is_in_the_manual():
    manual = (ROOT / "docs" / "checking.md").read_text() + (ROOT / "docs" / "solver-authors.md").read_text()
    assert [name for name in CAUSES if f"`{name}`" not in manual] == []


def test_a_right_bias_that_ends_in_zeros_is_not_called_wrong():
    problem = Problem([[-55413.3], [-55411.3]], [-1, 1])
    for others in ({}, {"w": [1]}):
        assert check(problem, bias=55410, **others).verdict == "undecidable"
        assert check(problem, bias=55420, **others).verdict == "not_optimal"


def test_least_squares_within_bounds_matches_scipy():
    rng = np.random.default_rng(0)
    for _ in range(100):
        m, n = rng.integers(1, 9, 2)
        A, b = rng.normal(size=(m, n)), 3 * rng.normal(size=m)
        A[:, -1] = A[:, 0]
        low, high = -rng.random(n), np.where(rng.random(n) < 0.2, np.inf, rng.random(n))
        x, best = bounded_solve(A, b, low, high), lsq_linear(A, b, (low, high), method="bvls").x
        assert np.all((low <= x) & (x <= high))
        assert np.linalg.norm(A @ x - b) <= np.linalg.norm(A @ best - b) + 1e-9


def test_a_threshold_that_keeps_every_leftover_averages_over_all_the_points():
    K, y, C, Q = parts(SOFT)
    alpha = qp(Q, C, y)
    assert names(SOFT, {"alpha": alpha, "bias": np.mean((y - K @ (alpha * y))[alpha > 0])}) == [
        "bias_over_all_points"
    ]


def test_a_lambda_for_a_large_c_is_not_taken_for_zero():
    assert names(replace(SOFT, C=1000), {"alpha": solve(replace(SOFT, C=1e-3)).alpha}) == ["wrong_c"]
