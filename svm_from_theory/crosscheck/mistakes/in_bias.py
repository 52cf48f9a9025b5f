"""Mistakes in reading w and b off the multipliers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svm_from_theory._arrays import Mask, Vector
from svm_from_theory.crosscheck.answers.case import Case
from svm_from_theory.crosscheck.mistakes.detector import Clue, detector
from svm_from_theory.kkt.lenient import Fit

_FREE_RULE = (
    "Only a free support vector (0 < alpha < C) is known to lie on the margin, so average y - sum(alpha y k) "
    "over those alone. If there is none, take the middle of the interval that the KKT conditions leave."
)


@dataclass(frozen=True)
class BiasCase:
    """A bias, and one way in which its author may have computed r = y − K(α∘y).

    `sound` holds the biases that follow from that r by a correct rule, as (low, high) rows.
    """

    bias: float
    fit: Fit
    tol: float
    sound: Vector

    def distance_from_sound(self, bias: float) -> float:
        return float(np.maximum(0, np.maximum(self.sound[:, 0] - bias, bias - self.sound[:, 1])).min())


def _supports(case: BiasCase) -> Iterator[Mask]:
    """The support vectors under each of the usual thresholds."""
    yield ~case.fit.bounds(case.tol)[0]
    for cut in (0, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3):
        if (support := case.fit.alpha > cut).any():
            yield support


def _with_leftovers(case: BiasCase) -> Iterator[Mask]:
    """A low threshold also keeps an interior-point solver's leftovers at the points nearest the margin."""
    fit = case.fit
    if fit.violation <= case.tol:
        support = ~fit.bounds(case.tol)[0]
        distances = np.where(support, -1, np.abs(fit.r - sum(fit.bias_limits(case.tol)) / 2))
        for limit in np.sort(distances[~support])[:-1][:3]:
            yield distances <= limit


@detector("The bias is averaged over all support vectors, including those at C.", fix=_FREE_RULE)
def bias_over_all_support(case: BiasCase) -> Iterator[Clue]:
    at_zero, at_C = case.fit.bounds(case.tol)
    for support in (*_supports(case), *_with_leftovers(case)):
        if (support & at_C).any() and not (support.all() and at_zero.any()):
            yield Clue(
                f"Your bias is the mean of y - sum(alpha y k) over all {support.sum()} support vectors, and "
                f"{at_C.sum()} of them {'is' if at_C.sum() == 1 else 'are'} at C.",
                miss=abs(case.bias - case.fit.r[support].mean()),
            )


@detector("The bias is averaged over all the points.", fix=_FREE_RULE)
def bias_over_all_points(case: BiasCase) -> Iterator[Clue]:
    if not all(support.all() for support in _supports(case)) or not case.fit.bounds(case.tol)[1].any():
        yield Clue(
            f"Your bias is the mean of y - f over all {len(case.fit.r)} points, with no bias in f."
            + " The test alpha > 0 passes at every one of them." * bool(np.all(case.fit.alpha > 0)),
            miss=abs(case.bias - case.fit.r.mean()),
        )


@detector(
    "The bias is set halfway between the two classes' outermost points.",
    fix=f"That formula is for the hard margin, where those points lie on the margin. {_FREE_RULE}",
)
def bias_from_extremes(case: BiasCase) -> Iterator[Clue]:
    y, r = case.fit.dual.signs, case.fit.r
    if case.fit.bounds(case.tol)[1].any():
        yield Clue(
            "Your bias is -(the largest f of class -1 + the smallest f of class +1) / 2.",
            miss=abs(case.bias - (r[y > 0].max() + r[y < 0].min()) / 2),
        )


@detector(
    "The bias is computed from w.x, although the kernel is not linear.",
    fix="With this kernel w has no coordinates. Put sum(alpha_j y_j k(x_j, x)) wherever w.x stands.",
)
def bias_from_linear_w(case: BiasCase) -> Iterator[Clue]:
    problem, alpha = case.fit.dual.problem, case.fit.alpha
    if problem.is_linear or problem.X.ndim != 2 or problem.X.dtype != float:
        return
    below_C = ~case.fit.bounds(case.tol)[1]
    for support in _supports(case):
        for used in (alpha, alpha * support):
            r = problem.y - problem.X @ (problem.X.T @ (used * problem.y))
            for rows in (r[support], r[support & below_C], r[support][:1], r[support & below_C][:1], r):
                if len(rows):
                    yield Clue(
                        f"Your bias is the mean of y - sum(alpha y x).x over {len(rows)} of the points.",
                        miss=abs(case.bias - rows.mean()),
                    )


@detector(
    "The bias is computed from predicted labels.",
    fix=f"y - sum(alpha y k) takes the sum itself, not its sign. {_FREE_RULE}",
)
def bias_from_signs(case: BiasCase) -> Iterator[Clue]:
    y = case.fit.dual.signs
    misses = y - np.sign(y - case.fit.r)
    for support in filter(np.any, (*_supports(case), *_with_leftovers(case))):
        yield Clue(
            f"Your bias is the mean of y - sign(sum(alpha y k)) over {support.sum()} support vectors.",
            miss=abs(case.bias - misses[support].mean()),
            doubtful=support.sum() < 5,  # Then it is a short fraction, which a slip by hand also gives.
        )


@detector("The bias is read from a support vector at C.", fix=_FREE_RULE)
def bias_from_bounded(case: BiasCase) -> Iterator[Clue]:
    for i in np.flatnonzero(case.fit.bounds(case.tol)[1]):
        yield Clue(
            f"Your bias puts point {i} on the margin. But its multiplier is at C, so it may lie inside.",
            miss=abs(case.bias - case.fit.r[i]),
            fitted=True,
        )


@detector(
    "The bias has the opposite sign.",
    fix="Here f(x) = sum(alpha y k) + b. LIBSVM's rho and the threshold in Platt's paper are subtracted, "
    "so b is their negative.",
)
def bias_sign(case: BiasCase) -> Iterator[Clue]:
    ends = np.append(case.sound, case.sound.mean(axis=1))
    yield Clue("Minus your bias is the one that fits.", miss=float(np.abs(ends + case.bias).min()))


@detector(
    "The labels are missing from w.",
    fix="w = sum(alpha_i y_i x_i): write X.T @ (alpha * y).",
)
def w_without_labels(case: Case) -> Iterator[Clue]:
    X, alpha, w, optimum = case.problem.X, case.answer.alpha, case.answer.w, case.reference.optimum
    assert w is not None
    if alpha is not None:
        expected, radius = X.T @ alpha.values, np.abs(X).T @ (alpha.radius * (alpha.values != 0))
        radius += alpha.radius.max() * np.abs(X).max(axis=0)
    elif optimum is not None:
        expected, radius = X.T @ optimum.alpha, case.tol * (np.abs(X).T @ optimum.alpha)
    else:
        return
    if w.values.any() and np.all(np.abs(w.values - expected) <= w.radius + radius + 1e-5 * np.abs(expected)):
        yield Clue("Your w is sum(alpha_i x_i), without the factors y_i.")


@detector(
    "The two classes are swapped.",
    fix="Negate w and b, or swap the labels: f must be positive on the class labelled +1. LIBSVM makes the "
    "first label that it meets the positive one.",
)
def labels_swapped(case: Case) -> Iterator[Clue]:
    w = case.answer.w
    assert w is not None
    if case.w_holds(replace(w, values=-w.values)):
        yield Clue("Minus your w is optimal.")


@detector(
    "The support vectors at C are missing from w.",
    fix="w = sum(alpha_i y_i x_i) runs over every support vector. Only the bias needs the free ones alone.",
)
def w_from_free_only(case: Case) -> Iterator[Clue]:
    problem, alpha, w = case.problem, case.answer.alpha, case.answer.w
    assert w is not None
    if alpha is not None and w.values.any():
        free = alpha.values < problem.upper * (1 - 1e-5) - alpha.radius
        if not free.all() and case.is_sum_of(alpha.values * free):
            yield Clue(f"Your w is that sum without the {np.sum(~free)} multipliers at C.")


@detector(
    "Your plane is the right one, but not in canonical form.",
    fix="Every positive multiple of (w, b) is the same plane. The SVM takes the one with y (w.x + b) = 1 "
    "on the margin, so divide w and b by the y (w.x + b) of a point that lies on it.",
)
def not_canonical(case: Case) -> Iterator[Clue]:
    w, bias, optimum, multiple = case.answer.w, case.answer.bias, case.reference.optimum, case.multiple
    if w is None or optimum is None or multiple is None or case.is_zero:
        return
    if bias is None:
        if len(w.values) > 1:  # On a line, every w is a multiple of every other.
            yield Clue(f"Your w is {multiple:.4g} times the optimum's.")
        return
    (lo, hi), b = optimum.bias_interval, bias.values[0] / multiple
    doubt = (bias.radius[0] + np.abs(case.problem.X.mean(axis=0)) @ w.radius) / multiple
    if max(lo - b, b - hi) <= doubt + case.tol:
        yield Clue(f"Your w and bias are both {multiple:.4g} times the optimum's.")
