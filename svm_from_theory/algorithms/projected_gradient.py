"""Projected gradient on the dual: step downhill, then return to the nearest feasible point.

    a ← Π(a − η∇F(a)),    η = 1/L.

Every step lowers F if η < 2/L, where L is the largest curvature.
"""

from collections.abc import Iterator

from svm_from_theory._arrays import as_choice, as_number
from svm_from_theory.algorithms.program import QP, Point


def steps(program: QP, *, step_size: float | None = None, rule: str = "fixed") -> Iterator[Point]:
    """`rule` is "fixed" or "backtracking", which doubles η, then halves it to suit the curvature met."""
    backtracks = as_choice(rule, "rule", ("fixed", "backtracking")) == "backtracking"
    a, eta = program.start, first_step(program, step_size)
    yield Point(a)
    while True:
        gradient, passes = program.gradient(a), 1
        d = program.project(a - eta * gradient) - a
        while backtracks and eta * (d @ program.times_Q(d)) > d @ d:
            eta, passes = eta / 2, passes + 1
            d = program.project(a - eta * gradient) - a
        if not d.any():
            return
        a = a + d
        yield Point(a, passes=passes, details={"step_size": eta})
        eta *= 2 if backtracks else 1


def first_step(program: QP, step_size: float | None) -> float:
    """The caller's η, or 1/L."""
    return 1 / program.L if step_size is None else as_number(step_size, "step_size", above=0)
