"""Machines built on the solvers: the relatives, and many classes. `solve` and `certify` take them all."""

from svm_from_theory.machines import solving  # noqa: F401 (registers with solve and certify)
from svm_from_theory.machines.lp import LPProblem, LPSolution
from svm_from_theory.machines.lp_solving import compare_sparsity
from svm_from_theory.machines.multiclass import MulticlassExpansion, MulticlassProblem, MulticlassSolution
from svm_from_theory.machines.nu import NuProblem, NuSolution
from svm_from_theory.machines.one_class import OneClassProblem, OneClassSolution
from svm_from_theory.machines.regression import RegressionProblem, RegressionSolution
from svm_from_theory.machines.search import SearchResult, grid_search
from svm_from_theory.machines.two_norm import TwoNormProblem, TwoNormSolution

__all__ = [
    "LPProblem",
    "LPSolution",
    "MulticlassExpansion",
    "MulticlassProblem",
    "MulticlassSolution",
    "NuProblem",
    "NuSolution",
    "OneClassProblem",
    "OneClassSolution",
    "RegressionProblem",
    "RegressionSolution",
    "SearchResult",
    "TwoNormProblem",
    "TwoNormSolution",
    "compare_sparsity",
    "grid_search",
]
