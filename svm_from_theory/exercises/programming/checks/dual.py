"""Checks for dual.py."""

from svm_from_theory.exercises.programming.tasks.dual import solve_dual
from svm_from_theory.testing import assert_solver_correct


def test_separable_data() -> None:
    assert_solver_correct(solve_dual, levels="easy")


def test_overlapping_classes() -> None:
    assert_solver_correct(solve_dual, levels="soft")


def test_other_kernels() -> None:
    assert_solver_correct(solve_dual, levels="kernel")
