"""The forms in which solvers want their points and labels, and give their numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.answers.answer import unwrap
from svm_from_theory.problem import Problem

SHAPES: tuple[str, ...] = (
    "flat",
    "column",
    "integers",
    "lists",
    "pandas",
    "series",
    "matrix",
    "transposed",
    "rows",
)
SHAPES += ("columns", "sparse", "dicts")
# For a solver that takes the points and the labels in one argument.
TOGETHER = ("classes", "pairs", "both", "labels and points", "label first")


def numbers(value: Any) -> Any:
    """The value as a new array of floats, or None if it is not made of numbers."""
    if isinstance(value, dict) and value and all(type(key) is int and 0 <= key < 50 for key in value):
        value = [value.get(key, 0.0) for key in range(max(value) + 1)]  # A vector by its features.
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

    `labels` is "signed", "01", or what the solver calls the negative class and the positive one. A data frame
    has these `columns`, of which the last holds the labels.
    """

    labels: Any = "signed"
    shape: str = "flat"
    ones: str | None = None
    columns: tuple[str, ...] = ()

    def points(self, X: Any) -> Any:
        X = np.array(X)
        X = np.insert(X, 0 if self.ones == "first" else X.shape[1], 1.0, axis=1) if self.ones else X
        if self.shape == "pandas":
            import pandas

            named = len(self.columns) == X.shape[1] + 1
            return pandas.DataFrame(X, columns=self.columns[:-1] if named else None)
        if self.shape == "sparse":
            import scipy.sparse

            return scipy.sparse.csr_matrix(X)
        if self.shape == "dicts":
            return [dict(enumerate(x)) for x in X.tolist()]
        X = X.T.copy() if self.shape in ("transposed", "rows", "columns") else X
        return X.tolist() if self.shape == "lists" else np.asmatrix(X) if self.shape == "matrix" else X

    def labelled(self, problem: Problem) -> Any:
        """Points and labels in one argument. Unless the shape says otherwise, each row ends in its label."""
        X, y = Form(ones=self.ones).points(problem.X), Form(self.labels, "integers").targets(problem.y)
        if self.columns:
            return self.points(problem.X).assign(**{self.columns[-1]: y})
        entries = y.astype(object) if y.dtype.kind == "U" else y
        together = {
            "classes": {label: X[y == label] for label in np.unique(y).tolist()},
            "pairs": list(zip(X, y, strict=True)),
            "both": (X, y),
            "labels and points": (y, X),
            "label first": np.column_stack([entries, X]),
        }
        if self.shape in together:
            return together[self.shape]
        return Form(shape=self.shape).points(np.column_stack([X, entries]))

    def targets(self, y: Any) -> Any:
        own = (0, 1) if self.labels == "01" else (-1, 1) if self.shape == "integers" else (-1.0, 1.0)
        y = np.array(self.labels if isinstance(self.labels, tuple) else own)[(y > 0).astype(int)]
        if self.shape in ("pandas", "series"):
            import pandas

            return pandas.Series(y)
        y = (
            y[:, None]
            if self.shape in ("column", "columns", "matrix")
            else y[None]
            if self.shape == "rows"
            else y
        )
        return y.tolist() if self.shape == "lists" else np.asmatrix(y) if self.shape == "matrix" else y
