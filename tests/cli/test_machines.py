import json

import numpy as np
import pytest

import svm_from_theory as svm
from svm_from_theory import machines
from svm_from_theory.cli import main
from tests.support import random_problem

DATA = random_problem(0, kernel="gaussian")
X, Y, KERNEL = DATA.X, DATA.y, DATA.kernel


@pytest.fixture
def table(tmp_path):
    np.savetxt(tmp_path / "data.csv", np.column_stack([X, Y]), "%.17g", ",", header="a,b,label", comments="")
    return str(tmp_path / "data.csv")


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("two-norm --C 3", machines.TwoNormProblem(X, Y, KERNEL, 3)),
        ("nu --nu 0.4", machines.NuProblem(X, Y, KERNEL, 0.4)),
        ("lp --C 2", machines.LPProblem(X, Y, KERNEL, 2)),
        ("regression --epsilon 0.3 --C 2", machines.RegressionProblem(X, Y, KERNEL, 2, 0.3)),
        ("one-class", machines.OneClassProblem(X, KERNEL)),
    ],
)
def test_each_machine_is_solved_saved_drawn_and_applied(flags, problem, table, tmp_path, capsys):
    model, picture, expected = str(tmp_path / "model.json"), tmp_path / "plot.svg", svm.solve(problem)
    common = ["--kernel", "gaussian", "--gamma", "0.5", "--save", model, "--plot", str(picture), "--json"]
    assert main(["solve", table, "--machine", *flags.split(), *common]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["verdict"], report["objective"]) == ("optimal", pytest.approx(expected.objective))
    assert "support." in picture.read_text()
    assert main(["predict", model, table]) == 0
    lines = capsys.readouterr().out.replace("inlier", "1").replace("outlier", "-1").split()
    np.testing.assert_allclose(np.array(lines, dtype=float), expected.predict(X), rtol=1e-5)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("nu --C 2", 2, "no --C"),
        ("nu --nu 1", 2, "infeasible"),
        ("lp --method fast", 2, "no method"),
        ("one-class", 1, "origin"),
    ],
)
def test_refusals_have_their_exit_status(flags, status, message, table, capsys):
    assert main(["solve", table, "--machine", *flags.split()]) == status
    assert message in "".join(capsys.readouterr())
