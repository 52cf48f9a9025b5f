"""LIBSVM's model files: parse one, predict with it, and find its support vectors in the training data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, Matrix, Vector, as_matrix, as_vector
from svm_from_theory._limits import require_dense
from svm_from_theory.crosscheck.fitted import Fitted, implied_epsilon
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian, Kernel, Linear, Polynomial, Precomputed, Sigmoid

_KINDS = {"c_svc": "svc", "nu_svc": "svc", "epsilon_svr": "svr", "nu_svr": "svr", "one_class": "one_class"}
# The file keeps 8 digits of each coordinate, and svm-scale keeps 6.
_SAME_POINT = 1e-5
_AGAIN = "Save it again with svm-train or svm_save_model."


def is_model_text(text: str) -> bool:
    """Whether text begins as a model file does."""
    return text.lstrip().startswith("svm_type")


@dataclass(frozen=True, eq=False)
class LibsvmModel:
    """A model file's contents. `points` has a column for each index from 0, which is usually unused."""

    svm_type: str
    kernel: Kernel | None  # None if precomputed: then points[:, 0] counts the training rows from 1.
    labels: tuple[float, ...]
    counts: tuple[int, ...]
    rho: Vector
    coefficients: Matrix
    points: Matrix

    def machines(self) -> Iterator[tuple[tuple[int, ...], Vector, float]]:
        """(classes, a coefficient for each support vector, bias). f is positive for the first class."""
        if not self.labels:
            yield (), self.coefficients[:, 0], -float(self.rho[0])
        pairs = pair_coefficients(self.coefficients.T, self.counts) if self.labels else ()
        for (pair, coefficients), rho in zip(pairs, self.rho, strict=False):
            yield pair, coefficients, -float(rho)

    def decision(self, Z: Any) -> Matrix:
        """Each machine's f at the rows of Z, as svm-predict computes it."""
        Z = as_matrix(Z, "Z")
        K = Z[:, self._serials(Z.shape[1])] if self.kernel is None else self.kernel(Z, self._as_wide_as(Z))
        return np.column_stack([K @ coefficients + bias for _, coefficients, bias in self.machines()])

    def _serials(self, rows: int) -> Indices:
        serials = self.points[:, 0]
        if np.any((serials < 1) | (serials > rows) | (serials != np.round(serials))):
            raise InvalidInputError(
                f"The model uses row {serials.max():g} of its kernel matrix, but X has {rows}. Pass the whole "
                "matrix that it was trained on."
            )
        return serials.astype(np.intp) - 1

    def _as_wide_as(self, X: Matrix) -> Matrix:
        points = self.points if self.points[:, 0].any() else self.points[:, 1:]
        if points.shape[1] > X.shape[1]:
            raise InvalidInputError(
                f"The model uses {points.shape[1]} features, but the data has {X.shape[1]}. Pass the data "
                "that it was trained on."
            )
        return np.pad(points, [(0, 0), (0, X.shape[1] - points.shape[1])])


def pair_coefficients(stacked: Matrix, counts: Any) -> Iterator[tuple[tuple[int, int], Vector]]:
    """Unpack one against one. For classes i < j, i's coefficients are in row j − 1 and j's in row i."""
    classes = np.repeat(np.arange(len(counts)), counts)
    for i, j in combinations(range(len(counts)), 2):
        yield (i, j), np.select([classes == i, classes == j], [stacked[j - 1], stacked[i]], 0.0)


def parse_model(text: str) -> LibsvmModel:
    """The model in a file's text."""
    if not is_model_text(text):
        kind = (
            "a LIBLINEAR model, with no multipliers" if text.startswith("solver_type") else "no LIBSVM model"
        )
        raise InvalidInputError(f"This is {kind}. A LIBSVM model file begins with 'svm_type'.")
    lines = ((number, line.split()) for number, line in enumerate(text.splitlines(), 1) if line.strip())
    header: dict[str, list[str]] = {}
    for _, (key, *values) in lines:
        if key == "SV":
            break
        header[key] = values
    else:
        raise InvalidInputError(f"The model file has no line 'SV', so it was cut short. {_AGAIN}")

    def numbers(key: str, count: int = 1) -> list[float]:
        values = [_number(word, f"The model file's {key}") for word in header.get(key, [])]
        if len(values) != count:
            raise InvalidInputError(f"The model file's {key} has {len(values)} values, not {count}. {_AGAIN}")
        return values

    def choice(key: str, known: Any) -> str:
        if (word := " ".join(header.get(key, []))) not in known:
            raise InvalidInputError(
                f"The model file's {key} is {word[:30]!a}, not one of {', '.join(known)}."
            )
        return word

    svm_type = choice("svm_type", _KINDS)
    kernels = {
        "linear": Linear,
        "polynomial": lambda: Polynomial(*numbers("degree"), *numbers("gamma"), *numbers("coef0")),  # type: ignore[arg-type]
        "rbf": lambda: Gaussian(gamma=numbers("gamma")[0]),
        "sigmoid": lambda: Sigmoid(*numbers("gamma"), *numbers("coef0")),
        "precomputed": lambda: None,
    }
    kernel = kernels[choice("kernel_type", kernels)]()
    classes, total = int(numbers("nr_class")[0]), int(numbers("total_sv")[0])
    if classes < 2:
        raise InvalidInputError("The model has fewer than two classes, so there is no machine to check.")
    classifies = _KINDS[svm_type] == "svc"
    labels = numbers("label", classes) if classifies else []
    counts = [int(count) for count in numbers("nr_sv", classes)] if classifies else []
    rho = numbers("rho", classes * (classes - 1) // 2)
    rows = list(lines)
    if len(rows) != total or (classifies and (sum(counts) != total or min(counts) < 0)):
        raise InvalidInputError(
            f"The model file declares {total} support vectors ({counts or 'one class'}) but lists {len(rows)}. "
            f"{_AGAIN}"
        )
    coefficients, points = _support_vectors(rows, classes - 1)
    return LibsvmModel(svm_type, kernel, tuple(labels), tuple(counts), np.array(rho), coefficients, points)


def _number(word: str, where: str) -> float:
    try:
        if math.isfinite(value := float(word)):
            return value
    except ValueError:
        pass
    raise InvalidInputError(f"{where} holds {word[:30]!a} where a number belongs. {_AGAIN}")


def _support_vectors(rows: list[tuple[int, list[str]]], machines: int) -> tuple[Matrix, Matrix]:
    coefficients, entries = [], []
    for row, (line, words) in enumerate(rows):
        where = f"Line {line} of the model file"
        coefficients.append([_number(word, where) for word in (words + [""] * machines)[:machines]])
        for word in words[machines:]:
            index, _, value = word.partition(":")
            if not (index.isascii() and index.isdigit() and len(index) < 10):
                raise InvalidInputError(f"{where} holds {word[:30]!a} where index:value belongs. {_AGAIN}")
            entries.append((row, int(index), _number(value, where)))
    width = 1 + max((index for _, index, _ in entries), default=0)
    require_dense(len(rows), width, "The model's support vectors", "Use fewer features.")
    points = np.zeros((len(rows), width))
    for row, column, number in entries:
        points[row, column] = number
    return np.reshape(coefficients, (len(rows), machines)), points


def match_rows(points: Matrix, X: Matrix, point_classes: Any, classes: Any) -> Indices:
    """The row of X for each support vector: the nearest one of its class that is not yet taken."""
    from scipy.spatial import KDTree

    scale = np.maximum(np.abs(X).max(axis=0), np.finfo(float).tiny ** 0.5)
    near = KDTree(X / scale).query_ball_point(points / scale, _SAME_POINT, p=np.inf) if len(points) else []
    rows, taken = np.empty(len(points), dtype=np.intp), np.zeros(len(X), dtype=bool)
    for k, found in enumerate(near):
        candidates = np.array([i for i in sorted(found) if not taken[i] and classes[i] == point_classes[k]])
        if not len(candidates):
            cause = "has another label in the data" if len(found) else "is not among the points"
            raise InvalidInputError(
                f"Support vector {k} of the model {cause}. Pass the data that the model was trained on, after "
                "the same scaling."
            )
        rows[k] = candidates[np.argmin(np.abs((X[candidates] - points[k]) / scale).max(axis=1))]
        taken[rows[k]] = True
    return rows


def file_machines(
    model: LibsvmModel, X: Any, y: Any, weights: Vector, given: dict[str, float], tol: float
) -> Iterator[tuple[str, Fitted, list[str]]]:
    """Each machine with its name. The file holds no C, ν or ε: those not `given` are inferred, with a note."""
    X, kind = as_matrix(X), _KINDS[model.svm_type]
    targets = np.zeros(len(X)) if kind == "one_class" else _numeric_labels(y, len(X), model.labels)
    if model.kernel is None:
        has_serials = X.shape[1] == len(X) + 1
        kernel: Kernel = Precomputed(X[:, 1:] if has_serials else X)
        X, support = np.arange(len(X)), model._serials(len(X))
    else:
        kernel, everywhere = model.kernel, np.zeros(len(X))
        classes = (np.repeat(model.labels, model.counts), targets) if model.labels else (everywhere,) * 2
        if len(model.points) > len(X):
            raise InvalidInputError(
                "The model has more support vectors than the data has points. Pass all of it."
            )
        support = match_rows(model._as_wide_as(X), X, *classes)

    for pair, values, bias in model.machines():
        coefficients = np.zeros(len(X))
        coefficients[support] = values
        labels = [model.labels[i] for i in pair]
        rows = np.flatnonzero(np.isin(targets, labels)) if pair else np.arange(len(X))
        signs = np.where(targets[rows] == labels[0], 1.0, -1.0) if pair else targets
        if kind == "svr" and X.ndim == 2:
            # The file cannot tell copies of a point apart. Their coefficients rise with their targets.
            copies = np.unique(X, axis=0, return_inverse=True)[1].ravel()
            coefficients[np.lexsort((targets, copies))] = coefficients[np.lexsort((coefficients, copies))]
        fitted = Fitted(kind, X[rows], signs, kernel, coefficients[rows], bias, weights[rows], tol, rows)
        name = " against ".join(f"{label:g}" for label in labels)
        yield name, *_with_parameters(fitted, model.svm_type, given)


def _numeric_labels(y: Any, length: int, labels: tuple[float, ...]) -> Vector:
    try:
        targets = as_vector(np.asarray(y).astype(float), "y", length)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(
            f"A LIBSVM model needs one numeric label for each point ({error!a})."
        ) from None
    if labels and set(targets) != set(labels):
        found, wanted = (
            ", ".join(f"{v:g}" for v in sorted(set(values))[:12]) for values in (targets, labels)
        )
        raise InvalidInputError(
            f"The model's classes are {wanted}, but the data's are {found}. Pass the labels that it was trained on."
        )
    return targets


def _with_parameters(fitted: Fitted, svm_type: str, given: dict[str, float]) -> tuple[Fitted, list[str]]:
    weights, sizes, inferred = fitted.upper, np.abs(fitted.coefficients) / fitted.upper, []
    if svm_type == "one_class" or (svm_type == "nu_svc" and "nu" in given):
        nu = given.get("nu") or float(np.abs(fitted.coefficients).sum() / weights.sum())
        inferred += [f"nu = {nu:.6g}"] * ("nu" not in given)
        fitted = replace(fitted, kind=svm_type, nu=min(nu, 1.0))
    elif "C" in given and svm_type != "nu_svc":
        fitted = replace(fitted, upper=given["C"] * weights)
    elif fitted.kind == "svr":
        fitted = replace(fitted, upper=(sizes.max() or 1.0) * weights)
        inferred.append(f"C = {fitted.upper.max():.6g} or, if no coefficient reaches it, more")
    else:
        # A support vector inside the margin is at its bound. Class weights give each class its own.
        if svm_type == "nu_svc":  # Its f was divided by ρ ≤ 1/max α, and so was its tolerance.
            fitted = replace(fitted, tol=min(0.1, fitted.tol * max(1.0, float(sizes.max()))))
        inside = (fitted.y * fitted.values() < 1 - fitted.tol) & (sizes > 0)
        tops = [float(sizes[fitted.y == sign].max()) for sign in (1, -1)]
        reached = [bool(inside[(fitted.y == sign)].any()) for sign in (1, -1)]
        bounds = [
            top if at else max(tops) if any(reached) else math.inf
            for top, at in zip(tops, reached, strict=True)
        ]
        fitted = replace(fitted, upper=np.where(fitted.y > 0, *bounds) * weights)
        inferred.append("C = " + " and ".join(f"{bound:.6g}" for bound in dict.fromkeys(bounds)))
    if fitted.kind == "svr":
        fitted = replace(fitted, epsilon=given["epsilon"] if "epsilon" in given else implied_epsilon(fitted))
        inferred += [f"epsilon = {fitted.epsilon:.4g}"] * ("epsilon" not in given)
    note = (
        f"A model file does not hold its training parameters, so they were read from its coefficients: "
        f"{'; '.join(inferred)}. Give them to have them checked too."
    )
    return fitted, [note] * bool(inferred)
