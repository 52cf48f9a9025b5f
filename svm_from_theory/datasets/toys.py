"""Two classes in the plane. Each function returns (X, y) with y ∈ {−1, +1}; a seed fixes the points."""

import numpy as np

from svm_from_theory._arrays import Matrix, Vector, as_count, as_number
from svm_from_theory._limits import require_dense


def _labels(n: int, least: int = 2) -> Vector:
    """Labels that alternate, so that every leading part of the data has both classes."""
    n = as_count(n, "n", least)
    require_dense(n, 2, "The data", "Ask for fewer points.")
    return np.where(np.arange(n) % 2, 1.0, -1.0)


def _along(y: Vector, end: float, *, closed: bool) -> Vector:
    """For each class, evenly spaced values from 0 to `end`."""
    values = np.empty(len(y))
    for members in (y < 0, y > 0):
        values[members] = np.linspace(0, end, members.sum(), endpoint=not closed)
    return values


def _blur(X: Matrix, noise: float, seed: int) -> Matrix:
    rng = np.random.default_rng(as_count(seed, "seed", 0))
    return X + as_number(noise, "noise", least=0) * rng.standard_normal(X.shape)


def blobs(n: int = 40, *, distance: float = 4.0, noise: float = 0.6, seed: int = 0) -> tuple[Matrix, Vector]:
    """Two round clouds with standard deviation `noise`, whose centres are `distance` apart on the diagonal.

    The defaults can be separated by a line. With `noise=1.5` the classes overlap.

    >>> X, y = blobs(2, distance=8**0.5, noise=0)
    >>> X.round(9).tolist(), y.tolist()
    ([[-1.0, -1.0], [1.0, 1.0]], [-1.0, 1.0])
    """
    y = _labels(n)
    offset = as_number(distance, "distance", least=0) / np.sqrt(8)
    return _blur(np.outer(y, [offset, offset]), noise, seed), y


def xor(n: int = 40, *, noise: float = 0.3, seed: int = 0) -> tuple[Matrix, Vector]:
    """Clouds at (±1, ±1), labelled +1 where the signs differ. `xor(4, noise=0)` is the textbook's problem."""
    y = _labels(n, least=4)
    corners = np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]])
    return _blur(corners[np.arange(len(y)) % 4], noise, seed), y


def circles(n: int = 60, *, radius: float = 0.4, noise: float = 0.08, seed: int = 0) -> tuple[Matrix, Vector]:
    """Class −1 on the unit circle, around class +1 on a circle of the given radius."""
    y = _labels(n)
    angle = _along(y, 2 * np.pi, closed=True)
    radii = np.where(y > 0, as_number(radius, "radius", least=0), 1.0)
    return _blur(radii[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), noise, seed), y


def moons(n: int = 60, *, noise: float = 0.12, seed: int = 0) -> tuple[Matrix, Vector]:
    """Two interlocking half circles: class −1 above and class +1 below."""
    y = _labels(n)
    angle = _along(y, np.pi, closed=False)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    return _blur(np.where(y[:, None] > 0, [1, 0.5] - arc, arc), noise, seed), y
