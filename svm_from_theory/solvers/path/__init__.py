"""The whole path of solutions in C (S9)."""

from svm_from_theory.solvers.path.result import SolutionPath
from svm_from_theory.solvers.path.solver import solve_path

__all__ = ["SolutionPath", "solve_path"]
