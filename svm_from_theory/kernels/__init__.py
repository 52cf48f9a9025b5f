"""Kernels, their algebra, feature maps and Mercer checks."""

from svm_from_theory.kernels.base import Kernel
from svm_from_theory.kernels.standard import Gaussian, Linear, Polynomial, Sigmoid

__all__ = ["Gaussian", "Kernel", "Linear", "Polynomial", "Sigmoid"]
