"""Where kernel values come from: any kernel in float64, and the standard ones by one matrix product.

These values only steer the search. Each may be off by a rounding error, and the whole matrix by
u1ᵀ + 1uᵀ, which moves every residual by the same amount along a step that keeps Σβ.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Indices, Points
from svm_from_theory.kernels import Gaussian, Kernel, Linear, Polynomial

Floats = NDArray[Any]

# Past this gamma·‖x‖², the product form of the Gaussian loses too many of float32's digits.
_FAR = 32.0
# Kernel values between this and its inverse are safe from overflow in float32.
_SINGLE_RANGE = 1e15


@dataclass(frozen=True, eq=False)
class Gram:
    """The Gram matrix of any kernel, a few rows at a time."""

    kernel: Kernel
    X: Points

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.float64)

    @property
    def cost(self) -> float:
        """Roughly the multiplications that one value takes. Infinite for a kernel that we cannot see into."""
        return math.inf

    def subset(self, points: Indices) -> "Gram":
        return replace(self, X=self.X[points])

    def fill(self, rows: Indices, columns: slice, out: Floats) -> None:
        """Write K[rows, columns] into `out`."""
        out[...] = self.kernel._checked(self.X[rows], self.X[columns])

    def block(self, points: Indices) -> Floats:
        """K[points, points], perhaps shifted in another way than the rows are."""
        return np.array(self.kernel._shifted_gram(self.X[points]))


@dataclass(frozen=True, eq=False)
class ProductGram(Gram):
    """K = finish(left·rightᵀ), entry by entry. Between two `far` points the kernel itself is asked."""

    left: Floats
    right: Floats
    finish: Callable[[Floats], Any]
    far: NDArray[np.bool_]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.left.dtype

    @property
    def cost(self) -> float:
        return self.left.shape[1]

    def subset(self, points: Indices) -> "Gram":
        return replace(
            self, X=self.X[points], left=self.left[points], right=self.right[points], far=self.far[points]
        )

    def fill(self, rows: Indices, columns: Any, out: Floats) -> None:
        np.matmul(self.left[rows], self.right[columns].T, out=out)
        self.finish(out)
        far_rows = self.far[rows].nonzero()[0]
        if len(far_rows) and len(far_columns := self.far[columns].nonzero()[0]):
            exact = self.kernel._checked(self.X[rows[far_rows]], self.X[columns][far_columns])
            out[far_rows[:, None], far_columns] = exact

    def block(self, points: Indices) -> Floats:
        out = np.empty((len(points), len(points)), self.dtype)
        self.fill(points, points, out)
        return out


def unchanged(products: Floats) -> None:
    """The linear kernel is the product itself."""


def double_gram(kernel: Kernel, X: Points) -> Gram:
    """The Gram matrix in float64."""
    if type(kernel) is Linear:
        centred = X - X.mean(axis=0)
        kernel.diagonal(centred)  # Refuses points whose products overflow.
        return ProductGram(kernel, X, centred, centred, unchanged, np.zeros(len(X), bool))
    if type(kernel) is Gaussian and kernel._is_flat(X):
        return _gaussian(kernel, X, np.float64, lambda out: np.expm1(out, out=out))
    return Gram(kernel, X)


def single_gram(kernel: Kernel, X: Points) -> Gram | None:
    """The Gram matrix in float32, or None if this kernel on these points needs more digits."""
    if type(kernel) is Gaussian:
        with np.errstate(over="ignore", invalid="ignore"):
            gram = _gaussian(kernel, X, np.float32, lambda out: np.exp(np.minimum(out, 0, out=out), out=out))
        largest = -gram.right[:, -1].min()
        return gram if 0.1 < largest < 1e6 and gram.far.mean() < 0.1 else None
    if type(kernel) is Polynomial and kernel.is_proved:
        if not 1 / _SINGLE_RANGE < kernel.diagonal(X).max() < _SINGLE_RANGE:
            return None
        extended = np.empty((len(X), X.shape[1] + 1), np.float32)
        np.multiply(X, math.sqrt(kernel.gamma), out=extended[:, :-1], casting="same_kind")
        extended[:, -1] = math.sqrt(kernel.coef0)
        degree = kernel.degree
        return ProductGram(
            kernel, X, extended, extended, lambda out: _power(out, degree), np.zeros(len(X), bool)
        )
    return None


def _gaussian(kernel: Gaussian, X: Points, dtype: Any, finish: Callable[[Floats], Any]) -> ProductGram:
    """Two extra coordinates make the product aᵀb − ½‖a‖² − ½‖b‖², with a = √(2·gamma)·(x − mean)."""
    left = np.empty((len(X), X.shape[1] + 2), dtype)
    scaled = left[:, :-2]
    np.multiply(X - X.mean(axis=0), math.sqrt(2 * kernel.gamma), out=scaled, casting="same_kind")
    half_norms = np.einsum("ij,ij->i", scaled, scaled) / 2
    right = left.copy()
    left[:, -2], left[:, -1] = -half_norms, 1
    right[:, -2], right[:, -1] = 1, -half_norms
    return ProductGram(kernel, X, left, right, finish, half_norms > _FAR)


def _power(out: Floats, degree: int) -> None:
    base = out.copy() if degree & (degree - 1) else out
    for bit in bin(degree)[3:]:
        out *= out
        if bit == "1":
            out *= base
