"""The joint answer of all the machines of a many-class problem (M6)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Indices, Matrix, read_only
from svm_from_theory._report import Report, Rows
from svm_from_theory.problem.multiclass import MulticlassProblem
from svm_from_theory.solution.classifier import Solution
from svm_from_theory.solution.stack import Machines
from svm_from_theory.solution.votes import MulticlassExpansion

_MACHINES_SHOWN = 12


@dataclass(frozen=True, eq=False, init=False, repr=False)
class MulticlassSolution(Report):
    """One verified `Solution` for each of `problem.problems`. `certify` proves them all."""

    problem: MulticlassProblem
    solutions: tuple[Solution, ...]

    def __init__(self, problem: MulticlassProblem, solutions: Any) -> None:
        if not isinstance(solutions, Machines):
            solutions = Machines(problem, (), dict(enumerate(solutions)))
        vars(self).update(problem=problem, _machines=solutions)

    def __getattr__(self, name: str) -> Any:
        if name != "solutions":  # Thousands of these take longer to build than to solve, so they wait.
            raise AttributeError(f"'MulticlassSolution' object has no attribute {name!r}")
        return self._machines.solutions

    @property
    def classes(self) -> NDArray[Any]:
        """The distinct labels, sorted."""
        return self.problem.classes

    @property
    def objective(self) -> float:
        """The sum of the machines' objectives."""
        return sum(solution.objective for solution in self.solutions)

    @cached_property
    def support(self) -> Indices:
        """The rows of X that are support vectors of at least one machine."""
        return read_only(np.unique(self._machines.terms[0]))

    @cached_property
    def expansion(self) -> MulticlassExpansion:
        """All that prediction needs."""
        problem, biases, (rows, machines, values) = self.problem, self._machines.biases, self._machines.terms
        coefficients = np.zeros((len(self.support), len(biases)))
        coefficients[np.searchsorted(self.support, rows), machines] = values
        return MulticlassExpansion(
            read_only(problem.X[self.support]),
            read_only(coefficients),
            read_only(biases),
            problem.kernel,
            problem.classes,
            problem.scheme,
            self._machines.weights if problem.is_linear else None,
        )

    def decision(self, Z: Any) -> Matrix:
        """fₖ(z), with one row per point of Z and one column per machine."""
        return self.expansion.decision(Z)

    def scores(self, Z: Any) -> Matrix:
        """One column per class: its machine's f against the rest, or its votes one against one."""
        return self.expansion.scores(Z)

    def predict(self, Z: Any) -> NDArray[Any]:
        """The class with the largest score. A tie goes to the class that sorts first."""
        return self.expansion.predict(Z)

    def _headline(self) -> str:
        scheme = "each against the rest" if self.problem.scheme == "rest" else "one against one"
        return (
            f"MulticlassSolution: {len(self.classes)} classes, {scheme}, "
            f"{len(self.support)} support vectors of {len(self.problem)}"
        )

    def _rows(self) -> Rows:
        rows = [
            (name, f"{s.status}, objective {s.objective:.6g}, {len(s.support)} support vectors")
            for name, s in zip(self.problem.names[:_MACHINES_SHOWN], self.solutions, strict=False)
        ]
        hidden = len(self.solutions) - len(rows)
        return [*rows, ("...", f"{hidden} more machines")] if hidden else rows


def joint_coefficients(members: Sequence[Indices], solutions: Sequence[Solution]) -> tuple[Indices, Matrix]:
    """The rows that any machine uses, and their αᵢyᵢ in each. Machine k was trained on rows `members[k]`."""
    supports = [rows[solution.support] for rows, solution in zip(members, solutions, strict=True)]
    support = np.unique(np.concatenate(supports))
    coefficients = np.zeros((len(support), len(solutions)))
    for k, (rows, solution) in enumerate(zip(supports, solutions, strict=True)):
        coefficients[np.searchsorted(support, rows), k] = (solution.alpha * solution.problem.y)[
            solution.support
        ]
    return support, coefficients
