"""The machines of `LinearSVC` that are solved for w, with a duality gap as their proof.

X is an array or a SciPy matrix, and there is no bias. Each function returns its best answer, proved or not.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory._threads import ignoring
from svm_from_theory.errors import NotConvergedError, TooLargeError
from svm_from_theory.kkt.gap import GapCertificate
from svm_from_theory.solution.formulas import hinge

# cvxpy is given at most this many non-zeros.
MAX_ENTRIES = 5_000_000
_ROUNDS = 16
_ACCURACY = {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11}


def one_norm(
    X: Any, y: Vector, C: Vector, tol: float, most: int | None
) -> tuple[Vector, GapCertificate, int]:
    """Minimise ‖w‖₁ + ΣCᵢξᵢ², in at `most` this many steps. Returns w, its certificate and the steps.

    The dual is to maximise Σ(uᵢ − uᵢ²/4Cᵢ) over u ≥ 0 with |Σuᵢyᵢxᵢⱼ| ≤ 1 for every feature j.
    """
    found = []
    for w, u, steps in _one_norm_answers(X, y, C, most):
        u = u / max(1, np.abs(X.T @ (u * y)).max())
        primal = np.abs(w).sum() + C @ hinge(y * (X @ w)) ** 2
        found.append((w, GapCertificate(float(primal), float(np.sum(u - u**2 / (4 * C))), tol), steps))
        if found[-1][1]:
            break
    return min(found, key=lambda answer: answer[1].gap)


def _one_norm_answers(X: Any, y: Vector, C: Vector, most: int | None) -> Iterator[tuple[Vector, Vector, int]]:
    """Rounds on the features in use and those that earn most. If they do not finish, cvxpy may."""
    w, steps = np.zeros(X.shape[1]), 0
    for turn in range(_ROUNDS):
        u = 2 * C * hinge(y * (X @ w))  # At the optimum u = 2Cξ.
        yield w.copy(), u, steps
        earned = np.where(w != 0, np.inf, np.abs(X.T @ (u * y)))
        used = np.argsort(-earned, kind="stable")[: min(2 * np.count_nonzero(w) + 100, np.sum(earned > 1))]
        if steps == most or not len(used):
            return
        allowed = 20 * (turn + 1) if most is None else min(20 * (turn + 1), most - steps)
        w[used], taken = _descend(X[:, used], y, C, w[used], allowed)
        steps += taken
        if not taken:
            break
    if most is None and X.size <= MAX_ENTRIES:
        import cvxpy as cp

        v, xi = cp.Variable(X.shape[1]), cp.Variable(len(y))
        margin = cp.multiply(y, X @ v) >= 1 - xi
        with suppress(NotConvergedError):
            steps = _solved(cp.Minimize(cp.norm1(v) + C @ cp.square(xi)), margin, None)
            u = np.maximum(np.ravel(margin.dual_value), 0)
            earns = np.abs(X.T @ (u * y)) > 1 - 1e-4  # What earns less than it costs is 0.
            yield v.value * earns, u, steps


def _descend(X: Any, y: Vector, C: Vector, w: Vector, steps: int) -> tuple[Vector, int]:
    """w = w⁺ − w⁻ makes the objective smooth, and its bounds w⁺, w⁻ ≥ 0 leave exact zeros."""
    from scipy.optimize import Bounds, minimize

    units = np.tile((2 * ((X * X).T @ C)) ** -0.5, 2)

    def objective(parts: Vector) -> tuple[float, Vector]:
        xi = hinge(y * (X @ np.subtract(*np.split(parts * units, 2))))
        earned = X.T @ (2 * C * xi * y)
        return parts @ units + C @ xi**2, units * np.concatenate([1 - earned, 1 + earned])

    start, options = np.maximum(np.concatenate([w, -w]), 0) / units, {"maxiter": steps, "ftol": 0, "gtol": 0}
    result = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(0), options=options)
    return np.subtract(*np.split(result.x * units, 2)), result.nit


def two_norm(
    X: Matrix, y: Vector, C: Vector, tol: float, most: int | None
) -> tuple[Vector, GapCertificate, int]:
    """Minimise ½‖w‖² + ΣCᵢξᵢ² by Newton's method, for dense points on which Σαᵢyᵢxᵢ loses w's digits."""

    def objective(w: Vector) -> float:
        return float(w @ w / 2 + C @ hinge(y * (X @ w)) ** 2)

    w, roots, identity, steps = np.zeros(X.shape[1]), np.sqrt(2 * C), np.eye(X.shape[1]), 0
    while True:
        alpha = 2 * C * hinge(y * (X @ w))
        v, rows = X.T @ (alpha * y), alpha > 0
        certificate = GapCertificate(objective(w), float(np.sum(alpha - alpha**2 / (4 * C)) - v @ v / 2), tol)
        if certificate or steps == (most or 200):
            return w, certificate, steps
        # While the same points have slack, the objective is a sum of squares.
        A = np.vstack([X[rows] * roots[rows, None], identity])
        step = np.linalg.lstsq(A, np.concatenate([(alpha * y / roots)[rows], -w]), rcond=None)[0]
        w, steps = min((w + step / 2**k for k in range(20)), key=objective), steps + 1


def crammer_singer(
    X: Any, own: Matrix, C: Vector, tol: float, most: int | None
) -> tuple[Matrix, GapCertificate, int]:
    """One column of W for each class: minimise ½‖W‖² + ΣCᵢξᵢ, where each point's own class leads by 1 − ξᵢ.

    `own` holds a 1 at each point's class. In the dual, point i shares Cᵢ out among the classes as A.
    Then W = Xᵀ(C·own − A), and the value is what went to the other classes, less ½‖W‖².
    """
    import cvxpy as cp

    if X.size * own.shape[1] > MAX_ENTRIES:
        raise TooLargeError(
            f'multi_class="crammer_singer" is limited to {MAX_ENTRIES:,} stored values times classes, but '
            f'here that is {X.size * own.shape[1]:,}. Use multi_class="ovr".'
        )
    W, bar = cp.Variable((X.shape[1], own.shape[1])), cp.Variable((len(own), 1))
    lead = X @ W + 1 - own <= bar @ np.ones((1, own.shape[1]))  # The bar is ξ above the own class's score.
    total = X.T @ (C[:, None] * own)
    objective = cp.sum_squares(W) / 2 + cp.sum(C @ bar) - cp.sum(cp.multiply(total, W))
    steps = _solved(cp.Minimize(objective), lead, most)
    A, weights = np.maximum(np.asarray(lead.dual_value), 1e-300), np.asarray(W.value)
    A *= (C / A.sum(axis=1))[:, None]
    scores = X @ weights
    primal = np.sum(weights**2) / 2 + C @ ((scores + 1 - own).max(axis=1) - (scores * own).sum(axis=1))
    dual = np.sum(A * (1 - own)) - np.sum((total - X.T @ A) ** 2) / 2
    return weights, GapCertificate(float(primal), float(dual), tol), steps


def _solved(objective: Any, constraint: Any, most: int | None) -> int:
    import cvxpy as cp

    program = cp.Problem(objective, [constraint])
    with ignoring("Solution may be inaccurate"), suppress(cp.SolverError):
        program.solve(solver="CLARABEL", max_iter=most or 200, **_ACCURACY)
    if constraint.dual_value is None or program.variables()[0].value is None:
        raise NotConvergedError("cvxpy found no answer. Standardise the features, or lower C.")
    return int(program.solver_stats.num_iters)
