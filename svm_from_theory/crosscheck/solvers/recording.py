"""Watch a solver's variables while it runs, as a debugger would, with no change to its code."""

import dis
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from svm_from_theory.crosscheck.solvers.calling import Solver
from svm_from_theory.crosscheck.solvers.finding import Fitted
from svm_from_theory.crosscheck.solvers.forms import numbers
from svm_from_theory.crosscheck.solvers.names import holds
from svm_from_theory.crosscheck.solvers.running import OutOfTime, clock, contained, tracing
from svm_from_theory.crosscheck.solvers.source import is_own
from svm_from_theory.problem import Problem

# Processor seconds for one recording.
WATCH_SECONDS = 1.5
_MOST_CHANGES = 20_000
_WATCHED = ("alpha", "w", "bias", "errors", "pair_bias")
# What a general optimiser calls its unknown.
_UNKNOWNS = ("x", "v", "z", "coef")


class Change(NamedTuple):
    """A variable's new value. `lap` numbers the turn of the loop or the call, and `tick` the lines run."""

    value: Any
    file: str = ""
    line: int = 0
    lap: int = 0
    tick: int = 0


@dataclass(eq=False)
class Recording:
    """Each variable's changes: "w" is a local and ".w" an attribute. `fitted` is None if cut short."""

    problem: Problem
    series: dict[str, list[Change]] = field(default_factory=lambda: defaultdict(list))
    ticks: int = 0
    fitted: Fitted | None = None

    def of(self, part: str, size: int, final: Any = None) -> list[Change]:
        """The changes of the variable that most likely holds this part, given the answer if there is one."""
        found = []
        for name, series in self.series.items():
            series = [change for change in series if change.value.size == size]
            ends_there = final is not None and any(
                np.allclose(np.abs(change.value), np.abs(final), rtol=1e-9, atol=1e-4 * (part == "alpha"))
                for change in series[-2:]
            )
            if series and (holds(part, name) or (ends_there and part != "bias")):
                found.append(
                    ((len(series) > 2, ends_there, holds(part, name), name[0] == ".", len(series)), series)
                )
        return max(found, key=lambda pair: pair[0])[1] if found else []


def steps_of(series: list[Change]) -> list[Change]:
    """One change for each turn of the loop, at the line where it began, but the start on its own."""
    steps = series[:1]
    for change in series[1:]:
        if change.lap == steps[-1].lap:
            first = steps.pop()
            change = first._replace(value=change.value)
        steps.append(change)
    return steps


def record(solver: Solver, problem: Problem, seconds: float) -> Recording:
    """Run the solver for at most `seconds`. If it fails or is cut short, what it did until then is kept."""
    recording, laps, deadline = Recording(problem), count(1), clock() + seconds
    n, d = problem.X.shape
    sizes = (1, d, d + 1, n)

    def look(frame: FrameType, line: int, lap: int, stored: tuple[set[str], set[str]]) -> None:
        scope = frame.f_locals
        for name in stored[0]:
            if name[0] == ".":
                owners = (getattr(scope.get(owner), "__dict__", {}) for owner in stored[1])
                value = next((kept[name[1:]] for kept in owners if name[1:] in kept), None)
            else:
                value = scope.get(name, frame.f_globals.get(name))
            if (value := numbers(value)) is None or value.size not in sizes:
                continue
            series, value = recording.series[name], value.ravel()
            if not series or series[-1].value.tobytes() != value.tobytes():
                series.append(Change(value, frame.f_code.co_filename, line, lap, recording.ticks))
                if len(series) > _MOST_CHANGES:
                    raise OutOfTime

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if not is_own(frame.f_code.co_filename):
            return None
        stores, line, position, lap = _stores(frame.f_code), 0, -1, next(laps)

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal line, position, lap
            if line in stores:
                look(frame, line, lap, stores[line])
            if frame.f_lasti <= position and event == "line":
                lap = next(laps)
            line, position = frame.f_lineno, frame.f_lasti
            recording.ticks += 1
            if not recording.ticks % 1000 and clock() > deadline:
                raise OutOfTime
            return on_line

        return on_line

    try:
        with contained(seconds), tracing(on_call):
            recording.fitted = solver(problem)
    except (Exception, SystemExit, OutOfTime):
        pass
    return recording


@lru_cache(maxsize=256)
def _stores(code: CodeType) -> dict[int, tuple[set[str], set[str]]]:
    """For each line that may assign a watched variable: those variables, and the locals that it mentions."""
    lines = defaultdict(list)
    for step in dis.get_instructions(code):
        if step.positions is not None and ("LOAD" in step.opname or "STORE" in step.opname):
            for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                if "CONST" not in step.opname:
                    lines[step.positions.lineno or 0].append(
                        (step.opname, "." * ("ATTR" in step.opname) + str(name))
                    )
    found = {}
    for line, steps in lines.items():
        in_place = any(kind in ("STORE_SUBSCR", "STORE_SLICE") or name == ".clip" for kind, name in steps)
        names = {name for kind, name in steps if in_place or "STORE" in kind}
        watched = {n for n in names if n in _UNKNOWNS or any(holds(p, n) for p in _WATCHED)}
        if watched:
            found[line] = watched, {name for _, name in steps if name[0] != "."}
    return found
