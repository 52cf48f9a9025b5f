"""`LinearSVC`, in place of scikit-learn's."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from svm_from_theory._arrays import Indices, Matrix, Vector, as_count, as_number
from svm_from_theory._limits import MAX_CUBIC_POINTS
from svm_from_theory._numerics.points import as_points, equal_rows, is_sparse, with_columns
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.estimators.inputs import (
    as_choice,
    as_class_weights,
    as_classes,
    as_weights,
    for_scikit_learn,
)
from svm_from_theory.kkt import certify
from svm_from_theory.machines import TwoNormProblem
from svm_from_theory.machines.liblinear import crammer_singer, one_norm, two_norm
from svm_from_theory.problem import Problem
from svm_from_theory.problem.multiclass import require_few_machines
from svm_from_theory.solvers import solve

# scikit-learn's default for `max_iter`. Only a lower one can stop a solver short of its proof.
_UNLIMITED = 1000


class LinearSVC(ClassifierMixin, BaseEstimator):
    """The linear classifier, with the parameters, objective and fitted attributes of `sklearn.svm.LinearSVC`.

    As there, it minimises ½‖w‖² + ½b² + CΣξᵢ² for each class against the rest. `loss="hinge"` drops the
    square, and the textbook's free bias is `SVC(kernel="linear")`. `certificates_` holds the proofs.
    `dual` and `random_state` are accepted and cannot change the optimum.

    >>> LinearSVC(C=0.25).fit([[-1], [1]], ["no", "yes"]).coef_.round(3).tolist()
    [[0.5]]
    """

    coef_: Any

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: Any = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: Any = None,
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = _UNLIMITED,
    ) -> None:
        self.penalty, self.loss, self.dual, self.tol, self.C = penalty, loss, dual, tol, C
        self.multi_class, self.fit_intercept = multi_class, fit_intercept
        self.intercept_scaling, self.class_weight = intercept_scaling, class_weight
        self.verbose, self.random_state, self.max_iter = verbose, random_state, max_iter

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A weight multiplies its point's C. With the l2 penalty, `solutions_` holds the machines."""
        self._require_supported()
        X, y = validate_data(self, for_scikit_learn(X), y, dtype=np.float64, accept_sparse="csr")
        weights = as_weights(sample_weight, len(y))
        self.classes_, codes = as_classes(y)
        if len(self.classes_) < 2:
            raise InvalidInputError("A classifier needs at least two classes, but got 1 class.")
        require_few_machines(len(self.classes_), len(y), "rest")
        class_weights = as_class_weights(self.class_weight, self.classes_, codes, weights)
        scale = as_number(self.intercept_scaling, "intercept_scaling", above=0) if self.fit_intercept else 1.0
        points, C = as_points(X), as_number(self.C, "C", above=0) * weights

        self.solutions_: tuple[Any, ...] = ()
        self._gaps: tuple[Any, ...] = ()
        if self.penalty == "l2" and self.multi_class == "ovr":
            # Penalising b/scale is penalising b on the points X/scale, at C·scale².
            machines = self._machines(
                points if scale == 1 else points / scale, codes, C * scale**2, class_weights
            )
            try:
                self.solutions_ = tuple(self._solve(*machine) for machine in machines)
            except NotConvergedError:
                if self.loss == "hinge" or is_sparse(points) or points.shape[1] > MAX_CUBIC_POINTS:
                    raise
        if self.solutions_:
            W = np.array([np.append(each.w / scale, each.bias) for each in self.solutions_])
            steps = [each.iterations or 0 for each in self.solutions_]
        else:
            points = with_columns(points, np.full((len(y), 1), scale * bool(self.fit_intercept)))
            W, steps = self._by_duality_gap(points, codes, C, class_weights)
            W[:, -1] *= scale
        self.coef_, self.intercept_ = W[:, :-1].copy(), W[:, -1].copy() if self.fit_intercept else 0.0
        self.n_iter_ = max(1, *steps)
        return self

    @property
    def certificates_(self) -> tuple[Any, ...]:
        """The proof for each machine."""
        check_is_fitted(self)
        return self._gaps or tuple(certify(solution, self.tol) for solution in self.solutions_)

    def decision_function(self, X: Any) -> Matrix:
        """wᵀx + b: one number for each point with two classes, and otherwise one for each class."""
        check_is_fitted(self)
        X = validate_data(self, for_scikit_learn(X), accept_sparse="csr", reset=False)
        f = X @ self.coef_.T
        f = (f.toarray() if scipy.sparse.issparse(f) else f) + self.intercept_
        return f[:, 0] if f.shape[1] == 1 else f

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the largest f. With two classes, `classes_[1]` where f > 0."""
        f = self.decision_function(X)
        return self.classes_[(f > 0).astype(np.intp) if f.ndim == 1 else f.argmax(axis=1)]

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix, which pays with `penalty="l1"`."""
        check_is_fitted(self)
        self.coef_ = scipy.sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        check_is_fitted(self)
        self.coef_ = self.coef_.toarray() if scipy.sparse.issparse(self.coef_) else self.coef_
        return self

    @property
    def _most(self) -> int | None:
        return max(self.max_iter, 1) if self.max_iter < _UNLIMITED else None

    def _machines(self, X: Any, codes: Indices, C: Vector, class_weights: Vector) -> Iterator[Any]:
        """(X, y, C) for each class against the rest. As in LIBLINEAR, "the rest" has no class weight."""
        is_binary = len(class_weights) == 2
        for k in [1] if is_binary else range(len(class_weights)):
            prices = C * np.where((codes == k) | is_binary, class_weights[codes], 1)
            yield _with_weight(X, np.where(codes == k, 1.0, -1.0), prices)

    def _solve(self, X: Any, y: Vector, C: Vector) -> Any:
        bias, prices = "penalised" if self.fit_intercept else "none", C[0] if np.ptp(C) == 0 else C
        problem: Any = (
            Problem(X, y, None, prices, bias)
            if self.loss == "hinge"
            else TwoNormProblem(X, y, None, 2 * prices, bias)
        )
        try:
            return solve(problem, "linear", self.tol, max_iterations=self._most, progress=bool(self.verbose))
        except NotConvergedError as error:
            if self._most is None or error.solution is None:
                return solve(problem, tol=self.tol, progress=bool(self.verbose))
            warnings.warn(f"Stopped at max_iter={self.max_iter}: {error}", ConvergenceWarning, stacklevel=4)
            return error.solution

    def _by_duality_gap(self, X: Any, codes: Indices, C: Vector, class_weights: Vector) -> tuple[Matrix, Any]:
        # With l1 many w can be optimal. Sorted and merged, dense rows reach the same one in any order.
        keys = equal_rows(X) * len(class_weights) + codes
        _, rows, places = np.unique(keys, return_index=True, return_inverse=True)
        X, codes, C = for_scikit_learn(X[rows]), codes[rows], np.bincount(places, C).astype(float)
        tol = as_number(self.tol, "tol", above=0)
        if self.multi_class == "ovr":
            machines = self._machines(X, codes, C, class_weights)
            method: Any = one_norm if self.penalty == "l1" else two_norm
            w, self._gaps, steps = zip(*(method(*each, tol, self._most) for each in machines), strict=True)
            W = np.array(w)
        else:
            X, codes, C = _with_weight(X, codes, C * class_weights[codes])
            W, gap, count = crammer_singer(X, np.eye(len(class_weights))[codes], C, tol, self._most)
            W, self._gaps, steps = W.T if len(class_weights) > 2 else np.diff(W).T, (gap,), (count,)
        if not all(self._gaps):
            worst = max(each.gap / each.primal for each in self._gaps)
            warnings.warn(
                f"The fit is not proved optimal: its duality gap is {worst:.1e} of its objective, above "
                f"tol={tol:g}. Standardise the features, lower C, or raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return W, steps

    def _require_supported(self) -> None:
        as_count(self.max_iter, "max_iter", least=0)
        as_choice(self.dual, "dual", "auto", True, False)
        choice = (
            as_choice(self.penalty, "penalty", "l2", "l1"),
            as_choice(self.loss, "loss", "squared_hinge", "hinge"),
        )
        # scikit-learn has no solver for the others. Code that runs here should run there.
        duals = {
            ("l2", "squared_hinge"): (True, False),
            ("l2", "hinge"): (True,),
            ("l1", "squared_hinge"): (False,),
        }
        is_joint = as_choice(self.multi_class, "multi_class", "ovr", "crammer_singer") != "ovr"
        if not is_joint and (choice not in duals or self.dual not in ("auto", *duals[choice])):
            raise InvalidInputError(
                f"Unsupported set of arguments: penalty={self.penalty!a}, loss={self.loss!a}, "
                f'dual={self.dual}. Leave dual at "auto". For "l1" with "hinge", use machines.LPProblem.'
            )


def _with_weight(X: Any, y: Any, C: Vector) -> tuple[Any, Any, Vector]:
    if not (rows := np.flatnonzero(C)).size:
        raise InvalidInputError("Every point has a weight of zero. Give some class a positive class_weight.")
    return (X, y, C) if len(rows) == len(C) else (X[rows], y[rows], C[rows])
