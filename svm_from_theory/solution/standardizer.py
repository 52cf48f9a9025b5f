"""Features on one scale, remembered so that new points get the same treatment."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import ROUNDING, Matrix, Vector, as_matrix, as_vector
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Linear
from svm_from_theory.solution.expansion import prepare_queries


@dataclass(frozen=True, eq=False)
class Standardizer(Report):
    """x ↦ (x − mean) / scale, feature by feature. Fit it on the training points only.

    >>> Standardizer.fit([[0, 7], [4, 7]]).transform([[6, 7]]).tolist()
    [[2.0, 0.0]]
    """

    mean: Vector
    scale: Vector

    def __post_init__(self) -> None:
        object.__setattr__(self, "mean", as_vector(self.mean, "mean"))
        object.__setattr__(self, "scale", as_vector(self.scale, "scale", len(self.mean)))
        if not np.all(self.scale > 0):
            raise InvalidInputError("Every scale must be greater than 0. Use 1 for a constant feature.")

    @classmethod
    def fit(cls, X: Any) -> "Standardizer":
        """Each feature's mean and standard deviation (dividing by N). A constant feature keeps scale 1."""
        X = as_matrix(X)
        # Dividing by a power of two is exact, and keeps the squares from overflowing or vanishing.
        size = np.ldexp(0.5, np.frexp(np.abs(X).max(axis=0))[1])
        unit = X / size
        constant = np.ptp(unit, axis=0) <= ROUNDING
        mean = np.where(constant, X[0], unit.mean(axis=0) * size)
        return cls(mean, np.where(constant, 1.0, unit.std(axis=0) * size))

    def transform(self, X: Any) -> Matrix:
        """The points in standard units."""
        return (prepare_queries(X, self.mean[None], Linear()) - self.mean) / self.scale

    def _headline(self) -> str:
        return f"Standardizer: {len(self.mean)} features"

    def _rows(self) -> Rows:
        return [("mean", self.mean), ("scale", self.scale)]
