import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Perceptron

from svm_from_theory import Problem, solve
from svm_from_theory.errors import InvalidInputError, NotSeparableError
from svm_from_theory.kernels import Gaussian, Linear, Polynomial, Spectrum
from svm_from_theory.margins import fisher, novikoff_bound, perceptron, perceptron_steps
from tests.support import random_problem

XOR = [[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1]


def separable(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 3))
    f = X @ rng.normal(size=3) + 0.3
    return X[abs(f) > 0.15], np.sign(f[abs(f) > 0.15])


@pytest.mark.parametrize("seed", range(3))
def test_fisher_has_the_direction_of_scikit_learns_discriminant(seed):
    problem = random_problem(seed, n=50, features=4)
    X, y = problem.X, problem.y
    plane, theirs = fisher(X, y), LinearDiscriminantAnalysis().fit(X, y).coef_[0]
    np.testing.assert_allclose(plane.w * plane.margin, theirs / np.linalg.norm(theirs))
    assert plane.decision([X[y > 0].mean(axis=0), X[y < 0].mean(axis=0)]).sum() == pytest.approx(0, abs=1e-12)
    units = np.array([1e-9, 1, 1e9, 1])
    np.testing.assert_allclose(fisher(X * units, y).w * units, plane.w)


def test_fisher_refuses_a_singular_scatter_until_it_has_a_ridge():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, 1, 1]
    with pytest.raises(InvalidInputError, match="ridge"):
        fisher(X, y)
    np.testing.assert_allclose(fisher(X, y, ridge=0.5).w, [2, 0], atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_the_perceptron_makes_scikit_learns_updates_in_both_forms(seed):
    X, y = separable(seed)
    primal, dual = list(perceptron_steps(X, y)), list(perceptron_steps(X, y, Linear()))
    assert [step.index for step in primal] == [step.index for step in dual]
    assert [step.mistakes for step in primal] == list(range(1, len(primal) + 1))
    theirs = Perceptron(shuffle=False, tol=None, max_iter=primal[-1].epoch).fit(X, y)
    for last in (primal[-1], dual[-1]):
        np.testing.assert_allclose(last.decision(X), theirs.decision_function(X))


@pytest.mark.parametrize("kernel", [None, Polynomial(2, 1, 1), Gaussian(gamma=0.5)], ids=repr)
@pytest.mark.parametrize("seed", range(8))
def test_the_perceptron_stays_within_novikoffs_bound(seed, kernel):
    X, y = separable(seed)
    result = perceptron(X, y, kernel)
    assert result.converged
    assert np.array_equal(result.predict(X), y)
    assert result.mistakes <= novikoff_bound(X, y, kernel).value


def test_novikoffs_margin_is_that_of_the_mirrored_extended_vectors():
    X, y = separable(0)
    extended = np.column_stack([X, np.ones(len(X))])
    mirrored = solve(Problem(np.vstack([extended, -extended]), np.r_[y, -y]))
    bound = novikoff_bound(X, y)
    assert (bound.margin, bound.radius) == pytest.approx(
        (mirrored.margin, np.linalg.norm(extended, axis=1).max())
    )


def test_on_xor_the_perceptron_needs_a_kernel():
    result = perceptron(*XOR, max_epochs=7)
    assert (result.converged, result.epoch) == (False, 7)
    with pytest.raises(NotSeparableError) as refusal:
        novikoff_bound(*XOR)
    assert refusal.value.witness.point == pytest.approx([0.5, 0.5])
    assert perceptron(*XOR, Polynomial(2, 1, 1)).converged


def test_the_kernel_perceptron_takes_strings():
    result = perceptron(["abab", "baba", "aabb", "aaaa"], [1, 1, -1, -1], Spectrum(2))
    assert result.predict(["ababab", "aaaaa"]).tolist() == [1, -1]
