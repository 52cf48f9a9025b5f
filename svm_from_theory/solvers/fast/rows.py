"""Rows of the Gram matrix within a memory budget. The least recently used row makes room."""

import math
from functools import cached_property

import numpy as np

from svm_from_theory._arrays import Indices, Vector
from svm_from_theory._threads import spread, threads_for
from svm_from_theory.solvers.fast.gram import Floats, Gram, ProductGram
from svm_from_theory.solvers.fast.loops import Loops

# This share of a budget is kept for the shrunken problems below it.
_SHRUNK_SHARE = 0.25
_BATCH_ENTRIES = 1 << 24
# From this cost on, copying a value out of the cache is quicker than computing it.
_DEAR = 64


class Rows:
    """A cache of rows of `gram`, which any number of machines on the same points may share."""

    def __init__(self, gram: Gram, budget: float, loops: Loops) -> None:
        self.gram, self.budget, self.loops = gram, budget, loops
        self.count = len(gram.X)
        fitting = budget * (1 - _SHRUNK_SHARE) / (self.count * gram.dtype.itemsize)
        self.capacity = int(min(self.count, fitting)) if gram.is_worth_caching else 0
        # The system hands over the pages only as rows are written.
        self.slab = np.empty((self.capacity, self.count), gram.dtype)
        self._slot_of = np.full(self.count, -1, np.intp)
        self._row_in = np.zeros(self.capacity, np.intp)
        self._last_use = np.zeros(self.capacity, np.int64)
        self._filled = self._clock = 0

    def subset(self, points: Indices) -> "Rows":
        """The rows of a shrunken problem."""
        return Rows(self.gram.subset(points), self.budget * _SHRUNK_SHARE, self.loops)

    @property
    def working_set(self) -> int:
        """How many variables a round should take."""
        return self.loops.working_set if self.gram.cost < math.inf else min(self.loops.working_set, 256)

    @property
    def shrinks_below(self) -> float:
        """The size at which a shrunken problem repays computing its own, shorter rows."""
        return 0 if self.count <= 512 else self.count / (2 if self.gram.cost < _DEAR else 5)

    @cached_property
    def scale(self) -> float:
        """The size of typical large kernel values, from a sample. Outliers have tiny multipliers to match."""
        sample = np.abs(self.gram.block(np.arange(0, self.count, self.count // 64 + 1)))
        rank = len(sample) * 3 // 4
        typical = max(np.sort(sample.diagonal())[rank], np.sort(sample, axis=None)[rank * len(sample)])
        return float(typical or sample.max())

    def block(self, points: Indices) -> Floats:
        """K[points, points], from the cache where that is quicker."""
        slots = self._slot_of[points]
        held, missing = (slots >= 0).nonzero()[0], (slots < 0).nonzero()[0]
        if self.gram.cost < _DEAR or len(held) < len(points) / 4:
            return self.gram.block(points)
        K = np.empty((len(points), len(points)), self.gram.dtype)
        self.loops.gather(self.slab, slots[held], points, K, held)
        if len(missing):
            K[missing] = self.gram.values(points[missing], points)
        return K

    def combination(self, points: Indices, weights: Vector) -> Floats:
        """Σₖ weights[k]·K[points[k], :], for distinct points."""
        gram = self.gram
        if isinstance(gram, ProductGram) and not gram.is_worth_caching:
            return gram.right @ (weights @ gram.left[points])
        # Positive and negative weights take turns, which keeps the partial sums and their rounding small.
        ups, downs = np.cumsum(np.maximum(weights, 0)), np.cumsum(np.maximum(-weights, 0))
        order = np.argsort(np.where(weights > 0, ups, downs))
        points, weights = points[order], weights[order].astype(gram.dtype)
        total = np.zeros(self.count, gram.dtype)
        # Short batches keep Ctrl-C prompt, and fit in the cache.
        step = min(self.capacity or len(points), max(64, _BATCH_ENTRIES // self.count)) or 1
        for start in range(0, len(points), step):
            self._add(points[start : start + step], weights[start : start + step], total)
        return total

    def _add(self, points: Indices, weights: Floats, total: Floats) -> None:
        slots = self._slot_of[points]
        held = slots >= 0
        slots, missing = slots[held], points[~held]
        held_weights, missing_weights, new = weights[held], weights[~held], self._make_room(slots, missing)

        def add(columns: slice) -> None:
            if len(slots):
                self.loops.add_rows(self.slab, slots, held_weights, total, columns.start, columns.stop)
            if len(missing):
                self.gram.add(missing, missing_weights, total, columns, self.slab, new)

        parts = 1
        if self.gram.cost < math.inf:  # A user's own kernel may not be safe in threads.
            work = self.count * (
                len(missing) * (self.gram.cost + 8) + 8 * len(slots) * self.loops.is_compiled
            )
            parts = threads_for(work)
        width = -(-self.count // (256 * parts)) * 256
        spread(add, [slice(start, min(start + width, self.count)) for start in range(0, self.count, width)])

    def _make_room(self, in_use: Indices, missing: Indices) -> Indices:
        """Slots for the missing rows, from those that have been idle for longest."""
        self._clock += 1
        self._last_use[in_use] = self._clock
        if not self.capacity or not len(missing):
            return missing[:0]
        start, end = self._filled, self._filled + len(missing)
        if end <= self.capacity:
            new = np.arange(start, end)
        else:
            new = np.argsort(self._last_use, kind="stable")[: len(missing)]
            self._slot_of[self._row_in[new[new < start]]] = -1
        self._filled = min(end, self.capacity)
        self._slot_of[missing], self._row_in[new], self._last_use[new] = new, missing, self._clock
        return new
