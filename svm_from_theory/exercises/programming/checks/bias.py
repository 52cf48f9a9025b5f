"""Checks for bias.py."""

import numpy as np

import svm_from_theory as svm
from svm_from_theory.exercises.programming.tasks.bias import find_bias
from svm_from_theory.kernels import Polynomial
from svm_from_theory.testing import assert_optimal

X = [[3, 3], [2, 5], [4, 0], [2, 1], [0, 1], [1, -1], [3, 2], [-1, 2]]
Y = [1, 1, 1, 1, -1, -1, -1, -1]


def check(problem: svm.Problem) -> None:
    alpha = svm.solve(problem, method="exact").solution.alpha
    bias = find_bias(np.array(problem.gram), np.array(problem.y), np.array(alpha), float(problem.upper[0]))
    assert bias is not None, "find_bias must return a number."
    assert_optimal(problem, alpha=alpha, bias=bias)


def test_no_multiplier_is_at_c() -> None:
    check(svm.Problem(X[:6], Y[:6], C=100.0))


def test_some_multipliers_are_at_c() -> None:
    check(svm.Problem(X, Y, C=1.0))
    check(svm.Problem(X, Y, Polynomial(2, 0.5, 1.0), C=0.125))


def test_no_multiplier_is_free() -> None:
    check(svm.Problem([[0], [2], [3]], [-1, 1, 1], C=0.25))
    check(svm.Problem([[1], [4], [5], [6], [14]], [-1, -1, 1, 1, 1], C=0.125))
