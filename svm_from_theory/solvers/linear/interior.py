"""Mehrotra's interior-point method, for few features: each Newton system has only m + 1 unknowns.

Let v = (w, b), and let row i of A be sᵢ(xᵢ, 1). With multipliers λ for a ≥ 0 and ξ for a ≤ U, solve

    Hv = Aᵀa − t               w = Σ sᵢaᵢxᵢ, and the fixed sums (H is 1 for w and 0 for a free b)
    Av + ridge·a + p = λ − ξ   the margins: λ is a point's surplus, and ξ its slack
    aλ = μ,  (U − a)ξ = μ      complementarity, as μ falls to 0

A multiplier that is plainly bound for 0 or U is put there and leaves the system. So the later steps are
cheap, and the answer has exact zeros. If one of them turns out to be wrong, a run with it follows.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svm_from_theory._arrays import Indices, Mask, Matrix, Points, Vector
from svm_from_theory._numerics.points import weighted_products, with_columns
from svm_from_theory.solution.formulas import bias_interval
from svm_from_theory.solvers.linear.form import Form

# A step goes this share of the way to the boundary.
_SHORT_OF_BOUNDARY = 0.99
# Added to the curvature in a, as a share of ‖x‖². It keeps the system solvable when μ is nearly 0.
_DAMPING = 1e-13
# Once within the tolerance, a run takes this many more steps, which gain about two digits each.
_EXTRA_STEPS = 2
_MAX_STEPS, _STUCK = 150, 1e-12
# A multiplier this near its bound may leave: in the first run, and in those that mend it.
_EAGER, _CAUTIOUS = 2e-2, 1e-7
_RUNS = 6


@dataclass
class _System:
    """The equations for the variables at `places`. The others are on their bounds, and are part of t."""

    places: Indices
    F: Points  # A without its signs.
    s: Vector
    p: Vector
    ridge: Vector
    upper: Vector
    norms: Vector
    H: Vector
    t: Vector

    def without(self, leaving: Mask, a: Vector) -> "_System":
        """The system once the `leaving` variables are fixed at their values in `a`."""
        t, kept = self.t - self.F.T @ (self.s * a * leaving), np.flatnonzero(~leaving)
        each = ("places", "F", "s", "p", "ridge", "upper", "norms")
        return replace(self, t=t, **{name: getattr(self, name)[kept] for name in each})

    def gradient(self, v: Vector, a: Vector) -> Vector:
        return self.s * (self.F @ v) + self.ridge * a + self.p


def interior_point(
    form: Form, tol: float, most: int | None, report: Callable[[float], None]
) -> Iterator[tuple[Vector, Vector, int]]:
    """Multipliers, their w and the Newton steps so far, each time that a run ends near the optimum."""
    dual, (count, m) = form.dual, form.X.shape
    offsets = np.eye(len(form.totals))[form.group] * (1.0 if dual.sums else dual.constant**0.5)
    H = np.append(np.ones(m), np.full(len(form.totals), not dual.sums))
    t = np.append(np.zeros(m), form.totals)
    F = with_columns(form.X, offsets)
    whole = _System(np.arange(count), F, dual.signs, form.p, form.ridge, dual.upper, form.norms, H, t)
    a, chosen, steps = np.zeros(count), np.full(count, True), 0
    for attempt in range(_RUNS):
        chosen |= attempt == _RUNS - 1
        system = whole if chosen.all() else whole.without(~chosen, a)
        allowed = _MAX_STEPS if most is None else min(most - steps, _MAX_STEPS)
        with np.errstate(all="ignore"):
            found, v, taken, error = _run(system, tol, _CAUTIOUS if attempt else _EAGER, allowed, report)
            a[system.places], steps = found, steps + taken
            g = _with_best_offsets(form, a, whole.gradient(v, a))
        wrong = ((a > 0) & (g > tol / 2)) | ((a < dual.upper) & (g < -tol / 2))
        is_last = steps == most or (attempt > 0 and chosen.all())
        if is_last or (error <= tol and not wrong.any()):
            yield form.balanced(a.copy(), offsets[0, 0] * v[m:]), v[:m], steps
            tol /= 100  # The judge wants more.
        if is_last:
            return
        # The next run has the points that were wrong or free, and ever more of those nearest to the margin.
        near = min(count - 1, 4**attempt * (4 * m + 200))
        chosen = wrong | ((a > 0) & (a < dual.upper)) | (chosen & (attempt > 0))
        chosen |= ~(np.abs(g) > np.partition(np.abs(g), near)[near])


def _with_best_offsets(form: Form, a: Vector, g: Vector) -> Vector:
    """The gradient, where a sum has no free multiplier to fix its offset and an interval is left."""
    s, at_zero, at_top = form.dual.signs, a <= 0, a >= form.dual.upper
    for rows in (fixed.members for fixed in form.dual.sums):
        if (at_zero | at_top | ~rows).all():
            g = g + s * rows * np.mean(bias_interval(-s * g, s, at_zero | ~rows, at_top | ~rows))
    return g


def _run(
    system: _System, tol: float, eagerness: float, most: int, report: Callable[[float], None]
) -> tuple[Vector, Vector, int, float]:
    """The best multipliers and v of one run from a cold start, its steps, and their error in f."""
    n, pull, is_weight = len(system.s), float(np.abs(system.p).max()) or 1.0, system.H > 0
    size = float(system.norms.mean() + system.ridge.mean()) or 1.0
    a = np.where(np.isfinite(system.upper), system.upper / 5, pull / size)
    room, surplus, slack = system.upper - a, np.full(n, 2 * pull), 2 * pull * np.isfinite(system.upper)
    v, g, everyone, places = np.zeros(len(system.H)), system.p, a.copy(), np.arange(n)
    best, least, extra = (everyone.copy(), v), np.inf, 0
    for steps in itertools.count(1):
        before, g = g, system.gradient(v, a)
        largest = a.max()
        distance = np.minimum(a, room) / np.minimum(largest, system.upper)
        leaving = (distance < eagerness * np.minimum(np.abs(g) / pull, 1)) & ((g > 0) == (a < room))
        leaving &= (np.abs(g) > 2 * np.abs(g - before)) | (distance < _CAUTIOUS / 100)
        if 8 * np.count_nonzero(leaving) > len(a) or (len(a) < 2_000 and leaving.any()):
            a = np.where(leaving, np.where(g > 0, 0, system.upper), a)
            everyone[places], system, kept = a, system.without(leaving, a), np.flatnonzero(~leaving)
            places = places[kept]
            a, room, surplus, slack, g = (x[kept] for x in (a, room, surplus, slack, g))

        residual = system.F.T @ (system.s * a) - system.t - system.H * v
        # How far the margins are from 1, and how far f would move if w followed the multipliers.
        error = 2 * np.abs(g).max(initial=0)
        if error < max(least, tol):
            error += (
                size**0.5 * np.linalg.norm(residual * is_weight) + size * np.abs(residual * ~is_weight).max()
            )
        if error < least:
            everyone[places] = a
            best, least = (everyone.copy(), v), error
            report(error)
        extra += least <= tol
        is_stuck = (a @ surplus) < _STUCK * error * largest  # Nothing is left of μ, yet the error stays.
        if steps > most or extra > _EXTRA_STEPS or is_stuck or not len(a) or not np.isfinite(error):
            break
        try:
            dv, da, d_surplus, d_slack = _step(system, a, room, surplus, slack, g, residual)
        except np.linalg.LinAlgError:
            break
        v, a, room, surplus, slack = v + dv, a + da, room - da, surplus + d_surplus, slack + d_slack
    return *best, steps - 1, least


def _step(
    system: _System, a: Vector, room: Vector, surplus: Vector, slack: Vector, g: Vector, residual: Vector
) -> tuple[Vector, ...]:
    """A predictor step aims at μ = 0. How far it gets sets μ for the step that is taken."""
    F, s, is_soft = system.F, system.s, np.isfinite(room)
    over_a, over_room = 1 / a, 1 / room
    D = 1 / (surplus * over_a + slack * over_room + system.ridge + _DAMPING * system.norms)
    M: Matrix = weighted_products(F, D) + np.diag(system.H)
    M += np.diag(np.diag(M) == 0)  # An offset that no variable here sees stays as it is.
    units = 1 / np.sqrt(np.diag(M))
    M *= np.outer(units, units)

    def newton(low: Vector | float, high: Vector | float) -> tuple[tuple[Vector, ...], float]:
        """The step towards λ = `low` and ξ = `high` at the present a, and how much of it stays inside."""
        wanted = D * (low - high - g)
        dv = units * np.linalg.solve(M, units * (residual + F.T @ (s * wanted)))
        da = wanted - D * s * (F @ dv)
        up, down = da * over_a, da * over_room
        d_surplus, d_slack = low - surplus * (1 + up), high - slack * (1 - down)
        shrinking = -up.min(), down.max(), -(d_surplus / surplus).min(), -np.fmin.reduce(d_slack / slack)
        return (dv, da, d_surplus, d_slack), 1 / np.fmax.reduce([*shrinking, 1e-9])

    (_, da, d_surplus, d_slack), reach = newton(0.0, 0.0)
    reach, finite_room = min(reach, 1), np.where(is_soft, room, 0)
    gap = a @ surplus + finite_room @ slack
    left = (1 - reach) * gap + reach**2 * (da @ (d_surplus - d_slack))
    mu = np.clip(left / gap, 0, 1) ** 3 * gap / (len(a) + np.count_nonzero(is_soft))
    change, reach = newton((mu - da * d_surplus) * over_a, (mu + da * d_slack) * over_room)
    return tuple(min(1, _SHORT_OF_BOUNDARY * reach) * part for part in change)
