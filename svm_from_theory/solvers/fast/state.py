"""The variables of a dual while it is being solved."""

from dataclasses import dataclass

import numpy as np

from svm_from_theory._arrays import Indices, Vector
from svm_from_theory.solvers.fast.gram import Floats, Gram
from svm_from_theory.solvers.fast.rows import Rows


@dataclass
class State:
    """β = s∘a in its box, with residuals r. Variable i belongs to point `index[i]`.

    Σβ is kept on each side of `split`.
    """

    beta: Vector
    r: Vector
    lower: Vector
    upper: Vector
    ridge: Vector
    index: Indices
    split: int
    is_one_to_one: bool

    @property
    def sides(self) -> list[slice]:
        return [slice(a, b) for a, b in ((0, self.split), (self.split, len(self.r))) if a < b]

    def subset(self, kept: Indices) -> tuple["State", Indices]:
        """The problem in these variables alone, and the points that it needs."""
        if self.is_one_to_one:
            points, index = kept, np.arange(len(kept))
        else:
            points, index = np.unique(self.index[kept], return_inverse=True)
        r, beta, lower, upper, split = self.part(kept)
        return State(beta, r, lower, upper, self.ridge[kept], index, split, self.is_one_to_one), points

    def free(self) -> Indices:
        return ((self.beta > self.lower) & (self.beta < self.upper)).nonzero()[0]

    def block(self, variables: Indices, gram: Gram | Rows) -> Floats:
        """K + ridge on these variables."""
        K = gram.block(self.index[variables])
        K.flat[:: len(K) + 1] += self.ridge[variables]
        return K

    def part(self, variables: Indices) -> tuple[Vector, Vector, Vector, Vector, int]:
        """Copies of r, β, lower and upper on these variables, and where the split falls among them."""
        r, beta, lower, upper = (array[variables] for array in (self.r, self.beta, self.lower, self.upper))
        return r, beta, lower, upper, int(np.searchsorted(variables, self.split))

    def move(self, variables: Indices, beta: Vector, rows: Rows) -> tuple[Vector, float]:
        """Set these variables and update every residual. Returns the step and the objective's gain."""
        whole_step = beta - self.beta[variables]
        self.beta[variables] = beta
        moved = whole_step.nonzero()[0]
        variables, step = variables[moved], whole_step[moved]
        before = self.r[variables]
        self.r[variables] -= self.ridge[variables] * step
        if self.is_one_to_one:
            self.r -= rows.combination(variables, step)
        else:
            points, position = np.unique(self.index[variables], return_inverse=True)
            weights = np.bincount(position, step, len(points)).astype(float)
            self.r -= rows.combination(points, weights)[self.index]
        return whole_step, float(step @ (before + self.r[variables])) / 2
