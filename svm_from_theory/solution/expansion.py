"""Prediction, shared by every kind of machine."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import EPS, Points, Vector, sign
from svm_from_theory.kernels import Kernel
from svm_from_theory.kernels.base import require_same_features, sums_to_zero


@dataclass(frozen=True, eq=False)
class KernelExpansion:
    """f(z) = Σᵢ cᵢ k(xᵢ, z) + b. For a classifier the xᵢ are the support vectors and cᵢ = αᵢyᵢ.

    A linear machine may also hold `w`. Then f(z) = wᵀz + b, which keeps the digits that cancel
    in Σcᵢxᵢ when the multipliers are large.
    """

    points: Points
    coefficients: Vector
    bias: float
    kernel: Kernel
    w: Vector | None = None

    def decision(self, Z: Any) -> Vector:
        """f(z) for each point of Z, computed in blocks."""
        return self._without_bias(prepare_queries(Z, self.points, self.kernel)) + self.bias

    def predict(self, Z: Any) -> NDArray[np.int64]:
        """sign f(z), with sign 0 = +1."""
        return sign(self.decision(Z))

    def _without_bias(self, Z: Points) -> Vector:
        if self.w is not None:
            return self.kernel._finite(Z @ self.w)
        if not len(self.points):
            return np.zeros(len(Z))
        return self.kernel._weighted_sum(Z, self.points, self.coefficients)

    def _rounding(self, Z: Points) -> Vector:
        """How far rounding can move `_without_bias`."""
        if self.w is not None:
            return 2 * EPS * (np.abs(Z) @ np.abs(self.w))
        if not len(self.points):
            return np.zeros(len(Z))
        return self.kernel._sum_rounding(Z, self.points, self.coefficients)

    def _tilt(self, X: Points) -> float:
        """How far Σcᵢ ≠ 0 tilts f over the points X. Far from the origin, a tiny sum is enough."""
        if sums_to_zero(self.coefficients):
            return 0.0
        return abs(math.fsum(self.coefficients)) * float(np.ptp(self.kernel._checked(X, self.points[:1])))


def prepare_queries(Z: Any, points: Points, kernel: Kernel) -> Points:
    """New points, checked against the training points. A flat list is one point, or points on a line."""
    flat = (
        isinstance(Z, list | tuple | range | np.ndarray)
        and len(np.shape(Z[:1] if np.iterable(Z) else Z)) == 1
    )
    if points.ndim == 2 and flat and all(np.isscalar(z) for z in Z):
        Z = np.reshape(Z, (-1, 1) if points.shape[1] == 1 else (1, -1))
    Z = kernel.prepare(Z, "Z")
    require_same_features(points, Z)
    return Z
