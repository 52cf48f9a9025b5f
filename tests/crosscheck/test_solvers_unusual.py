"""Solvers with awkward interfaces, and the causes that only their programs, thresholds or loops show."""

import numpy as np
import pytest
from scipy.optimize import minimize

from svm_from_theory import Problem, solve
from svm_from_theory.crosscheck import check_solver
from svm_from_theory.crosscheck.solvers.battery import LEVELS
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.testing import assert_solver_correct
from tests.crosscheck.classroom import Descent, Smo
from tests.crosscheck.planted import smo, sound_bias
from tests.crosscheck.test_solvers_as_written import names


def optimum(X, y, C, bias="free"):
    return solve(Problem(np.asarray(X), np.ravel(y), C=C, bias=bias))


def long_names(data_train, lable_train, regularisation_para_C, use_cache, X_test, stop_thresh):
    if use_cache:
        raise NotImplementedError
    solution = optimum(data_train, lable_train, regularisation_para_C)
    loss, b, w = solution.objective + 0 * len(X_test) * stop_thresh, solution.bias, solution.w
    return loss, b, w


def on_an_object(model):
    solution = optimum(model.points, model.labels, model.C)
    model.alphas[:], model.b = solution.alpha, solution.bias + model.errors @ model.labels + model.m
    model.history.append(solution.objective)
    return model


def with_its_slacks(X, y, C):
    solution = optimum(X, y, C)
    w, b = solution.w, solution.bias
    xi = np.maximum(0, 1 - y * (X @ w + b))
    return w, np.array([b]), xi


def in_rows(X, y, C):
    return optimum(X.T, y[0, :], C).alpha


def with_slacks(X, y, C):
    """One vector (w, b, xi), as a program in the primal gives, and C on the mean of the slacks."""
    solution = optimum(X, y, C / len(y))
    return {
        "x": np.concatenate(
            [solution.w, [solution.bias], np.maximum(0, 1 - y * (X @ solution.w + solution.bias))]
        )
    }


class Words:
    """Its labels are words, its kernel's name is a keyword, and it has no `fit`."""

    def __init__(self, C, **options):
        self.C, self.options = C, options

    def _prepare_fitting(self, y):
        return np.where(y == "spam", 1.0, -1.0)

    def fit_by_smo(self, X, y):
        if self.options["kind"] != "linear":
            raise ValueError
        solution = optimum(X, self._prepare_fitting(y), self.C)
        self.w, self.b = solution.w, solution.bias


class Nameless:
    """It keeps alpha under a name of its own, and finds b only when it predicts."""

    def __init__(self, C=1.0, rule="sound"):
        self.C, self.rule = C, rule

    def fit(self, X, y):
        self.X, self.y, self.u = X, y, smo(X @ X.T, y, self.C)

    def predict(self, Z):
        K, kept = self.X @ self.X.T, self.u > 0
        g = K @ (self.u * self.y)
        rules = {
            "sound": sound_bias(K, self.y, self.C, self.u),
            "none": 0,
            "signs": (self.y - np.sign(g))[kept].mean(),
        }
        return np.sign(Z @ self.X.T @ (self.u * self.y) + rules[self.rule])


@pytest.mark.parametrize(
    ("solver", "words"),
    [
        (long_names, "w in result[2], b in result[1]"),
        (on_an_object, "b in b"),
        (with_its_slacks, "b in result[1]"),
        (in_rows, "shape rows"),
        (with_slacks, "C/N"),
        (Words, "labels 'other' and 'spam'"),
        (Nameless, "alpha in u"),
    ],
)
def test_a_right_solver_passes_however_it_is_called(solver, words):
    board = check_solver(solver, levels="soft")
    assert (board.score, board.passed, board.reading.bias) == ((3, 3), True, "free"), board
    assert words in " ".join(str(board.reading).split())


def test_a_mean_of_the_slacks_is_a_reading_but_earns_no_marks():
    with pytest.raises(AssertionError, match="wrong_c"):
        assert_solver_correct(with_slacks, levels="soft")


def test_an_infinite_c_is_held_against_a_solver_only_for_marks():
    def finite(X, y, C):
        return optimum(X, y, int(C)).alpha

    [row, *_] = check_solver(finite, levels="hard").rows
    assert (row.name, row.outcome) == ("large C, thin margin", "optimal")
    with pytest.raises(AssertionError, match="OverflowError"):
        assert_solver_correct(finite, levels="hard")


@pytest.mark.parametrize(("rule", "name"), [("none", "bias_left_out"), ("signs", "bias_from_signs")])
def test_a_bias_that_exists_only_in_predictions_is_judged(rule, name):
    assert names(check_solver(Nameless(rule=rule), levels=["easy", "soft"])) == {name}


def test_a_bias_by_a_rule_that_has_no_name_is_placed_at_its_line():
    def summed(K, y, C):
        alpha = smo(K, y, C)
        b = (y - K @ (alpha * y))[alpha > 0].sum()
        return alpha, b

    [mistake] = check_solver(summed, levels="soft").mistakes
    assert mistake.name == "bias_wrong"
    assert f"line {summed.__code__.co_firstlineno + 2}." in mistake.evidence


def by_scipy(X, y, C, slip=None, ftol=1e-12):
    K = X @ X.T

    def objective(alpha):
        if slip == "inner":
            return (y @ y) * (alpha @ alpha) * K.sum() / 2 - alpha.sum()
        return (alpha * y) @ (K**2 if slip == "squares" else K) @ (alpha * y) / 2 - alpha.sum()

    limits = {"bounds": [(0, C)] * len(y), "constraints": {"type": "eq", "fun": lambda alpha: alpha @ y}}
    options = {"ftol": 0.01 if slip == "loose" else ftol}
    return minimize(objective, np.zeros(len(y)), method="SLSQP", options=options, **limits).x  # The call.


@pytest.mark.parametrize(
    ("slip", "name"), [("inner", "inner_for_outer"), ("squares", "wrong_step"), ("loose", "stopped_early")]
)
def test_the_program_that_a_library_gets_is_compared_with_the_dual(slip, name):
    board = check_solver(by_scipy, levels="soft", settings={"slip": slip})
    assert names(board) == {name}, board
    line = next(k for k, text in enumerate(open(__file__), 1) if text.endswith("# The call.\n"))  # noqa: SIM115
    assert f"line {line})" in board.mistakes[0].evidence


class Thresholds(Smo):
    """It keeps Platt's running bias."""

    def step(self, i, j):
        before, y, K = self.alphas.copy(), self.y, self.K
        E_i = K[i] @ (before * y) + self.running - y[i]
        if moved := super().step(i, j):
            change = (self.alphas - before) * y
            own = np.sqrt(K[i, i]) if self.slip == "norm" else K[i, i]
            b1 = self.running - E_i - change[i] * own - change[j] * K[i, j]
            self.running = b1
        return moved

    def fit(self, X, y):
        self.running = 0.0
        self.b = super().fit(X, y).b + (self.slip == "norm") * (self.running - self.b)


def test_a_wrong_update_of_smos_bias_is_found_and_a_right_one_is_not_blamed():
    assert names(check_solver(Thresholds(slip="norm"), levels="soft", seconds=1)) == {"bias_update_wrong"}
    assert names(check_solver(Thresholds(max_iter=2), levels="soft", seconds=1)) == {"stopped_early"}


def test_a_loop_that_never_moves_again_is_a_stall():
    class Spins(Smo):
        def fit(self, X, y):
            super().fit(X, y)
            while len(y) > 20:
                self.step(0, 0)

    assert "pair_selection_stalls" in names(
        check_solver(Spins(slip="one partner"), levels="soft", seconds=0.5)
    )


def test_an_ascent_along_another_gradient_has_a_wrong_step():
    def ascent(K, y, C=1.0, lr=0.001, epochs=30):
        alpha = np.full(len(y), C / 2)
        for _ in range(epochs):
            alpha = np.clip(alpha + lr * (1 - y * (K @ alpha)), 0, C)
        return alpha

    board = check_solver(ascent, levels="soft")
    assert (names(board), board.step.fault) == ({"wrong_step"}, "not_gradient_step"), board


def test_clipping_and_then_balancing_is_no_projection():
    def ascent(K, y, lr=0.01, epochs=300):
        alpha = np.zeros(len(y))
        for _ in range(epochs):
            alpha = np.maximum(alpha + lr * (1 - y * (K @ (alpha * y))), 0)
            alpha -= alpha @ y / len(y) * y
        return alpha

    board = check_solver(ascent, levels="easy")
    assert (names(board), board.step.fault) == ({"wrong_step"}, "box"), board


def fixed_in_code(X, y, lam=0.1):
    theta, A = np.zeros(X.shape[1] + 1), np.column_stack([np.ones(len(y)), X])
    for t in range(12):
        inside = y * (A @ theta) < 1
        theta = theta - (lam * theta - y[inside] @ A[inside] / len(y)) / (lam * (t + 1))
    b, w = theta[0], theta[1:]
    return w, b


def test_a_budget_in_the_code_is_varied_and_put_back_and_a_bias_parted_at_the_end_is_followed():
    code = fixed_in_code.__code__
    board = check_solver(fixed_in_code, levels="soft")
    assert (names(board), board.reading.bias) == ({"stopped_early"}, "penalised"), board
    assert "iterations = 120" in board.mistakes[0].evidence
    assert fixed_in_code.__code__ is code


def test_a_budget_that_we_chose_is_not_held_against_it():
    def slow(X, y, C, n_passes):
        return Smo(C, n_passes // 100).fit(X, y).alphas

    board = check_solver(slow, levels="soft")
    assert board.passed, board
    assert "n_passes = 4000" in str(board)


def test_a_whole_batch_and_a_weight_on_one_class_are_read_as_meant():
    def batches(X, y, C=0.1, batch_size=64, weight=1, epochs=100):
        w, b = np.zeros(X.shape[1]), 0.0
        for epoch in range(1, epochs):
            for rows in np.split(np.arange(len(y)), range(batch_size, len(y), batch_size)):
                pull = C * (y * (y * (X @ w + b) < 1) * np.where(y > 0, weight, 1))[rows]
                w, b = w - (w - pull @ X[rows]) / (epoch + 9), b + pull.sum() / (epoch + 9)
        return w, b

    assert {row.problem.C for row in check_solver(batches, levels="easy").rows} == {0.1}
    board = check_solver(batches, levels="easy", settings={"batch_size": 1, "weight": 3})
    assert pytest.approx([0.1, 0.1, 0.1 / 3]) == board.rows[0].problem.C
    assert board.step is None


def test_a_solver_that_never_answers_is_blamed_only_for_what_no_call_could_avoid():
    class Misspelt:
        def fit(self, X, y):
            self._gram = X @ X.T
            return self.gram

    def picky(X, y):
        return X.values.tolist() + y.missing

    assert names(check_solver(Misspelt, levels="easy")) == {"gives_no_answer"}
    board = check_solver(picky, levels="easy")
    assert (names(board), "never gave an answer" in str(board)) == (set(), True)


def from_a_frame(table, test_table, C):
    return optimum(table.drop("kind", axis=1).to_numpy(), table["kind"].to_numpy(), C).alpha


def from_pairs(examples, C):
    points, labels = zip(*[(x.tolist(), float(y)) for x, y in examples], strict=True)
    return optimum(points, labels, C).alpha


def from_sparse(X, y, C):
    return optimum(X.toarray(), y, C).alpha


def returns_its_accuracy(X, y, C):
    solution = optimum(X, y, C)
    w, b = solution.w, solution.bias
    accuracy = np.mean(np.sign(X @ w + b) == y)
    return accuracy


def with_a_riddle(X, y, upper, journal):
    journal.write("start")
    return optimum(X, y, upper).alpha


class Filled:
    """Its caller sets the points, and it takes two features only."""

    def train(self, C):
        first, second = self.X_train.T
        self.alpha = optimum(np.column_stack([first, second]), self.y_train, C).alpha


@pytest.mark.parametrize(
    ("solver", "words"),
    [
        (from_a_frame, "shape pandas"),
        (from_pairs, "shape pairs"),
        (from_sparse, "shape sparse"),
        (returns_its_accuracy, "from its local variables"),
        (with_a_riddle, "upper = 1 (our guess)"),
        (Filled, "two features only"),
    ],
)
def test_other_forms_of_the_data_and_hidden_answers_are_found_by_trial(solver, words):
    board = check_solver(solver, levels="soft")
    assert board.passed, board
    assert words in " ".join(str(board).split())


def test_marks_need_an_answer_that_is_returned_and_no_guess():
    with pytest.raises(AssertionError, match="no multipliers"):
        assert_solver_correct(returns_its_accuracy, levels="soft")
    with pytest.raises(InvalidInputError, match="'upper'"):
        assert_solver_correct(with_a_riddle, levels="soft")


def test_right_steps_are_not_blamed_for_a_prediction_with_other_signs():
    class Inverted(Descent):
        def predict(self, X):
            return (X @ self.w + self.b < 0).astype(int)

    assert names(check_solver(Inverted(epochs=40), levels="easy")) == {"prediction_differs"}


def test_a_width_that_follows_the_data_is_measured_on_each_problem():
    class Scaled:
        def fit(self, X, y, C=1.0):
            K = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / X.var())
            self.alpha = smo(K, y, C)

    assert check_solver(Scaled, levels="soft").score == (3, 3)


def test_a_parameter_called_gamma_may_be_the_degree_and_a_dict_may_hold_it():
    def polynomial(X, y, C, gamma):
        k = (X @ X.T + 1) ** gamma
        return smo(k, y, C)

    def from_options(X, y, C, options):
        K = (X @ X.T + 1) ** options.get("degree")
        return smo(K, y, C)

    for solver in (polynomial, from_options):
        board = check_solver(solver, levels="easy")
        assert (board.passed, board.reading.kernel.degree) == (True, 2), board


def test_errors_that_are_computed_afresh_but_wrongly_are_not_called_stale():
    def wrong_axis(K, y, C):
        alpha, E = np.zeros(len(y)), np.zeros(len(y))
        for i, j in np.random.randint(len(y), size=(60, 2)):
            E[[i, j]] = ((alpha * y)[:, None] * K).sum(axis=1)[[i, j]] - y[[i, j]]
            eta, s, a = K[i, i] + K[j, j] - 2 * K[i, j], y[i] * y[j], alpha.copy()
            low, high = sorted([a[j] + s * a[i], a[j] + s * (a[i] - C)])
            if eta > 0:
                alpha[j] = np.clip(a[j] + y[j] * (E[i] - E[j]) / eta, max(0, low), min(C, high))
                alpha[i] += s * (a[j] - alpha[j])
        return alpha

    assert names(check_solver(wrong_axis, levels="soft", seconds=1)) == {"wrong_step"}


def with_c_in_its_code(X, y):
    return optimum(X, y, 1.0).alpha


def ignores_its_kernel(X, y, C, kernel):
    return optimum(X, y, C).alpha


class KeepsOnlyW:
    def fit(self, X, y, C, kernel):
        solution = optimum(X, y, C if kernel else None)
        self.w, self.b = solution.w, solution.bias


@pytest.mark.parametrize(
    ("solver", "levels"),
    [
        (with_c_in_its_code, ["soft"]),
        (ignores_its_kernel, LEVELS),
        (KeepsOnlyW, LEVELS),
        (Filled, ["soft"]),
    ],
)
def test_a_limit_that_a_report_only_notes_still_costs_marks(solver, levels):
    assert check_solver(solver, levels=levels).passed
    with pytest.raises(AssertionError):
        assert_solver_correct(solver, levels=levels)
