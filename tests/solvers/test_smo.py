import numpy as np
import pytest

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError, NotConvergedError, NotSeparableError
from svm_from_theory.solvers.smo import RULES, steps
from tests.support import HARD, KERNELS, WORKED, floats, problem_of, random_problem


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", WORKED)
def test_every_rule_reaches_the_proved_optimum_without_polishing(name, rule):
    case = WORKED[name]
    solution = svm.solve(problem_of(case), "smo", tol=1e-9, rule=rule)
    assert solution.objective == pytest.approx(floats(case["dual_objective"]), abs=1e-7)
    if case["alpha"]:
        assert solution.alpha == pytest.approx(floats(case["alpha"]), abs=1e-6)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("kernel", KERNELS)
def test_each_step_is_feasible_optimal_for_its_pair_and_truly_described(kernel, rule):
    problem = random_problem(1, 20, kernel, C=np.linspace(0.2, 2, 20))
    K, y, optimum = problem.gram, problem.y, svm.solve(problem, "primal").objective

    def dual(alpha):
        return alpha.sum() - (alpha * y) @ K @ (alpha * y) / 2

    before = np.zeros(20)
    for step in steps(problem, rule=rule, tol=1e-4):
        i, j = step.i, step.j
        assert set(np.flatnonzero(step.alpha != before)) <= {i, j}
        assert np.all((step.alpha >= 0) & (step.alpha <= problem.upper))
        assert abs(step.alpha @ y) < 1e-12
        assert step.curvature == pytest.approx(K[i, i] + K[j, j] - 2 * K[i, j])
        assert step.clipped == pytest.approx(np.clip(step.unclipped, step.low, step.high))
        assert step.dual == pytest.approx(dual(step.alpha))
        assert step.dual - 1e-9 <= optimum <= step.dual + step.gap + 1e-9
        for value in np.linspace(step.low, step.high, 3):
            other = before.copy()
            other[j], other[i] = value, before[i] + y[i] * y[j] * (before[j] - value)
            assert dual(other) <= step.dual + 1e-12
        before = step.alpha
    assert step.violation <= 1e-4
    assert svm.certify(svm.Solution(problem, step.alpha, step.bias), tol=1e-4).verdict == "optimal"


def test_a_pair_with_zero_curvature_goes_to_the_end_of_its_box():
    [step] = steps(svm.Problem([0, 0], [1, -1], C=2))
    assert (step.curvature, step.unclipped, step.alpha.tolist()) == (0, np.inf, [2, 2])


@pytest.mark.parametrize("name", ["offset_1e8_linear", "gaussian_gamma_1e-8"])
def test_steps_keep_their_digits_on_shifted_and_flat_kernels(name):
    *_, last = steps(problem_of(HARD[name]), tol=1e-10)
    assert last.bias == pytest.approx(HARD[name]["bias_interval"][0], rel=1e-8)


def test_reaching_the_limit_is_an_error_that_keeps_the_iterate():
    problem = random_problem(2, 50)
    with pytest.raises(NotConvergedError, match="limit of 3 steps") as caught:
        svm.solve(problem, "smo", max_steps=3)
    assert svm.certify(caught.value.solution).verdict == "not_optimal"
    with pytest.raises(NotConvergedError):
        list(steps(problem, max_steps=3))


def test_steps_refuse_bad_input():
    with pytest.raises(NotSeparableError):
        next(steps(problem_of(HARD["not_separable"])))
    with pytest.raises(InvalidInputError, match="second_order"):
        next(steps(random_problem(0), rule="best"))


@pytest.mark.parametrize("wrong", [{"problem": [[0], [1]]}, {"seed": -1}, {"rule": ["platt"]}])
def test_a_wrong_argument_of_steps_is_named(wrong):
    with pytest.raises(InvalidInputError, match=f"(?i){next(iter(wrong))}"):
        next(steps(**{"problem": svm.Problem([0, 1], [-1, 1])} | wrong))
