import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.datasets import load_diabetes, load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import check_estimator

import svm_from_theory as svm
from svm_from_theory.errors import NotPSDError
from svm_from_theory.estimators import SVR, NuSVC, OneClassSVM
from svm_from_theory.kernels import Spectrum

ESTIMATORS = [SVR, NuSVC, OneClassSVM]


def data(kind):
    X, y = load_diabetes(return_X_y=True) if kind is SVR else load_wine(return_X_y=True)
    return scale(X) + 1, y / 50 if kind is SVR else y


def dense(matrix):
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [SVR, OneClassSVM])
def test_scikit_learns_estimator_checks_all_pass(kind):
    assert sum(result["status"] == "passed" for result in check_estimator(kind())) > 45


@pytest.mark.filterwarnings("ignore")
def test_nu_svc_fails_only_checks_that_scikit_learns_own_fails():
    ours, theirs = (
        {
            result["check_name"]
            for result in check_estimator(kind(), on_fail=None)
            if result["status"] == "failed"
        }
        for kind in (NuSVC, sklearn.svm.NuSVC)
    )
    weight_checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    assert ours == {"check_class_weight_classifiers", *weight_checks} <= theirs
    for name in weight_checks:  # Their data allows no ν above 0.35.
        getattr(estimator_checks, name)("NuSVC", NuSVC(nu=0.35))


@pytest.mark.parametrize("kind", ESTIMATORS)
@pytest.mark.parametrize("variant", ["rbf", "linear", "weighted", "sparse", "precomputed"])
def test_fits_on_real_data_equal_scikit_learns(kind, variant):
    X, y = data(kind)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if variant == "weighted" else None
    X = {"sparse": scipy.sparse.csr_matrix(X), "precomputed": (X @ X.T / 20 + 1) ** 2}.get(variant, X)
    parameters = {
        "kernel": variant if variant in ("linear", "precomputed") else "rbf",
        "gamma": 0.1,
        "tol": 1e-8,
    }
    ours, theirs = (k(**parameters).fit(X, y, weights) for k in (kind, getattr(sklearn.svm, kind.__name__)))
    assert ours.get_params().keys() == theirs.get_params().keys()
    np.testing.assert_array_equal(ours.support_, theirs.support_)
    np.testing.assert_array_equal(ours.n_support_, theirs.n_support_)
    for name in ("dual_coef_", "intercept_", "coef_", "offset_"):
        assert hasattr(ours, name) == hasattr(theirs, name)
        if hasattr(theirs, name):
            a, b = dense(getattr(ours, name)), dense(getattr(theirs, name))
            assert a.shape == b.shape
            np.testing.assert_allclose(
                a, b, atol=(2e-3 if name == "dual_coef_" else 1e-4) * max(1, np.abs(b).max())
            )
    f, g = (getattr(model, "decision_function", model.predict)(X) for model in (ours, theirs))
    np.testing.assert_allclose(f, g, atol=2e-5 * np.abs(g).max())
    assert {svm.certify(solution).verdict for solution in ours.solutions_} == {"optimal"}


def test_class_weights_of_nu_multiply_each_class_s_C():
    X, y = load_iris(return_X_y=True)
    X, y, weights = X[50:], y[50:], {1: 1, 2: 4}
    ours = NuSVC(nu=0.4, gamma=0.5, class_weight=weights).fit(X, y)
    usual = sklearn.svm.SVC(C=1 / ours.solutions_[0].rho, gamma=0.5, class_weight=weights, tol=1e-8).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), usual.decision_function(X), atol=1e-5)


def test_targets_in_tiny_units_are_still_fitted():
    X, y = data(SVR)
    usual, tiny = (SVR(C=unit, epsilon=0.1 * unit).fit(X, y * unit) for unit in (1, 1e-9))
    np.testing.assert_allclose(tiny.predict(X) * 1e9, usual.predict(X), atol=1e-6)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_limit_on_steps_warns_and_an_indefinite_kernel_is_refused(kind):
    with pytest.warns(ConvergenceWarning):
        assert kind(max_iter=1).fit(*data(kind)).fit_status_ == 1
    with pytest.raises(NotPSDError):
        kind(kernel="sigmoid", gamma=1).fit(*data(kind))


def test_strings_are_points_too():
    words = ["abab", "baba", "abba", "aabb"]
    assert OneClassSVM(kernel=Spectrum(2)).fit(words).predict(["ababab", "xyz"]).tolist() == [1, -1]
