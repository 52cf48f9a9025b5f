"""Σᵢ cᵢ k(xᵢ, z) for kernels that are a function of one matrix product: in tiles, on several cores."""

from collections.abc import Callable

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory._threads import spread

# Given a slice of columns, the values there of some fixed rows.
Tiles = Callable[[slice], Matrix]
# A tile of this many values (1 MB at most) stays in cache from the product to the sum.
_ROWS, _TILE_ENTRIES = 256, 1 << 16


def tiled_sum(count: int, coefficients: Vector, tiles: Callable[[slice], Tiles]) -> Vector:
    """K·c for `count` rows of K, where `tiles(rows)(columns)` is K[rows, columns]."""
    width = max(1, min(len(coefficients), 512))
    height = max(_ROWS, _TILE_ENTRIES // width)
    total = np.zeros((count, *coefficients.shape[1:]))

    def add(rows: slice) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            tile = tiles(rows)
            for start in range(0, len(coefficients), width):
                columns = slice(start, start + width)
                total[rows] += tile(columns) @ coefficients[columns]

    spread(add, [slice(start, start + height) for start in range(0, count, height)])
    return total
