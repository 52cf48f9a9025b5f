"""The picture of an answer over the optimum."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.svm import SVC, SVR, NuSVC

from svm_from_theory import check, check_model, solve
from svm_from_theory.plotting import parts, plot_check
from tests.support import random_problem


def drawn(report):
    return plot_check(report, Figure().add_subplot())


def test_the_answers_boundary_and_its_offenders_are_where_they_belong():
    problem = random_problem(0)
    w = solve(problem).w * [1, 0.5]
    report = check(problem, w=w, bias=0.3)
    ax = drawn(report)
    vertices = parts(ax, "answer.boundary")[0].get_xydata()
    assert vertices[np.isfinite(vertices[:, 0])] @ w + 0.3 == pytest.approx(0, abs=1e-9)
    marked = parts(ax, "offenders")[0].get_offsets()
    assert np.array_equal(marked, problem.X[[point.index for point in report.offenders]])


def test_many_classes_mark_the_rows_of_the_worst_machine():
    X, y = random_problem(1, n=45).X, np.arange(45) % 3
    model = SVC().fit(X, y)
    model.intercept_[2] += 0.3
    report = check_model(model, X, y)
    marked = parts(drawn(report), "offenders")[0].get_offsets()
    assert np.array_equal(marked, X[[point.index for point in report.offenders]])


@pytest.mark.parametrize("model", [SVC(), NuSVC(), SVR()], ids=str)
def test_with_more_features_a_right_answer_has_no_error(model):
    problem = random_problem(0, features=4)
    ax = drawn(check_model(model.fit(problem.X, problem.y), problem.X, problem.y))
    points = np.vstack([np.asarray(dots.get_offsets()) for dots in parts(ax, "points")])
    assert points[:, 1] == pytest.approx(0, abs=0.01)
    assert np.ptp(points[:, 0]) > 1
    assert (len(points), parts(ax, "offenders")) == (30, [])
