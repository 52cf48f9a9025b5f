from sklearn.svm import SVC

from svm_from_theory import check
from tests.crosscheck.planted import planted
from tests.support import random_problem


def test_a_float32_kernel_that_moves_f_fails_even_inside_the_tolerance():
    problem, answer = planted("single_precision_kernel", 20056)
    report = check(problem, **answer)
    assert report.violation < report.tol
    assert report.verdict == "not_optimal"
    assert [mistake.name for mistake in report.mistakes] == ["single_precision_kernel"]


def test_a_float32_kernel_that_leaves_f_alone_passes():
    problem = random_problem(0, 60, C=100)
    model = SVC(kernel="linear", C=100, tol=1e-12).fit(problem.X, problem.y)
    alpha = 0 * problem.y
    alpha[model.support_] = abs(model.dual_coef_[0])
    report = check(problem, alpha)
    assert report.violation > 1e-6
    assert report.verdict == "optimal"
