"""The relatives' KKT conditions, each measured together with its rounding error.

Every relative pairs a multiplier 0 ≤ a ≤ U with a primal constraint. Below U the constraint must hold,
and above 0 it must have no surplus. The machines state their own constraints; none of this reads
the translation that the fast solver gets, so a slip in one cannot hide in the other.
"""

import math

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
from svm_from_theory.machines.base import QuadraticSolution
from svm_from_theory.solution.multipliers import bias_limits

_TINY = 1e-290


@certify.register
def _(solution: QuadraticSolution, tol: float | None = None) -> Certificate:
    doubt = concavity_doubt(solution.problem.kernel, solution.problem.X)
    return judge(solution, allowance(solution, judging_tolerance(tol, solution.tol)), doubt)


def allowance(solution: QuadraticSolution, tol: float | None) -> float:
    """The largest violation allowed to a pair, in the units of f.

    An explicit `tol` is absolute, as in LIBSVM, unless the targets or the margin ρ are smaller than 1.
    Then it is relative to them: otherwise f = 0 would pass for any problem written in small units.
    """
    return max(TIGHT_TOL * solution._reach if tol is None else tol * min(1.0, solution._unit), _TINY)


def judge(solution: QuadraticSolution, f_tol: float, doubt: str | None = None) -> Certificate:
    """The certificate when f may be off by `f_tol`."""
    problem, a, wanted = solution.problem, solution._multipliers, solution._wanted
    feasible, copies = problem._feasible, len(a) // len(problem)
    signs, reach = feasible.signs, max(solution._reach, _TINY)
    offsets = sum(
        fixed.members * offset for fixed, offset in zip(feasible.sums, solution._offsets, strict=True)
    )
    surplus = signs * (offsets - wanted)
    rounding = np.tile(solution._rounding, copies) + EPS * (np.abs(offsets) + np.abs(wanted))

    # A change in a multiplier is small only if it is small beside the largest, and also barely moves f.
    a_tol = max(TIGHT_TOL, min(f_tol / reach, f_tol / max(solution._unit, _TINY)))
    room = np.where(np.abs(feasible.upper - a) <= ROUNDING * np.abs(a), 0, feasible.upper - a)
    with np.errstate(over="ignore"):
        pull = np.tile(problem._radii * problem._radii.max() / reach, copies)
        units = np.clip(pull, 1 / max(np.abs(a).max(), _TINY), 1 / _TINY)
        above_zero, below_top = a * units, room * units
    at_zero = (above_zero <= 0) | ((above_zero <= TIGHT_TOL) & (surplus > f_tol / 2))
    at_top = ~at_zero & ((below_top <= 0) | ((below_top <= TIGHT_TOL) & (surplus < -f_tol / 2)))

    def per_point(condition: str, excess: Vector, tolerance: float, rounded: bool = False) -> Residual:
        worst = excess.reshape(copies, -1).max(axis=0)
        return Residual.of(condition, worst, tolerance, rounding.reshape(copies, -1).max(axis=0) * rounded)

    def violation(members: Mask, error: Vector | float = 0.0) -> float:
        sides = signs[members], at_zero[members], at_top[members]
        return (
            bias_limits((wanted + error)[members], *sides)[0]
            - bias_limits((wanted - error)[members], *sides)[1]
        )

    residuals = {}
    tilt = solution._unbiased._tilt(problem.X) * a_tol / f_tol if problem._ignores_shifts else 0.0
    for number, fixed in enumerate(feasible.sums):
        free = fixed.members & ~at_zero & ~at_top
        unit = units[free].min() if free.any() else units.max()
        imbalance = abs(math.fsum((signs * a)[fixed.members]) - fixed.total)
        key = "equality" if number == 0 else "second_equality"
        residuals[key] = Residual.of(
            fixed.condition, max(imbalance * unit, tilt), a_tol, ROUNDING * np.abs(a).sum() * unit
        )
    name, top, when_below, when_above = solution._wording
    pair = max(violation(fixed.members) for fixed in feasible.sums)
    pair_at_most = max(violation(fixed.members, rounding) for fixed in feasible.sums)
    residuals["nonnegative"] = per_point(f"{name} >= 0", -above_zero, a_tol)
    if top:
        residuals["upper_bound"] = per_point(f"{name} <= {top}", -below_top, a_tol)
    residuals |= {
        "margin": per_point(when_below, np.where(at_top, -np.inf, -surplus), f_tol, True),
        "complementarity": per_point(when_above, np.where(at_zero, -np.inf, surplus), f_tol, True),
        "pair": Residual.of(
            "no pair can improve", pair, f_tol, pair_at_most - pair if math.isfinite(pair) else 0
        ),
    }
    verdict, reason = verdict_of(residuals, doubt)
    primal, dual = solution._primal_value(), solution.objective
    return Certificate(
        verdict=verdict,
        reason=reason,
        primal=primal,
        dual=dual,
        gap=max(0.0, primal - dual) if verdict == "optimal" else primal - dual,
        violation=max(0.0, pair),
        residuals=residuals,
        kinds=read_only(solution._kinds(at_zero, at_top)),
        bias_interval=solution.bias_interval,
        tol=f_tol,
    )
