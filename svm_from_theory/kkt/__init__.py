"""The KKT conditions: the certificate of an SVM, and the same check for any smooth problem."""

from svm_from_theory.kkt import classifier  # noqa: F401  (registers the classifier with certify)
from svm_from_theory.kkt.certificate import Certificate, Residual, certify
from svm_from_theory.kkt.general import KKTReport, check_cvxpy, check_kkt

__all__ = ["Certificate", "KKTReport", "Residual", "certify", "check_cvxpy", "check_kkt"]
