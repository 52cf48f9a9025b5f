"""Steps in α. All must keep the constraints, and each method has a rule of its own besides."""

from collections.abc import Iterator

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.crosscheck.solvers.steps.fault import Fault
from svm_from_theory.crosscheck.solvers.steps.pairs import Pair
from svm_from_theory.problem import Problem

METHODS = ("smo", "coordinate_ascent", "projected_gradient", "dual")


def method_of(problem: Problem, alphas: Matrix) -> str:
    """The method that most of the steps look like."""
    moved = np.count_nonzero(np.diff(alphas, axis=0), axis=1)
    moved = moved[moved > 0]
    if len(moved) < 3 or np.median(moved) <= 2:
        if problem.bias == "free":
            return "smo"
        return "coordinate_ascent" if np.all(moved == 1) else "dual"
    return "dual"


def faults(
    problem: Problem, alphas: Matrix, method: str, tol: float, rounding: float = 0.0, least: float = 0.0
) -> Iterator[Fault]:
    """Every wrong step. An error may be `tol` of the largest multiplier, and `least` besides."""
    before = np.zeros(len(problem)) if np.count_nonzero(alphas[0]) <= 2 and method == "smo" else None
    for k, after in enumerate(alphas):
        if before is not None and np.array_equal(before, after):
            continue
        # Short numbers such as 0.5 are exact, unless the rounding is small beside them.
        size = float(np.abs(after).max() if before is None else np.abs([before, after]).max())
        radius = rounding if rounding <= size / 10 else 0.0
        slack = tol * size + 2 * radius + least
        if before is not None and np.abs(after - before).max() <= least:
            before = after
            continue
        found = _infeasible(problem, k, before, after, slack, radius, method)
        if method == "smo" and before is not None:
            found = _of_pair(problem, k, before, after, slack, radius, found)
        elif found is None and before is not None and method != "dual":
            rule = _of_coordinate if method == "coordinate_ascent" else _of_projection
            found = rule(problem, k, before, after, slack)
        if found is not None:
            yield found
        before = after


def _infeasible(
    problem: Problem, k: int, before: Vector | None, after: Vector, slack: float, radius: float, method: str
) -> Fault | None:
    y, C = problem.y, problem.upper
    i = int(np.argmax(np.maximum(-after, after - C)))
    is_unbalanced_start = before is None and problem.bias == "free" and abs(y @ after) > slack * len(y)
    if (after[i] < -slack or after[i] > C[i] + slack) and not (is_unbalanced_start and method == "smo"):
        side = "below 0" if after[i] < 0 else f"above C = {C[i]:.6g}"
        cause = "Clip the step to [L, H], which keeps both multipliers in the box. L and H depend on whether "
        cause = (
            cause + "the two labels agree." if method == "smo" else "Clip alpha to [0, C] after each step."
        )
        return Fault(k, "box", f"alpha[{i}] = {after[i]:.6g} is {side}.", cause)
    change = after if before is None else after - before
    if problem.bias != "free" or abs(y @ change) <= slack + radius * np.count_nonzero(change):
        return None
    if before is None:
        reason = f"the start has sum(alpha * y) = {y @ after:.6g}, not 0."
        return Fault(
            k, "equality", reason, "Start from alpha = 0.", name="infeasible_start" * (method == "smo")
        )
    cause = "After clipping alpha_j, set alpha_i += y_i y_j (old alpha_j - new alpha_j)."
    cause = cause if method == "smo" else "Project on the box and on sum(alpha * y) = 0 together."
    return Fault(k, "equality", f"it changes sum(alpha * y) by {y @ change:.6g}.", cause)


def _of_pair(
    problem: Problem, k: int, before: Vector, after: Vector, slack: float, radius: float, found: Fault | None
) -> Fault | None:
    change = after - before
    moved = np.flatnonzero(change if np.count_nonzero(change) <= 2 else np.abs(change) > slack)
    if len(moved) > 2 and found is None:
        cause = "Record alpha after every pair, not every pass."
        return Fault(k, "not_a_pair", f"{len(moved)} multipliers change at once.", cause)
    if len(moved) != 2:
        return found
    pair = Pair(problem, before, int(moved[0]), int(moved[1]))
    if found is None:
        taken = float(problem.y[pair.i] * change[pair.i])
        # Rounding α blurs the slope, and so the best step.
        blur = radius * float(np.abs(pair.difference) @ (before != 0)) + 1e-9 * (1 + abs(pair.slope))
        low, high = sorted(pair.step_for(pair.slope + sign * blur) for sign in (-1, 1))
        if low - slack <= taken <= high + slack:
            return None
        gain = pair.slope * taken - pair.curvature * taken**2 / 2
        if (pair.slope - pair.curvature * pair.best / 2) * pair.best - gain <= 1e-12 * after.sum():
            return None  # Along a flat line every step is the best.
        values = ", ".join(f"{value:.6g}" for value in after[moved])
        found = Fault(k, "not_pair_optimum", f"({values}) is not the best that this pair can do.")
        found = Fault(k, "dual_lowered", f"it lowers the dual by {-gain:.3g}.") if gain < 0 else found
        found = found._replace(cause=pair.cause(taken, slack))
    return found._replace(pair=(pair.i, pair.j), expected=pair.values(pair.best))


def _of_coordinate(problem: Problem, k: int, before: Vector, after: Vector, slack: float) -> Fault | None:
    """One multiplier may take any step towards its own optimum that does not lower the dual."""
    dual, moved = problem.dual_data, np.flatnonzero(np.abs(after - before) > slack)
    loss = dual.value(after) - dual.value(before)
    if len(moved) == 0 or loss <= slack * np.abs(dual.gradient(before))[moved].sum() + 1e-12:
        return None
    cause = "The slope in alpha_i is 1 - y_i f(x_i), and the best step is that over K_ii."
    return Fault(k, "dual_lowered", f"it lowers the dual by {loss:.3g}.", cause, tuple(moved.tolist()))


def _of_projection(problem: Problem, k: int, before: Vector, after: Vector, slack: float) -> Fault | None:
    """α ← project(α − η∇F). The multipliers that end inside the box give η, and then the rest must follow."""
    dual, free = problem.dual_data, (after > slack) & (after < problem.upper - slack)
    gradient = dual.gradient(before)
    columns = np.column_stack([-gradient, *[problem.y] * (problem.bias == "free")])[free]
    if np.linalg.matrix_rank(columns, tol=1e-6) < columns.shape[1] if free.any() else True:
        return None
    eta = np.linalg.lstsq(columns, (after - before)[free], rcond=None)[0][0]
    expected = dual.project(before - abs(eta) * gradient)
    if np.abs(expected - after).max() <= slack:
        return None
    cause = "The step is alpha + eta (1 - Q alpha), and then the nearest feasible point."
    return Fault(k, "not_gradient_step", "no step size gives it.", cause, expected=tuple(expected.tolist()))
