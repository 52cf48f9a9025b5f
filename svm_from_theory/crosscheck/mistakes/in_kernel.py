"""Answers that are optimal for a kernel matrix other than the problem's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svm_from_theory._arrays import Matrix, Points
from svm_from_theory._numerics.points import as_points, variance
from svm_from_theory.crosscheck.answers.case import Case
from svm_from_theory.crosscheck.mistakes.changed import dual_of
from svm_from_theory.crosscheck.mistakes.detector import Clue, detector
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian, Kernel, Linear, Polynomial, Sigmoid
from svm_from_theory.kernels.distances import squared_distances


@dataclass(frozen=True)
class SinglePrecision(Kernel):
    """A kernel whose values are rounded to float32, as in LIBSVM's cache."""

    base: Kernel

    def prepare(self, X: object, name: str = "X") -> Points:
        return self.base.prepare(X, name)

    def evaluate(self, X: Points, Z: Points) -> Matrix:
        return self.base.evaluate(X, Z).astype(np.float32).astype(np.float64)


@dataclass(frozen=True)
class _Exponential(Kernel):
    """exp(−gamma·d), where d is the distance, not its square, or else the inner product."""

    gamma: float
    of_distance: bool = True

    def prepare(self, X: object, name: str = "X") -> Points:
        return as_points(X, name)

    def evaluate(self, X: Points, Z: Points) -> Matrix:
        return np.exp(-self.gamma * (np.sqrt(squared_distances(X, Z)) if self.of_distance else X @ Z.T))


def lookalikes(kernel: Kernel, X: Points) -> Iterator[tuple[Kernel, str]]:
    """Kernels that are computed by accident in place of this one, each with the slip that leads to it."""
    if X.ndim != 2 or not isinstance(kernel, Linear | Polynomial | Gaussian | Sigmoid):
        return
    defaults = {
        "scale": 1 / (X.shape[1] * spread) if (spread := variance(X)) else 1.0,
        "auto": 1 / X.shape[1],
    }
    if isinstance(kernel, Gaussian):
        gamma, sigma = kernel.gamma, kernel.sigma
        for other, slip in (
            (0.5 / gamma**2, "gamma was used as sigma in exp(-d^2 / (2 sigma^2))"),
            (sigma, "sigma was used as gamma in exp(-gamma d^2)"),
            (2 * gamma, "the 2 in exp(-d^2 / (2 sigma^2)) was lost"),
            (gamma / 2, "the exponent was halved once too often"),
            (1 / gamma, "d^2 was divided by gamma, not multiplied"),
            (0.5 / sigma, "sigma was not squared"),
            (0.5 * sigma**2, "d^2 / 2 * sigma^2 lacks the brackets around 2 * sigma^2"),
        ):
            yield Gaussian(gamma=other), f"the Gaussian with gamma = {other:.4g}, not {gamma:.4g}: {slip}"
        yield _Exponential(gamma), "exp(-gamma |x - z|): the distance was not squared"
        yield _Exponential(gamma, of_distance=False), "exp(-gamma x.z): x.z stands where |x - z|^2 belongs"
    if isinstance(kernel, Polynomial | Sigmoid):
        yield replace(kernel, coef0=0), "coef0 = 0: the constant inside the kernel was dropped"
        yield replace(kernel, coef0=1), "coef0 = 1 in the kernel"
        yield replace(kernel, gamma=1), "gamma = 1: the factor on x.z was dropped"
        yield replace(kernel, gamma=1, coef0=0), "the plain x.z inside the kernel, without gamma and coef0"
    if isinstance(kernel, Polynomial):
        for degree in {max(1, kernel.degree - 1), kernel.degree + 1, 3}:
            yield replace(kernel, degree=degree), f"degree {degree}, not {kernel.degree}"
    if isinstance(kernel, Linear):
        yield Gaussian(gamma=defaults["scale"]), 'the default kernel of scikit-learn\'s SVC, "rbf"'
        return
    yield Linear(), "the linear kernel: x.z was used where k(x, z) belongs"
    for name, gamma in defaults.items():
        yield replace(kernel, gamma=gamma), f'gamma = {gamma:.4g}, which scikit-learn calls "{name}"'


def _fitted_gamma(case: Case, gamma: float) -> float:
    """The Gaussian's gamma under which the free support vectors agree best about the bias."""
    from scipy.optimize import minimize_scalar

    assert case.answer.alpha is not None
    alpha = case.answer.alpha.values

    def violation(power: float) -> float:
        return dual_of(case.problem, kernel=Gaussian(gamma=gamma * 2.0**power)).at(alpha).violation

    start = min(range(-8, 9), key=violation)
    found = minimize_scalar(violation, bounds=(start - 1, start + 1), options={"xatol": 1e-6})
    return gamma * 2.0 ** float(found.x)


@detector(
    "You solved the problem for another kernel.",
    fix="Compare one entry of your kernel matrix with problem.gram. The Gaussian is exp(-gamma |x - z|^2) "
    "with gamma = 1/(2 sigma^2), and the polynomial is (gamma x.z + coef0)^degree.",
)
def wrong_kernel(case: Case) -> Iterator[Clue]:
    kernel = case.problem.kernel
    if case.answer.alpha is None or not case.answer.alpha.values.any():
        return
    for other, description in lookalikes(kernel, case.problem.X):
        if other != kernel:
            yield Clue(f"Your alpha is optimal for {description}.", dual_of(case.problem, kernel=other))
    # With few free support vectors, some gamma would fit by chance.
    free = ~np.logical_or(*dual_of(case.problem).at(case.answer.alpha.values).bounds(case.tol))
    if isinstance(kernel, Gaussian) and len(case.problem) <= 1000 and free.sum() > 3:
        gamma = _fitted_gamma(case, kernel.gamma)
        if abs(gamma / kernel.gamma - 1) > 0.02:
            evidence = (
                f"Your alpha is optimal for the Gaussian with gamma = {gamma:.3g}, not {kernel.gamma:.4g}."
            )
            # A kernel this wide is nearly constant, and then nearly every feasible α is optimal.
            is_flat = gamma * case.problem.X.shape[1] * variance(case.problem.X) < 0.02
            wrong = dual_of(case.problem, kernel=Gaussian(gamma=gamma))
            yield Clue(evidence, wrong, fitted=True, doubtful=is_flat)


@detector(
    "The kernel was held in single precision, which is too coarse for this problem.",
    fix="Standardise the features, so that the geometry is not in the kernel's last digits. scikit-learn and "
    "LIBSVM always cache the kernel in float32; svm_from_theory.solve verifies in float64.",
)
def single_precision_kernel(case: Case) -> Iterator[Clue]:
    if case.answer.alpha is None:
        return
    try:
        rounded = dual_of(case.problem, kernel=SinglePrecision(case.problem.kernel))
        largest = float(np.abs(rounded.kernel.diagonal(case.problem.X)).max())
    except InvalidInputError:  # The values overflow float32.
        return
    yield Clue(
        "Your alpha is optimal for the kernel matrix rounded to float32, but not for the true one. Its "
        f"entries reach {largest:.2g}, and float32 keeps about 7 of their digits.",
        rounded,
    )
