"""What every estimator shares: scikit-learn's input conventions, its kernel parameters, and prediction."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from svm_from_theory._arrays import Indices, Matrix, Points, Vector, as_count, as_number
from svm_from_theory._limits import require_dense
from svm_from_theory.errors import InvalidInputError, NotConvergedError, NotPSDError
from svm_from_theory.estimators.inputs import as_weights, for_scikit_learn
from svm_from_theory.kernels import Kernel, Precomputed
from svm_from_theory.kernels.names import STANDARD, kernel_named
from svm_from_theory.kernels.psd import NegativeDirection
from svm_from_theory.solution.votes import in_blocks
from svm_from_theory.solvers.loop import kkt_point, solve

_NO_TARGET = "no_validation"


@dataclass(frozen=True, eq=False)
class Training:
    """The arguments of `fit`, checked. `points` are what `kernel` takes: row numbers, if it is a matrix."""

    X: Any
    y: Any
    weights: Vector
    kernel: Kernel
    points: Points


class KernelEstimator(BaseEstimator):
    """`fit` calls `_read`, then `_solve` for each machine, then `_keep`. Prediction calls `_values`."""

    kernel: Any
    degree: int
    gamma: Any
    coef0: float
    tol: float
    cache_size: float
    verbose: bool
    max_iter: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._is_precomputed
        tags.input_tags.sparse = not self._is_precomputed
        return tags

    @property
    def coef_(self) -> Any:
        """w, with one row per machine, read-only. Only the linear kernel has it."""
        check_is_fitted(self)
        if self._w is None:
            raise AttributeError("coef_ is only available when using a linear kernel")
        coef = self._like_input(self._w.T)
        (coef.data if scipy.sparse.issparse(coef) else coef).flags.writeable = False
        return coef

    @property
    def _is_precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    def _takes_any_points(self, X: Any) -> bool:
        """Whether the kernel, not scikit-learn, checks X: a user's function, or strings and sets."""
        if isinstance(self.kernel, Kernel):
            return not scipy.sparse.issparse(X) and self.kernel.prepare(X).ndim == 1
        return callable(self.kernel)

    def _read(self, X: Any, y: Any = _NO_TARGET, sample_weight: Any = None) -> Training:
        if isinstance(self.kernel, type):
            raise InvalidInputError(f"kernel is a class. Pass an object: {self.kernel.__name__}(...).")
        X = for_scikit_learn(X)
        has_target = not (isinstance(y, str) and y == _NO_TARGET)
        if self._takes_any_points(X):
            y = column_or_1d(y, warn=True) if has_target else None
        else:
            precision = [np.float64, np.float32] if self._is_precomputed else np.float64
            sparse = False if self._is_precomputed else "csr"
            # scikit-learn's conversions are a tenth of a small fit, and such arrays need none.
            is_ready = _is_plain(X, 2, "d") and _is_plain(y, 1, "dilq")
            checked = validate_data(
                self, X, y, skip_check_array=is_ready, dtype=precision, accept_sparse=sparse
            )
            X, y = checked if has_target else (checked, None)
        n = X.shape[0] if hasattr(X, "shape") else len(X)
        if has_target and len(y) != n:
            raise InvalidInputError(f"X has {n} points but y has {len(y)} values. Give one per point.")
        weights = as_weights(sample_weight, n)
        self.shape_fit_, self._sparse = getattr(X, "shape", (n,)), scipy.sparse.issparse(X)
        self._gamma = self._gamma_for(X, weights)

        # A user's function takes whole matrices.
        self._pairwise: Any = (
            self.kernel if callable(self.kernel) and not isinstance(self.kernel, Kernel) else None
        )
        if self._pairwise is not None:
            require_dense(n, n, "The Gram matrix", "Use fewer points, or fewer features and a named kernel.")
        kernel = Precomputed(self._gram(X, n)) if self._pairwise else self._named_kernel(X)
        by_row_number = self._pairwise is not None or self._is_precomputed
        return Training(X, y, weights, kernel, kernel.prepare(np.arange(n) if by_row_number else X))

    def _gram(self, X: Any, n: int) -> Any:
        K = _dense(self._pairwise(X, X))
        if np.shape(K) != (n, n):
            raise InvalidInputError(
                f"The kernel function must take two matrices and return a value for each pair of rows, but "
                f"it gave shape {np.shape(K)} for {n} points. For a function of two points use Function(f)."
            )
        return K

    def _gamma_for(self, X: Any, weights: Vector) -> float:
        """The value of "scale" is 1/(features × variance), where a point of weight 2 counts as two points."""
        if not isinstance(self.gamma, str):
            return as_number(self.gamma, "gamma", least=0)
        if self.gamma not in ("scale", "auto"):
            raise InvalidInputError(f'gamma must be a number, "scale" or "auto", but it is {self.gamma!a}.')
        if callable(self.kernel) or self._is_precomputed:
            return 0.0
        share = weights / weights.sum() / X.shape[1]
        mean = float(np.sum(share @ X))
        variance = (
            np.sum(share @ X.multiply(X)) - mean**2 if self._sparse else np.sum(share @ (X - mean) ** 2)
        )
        return 1 / X.shape[1] if self.gamma == "auto" else float(1 / X.shape[1] / variance if variance else 1)

    def _named_kernel(self, X: Any = None) -> Kernel:
        if isinstance(self.kernel, Kernel):
            return self.kernel
        if self._is_precomputed:
            return Precomputed(X)
        if (kernel := kernel_named(str(self.kernel), self.degree, self._gamma, self.coef0)) is not None:
            return kernel
        raise InvalidInputError(
            f"kernel must be one of {', '.join(row.scikit_learn for row in STANDARD)}, precomputed, a kernel "
            f"object or a function of two matrices, but it is {ascii(self.kernel)[:60]}."
        )

    def _options(self) -> dict[str, Any]:
        limited = as_count(self.max_iter, "max_iter", least=-1) >= 0
        cache_mb = as_number(self.cache_size, "cache_size", above=0)
        limit = {"max_iterations": self.max_iter} if limited else {}
        return {"cache_mb": cache_mb, "progress": bool(self.verbose), **limit}

    def _solve(self, problem: Any) -> Any:
        """The verified solution. As in scikit-learn, reaching the user's own `max_iter` only warns."""
        try:
            try:
                return solve(problem, tol=self.tol, **self._options())
            except NotPSDError as error:
                # Notebooks routinely try the sigmoid kernel, which scikit-learn trains without a word.
                if getattr(problem, "is_hard", False) or not isinstance(error.witness, NegativeDirection):
                    raise
                message = f"{error} The fit is a KKT point, which need not be the optimum."
                warnings.warn(message, ConvergenceWarning, stacklevel=3)
            return kkt_point(problem, self.tol, self._options())
        except NotConvergedError as error:
            if self.max_iter < 0 or not hasattr(error.solution, "expansion"):
                raise
            warnings.warn(f"Stopped at max_iter={self.max_iter}: {error}", ConvergenceWarning, stacklevel=3)
            return error.solution

    def _keep(
        self,
        data: Training,
        support: Indices,
        coefficients: Matrix,
        biases: Vector,
        w: Any,
        solutions: list[Any],
    ) -> None:
        """Store the fit. `coefficients` has a row for each of `support`, and `w` one for each feature."""
        self.support_, self.intercept_ = support.astype(np.int32), biases
        self.fit_status_ = int(any(solution.status == "not_converged" for solution in solutions))
        self._kernel, self._points, self._coefficients = data.kernel, data.points[support], coefficients
        self._X, self._w = data.X if self._pairwise else None, w
        if isinstance(self.kernel, str) and not self._is_precomputed:
            self.support_vectors_ = data.X[support]
        else:
            is_object = isinstance(self.kernel, Kernel)
            self.support_vectors_ = for_scikit_learn(self._points) if is_object else np.empty((0, 0))

    def _like_input(self, matrix: Matrix) -> Any:
        """scikit-learn's fitted matrices are sparse after a sparse fit."""
        return scipy.sparse.csr_matrix(matrix) if self._sparse and not callable(self.kernel) else matrix

    def _values(self, X: Any, finish: Callable[[Matrix], Any] = lambda f: f) -> Any:
        """f for each point (rows) and machine (columns), or `finish` of that, a block of rows at a time."""
        check_is_fitted(self)
        X = for_scikit_learn(X)
        if not self._takes_any_points(X):
            X = validate_data(self, X, dtype=np.float64, accept_sparse="csr", reset=False)
        elif self._pairwise is None:
            X = self._kernel.prepare(X)
        else:
            X = check_array(_dense(self._pairwise(X, self._X)))
        return in_blocks(
            X.shape[0], len(self.intercept_), lambda rows: finish(self._unbiased(X[rows]) + self.intercept_)
        )

    def _unbiased(self, Z: Any) -> Matrix:
        return self._sums(self._prepared(Z), slice(None)) if self._w is None else Z @ self._w

    def _prepared(self, Z: Any) -> Any:
        return Z if self._pairwise is not None or self._is_precomputed else self._kernel.prepare(Z)

    def _sums(self, Z: Any, part: slice) -> Matrix:
        """The terms of some of the support vectors, summed for each column of the coefficients."""
        coefficients = self._coefficients[part]
        if self._pairwise is not None or self._is_precomputed:
            return Z[:, self.support_[part]] @ coefficients
        if not len(coefficients):
            return np.zeros((len(Z), coefficients.shape[1]))
        return self._kernel.weighted_sum(Z, self._points[part], coefficients)


def _is_plain(array: Any, ndim: int, types: str) -> bool:
    is_array = type(array) is np.ndarray and array.ndim == ndim and array.dtype.char in types
    return bool(is_array and array.size and array.dtype.isnative and np.isfinite(array).all())


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix
