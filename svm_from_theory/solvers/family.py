"""Many two-class problems at once. Those on the same points share kernel rows, and each is verified."""

from collections.abc import Iterator, Sequence
from typing import Any

from svm_from_theory._arrays import as_number
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers.dispatch import _SMALL, _require_known_options, _target, solve
from svm_from_theory.solvers.preconditions import require_solvable


def solve_family(
    problems: Sequence[Problem],
    method: str,
    tol: float | None,
    starts: Sequence[Solution] | None,
    options: dict[str, Any],
) -> Iterator[Solution]:
    """What `solve` returns for each problem in turn. They all have one kernel."""
    first = problems[0]
    is_fast = method == "fast" or (method == "auto" and len(first) > _SMALL)
    # A hard margin is tested for separability first, which only `solve` does.
    if is_fast and not first.is_hard and all(problem.X is first.X for problem in problems):
        from svm_from_theory.solvers.fast.classify import approach

        tol = None if tol is None else as_number(tol, "tol", above=0)
        _require_known_options(method, options)
        require_solvable(first)
        for problem in problems:
            vars(problem)["_radii"] = first._radii
        starts = approach(problems, [_target(problem, tol) for problem in problems], starts, **options)
    for k, problem in enumerate(problems):
        start = {} if starts is None else {"warm_start": starts[k]}
        solution = solve(problem, method, tol, **options, **start)
        yield solution.solution if method == "exact" else solution
