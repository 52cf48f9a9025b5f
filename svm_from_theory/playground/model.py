"""What the playground knows: the points, the settings and the answer. There is no window here."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector, as_choice
from svm_from_theory.errors import NotSeparableError, SVMError
from svm_from_theory.kernels import Kernel
from svm_from_theory.kernels.names import STANDARD, kernel_named
from svm_from_theory.kkt import certify
from svm_from_theory.notation import current
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers import smo
from svm_from_theory.solvers.anywhere import solve_anywhere

# The kernels that are valid at every setting of the sliders.
KERNELS = tuple(row.name for row in STANDARD if row.kind(**dict.fromkeys(row.parameters, 1)).is_proved)
# Past this, a refit is too slow to follow the mouse.
MOST_POINTS = 1000


@dataclass
class Scene:
    """Change any field and call `refit`. Then there is a `solution`, a `witness` or an `obstacle`."""

    X: Matrix
    y: Vector
    kernel: str
    C: float
    gamma: float
    degree: int
    hard: bool
    solution: Solution | None = None
    witness: Any = None
    obstacle: str = ""
    # While SMO is stepped through, `solution` is its iterate and `step` is the last step.
    step: Any = None
    steps_taken: int = 0
    _steps: Iterator[Any] | None = None
    _history: list[tuple[Matrix, Vector]] = field(default_factory=list)

    def make_kernel(self) -> Kernel:
        """The kernel that the settings describe. The polynomial is (gamma·xᵀz + 1)^degree."""
        as_choice(self.kernel, "kernel", KERNELS)
        kernel = kernel_named(self.kernel, self.degree, self.gamma, coef0=1)
        assert kernel is not None
        return kernel

    def refit(self) -> None:
        """Solve from scratch. An old answer never outlives the problem that it belonged to."""
        self.solution, self.witness, self.obstacle = None, None, ""
        self.step, self.steps_taken, self._steps = None, 0, None
        if len(set(self.y)) < 2:
            self.obstacle = "Click to add points of both classes."
            return
        try:
            self.solution = solve_anywhere(
                Problem(self.X, self.y, self.make_kernel(), math.inf if self.hard else self.C)
            )
        except NotSeparableError as error:
            self.witness = error.witness
        except SVMError as error:
            self.obstacle = str(error)

    def remember(self) -> None:
        """Keep the points as they are, for `undo`."""
        self._history.append((self.X.copy(), self.y.copy()))

    def undo(self) -> None:
        """Go back to the points before the last edit."""
        if self._history:
            self.X, self.y = self._history.pop()

    def add(self, point: Vector, label: float) -> None:
        """Append a point."""
        self.remember()
        self.X, self.y = np.vstack([self.X, point]), np.append(self.y, label)

    def delete(self, which: Any) -> None:
        """Remove the points at an index or a slice."""
        self.remember()
        self.X, self.y = np.delete(self.X, which, axis=0), np.delete(self.y, which)

    def advance(self) -> None:
        """Take one SMO step, starting from α = 0. After the last one, show the proved optimum again."""
        if self.solution is None:
            return
        problem = self.solution.problem
        self._steps = self._steps or smo.steps(problem, rule="second_order", tol=1e-3)
        try:
            self.step = next(self._steps)
        except (StopIteration, SVMError):
            self.refit()
            return
        self.steps_taken += 1
        self.solution = Solution(problem, self.step.alpha, self.step.bias, method="smo")

    def status(self) -> tuple[str, list[tuple[str, str]]]:
        """A headline and (name, value) rows. The verdict and the gap come from `certify`."""
        if self.witness is not None:
            return "Not separable", []
        if self.solution is None:
            return "No answer", []
        solution, proof = self.solution, certify(self.solution)
        headline = {"optimal": "Proved optimal", "not_optimal": "Not optimal"}.get(
            proof.verdict, "Undecidable"
        )
        if self.step is not None:
            headline = f"SMO step {self.steps_taken}: {headline.lower()}"
        margin = current().margin_factor * solution.margin
        return headline, [
            ("support vectors", f"{len(solution.support)} of {len(self.y)}"),
            ("margin", f"{margin:.4g}" if math.isfinite(margin) else "none: w = 0"),
            ("training errors", str(int(np.sum(solution.predict(self.X) != self.y)))),
            ("dual value", f"{proof.dual:.6g}"),
            ("duality gap", f"{proof.gap:.2g}"),
        ]
