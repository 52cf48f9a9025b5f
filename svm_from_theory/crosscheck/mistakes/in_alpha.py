"""Mistakes in setting up or solving the dual. Most of them show in w as well as in α."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.answers.answer import on_bound
from svm_from_theory.crosscheck.answers.case import DUST, Case
from svm_from_theory.crosscheck.answers.precision import Rounded
from svm_from_theory.crosscheck.answers.primal import best_bias, implied_C
from svm_from_theory.crosscheck.answers.unrounding import best_in_box
from svm_from_theory.crosscheck.mistakes.changed import Changed, dual_of
from svm_from_theory.crosscheck.mistakes.detector import Clue, detector
from svm_from_theory.problem.classifier import BIASES


def _yours(case: Case) -> str:
    return "w" if case.answer.alpha is None else "alpha"


def _at(case: Case, C: object, ridge: float = 0.0) -> Changed:
    return dual_of(replace(case.problem, C=C), ridge=ridge)  # type: ignore[arg-type]


def _doubt_in_balance(case: Case, alpha: Rounded) -> float:
    """How far the rounding of α can move yᵀα."""
    return float(alpha.radius[~on_bound(case.problem, alpha.values)].sum() + alpha.radius.max())


def is_balanced(case: Case) -> bool:
    """Whether there is an α, and yᵀα = 0 as far as its digits can show."""
    alpha, own = case.answer.alpha, case.own
    if alpha is None or own is None:
        return False
    doubt = _doubt_in_balance(case, alpha)
    return bool(abs(case.problem.y @ alpha.values) <= doubt or own.imbalance <= case.tol / 100)


def _balance(case: Case) -> str:
    alpha = case.answer.alpha
    return "" if alpha is None else f"sum(alpha * y) is {case.problem.y @ alpha.values:.4g}, not 0. "


@detector(
    "You handed in alpha * y, not alpha.",
    fix="Multipliers are never negative. scikit-learn's dual_coef_ and LIBSVM's sv_coef carry the label's "
    "sign, so take their absolute values.",
)
def signed_alpha(case: Case) -> Iterator[Clue]:
    if case.answer.alpha is None:
        return
    alpha, y = case.answer.alpha.values, case.problem.y
    dust = DUST * np.abs(alpha).max()
    for sign, label in ((1, "-1"), (-1, "+1")):
        if alpha.min() < -dust < dust < alpha.max() and np.all(sign * alpha * y >= -dust):
            yield Clue(f"Your values are negative exactly on the support vectors labelled {label}.")


@detector(
    "Your dual lacks its 1/2.",
    fix="Maximise sum(alpha) - (1/2) alpha^T Q alpha. cvxopt and quadprog supply the 1/2 themselves, so "
    "give them Q, not 2Q; cvxpy's quad_form does not.",
)
def missing_half(case: Case) -> Iterator[Clue]:
    problem = case.problem
    where = "" if problem.is_hard else f" at 2C = {2 * problem.C:g}" if np.ndim(problem.C) == 0 else " at 2C"
    evidence = f"Twice your {_yours(case)} solves this problem{where}."
    yield Clue(evidence, dual_of(problem, factor=2), doubtful=case.answer.alpha is None)


@detector(
    "Your objective has |w|^2 without its 1/2, which doubles the multipliers.",
    fix="Minimise |w|^2/2 + C * sum(xi). Its dual has (1/2) alpha^T Q alpha, where yours has 1/4. cvxopt and "
    "quadprog supply the 1/2 themselves, so give them Q, not Q/2.",
)
def primal_without_half(case: Case) -> Iterator[Clue]:
    if case.answer.alpha is not None:
        where = "" if case.problem.is_hard else " at C/2"
        yield Clue(f"Half your alpha solves this problem{where}.", dual_of(case.problem, factor=0.5))


@detector(
    "The constraint sum(alpha * y) = 0 is missing.",
    fix="Add y^T alpha = 0. It comes from setting the Lagrangian's derivative in b to zero, so without it "
    "the machine has no bias.",
    for_w=("Your machine has no bias.", "Use f(x) = w.x + b, and minimise over b as well as w."),
)
def equality_dropped(case: Case) -> Iterator[Clue]:
    evidence = f"{_balance(case)}Your {_yours(case)} is optimal for a machine whose bias is held at 0."
    if case.problem.bias == "free":
        yield Clue(evidence, dual_of(case.problem, bias="none"), fitted=is_balanced(case))


@detector(
    "The bias is penalised along with w.",
    fix="A column of ones in X (or k + 1) puts b^2/2 into the objective. Keep b as a variable of its own, "
    "which in the dual is the constraint y^T alpha = 0.",
    for_w=(
        "The bias is penalised along with w.",
        "A column of ones in X puts b^2/2 into the objective. Leave that entry out of the penalty.",
    ),
)
def bias_penalised(case: Case) -> Iterator[Clue]:
    evidence = f"{_balance(case)}Your {_yours(case)} is optimal when (|w|^2 + b^2)/2 replaces |w|^2/2"
    tail = "." if case.answer.alpha is None else ", and that sum is then the bias."
    if case.problem.bias == "free":
        yield Clue(evidence + tail, dual_of(case.problem, bias="penalised"), fitted=is_balanced(case))


@detector(
    "You solved the problem for another kind of bias.",
    fix="This problem has no free bias, so its dual has no constraint y^T alpha = 0. A penalised bias adds 1 "
    "to every kernel value, and no bias adds nothing.",
)
def other_bias(case: Case) -> Iterator[Clue]:
    for bias in BIASES if case.problem.bias != "free" else ():
        if bias != case.problem.bias:
            yield Clue(f'Your {_yours(case)} is optimal for bias="{bias}".', dual_of(case.problem, bias))


@detector(
    "The labels are missing from Q.",
    fix="Q[i, j] = y[i] y[j] K[i, j]: write np.outer(y, y) * K. For a flat y, y * y.T is all ones.",
)
def labels_missing_from_q(case: Case) -> Iterator[Clue]:
    yield Clue(
        "Your alpha is optimal with the plain kernel matrix K for Q.", dual_of(case.problem, labelled=False)
    )


@detector(
    "An inner product stands where the outer product belongs, so Q is wrong.",
    fix="Q[i, j] = y[i] y[j] K[i, j]: write np.outer(y, y) * K. For a flat y, y @ y.T is one number.",
)
def inner_for_outer(case: Case) -> Iterator[Clue]:
    alpha, y = case.answer.alpha, case.problem.y
    if alpha is None or case.is_zero:
        return
    wrong = dual_of(case.problem, labelled=False, factor=float(len(y)))
    yield Clue("Your alpha is optimal with (y.y) K for Q.", wrong, fitted=True)
    # The first step of an ascent, and a kernel that is nearly the identity, look the same.
    spread = max(np.ptp(alpha.values[y == label]) for label in (1, -1))
    if len(y) > 4 and alpha.values.min() > 0 and spread <= alpha.values.max() / 5:
        yield Clue("Your alpha is nearly constant within each class.", doubtful=True)


@detector(
    "Labels 0 and 1 were used as signs.",
    fix="The theory needs labels -1 and +1. Convert them first: y = np.where(y == 1, 1, -1).",
)
def labels_zero_one(case: Case) -> Iterator[Clue]:
    alpha, problem = case.answer.alpha, case.problem
    if alpha is None or np.isinf(problem.upper).any() or not alpha.values.any():
        return
    expected = np.where(problem.y < 0, problem.upper, 0)
    if np.all(np.abs(alpha.values - expected) <= alpha.radius + DUST * problem.upper):
        yield Clue(
            "Your alpha is C on every negative point and 0 on every positive one. A label of 0 takes a "
            "point out of Q and out of y^T alpha = 0, which then forces the other class to 0."
        )


@detector(
    "The slacks are squared.",
    fix="This problem charges C * sum(xi), the hinge loss, whose dual has the box 0 <= alpha <= C. "
    'In LinearSVC that is loss="hinge".',
)
def squared_hinge(case: Case) -> Iterator[Clue]:
    C = case.problem.C
    if isinstance(C, float) and math.isfinite(C):
        for ridge, loss, shift in ((0.5 / C, "C", "I/(2C)"), (1 / C, "(C/2)", "I/C")):
            yield Clue(
                f"Your {_yours(case)} is optimal for the loss {loss} * sum(xi^2), whose dual has Q + {shift} "
                "and no upper bound.",
                _at(case, math.inf, ridge),
            )


@detector(
    "The bound alpha <= C is missing.",
    fix="Add alpha <= C (in SMO, clip to L and H). That bound is the whole difference between the soft "
    "margin's dual and the hard margin's.",
    for_w=(
        "You solved the hard margin.",
        "Let each point fall short of its margin by xi, at the price C * xi.",
    ),
)
def upper_bound_dropped(case: Case) -> Iterator[Clue]:
    alpha = case.answer.alpha
    if not case.problem.is_hard:
        above = "" if alpha is None else f"Your multipliers reach {alpha.values.max():.4g}, above C. "
        yield Clue(
            f"{above}Your {_yours(case)} is the optimum of the hard margin, and so of any C that its "
            "multipliers do not reach.",
            _at(case, math.inf),
        )


def other_penalties(C: Any, N: int) -> Iterator[tuple[str, Any]]:
    """What C becomes under each of the other conventions."""
    conventions = {
        f"C/N: the slacks were averaged over the {N} points, not summed": C / N,
        "C*N: a C meant for the mean of the slacks was applied to their sum": C * N,
        "C/2: the primal has |w|^2 without its 1/2, or C/2 on the slacks": C / 2,
        "2C: the primal's 1/2 was applied twice": 2 * C,
        "1/C: C was used as lambda in (lambda/2) |w|^2 + sum(xi)": 1 / C,
        "1/(2C): C was used as lambda in lambda |w|^2 + sum(xi)": 0.5 / C,
        "1/(NC): C was used as lambda in (lambda/2) |w|^2 + mean(xi)": 1 / (N * C),
        "1/(2NC): C was used as lambda in lambda |w|^2 + mean(xi)": 0.5 / (N * C),
        "1, the default of most libraries": 1.0,
    }
    if np.ndim(C):
        conventions["the same at every point: the weights were left out"] = float(np.min(C))
    for convention, other in conventions.items():
        if np.all((other > 0) & np.isfinite(other)) and np.any(other != C):
            yield convention, other


@detector(
    "You solved the problem for another C.",
    fix="Here the objective is |w|^2/2 + C * sum(xi): a sum, not a mean, with C on the slacks. Then the "
    "dual's box is 0 <= alpha <= C.",
)
def wrong_c(case: Case) -> Iterator[Clue]:
    problem, alpha, w, N = case.problem, case.answer.alpha, case.answer.w, len(case.problem)
    C, yours = problem.C, _yours(case)
    if alpha is not None and alpha.values.max() <= 0:
        return
    for convention, other in other_penalties(C, N):
        # A C that no multiplier reaches leaves no trace. Of those, only lambda is likely enough to list.
        reached = alpha is None or np.any(np.abs(alpha.values - other) <= alpha.radius + DUST * other)
        if reached or (convention.startswith(("1/C", "1/(2C)")) and np.all(other > C)):
            value = f"C = {other:.4g}" if np.ndim(other) == 0 else "other bounds"
            yield Clue(f"Your {yours} is optimal for {value}. That is {convention}.", _at(case, other))

    others: list[float | None] = []
    if alpha is not None:
        top = int(np.argmax(alpha.values))
        others = sorted({alpha.values[top] + step * alpha.radius[top] for step in (-0.8, -0.4, 0, 0.4, 0.8)})
    elif w is not None and isinstance(C, float):
        others = [implied_C(_at(case, 1.0), w, case.tol)]
    # A solver that grows its answer from 0 passes close to the optima for smaller C.
    if alpha is not None:
        # So does the first step of an ascent, which is nearly constant, and of SMO, which moves one pair.
        is_first = np.ptp(alpha.values) <= alpha.values.max() / 100 or np.count_nonzero(alpha.values) <= 2
        doubtful = bool(is_first) or alpha.coarseness > 0.1
    else:  # But only a solver that has converged puts several points exactly on their margins.
        assert w is not None
        r = problem.y - problem.X @ w.values
        doubtful = int(np.sum(np.abs(r - best_bias(problem, w.values)) <= DUST / 10)) < 2 + (
            len(w.values) < 3
        )
    for found in others:
        if found is not None and found > 0:
            ratio = f", {found / C:.4g} times the C of this problem" if np.ndim(C) == 0 else ""
            ratio = ", but this problem has a hard margin" if problem.is_hard else ratio
            yield Clue(
                f"Your {yours} is optimal for C = {found:.4g}{ratio}.",
                _at(case, found),
                fitted=True,
                doubtful=doubtful,
            )


@detector(
    "The linear term of the dual has the wrong sign.",
    fix="A solver that minimises needs (1/2) alpha^T Q alpha - sum(alpha). In cvxopt that is q = -1.",
)
def linear_term_sign(case: Case) -> Iterator[Clue]:
    # A solver that never takes a step, a reversed bound and a threshold that cuts everything give 0 too.
    if case.answer.alpha is not None and case.is_zero:
        yield Clue("Your alpha is zero, the minimum of (1/2) alpha^T Q alpha + sum(alpha).", doubtful=True)


@detector(
    "SMO started from multipliers that break sum(alpha * y) = 0.",
    fix="Start from alpha = 0. Each SMO step keeps sum(alpha * y) as it is, so it cannot repair the start.",
)
def infeasible_start(case: Case) -> Iterator[Clue]:
    alpha, y = case.answer.alpha, case.problem.y
    if alpha is None or y.sum() == 0 or case.problem.bias != "free":
        return
    if abs(y @ alpha.values - y.sum()) <= _doubt_in_balance(case, alpha) + 1e-7:
        yield Clue(f"Your sum(alpha * y) is {y.sum():.0f}, which is sum(y): its value at alpha = 1.")


@detector(
    "Small multipliers were cut to zero, and some of them mattered.",
    fix="Lower the threshold for a support vector and make it relative, such as alpha > 1e-6 * alpha.max(). "
    "How small a true multiplier can be depends on the scale of the data.",
)
def threshold_too_high(case: Case) -> Iterator[Clue]:
    alpha, optimal = case.answer.alpha, case.optimal_fit
    if alpha is None or optimal is None or not (alpha.values > 0).any():
        return
    smallest = float(np.min((alpha.values + alpha.radius)[alpha.values > 0]))
    # Only a point on or inside the optimum's margin can have lost a multiplier.
    beyond = case.problem.y * (sum(optimal.bias_limits(0)) / 2 - optimal.r) > case.tol
    cut = (alpha.values == 0) & ~beyond
    if cut.any():
        high = np.where(
            cut, np.minimum(smallest, (1 - DUST / 2) * case.problem.upper), alpha.values + alpha.radius
        )
        high = np.where(optimal.dual.at(alpha.values).bounds(case.tol)[1], case.problem.upper, high)
        # On-margin points must stay on it, so their range stops short of zero.
        low = np.where(cut & (optimal.alpha > 0), 1e-9 * smallest, alpha.values - alpha.radius)
        fit = best_in_box(optimal.dual, low, high, case.tol, movable=cut)
        lost = np.flatnonzero(cut & (fit.alpha > alpha.radius + 1e-6 * smallest))
        # No threshold cuts a multiplier at C and keeps another.
        if len(lost) and np.all(fit.alpha[lost] < (1 - DUST) * case.problem.upper[lost]):
            points = ", ".join(map(str, lost[:6])) + ", ..." * (len(lost) > 6)
            yield Clue(
                f"The multipliers that you kept are an optimum's. It has {len(lost)} more, all smaller than "
                f"your smallest ({smallest:.3g}), at point{'s' * (len(lost) > 1)} {points}.",
                fit,
                fitted=True,
                doubtful=is_balanced(case),  # SMO may just not have reached those points.
            )
