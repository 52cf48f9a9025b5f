import numpy as np
import pytest
from sklearn.svm import OneClassSVM

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError, NotPSDError, NotSeparableError
from svm_from_theory.kernels import Gaussian, Polynomial
from svm_from_theory.machines import OneClassProblem, OneClassSolution

KERNEL = Gaussian(gamma=0.5)


def cloud(seed, n=60):
    return np.random.default_rng(seed).normal(size=(n, 2))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("nu", [0.01, 0.21, 0.52])
def test_nu_bounds_the_predicted_outliers_and_it_agrees_with_scikit_learn(seed, nu):
    X = cloud(seed)
    problem, peer = OneClassProblem(X, KERNEL, nu), OneClassSVM(nu=nu, gamma=0.5, tol=1e-9).fit(X)
    solution, alpha = svm.solve(problem), np.zeros(len(X))
    assert np.mean(solution.predict(X) < 0) <= nu <= len(solution.support) / len(X) < 1
    np.testing.assert_allclose(solution.decision(X + 0.1), peer.decision_function(X + 0.1), atol=1e-5)
    assert solution.rho == pytest.approx(peer.offset_[0], abs=1e-6)
    alpha[peer.support_] = peer.dual_coef_[0]
    assert svm.certify(OneClassSolution(problem, alpha, peer.intercept_[0]), 1e-4).verdict == "optimal"


def test_a_weight_of_two_is_a_repeated_point():
    X, counts = cloud(0, 20), np.arange(20) % 3 + 1
    weighted = svm.solve(OneClassProblem(X, KERNEL, 0.3, counts))
    repeated = svm.solve(OneClassProblem(np.repeat(X, counts, axis=0), KERNEL, 0.3))
    np.testing.assert_allclose(weighted.decision(X), repeated.decision(X), atol=1e-8)


def test_a_very_wide_gaussian_gives_the_smallest_enclosing_ball():
    solution = svm.solve(OneClassProblem([0, 1, 2.5, 4], Gaussian(gamma=1e-8), 0.25))
    assert solution.predict([-0.01, 0.01, 3.99, 4.01]).tolist() == [-1, 1, 1, -1]
    assert svm.certify(OneClassSolution(solution.problem, [0.5, 0, 0.5, 0]), 1e-3).verdict == "not_optimal"


def test_one_point_and_nu_of_one_are_solved():
    assert svm.solve(OneClassProblem([[1, 2]], KERNEL)).predict([[1, 2], [1, 3]]).tolist() == [1, -1]
    assert svm.solve(OneClassProblem(cloud(0, 5), KERNEL, 1)).alpha.tolist() == [1] * 5


def test_points_around_the_origin_are_refused_with_a_witness():
    with pytest.raises(NotSeparableError, match="Gaussian") as caught:
        svm.solve(OneClassProblem(cloud(0)))
    weights = caught.value.witness.weights
    np.testing.assert_allclose([weights.sum(), *weights @ cloud(0)], [1, 0, 0], atol=1e-12)


def test_a_kernel_without_an_origin_is_refused():
    with pytest.raises(NotPSDError):
        svm.solve(OneClassProblem(cloud(0), Polynomial(1, 1, -5)))


@pytest.mark.parametrize("arguments", [{"nu": 0}, {"nu": 1.5}, {"weights": [1, 0]}, {"weights": [1]}])
def test_bad_input_is_refused(arguments):
    with pytest.raises(InvalidInputError, match=next(iter(arguments))):
        OneClassProblem([0, 1], **arguments)
