"""Read scikit-learn's kernel machines through their attributes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, Vector, as_floats, as_vector
from svm_from_theory._numerics.points import as_points, as_sparse, is_sparse, paired_distances
from svm_from_theory.crosscheck.models.fitted import Fitted, as_nu_regression
from svm_from_theory.crosscheck.models.libsvm import pair_coefficients
from svm_from_theory.crosscheck.models.libsvm_training import match_rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel, Precomputed
from svm_from_theory.kernels.names import kernel_named

KINDS = {"SVC": "svc", "NuSVC": "nu_svc", "SVR": "svr", "NuSVR": "svr", "OneClassSVM": "one_class"}


def class_name(model: Any, known: Any) -> str | None:
    """The first of the model's classes whose name is known. Names spare us importing scikit-learn."""
    return next((kind.__name__ for kind in type(model).__mro__ if kind.__name__ in known), None)


def class_numbers(model: Any, y: Any, length: int) -> Indices:
    """Each label's position in `classes_`, or −1 for a class that our estimators left out as weightless."""
    labels, positions = np.ravel(y), {label: i for i, label in enumerate(model.classes_.tolist())}
    if len(labels) != length:
        raise InvalidInputError(f"X has {length} points but y has {len(labels)} labels. Give one per point.")
    positions |= dict.fromkeys(getattr(model, "left_out_", ()), -1)
    if set(labels.tolist()) != set(positions):
        found = list(dict.fromkeys(labels.tolist()))
        raise InvalidInputError(
            f"The model's classes are {list(positions)[:12]!a}, but y holds {found[:12]!a}. Pass the labels "
            "that it was fitted on."
        )
    return np.array([positions[label] for label in labels.tolist()])


def _kernel_and_points(model: Any, X: Any) -> tuple[Kernel, Any]:
    if isinstance(model.kernel, Kernel):
        return model.kernel, model.kernel.prepare(X)
    if model.kernel == "precomputed" or callable(model.kernel):
        kernel = Precomputed(model.kernel(X, X) if callable(model.kernel) else X)
        return kernel, np.arange(len(kernel.K))
    X = as_points(X)
    if X.shape[1] != model.shape_fit_[1]:
        raise InvalidInputError(
            f"The model was fitted on {model.shape_fit_[1]} features, but X has {X.shape[1]}. "
            "Pass its training data."
        )
    if (named := kernel_named(model.kernel, model.degree, model._gamma, model.coef0)) is not None:
        return named, X
    raise InvalidInputError(
        f"The model's kernel {model.kernel!a} is not one that check_model knows. Build a Problem with that "
        "kernel, and pass the multipliers to check."
    )


def _is_ours(model: Any) -> bool:
    return any(kind.__module__.startswith("svm_from_theory") for kind in type(model).__mro__)


def _support_rows(model: Any, X: Any, kept: Indices, classes: Indices) -> Indices:
    """Where the support vectors are in X. scikit-learn counts only the rows that have some weight."""
    support = np.asarray(model.support_)
    rows = support if _is_ours(model) or support.max(initial=0) >= len(kept) else kept[support]
    if X.ndim != 2 or not len(support) or isinstance(model.kernel, Kernel):
        return rows
    if is_sparse(X) and not paired_distances(X[rows], as_sparse(model.support_vectors_)).any():
        return rows
    points = as_floats(model.support_vectors_, "support_vectors_")
    if np.array_equal(X[rows], points):
        return rows
    own = np.repeat(np.arange(len(model.classes_)), model.n_support_) if classes.any() else classes
    return kept[match_rows(points, X[kept], own, classes[kept])]


def model_machines(model: Any, X: Any, y: Any, weights: Vector, tol: float) -> Iterator[tuple[str, Fitted]]:
    """Each machine in the model, with its name."""
    name = class_name(model, KINDS)
    assert name is not None
    if model.shape_fit_[0] != len(weights):
        raise InvalidInputError(
            f"The model was fitted on {model.shape_fit_[0]} points, but X has {len(weights)}. An optimum is "
            "optimal only for its own training data, so pass exactly that."
        )
    kind, (kernel, X) = KINDS[name], _kernel_and_points(model, X)
    classifies = kind.endswith("svc")
    classes = class_numbers(model, y, len(X)) if classifies else np.zeros(len(X), dtype=np.intp)
    kept = np.flatnonzero((weights > 0) & (classes >= 0))
    support = _support_rows(model, X, kept, classes)
    stacked = as_floats(model.dual_coef_, "dual_coef_")
    upper = weights * model.class_weight_[classes] if kind == "svc" else weights.copy()
    upper[kept] *= model.C if kind in ("svc", "svr") else 1.0

    pairs: Any = [((), stacked[0])]
    if classifies:  # Of two classes the second is positive. With more, it is the first of each pair.
        pairs = [((1, 0), stacked[0])] if len(stacked) == 1 else pair_coefficients(stacked, model.n_support_)
    for k, ((pair, values), bias) in enumerate(zip(pairs, np.ravel(model.intercept_), strict=True)):
        coefficients = np.zeros(len(X))
        coefficients[support] = values
        rows = kept[np.isin(classes[kept], pair)] if pair else kept
        if pair:
            targets = np.where(classes == pair[0], 1.0, -1.0)
        else:
            targets = as_vector(y, "y", len(X)) if kind == "svr" else np.ones(len(X))
        fitted = Fitted(
            *(kind, X[rows], targets[rows], kernel, coefficients[rows], float(bias), upper[rows], tol, rows),
            nu=getattr(model, "nu", 0.5),
            epsilon=getattr(model, "epsilon", 0.1),
            converged=not getattr(model, "fit_status_", 0),
        )
        if name == "NuSVR":
            fitted = replace(as_nu_regression(fitted), has_nu=True)
        if name == "NuSVC" and _is_ours(model) and (model.class_weight_ != 1).any():
            # It is the usual machine, at the C that ν chose times the weights.
            prices = upper[rows] * model.class_weight_[classes[rows]]
            C = np.mean(model.solutions_[k].problem.C) / prices.mean()
            fitted = replace(fitted, kind="svc", upper=C * prices)
        yield " against ".join(ascii(str(model.classes_[i]))[1:-1] for i in pair), fitted
