"""ADMM on the primal, split as ½‖w‖² + loss(ξ) with the constraint ξ = 1 − y∘f.

    (w, b) ← argmin ½‖w‖² + (ρ/2)‖1 − y∘f − ξ + α/ρ‖²     least squares, always with the same matrix
    ξ ← prox of loss/ρ at 1 − y∘f + α/ρ                    each point alone
    α ← α + ρ(1 − y∘f − ξ)

The primal residual is how far the constraint is from holding, and the dual one how far w is from Σαᵢyᵢφ(xᵢ).
"""

from collections.abc import Iterator

import numpy as np

from svm_from_theory._arrays import as_number
from svm_from_theory.algorithms.program import QP, Point


def steps(program: QP, *, rho: float | None = None) -> Iterator[Point]:
    """Any `rho` > 0 converges. A large one closes the primal residual first, and a small one the dual."""
    rho = penalty(program, rho)
    M, m = np.hstack([program.Z, program.A.T]), program.Z.shape[1]
    inverse = np.linalg.inv(program.primal_system(np.full(program.n, rho)))
    linear_term = np.append(np.zeros(m), program.totals)
    xi, a = np.zeros(program.n), np.zeros(program.n)
    yield Point(a, np.zeros(m))
    while True:
        wb = inverse @ (M.T @ (a - rho * (program.p + xi)) - linear_term)
        shortfall = -program.p - M @ wb
        v, previous = shortfall + a / rho, xi
        xi = v - np.clip(v / (1 + rho * program.ridge), 0, program.U / rho)
        a = a + rho * (shortfall - xi)
        details = {
            "primal_residual": float(np.linalg.norm(shortfall - xi)),
            "dual_residual": rho * float(np.linalg.norm(M.T @ (xi - previous))),
            "movement": rho * float(np.sum((shortfall - xi) ** 2 + (xi - previous) ** 2)),
        }
        yield Point(a, wb[:m], details=details)


def penalty(program: QP, rho: float | None) -> float:
    """The caller's ρ, or a guess at the size of a multiplier over the size of a slack."""
    if rho is not None:
        return as_number(rho, "rho", above=0)
    soft = 1 / (float(np.mean(program.radii**2)) or 1.0)
    if not program.is_bounded:
        return float(np.sqrt(soft / program.ridge.mean())) if program.is_smooth else 10 * soft
    slack = np.abs(program.p).mean() or np.abs(program.scores(program.inside)).mean() or 1.0
    price = float(program.U.mean() / slack)
    return min(price, (price * soft) ** 0.5) / 2
