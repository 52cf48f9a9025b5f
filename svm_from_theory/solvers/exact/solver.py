"""The exact solver: check convexity, pivot, then prove the answer by other code."""

from fractions import Fraction
from typing import Any

import numpy as np

from svm_from_theory.errors import NotConvergedError, NotPSDError, NotSeparableError
from svm_from_theory.kernels import Linear, Polynomial
from svm_from_theory.problem import Problem
from svm_from_theory.solvers.dispatch import solve
from svm_from_theory.solvers.exact.pivoting import Budget, maximise_dual
from svm_from_theory.solvers.exact.problem import ExactProblem, as_exact_problem
from svm_from_theory.solvers.exact.proofs import another_optimum, kkt_failures, negative_direction
from svm_from_theory.solvers.exact.rationals import Exact, product
from svm_from_theory.solvers.exact.solution import ExactHullPoint, ExactNegativeDirection, ExactSolution


def solve_exact(problem: Problem | ExactProblem) -> ExactSolution:
    """The optimum in fractions, for rational data and rational kernel values.

    Floats are read by `as_fraction`, so 0.1 is 1/10. The limit is 200 points, and fewer if the
    fractions grow to thousands of digits. A hard margin on data that no plane separates raises
    `NotSeparableError`, whose witness is in fractions too.

    >>> print(solve_exact(Problem([[0, 0], [3, 4]], [-1, 1])))
    Exact solution (the KKT conditions hold with no tolerance)
      alpha      (2/25, 2/25), unique
      w          (6/25, 8/25)
      bias       -1, unique
      objective  2/25
      margin     5/2
    """
    problem, budget = as_exact_problem(problem), Budget()
    _require_concave(problem, budget)
    outcome = maximise_dual(problem, budget)
    if outcome.unbounded:
        raise NotSeparableError(
            "The classes are not separable with this kernel: a point lies in both convex hulls (see the "
            "error's witness), so no hard margin exists. Use a finite C or a richer kernel.",
            _hull_point(problem, outcome.alpha),
        )
    alpha, y = outcome.alpha, np.array(problem.y, dtype=object)
    # A point with α < C needs yf ≥ 1, and one with α > 0 needs yf ≤ 1. Each bounds the bias by rᵢ.
    r = y - product(problem.gram, alpha * y)
    below_C, above_zero = alpha != np.array(problem.upper), alpha != 0
    lo, hi = r[np.where(y > 0, below_C, above_zero)].max(), r[np.where(y > 0, above_zero, below_C)].min()
    bias = (lo + hi) / 2
    _require_proved(kkt_failures(problem, alpha, bias))
    other = another_optimum(problem, alpha, np.flatnonzero(r == bias).tolist(), budget)
    if other is not None:
        _require_proved(kkt_failures(problem, other, bias))
    return ExactSolution(
        problem, tuple(alpha), (lo, hi), None if other is None else tuple(other), outcome.pivots
    )


@solve.register
def _(problem: ExactProblem, method: str = "auto", tol: float | None = None, **options: Any) -> Any:
    if method in ("auto", "exact") and tol is None and not options:
        return solve_exact(problem)
    return solve(problem.rounded, method, tol, **options)


def _require_concave(problem: ExactProblem, budget: Budget) -> None:
    K = problem.gram
    if (K != K.T).any():
        i, j = np.argwhere(K != K.T)[0]
        raise NotPSDError(
            f"The Gram matrix is not exactly symmetric: K[{i}, {j}] differs from K[{j}, {i}]. "
            "An inner product is symmetric. Check the kernel, or use (K + K.T) / 2."
        )
    # Other proofs of validity may rest on eigenvalues in float64, which is not enough here.
    proved = type(problem.kernel) in (Linear, Polynomial) and problem.kernel.is_proved
    if not proved and (c := negative_direction(K, budget)) is not None:
        c = c * Fraction(1, abs(c).max())
        raise NotPSDError(
            "Read as fractions, the Gram matrix is not positive semidefinite (see the error's witness), so "
            "the KKT conditions prove nothing. Use a valid kernel. If its values were rounded, use "
            'method="auto", which allows for rounding.',
            ExactNegativeDirection(tuple(c), c @ product(K, c)),
        )


def _hull_point(problem: ExactProblem, ray: Exact) -> ExactHullPoint:
    """A ray of the dual has α ≥ 0, Σαᵢyᵢ = 0 and w = 0. Scaled, it is two sets of convex weights."""
    y = np.array(problem.y, dtype=object)
    weights = ray / ray[y > 0].sum()
    distance = (weights * y) @ product(problem.gram, weights * y)
    _require_proved(["its witness is wrong"] if distance or weights @ y or weights.min() < 0 else [])
    point = tuple(product(weights[y > 0], problem.X[y > 0])) if problem.rounded.is_linear else None
    return ExactHullPoint(tuple(weights), tuple(weights[y > 0]), tuple(weights[y < 0]), point)


def _require_proved(failures: list[str]) -> None:
    if failures:
        raise NotConvergedError(
            f"The exact solver's answer failed its proof: {failures[0]}. Please report this."
        )
