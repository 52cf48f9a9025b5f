"""`solve` and `certify` for the linear-programming SVM, and its sparsity beside the usual machine's."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_from_theory._arrays import (
    EPS,
    ROUNDING,
    Vector,
    as_number,
    read_only,
)
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.kkt.certificate import (
    TIGHT_TOL,
    Certificate,
    Residual,
    certify,
    judging_tolerance,
    verdict_of,
)
from svm_from_theory.machines.lp import LPProblem, LPSolution
from svm_from_theory.machines.solving import require_method
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solution.multipliers import bias_interval, point_kinds
from svm_from_theory.solvers.dispatch import ACCEPTED_ROUNDING, solve

# The simplex method ends at a vertex, where zeros are exact. An interior-point method does not.
_SIMPLEX = {"method": "highs-ds", "primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
# A weight that moves f by less than this is rounding.
_NOISE = 1e-12


@certify.register
def _(solution: LPSolution, tol: float | None = None) -> Certificate:
    return judge(solution, judging_tolerance(tol, solution.tol) or TIGHT_TOL)


def judge(solution: LPSolution, tol: float) -> Certificate:
    """Feasibility on both sides, and complementary slackness between them."""
    problem, v, u = solution.problem, solution.weights, solution.multipliers
    y, H, C = problem.y, problem._centred, np.full(len(problem), problem.C)
    f = solution._values + solution.bias
    surplus, rounding = (
        y * f - 1,
        solution._unbiased._rounding(problem.X) + EPS * (abs(solution.bias) + np.abs(f)),
    )
    # A column earns its correlation with u∘y, and costs 1.
    earned, earned_rounding = (
        H.T @ (u * y),
        ROUNDING * (np.abs(H if problem.is_linear else problem._columns).T @ np.abs(u)),
    )
    moves_f = np.abs(v) * np.abs(H).max(axis=0)
    idle = moves_f <= TIGHT_TOL / len(v)
    # A multiplier is negligible if it is so beside the largest, and barely changes what any column earns.
    units = np.maximum(np.abs(H).max(axis=1), 1 / max(np.abs(u).max(), 1e-290))
    with np.errstate(over="ignore"):
        above_zero, below_C = u * units, np.where(np.abs(C - u) <= ROUNDING * C, 0, C - u) * units
    at_zero, at_C = (above_zero <= TIGHT_TOL) & (u < C / 2), (below_C <= TIGHT_TOL) & (u > C / 2)
    balance_rounding = ROUNDING * np.abs(u).sum() * units.min()
    residuals = {
        "equality": Residual.of("sum u y = 0", abs(math.fsum(u * y)) * units.min(), tol, balance_rounding),
        "nonnegative": Residual.of("u >= 0", -above_zero, tol),
        "upper_bound": Residual.of("u <= C", -below_C, tol),
        "margin": Residual.of("y f >= 1 where u < C", np.where(at_C, -np.inf, -surplus), tol, rounding),
        "complementarity": Residual.of(
            "y f <= 1 where u > 0", np.where(at_zero, -np.inf, surplus), tol, rounding
        ),
        "price": Residual.of(
            "no weight earns more than it costs",
            (np.abs(earned) if problem.is_linear else earned) - 1,
            tol,
            earned_rounding,
        ),
        "stationarity": Residual.of(
            "each weight in use earns its cost",
            np.where(idle, -np.inf, 1 - np.sign(v) * earned),
            tol,
            earned_rounding,
        ),
    }
    if not problem.is_linear:
        residuals["weights"] = Residual.of("alpha >= 0", -np.sign(v) * moves_f, tol)
    # As for the classifier, scaling f up a little removes a shortfall that a large C would magnify.
    scales = {1.0, float(np.clip((y * f)[~at_C].min(initial=1), 0.5, 1))}
    primal = min(float(np.abs(v).sum() / s + C @ np.maximum(0, 1 - y * f / s)) for s in scales)
    gap = primal - solution.objective
    # Unlike a quadratic's, a linear objective can be far from its optimum when the conditions nearly hold.
    residuals["gap"] = Residual.of(
        "primal = dual, relatively",
        abs(gap) / max(primal, 1e-290),
        tol,
        (C * (surplus < rounding) * at_C) @ rounding / max(primal, 1e-290),
    )
    verdict, reason = verdict_of(residuals)
    return Certificate(
        verdict=verdict,
        reason=reason,
        primal=primal,
        dual=solution.objective,
        gap=max(0.0, gap) if verdict == "optimal" else gap,
        violation=residuals["margin"].value + residuals["complementarity"].value,
        residuals=residuals,
        kinds=read_only(point_kinds(at_zero, at_C, y, f)),
        bias_interval=bias_interval(y - solution._values, y, at_zero, at_C),
        tol=tol,
    )


@solve.register
def _(problem: LPProblem, method: str = "auto", tol: float | None = None, **options: Any) -> LPSolution:
    require_method(problem, method, options, ("auto", "primal", "dual"), ())
    tol = None if tol is None else as_number(tol, "tol", above=0)
    answer, cause = None, "cvxpy found no answer."
    for answer in _answers(problem, ("primal", "dual") if method == "auto" else (method,)):
        certificate = judge(answer, tol or TIGHT_TOL)
        if certificate.verdict == "optimal":
            return replace(answer, status="optimal", tol=tol)
        if certificate.verdict == "undecidable" and judge(answer, ACCEPTED_ROUNDING).verdict == "optimal":
            return replace(answer, status="within_rounding", tol=tol)
        cause = certificate.reason
    raise NotConvergedError(
        f'method="{method}" could not prove an optimum: {cause} Standardise the features or lower C.', answer
    )


def _answers(problem: LPProblem, forms: tuple[str, ...]) -> Iterator[LPSolution]:
    """Vertices of the programme with its columns centred and scaled, in a few units for the objective."""
    sizes = np.abs(problem._centred).max(axis=0)
    sizes = np.where(sizes > 0, np.maximum(sizes, 1e-290), sizes.max() or 1.0)
    C, price = float(np.min(problem.C)), 1 / float(np.median(sizes))
    for form in forms:
        build = problem._primal if form == "primal" else problem._dual
        for unit in dict.fromkeys([min(C, price), C, min(C, 1 / sizes.max())]):
            with suppress(NotConvergedError):
                formulation = build(problem._centred / sizes, 1 / sizes / unit, problem.C / unit)
                scaled = formulation.solve(solver="SCIPY", scipy_options=dict(_SIMPLEX))
                # The simplex method's zeros are exact, but for rounding at a degenerate vertex.
                v = np.where(np.abs(scaled.weights) > _NOISE, scaled.weights, 0) / sizes
                u = np.clip(scaled.multipliers * unit, 0, problem.C) + 0.0
                bias = scaled.bias - problem._columns.mean(axis=0) @ v
                yield LPSolution(problem, v, bias, u, method=form, iterations=scaled.iterations)


@dataclass(frozen=True, eq=False)
class Sparsity(Report):
    """The linear-programming SVM `lp` beside the `usual` machine, on the same data and with the same C."""

    lp: LPSolution
    usual: Solution

    @property
    def weights(self) -> tuple[Vector, Vector]:
        """The two machines' weights: w for the linear kernel, and otherwise α."""
        return self.lp.weights, self.usual.w if self.lp.problem.is_linear else self.usual.alpha

    @property
    def counts(self) -> tuple[int, int]:
        """How many of its weights each machine uses."""
        sparse, dense = self.weights
        if self.lp.problem.is_linear:  # A weight counts if it moves f by more than rounding.
            dense = np.abs(dense) * np.ptp(self.lp.problem.X, axis=0) > _NOISE * self.usual.problem._reach
        return int(np.count_nonzero(sparse)), int(np.count_nonzero(dense))

    def _headline(self) -> str:
        return "The 1-norm penalty beside the usual one"

    def _rows(self) -> Rows:
        problem = self.lp.problem
        errors = [int(np.sum(machine.predict(problem.X) != problem.y)) for machine in (self.lp, self.usual)]
        what = "features" if problem.is_linear else "support vectors"
        return [
            (name, f"{count} of {len(self.lp.weights)} {what}, {wrong} training errors")
            for name, count, wrong in zip(
                ("linear programme", "usual machine"), self.counts, errors, strict=True
            )
        ]


def compare_sparsity(problem: LPProblem) -> Sparsity:
    """Solve the linear programme and the usual soft margin, and count the weights that each uses."""
    if not isinstance(problem, LPProblem):
        raise InvalidInputError(f"compare_sparsity takes an LPProblem, but got {type(problem).__name__}.")
    return Sparsity(solve(problem), solve(Problem(problem.X, problem.y, problem.kernel, problem.C)))
