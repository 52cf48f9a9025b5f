"""The Gaussian kernel, built from the closure rules alone (K5)."""

import math
from dataclasses import dataclass

from svm_from_theory._arrays import Vector, as_number, as_vector
from svm_from_theory.kernels.base import Kernel
from svm_from_theory.kernels.series import Exp
from svm_from_theory.kernels.standard import Gaussian, Linear
from svm_from_theory.kernels.transforms import RankOne


@dataclass(frozen=True)
class Envelope:
    """f(x) = exp(−gamma·‖x‖²), as a value that can be compared, pickled and saved."""

    gamma: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", as_number(self.gamma, "gamma", above=0))

    def __call__(self, x: Vector) -> float:
        x = as_vector(x, "x")
        return math.exp(-self.gamma * float(x @ x))


def gaussian_from_rules(
    *,
    gamma: float | None = None,
    sigma: float | None = None,
    width: float | None = None,
    degree: int | None = None,
) -> Kernel:
    """f(x)·exp(2·gamma·xᵀz)·f(z) with f(x) = exp(−gamma·‖x‖²), since ‖x − z‖² = ‖x‖² − 2xᵀz + ‖z‖².

    With `degree`, exp is cut off after that power. Each such kernel is valid and has finitely many
    features, and they converge to the Gaussian. Far from the origin the middle factor overflows, so
    compute with `Gaussian`.

    >>> round(gaussian_from_rules(gamma=1)([[1]], [[2]]).item(), 6)  # exp(-1)
    0.367879
    """
    gamma = Gaussian(gamma=gamma, sigma=sigma, width=width).gamma
    middle = Exp(2 * gamma * Linear())
    return RankOne(Envelope(gamma)) * (middle if degree is None else middle.taylor(degree))
