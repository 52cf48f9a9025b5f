"""Both sides of a machine's quadratic program, in the few symbols that the methods use."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from svm_from_theory._arrays import EPS, Matrix, Vector, as_floats
from svm_from_theory._limits import require_cubic
from svm_from_theory.errors import InvalidInputError

_REMEDY = 'Use fewer points, or solve(problem, method="auto").'


class Point(NamedTuple):
    """What a method yields: multipliers `a`, and `w` unless it is Zᵀa. It proves nothing.

    `passes` is the work since the last point. A method that has its own offsets `b` and `slacks` gives them.
    """

    a: Vector
    w: Vector | None = None
    passes: float = 1.0
    details: dict[str, Any] | None = None
    b: Vector | None = None
    slacks: Vector | None = None


class QP:
    """The dual:    minimise F(a) = ½aᵀQa + pᵀa  with  0 ≤ a ≤ U  and  Aa = totals.
    The primal:  minimise P(w, b) = ½‖w‖² + Σ lossᵢ(ξᵢ) + totalsᵀb  with  ξ = −p − Zw − Aᵀb.

    Q = ZZᵀ + diag(ridge), and min P = max −F. For the classifier, row i of Z is yᵢφ(xᵢ), A is the one row y,
    p = −1 and U = C, so ξᵢ = 1 − yᵢf(xᵢ). The loss is Uᵢ·max(0, ξ), or with a ridge max(0, ξ)²/(2·ridgeᵢ).

    A penalised bias is one more feature. A free one takes up any shift, so the features are centred.
    """

    def __init__(self, problem: Any, centred: bool = True) -> None:
        dual = problem.dual_data
        self.problem, self.dual, self.n = problem, dual, len(dual.signs)
        self.U, self.p, self.ridge = dual.upper, np.full(self.n, dual.p), np.full(self.n, dual.ridge)
        self.A = np.reshape([dual.signs * fixed.members for fixed in dual.sums], (-1, self.n))
        self.totals = np.array([fixed.total for fixed in dual.sums], dtype=float)
        self.project, self.start, self.centred = dual.project, dual.start, centred and dual.ignores_shifts
        self.is_smooth, self.is_bounded = bool(self.ridge.any()), bool(np.isfinite(self.U).all())
        self.is_hard = not self.is_smooth and not self.is_bounded
        # The dual of regression is written for targets about their median, which the bias takes up.
        self.shift = float(np.median(problem.y)) if problem.task == "regression" else 0.0
        # The logarithms of a barrier: one for each a ≥ 0, and one for each finite a ≤ U.
        self.constraints = self.n + int(np.isfinite(self.U).sum())

    @cached_property
    def Z(self) -> Matrix:
        """The signed features. With a kernel they are read off the eigenvalues of their Gram matrix."""
        dual = self.dual
        if not self.problem.is_linear:
            require_cubic(self.n, "Finding a kernel's features", _REMEDY)
            values, vectors = np.linalg.eigh(self.G)
            kept = values > self.n * EPS * values[-1]
            return vectors[:, kept] * np.sqrt(values[kept])
        X = as_floats(dual.X, "X")
        X -= self.means
        X = np.column_stack([X, np.ones(len(X))]) if dual.constant else X
        return dual.signs[:, None] * np.tile(X, (self.n // len(X), 1))

    @cached_property
    def G(self) -> Matrix:
        """ZZᵀ, which needs the kernel but not the features."""
        dual = self.dual
        if self.problem.is_linear:
            dual.kernel.require_dense_gram(self.Z, self.Z)
            return self.Z @ self.Z.T
        if self.centred:
            K = dual.kernel.shifted_gram(dual.X)
            K = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
        else:
            K = self.problem.gram + dual.constant
        return np.outer(dual.signs, dual.signs) * np.tile(K, (self.n // len(K),) * 2)

    @cached_property
    def means(self) -> Vector:
        """What centring took away: the mean point or, with a kernel, the mean row of the Gram matrix."""
        rows = self.dual.X if self.problem.is_linear else self.problem.gram
        return np.ravel(rows.mean(axis=0)) * self.centred

    @cached_property
    def radii(self) -> Vector:
        """The length of each row of Z."""
        return np.linalg.norm(self.Z, axis=1) if self.problem.is_linear else np.sqrt(np.abs(np.diag(self.G)))

    def scores(self, a: Vector) -> Vector:
        """Zw for w = Zᵀa."""
        return self.Z @ (self.Z.T @ a) if self.problem.is_linear else self.G @ a

    def times_Q(self, a: Vector) -> Vector:
        """Qa."""
        return self.scores(a) + self.ridge * a

    def gradient(self, a: Vector) -> Vector:
        """∇F(a) = Qa + p."""
        return self.times_Q(a) + self.p

    def column(self, i: int) -> Vector:
        """Column i of Q."""
        column = self.Z @ self.Z[i] if self.problem.is_linear else self.G[i].copy()
        column[i] += self.ridge[i]
        return column

    @cached_property
    def L(self) -> float:
        """The largest curvature of F along a direction that keeps Aa as it is."""
        normals = self.A / np.linalg.norm(self.A, axis=1, keepdims=True)
        Z = self.Z - normals.T @ (normals @ self.Z)
        square = Z.T @ Z if Z.shape[1] < self.n else Z @ Z.T
        return float(np.linalg.eigvalsh(square).max(initial=0) + self.ridge.max()) or 1.0

    @cached_property
    def L_primal(self) -> float:
        """With a ridge, the largest curvature of P in w."""
        return 1 + float(np.linalg.norm(self.Z / np.sqrt(self.ridge)[:, None], 2)) ** 2

    @cached_property
    def inside(self) -> Vector:
        """A point with 0 < a < U and Aa = totals."""
        s = self.dual.signs
        cap = np.where(np.isinf(self.U), 1 / (np.mean(self.radii**2 + self.ridge) or 1.0), self.U)
        a = cap / 2
        for fixed in self.dual.sums:
            plus, minus = fixed.members & (s > 0), fixed.members & (s < 0)
            if fixed.total:
                a[fixed.members] *= abs(fixed.total) / a[fixed.members].sum()
            else:
                each = min(a[plus].sum(), a[minus].sum())
                a[plus], a[minus] = a[plus] * each / a[plus].sum(), a[minus] * each / a[minus].sum()
        if np.any(a >= self.U * (1 - 1e-12)):
            raise InvalidInputError(
                "The dual has no interior: its fixed sum holds the multipliers at their upper bound. "
                'Lower nu, or use "projected_gradient" or "smo".'
            )
        return a

    @cached_property
    def diameter(self) -> float:
        """A bound on the distance between the w's of any two feasible a, if U is finite."""
        return float(min(self.U @ self.radii, np.sqrt(self.L) * np.linalg.norm(self.U)))

    def reply(self, scores: Vector) -> tuple[Vector, Vector]:
        """For `scores` = Zw: the slopes a of the losses, and the offsets b that make P(w, b) least.

        With that b the slopes meet Aa = totals, and w − Zᵀa is a subgradient of min_b P(w, b).
        """
        if not self.is_smooth:
            return self.vertex(scores + self.p, self.U)
        xi, s = -self.p - scores, self.dual.signs
        if not self.dual.sums:  # There is no free bias to choose.
            return np.maximum(xi, 0) / self.ridge, np.zeros(0)
        order = np.argsort(s * xi)
        kinks, plus, C = (s * xi)[order], s[order] > 0, 1 / self.ridge[order]
        # yᵀa at each kink, as b rises: the class +1 points above it, less the class −1 points below it.
        weight, moment = (np.where(plus, v, 0).sum() + np.cumsum(-s[order] * v) for v in (C, C * kinks))
        b = np.array([np.interp(0, kinks * weight - moment, kinks)])
        return np.maximum(xi - s * b, 0) / self.ridge, b

    def vertex(self, g: Vector, U: Vector) -> tuple[Vector, Vector]:
        """The feasible a ≤ U with the least gᵀa, filled cheapest first, and its sums' multipliers b."""
        a, s, b = np.where(g < 0, U, 0.0), self.dual.signs, []
        for fixed in self.dual.sums:
            rows = np.flatnonzero(fixed.members)
            rows = rows[np.argsort((s * g)[rows], kind="stable")]
            room, cost = U[rows], (s * g)[rows]
            needed = fixed.total + room[s[rows] < 0].sum()
            filled = np.clip(needed - (np.cumsum(room) - room), 0, room)
            a[rows] = np.where(s[rows] > 0, filled, room - filled)
            last_used, first_open = cost[filled > 1e-9 * room][-1:], cost[filled < (1 - 1e-9) * room][:1]
            b.append(-np.mean([*last_used, *first_open]))
        return a, np.array(b)

    def primal_system(self, weights: Vector) -> Matrix:
        """The Hessian in (w, b) of ½‖w‖² + ½Σ weightsᵢ·ξᵢ²."""
        M, m = np.hstack([self.Z, self.A.T]), self.Z.shape[1]
        require_cubic(m, "A Newton system", "Here each feature counts as a point. Use a first-order method.")
        H = M.T @ (weights[:, None] * M)
        H[np.diag_indices_from(H)] += (np.arange(len(H)) < m) | (np.diag(H) == 0)
        return H

    def dual_system(self, D: Vector) -> Callable[[Vector], tuple[Vector, Vector]]:
        """A function from r to the (d, b) with (Q + diag(D))d + Aᵀb = r and Ad = 0."""
        D, A, k = D + self.ridge, self.A, len(self.A)
        if not self.problem.is_linear or self.Z.shape[1] >= self.n:
            require_cubic(self.n, "A Newton system", _REMEDY)
            units = np.append(1 / np.sqrt(D + self.radii**2), np.ones(k))
            H = units[:, None] * np.block([[self.G + np.diag(D), A.T], [A, np.zeros((k, k))]]) * units

            def directly(r: Vector) -> tuple[Vector, Vector]:
                x = units * np.linalg.solve(H, units * np.append(r, np.zeros(k)))
                return x[: self.n], x[self.n :]

            return directly

        # With few features, eliminating d leaves a system in the changes to w and b alone.
        Z, H, m = self.Z, self.primal_system(1 / D), self.Z.shape[1]

        def through_w(r: Vector) -> tuple[Vector, Vector]:
            d, x = r / D, np.zeros(m + k)
            for _ in range(3):  # A tiny D magnifies rounding. Solving for what is left over removes it.
                change = np.linalg.solve(H, np.append(Z.T @ d - x[:m], A @ d))
                d, x = d - (Z @ change[:m] + A.T @ change[m:]) / D, x + change
            return d, x[m:]

        return through_w
