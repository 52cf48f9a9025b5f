"""Kernels, their algebra, feature maps and Mercer checks."""

from svm_from_theory.kernels.base import Kernel
from svm_from_theory.kernels.construction import gaussian_from_rules
from svm_from_theory.kernels.custom import Function, Precomputed
from svm_from_theory.kernels.discrete import SetKernel, Spectrum
from svm_from_theory.kernels.eigenfunctions import mercer_expansion
from svm_from_theory.kernels.features import MonomialMap, feature_dimension, gram_features, quadratic_map
from svm_from_theory.kernels.mercer import MercerReport, check_gram, check_mercer, necessary_conditions
from svm_from_theory.kernels.pca import kernel_pca
from svm_from_theory.kernels.search import find_counterexample, sigmoid_map
from svm_from_theory.kernels.series import Exp, PolynomialOf
from svm_from_theory.kernels.standard import Gaussian, Linear, Polynomial, Sigmoid
from svm_from_theory.kernels.transforms import Bilinear, Centred, Mapped, Normalised, RankOne
from svm_from_theory.kernels.usefulness import alignment, diagnose_gram

__all__ = [
    "Bilinear",
    "Centred",
    "Exp",
    "Function",
    "Gaussian",
    "Kernel",
    "Linear",
    "Mapped",
    "MercerReport",
    "MonomialMap",
    "Normalised",
    "Polynomial",
    "PolynomialOf",
    "Precomputed",
    "RankOne",
    "SetKernel",
    "Sigmoid",
    "Spectrum",
    "alignment",
    "check_gram",
    "check_mercer",
    "diagnose_gram",
    "feature_dimension",
    "find_counterexample",
    "gaussian_from_rules",
    "gram_features",
    "kernel_pca",
    "mercer_expansion",
    "necessary_conditions",
    "quadratic_map",
    "sigmoid_map",
]
