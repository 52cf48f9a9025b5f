"""What a fitted object predicts, whatever it calls the method, and the bias that its predictions imply."""

import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.crosscheck.solvers.forms import Form, numbers
from svm_from_theory.crosscheck.solvers.names import role_of
from svm_from_theory.crosscheck.solvers.slots import EMPTY, parameters
from svm_from_theory.problem import Problem

_DECIDES = (
    r"_?decision\w*|project|distance|transform|forward",
    r"predict|classify",
    r"\w*predict\w*|hypothesis|(compute_|get_)?score(s|_\w+)|test",
)


@dataclass(frozen=True)
class Predictions:
    """By the first of these `owners` that has a method for it."""

    owners: tuple[Any, ...]
    form: Form

    def __call__(self, Z: Matrix) -> Vector | None:
        """f at these points if it has a method for that, or else the class."""
        for owner in self.owners:
            names = [name for pattern in _DECIDES for name in dir(owner) if re.fullmatch(pattern, name, re.I)]
            for method in (getattr(owner, name, None) for name in names if "prob" not in name):
                if callable(method) and (found := self._answers_of(method, Z)) is not None:
                    return found
        return None

    def _answers_of(self, method: Any, Z: Matrix) -> Vector | None:
        def at(points: Any, count: int) -> Any:
            needed = [p.name for p in parameters(method) if p.default is EMPTY]
            with_labels = len(needed) == 2 and (role_of(needed[1]) == "y" or needed[1].lower()[0] == "y")
            said = method(points, *[self.form.targets(np.ones(count))] * with_labels)
            return numbers(said[0] if isinstance(said, tuple) else said).reshape(count)

        with contextlib.suppress(Exception):
            return at(self.form.points(Z), len(Z))
        with contextlib.suppress(Exception):
            return np.concatenate([at(z, 1) for z in Form(ones=self.form.ones).points(Z)])
        return None

    def bias(self, X: Matrix, scores: Callable[[Matrix], Vector]) -> float | None:
        """The b in f = scores + b. From classes alone, bisection finds a point where f = 0."""
        Z = np.vstack([X, *(X.mean(axis=0) + far * (X - X.mean(axis=0)) for far in (10, 1000))])
        if (said := self(Z)) is None:
            return None
        rest = said[: len(X)] - scores(X)
        if len(np.unique(said)) > 3 and np.ptp(rest) <= 1e-6 * np.abs(said).max():
            return float(np.median(rest))
        if (said > 0).all() or not (said > 0).any():
            return None
        ends = Z[[np.argmin(said > 0), np.argmax(said > 0)]]
        for _ in range(55):
            middle = ends.mean(axis=0)
            ends[int(np.all(np.asarray(self(np.array([middle, middle]))) > 0))] = middle
        return round(-float(scores(ends)[0]), 11) + 0.0


def decision_values(problem: Problem, parts: Mapping[str, Any], Z: Matrix) -> Vector:
    """f at the points Z, from w if the answer has one."""
    scores = Z @ parts["w"] if "w" in parts else problem.kernel(Z, problem.X) @ (parts["alpha"] * problem.y)
    return scores + parts.get("bias", 0.0)
