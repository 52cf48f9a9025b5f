"""`solve`: choose a method, run it, and verify its answer before anyone sees it."""

import copy
import inspect
from collections.abc import Callable, Iterator
from functools import singledispatch
from typing import Any

import numpy as np

from svm_from_theory._arrays import as_number
from svm_from_theory._limits import MAX_CUBIC_POINTS
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.kkt.certificate import TIGHT_TOL, Certificate
from svm_from_theory.kkt.classifier import judge
from svm_from_theory.kkt.concavity import require_concave, untested_doubt
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers.formulation import require_cvxpy_size
from svm_from_theory.solvers.polish import polish
from svm_from_theory.solvers.preconditions import require_separable
from svm_from_theory.solvers.scaling import reference_answers
from svm_from_theory.solvers.smo import solve_smo

METHODS = ("auto", "primal", "dual", "smo", "fast", "exact")
# Where rounding hides whether the tolerance is met, an answer is returned only if it is proved to this.
ACCEPTED_ROUNDING = 1e-4
# Up to this many points, a short SMO run finished on its active set beats loading a larger solver.
_SMALL, _SMALL_LINEAR = 300, 1_000
# Up to this many points, the fast solver's answer is polished unless a tolerance was asked for.
_POLISHED = 600

_Attempt = Callable[[Problem, float | None, dict[str, Any]], Iterator[Solution]]


@singledispatch
def solve(problem: Any, method: str = "auto", tol: float | None = None, **options: Any) -> Any:
    """Solve `problem` and return a verified solution, or raise an error that says why not.

    `method` is "primal" or "dual" (cvxpy), "smo" (the readable one), "fast", "exact" (fractions) or
    "auto". `tol` is the largest violation allowed to any pair, as in LIBSVM; by default the answer
    is good enough for `certify` at its tightest. `options` go to the method: "smo" takes `rule`,
    `seed` and `max_steps`, and "fast" takes `cache_mb`, `warm_start`, `progress` and `max_iterations`.
    "exact" returns an `ExactSolution`, which has the same names with fractions for values.

    >>> solution = solve(Problem([[0, 0], [3, 4]], [-1, 1]))
    >>> round(solution.margin, 9), solution.support.tolist()
    (2.5, [0, 1])
    """
    raise InvalidInputError(
        f"solve takes a problem, but got {type(problem).__name__}. Write solve(Problem(X, y, C=1.0))."
    )


@solve.register
def _(problem: Problem, method: str = "auto", tol: float | None = None, **options: Any) -> Any:
    if not isinstance(method, str) or method not in METHODS:
        raise InvalidInputError(f"Unknown method {method!r}. Choose one of {', '.join(METHODS)}.")
    tol = None if tol is None else as_number(tol, "tol", above=0)
    _require_known_options(method, options)
    if method == "exact":  # Proved in fractions, with its own witnesses.
        from svm_from_theory.solvers.exact import solve_exact

        return solve_exact(problem)
    if method in ("primal", "dual"):
        require_cvxpy_size(problem, dense=method == "dual")
    if method == "smo":
        problem.kernel._require_dense(problem.X, problem.X)
    require_concave(problem.kernel, problem.X)
    require_separable(problem)

    failure: NotConvergedError | None = None
    for attempt in _automatic(problem, options) if method == "auto" else [_NAMED[method]]:
        try:
            return _first_verified(attempt(problem, tol, options), problem, method, tol)
        except NotConvergedError as error:
            failure = error
            last = error.solution
            require_separable(problem, last.alpha if isinstance(last, Solution) else np.zeros(len(problem)))
    assert failure is not None
    raise failure


def _require_known_options(method: str, options: dict[str, Any]) -> None:
    if not options:
        return
    known: list[str] = []
    if method in ("smo", "fast", "auto"):
        from svm_from_theory.solvers.fast import solve_fast

        known = list(inspect.signature(solve_smo if method == "smo" else solve_fast).parameters)[2:]
    if unknown := sorted(set(options) - set(known)):
        raise InvalidInputError(
            f'method="{method}" has no option {unknown[0]!r}. Its options are: {", ".join(known) or "none"}. '
            "The kernel and C belong to the Problem."
        )


def _automatic(problem: Problem, options: dict[str, Any]) -> list[_Attempt]:
    n = len(problem)
    # With a linear kernel and few features, cvxpy stays affordable on many points.
    narrow = problem.is_linear and n <= 20_000 and n * problem.X.shape[1] ** 2 <= 2e8
    if options.get("max_iterations") is not None:
        return [_fast]
    cold = options.get("warm_start") is None
    if n <= (_SMALL_LINEAR if narrow else _SMALL) and cold:
        return [_short_smo, _primal]
    return [_fast, _primal] if narrow or n <= MAX_CUBIC_POINTS else [_fast]


def _target(problem: Problem, tol: float | None) -> float:
    """Where an iterative solver stops: a little inside what will be verified."""
    return TIGHT_TOL * problem._reach / 2 if tol is None else 0.99 * tol


def _finished(answer: Solution, polished: bool) -> Iterator[Solution]:
    if polished:
        yield polish(answer)
    if answer.problem.is_linear and answer.primal_w is None:  # Stored, w stays consistent with the bias.
        answer = Solution(
            answer.problem,
            answer.alpha,
            primal_w=answer.w,
            method=answer.method,
            iterations=answer.iterations,
        )
    yield answer


def _primal(problem: Problem, tol: float | None, options: dict[str, Any]) -> Iterator[Solution]:
    return map(polish, reference_answers(problem, "primal"))


def _dual(problem: Problem, tol: float | None, options: dict[str, Any]) -> Iterator[Solution]:
    return map(polish, reference_answers(problem, "dual"))


def _smo(problem: Problem, tol: float | None, options: dict[str, Any]) -> Iterator[Solution]:
    answer = solve_smo(problem, _target(problem, tol), **options)
    return _finished(answer, tol is None and len(problem) <= MAX_CUBIC_POINTS)


def _fast(problem: Problem, tol: float | None, options: dict[str, Any]) -> Iterator[Solution]:
    from svm_from_theory.solvers.fast import solve_fast

    try:
        answer = solve_fast(problem, _target(problem, tol), **options)
    except NotConvergedError as error:
        # Where rounding in α stalls the solver, polishing can still finish, because it solves for w itself.
        if problem.is_linear and np.isfinite(problem.C).all() and options.get("max_iterations") is None:
            yield polish(error.solution)
        raise
    yield from _finished(answer, tol is None and len(problem) <= _POLISHED)


def _short_smo(problem: Problem, tol: float | None, options: dict[str, Any]) -> Iterator[Solution]:
    """SMO only has to come close: the active set does the rest, at any C."""
    try:
        answer = solve_smo(problem, 1e-3 * problem._reach, max_steps=3 * len(problem))
    except NotConvergedError as error:
        if error.solution is None:
            raise
        answer = error.solution
    yield polish(answer)


_NAMED: dict[str, _Attempt] = {"primal": _primal, "dual": _dual, "smo": _smo, "fast": _fast}


def _first_verified(
    answers: Iterator[Solution], problem: Problem, method: str, tol: float | None
) -> Solution:
    answer, cause = None, "cvxpy found no answer"
    for answer in answers:
        certificate = judge(answer, tol)
        if certificate.verdict == "optimal" or _proved_to(certificate) <= max(ACCEPTED_ROUNDING, tol or 0):
            status = "optimal" if certificate.verdict == "optimal" else "within_rounding"
            verified = copy.copy(answer)  # A copy keeps the decision values that were just computed.
            doubtful = untested_doubt(problem.kernel, problem.X)
            vars(verified).update(status="kkt_point" if doubtful else status, tol=tol)
            return verified
        worst = max(certificate.residuals.values(), key=lambda r: (r.value + r.rounding) / r.tolerance)
        cause = f"its answer has a residual of {worst.value:.1e} in '{worst.condition}'"
        cause += f", with a rounding error of {worst.rounding:.1e}"
    other = 'method="primal", ' if method not in ("auto", "primal") else ""
    raise NotConvergedError(
        f'method="{method}" could not prove an optimum: {cause}. The problem is too badly conditioned '
        f"for it (a very large C, a thin margin, or features of extreme size). Use {other}a smaller C or "
        'standardised features; method="exact" answers small rational problems in fractions.',
        answer,
    )


def _proved_to(certificate: Certificate) -> float:
    """The largest residual that rounding leaves possible, or ∞ if a condition clearly fails."""
    if certificate.verdict == "not_optimal":
        return np.inf
    return max(r.value + r.rounding for r in certificate.residuals.values())
