"""Badly conditioned problems, with the exact solver as the judge.

    python benchmarks/robustness.py [PROBLEMS]

An answer is right when its decision values are within 1e-4·max(1, |f|) of the exact ones.
"""

import sys
from collections import Counter
from fractions import Fraction

import numpy as np
from sklearn.svm import SVC

import svm_from_theory as svm
from svm_from_theory.kernels import Linear, Polynomial
from svm_from_theory.solvers.exact import ExactProblem, solve_exact

METHODS = ("auto", "primal", "dual", "smo", "fast", "scikit-learn")


def nasty_problem(seed: int) -> svm.Problem:
    """Ties, repeats, offsets up to 1e8, scales from 1e-8 to 1e8 (per feature too), and C from 1e-10 to ∞."""
    rng = np.random.default_rng(seed)
    n, m = int(rng.integers(3, 22)), int(rng.integers(1, 5))
    y = np.r_[1, -1, rng.choice([-1, 1], n - 2)]
    grid = rng.choice([1, 64])
    X = np.round((rng.normal(size=(n, m)) + rng.choice([0, 1, 3]) * y[:, None]) * grid) / grid
    linear = rng.random() < 0.6
    if rng.random() < 0.3:
        X = X + 2.0 ** rng.integers(0, 27 if linear else 6)
    if rng.random() < 0.3:
        X = X * 2.0 ** rng.integers(-7, 8, m)
    if rng.random() < 0.3:
        X = X * 2.0 ** (rng.integers(-27, 27) if linear else rng.integers(-6, 6))
    kernel = Linear() if linear else Polynomial(int(rng.integers(2, 6)), 1, int(rng.integers(0, 2)))
    return svm.Problem(X, y, kernel, np.inf if rng.random() < 0.25 else 2.0 ** rng.integers(-33, 43))


def decision_values(problem: svm.Problem, method: str) -> np.ndarray:
    if method != "scikit-learn":
        return svm.solve(problem, method).decision(problem.X)
    kernel = {"kernel": "linear"} if problem.is_linear else {"kernel": "poly", **vars(problem.kernel)}
    try:
        model = SVC(C=problem.C, tol=1e-6, max_iter=1_000_000, **kernel).fit(problem.X, problem.y)
    except (ValueError, UserWarning) as error:
        raise svm.errors.NotConvergedError(str(error)) from None
    return model.decision_function(problem.X)


def outcomes(seed: int, methods: tuple[str, ...] = METHODS) -> dict[str, str]:
    """For each method: "right", "refused" (an error that claims nothing) or "wrong"."""
    problem = nasty_problem(seed)
    X = [[Fraction(value) for value in row] for row in problem.X.tolist()]
    C = problem.C if problem.is_hard else Fraction(problem.C)
    try:
        exact = solve_exact(ExactProblem(X, problem.y, problem.kernel, C))
    except svm.errors.NotSeparableError:
        exact = None
    found = {}
    for method in methods:
        try:
            f = decision_values(problem, method)
        except svm.errors.NotSeparableError:
            found[method] = "wrong" if exact else "right"
        except svm.errors.NotConvergedError:
            found[method] = "refused"
        else:
            found[method] = "right" if exact and is_close(f, exact, problem) else "wrong"
    return found


def is_close(f: np.ndarray, exact, problem: svm.Problem) -> bool:
    """Whether f matches the exact decision values for some optimal bias."""
    truth = np.array(exact.functional_margins, dtype=float) * problem.y
    allowed = 1e-4 * np.maximum(1, np.abs(truth))
    half = float(exact.bias_interval[1] - exact.bias)
    return max(-half, np.max(f - truth - allowed)) <= min(half, np.min(f - truth + allowed))


if __name__ == "__main__":
    import warnings

    warnings.filterwarnings("error", "Solver terminated early")
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    tally = Counter(pair for seed in range(count) for pair in outcomes(seed).items())
    print("| method | right | refused | wrong |\n|---|---|---|---|")
    for method in METHODS:
        print(f"| {method} |", *(f"{tally[method, result]} |" for result in ("right", "refused", "wrong")))
