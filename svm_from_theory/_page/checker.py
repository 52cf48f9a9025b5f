"""The page's checker: pasted points with an answer, or a pasted solver."""

import contextlib
import inspect
import io
import linecache
import math
import re
import sys
import tempfile
import traceback
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from svm_from_theory import Problem
from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory._page.calls import needs_installing
from svm_from_theory._report import html_table, show
from svm_from_theory.crosscheck import check, check_solver
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.exercises.arithmetic import UnreadableError
from svm_from_theory.exercises.reading import read_numbers
from svm_from_theory.io import read_data, read_matrix
from svm_from_theory.kernels.names import kernel_named
from svm_from_theory.solvers.anywhere import solve_anywhere

# The multipliers of this many points, with all their digits, fit the longest answer that is read.
MOST_POINTS = 200
_MOST_CHARACTERS = 200_000
_MOST_PRINTED = 5_000
_ALL_DECIMALS = 15
_CODE = "your_code.py"
_OUTCOMES = {"optimal": "right", "not_optimal": "wrong", "undecidable": "partly"}


def _numbers(name: str, text: str, size: int = 1) -> Vector:
    try:
        return np.array([float(number.value) for number in read_numbers(text, size)])
    except (UnreadableError, OverflowError) as error:
        raise InvalidInputError(f"{name} could not be read: {error}.") from None


def _require_short(text: str) -> None:
    if len(text) > _MOST_CHARACTERS:
        raise InvalidInputError(f"The page takes {_MOST_CHARACTERS:,} characters. Use the installed package.")


def _points(text: str, labels: str) -> tuple[Matrix, Vector, list[str]]:
    """X, y and notes, from rows as in a data file or from a printed array."""
    _require_short(text)
    if not text.strip():
        raise InvalidInputError("There are no points. Paste one in each row.")
    if re.match(r"\s*(\w+\s*=\s*)?[\w.]*[\[(]", text):
        rows = re.findall(r"[\[(]([^\[\]()]+)[\])]", text)
        text = "\n".join(" ".join(row.replace(",", " ").split()) for row in ";".join(rows).split(";"))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("Points").write_text(text, "utf-8", "replace")
        if not labels.strip():
            data = read_data("Points")
            y, (negative, positive) = data.signed(), data.sides()
            return data.X, y, [*data.notes, f"the class +1 is {positive}, and the other is {negative}"]
        X = read_matrix("Points")
    y = _numbers("The labels", labels, len(X))
    return (X, 2 * y - 1, ["0 is the class -1"]) if set(y) == {0, 1} else (X, y, [])


def _diagnosis(headline: str, outcome: str, html: str) -> dict[str, Any]:
    """The page shows the headline itself, so the report's first caption is left out."""
    html = re.sub(r"<caption.*?</caption>", "", html, count=1, flags=re.DOTALL)
    return {"headline": headline, "outcome": outcome, "html": html}


def check_answer(points: str, labels: str, kernel: str, C: str, **fields: str) -> dict[str, Any]:
    """The diagnosis. Among the `fields` are the kernel's parameters and any of alpha, w and bias."""
    X, y, notes = _points(points, labels)
    if len(y) > MOST_POINTS:
        raise InvalidInputError(
            f"The page takes {MOST_POINTS} points, and these are {len(y):,}. Use the installed package."
        )
    settings = {
        name: _numbers(name, fields[name])[0] for name in ("gamma", "degree", "coef0") if name in fields
    }
    hard = C.strip().lower() in ("", "inf", "infinity", "∞")
    problem = Problem(X, y, kernel_named(kernel, **settings), math.inf if hard else _numbers("C", C)[0])
    sizes = {"alpha": len(y), "w": X.shape[1], "bias": 1}
    answer: dict[str, Any] = {
        name: _numbers(name, fields[name], size)
        for name, size in sizes.items()
        if fields.get(name, "").strip()
    }
    if not answer:
        raise InvalidInputError("There is no answer to check. Give the multipliers, the weights or the bias.")
    penalty = "a hard margin" if hard else f"C = {problem.C:g}"
    understood = [
        ("points", "; ".join([f"{len(y)}, with {X.shape[1]} features", *notes])),
        ("problem", f"{problem.kernel!r}, {penalty}"),
        *((name, show(values)) for name, values in answer.items()),
    ]
    reading = html_table(understood, "How your input was read")
    typed = " ".join(fields[name] for name in answer)
    in_fractions = "/" in typed and not re.search(r"\.\d|\d,\d|\de", typed)  # Then nothing was rounded.
    try:
        report = check(problem, **answer, decimals=_ALL_DECIMALS if in_fractions else None)
    except ModuleNotFoundError as error:
        headline = f"No verdict here. {needs_installing(error)} This much is proved without it:"
        return {"headline": headline, "outcome": "partly", "html": _without_scipy(problem, answer) + reading}
    headline = f"{report.verdict.replace('_', ' ').capitalize()}: {report.reason}"
    return _diagnosis(headline, _OUTCOMES[report.verdict], report._repr_html_() + reading)


def _without_scipy(problem: Problem, answer: dict[str, Any]) -> str:
    """The optimum to compare with, and the check that allows nothing for rounding."""
    optimum = solve_anywhere(problem)
    low, high = optimum.bias_interval
    rows: list[tuple[str, Any]] = [("w", optimum.w)] if problem.is_linear else []
    rows += [("bias", optimum.bias if np.isclose(low, high) else f"any from {low:.6g} to {high:.6g}")]
    html = html_table([*rows, ("one optimal alpha", show(optimum.alpha, MOST_POINTS))], "The optimum")
    with contextlib.suppress(ModuleNotFoundError):
        exact = check(problem, **answer, decimals=_ALL_DECIMALS)
        html += f"<p>If your numbers are exact, and not rounded:</p>{exact._repr_html_()}"
    return html


class _Printed(io.StringIO):
    """Keeps the start of what is printed, so that an endless loop cannot fill the memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, _MOST_PRINTED - self.tell())])
        return len(text)


def _run(code: str) -> dict[str, Any]:
    """The names that the code defines. It runs as a module, so a part under __main__ is left alone."""
    module = sys.modules[Path(_CODE).stem] = ModuleType(Path(_CODE).stem)
    module.__file__ = _CODE
    linecache.cache[_CODE] = (len(code), None, code.splitlines(keepends=True), _CODE)
    try:
        exec(compile(code, _CODE, "exec"), vars(module))
    except BaseException as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _CODE]
        line = frames[-1].lineno if frames else getattr(error, "lineno", 1)
        cause = f"{type(error).__name__}: {str(getattr(error, 'msg', error))[:300]}"
        if isinstance(error, ModuleNotFoundError):
            cause = f"{needs_installing(error)} If the solver does not use it, delete that line."
        raise InvalidInputError(f"Your code stopped at line {line}. {cause}") from None
    return vars(module)


def _used(code: CodeType) -> set[str]:
    inner = (_used(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _solver(names: dict[str, Any], chosen: str) -> str:
    """The chosen name, or the only class with a fit, or the only function that no other one calls."""
    own = {
        name: value
        for name, value in names.items()
        if callable(value) and getattr(value, "__module__", None) == names["__name__"]
    }
    if not own:
        raise InvalidInputError("Your code defines no function or class. Write def solver(X, y, C): ...")
    functions = {name: value for name, value in own.items() if inspect.isfunction(value)}
    called = {used for name, each in functions.items() for used in _used(each.__code__) if used != name}
    likely = [name for name in own if hasattr(own[name], "fit")] or [n for n in functions if n not in called]
    if chosen in own or (not chosen and len(likely) == 1):
        return chosen or likely[0]
    raise InvalidInputError(f"Give the solver's name. Your code defines {', '.join(own)}.")


def check_code(code: str, solver: str, seconds: str) -> dict[str, Any]:
    """Run the code, and put its solver through `check_solver`."""
    _require_short(code)
    limit = _numbers("The seconds", seconds)[0]
    with contextlib.redirect_stdout(_Printed()) as printed:
        names = _run(code)
        name = _solver(names, solver.strip())
        board = check_solver(names[name], seconds=limit)
    headline = "{} found the optimum of {} of {} problems.".format(name, *board.score)
    outcome = "right" if board.passed else "wrong"
    # An answer that cannot be judged here is most often a wrong one, so it must not pass for success.
    if unjudged := sum("installed package" in row.detail for row in board.rows):
        headline += f" Its answers to {unjudged} more can be judged only by the installed package."
        outcome = "wrong" if any(row.failed for row in board.rows) else "partly"
    found = _diagnosis(headline, outcome, board._repr_html_())
    return found | {"printed": printed.getvalue()}
