from fractions import Fraction

import numpy as np
import pytest

from svm_from_theory import kernels as k
from svm_from_theory.errors import InvalidInputError, NotPSDError, TooLargeError
from svm_from_theory.solvers.exact import ExactProblem, solve_exact
from tests.support import WORKED

POINTS = [[0.3, 0.4], [1, 0], [-5, 12]]
WORDS = ["abab", "cab", "bb"]
SETS = [{1, 2}, {2, 0.5}, set()]
linear = k.Linear()


@pytest.mark.parametrize(
    ("kernel", "X"),
    [
        ((0.1 * linear + 2) ** 2 * linear + linear / 3, POINTS),
        (k.Exp(linear).taylor(4), POINTS),
        (k.Bilinear([[2, 0.1], [0.1, 1]]), POINTS),
        (k.Normalised(linear), POINTS),
        (k.Centred(k.Polynomial(2), POINTS), POINTS),
        (k.Function(lambda x, z: (x @ z + 1) ** 2 / 7), POINTS),
        (k.Function(lambda X, Z: X @ Z.T, vectorised=True), POINTS),
        (k.Mapped(linear, lambda x: x[0] / 3) + k.RankOne(lambda x: x[1]), POINTS),
        (k.Mapped(k.Spectrum(2), str.upper) + k.RankOne(len), WORDS),
        (k.SetKernel() + k.SetKernel(linear), SETS),
        (k.Precomputed([[2, 0.1, 0], [0.1, 1, 0], [0, 0, 1]]), range(3)),
    ],
)
def test_composed_kernels_have_the_fractions_of_their_floats(kernel, X):
    problem = ExactProblem(X, [1, -1, 1], kernel, C=2)
    assert {type(value) for value in problem.gram.flat} == {Fraction}
    assert max(value.denominator for value in problem.gram.flat) < 10**11
    np.testing.assert_allclose(problem.gram.astype(float), kernel(X), rtol=1e-12, atol=1e-12)
    answer = solve_exact(problem)
    assert tuple(np.array(answer.decision(X)) * problem.y) == answer.functional_margins


def test_a_gaussian_with_rational_values_can_be_given_as_a_matrix():
    case = WORKED["three_points_gaussian_soft"]
    K = 0.5 ** np.subtract.outer(range(3), range(3)) ** 2
    assert solve_exact(ExactProblem(range(3), case["y"], k.Precomputed(K), 3)).bias == Fraction(case["bias"])


class Doubled(k.Linear):
    def evaluate(self, X, Z):
        return 2 * X @ Z.T


@pytest.mark.parametrize(
    "kernel",
    [
        linear + k.Gaussian(gamma=1),
        k.Exp(linear),
        k.Normalised(linear + 1),
        k.Function(lambda x, z: np.exp(x * z).sum()),
        k.Function(lambda x, z: 2.0 ** (x @ z)),
        Doubled(),
    ],
)
def test_values_that_may_be_irrational_are_refused(kernel):
    with pytest.raises(InvalidInputError, match="exact solver"):
        solve_exact(ExactProblem(POINTS, [1, -1, 1], kernel))


def test_a_matrix_that_is_psd_only_within_rounding_is_refused():
    with pytest.raises(NotPSDError):
        solve_exact(ExactProblem([[0, 0], [1, -1]], [1, -1], k.Bilinear([[1, 1], [1, 0.999999999999999]]), 1))


def test_an_absurd_degree_is_refused_before_it_is_computed():
    with pytest.raises(TooLargeError, match="digits"):
        solve_exact(ExactProblem(POINTS, [1, -1, 1], k.Polynomial(10**9)))
