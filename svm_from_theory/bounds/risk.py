"""B1: the risk on a sample, and the risk on the distribution that the sample came from."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector, as_count, as_signed_labels, as_vector
from svm_from_theory._report import Report
from svm_from_theory.bounds.distributions import STANDARD_ERRORS, Distribution, as_distribution
from svm_from_theory.errors import InvalidInputError


def _predictions(classifier: Any, X: Any) -> Vector:
    predict = getattr(classifier, "predict", classifier)
    if not callable(predict):
        raise InvalidInputError(
            f"A classifier must have predict or be a function, but got {type(classifier).__name__}. "
            "Pass a Solution, a Hyperplane or a fitted model."
        )
    labels = as_vector(predict(X), "The classifier's output", len(X))
    if np.any(np.abs(labels) != 1):
        raise InvalidInputError(
            f"The classifier must predict -1 or +1, but it gave {labels[np.abs(labels) != 1][0]:g}. "
            "Turn decision values into labels with np.where(f >= 0, 1, -1)."
        )
    return labels


def empirical_risk(classifier: Any, X: Any, y: Any) -> float:
    """R_emp = (1/N) Σ ½|yᵢ − h(xᵢ)|, the share of the points that are misclassified.

    The classifier is anything with `predict`, or a function from points to labels.

    >>> empirical_risk(lambda X: np.sign(X[:, 0]), np.array([[-2], [-1], [1], [2]]), [-1, 1, 1, 1])
    0.25
    """
    labels = _predictions(classifier, X)
    return float(np.mean(labels != as_signed_labels(y, len(labels))))


@dataclass(frozen=True)
class Risk(Report):
    """An estimate of the expected risk. `error` is at least four standard errors of the `method`."""

    value: float
    error: float
    method: str

    def __float__(self) -> float:
        return self.value

    def _headline(self) -> str:
        return f"Expected risk {self.value:.4f} +/- {self.error:.1g} ({self.method})"


def expected_risk(
    classifier: Any,
    distribution: Distribution,
    *,
    method: str = "auto",
    samples: int = 100_000,
    seed: int = 0,
) -> Risk:
    """R = P(h(x) ≠ y) = ∫ P(y ≠ h(x) | x) p(x) dx.

    `method` is "quadrature" (1 or 2 features), "monte_carlo" (on `samples` new points) or "auto".

    >>> from svm_from_theory.bounds import two_gaussians
    >>> round(expected_risk(lambda X: np.sign(X[:, 0]), two_gaussians()).value, 3)
    0.159
    """
    distribution, seed = as_distribution(distribution), as_count(seed, "seed", least=0)
    if method not in ("auto", "quadrature", "monte_carlo"):
        raise InvalidInputError(f"Unknown method {method!a}. Choose auto, quadrature or monte_carlo.")

    def chance_of_error(Z: Matrix, posterior: Vector) -> Vector:
        return np.where(_predictions(classifier, Z) > 0, 1 - posterior, posterior)

    if method == "quadrature" or (method == "auto" and distribution.features <= 2):
        return Risk(*distribution._integrate(chance_of_error, seed), "quadrature")
    # A stream of its own, so that these points never repeat a training sample with the same seed.
    stream = int(np.random.SeedSequence([seed, 1]).generate_state(1)[0])
    Z, _ = distribution.sample(as_count(samples, "samples", least=2), stream)
    losses = chance_of_error(Z, distribution._posterior(Z))
    error = STANDARD_ERRORS * (losses.std(ddof=1) / math.sqrt(len(Z)) + 1 / len(Z))
    return Risk(float(losses.mean()), float(error), "monte_carlo")
