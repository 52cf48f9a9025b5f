"""A trained machine with all that is needed to apply it to new data."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Matrix, Points, Vector, as_choice, as_count, as_matrix
from svm_from_theory._report import Report, Rows
from svm_from_theory.datasets.dataset import Dataset, Layout
from svm_from_theory.datasets.names import listing, locate
from svm_from_theory.datasets.one_hot import before_encoding, indicators, require_known, sources
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.saved.vocabulary import Vocabulary
from svm_from_theory.solution import KernelExpansion
from svm_from_theory.solution.base import BaseSolution
from svm_from_theory.solution.multiclass import MulticlassSolution
from svm_from_theory.solution.standardizer import Standardizer
from svm_from_theory.solution.votes import MulticlassExpansion

_DEFAULT_CLASSES = {"classification": (-1, 1), "regression": (), "novelty": ("outlier", "inlier")}


@dataclass(frozen=True, eq=False, repr=False)
class Model(Report):
    """A kernel expansion with its class names, its standardisation or vocabulary, and its columns.

    Build one with `Model.of`. `task` is "classification", "regression" or "novelty". Two `classes` name
    f < 0 and f ≥ 0, and `against_rest` says that the first stands for every class but the second.

    >>> from svm_from_theory import Problem, solve
    >>> data = Dataset([[0.0], [2.0]], ["cold", "hot"])
    >>> Model.of(solve(Problem(data.X, data.y)), data).predict([[0.5], [3]]).tolist()
    ['cold', 'hot']
    """

    machine: Any
    _: KW_ONLY
    task: str = "classification"
    classes: tuple[Any, ...] = ()
    against_rest: bool = False
    standardizer: Standardizer | None = None
    feature_names: tuple[str, ...] | None = None
    label_name: str | None = None
    layout: Layout | None = None
    vocabulary: Vocabulary | None = None

    def __post_init__(self) -> None:
        as_choice(self.task, "task", _DEFAULT_CLASSES)
        if not hasattr(self.machine, "coefficients"):
            raise InvalidInputError(
                f"Model takes an expansion, not {type(self.machine).__name__}. Use Model.of."
            )
        usual = _DEFAULT_CLASSES[self.task] if self.has_one_machine else tuple(self.machine.classes.tolist())
        classes = tuple(c.item() if isinstance(c, np.generic) else c for c in self.classes) or usual
        if not len(classes) == len(set(classes)) == len(usual):
            raise InvalidInputError(
                f"This machine needs {len(usual)} different class names, not {listing(classes)}."
            )
        object.__setattr__(self, "classes", classes)
        if self.vocabulary and (
            self.standardizer or self.machine.points.shape[1:] != self.vocabulary.idf.shape
        ):
            raise InvalidInputError(
                f"The vocabulary has {len(self.vocabulary.terms):,} terms. They must be the features, "
                "with no standardizer. Train on vocabulary.transform(texts)."
            )
        sizes = {
            "feature_names": None if self.feature_names is None else len(self.feature_names),
            "standardizer": self.standardizer and len(self.standardizer.mean),
            "layout": self.layout and len(self.layout.features),
        }
        for name, size in sizes.items():
            if size not in (None, self.features):
                raise InvalidInputError(f"The machine has {self.features} features, but {name} has {size}.")

    @classmethod
    def of(
        cls,
        solution: Any,
        data: Dataset | None = None,
        *,
        positive: Any = None,
        standardizer: Standardizer | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> "Model":
        """The model of a solution. `data` supplies the names, and `positive` is as in `data.signed`.

        Give the `standardizer` or the `vocabulary` if the problem's points came out of one.
        """
        solution = getattr(solution, "solution", solution)  # An exact solution has a float one inside.
        is_solution = isinstance(solution, BaseSolution | MulticlassSolution)
        if not is_solution and not isinstance(solution, KernelExpansion | MulticlassExpansion):
            raise InvalidInputError(
                f"A model is made from a solution, but got {type(solution).__name__}. Pass what solve "
                "returned, or store an estimator as you would scikit-learn's."
            )
        task = solution.problem.task if is_solution else "classification"
        model = cls(
            getattr(solution, "expansion", solution),
            task=task,
            standardizer=standardizer,
            vocabulary=vocabulary,
        )
        if data is None:
            return model
        if task == "classification" and model.has_one_machine:
            model = replace(model, classes=data.sides(positive), against_rest=len(data.classes) > 2)
        return replace(
            model, feature_names=data.feature_names, label_name=data.label_name, layout=data.layout
        )

    @property
    def has_one_machine(self) -> bool:
        """Whether f is one function, and not one for each class or pair of classes."""
        return isinstance(self.machine, KernelExpansion)

    @property
    def features(self) -> int:
        """How many columns a point takes. A string takes one."""
        return 1 if self.takes_strings else int(self.machine.points.shape[1])

    @property
    def takes_strings(self) -> bool:
        """Whether a point is a text, or whatever else its kernel takes in place of a row of numbers."""
        return self.vocabulary is not None or self.machine.points.ndim != 2

    def weightiest_words(self, count: int = 10) -> dict[str, list[tuple[str, float]]]:
        """For each class of a linear model of text, the terms that speak most for it, with their weights.

        A weight is the term's entry of w, turned towards that class. One against one, it is the mean over
        the class's machines. A regression has the classes "lower" and "higher".
        """
        if self.vocabulary is None or self.machine.w is None:
            raise InvalidInputError("Words have weights only in a model of text with the linear kernel.")
        w, names, terms = self.machine.w, self.classes or ("lower", "higher"), self.vocabulary.terms
        if self.has_one_machine:
            w = np.column_stack([-w, w])
        elif self.machine.scheme == "pairs":
            first, second = (np.eye(len(names))[side] for side in np.triu_indices(len(names), 1))
            w = w @ (first - second) / (len(names) - 1)
        ranked = (np.argsort(-column, kind="stable")[: as_count(count, "count")] for column in w.T)
        return {
            str(name): [(terms[j], float(column[j])) for j in best if column[j] > 0]
            for name, column, best in zip(names, w.T, ranked, strict=True)
        }

    def decision(self, Z: Any) -> Vector:
        """f(z) for points in their original units. With many classes there is a column for each machine."""
        return self.machine.decision(self._prepared(Z))

    def predict(self, Z: Any) -> NDArray[Any]:
        """Each point's class name, or for a regression its value."""
        if self.task == "regression":
            return self.decision(Z)
        if self.has_one_machine:
            return np.array(self.classes)[(self.machine.predict(self._prepared(Z)) > 0).astype(int)]
        return np.array(self.classes)[self.machine.scores(self._prepared(Z)).argmax(axis=1)]

    def _prepared(self, Z: Any) -> Points:
        names = list(getattr(Z, "columns", ()))
        is_frame = bool(names) and all(isinstance(name, str) for name in names)
        is_encoded = is_frame and set(self.feature_names or [""]) <= set(names)
        layout = self.layout if self.layout and self.layout.words and not is_encoded else None
        wanted = before_encoding(layout, self.feature_names)[1] if layout else self.feature_names
        if wanted and is_frame:
            Z = Z[[names[j] for j in locate(wanted, names)]]
            Z = np.asarray(Z).ravel() if self.takes_strings else Z
        Z = _encoded(Z, layout) if layout else Z
        step = self.vocabulary or self.standardizer
        return Z if step is None else step.transform(Z)

    def _headline(self) -> str:
        count, has_w = len(self.machine.points), self.machine.w is not None
        held = "w alone" if has_w and not count else f"{count:,} support vectors"
        return f"Model: {self.task}, {self.machine.kernel!r}, {held}"

    def _rows(self) -> Rows:
        return [
            *([("classes", self.classes)] if self.classes else []),
            ("features", self.feature_names or self.features),
            *([("terms", len(self.vocabulary.terms))] if self.vocabulary else []),
            ("standardised", "no" if self.standardizer is None else "yes"),
        ]


def _encoded(Z: Any, layout: Layout) -> Matrix:
    """Rows with words, encoded as the training table was. Numbers, one for each feature, are left alone."""
    columns, count = sources(layout), len(layout.features)
    rows = Z if isinstance(Z, np.ndarray) else np.asarray(Z, dtype=object)
    has_words = rows.dtype.kind in "OU" and any(isinstance(cell, str) for cell in rows.flat)
    if rows.shape[1:] == (count,) and not has_words:
        return as_matrix(Z, "Z")
    if rows.shape[1:] != (len(columns),):
        raise InvalidInputError(
            f"The model takes rows of {len(columns)} values, with their words, or of {count} encoded "
            f"features, but the shape is {rows.shape}."
        )
    X = np.empty((len(rows), count))
    for j, (places, words) in enumerate(columns):
        if words:
            cells = list(map(str, rows[:, j]))
            X[:, places] = block = indicators(cells, words)
            require_known(block, cells, words, "Point {}".format)
        else:
            X[:, places] = as_matrix(rows[:, [j]].tolist(), f"column {j} of Z")
    return X
