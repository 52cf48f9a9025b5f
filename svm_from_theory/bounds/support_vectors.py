"""B6: only a point that the classifier rests on can be misclassified when it is left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import ROUNDING, Indices, Vector, read_only, sign
from svm_from_theory._report import Report, Rows
from svm_from_theory.bounds.formulas import Bound
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kkt import certify
from svm_from_theory.lagrangian.svm import as_solution
from svm_from_theory.problem import Problem
from svm_from_theory.problem.classifier import as_problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers import solve

# The true leave-one-out error takes one solve for each support vector.
MAX_RETRAININGS = 1_000
# A solution that passes `certify` has every yf to well within this.
_SLIGHT = 0.01
# An f below this share of the typical one is the 0 that a solver left inexact.
_TIE = 1e-9


def support_vector_bound(solution: Solution) -> Bound:
    """Leave-one-out error ≤ (support vectors)/N, for an optimal solution.

    If no support vector is free, the bias is the middle of an interval. Up to two other points then hold the
    interval's ends. Each counts too if the bias, without it, moves far enough to misclassify it.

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
    if holders := _holding_the_bias(solution):
        terms["share of other points that hold the bias"] = len(holders) / len(solution.problem)
    assumptions = ("the solution is optimal", "the kernel and C stay the same when a point is left out")
    return Bound("Support-vector bound", terms, assumptions, None, risk="leave-one-out error")


def _holding_the_bias(solution: Solution) -> list[int]:
    """The points with α = 0 without which the middle of the optimal biases may put them on the wrong side.

    The bias can move against a class until one of its points with α < C reaches the margin from beyond, or
    a support vector of the other class reaches it from inside. A free support vector stops it at once.
    """
    alpha, y = solution.alpha, solution.problem.y
    beyond, holders = y * solution.decision(solution.problem.X) - 1, []
    below_C = ~solution.problem.scale.on_bounds(alpha)[1] & (beyond > -_SLIGHT)

    def room(label: int) -> Vector:
        """How far each point lets the bias move against this class."""
        return np.where(y == label, np.where(below_C, beyond, np.inf), np.where(alpha > 0, -beyond, np.inf))

    for label in (-1, 1):
        first, second = np.argsort(room(label), kind="stable")[:2]
        shift = (room(label)[second] - room(-label).min()) / 2
        if alpha[first] <= 0 and 1 + beyond[first] - shift < _SLIGHT:
            holders.append(int(first))
    return holders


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
        N, support = len(self.solution.problem), len(self.solution.support)
        count = round(self.bound.value * N)
        share = f"{count}/{N} = {self.bound.value:.4g}"
        if count > support:
            share += f" (no support vector is free, so it counts {count - support} more for the bias)"
        return [("support-vector bound", share), ("misclassified points", self.misclassified)]


def leave_one_out(problem: Problem, **options: Any) -> LeaveOneOut:
    """Train without each point in turn, and classify it. `options` go to `solve`.

    Removing a point with α = 0 changes neither w nor, if some support vector is free, the bias. So only the
    points that `support_vector_bound` counts are retrained. The only point of its class counts as an error.

    >>> leave_one_out(Problem([[-9], [-1], [1], [2]], [-1, -1, 1, 1])).misclassified.tolist()
    [1]
    """
    problem = as_problem(problem)

    def trained(problem: Problem) -> Solution:
        return as_solution(solve(problem, **options))

    solution, X, y = trained(problem), problem.X, problem.y
    suspects = sorted([*solution.support, *_holding_the_bias(solution)])
    if len(suspects) > MAX_RETRAININGS:
        raise TooLargeError(
            f"Leave-one-out would solve {len(suspects):,} problems, past the limit of {MAX_RETRAININGS:,}. "
            "Use support_vector_bound, or cross-validation with a few folds."
        )

    def is_error(i: int) -> bool:
        others = np.arange(len(y)) != i
        if y[i] not in y[others]:
            return True
        machine = trained(Problem(X[others], y[others], problem.kernel, problem.upper[others], problem.bias))
        f = machine.decision(X)
        zero = _TIE * float(np.median(np.abs(f))) + ROUNDING * (1 + abs(machine.bias))
        return bool(sign(f + zero)[i] != y[i])

    misclassified = np.array([i for i in suspects if is_error(i)], dtype=np.intp)
    return LeaveOneOut(read_only(misclassified), solution, support_vector_bound(solution))
