"""Frank–Wolfe on the dual: move towards the corner of the feasible set that the gradient likes best.

    v = argmin ∇F(a)ᵀv,    a ← a + η(v − a).

It needs no projection, and ∇F(a)ᵀ(a − v) is the duality gap. Without an upper bound on α there are no
corners. Then it seeks the nearest points of the two classes' convex hulls, and scales their weights into α.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from svm_from_theory._arrays import Vector, as_choice
from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.errors import InvalidInputError


def steps(program: QP, *, rule: str = "exact") -> Iterator[Point]:
    """`rule` is "exact" (the best η in [0, 1]) or "shrinking" (η = 2/(t + 1))."""
    as_choice(rule, "rule", ("exact", "shrinking"))
    hulls = not program.is_bounded
    if hulls and np.isfinite(program.U).any():
        raise InvalidInputError(
            "Frank-Wolfe needs corners, and with C infinite at only some points there are none. "
            'Make every C finite, or use "projected_gradient".'
        )
    a = _hull_corner(program, np.zeros(program.n)) if hulls else program.start
    yield Point(program.start)
    for t in itertools.count(1):
        gradient = program.times_Q(a) if hulls else program.gradient(a)
        d = (_hull_corner(program, gradient) if hulls else program.vertex(gradient, program.U)[0]) - a
        slope, curvature = float(-gradient @ d), float(d @ program.times_Q(d))
        eta = 2 / (t + 1) if rule == "shrinking" else 1.0 if slope >= curvature else max(slope, 0) / curvature
        a = a + eta * d
        # Along the ray through the weights, the dual is highest at a/(aᵀQa).
        scale = (a @ program.times_Q(a) or np.inf) if hulls else 1
        yield Point(a / scale, details={"step_size": float(eta)})


def _hull_corner(program: QP, gradient: Vector) -> Vector:
    """Weight ½ on the best point of each class or, without a free bias, 1 on the best of all."""
    groups = [row * sign > 0 for row in program.A for sign in (1, -1)] or [np.full(program.n, True)]
    corner = np.zeros(program.n)
    corner[[np.where(group, gradient, np.inf).argmin() for group in groups]] = 1 / len(groups)
    return corner
