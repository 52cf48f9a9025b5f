"""One command for a file or a notebook, in a child process."""

import json
import sys

import pytest

from svm_from_theory.cli.main import main
from svm_from_theory.crosscheck.solvers.loading import needed, statements

DESCENT = """\
def train(X, y, lam=0.1):
    w, b = np.zeros(X.shape[1]), 0.0
    for epoch in range(EPOCHS):
        inside = y * (X @ w + b) < 1
        w = w - 0.1 * (lam * np.sign(w) - y[inside] @ X[inside] / len(y))
        b = b + 0.1 * y[inside].sum() / len(y)
    return w, b
"""


def notebook(path, *cells):
    cells = [
        {"cell_type": "markdown", "source": "# SVM"},
        *({"cell_type": "code", "source": c} for c in cells),
    ]
    path.write_text(json.dumps({"cells": cells, "nbformat": 4}))
    return path


def test_a_notebook_gets_the_cell_and_line_and_only_what_the_solver_needs_is_run(tmp_path, capsys):
    touched = tmp_path / "touched"
    first = f"%matplotlib inline\nimport numpy as np\nEPOCHS = 100\nX = open({str(touched)!r}, 'w')"
    path = notebook(tmp_path / "work.ipynb", first, "this is not Python", DESCENT, "train(X, y)")
    assert main(["check-solver", path, "--levels", "soft", "--json"]) == 1
    out, err = capsys.readouterr()
    report = json.loads(out)
    assert [mistake["name"] for mistake in report["mistakes"]] == ["regulariser_gradient_wrong"]
    assert (report["step"]["file"].endswith("work.ipynb, cell 4"), report["step"]["line"]) == (True, 5)
    assert "Running the code" in err
    assert not touched.exists()


def test_a_right_solver_beside_its_helper_passes(tmp_path, capsys):
    (tmp_path / "helper.py").write_text("from svm_from_theory import algorithms, Problem\n")
    code = "from helper import *\nclass S:\n    def go(self, X, y, C, how):\n"
    code += "        *_, last = algorithms.run(Problem(X, y, C=C), how)\n        self.a = last.alpha\n"
    (tmp_path / "mine.py").write_bytes(b"\xef\xbb\xbf" + code.replace("\n", "\r\n").encode())
    assert main(["check-solver", tmp_path / "mine.py", "S.go", "--set", "how=smo", "--levels", "easy"]) == 0
    assert "3 of 3" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has only the long limit on waiting.")
def test_a_hang_in_compiled_code_ends_with_the_rows_so_far(tmp_path, capsys):
    code = "def stuck(X, y):\n    if len(y) == 4:\n        sum(range(10**15))\n    return [0.5] * len(y)\n"
    (tmp_path / "stuck.py").write_text(code)
    assert main(["check-solver", tmp_path / "stuck.py", "--limit", "4"]) == 1
    assert 'limit of 4 s, on "three support vectors"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "text", "more", "message"),
    [
        ("a.py", "print 'old'", [], "not Python 3"),
        ("a.py", "def f(): pass\ndef g(): pass", [], "are: f, g"),
        ("a.py", DESCENT, ["other"], "defines no 'other'"),
        ("a.py", DESCENT, ["--read", "bias"], "NAME=VALUE"),
        ("a.ipynb", "[]", [], "not a notebook"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, capsys, file, text, more, message):
    (tmp_path / file).write_text(text)
    assert main(["check-solver", tmp_path / file, *more]) == 2
    err = capsys.readouterr().err
    assert message in err
    assert "Running" not in err


def test_a_local_name_does_not_pull_in_the_global_of_that_name(tmp_path):
    (tmp_path / "a.py").write_text("import numpy as np\nw = download()\nEPOCHS = 5\n" + DESCENT)
    assert [statement.node.lineno for statement in needed(statements(tmp_path / "a.py"), "train")] == [
        1,
        3,
        4,
    ]


OLD = """\
from numpy import *
import numpy as np
from tqdm import trange
import wandb
from ..shared.tools import optimum

def train(X, y, C, flavour):
    wandb.log({"C": C})
    alpha, found = zeros(len(y), dtype=np.float), mat(optimum(X, y, C, flavour)).T
    for i in trange(len(y)):
        alpha[i] = max(0, found[i])
    return alpha, float(found.T * found) * 0 - max(-np.Inf, -optimum.bias)

train(load(), load(), 1.0, "sweet")
"""
TOOLS = """\
import svm_from_theory as svm
DATA = open("the author's data")
def optimum(X, y, C, flavour):
    assert flavour == "sweet"
    solution = svm.solve(svm.Problem(X, y, C=C))
    optimum.bias = solution.bias
    return solution.alpha
"""


def test_code_for_an_older_numpy_in_a_package_runs_with_stand_ins_and_says_so(tmp_path, capsys):
    for name, text in (("course/week 3/old.py", OLD), ("course/shared/tools.py", TOOLS)):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert main(["check-solver", tmp_path / "course/week 3/old.py", "--levels", "easy", "--json"]) == 0
    notes = " ".join(json.loads(capsys.readouterr().out)["notes"])
    assert all(
        words in notes for words in ("np.mat,", "np.float,", "np.Inf,", "max, min", "tools.py, line 2")
    )
    assert "one element as a number (old.py, line 1" in notes
    assert not list(tmp_path.rglob("__pycache__"))


def test_code_that_may_be_compiled_or_sent_to_a_worker_is_left_as_it_is(tmp_path):
    code = "import multiprocessing\nimport svm_from_theory as svm\ndef train(X, y, C):\n"
    code += "    assert multiprocessing and 'float' == train.__code__.co_names[-1]\n"
    code += "    return svm.solve(svm.Problem(X, y, C=C)).alpha * float(1)\n"
    (tmp_path / "sent.py").write_text(code)
    assert main(["check-solver", tmp_path / "sent.py", "--levels", "easy"]) == 0
