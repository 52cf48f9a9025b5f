import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

import svm_from_theory as svm
from svm_from_theory.machines import LPProblem, LPSolution, compare_sparsity
from tests.support import HARD, problem_of, random_problem


def test_it_uses_a_few_features_where_the_usual_machine_uses_all():
    X, y = load_breast_cancer(return_X_y=True)
    comparison = compare_sparsity(LPProblem(scale(X), 2 * y - 1, C=0.1))
    assert comparison.counts[0] <= 10 < comparison.counts[1] == 30
    assert np.mean(comparison.lp.predict(scale(X)) == 2 * y - 1) > 0.96
    assert "30 of 30 features" in str(comparison)


def test_the_kernel_form_uses_fewer_points_than_the_usual_machine():
    data = random_problem(0, n=100, kernel="gaussian")
    sparse, dense = compare_sparsity(LPProblem(data.X, data.y, data.kernel)).counts
    assert 0 < 3 * sparse < dense


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_both_programmes_end_at_the_same_vertex(kernel):
    data = random_problem(1, kernel=kernel, features=5)
    primal, dual = (
        svm.solve(LPProblem(data.X, data.y, data.kernel), method) for method in ("primal", "dual")
    )
    assert (hasattr(primal, "w"), hasattr(primal, "alpha")) == (kernel == "linear", kernel != "linear")
    assert primal.used.tolist() == dual.used.tolist()
    np.testing.assert_allclose(primal.weights, dual.weights, atol=1e-9)


def test_an_indefinite_kernel_still_has_a_proved_optimum():
    data = problem_of(HARD["sigmoid_indefinite"])
    assert svm.certify(svm.solve(LPProblem(data.X, data.y, data.kernel))).verdict == "optimal"


def test_a_separator_that_pays_for_the_dearer_feature_is_not_optimal():
    problem = LPProblem([[-2, -1], [2, 1]], [-1, 1])
    assert svm.certify(LPSolution(problem, [0.5, 0], 0, [0.25, 0.25])).gap == 0
    assert svm.certify(LPSolution(problem, [0, 1], 0, [0.25, 0.25])).residuals["stationarity"].worst == (1,)
    assert svm.certify(LPSolution(problem, [0, 1], 0, [0.5, 0.5])).residuals["price"].worst == (0,)
