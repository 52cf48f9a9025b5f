"""scikit-learn's conventions for weights and choices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from svm_from_theory._arrays import Indices, Vector, as_vector
from svm_from_theory._numerics.points import is_sparse
from svm_from_theory.errors import InvalidInputError


def for_scikit_learn(X: Any) -> Any:
    """This package's sparse points as SciPy's, which scikit-learn would otherwise fill in."""
    return X.tocsr() if is_sparse(X) else X


def as_choice(value: Any, name: str, *choices: Any) -> Any:
    """A parameter that is one of a few words or truth values."""
    if not isinstance(value, str | int | np.bool_) or value not in choices:
        listed = " or ".join(f'"{each}"' if isinstance(each, str) else str(each) for each in choices)
        raise InvalidInputError(f"{name} must be {listed}, but it is {ascii(value)[:40]}.")
    return value


def as_weights(sample_weight: Any, n: int) -> Vector:
    """One weight for each point."""
    if sample_weight is None:
        return np.ones(n)
    weights = as_vector(
        np.full(n, sample_weight) if np.isscalar(sample_weight) else sample_weight, "sample_weight", n
    )
    if weights.min() < 0 or not weights.any():
        raise InvalidInputError(
            "sample_weight multiplies each point's C, so no weight may be negative, and the weights must "
            "not all be zero. A weight of zero leaves its point out."
        )
    return weights


def as_classes(y: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The distinct labels, and each point's position among them."""
    # scikit-learn's test takes as long as a small fit, and only these could be a regression's targets.
    if y.dtype.kind not in "biuU" or 2 * len(np.unique(y)) > len(y):
        check_classification_targets(y)
    return np.unique(y, return_inverse=True)


def as_class_weights(
    class_weight: Any, labels: NDArray[Any], codes: Indices, counts: Vector | None = None
) -> Vector:
    """One weight for each class. For "balanced", each point `counts` that many times."""
    if class_weight is None:
        return np.ones(len(labels))
    if isinstance(class_weight, str) and class_weight == "balanced":
        sizes = np.bincount(codes, counts)
        return sizes.sum() / len(sizes) / np.where(sizes > 0, sizes, np.inf)
    weights = compute_class_weight(class_weight, classes=labels, y=labels[codes])
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise InvalidInputError(
            f"class_weight multiplies each class's C, so it must be finite and at least 0, but it is "
            f"{weights.tolist()}. A weight of zero leaves its class out."
        )
    return weights
