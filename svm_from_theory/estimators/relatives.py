"""`SVR`, `NuSVR`, `NuSVC` and `OneClassSVM`, in place of scikit-learn's."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OutlierMixin, RegressorMixin

from svm_from_theory._arrays import Indices, Vector, as_vector, sign
from svm_from_theory.errors import NotConvergedError
from svm_from_theory.estimators.base import KernelEstimator, Training
from svm_from_theory.estimators.classifier import PairwiseClassifier
from svm_from_theory.machines import NuProblem, NuRegressionProblem, OneClassProblem, RegressionProblem
from svm_from_theory.machines.nu import NuSolution
from svm_from_theory.problem import Problem
from svm_from_theory.problem.base import as_penalty
from svm_from_theory.problem.multiclass import MulticlassProblem
from svm_from_theory.solution.stack import Machines


class _OneMachine(KernelEstimator):
    def _store(self, data: Training, rows: Indices, solution: Any) -> None:
        """Keep the solution on these rows of the data under scikit-learn's names."""
        coefficients, biases = solution.expansion.coefficients, np.array([solution.bias])
        w = solution.w[:, None] if solution.problem.is_linear else None
        self._keep(data, rows[solution.support], coefficients[:, None], biases, w, [solution])
        self.solutions_ = (solution,)
        self.dual_coef_ = self._like_input(coefficients[None])
        self.n_support_ = np.array([len(coefficients)], dtype=np.int32)
        self.n_iter_ = max(1, solution.iterations or 0)


class _Regressor(RegressorMixin, _OneMachine):
    C: float

    def _solution(self, X: Any, y: Vector, kernel: Any, C: Any) -> Any:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Each point's C is multiplied by its weight."""
        data = self._read(X, y, sample_weight)
        rows, C = np.flatnonzero(data.weights), as_penalty(self.C, 1)
        prices = C if (data.weights == 1).all() else C * data.weights[rows]
        y = as_vector(data.y, "y")[rows]
        self._store(data, rows, self._solution(data.points[rows], y, data.kernel, prices))
        return self

    def predict(self, X: Any) -> Vector:
        """f at each point."""
        return self._values(X)[:, 0]


class SVR(_Regressor):
    """ε-insensitive regression, with the parameters and fitted attributes of `sklearn.svm.SVR`.

    `solutions_` holds the one verified `RegressionSolution`. With `C=math.inf` every point must lie within
    the tube, and the solution is that of a finite C which no multiplier reaches.

    >>> SVR(kernel="linear", epsilon=0.5).fit([[0], [2]], [0, 3]).predict([[1]]).round(9).tolist()
    [1.5]
    """

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
    ) -> None:
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.tol, self.C, self.epsilon, self.shrinking = tol, C, epsilon, shrinking
        self.cache_size, self.verbose, self.max_iter = cache_size, verbose, max_iter

    def _solution(self, X: Any, y: Vector, kernel: Any, C: Any) -> Any:
        if np.isfinite(C).all():
            return self._solve(RegressionProblem(X, y, kernel, C, self.epsilon))
        # A bound that no multiplier touches can be removed without moving the optimum.
        unit = (np.ptp(y) or 1.0) / (np.abs(kernel.diagonal(X)).max() or 1.0)
        with suppress(NotConvergedError):
            for C in unit * 100.0 ** np.arange(1, 6):
                solution = self._solve(RegressionProblem(X, y, kernel, C, self.epsilon))
                if np.abs(solution.coefficients).max() < 0.999 * C or solution.status == "not_converged":
                    return solution
        raise NotConvergedError(
            f"With C = inf every target must lie within epsilon = {self.epsilon:g} of f, and no such f was "
            "found. Use a finite C, a larger epsilon or a richer kernel."
        )


class NuSVR(_Regressor):
    """ν-regression, with the parameters and fitted attributes of `sklearn.svm.NuSVR`.

    `solutions_` holds the one verified `NuRegressionSolution`, whose `epsilon` is the tube that ν chose.

    >>> NuSVR(kernel="linear").fit([[0], [2]], [0, 3]).predict([[1]]).round(9).tolist()
    [1.5]
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
    ) -> None:
        self.nu, self.C, self.kernel, self.degree, self.gamma = nu, C, kernel, degree, gamma
        self.coef0, self.shrinking, self.tol, self.cache_size = coef0, shrinking, tol, cache_size
        self.verbose, self.max_iter = verbose, max_iter

    def _solution(self, X: Any, y: Vector, kernel: Any, C: Any) -> Any:
        return self._solve(NuRegressionProblem(X, y, kernel, C, self.nu))


class OneClassSVM(OutlierMixin, _OneMachine):
    """The one-class SVM, with the parameters and fitted attributes of `sklearn.svm.OneClassSVM`.

    `solutions_` holds the one verified `OneClassSolution`.

    >>> OneClassSVM(nu=0.2, gamma=0.1).fit([[0], [1], [2]]).predict([[0.5], [9]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
    ) -> None:
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.tol, self.nu, self.shrinking = tol, nu, shrinking
        self.cache_size, self.verbose, self.max_iter = cache_size, verbose, max_iter

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """`y` is ignored. A point of weight 2 counts as two points."""
        data = self._read(X, sample_weight=sample_weight)
        rows = np.flatnonzero(data.weights)
        weights = None if (data.weights == 1).all() else data.weights[rows]
        self._store(
            data, rows, self._solve(OneClassProblem(data.points[rows], data.kernel, self.nu, weights))
        )
        self.offset_ = -self.intercept_
        return self

    def decision_function(self, X: Any) -> Vector:
        """f at each point, which is negative outside the boundary."""
        return self._values(X)[:, 0]

    def score_samples(self, X: Any) -> Vector:
        """f + ρ at each point."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> NDArray[np.int64]:
        """+1 on or inside the boundary, and −1 outside."""
        return sign(self.decision_function(X))


class NuSVC(PairwiseClassifier):
    """ν-classification, with the parameters and fitted attributes of `sklearn.svm.NuSVC`.

    As there, the fitted f is divided by ρ, so that its margin planes are at ±1. `solutions_` holds a
    verified `NuSolution` for each pair of classes. With `class_weight` it holds the usual machine's
    `Solution`, whose C is the class's weight divided by the unweighted ρ.

    >>> NuSVC(kernel="linear").fit([[0, 0], [3, 4]], ["no", "yes"]).coef_.round(2).tolist()
    [[0.24, 0.32]]
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: Any = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.nu, self.kernel, self.degree, self.gamma, self.coef0 = nu, kernel, degree, gamma, coef0
        self.shrinking, self.probability, self.tol, self.cache_size = shrinking, probability, tol, cache_size
        self.class_weight, self.verbose, self.max_iter = class_weight, verbose, max_iter
        self.decision_function_shape, self.break_ties = decision_function_shape, break_ties
        self.random_state = random_state

    def _train(self, problem: MulticlassProblem, weights: Vector) -> tuple[Machines, Machines]:
        pairs = zip(problem.problems, problem.members, strict=True)
        solutions = dict(enumerate(self._solve_pair(pair, weights[rows]) for pair, rows in pairs))
        usual = {k: _as_usual(solution) for k, solution in solutions.items()}
        return Machines(problem, (), solutions), Machines(problem, (), usual)

    def _solve_pair(self, pair: Problem, weights: Vector) -> Any:
        counts = None if (weights == 1).all() else weights
        solution = self._solve(NuProblem(pair.X, pair.y, pair.kernel, self.nu, counts))
        if (self.class_weight_ == 1).all():
            return solution
        # ν fixes Σα in each class, which would undo most of a class weight. So ν chooses C, and the weights
        # multiply that.
        weighted = self._solve(replace(pair, C=_as_usual(solution).problem.C / weights * pair.C))
        return replace(weighted, status=solution.status) if solution.status == "not_converged" else weighted

    def _retrain(self, part: MulticlassProblem, usual: Machines) -> Machines:
        # A fold keeps the C that ν chose, since ν itself may have no solution there.
        whole = usual.problem.problems
        prices = [usual.alone[k].problem.upper[0] / pair.upper[0] for k, pair in enumerate(whole)]
        pairs = (replace(pair, C=price * pair.C) for pair, price in zip(part.problems, prices, strict=True))
        return Machines(part, (), dict(enumerate(map(self._solve, pairs))))


def _as_usual(solution: Any) -> Any:
    if not isinstance(solution, NuSolution):
        return solution
    if solution.rho < 0 and solution.status == "kkt_point":
        # A kernel that is not PSD can turn f against the labels. Dividing by ρ turns it back, as in LIBSVM.
        problem = replace(solution.problem, y=-solution.problem.y)
        solution = replace(solution, problem=problem, bias=-solution.bias, rho=-solution.rho)
    # Otherwise only an answer cut short can have ρ ≤ 0. Any positive scale gives the same labels.
    return (solution if solution.rho > 0 else replace(solution, rho=1.0)).as_classifier()
