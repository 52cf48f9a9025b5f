import json
import shlex

import numpy as np
import pytest

from svm_from_theory import datasets
from svm_from_theory.cli import main
from svm_from_theory.kernels import Gaussian
from svm_from_theory.machines import grid_search

GRID = ["--C", "1,10", "--gamma", "0.01,0.1", "--folds", "2"]


def test_the_json_holds_the_librarys_errors(capsys):
    assert main(["tune", "wine", *GRID, "--standardize", "--seed", "3", "--json"]) == 0
    report, wine = json.loads(capsys.readouterr().out), datasets.load("wine")
    kernels = [Gaussian(gamma=0.01), Gaussian(gamma=0.1)]
    result = grid_search(wine.X, wine.labels, kernels, [1, 10], folds=2, standardize=True, seed=3)
    np.testing.assert_array_equal(report["errors"], result.errors)
    assert (report["best"]["gamma"], report["best"]["C"]) == (result.best_kernel.gamma, result.best_C)


@pytest.mark.parametrize("flags", [[], ["--scheme", "pairs"], ["--positive", "versicolor"]])
def test_the_saved_model_is_the_one_that_the_printed_flags_solve_for(capsys, tmp_path, flags):
    tuned, solved = str(tmp_path / "tuned.json"), str(tmp_path / "solved.json")
    assert main(["tune", "iris", *GRID, *flags, "--standardize", "--tol", "1e-6", "--save", tuned]) == 0
    printed = capsys.readouterr().out.split("Flags for solve:")[1].splitlines()[0]
    assert main(["solve", "iris", *shlex.split(printed), "--save", solved]) == 0
    capsys.readouterr()
    first, second = ((main(["predict", model, "iris"]), capsys.readouterr().out) for model in (tuned, solved))
    assert first == second
    assert first[1].count("versicolor") > 40


def test_the_default_grid_is_five_by_five_and_uneven_features_get_a_hint(capsys, tmp_path):
    picture = tmp_path / "grid.svg"
    assert (
        main(
            ["tune", "wine", "--classes", "class_0,class_1", "--folds", "2", "--plot", str(picture), "--json"]
        )
        == 0
    )
    captured = capsys.readouterr()
    assert np.shape(json.loads(captured.out)["errors"]) == (5, 5)
    assert "--standardize" in captured.err
    assert 'id="best-' in picture.read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--degree", "2"], "has no --degree"),
        (["--C", "1,,2"], "not a number"),
        (["--gamma", "1", "--sigma", "1"], "Give one"),
        (["--plot", "grid.txt"], "grid.txt"),
        (["--save", "same.svg", "--plot", "same.svg"], "different files"),
    ],
)
def test_bad_flags_are_refused_before_the_search(capsys, monkeypatch, tmp_path, flags, message):
    monkeypatch.chdir(tmp_path)
    assert main(["tune", "iris", *flags]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_save_does_not_replace_a_data_file(tmp_path):
    other = tmp_path / "test.csv"
    other.write_text("1,2,a\n")
    assert main(["tune", "iris", "--save", str(other)]) == 2
    assert other.read_text() == "1,2,a\n"
