"""Write the Gaussian kernel, for whole matrices of points at once.

Check your work with:  pytest test_gaussian_kernel.py
"""

import numpy as np


def gaussian(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    """The matrix K with K[i, j] = exp(-gamma * |X[i] - Z[j]|^2). X and Z have one point in each row.

    It must stay accurate for points that are close together but far from the origin.
    """
    # BEGIN SOLUTION
    # Expanding the square as |x|^2 + |z|^2 - 2 x.z would cancel away every digit for such points.
    differences = X[:, None, :] - Z[None, :, :]
    return np.exp(-gamma * np.sum(differences**2, axis=2))
    # END SOLUTION
