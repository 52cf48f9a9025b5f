"""The one quadratic programme that every kind of machine translates into, and its answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, Points, Vector
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel


@dataclass(frozen=True, eq=False, init=False)
class Programme:
    """Minimise ½aᵀQa + pᵀa with 0 ≤ a ≤ U, keeping sᵀa as it is at `start`.

    Q = ssᵀ∘K[index, index] + diag(ridge), where K is the Gram matrix of the prepared points `X` and each
    sᵢ is −1 or +1. With `within_class`, Σaᵢ is kept for each sign of s separately. `p`, `U` and `ridge`
    are one value or one per variable. Without `index`, variable i belongs to point i; without `start`, a
    starts at 0.

    | machine        | s        | p              | U | also                                  |
    |----------------|----------|----------------|---|---------------------------------------|
    | classification | y        | −1             | C |                                       |
    | 2-norm         | y        | −1             | ∞ | ridge 1/C                             |
    | ε-regression   | (+1, −1) | (ε − y, ε + y) | C | index = (0..N−1, 0..N−1)              |
    | one-class      | 1        | 0              | 1 | start at Σa = νN                      |
    | ν              | y        | 0              | 1 | start at νN/2 a class, `within_class` |
    """

    kernel: Kernel
    X: Points
    s: Vector
    p: Vector
    U: Vector
    index: Indices | None
    ridge: Vector
    start: Vector
    within_class: bool

    def __init__(
        self,
        kernel: Kernel,
        X: Points,
        s: Any,
        p: Any,
        U: Any,
        *,
        index: Any = None,
        ridge: Any = 0.0,
        start: Any = None,
        within_class: bool = False,
    ) -> None:
        index = None if index is None else np.asarray(index, dtype=np.intp)
        count = len(X if index is None else index)
        given = {"s": s, "p": p, "U": U, "ridge": ridge, "start": 0.0 if start is None else start}
        for name, value in given.items():
            if np.shape(value) not in ((), (count,)):
                raise InvalidInputError(
                    f"{name} has shape {np.shape(value)}, but there are {count} variables."
                )
            vars(self)[name] = np.full(count, value, dtype=np.float64)
        vars(self).update(kernel=kernel, X=X, index=index, within_class=within_class)
        if index is not None and not np.all((index >= 0) & (index < len(X))):
            raise InvalidInputError(f"index must name rows of X, from 0 to {len(X) - 1}.")
        if not (
            np.all(np.abs(self.s) == 1) and np.isfinite(self.p + self.ridge).all() and self.ridge.min() >= 0
        ):
            raise InvalidInputError("s must hold -1 and +1, p must be finite, and ridge finite and >= 0.")
        if not np.all((self.start >= 0) & (self.start <= self.U) & np.isfinite(self.start)):
            raise InvalidInputError("The start must be feasible: 0 <= start <= U for every variable.")

    def _per_point(self, signed: Vector) -> Vector:
        """Each point's coefficient: the sum of sᵢaᵢ over its variables."""
        return signed if self.index is None else np.bincount(self.index, signed, len(self.X)).astype(float)

    def _residuals(self, signed: Vector, values: Vector) -> Vector:
        """r = −s∘(Qa + p) from s∘a and the points' kernel sums. For a classifier it is y − K(α∘y)."""
        return -self.s * self.p - (values if self.index is None else values[self.index]) - self.ridge * signed


@dataclass(frozen=True, eq=False)
class Answer:
    """A feasible `a`, with `values` = K·`coefficients` at every point, recomputed in float64.

    A variable on a bound is exactly 0 or exactly U. `violation` is the largest by any pair, and
    `iterations` counts pair steps.
    """

    programme: Programme
    a: Vector
    values: Vector
    violation: float
    iterations: int

    @property
    def coefficients(self) -> Vector:
        """The cᵢ of f(x) = Σ cᵢk(xᵢ, x) + b, one for each point."""
        return self.programme._per_point(self.programme.s * self.a)

    @cached_property
    def residuals(self) -> Vector:
        """r = −s∘(Qa + p). At the optimum, r equals the bias at every free variable."""
        return self.programme._residuals(self.programme.s * self.a, self.values)

    @property
    def objective(self) -> float:
        """½aᵀQa + pᵀa."""
        return float(self.a @ (self.programme.p - self.programme.s * self.residuals)) / 2

    def bias_interval(self, sign: int | None = None) -> tuple[float, float]:
        """The optimal multipliers b of the kept sum. With `within_class`, give the class's sign."""
        from svm_from_theory.solution.multipliers import bias_interval

        s, U = self.programme.s, self.programme.U
        used = slice(None) if sign is None else s == sign
        return bias_interval(self.residuals[used], s[used], (self.a <= 0)[used], (self.a >= U)[used])
