"""What changes in a classifier's answer when its bias is absent or penalised."""

import math
from collections.abc import Mapping

import numpy as np

from svm_from_theory._arrays import ROUNDING, Mask, Vector
from svm_from_theory.solution.base import BaseSolution
from svm_from_theory.solution.claim import Row


class AnyBias(BaseSolution):
    """An answer to a problem whose `bias` is "free", "none" or "penalised"."""

    @property
    def bias_interval(self) -> tuple[float, float]:
        """Every optimal bias for this α. Its ends are equal unless no support vector is free."""
        return self._offsets[0] if self.problem.bias == "free" else (self._tied_bias, self._tied_bias)

    @property
    def margin(self) -> float:
        """1/‖w‖, the distance from the boundary to each margin plane. It is ∞ when w = 0."""
        return math.inf if self._is_flat else 1 / math.sqrt(self._squared_norm)

    @property
    def _tied_bias(self) -> float:
        """Where a penalised bias makes the Lagrangian stationary: b = Σαᵢyᵢ. Otherwise 0."""
        return math.fsum(self._coefficients) if self.problem.bias == "penalised" else 0.0

    @property
    def _penalty(self) -> float:
        """‖w‖², with b² if that is penalised."""
        return self._squared_norm + (self.bias**2 if self.problem.bias == "penalised" else 0)

    @property
    def _feasible_margins(self) -> Vector:
        """yᵢf(xᵢ), without a bias that the problem does not allow."""
        return self.problem.y * (self.training_values if self.problem.bias == "none" else self._f)

    def _more_rows(self, at_top: Mask) -> Mapping[str, Row]:
        if self.problem.bias == "penalised":
            rounding = ROUNDING * np.abs(self._multipliers).sum()
            return {"bias": Row("b = sum alpha y", abs(self.bias - self._tied_bias), rounding)}
        return {"bias": Row("b = 0", abs(self.bias))} if self.problem.bias == "none" else {}
