"""Many classes from two-class machines (M6): each against the rest, or one against one."""

from svm_from_theory.machines.multiclass.expansion import MulticlassExpansion
from svm_from_theory.machines.multiclass.problem import MulticlassProblem
from svm_from_theory.machines.multiclass.solution import MulticlassSolution

__all__ = ["MulticlassExpansion", "MulticlassProblem", "MulticlassSolution"]
