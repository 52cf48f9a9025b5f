"""Newton's method on the primal with the squared hinge (Mangasarian; Keerthi and DeCoste).

    w ← w + ηd,    Hd = −∇P(w),    H = I + C·Σ φ(xᵢ)φ(xᵢ)ᵀ over the points inside the margin.

P is made of quadratic pieces, one for each set of such points. On the right piece one full step is exact.
"""

from collections.abc import Callable, Iterator

import numpy as np

from svm_from_theory._arrays import Vector, as_choice
from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.errors import InvalidInputError


def steps(program: QP, *, line_search: str = "exact") -> Iterator[Point]:
    """`line_search` is "exact", "backtracking" (halve η until P falls enough) or "none" (η = 1)."""
    if not program.is_smooth:
        raise InvalidInputError(
            "Newton's method needs curvature, and this loss is straight on both sides of a kink. Square it "
            'with machines.TwoNormProblem (--machine two-norm), or use "barrier" or "interior_point".'
        )
    as_choice(line_search, "line_search", ("exact", "backtracking", "none"))
    Z, w, eta = program.Z, np.zeros(program.Z.shape[1]), 0.0
    while True:
        a, _ = program.reply(Z @ w)
        yield Point(a, w, details={"step_size": eta, "inside": int(np.sum(a > 0))})
        gradient = w - Z.T @ a
        H = program.primal_system((a > 0) / program.ridge)
        d = np.linalg.solve(H, np.pad(-gradient, (0, len(H) - len(w))))[: len(w)]  # A free b comes last.
        along = _line(program, w, d.astype(float))
        eta = 1.0 if line_search == "none" else _exact(along) if line_search == "exact" else _armijo(along)
        if np.linalg.norm(eta * d) <= 1e-14 * np.linalg.norm(w):
            return
        w = w + eta * d


_Line = Callable[[float], tuple[float, float]]


def _line(program: QP, w: Vector, d: Vector) -> _Line:
    """η ↦ P(w + ηd) and its derivative."""
    scores, change = program.Z @ w, program.Z @ d

    def along(eta: float) -> tuple[float, float]:
        v, (a, _) = w + eta * d, program.reply(scores + eta * change)
        return float(v @ v + program.ridge @ a**2) / 2, float(v @ d - a @ change)

    return along


def _exact(along: _Line) -> float:
    """Where the derivative crosses zero, by bisection."""
    low, high = 0.0, 1.0
    while along(high)[1] < 0:
        low, high = high, 2 * high
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if along(middle)[1] < 0 else (low, middle)
    return high


def _armijo(along: _Line) -> float:
    (value, slope), eta = along(0), 1.0
    while along(eta)[0] > value + eta * slope / 4 and eta > 1e-16:
        eta /= 2
    return eta
