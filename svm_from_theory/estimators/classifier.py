"""One-against-one classification with scikit-learn's fitted attributes, signs included."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from svm_from_theory._arrays import Indices, Matrix, Vector
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.estimators.base import KernelEstimator
from svm_from_theory.estimators.inputs import as_choice, as_class_weights, as_classes
from svm_from_theory.estimators.probability import pair_scalings
from svm_from_theory.machines.platt import PlattScaling, coupled, sigmoid
from svm_from_theory.problem.multiclass import MulticlassProblem
from svm_from_theory.solution.stack import Machines
from svm_from_theory.solution.votes import net_gains, votes

# With more classes than this, prediction uses `dual_coef_`'s layout, which leaves out the zeros.
_FEW_CLASSES = 12


def _has_probability(model: Any) -> bool:
    if model.probability in (False, "deprecated"):
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class PairwiseClassifier(ClassifierMixin, KernelEstimator):
    """A subclass says which two-class problems to solve. With two classes, +1 is `classes_[1]`.

    With more, the pairs run (0, 1), (0, 2), … and +1 is the first class of each.
    """

    probability: Any
    class_weight: Any
    decision_function_shape: str
    break_ties: bool
    random_state: Any

    def _price(self) -> Any:
        """What multiplies each point's weight to give its C."""
        return 1.0

    def _train(self, problem: MulticlassProblem, weights: Vector) -> tuple[Machines, Machines]:
        """The answers as they were verified, and as the usual machines that scikit-learn stores."""
        raise NotImplementedError

    def _retrain(self, part: MulticlassProblem, usual: Machines) -> Machines:
        """The `usual` machines again, on a part of their points."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train one machine for each pair of classes. `solutions_` holds them, for `certify`."""
        self._require_supported()
        data = self._read(X, y, sample_weight)
        labels, codes = as_classes(data.y)
        class_weight = as_class_weights(self.class_weight, labels, codes)
        weights = data.weights * class_weight[codes]
        kept = np.flatnonzero(weights)
        present, codes = np.unique(codes[kept], return_inverse=True)
        if len(present) < 2:
            raise InvalidInputError(
                f"A classifier needs at least two classes with positive weight, but got {len(present)} class."
            )
        self.classes_, self.class_weight_ = labels[present], class_weight[present]
        self.left_out_ = np.delete(labels, present).tolist()

        points = data.points if len(kept) == len(weights) else data.points[kept]
        C = self._price() * (1.0 if (weights[kept] == 1).all() else weights[kept])
        order = 1 - codes if len(present) == 2 else codes
        problem = MulticlassProblem(points, order, data.kernel, C, scheme="pairs")
        verified, usual = self._train(problem, data.weights[kept])

        support, self.n_support_, packed = _packed(usual, codes)
        coefficients = packed.T if len(present) > _FEW_CLASSES else _unpacked(packed, self.n_support_)
        w = usual.weights if problem.is_linear else None
        self._keep(data, kept[support], coefficients, usual.biases, w, list(usual.alone.values()))
        self.dual_coef_, self._verified = self._like_input(packed), verified
        self.n_iter_ = np.maximum(verified.iterations, 1).astype(np.int32)
        self.__dict__.pop("solutions_", None)
        self.scalings_: tuple[PlattScaling, ...] = ()
        if self.probability not in (False, "deprecated"):
            self.scalings_ = pair_scalings(usual, self._retrain, check_random_state(self.random_state))
        # LIBSVM fits the first class's probability, and with two classes its f is −f.
        self.probA_ = np.array([each.A for each in self.scalings_])
        self.probB_ = np.array([each.B for each in self.scalings_]) * (-1 if len(present) == 2 else 1)
        return self

    @cached_property
    def solutions_(self) -> tuple[Any, ...]:
        """The verified solution for each pair of classes."""
        check_is_fitted(self)
        return replace(self._verified).solutions

    def decision_function(self, X: Any) -> Matrix:
        """f with two classes. With more: each pair's f for "ovo", or for "ovr" a score per class."""
        check_is_fitted(self)
        if len(self.classes_) == 2:
            return self._values(X)[:, 0]
        return self._values(X) if self.decision_function_shape == "ovo" else self._values(X, self._scores)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the most votes. A tie goes to the first, or with `break_ties` to the surest."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise InvalidInputError('break_ties must be False when decision_function_shape is "ovo".')

        def winners(f: Matrix) -> Indices:
            if len(self.classes_) == 2:
                return (f[:, 0] >= 0).astype(np.intp)
            # As in scikit-learn, f = 0 votes for the second class here and for the first in the scores.
            return (self._scores(f) if self.break_ties else votes(f > 0, len(self.classes_))).argmax(axis=1)

        found = self._values(X, winners)
        return self.classes_[found]

    @available_if(_has_probability)
    def predict_proba(self, X: Any) -> Matrix:
        """Each class's probability, by Platt scaling. The likeliest need not be what `predict` gives."""
        check_is_fitted(self)
        if not len(self.probA_):
            raise NotFittedError("predict_proba is not available when fitted with probability=False")
        A, B = self.probA_, self.probB_
        if len(self.classes_) == 2:
            return self._values(X, lambda f: sigmoid((A * f - B) * [-1, 1]))
        return self._values(X, lambda f: coupled(sigmoid(A * f + B), len(self.classes_)))

    @available_if(_has_probability)
    def predict_log_proba(self, X: Any) -> Matrix:
        """The logarithm of `predict_proba`."""
        return np.log(np.maximum(self.predict_proba(X), np.finfo(float).tiny))

    def _unbiased(self, Z: Any) -> Matrix:
        if self._w is not None or self._coefficients.shape[1] == len(self.intercept_):
            return super()._unbiased(Z)
        Z = self._prepared(Z)
        ends, (first, second) = np.cumsum(self.n_support_), np.triu_indices(len(self.classes_), 1)
        sums = np.stack([self._sums(Z, part) for part in map(slice, ends - self.n_support_, ends)], axis=1)
        return sums[:, first, second - 1] + sums[:, second, first]

    def _scores(self, f: Matrix) -> Matrix:
        """Votes, plus each class's summed f squeezed into (−1/3, 1/3) so that it only breaks ties."""
        confidence = net_gains(f, len(self.classes_))
        return votes(f >= 0, len(self.classes_)) + confidence / (3 * (np.abs(confidence) + 1))

    def _require_supported(self) -> None:
        as_choice(self.probability, "probability", True, False, "deprecated")
        as_choice(self.decision_function_shape, "decision_function_shape", "ovr", "ovo")


def _packed(machines: Machines, codes: Indices) -> tuple[Indices, NDArray[np.int32], Matrix]:
    """The support vectors by class, their counts, and their coefficients in LIBSVM's layout.

    For the pair i < j, class i's coefficients are in row j − 1 and class j's in row i.
    """
    (rows, machine, values), classes = machines.terms, len(machines.problem.classes)
    support = np.flatnonzero(np.bincount(rows))
    support = support[np.argsort(codes[support], kind="stable")]
    position = np.zeros(len(codes), np.intp)
    position[support] = np.arange(len(support))
    other = np.add(*np.triu_indices(classes, 1))[machine] - codes[rows]
    packed = np.zeros((classes - 1, len(support)))
    packed[other - (other > codes[rows]), position[rows]] = values
    return support, np.bincount(codes[support], minlength=classes).astype(np.int32), packed


def _unpacked(packed: Matrix, counts: NDArray[np.int32]) -> Matrix:
    """One row for each support vector, and one column for each machine."""
    own, (first, second) = np.repeat(np.arange(len(counts)), counts)[:, None], np.triu_indices(len(counts), 1)
    return packed.T[:, second - 1] * (own == first) + packed.T[:, first] * (own == second)
