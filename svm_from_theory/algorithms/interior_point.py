"""A primal–dual interior-point method: one Newton step on the perturbed KKT conditions for each τ.

    Qa + p + Aᵀb = z − ξ,    Aa = totals,    aᵢzᵢ = τ,    (Uᵢ − aᵢ)ξᵢ = τ,    τ → 0.

ξ holds the primal's slacks, and z what its margin constraints have to spare. With τ = 1/t these equations
define the barrier's a(t), but no point has to be centred. Clarabel, which cvxpy calls, is of this kind.
"""

from collections.abc import Callable, Iterator

import numpy as np

from svm_from_theory._arrays import EPS, Vector, as_choice
from svm_from_theory.algorithms.barrier import centre, first_t
from svm_from_theory.algorithms.program import QP, Point

# The theorem's τ shrinks by 1 − SHORT_STEP/√(constraints) at each step.
SHORT_STEP = 0.3


def steps(program: QP, *, rule: str = "mehrotra") -> Iterator[Point]:
    """`rule` picks τ: "mehrotra" (from a trial step), "long_step" (a tenth of the mean) or "short_step"."""
    as_choice(rule, "rule", ("mehrotra", "long_step", "short_step"))
    n, top, tau = program.n, np.isfinite(program.U), 1 / first_t(program, None)
    start = (rule == "short_step" and centre(program, program.inside, 1 / tau)) or Point(program.inside)
    # x = (a, U − a) is the room in each constraint, and z its multiplier.
    x = np.append(start.a, (program.U - start.a)[top])
    z, b = tau / x, np.zeros(len(program.A)) if start.b is None else start.b
    yield start
    first_mean = tau
    while (mean := float(x @ z) / len(x)) > EPS**2 * first_mean:
        newton = _newton(program, x, z, b)
        if rule == "mehrotra":  # The further a step to τ = 0 could go, the lower τ is set.
            dx, dz, _ = newton(-x * z)
            eta = min(1, _reach(x, dx), _reach(z, dz))
            tau = mean * float((x + eta * dx) @ (z + eta * dz) / (x @ z)) ** 3
            dx, dz, db = newton(tau - x * z - eta * dx * dz)
        else:
            tau = mean / 10 if rule == "long_step" else tau * (1 - SHORT_STEP / len(x) ** 0.5)
            dx, dz, db = newton(tau - x * z)
        eta = min(1, 0.99 * _reach(x, dx), 0.99 * _reach(z, dz))
        x, z, b = x + eta * dx, z + eta * dz, b + eta * db
        yield Point(np.minimum(x[:n], program.U), details={"tau": float(tau), "step_size": eta})


def _newton(program: QP, x: Vector, z: Vector, b: Vector) -> Callable[[Vector], tuple[Vector, ...]]:
    """A function from the wanted change in the products x∘z to Newton's (dx, dz, db)."""
    n, top = program.n, np.isfinite(program.U)

    def fold(v: Vector, sign: int) -> Vector:
        """Each variable's entry for its lower bound, plus `sign` times that for its upper bound."""
        folded = v[:n].copy()
        folded[top] += sign * v[n:]
        return folded

    solve = program.dual_system(fold(z / x, 1))
    residual = program.gradient(x[:n]) + program.A.T @ b - fold(z, -1)

    def direction(wanted: Vector) -> tuple[Vector, ...]:
        d, db = solve(fold(wanted / x, -1) - residual)
        dx = np.append(d, -d[top])
        return dx, (wanted - z * dx) / x, db

    return direction


def _reach(v: Vector, dv: Vector) -> float:
    """The step at which an entry of v first reaches 0."""
    return float(np.min(-v[dv < 0] / dv[dv < 0], initial=np.inf))
