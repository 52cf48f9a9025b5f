"""Data sets by name."""

import numpy as np

from svm_from_theory.datasets import toys
from svm_from_theory.datasets.dataset import Dataset
from svm_from_theory.errors import InvalidInputError

_LABEL_NAMES = {
    "iris": "species",
    "wine": "cultivar",
    "breast_cancer": "diagnosis",
    "digits": "digit",
    "diabetes": "progression",
}
_TOYS = ("blobs", "xor", "circles", "moons")
NAMES = (*_LABEL_NAMES, *_TOYS)


def canonical_name(name: str) -> str:
    """One spelling for "Breast-Cancer", "breast cancer" and "breast_cancer"."""
    return str(name).lower().replace("-", "_").replace(" ", "_")


def load(name: str) -> Dataset:
    """One of `NAMES`: a real data set from scikit-learn's own files, or a toy with its default settings.

    The labels of "diabetes" are numeric targets, for regression.

    >>> data = load("iris").select(classes=["versicolor", "virginica"], features=[2, 3])
    >>> data.X.shape, data.feature_names
    ((100, 2), ('petal length (cm)', 'petal width (cm)'))
    """
    key = canonical_name(name)
    if key in _TOYS:
        X, y = getattr(toys, key)()
        return Dataset(X, y.astype(int).astype(str), ("x1", "x2"), "y", key)
    if key not in _LABEL_NAMES:
        raise InvalidInputError(f"There is no data set called {name!a}. Choose from {', '.join(NAMES)}.")
    import sklearn.datasets

    bunch = getattr(sklearn.datasets, f"load_{key}")()
    labels = bunch.target if key == "diabetes" else np.asarray(bunch.target_names).astype(str)[bunch.target]
    return Dataset(bunch.data, labels, tuple(map(str, bunch.feature_names)), _LABEL_NAMES[key], key)
