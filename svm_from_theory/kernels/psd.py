"""Is a matrix positive semidefinite? The one eigenvalue test that solvers and Mercer checks share."""

from dataclasses import dataclass

import numpy as np

from svm_from_theory._arrays import EPS, Matrix, Vector
from svm_from_theory._report import Report, Rows


@dataclass(frozen=True, eq=False)
class NegativeDirection(Report):
    """A vector c with cᵀKc = `value` < 0, which no Gram matrix of a valid kernel has."""

    c: Vector
    value: float

    def _headline(self) -> str:
        return f"c^T K c = {self.value:.6g} < 0"

    def _rows(self) -> Rows:
        return [("c", self.c)]


def eigenvalue_tolerance(K: Matrix, resolution: float = EPS) -> float:
    """How far rounding K's entries can move an eigenvalue. It scales with N and the size of K."""
    return 32 * len(K) * resolution * float(np.abs(K).max())


def double_centred(K: Matrix) -> Matrix:
    """The Gram matrix of the points after their mean in feature space is moved to the origin."""
    K = K - K.mean(axis=0)
    K = K - K.mean(axis=1, keepdims=True)
    return (K + K.T) / 2


def negative_direction(
    K: Matrix, *, zero_sum: bool = False, resolution: float = EPS
) -> NegativeDirection | None:
    """The unit c that makes cᵀKc most negative, or None if none does beyond rounding.

    With `zero_sum`, only vectors with Σcᵢ = 0 count: those are all that an SVM's dual can reach.
    """
    from scipy.linalg import eigh

    values, vectors = eigh(double_centred(K) if zero_sum else (K + K.T) / 2, subset_by_index=[0, 0])
    if values[0] >= -eigenvalue_tolerance(K, resolution):
        return None
    c = vectors[:, 0]
    return NegativeDirection(c, float(c @ K @ c))


def gram_factor(K: Matrix) -> Matrix:
    """F = V√Λ with FFᵀ = K, for a PSD matrix K. Row i is a feature vector for point i.

    Eigenvalues within rounding of zero are dropped, and the largest comes first.
    """
    values, vectors = np.linalg.eigh(K)
    keep = values > 4 * EPS * max(values[-1], 0)
    if not keep.any():
        return np.zeros((len(K), 1))
    return (vectors[:, keep] * np.sqrt(values[keep]))[:, ::-1]
