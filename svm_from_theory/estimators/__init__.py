"""scikit-learn's interface and parameter names over this package's solvers."""

from svm_from_theory.estimators.svc import SVC

__all__ = ["SVC"]
