"""K1 and K8 to K11: feature maps, eigenfunctions, useless kernels and kernel PCA."""

import math

import numpy as np
import pytest
from sklearn.decomposition import PCA, KernelPCA
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from svm_from_theory import kernels as k
from svm_from_theory.errors import InvalidInputError, NotPSDError, TooLargeError

X, Z = np.split(np.random.default_rng(0).normal(size=(40, 3)), [30])


def test_the_quadratic_map_is_the_textbooks():
    assert k.quadratic_map([[2, 3]])[0] == pytest.approx([4, 6 * math.sqrt(2), 9])


@pytest.mark.parametrize("degree", [1, 2, 5])
@pytest.mark.parametrize("coef0", [0, 1.5])
def test_the_monomial_map_reproduces_the_polynomial_kernel(degree, coef0):
    phi = k.MonomialMap(k.Polynomial(degree, 0.7, coef0), 3)
    assert phi(X) @ phi(Z).T == pytest.approx((0.7 * X @ Z.T + coef0) ** degree)
    assert k.Mapped(k.Linear(), phi)(X) == pytest.approx(phi.kernel(X))
    monomials = PolynomialFeatures((0 if coef0 else degree, degree), include_bias=coef0 > 0).fit(X)
    assert phi.dimension == phi(X).shape[1] == len(set(phi.names)) == monomials.n_output_features_


def test_a_huge_map_states_its_cost_and_refuses_to_be_written_out():
    phi = k.MonomialMap(k.Polynomial(degree=5), features=256)
    assert phi.dimension == 256 * 257 * 258 * 259 * 260 // 120
    assert (phi.kernel_cost, phi.explicit_cost) == (261, 11 * phi.dimension)
    assert "9,525,431,552" in str(phi)
    with pytest.raises(TooLargeError, match="Use the kernel"):
        phi(np.ones(256))
    with pytest.raises(TooLargeError):
        k.feature_dimension(k.Polynomial(10**9), 10**9)
    assert k.feature_dimension(k.Gaussian(gamma=1), 1) == math.inf


@pytest.fixture(scope="module")
def brownian():
    return k.mercer_expansion(k.Function(lambda A, B: np.minimum(A, B.T), vectorised=True), 0, 1)


def test_min_has_the_known_eigenvalues_and_sines(brownian):
    frequencies = (np.arange(1, 7) - 0.5) * np.pi
    error = np.abs(brownian.eigenvalues[:6] - 1 / frequencies**2)
    assert error.max() < 2e-6
    assert np.all(error < brownian.uncertainty[:6])
    x = np.linspace(0, 1, 23)
    assert (
        np.abs(brownian.eigenfunctions(x, 6) - math.sqrt(2) * np.sin(np.outer(x, frequencies))).max() < 2e-3
    )


def test_the_mercer_series_converges_to_the_kernel(brownian):
    for terms in (1, 5, 20):
        # The error is largest at x = z = 1, where every eigenfunction's square is 2.
        tail = 1 - 2 * sum(1 / ((j - 0.5) * np.pi) ** 2 for j in range(1, terms + 1))
        assert brownian.error(terms) == pytest.approx(tail, rel=0.02)
    assert k.check_mercer(brownian.truncated(3), [[0.1], [0.5], [0.7], [0.9]]).verdict == "proved"
    assert k.mercer_expansion(k.Gaussian(gamma=1), -1, 1).error(15) < 1e-10


def test_eigenvalues_on_a_box_are_the_second_moments():
    expansion = k.mercer_expansion(k.Linear(), [-1, -2], [1, 2], nodes=4)
    assert expansion.eigenvalues == pytest.approx([32 / 3, 8 / 3])
    assert np.abs(expansion.eigenfunctions([[0.5, 1]]))[0] == pytest.approx(np.sqrt([3 / 32, 3 / 32]))


def test_features_read_off_the_gram_matrix_reproduce_it():
    for kernel, rank in ((k.Linear(), 3), (k.Polynomial(2, 1, 1), 10), (k.Gaussian(gamma=1), 30)):
        features = k.gram_features(kernel(X))
        assert features.shape == (30, rank)
        assert features @ features.T == pytest.approx(kernel(X), abs=1e-10)
    assert k.gram_features(np.float32(X @ X.T)).shape == (30, 3)


def test_the_diagnosis_predicts_memorising_and_not_learning():
    points = np.random.default_rng(1).normal(size=(260, 2))
    y = np.where(points[:, 0] > 0, 1, -1)
    found = {}
    for gamma in (1e-5, 0.5, 1e4):
        peer = SVC(gamma=gamma).fit(points[:60], y[:60])
        verdict = k.diagnose_gram(k.Gaussian(gamma=gamma), points[:60]).verdict
        found[verdict] = peer.score(points[:60], y[:60]) > 0.9, peer.score(points[60:], y[60:]) > 0.8
    assert found == {
        "near_constant": (False, False),
        "informative": (True, True),
        "near_diagonal": (True, False),
    }


def test_repeated_points_and_scale_do_not_hide_a_diagonal_matrix():
    found = k.diagnose_gram(1e200 * k.Gaussian(gamma=1e4), np.r_[X, X], np.r_[[1, -1] * 30])
    assert found.verdict == "near_diagonal"
    assert found.effective_rank == pytest.approx(30)
    assert found.alignment == pytest.approx(1 / math.sqrt(30))
    assert "memorises" in str(found)


def test_alignment_has_its_closed_forms():
    y = np.array([1, 1, 1, -1])
    ideal = k.Precomputed(np.outer(y, y))
    assert k.alignment(ideal, range(4), y) == pytest.approx(1)
    assert k.alignment(k.Precomputed(np.eye(4)), range(4), y) == pytest.approx(1 / 2)
    assert k.alignment(k.Precomputed(np.ones((4, 4))), range(4), y) == pytest.approx(1 / 4)
    assert k.alignment(ideal + 100, range(4), y, centred=True) == pytest.approx(1)


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (k.Linear(), {"kernel": "linear"}),
        (k.Gaussian(gamma=0.3), {"kernel": "rbf", "gamma": 0.3}),
        (k.Polynomial(3, 0.5, 1), {"kernel": "poly", "degree": 3, "gamma": 0.5, "coef0": 1}),
        (k.Function(np.dot), {"kernel": "linear"}),
    ],
)
def test_kernel_pca_equals_scikit_learns_up_to_sign(kernel, options):
    ours, peer = k.kernel_pca(kernel, X, 3), KernelPCA(3, **options).fit(X)
    signs = np.sign(np.sum(ours.scores * peer.transform(X), axis=0))
    assert ours.eigenvalues == pytest.approx(peer.eigenvalues_)
    assert ours.scores * signs == pytest.approx(peer.transform(X))
    assert ours.transform(Z) * signs == pytest.approx(peer.transform(Z))


def test_linear_kernel_pca_is_pca_even_far_from_the_origin():
    ours, peer = k.kernel_pca(k.Linear(), X + 1e8), PCA(2).fit(X)
    assert ours.explained == pytest.approx(peer.explained_variance_ratio_)
    assert np.abs(ours.transform(Z + 1e8)) == pytest.approx(np.abs(peer.transform(Z)), abs=1e-6)


def test_kernel_pca_works_on_strings():
    pca = k.kernel_pca(k.Spectrum(1), ["aaa", "b", "ab"], 1)
    peer = PCA(1).fit([[3, 0], [0, 1], [1, 1]])
    assert abs(pca.transform(["bba"]).item()) == pytest.approx(abs(peer.transform([[1, 2]]).item()))


@pytest.mark.parametrize(
    "use",
    [
        lambda: k.gram_features([[1, 2], [2, 1]]),
        lambda: k.mercer_expansion(k.Function(max), 0, 1, nodes=10),
        lambda: k.kernel_pca(k.Sigmoid(), X),
    ],
)
def test_an_invalid_kernel_has_no_features_and_the_refusal_has_a_witness(use):
    with pytest.raises(NotPSDError) as caught:
        use()
    witness = caught.value.witness
    assert witness.c @ witness.gram @ witness.c < 0


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda: k.quadratic_map(X), "takes 2 features"),
        (lambda: k.MonomialMap(k.Polynomial(coef0=-1), 2), "coef0 >= 0"),
        (lambda: k.feature_dimension(k.Sigmoid(), 2), "gram_features"),
        (lambda: k.mercer_expansion(k.Linear(), [0] * 20, 1), "past the limit"),
        (lambda: k.kernel_pca(k.Linear(), X, 4), "only 3 dimension"),
        (lambda: k.kernel_pca(k.Linear(), X).transform([[1, 2]]), "2 features"),
        (lambda: k.alignment(k.Linear(), X, [1] * 30, centred=True), "one class"),
    ],
)
def test_an_impossible_request_is_refused_with_its_cause(use, cause):
    with pytest.raises(InvalidInputError, match=cause):
        use()
