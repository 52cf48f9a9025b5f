"""Training all the machines of a many-class problem, and their joint answer."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Indices, Matrix, read_only
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError, NotPSDError, SVMError
from svm_from_theory.kkt.certificate import Certificate, certify
from svm_from_theory.machines.multiclass.expansion import MulticlassExpansion
from svm_from_theory.machines.multiclass.problem import MulticlassProblem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers.dispatch import solve
from svm_from_theory.solvers.family import solve_family

_WORST_FIRST = ("not_optimal", "undecidable", "optimal")
_MACHINES_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class MulticlassSolution(Report):
    """One verified `Solution` for each of `problem.problems`. `certify` proves them all."""

    problem: MulticlassProblem
    solutions: tuple[Solution, ...]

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
        return read_only(joint_coefficients(self.problem.members, self.solutions)[0])

    @cached_property
    def expansion(self) -> MulticlassExpansion:
        """All that prediction needs."""
        problem, solutions = self.problem, self.solutions
        support, coefficients = joint_coefficients(problem.members, solutions)
        return MulticlassExpansion(
            read_only(problem.X[support]),
            read_only(coefficients),
            read_only(np.array([solution.bias for solution in solutions])),
            problem.kernel,
            problem.classes,
            problem.scheme,
            np.column_stack([solution.w for solution in solutions])
            if solutions[0].problem.is_linear
            else None,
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

    def __repr__(self) -> str:
        return f"<{self._headline()}>"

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


@solve.register
def _(
    problem: MulticlassProblem, method: str = "auto", tol: float | None = None, **options: Any
) -> MulticlassSolution:
    starts = _warm_starts(problem, options.pop("warm_start", None))
    solutions: list[Solution] = []
    with closing(solve_family(problem.problems, method, tol, options, starts=starts)) as outcomes:
        for name, outcome in zip(problem.names, outcomes, strict=True):
            if isinstance(outcome, SVMError):
                if not isinstance(outcome, NotPSDError):
                    outcome.args = (f"Class {name.encode('ascii', 'backslashreplace').decode()}: {outcome}",)
                raise outcome
            solutions.append(outcome)
    return MulticlassSolution(problem, tuple(solutions))


def _warm_starts(problem: MulticlassProblem, warm_start: Any) -> tuple[Solution, ...] | None:
    if warm_start is None:
        return None
    if not isinstance(warm_start, MulticlassSolution) or warm_start.problem.names != problem.names:
        raise InvalidInputError("warm_start must be a MulticlassSolution with the same classes and scheme.")
    return warm_start.solutions


@certify.register
def _(solution: MulticlassSolution, tol: float | None = None) -> Certificate:
    """The machines are independent, so their objectives add up. The residuals are the worst machine's."""
    each = [certify(machine, tol) for machine in solution.solutions]
    k = min(range(len(each)), key=lambda k: (_WORST_FIRST.index(each[k].verdict), -each[k].violation))
    worst, rows = each[k], solution.problem.members[k]
    which = (
        f"in all {len(each)} machines" if worst.verdict == "optimal" else f"in {solution.problem.names[k]}"
    )
    return replace(
        worst,
        reason=f"{which}, {worst.reason}",
        primal=sum(certificate.primal for certificate in each),
        dual=sum(certificate.dual for certificate in each),
        gap=sum(certificate.gap for certificate in each),
        violation=max(certificate.violation for certificate in each),
        residuals={
            name: replace(residual, worst=tuple(rows[list(residual.worst)].tolist()))
            for name, residual in worst.residuals.items()
        },
    )
