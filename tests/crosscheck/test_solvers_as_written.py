"""Functions, classes and instances are read as they are, and their faults are found by experiment."""

import inspect
import os
import random
import sys
import threading
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from svm_from_theory import Problem, check_model, solve
from svm_from_theory.crosscheck import check_solver
from svm_from_theory.crosscheck.solvers.battery import overlapping
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian
from svm_from_theory.machines import RegressionProblem
from svm_from_theory.testing import assert_solver_correct
from tests.crosscheck import classroom
from tests.crosscheck.classroom import Descent, Kernelised, Smo, with_momentum, with_ones


def names(board):
    return {mistake.name for mistake in board.mistakes}


def line_of(board):
    assert board.step.file == classroom.__file__
    return Path(board.step.file).read_text().splitlines()[board.step.line - 1]


def test_a_class_with_its_own_kernels_and_only_its_support_vectors_passes():
    board = check_solver(Kernelised, levels=["soft", "kernel", "degenerate"])
    assert board.passed, board
    assert board.score == (8, 8)
    # Its sigma is set to 0.8, and what that means is measured.
    [ring] = [row for row in board.rows if row.name.startswith("ring")]
    assert ring.problem.kernel.gamma == pytest.approx(1 / (2 * 0.8**2))
    assert all(words in str(board) for words in ("shape column", "f = w.x - b", "b in rho"))


@pytest.mark.parametrize(
    ("slip", "name"), [("all support", "bias_over_all_support"), ("predicts with plus", "bias_sign")]
)
def test_the_sign_of_b_is_the_one_that_it_predicts_with_and_not_the_one_that_passes(slip, name):
    assert names(check_solver(Kernelised(1.0, slip=slip), levels="soft")) == {name}


def test_the_author_can_overrule_the_reading():
    wrong = Kernelised(1.0, slip="predicts with plus")
    assert check_solver(wrong, levels="easy", reading={"sign": -1}).passed
    assert not check_solver(Kernelised, levels="soft", reading={"C": "C/N", "bias": "none"}).passed
    assert {
        row.problem.C for row in check_solver(Kernelised, levels="soft", settings={"penalty": 3}).rows
    } == {3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reading": {"bias": "some"}}, "Choose from"),
        ({"reading": {"colour": 1}}, "no 'colour'"),
        ({"reading": {"b": "nothing"}}, "has .*rho"),
        ({"reading": {"fit": "learn"}}, "no method 'learn'"),
        ({"settings": {"speed": 1}}, "no setting 'speed'"),
    ],
)
def test_a_reading_or_a_setting_that_does_not_fit_is_refused(options, message):
    with pytest.raises(InvalidInputError, match=message):
        check_solver(Kernelised, **options)


def test_a_right_smo_has_no_mistake():
    board = check_solver(Smo, levels=["easy", "degenerate"])
    assert (board.passed, board.mistakes, board.step) == (True, (), None), board


@pytest.mark.parametrize(
    ("slip", "name"),
    [("stale", "stale_error_cache"), ("sign", "error_from_sign"), ("no 2", "wrong_step")],
)
def test_a_wrong_smo_step_is_named_with_its_line_on_a_few_points(slip, name):
    board = check_solver(Smo(slip=slip, max_iter=4), levels="soft", seconds=1)
    assert names(board) == {name}, board
    assert "moves alpha" in line_of(board)
    assert len(board.step.problem) <= 8
    assert f"classroom.py, line {board.step.line}" in board.hint()
    assert ("The 2 is missing" in str(board)) == (slip == "no 2")


@pytest.mark.parametrize(
    ("solver", "name"),
    [
        (Smo(slip="one partner"), "pair_selection_stalls"),
        (Smo(max_iter=2), "stopped_early"),
        (classroom.simplified, "stopped_early"),
        (Smo(slip="empty cache"), "stale_error_cache"),
        (Smo(slip="start", max_iter=5), "infeasible_start"),
    ],
)
def test_an_smo_whose_steps_are_right_is_told_why_it_halts(solver, name):
    assert names(check_solver(solver, levels="soft", seconds=1)) == {name}


@pytest.mark.parametrize(
    ("slip", "name", "line"),
    [
        ("brackets", "bias_outside_label", "moves w"),
        ("norm", "regulariser_gradient_wrong", "moves w"),
        ("fading", "objective_drifts", "moves w"),
        ("b", "bias_gradient_wrong", "moves b"),
    ],
)
def test_a_wrong_update_is_named_with_its_line(slip, name, line):
    board = check_solver(Descent(slip=slip, epochs=40), levels="soft")
    assert names(board) == {name}, board
    assert line in line_of(board)


def test_lambda_labels_and_the_sign_of_b_are_read_from_a_descent():
    board = check_solver(Descent(0.05, 0.2), levels="soft")
    assert board.passed, board
    for row in board.rows:
        assert (
            pytest.approx(Problem.from_lambda(row.problem.X, row.problem.y, 0.2, half=False).C)
            == row.problem.C
        )
    assert all(words in str(board) for words in ("labels 0 and 1", "1/(2 N lam)", "w.x - b", "primal gap"))
    assert not check_solver(Descent, levels="soft", tol=1e-7, settings={"epochs": 10}).passed


@pytest.mark.parametrize(
    ("solver", "name"),
    [
        (Descent(0.1, epochs=30, slip="fixed"), "constant_step"),
        (Descent(0.001, epochs=15, slip="fixed"), "stopped_early"),
    ],
)
def test_reruns_tell_a_fixed_step_from_an_unfinished_run(solver, name):
    board = check_solver(solver, levels="soft")
    assert (names(board), board.step) == ({name}, None), board


def test_an_ascent_that_drops_the_equality_is_not_blamed_for_its_start():
    found = names(check_solver(classroom.clipped_ascent, levels="easy"))
    assert "equality_dropped" in found
    assert "infeasible_start" not in found


def test_exact_steps_in_one_multiplier_are_not_held_to_smos_rule():
    def coordinates(K, y, C):
        alpha = np.zeros(len(y))
        for i in list(range(len(y))) * 5:
            alpha[i] = np.clip(alpha[i] + (1 - y[i] * K[i] @ (alpha * y)) / K[i, i], 0, C)
        return alpha

    board = check_solver(coordinates, levels="soft")
    assert (board.passed, board.step, board.reading.bias) == (False, None, "none"), board


def test_a_bias_that_is_trained_and_not_kept_is_found():
    class Forgets:
        def fit(self, X, y, lam=0.1):
            self.w, self.bias, b = np.zeros(X.shape[1]), 1.0, 0.0
            for t in range(1, 100):
                pull = y * (y * (X @ self.w + b) < 1) / len(y)
                self.w = self.w - (lam * self.w - pull @ X) / t**0.5
                b = b + pull.sum() / t**0.5

    assert names(check_solver(Forgets, levels="soft")) == {"bias_discarded"}


def kernel_pegasos(K, y, lam=0.1, steps=2000, slip=None):
    alpha = np.zeros(len(y))
    for t, i in enumerate(np.random.randint(len(y), size=steps), 1):
        margin = y[i] * (K[i] @ (alpha * y))
        if slip is None:
            alpha[i] += margin / (lam * t) < 1
        else:
            alpha *= 1 - (slip == "weights") / t
            alpha[i] += (margin < 1) / (lam * t)
    return alpha


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ({}, set()),
        ({"slip": "weights"}, set()),
        ({"steps": 20}, {"stopped_early"}),
        ({"slip": "never shrinks"}, {"regulariser_gradient_wrong"}),
    ],
)
def test_kernel_pegasos_is_judged_by_its_counts_or_its_weights(settings, found):
    board = check_solver(kernel_pegasos, levels="soft", tol=0.05, settings=settings)
    assert (names(board), board.passed, board.reading.bias) == (found, not found, "none"), board
    assert ("counts" in str(board.reading)) == ("slip" not in settings)
    if "regulariser_gradient_wrong" not in found:  # Steps with no penalty in them show no C.
        assert all(pytest.approx(10 / len(row.problem)) == row.problem.C for row in board.rows)


def test_momentum_is_not_called_a_wrong_step():
    board = check_solver(partial(with_momentum, epochs=30), levels="soft")
    assert (board.passed, board.step) == (False, None)
    assert names(board) <= {"stopped_early"}


def test_a_column_of_ones_is_a_choice_but_earns_no_marks_for_another_problem():
    board = check_solver(with_ones, levels="soft")
    assert (board.passed, board.reading.bias, board.mistakes) == (True, "penalised", ()), board
    assert "taken as a choice" in str(board)
    with pytest.raises(AssertionError):
        assert_solver_correct(with_ones, levels="soft", settings={"iterations": 20})


def test_marks_are_not_given_for_a_missing_bias_or_one_of_the_other_sign():
    def through_origin(X, y, C):
        return solve(Problem(X, y, C=C, bias="none")).w

    def subtracts(X, y, C):
        solution = solve(Problem(X, y, C=C))
        w, b = solution.w, -solution.bias
        assert np.allclose(X @ w - b, X @ solution.w - (-solution.bias))
        return w, b

    for solver in (through_origin, subtracts):
        assert check_solver(solver, levels="soft").passed
        with pytest.raises(AssertionError):
            assert_solver_correct(solver, levels="soft")


def test_a_solver_leaves_no_output_and_no_trace_of_its_runs(capfd):
    def noisy(problem):
        print("progress", file=sys.stderr)
        os.write(2, b"from compiled code")
        warnings.warn("overflow", stacklevel=1)
        random.random()
        return solve(problem).alpha / 2

    state, tracer = random.getstate(), sys.gettrace()
    assert not check_solver(noisy, levels="easy").passed
    assert capfd.readouterr() == ("", "")
    assert (random.getstate(), sys.gettrace()) == (state, tracer)


def test_settings_in_global_variables_are_set_and_put_back():
    scope = {"C": 7.0, "solve": solve, "Problem": Problem}
    exec("def train(X, y):\n    return solve(Problem(X, y, C=C))", scope)
    assert check_solver(scope["train"], levels="soft").score == (3, 3)
    assert scope["C"] == 7.0


def test_without_threads_as_in_a_browser_a_loop_still_ends_and_a_step_is_still_found(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    scope = {}
    exec("def endless(X, y):\n    while True:\n        X = X + 0", scope)
    assert check_solver(scope["endless"], levels="easy", seconds=0.05).rows[0].outcome == "timeout"
    exec("import numpy as np\n" + inspect.getsource(Descent), scope)
    board = check_solver(scope["Descent"](slip="norm", epochs=10), levels="easy")
    assert names(board) == {"regulariser_gradient_wrong"}


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_fitted_model_of_ones_own_is_judged_with_its_own_settings(kernel):
    problem = overlapping()
    for slip, found in ((None, []), ("all support", ["bias_over_all_support"])):
        model = Kernelised(0.7, kernel, sigma=1.5, slip=slip)
        model.train(problem.X, problem.y[:, None])
        report = check_model(model, problem.X, np.where(problem.y > 0, "yes", "no"))
        assert (bool(report), [mistake.name for mistake in report.mistakes]) == (not found, found), report
    with pytest.raises(InvalidInputError, match="Fit it"):
        check_model(Kernelised(1.0), problem.X, problem.y)


def test_a_home_made_class_called_svr_is_not_taken_for_scikit_learns():
    class SVR:
        C, epsilon = 2.0, 0.1

        def fit(self, X, y, C):
            self.C, self.epsilon, self.gamma, self.X = 2.0, 0.1, 0.5, X
            solution = solve(RegressionProblem(X, y, Gaussian(gamma=0.5), C=C, epsilon=0.1))
            self.beta, self.b = solution.coefficients, solution.bias
            return self

        def predict(self, Z):
            return Gaussian(gamma=self.gamma)(Z, self.X) @ self.beta + self.b

    X = overlapping().X
    y = np.sin(X[:, 0]) + X[:, 1]
    assert check_model(SVR().fit(X, y, 2.0), X, y).verdict == "optimal"
    assert check_model(SVR().fit(X, y, 0.5), X, y).verdict == "not_optimal"


def test_a_solver_that_standardises_is_judged_on_the_points_that_it_sees():
    class Scaled:
        def fit(self, X, y, C=1.0):
            solution = solve(replace(Problem(X, y, C=C), X=(X - X.mean(axis=0)) / X.std(axis=0)))
            self.weights, self.intercept = solution.w, solution.bias

    board = check_solver(Scaled, levels="soft")
    assert (board.passed, board.reading.standardises) == (True, True)
