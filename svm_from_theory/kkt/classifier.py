"""The KKT conditions of the classifier (S1 to S5), each measured together with its rounding error."""

import math
from dataclasses import replace

import numpy as np

from svm_from_theory._arrays import EPS, ROUNDING, Mask, Vector, read_only
from svm_from_theory.kkt.certificate import (
    TIGHT_TOL,
    Certificate,
    Residual,
    certify,
    judging_tolerance,
    verdict_of,
)
from svm_from_theory.kkt.concavity import concavity_doubt
from svm_from_theory.solution import Solution
from svm_from_theory.solution.multipliers import (
    bias_interval,
    bias_limits,
    clearance,
    multiplier_units,
    point_kinds,
)

_STATIONARITY = "w = sum alpha y x"
# Over thousands of terms, rounding can leave the multipliers off by this share of the largest.
_LAST_DIGITS = 1e-9


@certify.register
def _(solution: Solution, tol: float | None = None) -> Certificate:
    problem = solution.problem
    return judge(solution, judging_tolerance(tol, solution.tol), concavity_doubt(problem.kernel, problem.X))


def judge(solution: Solution, tol: float | None, doubt: str | None = None) -> Certificate:
    """The certificate at an absolute `tol`, or with None at the tight one for the problem's scale."""
    problem, alpha, y = solution.problem, solution.alpha, solution.problem.y
    alpha_tol = TIGHT_TOL if tol is None else tol
    f_tol = TIGHT_TOL * problem._reach if tol is None else tol

    r = y - solution._values
    f = solution._values + solution.bias
    rounding = solution._rounding + EPS * (abs(solution.bias) + np.abs(f))
    beyond = y * f - 1

    # An interior-point solver leaves 1e-9 where 0 belongs. Such a multiplier counts as on its bound
    # where the margin says that it should be. A loose tol does not widen that allowance.
    above_zero, below_C = clearance(problem, alpha)
    at_zero = (above_zero <= 0) | ((above_zero <= TIGHT_TOL) & (beyond > f_tol / 2))
    at_C = ~at_zero & ((below_C <= 0) | ((below_C <= TIGHT_TOL) & (beyond < -f_tol / 2)))
    lo, hi = bias_limits(r, y, at_zero, at_C)
    lo_at_most = bias_limits(r + rounding, y, at_zero, at_C)[0]
    hi_at_least = bias_limits(r - rounding, y, at_zero, at_C)[1]
    pair_rounding = (lo_at_most - hi_at_least) - (lo - hi) if math.isfinite(lo - hi) else 0.0

    # An imbalance matters as much as the least harmful change to a free multiplier that would mend it.
    units, free = multiplier_units(problem, alpha), ~at_zero & ~at_C
    unit = float(units[free].min() if free.any() else units.max())
    imbalance, imbalance_rounding = abs(math.fsum(alpha * y)) * unit, ROUNDING * np.abs(alpha).sum() * unit
    if solution.primal_w is None:  # Otherwise w does not come from α.
        imbalance = max(imbalance, solution._unbiased._tilt(problem.X) * alpha_tol / f_tol)
    residuals = {
        "equality": Residual.of("sum alpha y = 0", imbalance, alpha_tol, imbalance_rounding),
        "nonnegative": Residual.of("alpha >= 0", -above_zero, alpha_tol),
        "upper_bound": Residual.of("alpha <= C", -below_C, alpha_tol),
        "margin": Residual.of("y f >= 1 where alpha < C", np.where(at_C, -np.inf, -beyond), f_tol, rounding),
        "complementarity": Residual.of(
            "y f <= 1 where alpha > 0", np.where(at_zero, -np.inf, beyond), f_tol, rounding
        ),
        "pair": Residual.of("no pair can improve", lo - hi, f_tol, pair_rounding),
    }
    if solution.primal_slacks is not None:
        excess = np.abs(solution.primal_slacks - np.maximum(0, -beyond))
        exposed = np.where(beyond > rounding, 0, rounding)
        residuals["slacks"] = Residual.of("xi = max(0, 1 - y f)", excess, f_tol, exposed)

    dual = solution.objective
    if solution.primal_w is not None:
        X = problem.X - problem.X.mean(axis=0)
        dual = float(alpha.sum() - np.sum((X.T @ (alpha * y)) ** 2) / 2)
        residuals["stationarity"] = _stationarity(solution, X, f_tol)
        residuals |= _absorbed_by_free_points(solution, free, residuals)
        if residuals["stationarity"].status != "fails":
            lengthened = _stationarity_in_length(solution, f_tol)
            residuals |= {"stationarity": lengthened} if lengthened.status == "fails" else {}

    primal = primal_value(solution._squared_norm, y * f, problem.upper, at_C)
    verdict, reason = verdict_of(residuals, doubt)
    return Certificate(
        verdict=verdict,
        reason=reason,
        primal=primal,
        dual=dual,
        gap=max(0.0, primal - dual) if verdict == "optimal" else primal - dual,
        violation=max(0.0, lo - hi),
        residuals=residuals,
        kinds=read_only(point_kinds(at_zero, at_C, y, f)),
        bias_interval=bias_interval(r, y, at_zero, at_C),
        tol=f_tol,
    )


def primal_value(squared_norm: float, margins: Vector, C: Vector, at_C: Mask) -> float:
    """½‖w‖² + ΣCᵢξᵢ, an upper bound on the optimum, for (w, b) or a multiple of it if that is lower.

    A large or infinite C magnifies a margin that falls short of 1 by a rounding error. Scaling
    (w, b) up to the canonical form removes the shortfall.
    """

    def value(scale: float) -> float:
        slacks = np.maximum(0, 1 - margins / scale)
        return squared_norm / scale / scale / 2 + float(C[slacks > 0] @ slacks[slacks > 0])

    smallest = float(margins[~at_C].min(initial=1))
    return min(value(1), value(smallest)) if smallest > 0 else value(1)


def _stationarity(
    solution: Solution, directions: Vector, tol: float, origin: Vector | None = None
) -> Residual:
    """How far w − Σαᵢyᵢxᵢ moves f along the rows of `directions`."""
    difference, rounding = _weight_difference(solution, origin)
    moved = float(np.abs(directions @ difference).max())
    return Residual.of(_STATIONARITY, moved, tol, float((np.abs(directions) @ rounding).max()))


def _stationarity_in_length(solution: Solution, tol: float) -> Residual:
    """‖w − Σαᵢyᵢxᵢ‖ as a share of √Σαᵢ, which is ‖w‖ at the hard margin.

    A part of w outside the span of the data moves no f(xᵢ), but it still adds to ½‖w‖² (M5).
    """
    difference, rounding = _weight_difference(solution, None)
    length = math.sqrt(max(np.abs(solution.alpha).sum(), solution._squared_norm) / solution.problem._reach)
    excess = np.maximum(np.abs(difference) - rounding, 0) / (length or 1.0)
    return Residual.of(_STATIONARITY, float(np.linalg.norm(excess)), tol)


def _weight_difference(solution: Solution, origin: Vector | None) -> tuple[Vector, Vector]:
    X, c = solution.problem.X, solution.alpha * solution.problem.y
    X = X - (X.mean(axis=0) if origin is None else origin)
    return solution.w - X.T @ c, ROUNDING * (np.abs(X).T @ np.abs(c))


def _absorbed_by_free_points(
    solution: Solution, free: Mask, residuals: dict[str, Residual]
) -> dict[str, Residual]:
    """Settle stationarity and the equality when only the rounding of large multipliers leaves them open.

    Multipliers near 1e12 fix Σαᵢyᵢxᵢ to about 1e-4. But if a change to the free multipliers that
    stays inside the box cancels the residual, then exact multipliers exist for this same w. Only the
    part of the residual that is orthogonal to the free points is left to measure.
    """
    statuses = {residuals[name].status for name in ("stationarity", "equality")}
    if statuses == {"holds"} or not free.any():
        return {}
    problem, alpha = solution.problem, solution.alpha
    origin = problem.X[free].mean(axis=0)
    U, S, Vt = np.linalg.svd(problem.X[free] - origin, full_matrices=False)
    rank = min(int(np.sum(1e3 * EPS * S[0] < S)), int(free.sum()) - 1)
    U, S, Vt = U[:, :rank], S[:rank], Vt[:rank]
    difference, rounding = _weight_difference(solution, origin)
    change = np.abs(U / S @ Vt) @ (np.abs(difference) + rounding)
    change += abs(math.fsum(alpha * problem.y)) / free.sum()
    if np.any(change >= np.minimum(alpha, problem.upper - alpha)[free]):
        return {}
    if "fails" in statuses and change.max() > _LAST_DIGITS * alpha.max():
        return {}
    X = problem.X - origin
    orthogonal = np.zeros_like(X) if rank == X.shape[1] else X - X @ Vt.T @ Vt
    return {
        "stationarity": _stationarity(solution, orthogonal, residuals["stationarity"].tolerance, origin),
        "equality": replace(residuals["equality"], value=0.0, rounding=0.0, status="holds"),
    }
