"""Many two-class problems at once. Those on the same points share kernel rows, and each is verified."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy as np

from svm_from_theory._arrays import as_number
from svm_from_theory.errors import NotConvergedError, NotPSDError, NotSeparableError, SVMError
from svm_from_theory.kkt.concavity import require_concave
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers import dispatch
from svm_from_theory.solvers.fast.classify import approach
from svm_from_theory.solvers.fast.progress import progress_bar

_Member = tuple[Problem, Solution | None]


def solve_family(
    problems: Sequence[Problem],
    method: str,
    tol: float | None,
    options: dict[str, Any],
    *,
    starts: Sequence[Solution | None] | None = None,
    fits: int | None = None,
) -> Generator[Solution | SVMError, None, None]:
    """For each problem in turn, its verified solution, or the error that says why it has none.

    All have one kernel, and neighbours that hold the very same `X` are solved together. `fits` is how
    many problems the caller will solve in all.
    """
    tol = None if tol is None else as_number(tol, "tol", above=0)
    if method in dispatch.METHODS:
        dispatch._require_known_options(method, options)
    members = zip(problems, starts or [None] * len(problems), strict=True)
    done = 0
    with progress_bar(options.get("progress"), "Solving") as advance:
        for _, grouped in groupby(members, lambda member: id(member[0].X)):
            group = list(grouped)

            def report(share: float, remark: str = "", done: int = done, size: int = len(group)) -> None:
                advance((done + share * size) / len(problems), remark)

            ready: dict[Problem, Solution | SVMError] = {}
            if method == "fast" or (method == "auto" and len(group[0][0]) * len(group) > dispatch._SMALL):
                ready = _together(group, tol, options | {"fits": fits or len(problems), "progress": report})
            for problem, start in group:
                yield ready.get(problem) or _alone(problem, start, method, tol, options)
            done += len(group)
            report(1)


def _together(
    group: list[_Member], tol: float | None, options: dict[str, Any]
) -> dict[Problem, Solution | SVMError]:
    """What the fast solver can settle. The rest, and hard margins, are left to `solve` and its witnesses."""
    soft = [(problem, start) for problem, start in group if np.isfinite(problem.C).all()]
    if not soft:
        return {}
    problems, starts = zip(*soft, strict=True)
    try:
        require_concave(problems[0].kernel, problems[0].X)
    except NotPSDError as error:
        return dict.fromkeys(problems, error)
    for problem in problems:
        vars(problem)["_radii"] = problems[0]._radii
    targets = [dispatch._target(problem, tol) for problem in problems]
    ready: dict[Problem, Solution | SVMError] = {}
    for answer in approach(problems, targets, starts, **options):
        finished = dispatch._finished(answer, tol is None and len(answer.problem) <= dispatch._POLISHED)
        if answer.status == "converged":
            with suppress(NotConvergedError):
                ready[answer.problem] = dispatch._first_verified(finished, answer.problem, "fast", tol)
    return ready


def _alone(
    problem: Problem, start: Solution | None, method: str, tol: float | None, options: dict[str, Any]
) -> Solution | SVMError:
    if method in ("auto", "fast"):
        options = options | {"progress": False}
    try:
        solution = dispatch.solve(problem, method, tol, **options, **({"warm_start": start} if start else {}))
        return solution.solution if method == "exact" else solution
    except (NotConvergedError, NotPSDError, NotSeparableError) as error:
        return error
