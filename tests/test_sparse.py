"""Sparse points give the answers of the same points filled in, and are never filled in themselves."""

import operator
import pickle
import subprocess
import sys
from dataclasses import replace

import cvxpy
import numpy as np
import pytest
import scipy.sparse
from sklearn.svm import SVC, LinearSVC

import svm_from_theory as svm
from svm_from_theory import machines, margins
from svm_from_theory._numerics.points import from_rows, has_repeats
from svm_from_theory.errors import InvalidInputError, NotSeparableError, TooLargeError
from svm_from_theory.kernels import Function, Gaussian, Linear, Normalised, Polynomial, Sigmoid
from tests.support import KERNELS, wide_points

DENSE, WIDE, Y = wide_points(width=4_000)


@pytest.fixture(autouse=True)
def too_wide_to_fill_in(monkeypatch):
    monkeypatch.setattr("svm_from_theory._limits.MAX_DENSE_ENTRIES", 300_000)


@pytest.fixture
def room_to_fill_in(monkeypatch):
    monkeypatch.undo()


@pytest.mark.parametrize("bias", ["free", "none", "penalised"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_sparse_points_have_the_dense_optimum(kernel, bias):
    dense, wide = (svm.solve(svm.Problem(X, Y, KERNELS[kernel], 2, bias)) for X in (DENSE, WIDE))
    assert wide.objective == pytest.approx(dense.objective, rel=1e-9)
    assert wide.decision(WIDE) == pytest.approx(dense.decision(DENSE), abs=1e-6)
    assert wide.predict(WIDE[:1]) == dense.predict(DENSE[:1])
    assert svm.certify(wide).tol == pytest.approx(svm.certify(dense).tol)
    assert svm.certify(wide).verdict == "optimal"
    spoilt = svm.Solution(wide.problem, wide.alpha * 0.999)
    assert svm.certify(spoilt).verdict == "not_optimal"


@pytest.mark.parametrize("method", ["primal", "dual", "smo", "fast", "linear"])
def test_every_method_takes_them(method):
    theirs = SVC(kernel="linear", tol=1e-8).fit(DENSE, Y)
    solution = svm.solve(svm.Problem(WIDE, Y, C=1), method)
    assert solution.decision(WIDE) == pytest.approx(theirs.decision_function(DENSE), abs=1e-5)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
@pytest.mark.parametrize(
    "kind", ["TwoNormProblem", "NuProblem", "OneClassProblem", "RegressionProblem", "MulticlassProblem"]
)
def test_the_relatives_take_them(kind, kernel):
    targets = {"OneClassProblem": [], "RegressionProblem": [DENSE[:, :5].sum(axis=1) + Y]}.get(kind, [Y])
    more = {}
    if kind == "MulticlassProblem":
        targets, more = [np.arange(len(Y)) % 3], {"C": 1, "scheme": "pairs"}
    dense, wide = (
        svm.solve(getattr(machines, kind)(X, *targets, KERNELS[kernel], **more)) for X in (DENSE, WIDE)
    )
    assert wide.decision(WIDE) == pytest.approx(dense.decision(DENSE), abs=1e-4)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_check_says_of_sparse_points_what_it_says_of_dense_ones(kernel):
    *both, y = wide_points(n=50, width=24_000)
    dense, wide = (svm.Problem(X, y, KERNELS[kernel], 0.1 if kernel == "linear" else 1) for X in both)
    right = svm.solve(dense)
    doubled, unbiased = (
        svm.solve(replace(dense, **change)) for change in ({"C": 2 * dense.C}, {"bias": "none"})
    )
    answers = [
        (True, {"alpha": right.alpha, "bias": right.bias}),
        (False, {"alpha": right.alpha, "bias": -right.bias}),
        (False, {"alpha": doubled.alpha}),
        (False, {"alpha": unbiased.alpha}),
    ]
    if kernel == "linear":
        answers += [(True, {"w": right.w, "bias": right.bias}), (True, {"w": right.w.round(5)})]
        answers += [(False, {"w": w}) for w in (doubled.w, unbiased.w)]
    for is_right, answer in answers:
        spread = {"w": np.kron(answer["w"], np.arange(60) == 0)} if "w" in answer else {}
        expected, found = svm.check(dense, **answer), svm.check(wide, **answer | spread)
        assert (found.verdict == "optimal") == is_right
        assert [mistake.name for mistake in found.mistakes] == [mistake.name for mistake in expected.mistakes]


def test_a_model_that_scikit_learn_fitted_on_them_is_checked():
    assert svm.check_model(SVC().fit(WIDE, Y), WIDE, Y).verdict == "optimal"
    report = svm.check_model(LinearSVC(tol=1e-8, random_state=0).fit(WIDE, Y), WIDE, Y)
    assert report.verdict == "not_optimal"
    assert "It does solve its own problem" in report.notes[0]


def test_a_stored_w_that_is_not_the_multipliers_own_fails():
    solution = svm.solve(svm.Problem(WIDE, Y, C=1))
    w = solution.w.copy()
    w[np.flatnonzero(w == 0)[0]] = 0.01  # No point has this feature, so no margin moves.
    assert not svm.certify(svm.Solution(solution.problem, solution.alpha, solution.bias, primal_w=w))


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_a_feature_far_from_the_origin_costs_no_digits(kernel):
    column = np.round(np.sin(np.arange(len(Y)))[:, None] * 64) / 64
    near = svm.solve(svm.Problem(np.hstack([DENSE, column]), Y, KERNELS[kernel], 1))
    X = scipy.sparse.hstack([WIDE, column + 2.0**24], format="csr")
    assert svm.solve(svm.Problem(X, Y, KERNELS[kernel], 1)).alpha == pytest.approx(near.alpha, abs=1e-5)


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, 0.5, 1), Gaussian(gamma=1e-9), Sigmoid()])
@pytest.mark.usefixtures("room_to_fill_in")
def test_sparse_and_dense_points_mix(kernel):
    X = scipy.sparse.random_array((300, 4_000), density=0.01, rng=1, format="csr")
    Z, c = X[:4].toarray(), np.resize([1.0, -1.0], 300)
    expected, points = kernel(X.toarray(), Z), kernel.prepare(X)
    assert kernel(X, Z) == pytest.approx(expected, abs=1e-12)
    assert kernel(Z, X) == pytest.approx(expected.T, abs=1e-12)
    assert kernel.weighted_sum(Z, points, c) == pytest.approx(c @ expected, abs=1e-11)


@pytest.mark.parametrize("twin", [True, False])
def test_an_impossible_hard_margin_gets_its_witness(twin):
    rows = WIDE[np.flatnonzero(Y > 0)[:2]]
    inside = rows[:1] if twin else (rows[:1] + rows[1:]) / 2
    with pytest.raises(NotSeparableError) as caught:
        svm.solve(svm.Problem(scipy.sparse.vstack([WIDE, inside]), np.append(Y, -1)))
    assert caught.value.witness.weights[-1] == pytest.approx(1)


@pytest.mark.parametrize("form", ["csr_matrix", "csc_array", "coo_matrix", "lil_array", "dok_array"])
def test_every_format_and_type_is_copied(form):
    X = getattr(scipy.sparse, form)(scipy.sparse.eye_array(40, 30_000, dtype=np.int8) * 100)
    problem = svm.Problem(X, np.resize([1, -1], 40))
    X *= 0
    assert np.array_equal(pickle.loads(pickle.dumps(problem)).gram, 10_000 * np.eye(40))


def test_an_entry_stored_twice_is_its_sum():
    X = scipy.sparse.csr_array(([1.0, 5, 2, 4], [9, 3, 9, 0], [0, 3, 4]), shape=(2, 2**20))
    assert Linear().diagonal(X).tolist() == [34, 16]
    assert X.data.tolist() == [1, 5, 2, 4]


def test_a_repeat_is_found_in_any_row_of_many():
    rng = np.random.default_rng(0)
    rows = [rng.permutation(9)[:size] for size in rng.integers(2, 7, 40)]
    starts, columns = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    assert not has_repeats(from_rows(starts, columns, np.ones(len(columns)), 9))
    for first, last in zip(starts[:-1], starts[1:] - 1, strict=True):
        changed = np.where(np.arange(len(columns)) == last, columns[first], columns)
        assert has_repeats(from_rows(starts, changed, np.ones(len(columns)), 9))


def test_a_missing_value_is_named_by_its_place():
    X = scipy.sparse.csr_array(([1.0, np.nan], [9, 70], [0, 1, 1, 2]), shape=(3, 2**20))
    with pytest.raises(InvalidInputError, match=r"X\[2, 70\] is NaN"):
        svm.Problem(X, [1, -1, 1])


@pytest.mark.usefixtures("room_to_fill_in")
def test_a_program_that_treats_them_as_an_array_still_works():
    given = scipy.sparse.random_array((300, 4_000), density=0.01, rng=2) * -3 + scipy.sparse.eye_array(
        300, 4_000
    )
    X, A = svm.Problem(given, np.resize([1, -1], 300)).X, given.toarray()
    assert not isinstance(X, np.ndarray)
    assert type(svm.Problem(given.tocsr()[:200], np.resize([1, -1], 200)).X) is np.ndarray
    for use in (
        *(lambda X, key=key: X[key] for key in (3, -1, (2, 2), (..., 1), ([1, 2], [1, 3]), None)),
        *(lambda X, key=key: X[key] for key in np.s_[:, 5, 2:9:3, [], (1, 2)]),
        lambda X: X[A[:, 0] > 0],
        lambda X: X[:, 5],
        lambda X: X[5:9, [1, 7]],
        lambda X: X.T[4],
        lambda X: X[X > 0],
        lambda X: (X - X.mean(axis=0)) / (1 + X.std(axis=0)),
        lambda X: [X.min(axis=0), np.max(X, axis=0), np.mean(X, 0)],
        lambda X: [X.sum(), X.min(), X.max(), X.mean(), np.linalg.norm(X), X.size, X.ndim],
        lambda X: np.vstack([X, 2 * X + 1, -abs(X) / 4]),
        lambda X: np.ones(300) @ X,
        lambda X: X @ X.T,
        lambda X: X @ given.T,
        lambda X: X @ ([1] * 4_000),
        lambda X: operator.isub(X[[1, 2]], 3),
        lambda X: (X @ cvxpy.Constant(np.ones(4_000))).value,
        lambda X: next(iter(X)),
        lambda X: X[:2].tolist(),
    ):
        np.testing.assert_allclose(use(X), use(A), atol=1e-12)


@pytest.mark.parametrize(
    "kernel", [2 * Linear() + Gaussian(gamma=0.1), Normalised((Linear() + 1) ** 2) * Linear()], ids=repr
)
def test_kernels_built_from_the_standard_ones_keep_them_sparse(kernel):
    sparse, dense = (svm.solve(svm.Problem(X, Y, kernel, 1)) for X in (WIDE, DENSE))
    assert svm.certify(sparse).verdict == "optimal"
    np.testing.assert_allclose(sparse.decision(WIDE), dense.decision(DENSE), atol=1e-8)


@pytest.mark.usefixtures("room_to_fill_in")
def test_other_kernels_get_arrays_and_past_the_limit_a_reason():
    class Mine(Linear):
        def evaluate(self, X, Z):
            assert type(X) is type(Z) is np.ndarray
            return X @ Z.T

    X = scipy.sparse.eye_array(3, 500_000)
    for kernel in (Mine(), Linear() + Mine(), Linear() + Function(np.dot), Function(np.dot)):
        assert kernel(X)[0, 1] == 0
        with pytest.raises(TooLargeError, match="dense array"):
            kernel(wide_points()[1])


@pytest.mark.usefixtures("room_to_fill_in")
def test_geometry_that_needs_coordinates_fills_them_in():
    X, y = scipy.sparse.eye_array(4, 300_000), [1, 1, -1, -1]
    assert margins.closest_hull_points(X, y).distance == pytest.approx(1)


def test_dense_work_does_not_load_scipy_for_sparsity():
    program = (
        "import sys, numpy as np, svm_from_theory as svm;"
        "X = np.random.default_rng(0).normal(size=(1100, 3));"
        "assert svm.solve(svm.Problem(X, np.sign(X[:, 0] + X[:, 1] ** 2), C=1)).method == 'linear';"
        "assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
