"""Write sequential minimal optimisation: the update of one pair, then the loop around it.

Check your work with:  pytest test_smo.py
"""

import numpy as np


def update_pair(K: np.ndarray, y: np.ndarray, C: float, alpha: np.ndarray, i: int, j: int) -> np.ndarray:
    """A copy of the feasible alpha in which alpha[i] and alpha[j] maximise the dual, with the rest fixed.

    K is the Gram matrix, y holds -1 and +1, and C is finite. Keep y . alpha = 0 and 0 <= alpha <= C.
    The curvature K[i, i] + K[j, j] - 2 K[i, j] is zero when the two points coincide.
    """
    # BEGIN SOLUTION
    errors = K[[i, j]] @ (alpha * y) - y[[i, j]]
    slope, curvature = y[j] * (errors[0] - errors[1]), K[i, i] + K[j, j] - 2 * K[i, j]
    if y[i] == y[j]:
        low, high = max(0.0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    else:
        low, high = max(0.0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    # Without curvature the dual is a line, which is highest at one end.
    best = alpha[j] + slope / curvature if curvature > 0 else high if slope > 0 else low
    new = alpha.astype(float)
    new[j] = min(max(best, low), high)
    new[i] += y[i] * y[j] * (alpha[j] - new[j])
    return new
    # END SOLUTION


def smo(K: np.ndarray, y: np.ndarray, C: float) -> np.ndarray:
    """The optimal alpha. Start from zero, and update the pair that violates the KKT conditions most.

    With r = y - K @ (alpha * y), that is the largest r among the points whose alpha * y can rise and the
    smallest among those whose alpha * y can fall. Stop when the first exceeds the second by 1e-5 at most.
    """
    # BEGIN SOLUTION
    alpha = np.zeros(len(y))
    crumb = 1e-12 * C  # Rounding may leave a multiplier this far from its bound.
    while True:
        r = y - K @ (alpha * y)
        can_rise = np.where(y > 0, alpha < C - crumb, alpha > crumb)
        can_fall = np.where(y > 0, alpha > crumb, alpha < C - crumb)
        i, j = int(np.argmax(np.where(can_rise, r, -np.inf))), int(np.argmin(np.where(can_fall, r, np.inf)))
        if r[i] - r[j] <= 1e-5:
            return alpha
        alpha = update_pair(K, y, C, alpha, i, j)
    # END SOLUTION
