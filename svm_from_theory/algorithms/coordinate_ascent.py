"""Dual coordinate ascent (Hsieh et al., as in LIBLINEAR): the best value of one multiplier at a time.

    αᵢ ← clip(αᵢ + (1 − yᵢf(xᵢ))/Qᵢᵢ, 0, C).

Keeping w = Σαᵢyᵢxᵢ up to date makes an update cost one row of X.
"""

from collections.abc import Iterator

import numpy as np

from svm_from_theory._arrays import as_count
from svm_from_theory.algorithms.pegasos import visits
from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.errors import InvalidInputError


def steps(program: QP, *, seed: int = 0, order: str = "random", every: int | None = None) -> Iterator[Point]:
    """A step is `every` updates, by default N. `order` is "random", "shuffled" or "cyclic"."""
    if len(program.A):
        raise InvalidInputError(
            f"No multiplier can move alone and keep {program.dual.sums[0].condition}. That equality comes "
            'from the free bias: use Problem(..., bias="penalised") or bias="none", or the pairs of "smo".'
        )
    n, linear = program.n, program.problem.is_linear
    every = n if every is None else as_count(every, "every")
    rows, curvatures = program.Z if linear else program.G, program.radii**2
    a, w = np.zeros(n), np.zeros(rows.shape[1])  # With a kernel, w holds the scores Qa.
    draws = visits(n, order, seed)
    yield Point(a.copy())
    for t, i in enumerate(draws, start=1):
        slope = -program.p[i] - (rows[i] @ w if linear else w[i])
        new = min(max(a[i] + slope / curvatures[i], 0), program.U[i]) if curvatures[i] else program.U[i]
        if new != a[i]:
            w += (new - a[i]) * rows[i]
            a[i] = new
        if t % every == 0:
            yield Point(a.copy(), passes=every / n, details={"updates": t})
