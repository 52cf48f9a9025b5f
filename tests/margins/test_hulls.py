import numpy as np
import pytest

from svm_from_theory import Problem, Solution, certify, solve
from svm_from_theory.errors import NotSeparableError
from svm_from_theory.margins import closest_hull_points
from tests.support import KERNELS, WORKED, problem_of, random_problem


@pytest.mark.parametrize("name", [name for name, case in WORKED.items() if case["C"] is None])
def test_the_hull_distance_is_twice_the_worked_margin(name):
    problem = problem_of(WORKED[name])
    segment = closest_hull_points(problem.X, problem.y, problem.kernel)
    assert segment.distance == pytest.approx(2 * WORKED[name]["margin"])
    assert segment.alpha.sum() == pytest.approx(1 / WORKED[name]["margin"] ** 2)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("seed", range(4))
def test_the_bisector_of_the_shortest_segment_is_the_svm(seed, kernel):
    problem = random_problem(seed, kernel=kernel, C=np.inf, features=3, distance=4)
    segment = closest_hull_points(problem.X, problem.y, problem.kernel)
    np.testing.assert_allclose(
        segment.bisector.decision(problem.X), solve(problem).decision(problem.X), atol=1e-6
    )
    assert certify(Solution(problem, segment.alpha)).verdict == "optimal"


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-8, 0), (1e8, 0), (1, 1e8)])
def test_the_closest_points_hold_at_any_scale_and_offset(scale, offset):
    segment = closest_hull_points(
        np.array([[0, 2], [-1, 0], [3, 0], [5, 7]]) * scale + offset, [1, -1, -1, 1]
    )
    assert segment.distance / scale == pytest.approx(2)
    ends = (np.array([segment.positive_point, segment.negative_point]) - offset) / scale
    np.testing.assert_allclose(ends, [[0, 2], [0, 0]], atol=1e-7)


@pytest.mark.parametrize("seed", range(20))
def test_two_close_points_among_far_ones_give_the_segment(seed):
    X = np.r_[0.3, 0.31, np.random.default_rng(seed).normal(size=14)]
    X, kernel = X[(X <= 0.3) | (X >= 0.31)], KERNELS["polynomial"]
    K = kernel([[0.3], [0.31]])
    distance = closest_hull_points(X, np.where(X > 0.305, 1, -1), kernel).distance
    assert distance == pytest.approx(np.sqrt(K[0, 0] + K[1, 1] - 2 * K[0, 1]))


def test_hulls_that_meet_are_refused_with_a_common_point():
    problem = Problem([[0], [2], [1]], [1, 1, -1])
    with pytest.raises(NotSeparableError) as refusal:
        closest_hull_points(problem.X, problem.y)
    assert refusal.value.witness.point == pytest.approx([1])
