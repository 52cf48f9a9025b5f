import numpy as np
import pytest
from sklearn.svm import SVR, NuSVC, OneClassSVM

from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.kernels import Polynomial
from svm_from_theory.solvers.fast import Programme, solve_programme
from tests.support import random_problem

N = 700
PROBLEM = random_problem(0, N, "gaussian")
X, y, KERNEL = PROBLEM.X, PROBLEM.y, PROBLEM.kernel


def test_two_variables_a_point_give_libsvms_regression(loops):
    t = np.sin(X[:, 0]) + 0.2 * y
    s, p, index = np.repeat([1, -1], N), np.r_[0.1 - t, 0.1 + t], np.tile(np.arange(N), 2)
    answer = solve_programme(Programme(KERNEL, X, s, p, 1, index=index), 1e-8)
    expected = SVR(gamma=0.5, tol=1e-7).fit(X, t).predict(X)
    np.testing.assert_allclose(answer.values + answer.bias_interval()[0], expected, atol=1e-4)


def test_pairs_within_a_class_give_libsvms_nu_machine(loops):
    start = np.where(y > 0, 0.25 * N / np.sum(y > 0), 0.25 * N / np.sum(y < 0))
    answer = solve_programme(Programme(KERNEL, X, y, 0, 1, start=start, within_class=True), 1e-8)
    assert [answer.a[y > 0].sum(), answer.a[y < 0].sum()] == pytest.approx([0.25 * N] * 2, rel=1e-12)
    plus, minus = answer.bias_interval(1)[0], answer.bias_interval(-1)[0]
    expected = NuSVC(nu=0.5, gamma=0.5, tol=1e-7).fit(X, y).decision_function(X)
    np.testing.assert_allclose((2 * answer.values + plus + minus) / (minus - plus), expected, atol=1e-4)


def test_a_start_off_zero_gives_libsvms_one_class_machine(loops):
    answer = solve_programme(Programme(KERNEL, X, 1, 0, 1, start=0.3), 1e-8)
    expected = OneClassSVM(nu=0.3, gamma=0.5, tol=1e-7).fit(X).decision_function(X)
    np.testing.assert_allclose(answer.values + answer.bias_interval()[0], expected, atol=1e-4)


def test_a_ridge_gives_the_two_norm_machine_whose_slacks_are_alpha_over_C(loops):
    answer = solve_programme(Programme(KERNEL, X, y, -1, np.inf, ridge=1 / 4), 1e-8)
    K, c = PROBLEM.gram, answer.coefficients
    slacks = np.maximum(0, 1 - y * (K @ c + answer.bias_interval()[0]))
    np.testing.assert_allclose(answer.a / 4, slacks, atol=1e-7)
    assert -answer.objective == pytest.approx(c @ K @ c / 2 + 2 * slacks @ slacks)


def with_outliers(features=40):
    points = np.random.default_rng(0).normal(size=(400, features))
    points[:5] *= 100
    return Polynomial(4, 1 / features), points


def test_a_few_huge_kernel_values_do_not_stop_the_other_points(loops):
    kernel, points = with_outliers()
    a = solve_programme(Programme(kernel, points, y[:400], -1, np.inf, ridge=10), 1e-6).a
    assert np.ptp((y[:400] - kernel(points) @ (a * y[:400]) - 10 * a * y[:400])[a > 0]) <= 1.01e-6


def test_a_tolerance_below_the_last_digit_does_not_use_up_the_steps(loops):
    # The outliers must carry weight here, and their kernel values of 1e16 drown a tolerance of 1e-12.
    programme = Programme(*with_outliers(8), y[:400], 0, 1, start=0.995, within_class=True)
    try:  # The residuals may happen to round to the same number, which does meet the tolerance.
        answer = solve_programme(programme, 1e-12, max_iterations=100_000)
    except NotConvergedError as error:
        answer = error.solution
    assert answer.iterations < 100_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"s": 0}, "s must hold"),
        ({"p": [1, 2]}, "p has shape"),
        ({"start": 2}, "must be feasible"),
        ({"ridge": -1}, "ridge"),
        ({"index": [0, N]}, "index must name rows"),
    ],
)
def test_a_malformed_programme_is_refused(change, message):
    with pytest.raises(InvalidInputError, match=message):
        Programme(KERNEL, X, **{"s": 1, "p": -1, "U": 1} | change)
