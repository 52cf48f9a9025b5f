"""Kernels, their algebra, feature maps and Mercer checks."""

from svm_from_theory.kernels.base import Kernel
from svm_from_theory.kernels.construction import gaussian_from_rules
from svm_from_theory.kernels.custom import Function, Precomputed
from svm_from_theory.kernels.discrete import SetKernel, Spectrum
from svm_from_theory.kernels.series import Exp, PolynomialOf
from svm_from_theory.kernels.standard import Gaussian, Linear, Polynomial, Sigmoid
from svm_from_theory.kernels.transforms import Bilinear, Centred, Mapped, Normalised, RankOne

__all__ = [
    "Bilinear",
    "Centred",
    "Exp",
    "Function",
    "Gaussian",
    "Kernel",
    "Linear",
    "Mapped",
    "Normalised",
    "Polynomial",
    "PolynomialOf",
    "Precomputed",
    "RankOne",
    "SetKernel",
    "Sigmoid",
    "Spectrum",
    "gaussian_from_rules",
]
