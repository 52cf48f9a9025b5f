"""The standard kernels by name, so that the estimators and `check_model` read a name alike."""

from svm_from_theory.kernels.base import Kernel
from svm_from_theory.kernels.standard import Gaussian, Linear, Polynomial, Sigmoid


def kernel_named(name: str, degree: int, gamma: float, coef0: float) -> Kernel | None:
    """The kernel with this name, ours or scikit-learn's, or None. It ignores parameters that it lacks."""
    match name:
        case "linear":
            return Linear()
        case "poly" | "polynomial":
            return Polynomial(degree, gamma, coef0)
        case "rbf" | "gaussian":
            return Gaussian(gamma=gamma)
        case "sigmoid":
            return Sigmoid(gamma, coef0)
    return None
