"""Which kinds of problem and solution can be saved. `io/machines.py` adds the SVM's relatives."""

import importlib
import importlib.util
from collections.abc import Sequence
from dataclasses import dataclass

from svm_from_theory.problem import Problem
from svm_from_theory.solution import KernelExpansion, Solution

TASKS = ("classification", "regression", "novelty")


@dataclass(frozen=True)
class ProblemKind:
    """A kind of problem: its name in files, its class, and the attributes that its constructor takes."""

    name: str
    type: type
    fields: tuple[str, ...]


_problems: dict[str, ProblemKind] = {}
_tasks: dict[type, str] = {}


def register_problem(name: str, kind: type, *, fields: Sequence[str]) -> None:
    """Let problems of this class be saved. The name and the fields become part of the file format."""
    _problems[name] = ProblemKind(name, kind, tuple(fields))


def register_solution(kind: type, *, task: str) -> None:
    """Let solutions of this class be saved as models, through their `expansion`."""
    assert task in TASKS
    _tasks[kind] = task


def _register_all() -> None:
    # Deferred, so that reading a data file loads no solver.
    from svm_from_theory.machines import multiclass

    register_problem("classification", Problem, fields=("X", "y", "kernel", "C"))
    register_problem("multiclass", multiclass.MulticlassProblem, fields=("X", "y", "kernel", "C", "scheme"))
    for kind in (Solution, KernelExpansion, multiclass.MulticlassSolution, multiclass.MulticlassExpansion):
        register_solution(kind, task="classification")
    if importlib.util.find_spec("svm_from_theory.io.machines"):
        importlib.import_module("svm_from_theory.io.machines")


def problem_kinds() -> dict[str, ProblemKind]:
    """Every kind of problem, by its name in files."""
    _register_all()
    return _problems


def task_of(solution: object) -> str | None:
    """What a solution's decision values mean, or None if it is no solution."""
    _register_all()
    return next((_tasks[kind] for kind in type(solution).__mro__ if kind in _tasks), None)
