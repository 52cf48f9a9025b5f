import math

import numpy as np
import pytest
from sklearn.svm import SVC

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Precomputed
from svm_from_theory.machines import TwoNormProblem
from tests.support import random_problem


@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_hard_margin_on_K_plus_I_over_C(seed):
    data = random_problem(seed, n=15)
    X = np.round(4 * data.X)
    solution = svm.solve(TwoNormProblem(X, data.y, C=0.25))
    K = X @ X.T + 4 * np.eye(15)
    exact = svm.solve(svm.Problem(range(15), data.y, Precomputed(K)), "exact").solution
    np.testing.assert_allclose([*solution.alpha, solution.bias], [*exact.alpha, exact.bias], atol=1e-9)
    np.testing.assert_allclose(solution.slacks, solution.alpha / 0.25, atol=1e-9)
    peer = SVC(C=1e6, kernel="precomputed", tol=1e-9).fit(K, data.y)
    assert solution.bias == pytest.approx(peer.intercept_[0], abs=1e-6)


@pytest.mark.parametrize("C", [0, -1, math.inf, math.nan, "1", [1, 2, 3]])
def test_C_must_be_finite_and_positive(C):
    with pytest.raises(InvalidInputError, match="C "):
        TwoNormProblem([0, 1], [1, -1], C=C)
