"""The barrier method on the dual: put a wall of logarithms in place of the box, and let it thin.

    a(t) = argmin t·F(a) − Σ log aᵢ − Σ log(Uᵢ − aᵢ)  with  Aa = totals,    t ← μt.

Each a(t) is found by Newton's method from the last. It comes with a feasible primal point, whose slacks are
ξᵢ = 1/(t(Uᵢ − aᵢ)), and their gap is exactly (constraints)/t. The primal's own barrier has the same path.
"""

from collections.abc import Iterator

import numpy as np

from svm_from_theory._arrays import Vector, as_number
from svm_from_theory.algorithms.program import QP, Point

# Newton's decrement λ² has no units. Below the first value a point is central; below the second it is as
# central as rounding allows, once λ² stops falling.
_CENTRAL, _NEARLY_CENTRAL = 1e-18, 1e-4
_MOST_NEWTON_STEPS = 500


def steps(program: QP, *, t: float | None = None, mu: float = 10.0) -> Iterator[Point]:
    """A step is one centring, and its Newton steps are counted as passes. `t` is the first t."""
    t, mu, a = first_t(program, t), as_number(mu, "mu", above=1), program.inside
    yield Point(a)
    while point := centre(program, a, t):
        yield point
        a, t = point.a, mu * t


def centre(program: QP, a: Vector, t: float) -> Point | None:
    """Newton's method with an equality, from `a` to a(t). None if rounding hides the way."""
    U, b, last = program.U, np.zeros(len(program.A)), np.inf
    for count in range(1, _MOST_NEWTON_STEPS):
        gradient = program.gradient(a) + program.A.T @ b
        wall, D = 1 / (U - a) - 1 / a, 1 / a**2 + 1 / (U - a) ** 2
        d, change = program.dual_system(D / t)(-gradient - wall / t)
        b, slope, curvature = b + change, t * gradient @ d, t * d @ program.times_Q(d)
        decrement = curvature + D @ d**2
        if decrement <= _CENTRAL or last / 4 <= decrement <= _NEARLY_CENTRAL:
            # Near U the difference U − a has few digits, so ξ is read from stationarity there.
            surplus = program.gradient(a) + program.A.T @ b
            slacks = np.where(a > U / 2, 1 / (t * a) - surplus, 1 / (t * (U - a))) + program.ridge * a
            return Point(a, None, count, {"t": t, "newton_steps": count, "slacks": slacks}, b, slacks)
        eta, last, shares = 1.0, decrement, np.append(d / a, -d / (U - a))
        while eta * shares.min() <= -1 or (  # Stay inside, and far from the centre fall by enough.
            decrement > 0.01
            and eta * slope + eta**2 * curvature / 2 - np.log1p(eta * shares).sum() > -eta * decrement / 10
        ):
            if (eta := eta / 2) < 1e-30:
                return None
        a = a + eta * d
        if not np.all((a > 0) & (a < U)):
            return None
    return None


def first_t(program: QP, t: float | None) -> float:
    """The caller's t, or one at which F and the wall pull about equally hard at the start."""
    if t is not None:
        return as_number(t, "t", above=0)
    a = program.inside
    return program.n / (float(a @ (np.abs(program.times_Q(a)) + np.abs(program.p))) or 1.0)
