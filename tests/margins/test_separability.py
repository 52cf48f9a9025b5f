import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import svm_from_theory as svm
from svm_from_theory.errors import NotConvergedError, NotSeparableError
from svm_from_theory.kernels import (
    Exp,
    Function,
    Gaussian,
    Linear,
    Mapped,
    Normalised,
    Polynomial,
    Precomputed,
)
from svm_from_theory.margins import separability
from svm_from_theory.solvers.exact import solve_exact


@given(st.integers(0, 10_000), st.integers(-20, 20), st.sampled_from([0, 2**20]))
def test_separability_agrees_with_the_exact_solver_and_carries_its_proof(seed, power, offset):
    rng = np.random.default_rng(seed)
    grid, y = rng.integers(-3, 4, (6, 2)), np.r_[1, -1, rng.choice([1, -1], 4)]
    X = (grid + offset) * 2.0**power
    answer = separability(X, y)
    if answer.separable:
        assert np.min(y * answer.separator.decision(X)) == pytest.approx(1, abs=1e-6)
        assert solve_exact(svm.Problem(grid, y)).objective > 0
    else:
        witness = answer.witness
        np.testing.assert_allclose((witness.weights * y) @ grid, 0, atol=1e-9)
        np.testing.assert_allclose(witness.negative_weights @ X[y < 0], witness.point, atol=1e-9 * 2.0**power)
        with pytest.raises(NotSeparableError):
            solve_exact(svm.Problem(grid, y))


@pytest.mark.parametrize(("degree", "separable"), [(1, False), (2, False), (3, True)])
def test_three_sign_changes_on_a_line_need_a_cubic(degree, separable):
    X, y = np.array([[0.0], [1], [2], [3]]), np.array([1, -1, 1, -1])
    answer = separability(X, y, Polynomial(degree, coef0=1))
    assert answer.separable == separable
    if separable:
        assert np.min(y * answer.separator.decision(X)) == pytest.approx(1)
    else:
        np.testing.assert_allclose((answer.witness.weights * y) @ X ** np.arange(degree + 1), 0, atol=1e-12)


@pytest.mark.parametrize("kernel", [Linear(), Gaussian(gamma=1)])
def test_one_point_with_both_labels_is_its_own_witness(kernel):
    assert separability([[0.0], [5], [-0.0]], [1, 1, -1], kernel).witness.weights.tolist() == [1, 0, 1]


@pytest.mark.parametrize(("kernel", "offset"), [(Gaussian(gamma=1e-12), 0), (Polynomial(5, coef0=1), 1e4)])
def test_separable_data_that_float64_flattens_is_never_called_inseparable(kernel, offset):
    with pytest.raises(NotConvergedError, match="undecidable"):
        separability(np.arange(6.0) + offset, [1, -1, 1, -1, 1, -1], kernel)


@pytest.mark.parametrize("seed", range(5))
def test_a_gaussian_kernel_of_low_numerical_rank_still_gives_a_separator(seed):
    X = np.random.default_rng(seed).normal(size=(50, 1))
    y = np.where(X[:, 0] > np.median(X), 1, -1)
    assert np.min(y * separability(X, y, Gaussian(gamma=0.5)).separator.decision(X)) > 0.99


FLAT, FLATTER = Gaussian(gamma=0.1), Gaussian(gamma=1e-9)


@pytest.mark.parametrize(
    "kernel",
    [
        2 * FLATTER + Linear(),
        Normalised(FLATTER * FLATTER) ** 2 + 1,
        Exp(1e-9 * Linear()),
        Mapped(FLAT, abs),
        Function(lambda x, z: np.exp(-0.1 * (x - z) ** 2)),
        (Linear() + 1) ** 13,
    ],
)
def test_a_kernel_of_full_rank_gets_no_witness_however_it_is_written(kernel):
    with pytest.raises(NotConvergedError, match="undecidable"):
        separability(np.linspace(0, 1, 14), (-1) ** np.arange(14), kernel)


def test_a_sum_of_gaussians_on_single_features_cannot_separate_xor():
    kernel = Mapped(FLAT, lambda x: x[0]) + Mapped(FLAT, lambda x: x[1])
    witness = separability([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1], kernel).witness
    np.testing.assert_allclose(witness.weights, 0.5)


@pytest.mark.parametrize("kernel", [Polynomial(1), 2 * Linear() + 1])
def test_a_small_feature_still_counts_beside_a_huge_one(kernel):
    with pytest.raises(NotConvergedError, match="undecidable"):
        separability([[0, 0], [1e9, 0], [5e8, 1]], [1, 1, -1], kernel)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_rounding_in_a_gram_matrix_neither_separates_nor_hides_the_witness(dtype):
    iris = svm.datasets.load("iris")
    X, y = iris.X[50:], np.repeat([1, -1], 50)
    K = (X @ X.T).astype(dtype)
    witness = separability(range(100), y, Precomputed(K)).witness
    np.testing.assert_allclose((witness.weights * y) @ X, 0, atol=1e-9 if dtype is np.float64 else 1e-3)


@pytest.mark.parametrize("offset", [32, 300, 2000, 1e6])
def test_a_cubic_far_from_the_origin_gets_no_witness_however_it_is_written(offset):
    with pytest.raises(NotConvergedError, match="undecidable"):
        separability(np.arange(4.0) + offset, [1, -1, 1, -1], Function(lambda x, z: (x @ z + 1) ** 3))


@pytest.mark.parametrize(
    ("kernel", "degree"), [(Polynomial(5, coef0=1), 5), (Polynomial(8, coef0=1), 8), ((Linear() + 1) ** 5, 5)]
)
def test_overlapping_classes_get_a_witness_that_holds_for_every_monomial(kernel, degree):
    X, y = svm.datasets.moons(300, noise=0.6, seed=0)
    witness = separability(X, y, kernel).witness
    monomials = [X[:, 0] ** i * X[:, 1] ** j for i in range(degree + 1) for j in range(degree + 1 - i)]
    np.testing.assert_allclose(np.array(monomials) @ (witness.weights * y), 0, atol=1e-8)
