"""The methods of `solve`: which to try, and the unverified answers that each gives."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svm_from_theory._limits import MAX_CUBIC_POINTS
from svm_from_theory._numerics.features import has_coordinates
from svm_from_theory._numerics.points import is_sparse
from svm_from_theory._numerics.scale import Scale
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solution.base import multipliers_of, recorded
from svm_from_theory.solvers.by_algorithm import algorithm_answers, algorithm_names, is_algorithm
from svm_from_theory.solvers.fast import approach, solve_fast
from svm_from_theory.solvers.formulation import MAX_PRIMAL_ENTRIES, require_cvxpy_size
from svm_from_theory.solvers.linear import linear_answers, suits
from svm_from_theory.solvers.polish import polish
from svm_from_theory.solvers.scaling import reference_answers
from svm_from_theory.solvers.smo import solve_smo

# Up to this many points, a short SMO run finished on its active set beats loading a larger solver.
SMALL, _SMALL_LINEAR = 300, 1_000
# Up to this many points it is cheap to go well past the tolerance: by polishing, or by this factor.
_POLISHED, _EXTRA = 600, 1e-4
_FAST_OPTIONS = ("cache_mb", "progress", "max_iterations")


def answers(problem: Any, name: str, tol: float | None, options: dict[str, Any], asked: str) -> Iterator[Any]:
    """What the method `name` finds, the most promising first. `asked` is the method that the caller chose."""
    if name == "linear":
        yield from _through_w(problem, tol, options)
    elif is_algorithm(problem, name):
        yield from algorithm_answers(problem, name, tol, **options)
    elif not isinstance(problem, Problem):
        yield from _of_a_relative(problem, name, tol, asked, **options)
    elif name in ("primal", "dual"):
        yield from map(polish, reference_answers(problem, name))
    elif name == "smo":
        yield from polished(solve_smo(problem, target(problem, tol), **options), tol, MAX_CUBIC_POINTS)
    elif name == "short smo":  # SMO only has to come close: the active set does the rest, at any C.
        try:
            answer = solve_smo(problem, 1e-3 * problem.scale.reach, max_steps=3 * len(problem))
        except NotConvergedError as error:
            if (answer := error.solution) is None:
                raise
        yield polish(answer)
    else:
        try:
            yield from polished(solve_fast(problem, target(problem, tol), **options), tol)
        except NotConvergedError as error:
            # Where rounding in α stalls the solver, polishing can still finish: it solves for w itself.
            is_limited = options.get("max_iterations") is not None
            if _can_polish_w(problem) and np.isfinite(problem.C).all() and not is_limited:
                yield polish(error.solution)
            raise


def plan(problem: Any, method: str, options: dict[str, Any]) -> list[str]:
    """The methods to try, in order."""
    if method != "auto":
        return [method]
    if not problem.is_quadratic:
        return ["primal", "dual"]
    if options.get("max_iterations") is not None:
        return ["fast"]
    if suits(problem):
        return ["linear", "fast", *["primal"] * _has_fallback(problem)]
    if not _has_fallback(problem):
        return ["fast"]
    is_small = len(problem) <= (_SMALL_LINEAR if _is_narrow(problem) else SMALL)
    is_cold = options.get("warm_start") is None
    return ["short smo" if is_small and is_cold and "smo" in problem.methods else "fast", "primal"]


def _is_narrow(problem: Any) -> bool:
    """With a linear kernel and few features, cvxpy stays affordable on many points."""
    return problem.is_linear and len(problem) <= 20_000 and len(problem) * problem.X.shape[1] ** 2 <= 2e8


def _can_polish_w(problem: Problem) -> bool:
    """Polishing solves for w with dense points."""
    is_affordable = not is_sparse(problem.X) or problem.X.size <= MAX_PRIMAL_ENTRIES
    return has_coordinates(problem.kernel, problem.X) and is_affordable


def _has_fallback(problem: Any) -> bool:
    return "primal" in problem.methods and (_is_narrow(problem) or len(problem) <= MAX_CUBIC_POINTS)


def target(problem: Problem, tol: float | None) -> float:
    """Where an iterative solver stops: a little inside what will be verified."""
    return problem.scale.allowance(tol) * (0.5 if tol is None else 0.99)


def polished(answer: Solution, tol: float | None, most: int = _POLISHED) -> Iterator[Solution]:
    """The answer finished on its active set, unless a tolerance was asked for, and then as it came."""
    if tol is None and len(answer.problem) <= most:
        yield polish(answer)
    yield answer


def _past_tol(problem: Any, scale: Scale) -> float:
    """On few points an answer looks exact at any `tol`, so that a weight of 2 matches a repeated point."""
    return _EXTRA * scale.allowance(None) if len(problem) <= _POLISHED else np.inf


def _through_w(problem: Any, tol: float | None, options: dict[str, Any]) -> Iterator[Any]:
    """The linear solver's answers. Where rounding stops it short, the active set may still finish."""
    answer, is_limited = None, options.get("max_iterations") is not None
    is_plain = isinstance(problem, Problem) and not is_limited
    extra = np.inf if is_limited else _past_tol(problem, problem.scale)
    for answer in linear_answers(problem, min(0.9 * problem.scale.allowance(tol), extra), **options):
        yield from polished(answer, tol) if is_plain else [answer]
    if answer is not None and is_plain and _can_polish_w(problem):
        yield polish(answer)


def _of_a_relative(
    problem: Any, name: str, tol: float | None, asked: str, max_iterations: int | None = None, **options: Any
) -> Iterator[Any]:
    """Pair steps finish every quadratic machine, from a cold start or from cvxpy's answer."""
    if not problem.is_quadratic:
        yield from problem.scaled_answers(name)
        return

    def goal(solution: Any) -> float:
        claim = solution.claim  # The tolerance can depend on the answer, as ν's margin ρ does.
        aim = min(claim.scale.allowance(tol) * (0.8 if tol else 0.45), _past_tol(problem, claim.scale))
        return max(aim, float(np.median(claim.rounding)))

    # Pair steps crawl on a Gram matrix of low rank with a large C. An interior-point method does not.
    dual, patience = problem.dual_data, 20_000 + len(problem) * (10 if _is_narrow(problem) else 100)
    if name == "fast":
        starts, steps = [dual.start], patience if asked == "auto" and _has_fallback(problem) else None
    else:
        starts, steps = [multipliers_of(answer) for answer in problem.scaled_answers(name)], 5 * patience
    for start in starts:
        steps = steps if max_iterations is None else max_iterations
        [answer] = approach([problem], [goal], [dual.repaired(start)], max_iterations=steps, **options)
        if not np.array_equal(a := dual.repaired(multipliers_of(answer)), multipliers_of(answer)):
            answer = problem.solution_at(a, iterations=answer.iterations)
        yield recorded(answer, method=name)


def require_method(problem: Any, method: Any, options: dict[str, Any]) -> None:
    """Refuse a method or an option that this kind of machine does not have."""
    kind = type(problem).__name__
    methods = problem.methods + ("linear",) * problem.is_quadratic
    if is_algorithm(problem, method):  # It checks its own options.
        return
    if not isinstance(method, str) or method not in methods:
        methods += algorithm_names(problem)
        raise InvalidInputError(
            f"Unknown method: a {kind} has no method {method!a}. Choose one of {', '.join(methods)}."
        )
    known: tuple[str, ...] = _FAST_OPTIONS if problem.is_quadratic else ()
    if isinstance(problem, Problem):
        fast = ("warm_start", *known)
        each = {"smo": ("rule", "seed", "max_steps"), "fast": fast, "linear": fast, "auto": fast}
        known = each.get(method, ())
    if unknown := sorted(set(options) - set(known)):
        raise InvalidInputError(
            f'method="{method}" has no option {unknown[0]!a}. Its options are: {", ".join(known) or "none"}. '
            f"The kernel, C and the machine's other parameters belong to the {kind}."
        )


def require_size(problem: Any, method: str) -> None:
    """Refuse at once a problem that is too large for the method that was asked for."""
    if method in ("primal", "dual"):
        require_cvxpy_size(problem, dense=method == "dual" and problem.is_quadratic)
    if method == "smo":
        problem.kernel.require_dense_gram(problem.X, problem.X)
