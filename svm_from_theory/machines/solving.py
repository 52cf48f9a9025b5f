"""`solve` for the relatives: find a start, finish it with the fast solver, and verify the answer."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from svm_from_theory._arrays import Vector, as_number
from svm_from_theory._limits import MAX_CUBIC_POINTS
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.kernels.psd import double_centred, gram_factor
from svm_from_theory.kkt.concavity import untested_doubt
from svm_from_theory.machines.base import QuadraticProblem, QuadraticSolution
from svm_from_theory.machines.conditions import allowance, judge
from svm_from_theory.solvers.dispatch import ACCEPTED_ROUNDING, solve
from svm_from_theory.solvers.formulation import require_cvxpy_size

_OPTIONS = ("cache_mb", "max_iterations", "progress")
# Up to this many points it is cheap to go on well past the default tolerance, by this factor.
_SMALL, _EXTRA = 600, 1e-4
# The tolerance can depend on the answer (ν's margin ρ), so it is tightened in rounds.
_ROUNDS = 8
# What is left of cvxpy's answer within this share of a bound is put on the bound.
_NEARLY_ACTIVE = 1e-7


def require_method(
    problem: Any, method: Any, options: dict[str, Any], methods: tuple[str, ...], known: tuple[str, ...]
) -> None:
    """Refuse a method or an option that this kind of machine does not have."""
    if not isinstance(method, str) or method not in methods:
        raise InvalidInputError(
            f"{type(problem).__name__} has no method {method!a}. Choose one of {', '.join(methods)}."
        )
    if unknown := sorted(set(options) - set(known)):
        raise InvalidInputError(
            f'method="{method}" has no option {unknown[0]!a}. Its options are: {", ".join(known) or "none"}. '
            f"The kernel and the machine's parameters belong to the {type(problem).__name__}."
        )


@solve.register
def _(problem: QuadraticProblem, method: str = "auto", tol: float | None = None, **options: Any) -> Any:
    require_method(problem, method, options, ("auto", "primal", "dual", "fast"), _OPTIONS)
    tol = None if tol is None else as_number(tol, "tol", above=0)
    if method in ("primal", "dual"):
        require_cvxpy_size(problem, dense=method == "dual")  # type: ignore[arg-type]
    problem._require_convex()
    answer, cause = None, "cvxpy found no answer"
    for name, start, steps in _starts(problem, method, options.pop("max_iterations", None)):
        answer = _finish(problem, start, name, tol, steps, **options)
        answer._require_informative()
        certificate = judge(answer, allowance(answer, tol))
        status = "optimal" if certificate.verdict == "optimal" else "within_rounding"
        if certificate.verdict == "undecidable":
            certificate = judge(answer, ACCEPTED_ROUNDING * max(answer._unit, 1e-280))
        if certificate.verdict == "optimal":
            verified = copy.copy(answer)  # A copy keeps the decision values that were just computed.
            vars(verified).update(
                status="kkt_point" if untested_doubt(problem.kernel, problem.X) else status, tol=tol
            )
            return verified
        worst = max(certificate.residuals.values(), key=lambda r: (r.value + r.rounding) / r.tolerance)
        cause = f"'{worst.condition}' is off by {worst}"
    if answer is not None:
        vars(answer)["status"] = "not_converged"
    remedy = "raise nu" if hasattr(problem, "nu") else "lower C"
    raise NotConvergedError(
        f'method="{method}" could not prove an optimum: {cause}. Standardise the features, {remedy}, '
        "or raise tol or max_iterations.",
        answer,
    )


def _starts(
    problem: QuadraticProblem, method: str, steps: int | None
) -> Iterator[tuple[str, Vector, int | None]]:
    """The ways to try in turn: a method's name, its feasible start, and the pair steps that may follow."""
    feasible, n = problem._feasible, len(problem)
    cold = feasible.repaired(np.zeros(len(feasible.signs)))
    narrow = problem.is_linear and n <= 20_000 and n * problem.X.shape[1] ** 2 <= 2e8
    if method == "fast" or (
        method == "auto" and (steps is not None or not (narrow or n <= MAX_CUBIC_POINTS))
    ):
        yield "fast", cold, steps
        return
    # Pair steps crawl on a Gram matrix of low rank with a large C. An interior-point method does not.
    patience = 20_000 + n * (10 if narrow else 100)
    if method == "auto":
        yield "fast", cold, patience
    form = "dual" if method == "dual" else "primal"
    with suppress(NotConvergedError):
        yield form, feasible.repaired(_reference(problem, form), _NEARLY_ACTIVE), steps or 5 * patience


def _reference(problem: QuadraticProblem, form: str) -> Vector:
    """cvxpy's multipliers, from a centred and scaled copy of the problem on which Clarabel is reliable."""
    if problem.is_linear:
        Phi = problem.X - problem.X.mean(axis=0) * problem._ignores_shifts
    elif problem._ignores_shifts:
        Phi = gram_factor(double_centred(problem.kernel._shifted_gram(problem.X)))
    else:
        Phi = gram_factor(problem.gram)
    scaled, factor = problem._rescaled(Phi, float(np.linalg.norm(Phi, axis=1).max()) or 1.0)
    answer: Any = (scaled.dual() if form == "dual" else scaled.primal()).solve()
    return factor * answer._multipliers


def _finish(
    problem: QuadraticProblem,
    start: Vector,
    method: str,
    tol: float | None,
    steps: int | None,
    *,
    cache_mb: float | None = None,
    progress: bool | None = None,
) -> QuadraticSolution:
    """Pair steps from `start` until the tolerance holds, or no longer comes closer."""
    from svm_from_theory.solvers.fast.driver import CACHE_MB, Workspace, solve_together

    X = problem.X - problem.X.mean(axis=0) if problem.is_linear and problem._ignores_shifts else problem.X
    space = Workspace(problem.kernel, X, CACHE_MB if cache_mb is None else cache_mb)
    solution, taken, violation = problem._solution(start, method=method, iterations=0), 0, np.inf
    for _ in range(_ROUNDS):
        goal = allowance(solution, tol) * (0.9 if tol else 0.5)
        if len(problem) <= _SMALL:
            goal = min(goal, _EXTRA * allowance(solution, None))
        goal = max(goal, float(np.median(solution._rounding)))
        if violation <= goal or (steps is not None and taken >= steps):
            break
        programme = problem._programme(X, problem._feasible.repaired(solution._multipliers))
        # Aiming a little lower spares another round when the answer moves the tolerance.
        [answer] = solve_together(
            [programme],
            [0.9 * goal],
            space,
            max_iterations=None if steps is None else steps - taken,
            progress=progress,
        )
        taken, violation = taken + answer.iterations, answer.violation
        solution = problem._solution(problem._feasible.repaired(answer.a), method=method, iterations=taken)
        if violation > goal:
            break
    return solution
