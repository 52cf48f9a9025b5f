"""The assertions fail when they should, name the mistake, and keep the answer to themselves."""

import re
from dataclasses import replace

import numpy as np
import pytest

from svm_from_theory import solve
from svm_from_theory.kernels import Gaussian, Sigmoid
from svm_from_theory.testing import assert_optimal, assert_solver_correct, assert_valid_kernel
from tests.support import random_problem

PROBLEM = random_problem(0)
OPTIMUM = solve(PROBLEM)


def halved(problem):
    return solve(replace(problem, C=2 * problem.C)).alpha / 2


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ({"alpha": halved(PROBLEM)}, "missing_half"),
        ({"alpha": OPTIMUM.alpha, "bias": -OPTIMUM.bias}, "bias_sign"),
        ({"w": OPTIMUM.w * 1.01}, "not_optimal"),
        ({"alpha": np.zeros(30)}, "linear_term_sign"),
    ],
)
def test_a_wrong_answer_fails_with_its_name_and_without_a_number_of_the_optimum(answer, name):
    assert_optimal(PROBLEM, OPTIMUM.alpha, OPTIMUM.bias, OPTIMUM.w)
    with pytest.raises(AssertionError, match=name) as caught:
        assert_optimal(PROBLEM, **answer)
    assert not re.search(r"\d\.\d|point \d", str(caught.value))
    assert not any(hasattr(value, "optimum") for value in caught.traceback[-1].locals.values())


def test_an_undecidable_answer_fails():
    with pytest.raises(AssertionError, match="more digits"):
        assert_optimal(replace(PROBLEM, C=1e-4), alpha=np.zeros(30))


def test_a_wrong_solver_fails_with_its_mistake_and_a_small_example():
    assert_solver_correct(solve, levels="easy")
    with pytest.raises(AssertionError, match="missing_half") as caught:
        assert_solver_correct(halved, levels="easy")
    assert "X = [[" in str(caught.value)
    assert "the optimum is" not in str(caught.value)


@pytest.mark.parametrize("kernel", [Gaussian(gamma=1), lambda x, z: (x @ z) ** 3, [[2, 1], [1, 2]]])
def test_valid_kernels_pass(kernel):
    assert assert_valid_kernel(kernel) is None


@pytest.mark.parametrize(
    "kernel", [Sigmoid(1, -1), lambda x, z: np.exp(-(x @ z)), lambda x, z: x[0] * z[1], [[1, 2], [2, 1]]]
)
def test_invalid_kernels_fail_with_a_witness(kernel):
    with pytest.raises(AssertionError, match="Refuted"):
        assert_valid_kernel(kernel)


def test_a_function_of_matrices_is_tested_on_the_given_points():
    assert_valid_kernel(lambda X, Z: np.minimum(X, Z.T), [[1], [2], [4]], vectorised=True)
    with pytest.raises(AssertionError, match="Refuted"):
        assert_valid_kernel(lambda X, Z: np.minimum(X, Z.T), [[-1], [2]], vectorised=True)


def test_dropping_a_parameter_does_not_pass_a_level_that_was_asked_for():
    def linear_only(X, y, C):
        return solve(replace(PROBLEM, X=X, y=y, C=C)).alpha

    with pytest.raises(AssertionError, match="'kernel' could not be run: the solver takes no kernel"):
        assert_solver_correct(linear_only, levels=["easy", "kernel"])
