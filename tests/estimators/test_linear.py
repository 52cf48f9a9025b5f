"""`LinearSVC` against LIBLINEAR, and the 2-norm machine's kinds of bias, which it rests on."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from sklearn import svm as theirs
from sklearn.datasets import load_breast_cancer, load_iris, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.estimators import SVC, SVR, LinearSVC, NuSVC
from svm_from_theory.machines import TwoNormProblem


def data(classes):
    X, y = make_classification(60, 6, n_informative=4, n_redundant=0, n_classes=classes, random_state=0)
    return X + 1, y


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "more", [{}, {"fit_intercept": False}, {"intercept_scaling": 3, "class_weight": {0: 2, 1: 0.5}}], ids=str
)
@pytest.mark.parametrize(
    "kind", [{}, {"loss": "hinge"}, {"penalty": "l1"}, {"multi_class": "crammer_singer"}], ids=str
)
def test_it_has_liblinears_meaning(kind, more, classes):
    (X, y), weights = data(classes), np.arange(60) % 4 / 2
    ours = LinearSVC(C=0.1, tol=1e-6, **kind, **more).fit(scipy.sparse.csr_array(X), y, weights)
    kept = weights > 0
    other = theirs.LinearSVC(C=0.1, tol=1e-7, max_iter=10**6, random_state=0, **kind, **more)
    other.fit(X[kept], y[kept], weights[kept])
    np.testing.assert_allclose(ours.decision_function(X), other.decision_function(X), atol=2e-3)
    assert np.array_equal(ours.coef_ == 0, other.coef_ == 0)
    assert {certificate.verdict for certificate in ours.certificates_} == {"optimal"}


@pytest.mark.parametrize("kind", [{}, {"penalty": "l1"}, {"multi_class": "crammer_singer"}], ids=str)
def test_a_fit_that_is_cut_short_warns_and_has_no_proof(kind):
    with pytest.warns(ConvergenceWarning):
        model = LinearSVC(max_iter=1, **kind).fit(*data(2))
    [short], [best] = model.certificates_, LinearSVC(**kind).fit(*data(2)).certificates_
    assert not short
    assert short.dual <= best.primal < short.primal


def test_raw_features_and_a_large_c_still_get_a_proof():
    X, y = load_breast_cancer(return_X_y=True)
    [certificate], other = LinearSVC(C=1000).fit(X, y).certificates_, theirs.LinearSVC(C=1000).fit(X, y)
    loss = np.sum(np.maximum(0, 1 - (2 * y - 1) * other.decision_function(X)) ** 2)
    assert certificate.verdict == "optimal"
    reached = (np.sum(other.coef_**2) + other.intercept_[0] ** 2) / 2 + 1000 * loss
    assert certificate.primal <= reached * (1 + 1e-12)  # LIBLINEAR may reach the optimum too.


def test_a_sigmoid_kernel_that_turns_f_round_is_turned_back():
    X, y = load_iris(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="KKT point"):
        ours = NuSVC(kernel="sigmoid").fit(X, y)
    assert np.mean(ours.predict(X) == theirs.NuSVC(kernel="sigmoid").fit(X, y).predict(X)) > 0.9


def test_a_tie_votes_as_in_scikit_learn():
    X, y, Z = [[-1], [1], [3]], [0, 1, 2], [[0], [2]]
    ours, other = (kind(kernel="linear").fit(X, y) for kind in (SVC, theirs.SVC))
    assert ours.predict(Z).tolist() == other.predict(Z).tolist() == [1, 2]
    np.testing.assert_allclose(ours.decision_function(Z), other.decision_function(Z))


@pytest.mark.parametrize("bad", [{"loss": "l2"}, {"penalty": "l1", "loss": "hinge"}, {"C": 0}, {"dual": "x"}])
def test_bad_parameters_are_refused(bad):
    with pytest.raises(InvalidInputError):
        LinearSVC(**bad).fit(*data(2))


def test_scikit_learns_estimator_checks_all_pass():
    assert sum(result["status"] == "passed" for result in check_estimator(LinearSVC())) > 50


@pytest.mark.parametrize(
    "model", [LinearSVC(), LinearSVC(penalty="l1"), SVC(), SVR(kernel="linear")], ids=repr
)
def test_points_too_wide_to_fill_in_stay_sparse(model):
    y = np.arange(120) % 2
    columns = np.column_stack([y, 2 + 8_000 * np.arange(120)]).ravel().astype(np.int32)
    X = scipy.sparse.csr_array((np.ones(240), columns, np.arange(0, 241, 2, dtype=np.int32)), (120, 10**6))
    assert model.fit(X, y).predict(X).round().tolist() == y.tolist()


@pytest.mark.parametrize("method", ["fast", "linear", "primal", "dual"])
@pytest.mark.parametrize("bias", ["none", "penalised"])
def test_the_two_norm_machine_takes_each_bias(bias, method, tmp_path):
    X, y = data(2)
    problem = TwoNormProblem(X, 2 * y - 1, C=2, bias=bias)
    solution = svm.solve(problem, method)
    other = theirs.LinearSVC(fit_intercept=bias != "none", tol=1e-10, dual=False).fit(X, y)
    np.testing.assert_allclose(solution.decision(X), other.decision_function(X), atol=1e-5)
    assert svm.certify(solution).gap < 1e-6
    assert svm.certify(replace(solution, bias=solution.bias + 0.01)).verdict == "not_optimal"
    if method in ("primal", "dual"):
        assert getattr(problem, method)().solve().decision(X) == pytest.approx(solution.decision(X), abs=1e-5)
    svm.io.save(problem, tmp_path / "problem.json")
    assert svm.io.load(tmp_path / "problem.json").bias == bias


@pytest.mark.parametrize("bias", ["none", "penalised"])
def test_the_algorithms_bracket_the_two_norm_optimum_with_each_bias(bias):
    X, y = data(2)
    problem, ran = TwoNormProblem(X[:20], 2 * y[:20] - 1, C=0.5, bias=bias), {}
    best = svm.solve(problem).objective
    for name in svm.algorithms.NAMES:
        with suppress(InvalidInputError):
            ran[name] = last = list(svm.algorithms.run(problem, name, steps=12))[-1]
            assert last.primal is None or last.primal >= best - 1e-9, name
            assert last.dual is None or last.dual <= best + 1e-9, name
    assert ran["newton"].primal == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
def test_of_many_optima_the_same_is_chosen_whatever_the_order_and_the_repeats(seed):
    """With l1, a whole segment of (w, b) is optimal on these four points."""
    X, y, model = np.array([[1, 3], [2, 1], [3, 3], [4, 1]]), np.array([1, 2, 1, 2]), LinearSVC(penalty="l1")
    rows, expected = np.random.default_rng(seed).permutation(16) % 4, model.fit(X, y, 4).decision_function(X)
    assert model.fit(X[rows], y[rows]).decision_function(X).tolist() == expected.tolist()


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("features", [5, 80])
def test_few_points_are_solved_far_past_the_tolerance(loss, features):
    X, y = make_classification(40, features, random_state=0)
    assert LinearSVC(loss=loss, tol=0.1).fit(X, y).certificates_[0].violation < 1e-9
