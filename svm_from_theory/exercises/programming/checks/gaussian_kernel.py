"""Checks for gaussian_kernel.py."""

import numpy as np

from svm_from_theory.exercises.programming.tasks.gaussian_kernel import gaussian
from svm_from_theory.kernels import Gaussian
from svm_from_theory.testing import assert_valid_kernel

X = np.random.RandomState(0).normal(size=(7, 3))


def test_it_is_a_kernel() -> None:
    assert_valid_kernel(lambda A, B: gaussian(A, B, 0.7), vectorised=True)


def test_it_has_a_row_for_each_x_and_a_column_for_each_z() -> None:
    assert np.shape(gaussian(X[:5], X[5:], 0.7)) == (5, 2)


def test_it_has_the_right_values() -> None:
    for gamma in (0.1, 2.0):
        right = np.allclose(gaussian(X[:5], X[2:], gamma), Gaussian(gamma=gamma)(X[:5], X[2:]))
        assert right, "The exponent is -gamma times the squared distance."


def test_it_keeps_its_digits_far_from_the_origin() -> None:
    right = np.allclose(gaussian(X + 1e8, X + 1e8, 0.7), Gaussian(gamma=0.7)(X), atol=1e-5)
    assert right, "Moving every point changes no distance. Subtract the points before you square."
