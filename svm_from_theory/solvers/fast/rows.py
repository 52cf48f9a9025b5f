"""Rows of the Gram matrix within a memory budget. The least recently used row makes room."""

import numpy as np

from svm_from_theory._arrays import Indices, Vector
from svm_from_theory._limits import BLOCK_ENTRIES
from svm_from_theory.solvers.fast.gram import Floats, Gram, ProductGram, unchanged
from svm_from_theory.solvers.fast.loops import Loops

# This share of a budget is kept for the shrunken problems below it.
_SHRUNK_SHARE = 0.25


class Rows:
    """A cache of rows of `gram`, which any number of machines on the same points may share."""

    def __init__(self, gram: Gram, budget: float, loops: Loops) -> None:
        self.gram, self.budget, self.loops = gram, budget, loops
        self.count = len(gram.X)
        fitting = budget * (1 - _SHRUNK_SHARE) / (self.count * gram.dtype.itemsize)
        self.capacity = int(min(self.count, max(fitting, 1)))
        self._slab: Floats | None = None
        self._slot_of = np.full(self.count, -1, np.intp)
        self._row_in = np.zeros(self.capacity, np.intp)
        self._last_use = np.zeros(self.capacity, np.int64)
        self._filled = self._clock = 0

    @property
    def slab(self) -> Floats:
        # The system hands over the pages only as rows are written.
        if self._slab is None:
            self._slab = np.empty((self.capacity, self.count), self.gram.dtype)
        return self._slab

    def subset(self, points: Indices) -> "Rows":
        """The rows of a shrunken problem."""
        return Rows(self.gram.subset(points), self.budget * _SHRUNK_SHARE, self.loops)

    def block(self, points: Indices) -> Floats:
        """K[points, points]."""
        return self.gram.block(points)

    def combination(self, points: Indices, weights: Vector) -> Floats:
        """Σₖ weights[k]·K[points[k], :], for distinct points."""
        gram = self.gram
        if isinstance(gram, ProductGram) and gram.finish is unchanged:
            return gram.right @ (weights @ gram.left[points])
        total = np.zeros(self.count, gram.dtype)
        weights = weights.astype(gram.dtype)
        step = min(self.capacity, max(64, 4 * BLOCK_ENTRIES // self.count))
        for start in range(0, len(points), step):
            part = slice(start, start + step)
            self.loops.add_rows(self.slab, self._fetch(points[part]), weights[part], total)
        return total

    def _fetch(self, points: Indices) -> Indices:
        """The slots that hold these rows, after computing the missing ones."""
        self._clock += 1
        slots = self._slot_of[points]
        self._last_use[slots[slots >= 0]] = self._clock
        missing = points[slots < 0]
        if not len(missing):
            return slots
        start, end = self._filled, self._filled + len(missing)
        if end <= self.capacity:
            new = np.arange(start, end)
            self.gram.fill(missing, slice(None), self.slab[start:end])
        else:
            new = np.argpartition(self._last_use, len(missing) - 1)[: len(missing)]
            self._slot_of[self._row_in[new[new < start]]] = -1
            rows = np.empty((len(missing), self.count), self.gram.dtype)
            self.gram.fill(missing, slice(None), rows)
            self.slab[new] = rows
        self._filled = min(end, self.capacity)
        self._slot_of[missing], self._row_in[new], self._last_use[new] = new, missing, self._clock
        return self._slot_of[points]
