"""B6: only a support vector can be misclassified when it is left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import Indices, read_only
from svm_from_theory._report import Report, Rows
from svm_from_theory.bounds.formulas import Bound
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kkt import certify
from svm_from_theory.lagrangian.svm import as_solution
from svm_from_theory.problem import Problem, as_problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers import solve

# The true leave-one-out error takes one solve for each support vector.
MAX_RETRAININGS = 1_000


def support_vector_bound(solution: Solution) -> Bound:
    """Leave-one-out error ≤ (support vectors)/N, for an optimal solution.

    Averaged over samples, the leave-one-out error is the expected risk after training on N − 1 points.
    So this bounds that risk on average, and says nothing certain about one classifier.

    >>> support_vector_bound(solve(Problem([[-2], [-1], [1], [2]], [-1, -1, 1, 1]))).value
    0.5
    """
    solution = as_solution(solution)
    certificate = certify(solution)
    if certificate.verdict == "not_optimal":
        raise InvalidInputError(
            f"The bound needs an optimal solution, but {certificate.reason} Use solve(problem)."
        )
    terms = {"share of support vectors": len(solution.support) / len(solution.problem)}
    assumptions = ("the solution is optimal", "the kernel and C stay the same when a point is left out")
    return Bound("Support-vector bound", terms, assumptions, None, risk="leave-one-out error")


@dataclass(frozen=True, eq=False)
class LeaveOneOut(Report):
    """The points that are `misclassified` by the machine trained on all the others, beside the `bound`."""

    misclassified: Indices
    solution: Solution
    bound: Bound

    @property
    def errors(self) -> int:
        """How many points are misclassified when left out."""
        return len(self.misclassified)

    @property
    def error_rate(self) -> float:
        """The leave-one-out error, as a share of N."""
        return self.errors / len(self.solution.problem)

    def _headline(self) -> str:
        return f"Leave-one-out error {self.errors}/{len(self.solution.problem)} = {self.error_rate:.4g}"

    def _rows(self) -> Rows:
        share = f"{len(self.solution.support)}/{len(self.solution.problem)} = {self.bound.value:.4g}"
        return [("support-vector bound", share), ("misclassified points", self.misclassified)]


def leave_one_out(problem: Problem, **options: Any) -> LeaveOneOut:
    """Train without each point in turn, and classify it. `options` go to `solve`.

    Removing a point with α = 0 changes neither w nor, if some support vector is free, the bias. So only the
    support vectors are retrained. The only point of its class counts as an error.

    >>> leave_one_out(Problem([[-9], [-1], [1], [2]], [-1, -1, 1, 1])).misclassified.tolist()
    [1]
    """
    problem = as_problem(problem)

    def trained(problem: Problem) -> Solution:
        return as_solution(solve(problem, **options))

    solution, X, y = trained(problem), problem.X, problem.y
    low, high = solution.bias_interval
    suspects = solution.support if low == high and "on_margin" in solution.kinds else np.arange(len(y))
    if len(suspects) > MAX_RETRAININGS:
        raise TooLargeError(
            f"Leave-one-out would solve {len(suspects):,} problems, past the limit of {MAX_RETRAININGS:,}. "
            "Use support_vector_bound, or cross-validation with a few folds."
        )

    def is_error(i: int) -> bool:
        others = np.arange(len(y)) != i
        if y[i] not in y[others]:
            return True
        machine = trained(Problem(X[others], y[others], problem.kernel, problem.upper[others]))
        return bool(machine.predict(X[[i]])[0] != y[i])

    misclassified = np.array([i for i in suspects if is_error(i)], dtype=np.intp)
    return LeaveOneOut(read_only(misclassified), solution, support_vector_bound(solution))
