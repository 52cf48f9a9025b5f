"""Checks for smo.py."""

import numpy as np

import svm_from_theory as svm
from svm_from_theory.exercises.programming.tasks.smo import smo, update_pair
from svm_from_theory.solvers.smo import steps
from svm_from_theory.testing import assert_solver_correct


def test_each_update_is_the_best_for_its_pair() -> None:
    X = [[3, 3], [2, 5], [4, 0], [2, 1], [0, 1], [1, -1], [3, 2], [2, 1]]
    problem = svm.Problem(X, [1, 1, 1, 1, -1, -1, -1, -1], C=0.5)
    alpha = np.zeros(len(X))
    for step in steps(problem, rule="random", tol=1e-2):
        new = update_pair(np.array(problem.gram), np.array(problem.y), 0.5, alpha.copy(), step.i, step.j)
        right = np.allclose(new, step.alpha)
        assert right, f"From alpha = {alpha}, the pair ({step.i}, {step.j}) should reach {step.alpha}."
        alpha = step.alpha


def test_linear_problems() -> None:
    assert_solver_correct(smo, levels=["easy", "soft"])


def test_other_kernels() -> None:
    assert_solver_correct(smo, levels="kernel")


def test_degenerate_problems() -> None:
    assert_solver_correct(smo, levels="degenerate")
