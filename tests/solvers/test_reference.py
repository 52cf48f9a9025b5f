"""The blackboard formulations by themselves, with no scaling and no polishing."""

import math

import numpy as np
import pytest

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError, NotConvergedError, NotPSDError, NotSeparableError
from svm_from_theory.solvers import reference
from tests.support import HARD, WORKED, floats, problem_of, random_problem

EVERY_KIND = WORKED["soft_margin_every_kind_of_point"]


@pytest.mark.parametrize("form", ["primal", "dual"])
@pytest.mark.parametrize("name", WORKED)
def test_unpolished_programs_reach_the_proved_optimum(name, form):
    case, problem = WORKED[name], problem_of(WORKED[name])
    formulation = getattr(reference, f"{'hard' if problem.is_hard else 'soft'}_{form}")(problem)
    solution = formulation.solve()
    assert formulation.program.value == pytest.approx(floats(case["dual_objective"]), abs=1e-7)
    if case["bias"]:
        assert solution.bias == pytest.approx(floats(case["bias"]), abs=1e-5)
    if case["alpha"]:
        assert solution.alpha == pytest.approx(floats(case["alpha"]), abs=1e-5)


def test_each_programs_multipliers_are_the_others_variables():
    primal, dual = reference.soft_primal(problem_of(EVERY_KIND)), reference.soft_dual(problem_of(EVERY_KIND))
    primal.solve(), dual.solve()
    alpha = floats(EVERY_KIND["alpha"])
    assert primal.constraints["slack"].dual_value == pytest.approx(1 - alpha, abs=1e-7)
    assert dual.constraints["box"].dual_value == pytest.approx(primal.variables["xi"].value, abs=1e-7)


def test_a_changed_formulation_is_solved_again_and_no_longer_certified():
    formulation = reference.soft_dual(problem_of(EVERY_KIND))
    assert svm.certify(formulation.solve()).verdict == "optimal"
    del formulation.constraints["balance"]
    assert svm.certify(formulation.solve()).residuals["equality"].status == "fails"
    formulation.constraints["impossible"] = formulation.variables["alpha"] <= -1
    with pytest.raises(NotConvergedError, match="infeasible"):
        formulation.solve()


@pytest.mark.parametrize("build", [reference.hard_primal, reference.hard_dual])
def test_hard_programs_on_inseparable_data_give_the_witness(build):
    with pytest.raises(NotSeparableError) as caught:
        build(problem_of(HARD["not_separable"])).solve()
    assert caught.value.witness.point is not None


def test_programs_refuse_what_they_cannot_state():
    with pytest.raises(InvalidInputError, match="finite C"):
        reference.soft_dual(random_problem(0, C=math.inf))
    with pytest.raises(NotPSDError):
        reference.soft_primal(problem_of(HARD["sigmoid_indefinite"]))


def test_a_singular_gram_matrix_is_accepted():
    problem = random_problem(1, 120)
    assert np.linalg.matrix_rank(problem.gram) == 2
    assert reference.soft_dual(problem).solve().objective == pytest.approx(svm.solve(problem).objective)


@pytest.mark.parametrize("name", ["hard_primal", "hard_dual", "soft_primal", "soft_dual"])
def test_a_formulation_asks_for_a_problem(name):
    with pytest.raises(InvalidInputError, match="A Problem is needed"):
        getattr(reference, name)(np.eye(2))
