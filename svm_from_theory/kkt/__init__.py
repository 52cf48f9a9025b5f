"""The KKT conditions: the certificate of an SVM, and the same check for any smooth problem."""

from svm_from_theory.kkt import classifier  # noqa: F401  (registers the classifier with certify)
from svm_from_theory.kkt.certificate import Certificate, Residual, certify

__all__ = ["Certificate", "Residual", "certify"]
