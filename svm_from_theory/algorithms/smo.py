"""SMO on the dual of any machine: the best values of two multipliers, which keep their sum.

    αᵢ ← αᵢ + yᵢδ,    αⱼ ← αⱼ − yⱼδ,    δ = (rᵢ − rⱼ)/(Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ), clipped to the box,

where rᵢ = −yᵢ∇ᵢF is the bias that point i asks for. `solvers.smo` has the classifier's, with Platt's rules.
"""

from collections.abc import Iterator

import numpy as np

from svm_from_theory._arrays import EPS, as_choice
from svm_from_theory.algorithms.program import QP, Point


def steps(program: QP, *, rule: str = "second_order") -> Iterator[Point]:
    """`rule` is "most_violating", "second_order" or "greatest_gain", which tries all N² pairs."""
    as_choice(rule, "rule", ("second_order", "most_violating", "greatest_gain"))
    n, a, gradient = program.n, program.start.copy(), program.gradient(program.start)
    # Without an equality a multiplier can move alone. Its partner is then number n, the unbounded origin.
    s, diagonal = np.append(program.dual.signs, 1), np.append(program.radii**2 + program.ridge, 0)
    groups = [np.append(row != 0, False) for row in program.A] or [np.full(n + 1, True)]

    def column(i: int) -> np.ndarray:
        return np.append(program.column(i), 0) if i < n else np.zeros(n + 1)

    yield Point(a.copy())
    while True:
        r, rooms = np.append(-s[:n] * gradient, 0), (program.U - a, a)
        rise, fall = (np.append(np.where(s[:n] * way > 0, *rooms), np.inf) for way in (1, -1))
        offers = []
        for group in groups:
            rising = np.flatnonzero(group & (rise > 0))
            for i in rising if rule == "greatest_gain" else rising[np.argsort(-r[rising], kind="stable")[:1]]:
                slope = np.maximum(r[i] - r, 0) * (group & (fall > 0))
                curvature = np.maximum(
                    diagonal[i] + diagonal - 2 * s[i] * s * column(i), EPS * diagonal.max()
                )
                delta = np.minimum(slope / np.maximum(curvature, 1e-290), np.minimum(rise[i], fall))
                if rule == "greatest_gain":
                    merit = delta * (slope - delta * curvature / 2)
                else:
                    merit = slope if rule == "most_violating" else slope / np.sqrt(curvature + 1e-290)
                offers.append((merit.max(), int(i), int(merit.argmax()), delta[merit.argmax()]))
        best, i, j, step = max(offers, key=lambda offer: offer[0], default=(0, 0, 0, 0))
        if best <= 0:
            return
        for k, change in ((i, s[i] * step), (j, -s[j] * step)):
            if k < n:
                a[k] = program.U[k] if change >= program.U[k] - a[k] else a[k] + change
                gradient += change * program.column(k)
        # With few features one column of Q already costs a pass. With a Gram matrix it costs 1/N of one.
        passes = (len(offers) + 2) / (2 if program.problem.is_linear else n)
        yield Point(a.copy(), passes=passes, details={"pair": tuple(k for k in (i, j) if k < n)})
