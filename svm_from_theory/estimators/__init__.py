"""scikit-learn's interface and parameter names over this package's solvers."""

from svm_from_theory.estimators.relatives import SVR, NuSVC, OneClassSVM
from svm_from_theory.estimators.svc import SVC

__all__ = ["SVC", "SVR", "NuSVC", "OneClassSVM"]
