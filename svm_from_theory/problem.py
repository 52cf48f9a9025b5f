"""A classification problem as immutable data."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Points, Vector, as_floats, as_signed_labels, read_only
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel, Linear
from svm_from_theory.kernels.base import require_kernel

__all__ = ["Problem"]

# Tolerances stop shrinking here: any lower, and rounding the bias would exceed them.
LEAST_REACH = 1e-7


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Problem(Report):
    """Minimise ½‖w‖² + Σ Cᵢξᵢ subject to yᵢ(⟨w, φ(xᵢ)⟩ + b) ≥ 1 − ξᵢ and ξ ≥ 0.

    `X` has one point per row, or holds the strings or sets that the kernel takes. `y` holds −1 and +1.
    `C` is one value or one per point, and C = ∞ is the hard margin. The arrays are read-only copies;
    `dataclasses.replace(problem, C=10)` gives a changed problem.

    >>> problem = Problem([[0, 0], [3, 4]], [-1, 1])
    >>> problem.gram.tolist()
    [[0.0, 0.0], [0.0, 25.0]]
    """

    X: Points
    y: Vector
    kernel: Kernel
    C: float | Vector

    def __init__(self, X: Any, y: Any, kernel: Kernel | None = None, C: Any = math.inf) -> None:
        kernel = as_kernel(kernel)
        X = as_training_points(X, kernel)
        y = as_signed_labels(y, len(X))
        if np.all(y == y[0]):
            raise InvalidInputError(
                f"There is only one class: every label is {y[0]:+.0f}. Then y^T alpha = 0 forces alpha = 0 "
                "and nothing bounds the bias. Give points of both classes."
            )
        vars(self).update(X=X, y=y, kernel=kernel, C=as_penalty(C, len(X)))

    def __len__(self) -> int:
        return len(self.y)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.X, self.y, self.kernel, self.C)

    @cached_property
    def gram(self) -> Matrix:
        """Kᵢⱼ = k(xᵢ, xⱼ), computed on first use."""
        return read_only(self.kernel(self.X))

    @cached_property
    def upper(self) -> Vector:
        """Each multiplier's upper bound Cᵢ, as a vector whichever way C was given."""
        return read_only(np.full(len(self), self.C))

    @property
    def is_hard(self) -> bool:
        """Whether C = ∞ at every point."""
        return bool(np.isinf(self.upper).all())

    @property
    def is_linear(self) -> bool:
        """Whether w lives in the space of the points themselves."""
        return type(self.kernel) is Linear  # A subclass may compute something else.

    @cached_property
    def _radii(self) -> Vector:
        return feature_radii(self.kernel, self.X)

    @cached_property
    def _reach(self) -> float:
        """How far a feasible α can spread the decision values, capped at 1. Tolerances scale with it."""
        if np.isinf(self.upper).any():
            return 1.0
        with np.errstate(over="ignore"):
            spread = self._radii.max() * (self._radii @ self.upper)
        return float(np.clip(spread, LEAST_REACH, 1))

    def __repr__(self) -> str:
        return f"<{self._headline()}>"

    def _headline(self) -> str:
        C = f"C = {self.C:g}" if isinstance(self.C, float) else "one C per point"
        return f"Problem: {len(self)} points, {self.kernel!r}, {'hard margin' if self.is_hard else C}"

    def _rows(self) -> Rows:
        rows = [("class +1", int(np.sum(self.y > 0))), ("class -1", int(np.sum(self.y < 0)))]
        return [*rows, ("features", self.X.shape[1])] if self.X.ndim == 2 else rows


def as_problem(problem: Any) -> Problem:
    """The argument of any function that takes a classification problem."""
    if not isinstance(problem, Problem):
        raise InvalidInputError(
            f"A Problem is needed, but got {type(problem).__name__}. Use Problem(X, y, C=1)."
        )
    return problem


def feature_radii(kernel: Kernel, X: Points) -> Vector:
    """Each point's distance in feature space from a typical point: the scale of its pull on f."""
    if type(kernel) is Linear:
        with np.errstate(over="ignore"):
            return kernel._finite(np.linalg.norm(X - X.mean(axis=0), axis=1))
    diagonal = kernel.diagonal(X)
    centre = int(np.argmin(diagonal))
    radii = np.sqrt(np.abs(diagonal + diagonal[centre] - 2 * kernel._checked(X, X[[centre]])[:, 0]))
    return np.maximum(radii, np.median(radii))


def as_kernel(kernel: Any) -> Kernel:
    """The kernel argument of any problem. None is the linear kernel."""
    return Linear() if kernel is None else require_kernel(kernel)


def as_training_points(X: Any, kernel: Kernel) -> Points:
    """The points of any problem. A flat list of numbers is that many points on a line."""
    try:
        flat = np.ndim(X) == 1 and np.asarray(X).dtype.kind in "biuf"
    except ValueError:  # Ragged: the kernel either takes such points or explains why not.
        flat = False
    return kernel.prepare(np.reshape(np.asanyarray(X), (-1, 1)) if flat else X)


def as_penalty(C: Any, length: int) -> float | Vector:
    """C as one positive value or one per point. Infinity is allowed."""
    values = as_floats(C, "C")
    if values.ndim and values.shape != (length,):
        raise InvalidInputError(
            f"C has shape {values.shape}, but there are {length} points. Give one value, or one per point."
        )
    if not np.all(values > 0):
        raise InvalidInputError(
            f"C must be greater than 0, but it includes {values[~(values > 0)].flat[0]:g}. It is the price "
            "of slack and the upper bound of alpha. Use math.inf for the hard margin."
        )
    return read_only(values) if values.ndim else float(values)
