"""Mercer's theorem in operator form (K8): k(x, z) = Σⱼ λⱼφⱼ(x)φⱼ(z), where ∫ k(z, x)φⱼ(x) dx = λⱼφⱼ(z).

A quadrature rule with nodes xᵢ and weights wᵢ turns the integral into the matrix √wᵢ k(xᵢ, xⱼ) √wⱼ
(Nyström's method).
"""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from svm_from_theory._arrays import EPS, Matrix, Points, Vector, as_count, as_floats, as_matrix, read_only
from svm_from_theory._limits import MAX_CUBIC_POINTS
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kernels.base import Kernel, require_kernel, require_same_features
from svm_from_theory.kernels.mercer import check_mercer, require_not_refuted
from svm_from_theory.kernels.search import as_box

# Nodes along each side, by the box's dimension.
_DEFAULT_NODES = {1: 300, 2: 24, 3: 8, 4: 5}


@dataclass(frozen=True, eq=False, repr=False)
class MercerExpansion(Report):
    """The eigenvalues λⱼ that stand above rounding, largest first, and their eigenfunctions.

    `uncertainty[j]` is how far λⱼ moves when the nodes are halved: an estimate of its error, not a
    bound. `values[i, j]` is φⱼ at node i.
    """

    kernel: Kernel
    low: Vector
    high: Vector
    nodes: Matrix
    weights: Vector
    eigenvalues: Vector
    uncertainty: Vector
    values: Matrix

    def eigenfunctions(self, Z: Any, terms: int | None = None) -> Matrix:
        """φⱼ(z) = (1/λⱼ) ∫ k(z, x)φⱼ(x) dx: one row per point, one column for each of the first `terms`."""
        kept = self._first(terms)
        Z = as_floats(Z, "Z")
        Z = as_matrix(Z.reshape(-1, 1) if Z.ndim < 2 and len(self.low) == 1 else Z, "Z")
        require_same_features(self.nodes, Z)
        weighted = self.weights[:, None] * self.values[:, kept]
        return self.kernel(Z, self.nodes) @ weighted / self.eigenvalues[kept]

    def truncated(self, terms: int) -> Kernel:
        """The kernel Σⱼ λⱼφⱼ(x)φⱼ(z) over the first `terms` eigenvalues."""
        return _Truncated(self, as_count(terms, "terms"))

    def error(self, terms: int) -> float:
        """The largest |k − truncated(terms)| on an even grid over the box, corners included."""
        side = max(2, int(200 ** (1 / len(self.low))))
        grid = np.array(list(product(*np.linspace(self.low, self.high, side).T)))
        return float(np.abs(self.kernel(grid) - self.truncated(terms)(grid)).max())

    def _first(self, terms: int | None) -> slice:
        return slice(None if terms is None else as_count(terms, "terms"))

    def _headline(self) -> str:
        box = " x ".join(f"[{lo:g}, {hi:g}]" for lo, hi in zip(self.low, self.high, strict=True))
        return f"Mercer expansion of {self.kernel.formula} on {box}, from {len(self.nodes)} nodes"

    def _rows(self) -> Rows:
        pairs = zip(self.eigenvalues[:6], self.uncertainty, strict=False)
        rows = [(f"lambda_{j}", f"{value:.6g} +- {error:.1g}") for j, (value, error) in enumerate(pairs, 1)]
        return [*rows, ("above rounding", f"{len(self.eigenvalues)} eigenvalues")]


@dataclass(frozen=True, repr=False)
class _Truncated(Kernel):
    expansion: MercerExpansion
    terms: int

    def evaluate(self, X: Points, Z: Points) -> Matrix:
        left = self._features(X)
        return left @ (left if Z is X else self._features(Z)).T

    def _features(self, X: Points) -> Matrix:
        return self.expansion.eigenfunctions(X, self.terms) * np.sqrt(
            self.expansion.eigenvalues[: self.terms]
        )

    def __repr__(self) -> str:
        return f"<{self.terms} Mercer terms of {self.expansion.kernel!r}>"

    def _formula(self, x: str, z: str) -> str:
        return f"sum[lambda_j phi_j({x}) phi_j({z}) for j <= {self.terms}]"

    def _rule(self) -> tuple[bool, str]:
        return True, "an inner product, with the features sqrt(lambda_j) phi_j"


def mercer_expansion(kernel: Kernel, low: Any, high: Any, *, nodes: int | None = None) -> MercerExpansion:
    """Solve the eigenproblem on the box low ≤ x ≤ high, with `nodes` Gauss–Legendre nodes along each side.

    The only eigenfunction of xz on [0, 1] is √3·x, with λ = ∫ x² dx:

    >>> from svm_from_theory.kernels import Linear
    >>> mercer_expansion(Linear(), 0, 1).eigenvalues.round(6).tolist()
    [0.333333]
    """
    lo, hi = as_box(low, high)
    side = _DEFAULT_NODES.get(len(lo), 3) if nodes is None else as_count(nodes, "nodes", least=2)
    if len(lo) * math.log(side) > math.log(MAX_CUBIC_POINTS):
        raise TooLargeError(
            f"The quadrature would have {side}^{len(lo)} nodes, past the limit of {MAX_CUBIC_POINTS:,}. "
            "Use fewer nodes or dimensions, or kernel_pca on a sample."
        )
    points, weights = _quadrature(lo, hi, side)
    if not require_kernel(kernel).is_proved:
        require_not_refuted(check_mercer(kernel, points), "Mercer's theorem needs a valid kernel.")
    values, vectors = _eigenpairs(kernel, points, weights)
    count = int(np.sum(values > max(len(values) * EPS, kernel.value_resolution) * values[0]))
    if not count:
        raise InvalidInputError(f"{kernel!r} is zero at every node, so it has no eigenfunctions on this box.")
    values, vectors = values[:count], vectors[:, :count]
    # A sign is arbitrary. Here each φⱼ starts out positive, as a sine does.
    start = np.argmax(np.abs(vectors) > 0.1 * np.abs(vectors).max(axis=0), axis=0)
    at_nodes = vectors * np.sign(vectors[start, np.arange(count)]) / np.sqrt(weights)[:, None]
    coarse = np.pad(_eigenpairs(kernel, *_quadrature(lo, hi, (side + 1) // 2))[0], (0, count))[:count]
    arrays = (lo, hi, points, weights, values, np.abs(values - coarse), at_nodes)
    return MercerExpansion(kernel, *(read_only(np.array(array)) for array in arrays))


def _quadrature(lo: Vector, hi: Vector, side: int) -> tuple[Matrix, Vector]:
    from scipy.special import roots_legendre

    roots, weights = roots_legendre(side)
    grid = np.array(list(product(range(side), repeat=len(lo))))
    return lo + (hi - lo) * (roots[grid] + 1) / 2, np.prod(weights[grid] * (hi - lo) / 2, axis=1)


def _eigenpairs(kernel: Kernel, points: Matrix, weights: Vector) -> tuple[Vector, Matrix]:
    root = np.sqrt(weights)
    values, vectors = np.linalg.eigh(root[:, None] * kernel(points) * root)
    return values[::-1], vectors[:, ::-1]
