"""Recover the bias from the optimal multipliers, even when none of them is free.

Check your work with:  pytest test_bias.py
"""

import numpy as np


def find_bias(K: np.ndarray, y: np.ndarray, alpha: np.ndarray, C: float) -> float:
    """An optimal b for f(x) = sum_j alpha[j] * y[j] * k(x_j, x) + b, given an optimal alpha.

    K is the Gram matrix. A multiplier that is at a bound is exactly 0 or exactly C.
    There may be no multiplier strictly between them: the KKT conditions then leave an interval.
    """
    # BEGIN SOLUTION
    r = y - K @ (alpha * y)  # The bias that would put each point on its margin.
    # alpha < C needs y f >= 1, and alpha > 0 needs y f <= 1. A free point gives both.
    below = np.where(y > 0, alpha < C, alpha > 0)
    above = np.where(y > 0, alpha > 0, alpha < C)
    return float(r[below].max() + r[above].min()) / 2
    # END SOLUTION
