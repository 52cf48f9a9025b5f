import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

from svm_from_theory import Problem, Solution
from svm_from_theory.bounds import enclosing_ball, leave_one_out, support_vector_bound
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian, Polynomial
from tests.support import random_problem


@pytest.mark.parametrize(("kernel", "C"), [("linear", 1), ("linear", 0.01), ("gaussian", 10)])
def test_leave_one_out_matches_scikit_learn_and_stays_below_the_bound(kernel, C):
    problem = random_problem(2, n=24, kernel=kernel, C=C)
    theirs = cross_val_predict(
        SVC(kernel="precomputed", C=C, tol=1e-8), problem.gram, problem.y, cv=LeaveOneOut()
    )
    result = leave_one_out(problem)
    assert result.misclassified.tolist() == np.flatnonzero(theirs != problem.y).tolist()
    assert 0 < result.error_rate <= result.bound.value == len(result.solution.support) / 24


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_the_only_point_of_its_class_is_an_error_when_left_out(method):
    assert leave_one_out(Problem([[0], [5], [6]], [-1, 1, 1]), method=method).misclassified.tolist() == [0]


def test_the_support_vector_bound_refuses_an_answer_that_is_not_optimal():
    with pytest.raises(InvalidInputError, match="needs an optimal solution"):
        support_vector_bound(Solution(random_problem(0), np.zeros(30)))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-8, 0), (1e8, 0), (1, 1e8)])
def test_the_smallest_ball_of_an_acute_triangle_is_its_circumcircle(scale, offset):
    ball = enclosing_ball(np.array([[-3, -4], [3, -4], [0, 5], [1, 1], [0, 5]]) * scale + offset)
    assert (ball.radius / scale, ball.lower_bound / scale) == pytest.approx((5, 5))
    np.testing.assert_allclose((ball.centre - offset) / scale, 0, atol=1e-7)
    assert ball.weights[3] == 0


def test_the_smallest_ball_in_feature_space_matches_the_explicit_map():
    X = np.random.default_rng(0).normal(size=(40, 2))
    mapped = np.column_stack([X[:, 0] ** 2, np.sqrt(2) * X[:, 0] * X[:, 1], X[:, 1] ** 2])
    assert enclosing_ball(X, Polynomial(2)).radius == pytest.approx(enclosing_ball(mapped).radius)
    # Far apart, the points are orthonormal: the corners of a regular simplex.
    assert enclosing_ball(np.arange(5.0), Gaussian(gamma=100)).radius == pytest.approx(np.sqrt(4 / 5))
    assert enclosing_ball([[0.1, 0.7]] * 3).radius == 0
