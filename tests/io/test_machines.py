from pathlib import Path

import numpy as np
import pytest

import svm_from_theory as svm
from svm_from_theory import io
from tests.machines.relatives import BUILD
from tests.support import random_problem

SAMPLES = Path(__file__).parent / "machine_samples"


@pytest.mark.parametrize("name", BUILD)
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_problems_and_solutions_come_back_bit_for_bit(name, kernel, tmp_path):
    problem = BUILD[name](random_problem(0, kernel=kernel))
    solution = svm.solve(problem)
    io.save(problem, tmp_path / "problem.json")
    io.save(solution, tmp_path / "model.json")
    assert svm.solve(io.load(tmp_path / "problem.json")).objective == solution.objective
    model = io.load(tmp_path / "model.json")
    np.testing.assert_array_equal(model.decision(problem.X), solution.decision(problem.X))
    assert model.task == {"regression": "regression", "one_class": "novelty"}.get(name, "classification")


@pytest.mark.parametrize(
    ("kind", "objective"),
    [("two-norm", 0.25), ("regression", 0.5), ("nu", -0.5), ("one-class", -0.5), ("lp", 0.5)],
)
def test_version_1_files_still_load(kind, objective):
    assert svm.solve(io.load(SAMPLES / f"{kind}.json")).objective == pytest.approx(objective)
