"""Solve the soft-margin primal with cvxpy.

Check your work with:  pytest test_primal.py
"""

import numpy as np


def solve_primal(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """Minimise |w|^2 / 2 + C * sum(xi) subject to y[i] * (w . X[i] + b) >= 1 - xi[i] and xi >= 0.

    X has one point in each row, y holds -1 and +1, and C is finite. Return (w, b).
    Use problem.solve(solver=cp.CLARABEL), since cvxpy's default solver is not accurate enough.
    """
    import cvxpy as cp

    # BEGIN SOLUTION
    w, b, xi = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y))
    objective = cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(xi))
    constraints = [cp.multiply(y, X @ w + b) >= 1 - xi, xi >= 0]
    cp.Problem(objective, constraints).solve(solver=cp.CLARABEL)
    return w.value, float(b.value)
    # END SOLUTION
