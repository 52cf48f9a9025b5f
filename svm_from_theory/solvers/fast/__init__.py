"""The solver for large problems. `programme` states what it solves and `driver` how."""

from svm_from_theory.solvers.fast.classify import solve_fast
from svm_from_theory.solvers.fast.driver import solve_programme
from svm_from_theory.solvers.fast.programme import Answer, Programme

__all__ = ["Answer", "Programme", "solve_fast", "solve_programme"]
