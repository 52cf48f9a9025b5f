"""C3: the dual that each loss gives, by Fenchel's inequality C·loss(u) ≥ −αu − C·loss*(−α/C)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector, as_number, as_signed_labels, as_vector
from svm_from_theory._report import Report, Rows, show
from svm_from_theory.convex.losses import EpsilonInsensitive, Loss
from svm_from_theory.convex.sets import NEAR
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kkt.concavity import require_convex
from svm_from_theory.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class LossDual(Report):
    """Minimise ½‖w‖² + CΣ loss(uᵢ), and its dual. Here uᵢ = sᵢf(xᵢ) − tᵢ and w = Σ αᵢsᵢφ(xᵢ).

    A classifier has the `signs` s = y and no `targets` t. A regression has s = 1 and t = y.
    """

    loss: Loss
    C: float
    K: Matrix
    signs: Vector
    targets: Vector

    @property
    def bounds(self) -> tuple[float, float]:
        """The interval for each α: where the conjugate is finite at −α/C."""
        low, high = self.loss.slopes
        return -self.C * high + 0.0, -self.C * low

    def value(self, alpha: Any) -> float:
        """tᵀα − CΣ loss*(−αᵢ/C) − ½‖w‖², a lower bound on the primal. It is −∞ unless α is feasible."""
        alpha = as_vector(alpha, "alpha", len(self.K))
        inside, c = np.clip(-alpha / self.C, *self.loss.slopes), alpha * self.signs
        if max(abs(c.sum()), np.abs(alpha + self.C * inside).max()) > NEAR * np.abs(alpha).sum():
            return -np.inf
        return float(self.targets @ alpha - self.C * self.loss.conjugate(inside) - c @ self.K @ c / 2)

    def primal(self, alpha: Any, b: float) -> float:
        """The primal objective at the w of any α and the bias b, which is an upper bound on the optimum."""
        c = as_vector(alpha, "alpha", len(self.K)) * self.signs
        f = self.K @ c + as_number(b, "b")
        return float(c @ self.K @ c / 2 + self.C * self.loss(self.signs * f - self.targets))

    def _headline(self) -> str:
        return f"The dual of {self.loss!r} with C = {show(self.C)}"

    def _rows(self) -> Rows:
        low, high = map(show, self.bounds)
        balance = "sum alpha = 0" if isinstance(self.loss, EpsilonInsensitive) else "sum alpha y = 0"
        return [
            ("maximise", f"sum ({self.loss.gain}) - |w|^2/2"),
            ("subject to", f"{low} <= alpha <= {high}, {balance}".replace(" <= inf", "")),
        ]


def dual_of(loss: Any, X: Any, y: Any, kernel: Any = None, C: float = 1.0) -> LossDual:
    """The dual of the machine with this loss and a free bias. For `EpsilonInsensitive`, y holds targets.

    >>> from svm_from_theory.convex import Hinge
    >>> dual = dual_of(Hinge(), [-1, 1], [-1, 1], C=2)
    >>> print(dual)
    The dual of Hinge() with C = 2
      maximise    sum (alpha) - |w|^2/2
      subject to  0 <= alpha <= 2, sum alpha y = 0
    >>> dual.value([0.5, 0.5]), dual.primal([0.5, 0.5], b=0)
    (0.5, 0.5)
    """
    if not isinstance(loss, Loss):
        raise InvalidInputError(
            "The loss must be Hinge(), SquaredHinge(), Logistic() or EpsilonInsensitive(epsilon), but it is "
            f"{ascii(loss)[:60]}. Give its weight as C."
        )
    C, is_regression = as_number(C, "C", above=0), isinstance(loss, EpsilonInsensitive)
    y = as_vector(y, "y") if is_regression else as_signed_labels(y, np.size(y))
    signs, targets = (np.ones(len(y)), y) if is_regression else (y, np.zeros(len(y)))
    problem = Problem(X, signs, kernel, C, bias="none")
    require_convex(problem)
    return LossDual(loss, C, problem.gram, signs, targets)
