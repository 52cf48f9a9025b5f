"""Convex optimisation taught through support vector machines. Every answer carries its proof."""

from svm_from_theory import errors, kernels
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution

__version__ = "0.1.0"

__all__ = ["Problem", "Solution", "errors", "kernels"]
