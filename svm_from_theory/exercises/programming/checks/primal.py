"""Checks for primal.py."""

from svm_from_theory.exercises.programming.tasks.primal import solve_primal
from svm_from_theory.testing import assert_solver_correct


def test_separable_data() -> None:
    assert_solver_correct(solve_primal, levels="easy")


def test_overlapping_classes() -> None:
    assert_solver_correct(solve_primal, levels="soft")


def test_degenerate_problems() -> None:
    assert_solver_correct(solve_primal, levels="degenerate")
