"""Answers as data, and prediction from them."""

from svm_from_theory.solution.classifier import Solution
from svm_from_theory.solution.expansion import KernelExpansion

__all__ = ["KernelExpansion", "Solution"]
