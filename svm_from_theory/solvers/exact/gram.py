"""Kernel values as fractions. Each kind of kernel with rational values has one rule here."""

from functools import singledispatch

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel, Linear, Polynomial
from svm_from_theory.solvers.exact.rationals import Exact, as_fraction, product


@singledispatch
def exact_values(kernel: Kernel, X: Exact, Z: Exact) -> Exact:
    """The matrix of k(xᵢ, zⱼ) in fractions."""
    raise InvalidInputError(
        f"The exact solver needs rational kernel values, and those of {kernel!r} are not known to be "
        "rational (exp and tanh of a fraction other than 0 never are). Use a linear or polynomial kernel, "
        'give a rational Gram matrix through Precomputed, or solve in floating point with method="auto".'
    )


@exact_values.register
def _linear(kernel: Linear, X: Exact, Z: Exact) -> Exact:
    return product(X, Z.T)


@exact_values.register
def _polynomial(kernel: Polynomial, X: Exact, Z: Exact) -> Exact:
    return (as_fraction(kernel.gamma) * product(X, Z.T) + as_fraction(kernel.coef0)) ** kernel.degree
