"""Coordinate ascent on the dual, for sparse or wide points: a step costs the non-zeros of one row.

With w = Σ sᵢaᵢxᵢ at hand, one multiplier's best value is aᵢ − gᵢ/‖xᵢ‖², clipped to its box (Hsieh et al.,
2008). A fixed sum would forbid moving one alone, so the method of multipliers keeps it: the offset in use
is b + ρ·(Σ sᵢaᵢ − total), and after each pass that becomes b. A penalised bias is treated alike, since
adding 1 to every ‖x‖² would halve the steps. Single steps crawl along a narrow valley, so when they slow
down, conjugate gradients move all the free multipliers at once.

`sweep` is the same code with numba and without. `compiled` gives numba its own `dot`, `add` and `announce`.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, Points, Vector
from svm_from_theory._numerics.points import from_rows, stored_rows
from svm_from_theory.solvers.linear.form import Form

# ρ as a share of a typical ‖x‖². It is added to every curvature, so a large one slows all steps.
_RHO = 0.02
# Going a little past each best value saves a tenth of the passes.
_OVERSHOOT = 1.15
# If this many passes gain less than a digit, conjugate gradients take a turn.
_SLOW, _GRADIENT_STEPS = 12, 100
# They stop once this share of their step lies outside the box.
_OUTSIDE = 0.1
# The method gives up after this many of those turns in a row that fail to halve the violation.
_PATIENCE = 25


def dot(columns: Indices | None, values: Vector, start: int, stop: int, w: Vector) -> float:
    """wᵀx for the row that is stored from `start` to `stop`."""
    return values[start:stop].dot(w if columns is None else w.take(columns[start:stop]))


def add(columns: Indices | None, values: Vector, start: int, stop: int, w: Vector, factor: float) -> None:
    """w += factor·x."""
    w[slice(None) if columns is None else columns[start:stop]] += factor * values[start:stop]


def announce(array: Any, start: int, lines: int) -> None:
    """Say that these cache lines are needed soon. Only compiled code is quick enough to gain from that."""


def sweep(
    order: Indices, rows: Any, terms: Any, a: Vector, w: Vector, b: Vector, rho: float, far: float
) -> tuple[int, float]:
    """Move each variable in `order` to its best value. Returns how many stay, and their largest violation.

    One that is on a bound with a gradient beyond `far` leaves, and the others close up in `order`.
    `terms` has a row for each variable, so that one trip to memory fetches all its constants.
    """
    starts, stops, columns, values = rows
    kept, worst, last = 0, 0.0, len(order) - 1
    for k, i in enumerate(order):
        later, soon = order[min(k + 8, last)], starts[order[min(k + 3, last)]]
        announce(terms, later, 2)
        announce(a, later, 1)
        announce(starts, later, 1)
        announce(columns, soon, 3)
        announce(values, soon, 5)
        sign, p, ridge, upper, stride, group = terms[i]
        start, stop, old = starts[i], stops[i], a[i]
        g = sign * (dot(columns, values, start, stop, w) + b[int(group)]) + ridge * old + p
        a[i] = new = min(max(old - g * stride, 0.0), upper)
        if new != old:
            change, worst = sign * (new - old), max(worst, abs(g))
            add(columns, values, start, stop, w, change)
            b[int(group)] += rho * change
        order[kept] = i
        kept += 1 if new != old or abs(g) <= far else 0
    return kept, worst


class _Ascent:
    """The multipliers `a`, with the w and the offsets `b` that go with them."""

    def __init__(self, form: Form, start: Vector, is_compiled: bool) -> None:
        dual = form.dual
        self.form, self.sweep, self.X, self.ridge = form, sweep, form.X, form.ridge
        if is_compiled:
            from svm_from_theory.solvers.linear import compiled

            self.sweep, rows = compiled.sweep, stored_rows(form.X)
            if rows[1] is not None:
                *shared, own = compiled.without_own_features(*rows, form.X.shape[1])
                self.X, self.ridge = from_rows(*shared), form.ridge + own
        sizes = form.norms + form.ridge
        self.typical = typical = float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
        # The share of b that outlasts a pass: all of a free bias, and none of a bias that is absent.
        self.memory = 1.0 if dual.sums else dual.constant / (dual.constant + _RHO * typical)
        self.rho = self.memory * _RHO * typical
        self.curvature = np.maximum(sizes + self.rho, 1e-12 * typical)
        starts, columns, values = stored_rows(self.X)
        self.rows = starts[:-1], starts[1:], columns, values
        strides = _OVERSHOOT / self.curvature
        terms = np.column_stack([dual.signs, form.p, self.ridge, dual.upper, strides, form.group])
        self.terms = terms if is_compiled else terms.tolist()
        self.a, self.b = start.copy(), self.rho * form.excess(start)
        self.w = self.X.T @ (dual.signs * start) if start.any() else np.zeros(self.X.shape[1])

    def single_steps(self, order: Indices, far: float) -> tuple[Indices, float]:
        """One pass. Returns the variables that are worth another, and the largest violation that it met."""
        unsigned: Any = order.view(np.uintp)  # Compiled code need not ask whether they count from the end.
        kept, worst = self.sweep(unsigned, self.rows, self.terms, self.a, self.w, self.b, self.rho, far)
        self._update_offsets()
        return order[:kept], worst

    def _update_offsets(self) -> None:
        self.b = self.memory * self.b + self.rho * self.form.excess(self.a)

    def violations(self) -> Vector:
        """How far each variable is from its KKT condition. Well inside it, that is negative."""
        dual, a = self.form.dual, self.a
        g = self._gradient(self.X, slice(None))
        return np.where(a <= 0, -g, np.where(a >= dual.upper, g, np.abs(g)))

    def _gradient(self, X: Points, rows: Any) -> Vector:
        f = X @ self.w + self.b[self.form.group[rows]]
        return self.form.dual.signs[rows] * f + self.ridge[rows] * self.a[rows] + self.form.p[rows]

    def joint_step(self, most: float) -> float:
        """Conjugate gradients on the free multipliers, until they leave the box. Returns the steps taken."""
        dual = self.form.dual
        free = np.flatnonzero((self.a > 0) & (self.a < dual.upper))
        X, s, a, upper = self.X[free], dual.signs[free], self.a[free], dual.upper[free]
        ridge, group, diagonal = self.ridge[free], self.form.group[free], self.curvature[free]
        XT, g = X.T, self._gradient(X, free)

        def effects(d: Vector) -> tuple[Any, Any, Any]:
            """What the change d adds to w and to b, and dᵀQd."""
            dw, sums = XT @ (s * d), np.bincount(group, s * d, len(self.b))
            return dw, self.rho * sums, dw @ dw + self.rho * sums @ sums + d @ (ridge * d)

        step, residual, direction, before, taken = np.zeros(len(a)), -g, np.zeros(len(a)), 1.0, 0
        while taken < most and (size := float(residual @ (residual / diagonal))) > (taken and 1e-12 * before):
            direction, before = residual / diagonal + size / before * direction, size
            dw, db, bend = effects(direction)
            length = size / max(float(bend), 1e-12 * float(direction @ (diagonal * direction)))
            step, taken = step + length * direction, taken + 1
            residual = residual - length * (s * (X @ dw + db[group]) + ridge * direction)
            if np.linalg.norm(a + step - np.clip(a + step, 0, upper)) > _OUTSIDE * np.linalg.norm(step):
                break
        # Clipped, a long step may lose. As far as the first bound it is sure to gain.
        with np.errstate(divide="ignore", invalid="ignore"):
            first = np.fmin.reduce(np.where(step > 0, upper - a, a) / np.abs(step), initial=1.0)
        for share in np.geomspace(1, max(first * (1 + 1e-9), 1e-300), 6):
            moved = np.clip(a + share * step, 0, upper)
            dw, db, bend = effects(moved - a)
            if g @ (moved - a) + bend / 2 < 0:
                self.a[free], self.w, self.b = moved, self.w + dw, self.b + db
                self._update_offsets()
                return taken + 4
        return most


def _shuffled(order: Indices, random: np.random.Generator) -> Indices:
    """Many variables are shuffled in runs of up to four, since rows that lie side by side load together."""
    run = min(len(order) // 1024 + 1, 4)
    runs = order[len(order) % run :].reshape(-1, run)
    return np.append(order[: len(order) % run], runs.take(random.permutation(len(runs)), axis=0))


def coordinate_ascent(
    form: Form,
    tol: float,
    most: int | None,
    report: Callable[[float], None],
    start: Vector,
    is_compiled: bool,
) -> Iterator[tuple[Vector, None, int]]:
    """Multipliers, no w of its own, and the passes: on reaching `tol`, each tenth of it, and the end."""
    ascent, random = _Ascent(form, start, is_compiled), np.random.default_rng(0)
    order, worst, earlier, best, failures = np.arange(len(start)), np.inf, np.inf, np.inf, 0
    last_tol, typical = tol / 5_000, ascent.typical + ascent.rho
    for passes in count(1):
        order, worst = ascent.single_steps(_shuffled(order, random), worst)
        is_turn, is_spent = passes % _SLOW == 0, passes == most
        if not (is_turn or is_spent or worst < 2.5 * tol):
            continue
        # The shrunken passes may have missed a variable, so look at them all.
        violations = ascent.violations()
        imbalance = np.abs(form.imbalance(ascent.a, ascent.b)).max()
        worst = max(float(violations.max()), imbalance * typical / 100, 0)
        order = np.flatnonzero(violations >= -worst)
        report(worst)
        if is_turn:
            best, failures = (worst, 0) if worst < best / 2 else (best, failures + 1)
        is_spent |= not np.isfinite(worst) or (most is None and failures >= _PATIENCE)
        if worst <= tol / 2 or is_spent:
            yield form.balanced(ascent.a.copy(), ascent.b), None, passes
            tol /= 10  # The judge wants more.
            if is_spent or tol < last_tol:
                return
        if is_turn:
            is_slow = worst > max(earlier / 10, 3 * tol) or failures > 0
            left = _GRADIENT_STEPS * min(passes / (8 * _SLOW), 1) * is_slow
            while left > 0:
                left -= ascent.joint_step(left)
            earlier = worst
