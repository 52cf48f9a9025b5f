"""The whole path of solutions in C (S9)."""

from svm_from_theory.solvers.path.result import Breakpoint, Event, SolutionPath
from svm_from_theory.solvers.path.solver import solve_path

__all__ = ["Breakpoint", "Event", "SolutionPath", "solve_path"]
