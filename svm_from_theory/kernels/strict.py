"""Kernels whose construction proves that a plane in their feature space separates any distinct points."""

from svm_from_theory.kernels.algebra import PlusConstant, Product, Scaled, Sum
from svm_from_theory.kernels.base import Kernel
from svm_from_theory.kernels.series import Exp, Power
from svm_from_theory.kernels.standard import Gaussian, Linear, Polynomial
from svm_from_theory.kernels.transforms import Normalised


def is_strictly_positive(kernel: Kernel) -> bool:
    """Whether every Gram matrix of distinct points is proved to have full rank. False means not known."""
    if not kernel.is_proved:  # This also rules out a subclass with another formula.
        return False
    match kernel:
        case Gaussian():
            return True
        case Sum():
            return any(map(is_strictly_positive, kernel.terms))
        case Product():
            return all(map(is_strictly_positive, kernel.factors))
        case Scaled(factor=0) | Power(exponent=0):
            return False
        case Scaled() | Power() | PlusConstant() | Normalised():
            return is_strictly_positive(kernel.kernel)
        case Exp():
            return _includes_inner_product(kernel.kernel) or is_strictly_positive(kernel.kernel)
    return False


def _includes_inner_product(kernel: Kernel) -> bool:
    """exp(a·xᵀz + c) is the Gaussian times f(x)f(z) with f > 0, which keeps the rank."""
    if isinstance(kernel, Scaled):
        return kernel.factor > 0 and _includes_inner_product(kernel.kernel)
    if isinstance(kernel, PlusConstant):
        return _includes_inner_product(kernel.kernel)
    return isinstance(kernel, Linear) or (isinstance(kernel, Polynomial) and kernel.degree == 1)
