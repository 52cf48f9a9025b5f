"""B1: two-class distributions whose Bayes risk is known, to measure classifiers and bounds against."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Matrix, Vector, as_count, as_matrix, as_number, read_only, sign
from svm_from_theory._limits import require_dense
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Linear
from svm_from_theory.solution.expansion import prepare_queries

# Consecutive Fibonacci numbers make the most even lattice in the plane.
_LATTICE_POINTS, _LATTICE_STEP, _LATTICE_SHIFTS = 17_711, 10_946, 8
# An estimate's stated error is this many standard errors.
STANDARD_ERRORS = 4.0


class Distribution(Report, ABC):
    """A distribution of (x, y). It is also its own Bayes classifier, the best that any can be."""

    @property
    @abstractmethod
    def box(self) -> Matrix:
        """A (low, high) row per feature, which holds all but a negligible share of the points."""

    @property
    @abstractmethod
    def bayes_risk(self) -> float:
        """E min(P(+1|x), P(−1|x)), the expected risk of the Bayes classifier."""

    @abstractmethod
    def _draw(self, n: int, rng: np.random.Generator) -> tuple[Matrix, NDArray[np.int64]]: ...

    @abstractmethod
    def _density(self, Z: Matrix) -> Vector: ...

    @abstractmethod
    def _posterior(self, Z: Matrix) -> Vector: ...

    @property
    def features(self) -> int:
        """The dimension of x."""
        return len(self.box)

    def sample(self, n: int, seed: int = 0) -> tuple[Matrix, NDArray[np.int64]]:
        """n independent points X with their labels y. The classes' sizes are random too."""
        n = as_count(n, "n")
        require_dense(n, self.features, "The sample", "Draw fewer points.")
        return self._draw(n, np.random.default_rng(as_count(seed, "seed", least=0)))

    def density(self, Z: Any) -> Vector:
        """p(z), over both classes."""
        return self._density(self._points(Z))

    def posterior(self, Z: Any) -> Vector:
        """P(y = +1 | z). The Bayes boundary is where it is ½."""
        return self._posterior(self._points(Z))

    def decision(self, Z: Any) -> Vector:
        """E(y | z) = 2·P(y = +1 | z) − 1."""
        return 2 * self.posterior(Z) - 1

    def predict(self, Z: Any) -> NDArray[np.int64]:
        """The more probable label."""
        return sign(self.decision(Z))

    def _points(self, Z: Any) -> Matrix:
        return prepare_queries(Z, self.box.T, Linear())

    def _integrate(self, loss: Callable[[Matrix, Vector], Vector], seed: int = 0) -> tuple[float, float]:
        """E loss(x, P(+1|x)) and its error, on shifted lattices: a grid lines up with some boundaries."""
        if self.features > 2:
            raise InvalidInputError(
                f'Quadrature covers 1 or 2 features, but there are {self.features}. Use method="monte_carlo".'
            )
        lattice = np.outer(np.arange(_LATTICE_POINTS), [1, _LATTICE_STEP][: self.features]) / _LATTICE_POINTS
        estimates, largest_weight = [], 0.0
        for shift in np.random.default_rng(seed).random((_LATTICE_SHIFTS, self.features)):
            Z = self.box[:, 0] + (lattice + shift) % 1 * np.ptp(self.box, axis=1)
            weights = self._density(Z)
            if weights.max() >= 0.05 * weights.sum():
                raise InvalidInputError(
                    'The distribution is too concentrated for quadrature. Use method="monte_carlo".'
                )
            weights /= weights.sum()
            Z, weights = Z[weights > 1e-14], weights[weights > 1e-14]
            estimates.append(weights @ loss(Z, self._posterior(Z)))
            largest_weight = max(largest_weight, weights.max())
        # All the lattices can agree and still be off by a part of one point's weight.
        spread = STANDARD_ERRORS * np.std(estimates, ddof=1) / math.sqrt(_LATTICE_SHIFTS)
        return float(np.mean(estimates)), float(spread + largest_weight / _LATTICE_SHIFTS)


@dataclass(frozen=True, eq=False, init=False)
class GaussianMixture(Distribution):
    """Both classes are equally likely. x is one of its class's means, at random, plus N(0, sigma²·I) noise.

    >>> round(GaussianMixture([[1]], [[-1]]).bayes_risk, 4)
    0.1587
    """

    positive_means: Matrix
    negative_means: Matrix
    sigma: float

    def __init__(self, positive_means: Any, negative_means: Any, *, sigma: float = 1.0) -> None:
        positive, negative = (
            as_matrix(positive_means, "positive_means"),
            as_matrix(negative_means, "negative_means"),
        )
        if positive.shape[1] != negative.shape[1]:
            raise InvalidInputError(
                f"The means have {positive.shape[1]} and {negative.shape[1]} features. Make them equal."
            )
        vars(self).update(
            positive_means=positive, negative_means=negative, sigma=as_number(sigma, "sigma", above=0)
        )

    @cached_property
    def box(self) -> Matrix:
        means = np.vstack([self.positive_means, self.negative_means])
        return read_only(
            np.column_stack([means.min(axis=0) - 6 * self.sigma, means.max(axis=0) + 6 * self.sigma])
        )

    @cached_property
    def bayes_risk(self) -> float:
        """Φ(−distance/(2σ)) with one mean a class. Otherwise by quadrature, to about 1e-5."""
        if self._has_closed_form:
            distance = float(np.linalg.norm(self.positive_means - self.negative_means))
            return math.erfc(distance / (2 * self.sigma) / math.sqrt(2)) / 2
        if self.features > 2:
            raise InvalidInputError(
                "With several means and more than 2 features, the Bayes risk can only be estimated. "
                "Use expected_risk(distribution, distribution)."
            )
        return self._integrate(lambda _, posterior: np.minimum(posterior, 1 - posterior))[0]

    @property
    def _has_closed_form(self) -> bool:
        return len(self.positive_means) == len(self.negative_means) == 1

    def _draw(self, n: int, rng: np.random.Generator) -> tuple[Matrix, NDArray[np.int64]]:
        y = rng.choice([-1, 1], n)
        positive, negative = (rng.choice(means, n) for means in (self.positive_means, self.negative_means))
        return np.where(y[:, None] > 0, positive, negative) + rng.normal(0, self.sigma, positive.shape), y

    def _log_likelihoods(self, Z: Matrix) -> list[Vector]:
        """ln p(z | +1) and ln p(z | −1). Logarithms keep the posterior right far from every mean."""
        from scipy.spatial.distance import cdist

        logs = []
        for means in (self.positive_means, self.negative_means):
            exponents = -cdist(means, Z, "sqeuclidean") / (2 * self.sigma**2)
            top = exponents.max(axis=0)
            logs.append(top + np.log(np.exp(exponents - top).mean(axis=0)))
        return [log - self.features * math.log(self.sigma * math.sqrt(2 * math.pi)) for log in logs]

    def _density(self, Z: Matrix) -> Vector:
        return np.exp(self._log_likelihoods(Z)).mean(axis=0)

    def _posterior(self, Z: Matrix) -> Vector:
        from scipy.special import expit

        positive, negative = self._log_likelihoods(Z)
        return expit(positive - negative)

    def _headline(self) -> str:
        return f"Gaussian mixture with {len(self.positive_means)} + {len(self.negative_means)} means"

    def _rows(self) -> Rows:
        rows = [("features", self.features), ("sigma", self.sigma)]
        known = self._has_closed_form or self.features <= 2
        return [*rows, ("Bayes risk", f"{self.bayes_risk:.4f}")] if known else rows


@dataclass(frozen=True)
class NoisyDisc(Distribution):
    """x is uniform on [−1, 1]², y is +1 inside a disc of half that area, and a share `noise` is flipped."""

    noise: float
    radius = math.sqrt(2 / math.pi)

    @property
    def box(self) -> Matrix:
        return np.array([[-1.0, 1.0], [-1.0, 1.0]])

    @property
    def bayes_risk(self) -> float:
        return self.noise

    def _draw(self, n: int, rng: np.random.Generator) -> tuple[Matrix, NDArray[np.int64]]:
        X = rng.uniform(-1, 1, (n, 2))
        return X, np.where(rng.random(n) < self._posterior(X), 1, -1)

    def _density(self, Z: Matrix) -> Vector:
        return np.all(np.abs(Z) <= 1, axis=1) / 4

    def _posterior(self, Z: Matrix) -> Vector:
        return np.where(np.linalg.norm(Z, axis=1) <= self.radius, 1 - self.noise, self.noise)

    def _headline(self) -> str:
        return f"A disc in a square, with {self.noise:g} of the labels flipped"

    def _rows(self) -> Rows:
        return [("Bayes risk", self.bayes_risk)]


def two_gaussians(distance: float = 2.0, features: int = 2) -> GaussianMixture:
    """Unit Gaussians `distance` apart along the first axis. The Bayes boundary is the plane x₁ = 0.

    >>> round(two_gaussians(distance=2).bayes_risk, 4)
    0.1587
    """
    mean = np.eye(1, as_count(features, "features")) * as_number(distance, "distance", least=0) / 2
    return GaussianMixture(mean, -mean)


def gaussian_mixture(seed: int = 0) -> GaussianMixture:
    """Ten means a class, drawn from N((0, 1), I) and N((1, 0), I), with sigma² = 1/5.

    The recipe is that of the mixture in The Elements of Statistical Learning. The means come from `seed`,
    so they are not the book's.
    """
    rng = np.random.default_rng(as_count(seed, "seed", least=0))
    return GaussianMixture(
        rng.normal([0, 1], 1, (10, 2)), rng.normal([1, 0], 1, (10, 2)), sigma=math.sqrt(0.2)
    )


def noisy_disc(noise: float = 0.1) -> NoisyDisc:
    """A circular Bayes boundary, which a polynomial of degree 2 can match. The Bayes risk is `noise`."""
    noise = as_number(noise, "noise", least=0)
    if noise > 0.5:
        raise InvalidInputError(f"noise is the share of flipped labels, at most 0.5, but it is {noise:g}.")
    return NoisyDisc(noise)


def as_distribution(distribution: Any) -> Distribution:
    """The distribution argument of any function."""
    if not isinstance(distribution, Distribution):
        raise InvalidInputError(
            f"A distribution is needed, but got {type(distribution).__name__}. "
            "Use two_gaussians(), gaussian_mixture() or noisy_disc()."
        )
    return distribution
