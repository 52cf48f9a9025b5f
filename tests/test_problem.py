import dataclasses
import math
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kernels import Gaussian, Polynomial

X, y = [[0, 0], [3, 4], [5, 5]], [-1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, math.nan], [1, 1]], [1, -1]), r"X\[0, 1\] is NaN"),
        (([[0, 0], [math.inf, 1]], [1, -1]), r"X\[1, 0\] is infinite"),
        (([], []), "empty"),
        (([[], []], [1, -1]), "empty"),
        (([[0, 0], [1]], [1, -1]), r"ragged.*\[1, 2\]"),
        ((np.zeros((2, 2, 2)), [1, -1]), "must be 2-D"),
        (([["a", "b"], ["c", "d"]], [1, -1]), "must hold numbers"),
        (([[0, None], [1, 1]], [1, -1]), "must hold numbers"),
        (([[1j], [2]], [1, -1]), "complex"),
        ((np.ma.masked_equal([[0.0], [1.0]], 0), [1, -1]), "masked"),
        ((X, [1, -1]), "3 points but y has 2"),
        ((X, [0, 1, 1]), r"Labels must be -1 or \+1"),
        ((X, ["a", "b", "b"]), r"Labels must be -1 or \+1"),
        ((X, [1, math.nan, -1]), r"y\[1\] is NaN"),
        ((X, [1, 1, 1]), "only one class"),
        ((X, y, "rbf"), "kernel object"),
        ((X, y, None, 0), "C must be greater than 0"),
        ((X, y, None, [1, -2, 1]), "C must be greater than 0"),
        ((X, y, None, math.nan), "C must be greater than 0"),
        ((X, y, None, [1, 2]), "one per point"),
    ],
)
def test_each_kind_of_bad_input_has_its_own_error(arguments, message):
    with pytest.raises(InvalidInputError, match=message) as caught:
        svm.Problem(*arguments)
    assert str(caught.value).isascii()


@pytest.mark.parametrize(
    "convert", [list, np.array, np.float32, np.uint8, pd.DataFrame, scipy.sparse.csr_matrix]
)
def test_every_container_gives_the_same_answer(convert):
    solution = svm.solve(svm.Problem(convert(X), pd.Series(y)))
    np.testing.assert_allclose(solution.decision(convert(X)), [-1, 1, 1.8])


def test_integers_do_not_overflow_in_a_kernel():
    points = np.array([[200, 200], [2**31, 0]], dtype=np.int64)
    assert svm.Problem(points, [1, -1], Polynomial(3)).gram[1, 1] == 2.0**186
    assert svm.Problem(points[:, 1:].astype(np.uint8), [1, -1]).gram[0, 0] == 40_000


@pytest.mark.parametrize("kernel", [None, Polynomial(9)])
def test_a_kernel_that_overflows_is_refused(kernel):
    with pytest.raises(InvalidInputError, match="overflows"):
        svm.solve(svm.Problem([[1e200], [-1e200]], [1, -1], kernel, C=1))


def test_a_problem_is_immutable_and_keeps_its_own_copy():
    points = np.array(X, dtype=float)
    problem = pickle.loads(pickle.dumps(svm.Problem(points, y, C=[1, 2, 3])))
    points[0, 0] = 99
    assert problem.X[0, 0] == 0
    assert "gram" not in vars(problem)
    assert not any(array.flags.writeable for array in (problem.X, problem.y, problem.C, problem.gram))
    with pytest.raises(dataclasses.FrozenInstanceError):
        problem.C = 2
    assert dataclasses.replace(problem, C=2).upper.tolist() == [2, 2, 2]


def test_prediction_checks_the_feature_count():
    solution = svm.solve(svm.Problem(X, y))
    for Z in ([[1, 2, 3]], [1, 2, 3], [[1]]):
        with pytest.raises(InvalidInputError, match=r"have \d features"):
            solution.predict(Z)
    for Z in (3.0, None, [[1, 2], [3]], [], "ab", [[1, math.nan]]):
        with pytest.raises(InvalidInputError):
            solution.predict(Z)
    assert solution.predict([3, 4]).tolist() == [1]


def test_a_flat_list_is_points_on_a_line_and_sign_zero_is_plus_one():
    assert svm.solve(svm.Problem([-1, 1], [-1, 1])).predict([-0.5, 0, 0.5]).tolist() == [-1, 1, 1]


def test_w_exists_only_for_the_linear_kernel():
    solution = svm.solve(svm.Problem(X, y, Gaussian(gamma=1)))
    assert not hasattr(solution, "w")
    with pytest.raises(InvalidInputError, match="feature space"):
        _ = solution.w


def test_results_show_themselves():
    solution = svm.solve(svm.Problem(X, y))
    assert "2 of 3" in str(solution)
    assert "hard margin" in solution.problem._repr_html_()
    assert "alpha &gt;= 0" in svm.certify(solution)._repr_html_()


@pytest.mark.parametrize("method", ["primal", "dual", "smo"])
def test_a_problem_too_large_for_a_method_is_refused_with_the_alternative(method):
    problem = svm.Problem(np.arange(200_000.0), np.resize([1, -1], 200_000), Gaussian(gamma=1), C=1)
    with pytest.raises(TooLargeError, match='method="fast"'):
        svm.solve(problem, method)


def test_importing_and_solving_a_small_problem_load_no_heavy_library():
    script = (
        "import sys, svm_from_theory as svm; svm.certify(svm.solve(svm.Problem([0, 1], [1, -1])));"
        "print(sorted({'cvxpy', 'matplotlib', 'sklearn', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
