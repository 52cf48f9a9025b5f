import numpy as np
import pytest
from sklearn.svm import NuSVC

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError, NotSeparableError
from svm_from_theory.machines import NuProblem, NuSolution
from tests.support import random_problem


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("nu", [0.2, 0.45, 0.7])
def test_nu_bounds_margin_errors_from_above_and_support_vectors_from_below(seed, nu):
    data = random_problem(seed, n=80, kernel="gaussian")
    solution = svm.solve(NuProblem(data.X, data.y, data.kernel, nu))
    errors = np.mean(data.y * solution.decision(data.X) < solution.rho * (1 - 1e-6))
    assert 0 < errors <= nu <= len(solution.support) / 80 < 1


@pytest.mark.parametrize("seed", range(3))
def test_it_is_scikit_learns_machine_and_the_usual_one_with_C_one_over_rho(seed):
    data = random_problem(seed, kernel="gaussian")
    problem = NuProblem(data.X, data.y, data.kernel, 0.47)
    solution, peer = svm.solve(problem), NuSVC(nu=0.47, gamma=0.5, tol=1e-9).fit(data.X, data.y)
    usual = solution.as_classifier()
    np.testing.assert_allclose(usual.decision(data.X), peer.decision_function(data.X), atol=1e-5)
    assert usual.bias == pytest.approx(peer.intercept_[0], abs=1e-6)
    assert svm.certify(usual).verdict == "optimal"
    assert usual.margin == pytest.approx(solution.margin)
    scaled = np.zeros(len(data))
    scaled[peer.support_] = np.abs(peer.dual_coef_[0])
    theirs = NuSolution.from_scaled(problem, scaled, peer.intercept_[0])
    assert theirs.rho == pytest.approx(solution.rho, rel=1e-5)
    assert svm.certify(theirs, 1e-4).verdict == "optimal"


def test_a_tiny_margin_does_not_let_a_wrong_answer_pass():
    problem = NuProblem(np.array([-3, -1, 1, 3]) * 1e-6, [-1, -1, 1, 1], nu=0.25)
    assert svm.certify(NuSolution(problem, [0.5, 0, 0, 0.5]), 1e-3).verdict == "not_optimal"
    assert svm.solve(problem, tol=1e-3).margin == pytest.approx(1e-6)


def test_the_largest_nu_is_solved_and_a_larger_one_refused():
    X, y = [0, 2, 3, 4, 5, 6], [-1, 1, 1, 1, 1, 1]
    assert svm.solve(NuProblem(X, y, nu=1 / 3)).alpha.tolist() == [1, 1, 0, 0, 0, 0]
    with pytest.raises(InvalidInputError, match=r"nu <= 0\.333333"):
        NuProblem(X, y, nu=0.34)


def test_too_small_a_nu_is_refused_with_a_point_in_both_reduced_hulls():
    data = random_problem(0, n=60, distance=0.5)
    with pytest.raises(NotSeparableError, match="Raise nu") as caught:
        svm.solve(NuProblem(data.X, data.y, nu=0.1))
    weights = caught.value.witness.weights
    np.testing.assert_allclose(
        [weights @ data.y, weights.sum(), *(weights * data.y) @ data.X], [0, 2, 0, 0], atol=1e-12
    )
    assert 0 <= weights.min() <= weights.max() <= 2 / 6 + 1e-12
