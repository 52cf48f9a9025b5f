import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

import svm_from_theory as svm
from benchmarks.robustness import outcomes
from svm_from_theory import errors
from svm_from_theory.kernels import Function, Gaussian, Linear, Normalised, Polynomial, Precomputed, Spectrum
from svm_from_theory.solvers.fast import solve_fast
from tests.support import HARD, WORKED, floats, problem_of, random_problem

pytestmark = pytest.mark.usefixtures("loops")


def violation(solution, K=None):
    """The largest violation by any pair, from the whole Gram matrix and nothing that the solver kept."""
    problem, alpha, y = solution.problem, solution.alpha, solution.problem.y
    assert np.all((alpha >= 0) & (alpha <= problem.upper))
    assert abs(alpha @ y) <= 1e-12 * alpha.sum()
    r = y - (problem.gram if K is None else K) @ (alpha * y)
    below_C, above_0 = alpha < problem.upper, alpha > 0
    return r[np.where(y > 0, below_C, above_0)].max() - r[np.where(y > 0, above_0, below_C)].min()


def test_worked_examples_have_their_exact_objectives():
    for case in WORKED.values():
        if case.get("dual_objective") is not None:
            solution = solve_fast(problem_of(case), 1e-10)
            assert solution.objective == pytest.approx(floats(case["dual_objective"]), rel=1e-9), case["name"]


@pytest.mark.parametrize("name", HARD)
def test_hard_cases_are_right_or_refused(name):
    case = HARD[name]
    refusals = {
        "invalid": errors.InvalidInputError,
        "not_psd": errors.NotPSDError,
        "not_separable": errors.NotSeparableError,
    }
    if case["expect"] in refusals:
        with pytest.raises(refusals[case["expect"]]):
            svm.solve(problem_of(case), "fast")
        return
    try:
        solution = svm.solve(problem_of(case), "fast")
    except errors.NotConvergedError:
        assert name == "tiny_margin"  # In float64, alpha cannot hold its decision values.
        return
    low, high = case["bias_interval"]
    truth = np.array(case["decision_without_bias"]) + (low + high) / 2
    assert solution.objective == pytest.approx(case["dual_objective"], rel=1e-6)
    np.testing.assert_allclose(solution.decision(case["X"]), truth, rtol=1e-5, atol=1e-5)


def test_badly_conditioned_problems_end_and_are_never_wrong():
    # On problems 18 and 396 the steps crawl, and only the limit on work ends them.
    found = [outcomes(seed, ("fast",))["fast"] for seed in [*range(10), 18, 396]]
    assert "wrong" not in found
    assert found.count("right") >= 8


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "gaussian"])
@pytest.mark.parametrize("tol", [1e-3, 1e-9])
def test_the_tolerance_holds_in_float64(kernel, tol):
    problem = random_problem(1, 1300, kernel, C=3.0, features=4, distance=1.2)
    solution = solve_fast(problem, tol)
    assert violation(solution) <= tol + 1e-11
    assert 0 < np.sum(solution.alpha == 3.0) < len(solution.support) < len(problem) / 2


@pytest.mark.parametrize("features", [5, 150])
def test_the_objective_is_libsvms(features):
    problem = random_problem(2, 1200, Gaussian(gamma=1 / features), 10.0, features, 3 / math.sqrt(features))
    model = SVC(C=10, gamma=1 / features, tol=1e-5).fit(problem.X, problem.y)
    solution = solve_fast(problem, 1e-5)
    c, K = model.dual_coef_[0], problem.gram[np.ix_(model.support_, model.support_)]
    assert solution.objective == pytest.approx(np.abs(c).sum() - c @ K @ c / 2, rel=1e-8)
    np.testing.assert_allclose(solution.decision(problem.X), model.decision_function(problem.X), atol=1e-3)


def test_a_large_C_does_not_crawl():
    # Pair steps alone need millions of steps here.
    solution = solve_fast(random_problem(0, 600, "polynomial", C=1e6), 1e-5, max_iterations=100_000)
    assert violation(solution) <= 2e-5


@pytest.mark.parametrize(("gamma", "C", "offset"), [(0.5, 10.0, 1e8), (300.0, 10.0, 0), (1e-5, 1e4, 0)])
def test_far_peaked_and_flat_gaussians_keep_their_digits(gamma, C, offset):
    base = random_problem(3, 700)
    X = base.X + offset
    X[:6] += 100
    solution = solve_fast(svm.Problem(X, base.y, Gaussian(gamma=gamma), C), 1e-6)
    assert violation(solution, np.expm1(-gamma * cdist(X, X, "sqeuclidean"))) <= 1.01e-6


def test_every_kind_of_kernel_works():
    base, rng = random_problem(4, 120, C=2.0), np.random.default_rng(0)
    words = ["".join(rng.choice(list("acgt"), 12)) for _ in base.y]
    for X, kernel in [
        (words, Normalised(Spectrum(2))),
        (np.arange(120), Precomputed(Gaussian(gamma=1)(base.X))),
        (base.X, 2 * Gaussian(gamma=1) + Linear() * Polynomial(2)),
        (base.X, Function(lambda x, z: math.exp(-abs(x[0] - z[0])))),
    ]:
        assert violation(solve_fast(svm.Problem(X, base.y, kernel, 2.0), 1e-7)) <= 1.01e-7


@pytest.mark.parametrize("kernel", [Gaussian(gamma=0.03), Gaussian(gamma=0.03) + 1])
@pytest.mark.parametrize("cache_mb", [0.001, 0.3])
def test_a_small_cache_gives_the_same_optimum(kernel, cache_mb):
    problem = random_problem(5, 1100, kernel, 1.0, features=30, distance=0.7)
    assert violation(solve_fast(problem, 1e-4, cache_mb=cache_mb)) <= 1e-4


def test_each_point_may_have_its_own_C():
    problem = random_problem(6, 600, "gaussian", C=np.random.default_rng(0).uniform(0.1, 5, 600))
    assert violation(solve_fast(problem, 1e-7)) <= 1.01e-7


def test_a_warm_start_saves_steps_and_need_not_be_feasible():
    problem = random_problem(7, 600, "gaussian", C=5.0)
    cold = solve_fast(problem, 1e-6)
    assert solve_fast(problem, 1e-6, warm_start=cold).iterations == 0
    for start in (cold, np.random.default_rng(0).normal(size=600), problem.y > 0):
        assert violation(solve_fast(replace(problem, C=0.5), 1e-6, warm_start=start)) <= 1.01e-6


@pytest.mark.parametrize("kernel", ["linear", "polynomial"])
def test_a_large_inseparable_hard_margin_is_given_up_early(kernel):
    problem = random_problem(0, 1500, kernel, math.inf)
    with pytest.raises(errors.NotConvergedError, match="may not be separable") as caught:
        solve_fast(problem, 1e-3)
    assert caught.value.solution.iterations < 100_000


def test_running_out_of_steps_is_an_error_with_the_last_iterate():
    with pytest.raises(errors.NotConvergedError, match="after 7 steps") as caught:
        solve_fast(random_problem(0, 100), 1e-6, max_iterations=7)
    assert caught.value.solution.status == "not_converged"
    assert violation(caught.value.solution) > 1e-6


@pytest.mark.parametrize(
    "options",
    [{"cache_mb": 0}, {"max_iterations": 0.5}, {"warm_start": [1.0]}, {"progress": "yes"}, {"tol": -1}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(errors.InvalidInputError, match=next(iter(options))):
        solve_fast(random_problem(0), **options)
