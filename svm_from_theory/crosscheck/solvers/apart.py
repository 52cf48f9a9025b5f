"""Check a solver from a file in a child process, so that a hang or a crash in compiled code ends there.

This file is also the child's script. It writes its report anew before each stage.
"""

import json
import os
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

from svm_from_theory._child import CRASHED, Limits, run_script
from svm_from_theory.crosscheck.solvers.checking import examine
from svm_from_theory.crosscheck.solvers.loading import Loader
from svm_from_theory.crosscheck.solvers.running import described
from svm_from_theory.crosscheck.solvers.scoreboard import Scoreboard
from svm_from_theory.errors import InvalidInputError


def check_file(path: Path, name: str, options: dict[str, Any], whole: bool, limit: int) -> dict[str, Any]:
    """The scoreboard as plain data, with its `text` and any `notes`. `options` are `check_solver`'s."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        order, report = Path(folder, ".order"), Path(folder, ".report")
        given = {"path": str(path.resolve()), "name": name, "whole": whole}
        order.write_bytes(pickle.dumps({**given, **options, "report": str(report)}))
        ending = run_script(Path(__file__), [str(order)], Path(folder), Limits(limit))
        found = json.loads(report.read_text(encoding="ascii")) if report.exists() else {}
    if "refusal" in found:
        raise InvalidInputError(found["refusal"])
    if not found.pop("finished", False):
        how = (
            "ended its process" if ending in (CRASHED, "ended") else f"was stopped at the limit of {limit} s"
        )
        rows = found.get("rows", [])
        where = (
            f'on "{rows[-1]["name"]}"' if rows and rows[-1]["detail"] == "no answer" else "in an experiment"
        )
        note = f"The code {how}, {where if rows else 'while it was loaded or first tried'}."
        found = {"text": "", "rows": [], "mistakes": []} | found | {"passed": False}
        found["notes"] = [*found.get("notes", []), note]
    return found


def _main(order: dict[str, Any]) -> None:
    loader = Loader()

    def write(**report: Any) -> None:
        text = json.dumps({**report, "notes": loader.notes})
        Path(order["report"] + "~").write_text(text, encoding="ascii")
        os.replace(order["report"] + "~", order["report"])

    def show(board: Scoreboard, finished: bool = False) -> None:
        if len(board.rows) == 1 and board.rows[0].detail == "no answer":
            loader.stand_ins.forget_runs()
        write(**board.to_dict(), text=str(board), finished=finished)

    try:
        solver, seen = loader.load(Path(order["path"]), order["name"], order["whole"])
        options = [order[name] for name in ("levels", "tol", "seconds", "settings", "reading")]
        show(examine(solver, *options, progress=show, seen=seen), finished=True)  # type: ignore[misc]
    except InvalidInputError as error:
        write(refusal=" ".join([str(error), *loader.notes]))
    except Exception as error:  # The solver's own errors are rows of the report, so this one is ours.
        write(refusal=f"The checker failed, which says nothing about your solver: {described(error)}")


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:
        _main(pickle.load(file))
    os._exit(0)  # A thread that the solver left running would keep the process alive.
