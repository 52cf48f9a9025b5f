"""Solve the soft-margin dual with cvxpy, for any kernel.

Check your work with:  pytest test_dual.py
"""

import numpy as np


def solve_dual(K: np.ndarray, y: np.ndarray, C: float) -> np.ndarray:
    """Maximise sum(alpha) - alpha' Q alpha / 2 subject to y . alpha = 0 and 0 <= alpha <= C. Return alpha.

    K is the Gram matrix, Q[i, j] = y[i] * y[j] * K[i, j], y holds -1 and +1, and C is finite.
    Rounding can make cvxpy doubt that Q is positive semidefinite, so write cp.psd_wrap(Q).
    Use problem.solve(solver=cp.CLARABEL), since cvxpy's default solver is not accurate enough.
    """
    import cvxpy as cp

    # BEGIN SOLUTION
    Q = np.outer(y, y) * K
    alpha = cp.Variable(len(y))
    objective = cp.Maximize(cp.sum(alpha) - cp.quad_form(alpha, cp.psd_wrap(Q)) / 2)
    constraints = [y @ alpha == 0, alpha >= 0, alpha <= C]
    cp.Problem(objective, constraints).solve(solver=cp.CLARABEL)
    return alpha.value
    # END SOLUTION
