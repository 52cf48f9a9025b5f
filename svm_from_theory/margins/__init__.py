"""Linear classifiers and margins."""

from svm_from_theory.margins.separability import separability

__all__ = ["separability"]
