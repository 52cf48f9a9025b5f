"""`certify` for answers in fractions: the usual certificate, with every tolerance at 0."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from svm_from_theory._arrays import read_only
from svm_from_theory.kkt.certificate import Certificate, Residual, certify, verdict_of
from svm_from_theory.solvers.exact.rationals import to_floats
from svm_from_theory.solvers.exact.solution import ExactSolution


@certify.register
def _(solution: ExactSolution, tol: float | None = None) -> Certificate:
    problem = solution.problem
    alpha, margins = np.array(solution.alpha), np.array(solution.functional_margins)
    points = list(zip(alpha, problem.upper, margins, strict=True))
    residuals = {
        "equality": _residual("sum alpha y = 0", [abs(alpha @ problem.y)]),
        "nonnegative": _residual("alpha >= 0", -alpha),
        "upper_bound": _residual("alpha <= C", [0 if C is None else a - C for a, C, _ in points]),
        "margin": _residual("y f >= 1 where alpha < C", [(1 - yf) * (a != C) for a, C, yf in points]),
        "complementarity": _residual(
            "y f <= 1 where alpha > 0", [(yf - 1) * (a != 0) for a, _, yf in points]
        ),
    }
    verdict, reason = verdict_of(residuals)
    short = [(C, 1 - yf) for _, C, yf in points if yf < 1]
    feasible = all(C is not None for C, _ in short)
    primal = solution.squared_norm / 2 + sum(C * slack for C, slack in short) if feasible else math.inf
    values = [primal, solution.objective, primal - solution.objective, *solution.bias_interval]
    primal, dual, gap, lo, hi = to_floats(values, "The objective").tolist()
    if verdict == "optimal":
        reason = "every KKT condition holds in fractions, with no tolerance, and the problem is convex."
    return Certificate(
        verdict=verdict,
        reason=reason,
        primal=primal,
        dual=dual,
        gap=gap,
        violation=residuals["margin"].value + residuals["complementarity"].value,
        residuals=residuals,
        kinds=read_only(np.array(solution.kinds)),
        bias_interval=(lo, hi),
        tol=0.0,
    )


def _residual(condition: str, excess: Any) -> Residual:
    """The status is decided in fractions. Only the size shown is rounded."""
    broken = sorted((i for i, value in enumerate(excess) if value > 0), key=lambda i: -excess[i])
    value = float(to_floats(max(Fraction(0), *excess), "A residual"))
    return Residual(
        condition, value, 0.0, 0.0, "fails" if broken else "holds", tuple(broken) * (len(excess) > 1)
    )
