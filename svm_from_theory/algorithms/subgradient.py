"""The subgradient method on the primal.

    w ← w − ηₜg,    g = w − Σᵢ aᵢyᵢφ(xᵢ),    aᵢ = C inside the margin and 0 beyond it.

A free bias is set to its best value for each w. −g need not point downhill, so P rises and falls.
"""

import itertools
from collections.abc import Callable, Iterator

from svm_from_theory._arrays import as_choice, as_number
from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.errors import InvalidInputError


def steps(program: QP, *, rule: str | None = None, step_size: float | None = None) -> Iterator[Point]:
    """`rule` is "shrinking" (ηₜ = 2/(t + 1), the default), "root" (`step_size`/√t) or "fixed" (`step_size`).

    On the squared hinge this is gradient descent, and the default is the fixed step 1/L.
    """
    eta, Z = schedule(program, rule, step_size)[1], program.Z
    average = program.start  # Of the slopes a. It keeps w = Zᵀ·average, and gives the lower bound.
    w = Z.T @ average
    yield Point(average, w)
    for t in itertools.count(1):
        a, _ = program.reply(Z @ w)
        w = w - eta(t) * (w - Z.T @ a)
        average = average - eta(t) * (average - a)
        yield Point(average, w, details={"step_size": eta(t)})


def schedule(program: QP, rule: str | None, size: float | None) -> tuple[str, Callable[[int], float]]:
    """The rule's name, and ηₜ as a function of t."""
    if program.is_hard:
        raise InvalidInputError(
            "A hard margin's primal is infinite wherever a constraint fails, so it has no subgradient there. "
            'Use a finite C, or "admm" or "projected_gradient".'
        )
    if rule is None:
        rule = "fixed" if size is not None or program.is_smooth else "shrinking"
    if as_choice(rule, "rule", ("shrinking", "root", "fixed")) == "shrinking":
        if size is not None:
            raise InvalidInputError(
                'The rule "shrinking" is 2/(t + 1). For a step_size use "root" or "fixed".'
            )
        return rule, lambda t: 2 / (t + 1)
    usual = 1 / program.L_primal if program.is_smooth else 1 / (1 + program.U @ program.radii**2)
    first = float(usual) if size is None else as_number(size, "step_size", above=0)
    return rule, lambda t: first / t**0.5 if rule == "root" else first
