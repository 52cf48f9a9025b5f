"""The forms in which solvers want their points and labels, and give their numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.answers.answer import unwrap
from svm_from_theory.problem import Problem

SHAPES = ("flat", "column", "integers", "lists", "pandas", "series", "matrix", "transposed", "rows")


def numbers(value: Any) -> Any:
    """The value as a new array of floats, or None if it is not made of numbers."""
    if value is None or isinstance(value, str | bool | Mapping) or callable(value):
        return None
    try:
        value = value.detach().numpy() if hasattr(value, "detach") else value
        return np.array(
            value if isinstance(value, np.ndarray | float) else unwrap(value, "alpha"), dtype=float
        )
    except (TypeError, ValueError, RuntimeError):
        return None


@dataclass(frozen=True)
class Form:
    """How the data are handed over. `ones` puts a column of ones "first" or "last".

    `labels` is "signed", "01", or what the solver calls the negative class and the positive one.
    """

    labels: Any = "signed"
    shape: str = "flat"
    ones: str | None = None

    def points(self, X: Any) -> Any:
        X = np.array(X)
        X = np.insert(X, 0 if self.ones == "first" else X.shape[1], 1.0, axis=1) if self.ones else X
        if self.shape == "pandas":
            import pandas

            return pandas.DataFrame(X)
        X = X.T.copy() if self.shape in ("transposed", "rows") else X
        return X.tolist() if self.shape == "lists" else np.asmatrix(X) if self.shape == "matrix" else X

    def labelled(self, problem: Problem) -> Any:
        """Points and labels in one argument: a dict of the two classes, or rows that end in their label."""
        X, y = Form(ones=self.ones).points(problem.X), Form(self.labels, "integers").targets(problem.y)
        if self.shape == "classes":
            return {label: X[y == label] for label in np.unique(y).tolist()}
        return Form(shape=self.shape).points(
            np.column_stack([X, y.astype(object) if y.dtype.kind == "U" else y])
        )

    def targets(self, y: Any) -> Any:
        own = (0, 1) if self.labels == "01" else (-1, 1) if self.shape == "integers" else (-1.0, 1.0)
        y = np.array(self.labels if isinstance(self.labels, tuple) else own)[(y > 0).astype(int)]
        if self.shape in ("pandas", "series"):
            import pandas

            return pandas.Series(y)
        y = y[:, None] if self.shape in ("column", "matrix") else y[None] if self.shape == "rows" else y
        return y.tolist() if self.shape == "lists" else np.asmatrix(y) if self.shape == "matrix" else y
