"""Many small machines in a batch: the answers are the one loop's, and the batch is never the more lenient."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn import svm as theirs

import svm_from_theory as svm
from svm_from_theory import estimators
from svm_from_theory.errors import TooLargeError
from svm_from_theory.kernels import Gaussian, Linear, Polynomial
from svm_from_theory.kkt.judge import proved
from svm_from_theory.machines import MulticlassProblem
from svm_from_theory.problem.stack import stacks
from svm_from_theory.solution.stack import StackClaim
from svm_from_theory.solvers import together

KERNELS = [Gaussian(gamma=0.4), Linear(), Polynomial(2, coef0=1), Gaussian(gamma=1e-5) + 0.1 * Linear()]


def clouds(sizes, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return 1.5 * rng.normal(size=(len(sizes), 3))[y] + rng.normal(size=(len(y), 3)), y


@pytest.mark.parametrize("scheme", ["pairs", "rest"])
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_each_machine_is_the_one_that_solve_finds_alone(kernel, scheme):
    X, y = clouds([1, 2, 5, 9, 9, 30])
    problem = MulticlassProblem(X, y, kernel, np.linspace(0.1, 2, len(y)), scheme=scheme)
    assert len(together.proved_together(problem, 1e-3).missing) <= 4
    solution, alone = svm.solve(problem, tol=1e-3), [svm.solve(each) for each in problem.problems]
    assert svm.certify(solution, 1e-6).verdict == "optimal"
    assert isinstance(solution.solutions, tuple)
    np.testing.assert_allclose(solution.decision(X).T, [each.decision(X) for each in alone], atol=1e-6)
    assert pickle.loads(pickle.dumps(solution)).objective == pytest.approx(sum(s.objective for s in alone))


@pytest.mark.parametrize("numba", ["0", "1"])
@pytest.mark.parametrize("C", [1, 300])
def test_larger_machines_take_working_sets(C, numba, monkeypatch):
    if numba == "1":
        pytest.importorskip("numba")
    monkeypatch.setenv("SVM_FROM_THEORY_NUMBA", numba)
    problem = MulticlassProblem(*clouds([300, 260, 230, 120, 3]), KERNELS[0], C, scheme="pairs")
    machines = together.proved_together(problem, 1e-3)
    assert len(machines.missing) <= (0 if C == 1 else 5)
    certificate = svm.certify(svm.solve(problem, tol=1e-3))
    assert certificate.verdict == "optimal"
    assert certificate.gap < 1e-3 * certificate.dual


@pytest.mark.parametrize("C", [1e-6, 1, 1e4])
def test_without_a_tolerance_the_batch_meets_the_tightest(C):
    problem = MulticlassProblem(*clouds([4] * 7), KERNELS[0], C, scheme="pairs")
    assert not together.proved_together(problem, None).missing
    assert svm.certify(svm.solve(problem)).verdict == "optimal"


@pytest.mark.parametrize("copies", [1, 2])
def test_a_newton_step_gives_the_last_digits(copies):
    """Pair steps alone take 168 steps on one pair of iris's classes. Copies make the equations singular."""
    iris = svm.datasets.load("iris")
    X, y = np.tile(iris.X, (copies, 1)), np.tile(iris.labels, copies)
    model = estimators.SVC(C=1 / copies).fit(X, y)
    assert model.n_iter_.max() < 100
    assert max(svm.certify(machine).violation for machine in model.solutions_) < 1e-10


@pytest.mark.parametrize("seed", range(6))
def test_what_the_batch_accepts_certify_accepts(seed):
    """Optima are spoilt in each way that a condition can fail, by amounts on both sides of the tolerance."""
    rng, (X, y) = np.random.default_rng(seed), clouds([3, 6, 7, 8], seed)
    X = X * 10.0 ** rng.integers(-1, 2) + 100 * (seed == 5)
    problem = MulticlassProblem(X, y, KERNELS[seed % 4], 10.0 ** rng.integers(-2, 2), scheme="pairs")
    optima, verdicts = [svm.solve(each) for each in problem.problems], []
    for stack in stacks(problem, 99, lambda size, is_stored: 99):
        best = np.array([np.resize(optima[k].alpha, stack.y.shape[1]) for k in stack.machines])
        for size in np.repeat([0, *10.0 ** np.arange(-7, 0)], 3):
            noise = size * problem.C * rng.normal(size=best.shape) * (rng.random(best.shape) < 0.2)
            alpha = (best + noise) * (stack.upper > 0)
            claim = StackClaim(replace(stack, gram=None) if seed % 2 else stack, alpha)
            for k, row, bias, holds in zip(
                stack.machines, alpha, claim.biases, proved(claim, 1e-3), strict=True
            ):
                own = problem.problems[k]
                verdicts.append(holds)
                assert not holds or svm.certify(svm.Solution(own, row[: len(own)], bias), 1e-3)
    assert 0.05 < np.mean(verdicts) < 0.95


def test_a_solver_that_lies_is_not_believed(monkeypatch):
    def lying(stack, beta, r, *rest):
        beta[:], r[:] = stack.y * stack.upper / 2, 0
        return np.ones(len(beta), int), np.zeros(len(beta))

    monkeypatch.setattr(together, "descend_in_step", lying)
    problem = MulticlassProblem(*clouds([8] * 4), KERNELS[0], 1, scheme="pairs")
    assert together.proved_together(problem, 1e-3).missing == list(range(6))
    assert svm.certify(svm.solve(problem, tol=1e-3)).verdict == "optimal"


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_svc_on_many_classes_is_scikit_learns(kernel):
    X, y = clouds([4] * 20)
    ours = estimators.SVC(kernel=kernel, decision_function_shape="ovo").fit(X, y)
    other = theirs.SVC(kernel=kernel, decision_function_shape="ovo", tol=1e-9).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), other.decision_function(X), atol=1e-3)
    np.testing.assert_allclose(ours.dual_coef_, other.dual_coef_, atol=1e-3)
    assert ours.predict(X).tolist() == other.predict(X).tolist()
    assert len(ours.solutions_) == 190
    assert len(ours.fit(X[y < 3], y[y < 3]).solutions_) == 3


@pytest.mark.parametrize("kind", [estimators.SVC, estimators.NuSVC])
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_estimators_keep_the_limit_on_machines(kind):
    with pytest.raises(TooLargeError, match="20,100 machines"):
        kind().fit(np.arange(402.0)[:, None], np.arange(402) // 2)


def test_prediction_never_holds_every_decision():
    (X, y), Z = clouds([3] * 20), np.random.default_rng(1).normal(size=(40_000, 3))
    problem = MulticlassProblem(X, y, KERNELS[0], 1, scheme="pairs")
    for model in (estimators.SVC(gamma=0.4).fit(X, y), svm.solve(problem, tol=1e-3)):
        last = model.predict(Z[-500:])
        tracemalloc.start()
        labels, peak = model.predict(Z), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 8 * len(Z) * 190 / 2
        assert labels[-500:].tolist() == last.tolist()
