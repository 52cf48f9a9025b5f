import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError, NotConvergedError, NotPSDError, NotSeparableError
from svm_from_theory.kernels import Gaussian
from tests.machines.relatives import BUILD, QUADRATIC
from tests.support import HARD, KERNELS, data_file, problem_of, random_problem

EXACT = np.vectorize(Fraction, otypes=[object])


def assert_agrees_with_cvxpy(problem):
    solution = svm.solve(problem)
    certificate = svm.certify(solution)
    assert (solution.status, certificate.verdict) == ("optimal", "optimal")
    f = solution.decision(problem.X)
    for formulation in (problem.primal(), problem.dual()):
        raw = formulation.solve()
        for value in (solution.objective, certificate.primal):
            assert value == pytest.approx(formulation.program.value, rel=1e-7)
        np.testing.assert_allclose(
            raw.decision(problem.X) - raw.bias, f - solution.bias, atol=1e-5 * np.ptp(f)
        )
        lo, hi = certificate.bias_interval
        assert lo - 1e-5 * np.ptp(f) <= raw.bias <= hi + 1e-5 * np.ptp(f)


@pytest.mark.parametrize("name", BUILD)
@pytest.mark.parametrize("kernel", KERNELS)
def test_each_machine_agrees_with_its_primal_and_dual_in_cvxpy(name, kernel):
    C = np.random.default_rng(0).uniform(0.5, 3, 30) if kernel == "polynomial" else 2.0
    assert_agrees_with_cvxpy(BUILD[name](random_problem(1, kernel=kernel, C=C)))


@pytest.mark.parametrize("name", BUILD)
def test_each_machine_agrees_with_cvxpy_on_the_mixture(name):
    data = np.loadtxt(data_file("mixture.csv"), delimiter=",", skiprows=1)
    assert_agrees_with_cvxpy(
        BUILD[name](svm.Problem(data[:, :2], 2 * data[:, 2] - 1, Gaussian(gamma=1), 1.0))
    )


@pytest.mark.parametrize("name", QUADRATIC)
def test_every_method_finds_the_same_support_vectors(name):
    problem = BUILD[name](random_problem(2, kernel="gaussian", C=10))
    answers = [svm.solve(problem, method) for method in ("fast", "primal", "dual")]
    assert [answer.method for answer in answers] == ["fast", "primal", "dual"]
    assert len({tuple(answer.kinds) for answer in answers}) == 1
    assert len(answers[0].support) < len(problem)
    assert pickle.loads(pickle.dumps(answers[0])).objective == answers[0].objective


@pytest.mark.parametrize("name", BUILD)
def test_certify_rejects_a_moved_bias_and_the_answer_to_another_problem(name):
    data = random_problem(3, kernel="gaussian")
    solution = svm.solve(BUILD[name](data))
    moved = svm.certify(replace(solution, bias=svm.certify(solution).bias_interval[1] + 1e-4))
    assert moved.verdict == "not_optimal"
    other = svm.certify(replace(solution, problem=BUILD[name](replace(data, kernel=Gaussian(gamma=0.501)))))
    assert other.verdict == "not_optimal"
    assert other.gap > 0 or name == "lp"


@pytest.mark.parametrize("name", QUADRATIC)
def test_infeasible_multipliers_are_named(name):
    solution = svm.solve(BUILD[name](random_problem(3, kernel="gaussian")))
    field = "coefficients" if name == "regression" else "alpha"
    values = getattr(solution, field).copy()
    values[4] = 1.5 if name in ("regression", "nu") else -0.5
    residuals = svm.certify(replace(solution, **{field: values})).residuals
    assert residuals["upper_bound" if values[4] > 0 else "nonnegative"].worst == (4,)
    assert any(residual.status == "fails" for key, residual in residuals.items() if "equality" in key)


def exact_values(name, solution):
    """The primal and dual values of a linear machine's answer, in fractions and from the textbook alone."""
    problem, b = solution.problem, Fraction(solution.bias)
    X, w = EXACT(problem.X), EXACT(solution.w)
    f, y = X @ w + b, EXACT(getattr(problem, "y", np.ones(len(X))))
    if name == "lp":
        return abs(w).sum() + Fraction(problem.C) * np.maximum(0, 1 - y * f).sum(), EXACT(
            solution.multipliers
        ).sum()
    c = EXACT(solution.coefficients) if name == "regression" else EXACT(solution.alpha) * y
    v = c @ (X if name == "one_class" else X - X.sum(axis=0) / len(X))
    if name == "regression":
        epsilon = Fraction(problem.epsilon)
        loss, gain = (
            Fraction(problem.C) * np.maximum(0, abs(y - f) - epsilon).sum(),
            y @ c - epsilon * abs(c).sum(),
        )
    elif name == "two_norm":
        C = Fraction(problem.C)
        loss, gain = C * (np.maximum(0, 1 - y * f) ** 2).sum() / 2, y @ c - c @ c / C / 2
    else:
        rho = Fraction(solution.rho)
        slacks = np.maximum(0, rho - y * f if name == "nu" else -f)
        loss, gain = slacks.sum() - Fraction(problem.nu) * len(X) * rho, 0
    return w @ w / 2 + loss, gain - v @ v / 2


LINEAR = [name for name, case in HARD.items() if case["kernel"]["type"] == "linear" and name != "one_class"]
REFUSED = {
    "bias_interval": ["one_class"],
    "features_times_1e8": ["regression", "one_class"],
    "C_1e12": ["two_norm", "regression", "lp"],
    "all_points_identical": ["nu"],
    "imbalance_with_zero_w": ["nu"],
}


@pytest.mark.parametrize("case", LINEAR)
def test_badly_scaled_data_is_right_in_fractions_or_refused(case):
    data = problem_of(HARD[case])
    for name, build in BUILD.items():
        try:
            solution = svm.solve(build(replace(data, C=1e3) if data.is_hard else data))
        except (NotConvergedError, NotSeparableError):
            assert name in REFUSED.get(case, ())
            continue
        primal, dual = exact_values(name, solution)
        assert abs(primal - dual) <= 1e-6 * abs(dual), name


@pytest.mark.parametrize("name", ["two_norm", "regression", "nu", "lp"])
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_moving_the_points_far_away_changes_no_decision(name, kernel):
    data = random_problem(4, kernel=kernel)
    X = np.round(data.X * 64) / 64
    near, far = (svm.solve(BUILD[name](replace(data, X=X + shift))) for shift in (0, 1e8))
    np.testing.assert_allclose(far.decision(X + 1e8), near.decision(X), atol=1e-5)


@pytest.mark.parametrize("name", QUADRATIC)
def test_an_indefinite_kernel_is_refused_with_a_witness(name):
    problem = BUILD[name](problem_of(HARD["sigmoid_indefinite"]))
    with pytest.raises(NotPSDError) as caught:
        svm.solve(problem)
    assert caught.value.witness.c @ problem.gram @ caught.value.witness.c < 0


def test_a_cut_short_solve_raises_and_keeps_its_last_iterate():
    with pytest.raises(NotConvergedError, match="max_iterations") as caught:
        svm.solve(BUILD["regression"](random_problem(0, n=200, kernel="gaussian")), max_iterations=2)
    assert caught.value.solution.status == "not_converged"


@pytest.mark.parametrize("name", BUILD)
def test_methods_and_options_that_a_machine_lacks_are_refused(name):
    problem = BUILD[name](random_problem(0))
    with pytest.raises(InvalidInputError, match="no method 'exact'"):
        svm.solve(problem, "exact")
    with pytest.raises(InvalidInputError, match="no option 'C'"):
        svm.solve(problem, C=3)
