"""Kernel PCA (K11): principal components in feature space, from the centred Gram matrix alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector, as_count, read_only
from svm_from_theory._limits import require_cubic
from svm_from_theory._report import Report, Rows, headline_of
from svm_from_theory.errors import InvalidInputError, NotPSDError
from svm_from_theory.kernels.base import Kernel, require_kernel, row_blocks
from svm_from_theory.kernels.mercer import check_mercer, formula_rounding, require_not_refuted
from svm_from_theory.kernels.psd import double_centred, eigenvalue_tolerance, negative_direction
from svm_from_theory.kernels.transforms import Centred

_NEGATIVE = "After centring, a variance would be negative."


@dataclass(frozen=True, eq=False, repr=False)
class KernelPCA(Report):
    """Component j is the unit vector Σᵢ coefficients[i, j]·(φ(xᵢ) − μ), where μ is the mean of the φ(xᵢ).

    `scores` are the training points' coordinates along the components. `eigenvalues` are those of the
    centred Gram matrix, N times the variances, and `explained` are their shares of the total variance.
    """

    kernel: Centred
    eigenvalues: Vector
    explained: Vector
    coefficients: Matrix
    scores: Matrix

    def transform(self, Z: Any) -> Matrix:
        """The coordinates of new points, centred on the training points' mean."""
        X, Z = self.kernel.points, self.kernel.prepare(Z, "Z")
        return np.concatenate(
            [
                self.kernel.checked_values(Z[rows], X) @ self.coefficients
                for rows in row_blocks(len(Z), len(X))
            ]
        )

    def _headline(self) -> str:
        return f"Kernel PCA of {len(self.scores)} points with {self.kernel.kernel.formula}"

    def _rows(self) -> Rows:
        return [("eigenvalues", self.eigenvalues), ("share of variance", self.explained)]


def kernel_pca(kernel: Kernel, X: Any, components: int = 2) -> KernelPCA:
    """The directions of largest variance in feature space. Each one's largest score is made positive.

    >>> from svm_from_theory.kernels import Linear
    >>> kernel_pca(Linear(), [[0], [1], [5]], components=1).transform([[4]]).round(9).tolist()
    [[2.0]]
    """
    components = as_count(components, "components")
    X = require_kernel(kernel).prepare(X)
    require_cubic(len(X), "Kernel PCA", "Fit it to a subset and transform the rest.")
    centred = Centred(kernel, X)
    if not kernel.is_proved:
        require_not_refuted(check_mercer(centred, X), _NEGATIVE)
        # Centring spreads a far point's rounding over every entry, so the matrix is tested before it too.
        rounding = formula_rounding(kernel, X, gram := kernel(X))
        if found := negative_direction(
            gram, zero_sum=True, resolution=kernel.value_resolution, allowance=rounding
        ):
            raise NotPSDError(f"The kernel is not valid: {headline_of(found)}. {_NEGATIVE}", found)
    K = kernel.shifted_gram(X)
    values, vectors = np.linalg.eigh(double_centred(K))
    values, vectors = values[::-1], vectors[:, ::-1]
    rank = int(np.sum(values > eigenvalue_tolerance(K, kernel.value_resolution) / 16))
    if components > rank:
        raise InvalidInputError(
            f"components is {components}, but the centred points span only {rank} dimension(s) of the "
            "feature space beyond rounding. Ask for fewer, use more points or a richer kernel, or remove "
            "a far point."
        )
    top, V = values[:components], vectors[:, :components]
    V = V * np.sign(V[np.argmax(np.abs(V), axis=0), np.arange(components)])
    arrays = (top, top / values[:rank].sum(), V / np.sqrt(top), V * np.sqrt(top))
    return KernelPCA(centred, *map(read_only, arrays))
