"""Nesterov's accelerated gradient (FISTA) on the dual: take the gradient step from a point further on.

    aₖ = Π(z − η∇F(z)),    z ← aₖ + (k − 1)/(k + 2)·(aₖ − aₖ₋₁).

The momentum overshoots, so F ripples. A restart drops it whenever it points uphill.
"""

from collections.abc import Iterator

from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.algorithms.projected_gradient import first_step


def steps(program: QP, *, step_size: float | None = None, restart: bool = False) -> Iterator[Point]:
    """η is `step_size`, by default 1/L. `restart` is O'Donoghue and Candès's gradient test."""
    eta, k = first_step(program, step_size), 0
    a = z = program.start
    yield Point(a)
    while True:
        previous, a = a, program.project(z - eta * program.gradient(z))
        k = 1 if restart and (z - a) @ (a - previous) > 0 else k + 1
        z = a + (k - 1) / (k + 2) * (a - previous)
        yield Point(a, details={"step_size": eta, "momentum": (k - 1) / (k + 2)})
