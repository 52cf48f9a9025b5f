import json

import matplotlib.pyplot as plt
import pytest

from svm_from_theory import gallery
from svm_from_theory.cli import main
from svm_from_theory.playground import Playground


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def test_the_list_names_every_figure_and_writes_nothing(capsys, tmp_path):
    assert main(["figures", "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[1:]] == list(gallery.names())
    assert main(["figures", "--list", "--json", "lift"]) == 0
    assert json.loads(capsys.readouterr().out)["figures"][0]["stages"] == 4
    assert not list(tmp_path.iterdir())


def test_stages_are_one_file_a_slide_and_the_last_is_the_whole(capsys, tmp_path):
    assert main(["figures", "two_classes", "--out", "a/b", "--format", "pdf", "--stages", "--json"]) == 0
    whole, first, last = (
        (tmp_path / name).read_bytes() for name in json.loads(capsys.readouterr().out)["files"]
    )
    assert whole.startswith(b"%PDF")
    assert first != last == whole


@pytest.mark.parametrize("arguments", [["two_classes", "nothing"], ["--style", "neon"], ["--format", "jpg"]])
def test_a_bad_request_writes_nothing(arguments, capsys, tmp_path):
    assert main(["figures", *arguments]) == 2
    assert arguments[-1] in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_index_never_replaces_someone_elses_readme(capsys, tmp_path):
    for _ in range(2):
        assert main(["figures", "two_classes", "--index"]) == 0
    assert (
        f"![{gallery.caption('two_classes')}](two_classes.svg)"
        in (tmp_path / "figures/README.md").read_text()
    )
    (tmp_path / "README.md").write_text("mine")
    assert main(["figures", "two_classes", "--index", "--out", "."]) == 2
    assert (tmp_path / "README.md").read_text() == "mine"
    assert not (tmp_path / "two_classes.svg").exists()


def test_with_no_display_play_says_so(capsys):
    assert main(["play"]) == 2
    assert "no display" in capsys.readouterr().err


def test_play_starts_from_a_file_and_its_flags(monkeypatch, tmp_path):
    (tmp_path / "pets.csv").write_text("weight,height,kind\n1,1,cat\n2,1.5,cat\n4,3,dog\n")
    shown = []
    monkeypatch.setattr(Playground, "show", lambda playground: shown.append(playground))
    assert main(["play", "pets.csv", "--kernel", "rbf", "--gamma", "0.25", "--C", "inf"]) == 0
    problem = shown[0].solution.problem
    assert (problem.y.tolist(), problem.kernel.gamma, problem.is_hard) == ([-1, -1, 1], 0.25, True)
    assert shown[0].ax.get_xlabel() == "weight"


def test_play_asks_for_two_features(capsys):
    assert main(["play", "breast_cancer"]) == 2
    assert "--features 1,2" in capsys.readouterr().err
