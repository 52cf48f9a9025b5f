"""One step of any method, with the bracket on the optimum that it proves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

import numpy as np

from svm_from_theory._arrays import EPS, ROUNDING, Vector, read_only
from svm_from_theory.algorithms.program import QP, Point


@dataclass(frozen=True, eq=False, repr=False)
class Iterate:
    """Where a method stands after `step` steps: `dual` ≤ the optimum ≤ `primal`.

    `dual` is the value of the feasible multipliers `alpha`: the method's own or, if it works on the primal,
    the nearest feasible ones to its estimate. For regression they are α and then α*.

    `primal` is the value of a feasible point with this `w` and `bias`. With a kernel `w` is None, and
    f(x) = Σ cᵢk(xᵢ, x) + b has these `coefficients`. The bias is the best one for w, unless the method has
    its own. At a hard margin (w, b) is scaled to meet the constraints; if it cannot be, `primal` is ∞.

    `passes` counts visits to all the data: a gradient, a sweep or a Newton system is one. `seconds` is the
    method's own time, less the bracket's. `details` holds what is particular to it, like a barrier's t.
    """

    step: int
    alpha: Vector
    w: Vector | None
    bias: float
    primal: float
    dual: float
    coefficients: Vector | None = None
    passes: float = math.nan
    seconds: float = math.nan
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def gap(self) -> float:
        """primal − dual. Neither side is further than this from the optimum."""
        return max(self.primal - self.dual, 0.0)

    @property
    def relative_gap(self) -> float:
        """The gap as a share of the larger of the two values."""
        size = max(abs(self.primal), abs(self.dual))
        return self.gap / size if 0 < size < math.inf else self.gap

    def __repr__(self) -> str:
        return f"<Iterate {self.step}: {self.dual:.8g} <= optimum <= {self.primal:.8g}, gap {self.gap:.2g}>"


def bracket(program: QP, point: Point, step: int, **work: float) -> Iterate:
    """Evaluate both sides afresh at a method's point. No value comes from the method."""
    alpha, linear = _feasible(program, point.a), program.problem.is_linear
    scores, squared_norm, doubt = _of_multipliers(program, alpha)
    dual = 0.0 - program.p @ alpha - (squared_norm + program.ridge @ alpha**2) / 2 - doubt

    if linear:
        weights = program.Z.T @ point.a if point.w is None else point.w
        scores, squared_norm = program.Z @ weights, float(weights @ weights)
    else:
        weights = point.a if point.w is None else program.Z @ (point.w / np.sum(program.Z**2, axis=0))
        if not np.array_equal(weights, alpha):
            scores, squared_norm, doubt = _of_multipliers(program, weights)
    primal, b, scale = _primal(program, scores, squared_norm, point)
    w, coefficients, bias = _machine(program, scale * weights, scale * b)
    primal += 2 * doubt * scale**2
    details = MappingProxyType(point.details or {})
    return Iterate(
        step, read_only(alpha), w, bias, float(primal), float(dual), coefficients, details=details, **work
    )


def _feasible(program: QP, a: Vector) -> Vector:
    def is_feasible(a: Vector) -> bool:
        balanced = np.abs(program.A @ a - program.totals) <= ROUNDING * np.abs(a).sum()
        return bool(balanced.all() and np.all((a >= 0) & (a <= program.U)))

    if is_feasible(a):
        return a.copy()
    a = program.project(a)
    return a if is_feasible(a) else program.dual.repaired(a)


def _of_multipliers(program: QP, a: Vector) -> tuple[Vector, float, float]:
    """Zw and ‖w‖² for w = Zᵀa, and how far rounding in a Gram matrix can have moved the latter."""
    if program.problem.is_linear:
        w = program.Z.T @ a
        return program.Z @ w, float(w @ w), 0.0
    scores = program.scores(a)
    return scores, float(a @ scores), EPS * float(np.abs(a) @ program.radii) ** 2


def _primal(program: QP, scores: Vector, squared_norm: float, point: Point) -> tuple[float, Vector, float]:
    """P at this w, its offsets, and the factor by which both were scaled to meet the hard constraints."""
    U, hard = program.U, np.isinf(program.U) & (program.ridge == 0)
    if point.b is not None:
        b = point.b
    elif hard.all():  # Halfway between the two classes' nearest points.
        b = np.array([(scores[row < 0].min() - scores[row > 0].min()) / 2 for row in program.A])
    elif hard.any():
        b = program.vertex(scores + program.p, np.where(hard, 2 * U[~hard].sum(), U))[1]
    else:
        b = program.reply(scores)[1]
    margins, scale = scores + program.A.T @ b, 1.0
    if hard.any():
        least = margins[hard].min()
        if least <= 0:
            return math.inf, b, 1.0
        scale = 1 / least if least < 1 or (hard.all() and point.slacks is None) else 1.0
    xi = np.maximum(-program.p - scale * margins, 0)
    xi = xi if point.slacks is None else np.maximum(xi, point.slacks)
    loss = xi @ (xi / program.ridge) / 2 if program.is_smooth else U[~hard] @ xi[~hard]
    return scale**2 * squared_norm / 2 + loss + program.totals @ b, b, scale


def _machine(program: QP, weights: Vector, b: Vector) -> tuple[Vector | None, Vector | None, float]:
    """w or the coefficients, and the bias, for the points as they were given: not centred, and not signed."""
    problem, dual = program.problem, program.dual
    bias = float(b.mean()) + program.shift if len(b) else 0.0
    if problem.is_linear:
        w, tied = (weights[:-1], weights[-1]) if dual.constant else (weights, 0.0)
        return read_only(w.copy()), None, float(bias + tied - program.means @ w)
    c = dual.coefficients(weights)
    c = c - c.mean() * program.centred
    return None, read_only(c), float(bias + dual.constant * c.sum() - program.means @ c)
