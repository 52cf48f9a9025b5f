import math
from itertools import pairwise

import numpy as np
import pytest

import svm_from_theory as svm
from svm_from_theory.errors import (
    InvalidInputError,
    NotConvergedError,
    NotPSDError,
    NotSeparableError,
    TooLargeError,
)
from svm_from_theory.kernels import Gaussian, Linear
from svm_from_theory.solvers.exact import solve_exact
from svm_from_theory.solvers.path import solve_path
from svm_from_theory.solvers.path.result import Event
from tests.support import HARD, KERNELS, WORKED, data_file, problem_of, random_problem


def grid_problem(seed):
    """Repeated points, contradictions, unequal classes and ties, sometimes with weights."""
    rng = np.random.default_rng(seed)
    n = rng.integers(3, 30)
    X = rng.integers(-2, 3, (n, rng.integers(1, 4)))
    y = np.where(X[:, 0] * (seed % 4) + rng.normal(size=n) > rng.normal() / 2, 1, -1)
    y[:2] = 1, -1
    return svm.Problem(
        X, y, list(KERNELS.values())[seed % 3], rng.choice([0.1, 1, 3], n) if seed % 5 == 0 else 1
    )


def assert_certified_throughout(path):
    """Straight lines between the breakpoints, with no repair, are optimal."""
    problem = path.problem
    knots = [(0, np.zeros(len(problem))), *zip(path.C, path.alpha, strict=True)]
    for (start, before), (end, after) in pairwise(knots):
        for C, alpha in ((end, after), ((start + end) / 2, (before + after) / 2)):
            scaled = svm.Problem(problem.X, problem.y, problem.kernel, C * path._weights)
            assert svm.certify(svm.Solution(scaled, alpha)).verdict == "optimal", C
    assert svm.certify(path.at(min(3 * knots[-1][0] + 1, path.C_max))).verdict == "optimal"


@pytest.mark.parametrize("kernel", [Linear(), Gaussian(gamma=1)], ids=["linear", "gaussian"])
def test_the_mixture_is_certified_at_and_between_breakpoints(kernel):
    data = np.loadtxt(data_file("mixture.csv"), delimiter=",", skiprows=1)
    path = solve_path(svm.Problem(data[:, :2], 2 * data[:, 2] - 1, kernel))
    assert path.C_max >= 1e4
    assert_certified_throughout(path)
    assert len(path.at(1.0).support) == 116 if kernel != Linear() else len(path.at(0.01).support) == 168


@pytest.mark.parametrize("seed", range(30))
def test_grids_full_of_ties_are_certified_to_the_end(seed):
    path = solve_path(grid_problem(seed))
    assert path.C_max == math.inf
    assert_certified_throughout(path)
    if seed % 3 < 2:
        for C in (0.03, 0.7, 50):
            solution = path.at(C)
            exact = solve_exact(solution.problem)
            assert solution.objective == pytest.approx(float(exact.objective), rel=1e-9)
            assert solution.bias_interval == pytest.approx(list(map(float, exact.bias_interval)), abs=1e-8)


def test_events_are_the_changes_that_the_exact_solver_sees():
    problem = random_problem(3, n=15)
    path = solve_path(problem)
    assert len(path.breakpoints) > 8
    for point in path.breakpoints:
        before, after = (
            [kind.replace("misclassified", "inside_margin") for kind in solve_exact(nearby).kinds]
            for nearby in (
                svm.Problem(problem.X, problem.y, C=point.C * factor) for factor in (1 - 1e-8, 1 + 1e-8)
            )
        )
        assert point.events == tuple(
            Event(i, a, b) for i, (a, b) in enumerate(zip(before, after, strict=True)) if a != b
        )


def test_an_empty_margin_set_leaves_the_bias_an_interval():
    path = solve_path(problem_of(WORKED["bias_interval"]))
    assert path.at(0.25).bias_interval == (-0.5, 0)
    assert path.at(math.inf).alpha.tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize("name", [name for name in HARD if HARD[name]["expect"] == "optimal"])
def test_hard_cases_are_right_or_past_the_stated_end(name):
    problem = problem_of(HARD[name])
    path = solve_path(problem)
    if path.C_max < problem.C:
        assert name == "tiny_margin"
        assert "rounding" in str(path)
        return
    solution = path.at(problem.C)
    assert solution.objective == pytest.approx(HARD[name]["dual_objective"], rel=1e-6, abs=0)
    assert solution.bias_interval == pytest.approx(HARD[name]["bias_interval"], rel=1e-6, abs=1e-6)


def test_the_path_says_where_and_why_it_ends():
    problem = random_problem(0, n=40, kernel=Gaussian(gamma=0.01), distance=0.2)
    assert solve_path(problem).ending == "rounding"
    with pytest.raises(NotConvergedError, match="no proof"):
        solve_path(problem, C_max=1e18)
    short = solve_path(problem, C_max=100)
    assert (short.ending, short.C_max) == ("C_max", 100)
    with pytest.raises(InvalidInputError, match="larger C_max"):
        short.at(101)


def test_what_has_no_path_is_refused():
    with pytest.raises(NotSeparableError) as caught:
        solve_path(problem_of(HARD["not_separable"])).at(math.inf)
    assert caught.value.witness.point == pytest.approx([1, 1.25], abs=0.5)
    with pytest.raises(NotPSDError):
        solve_path(problem_of(HARD["sigmoid_indefinite"]))
    with pytest.raises(TooLargeError):
        solve_path(random_problem(0, n=1001))
    with pytest.raises(InvalidInputError, match="weights"):
        solve_path(svm.Problem([0, 1], [1, -1], C=[1, math.inf]))


def test_a_margin_thinner_than_rounding_is_not_called_inseparable():
    path = solve_path(svm.Problem([[0, 0], [2, 0], [1, 1e-9]], [1, 1, -1]))
    assert path.ending == "rounding"
    assert path.C_max < math.inf
