from itertools import product

import numpy as np
import pytest

from svm_from_theory.bounds import (
    cover_count,
    fat_shatter,
    fat_shattering_bound,
    radon_partition,
    shatter,
    vc_dimension,
)
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kernels import Gaussian, Linear, Polynomial, Sigmoid, Spectrum


def assert_in_both_hulls(witness, X):
    for label in (1, -1):
        weights = witness.weights[witness.y == label]
        assert weights.min() >= 0
        assert weights.sum() == pytest.approx(1)
        np.testing.assert_allclose(weights @ X[witness.y == label], witness.point, atol=1e-9)


@pytest.mark.parametrize("points", [[[0, 0], [1, 0], [0, 1], [1, 1]], [[0, 0], [4, 0], [0, 4], [1, 1]]])
def test_four_points_in_the_plane_allow_14_of_16_labellings(points):
    X = np.array(points)
    result = shatter(X)
    assert (result.count, result.total, result.shattered) == (14, 16, False)
    assert [tuple(labelling.y) for labelling in result.labellings] == list(product((-1, 1), repeat=4))
    for labelling in result.labellings:
        if labelling.separable:
            assert np.array_equal(labelling.separator.predict(X), labelling.y)
        else:
            assert np.array_equal(labelling.witness.y, labelling.y)
            assert_in_both_hulls(labelling.witness, X)


def test_three_points_have_8_labellings_and_lose_two_on_a_line():
    assert shatter([[0, 0], [1, 0], [0, 1]]).count == 8
    assert shatter([[0, 0], [1, 1], [2, 2]]).count == 6


@pytest.mark.parametrize(("N", "m"), [(5, 1), (6, 2), (6, 3), (3, 5)])
def test_covers_count_is_the_number_of_separable_labellings(N, m):
    assert shatter(np.random.default_rng(N).normal(size=(N, m))).count == cover_count(N, m)


def test_half_of_the_labellings_are_separable_at_twice_the_vc_dimension():
    assert cover_count(202, 100) == 2**201


@pytest.mark.parametrize(
    ("m", "kernel"), [(3, Linear()), (1, Polynomial(3, 1, 1)), (2, Polynomial(2, 1, 1)), (2, Polynomial(2))]
)
def test_the_vc_dimension_is_where_shattering_stops(m, kernel):
    h = vc_dimension(m, kernel)
    X = np.random.default_rng(0).normal(size=(h + 1, m))
    assert (shatter(X[:h], kernel).shattered, shatter(X, kernel).shattered) == (True, False)


def test_the_gaussian_shatters_points_on_a_line_and_a_string_kernel_shatters_strings():
    assert shatter(np.arange(7.0), Gaussian(gamma=1)).shattered
    assert vc_dimension(1, Gaussian(gamma=1)) == np.inf
    assert shatter(["aa", "ab", "bb"], Spectrum(2)).shattered
    with pytest.raises(InvalidInputError, match="lower bound"):
        vc_dimension(2, Sigmoid())


@pytest.mark.parametrize(("N", "m"), [(3, 1), (4, 2), (7, 5), (50, 3)])
def test_a_radon_partition_has_a_point_in_both_hulls(N, m):
    X = np.random.default_rng(m).normal(size=(N, m))
    assert_in_both_hulls(radon_partition(X), X)
    with pytest.raises(InvalidInputError, match="affinely independent"):
        radon_partition(X[: m + 1])


@pytest.mark.parametrize("n", [1, 2, 5])
def test_orthogonal_points_reach_the_fat_shattering_bound(n):
    X, margin = 3 * np.eye(n), 3 / np.sqrt(n)
    result = fat_shatter(X, margin)
    assert result.shattered
    assert fat_shattering_bound(radius=3, margin=margin).value == n
    for y, f in zip(product((-1, 1), repeat=n), result.separators, strict=True):
        assert np.linalg.norm(f.coefficients @ X) == pytest.approx(1)
        assert (y * f.decision(X)).min() == pytest.approx(margin)
    assert not fat_shatter(X, 1.001 * margin)


@pytest.mark.parametrize("seed", range(5))
def test_no_set_is_fat_shattered_past_the_bound_and_the_witness_shows_it(seed):
    X = np.random.default_rng(seed).normal(size=(5, 4 + seed))
    margin = 1.001 * np.linalg.norm(X, axis=1).max() / np.sqrt(5)
    result = fat_shatter(X, margin)
    assert not result.shattered
    assert result.weights.sum() == pytest.approx(1)
    assert np.linalg.norm((result.weights * result.y) @ X) < margin


@pytest.mark.parametrize("call", [shatter, lambda X: fat_shatter(X, 0.1)])
def test_exponential_work_is_refused_past_its_limit(call):
    with pytest.raises(TooLargeError, match="12 points"):
        call(np.eye(13))
