import numpy as np
import pytest
from sklearn.svm import SVR

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian
from svm_from_theory.machines import RegressionProblem, RegressionSolution

KERNEL = Gaussian(gamma=0.5)


def wave(seed, n=40):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-3, 3, (n, 2))
    return X, np.sin(X[:, 0]) + 0.2 * rng.normal(size=n)


@pytest.mark.parametrize(("seed", "epsilon", "C"), [(0, 0.1, 1), (1, 0, 10), (2, 0.5, 0.01)])
def test_it_agrees_with_scikit_learn_and_certifies_its_model(seed, epsilon, C):
    X, y = wave(seed)
    problem, peer = (
        RegressionProblem(X, y, KERNEL, C, epsilon),
        SVR(gamma=0.5, C=C, epsilon=epsilon, tol=1e-9),
    )
    solution, coefficients = svm.solve(problem), np.zeros(len(y))
    np.testing.assert_allclose(solution.predict(X + 0.1), peer.fit(X, y).predict(X + 0.1), atol=1e-5)
    assert solution.bias == pytest.approx(peer.intercept_[0], abs=1e-6)
    coefficients[peer.support_] = peer.dual_coef_[0]
    assert (
        svm.certify(RegressionSolution(problem, coefficients, peer.intercept_[0]), 1e-4).verdict == "optimal"
    )
    assert svm.certify(RegressionSolution(problem, -coefficients), 1e-4).verdict == "not_optimal"


def test_kinds_say_where_each_point_lies():
    X, y = wave(0)
    solution = svm.solve(RegressionProblem(X, y, KERNEL))
    side = np.sign(np.round(np.abs(y - solution.predict(X)) - 0.1, 8)).astype(int)
    assert solution.kinds.tolist() == np.array(["inside_tube", "on_tube", "outside_tube"])[side + 1].tolist()
    assert set(side) == {-1, 0, 1}


@pytest.mark.parametrize(("y", "interval"), [([0, 1, 3], (1, 2)), ([5, 5, 5], (3, 7)), ([0, 0, 0], (-2, 2))])
def test_a_tube_that_holds_every_target_leaves_the_bias_an_interval(y, interval):
    solution = svm.solve(RegressionProblem([0, 1, 2], y, epsilon=2))
    assert (solution.bias_interval, len(solution.support)) == (interval, 0)
    assert solution.predict([9]) == sum(interval) / 2


@pytest.mark.parametrize(("unit", "shift"), [(1e-12, 0), (1e12, 0), (1, 1e8)])
def test_the_targets_units_and_origin_do_not_matter(unit, shift):
    X, y = wave(1)
    usual = svm.solve(RegressionProblem(X, y, KERNEL))
    problem = RegressionProblem(X, y * unit + shift, KERNEL, unit, 0.1 * unit)
    np.testing.assert_allclose((svm.solve(problem).predict(X) - shift) / unit, usual.predict(X), atol=1e-6)
    assert svm.certify(RegressionSolution(problem, np.zeros(len(y))), 1e-3).verdict == "not_optimal"


def test_one_wild_target_does_not_loosen_the_proof():
    X, y = wave(1)
    mild, wild = (svm.solve(RegressionProblem(X, [top, *y[1:]], KERNEL)) for top in (100, 1e14))
    np.testing.assert_allclose(wild.predict(X), mild.predict(X), atol=1e-8)
    assert svm.certify(wild).tol < 2e-6


@pytest.mark.parametrize("arguments", [{"epsilon": -1}, {"y": [1]}, {"y": [1, np.nan]}, {"y": ["a", "b"]}])
def test_bad_input_is_refused(arguments):
    with pytest.raises(InvalidInputError, match=next(iter(arguments))):
        RegressionProblem(**{"X": [0, 1], "y": [0, 1]} | arguments)
