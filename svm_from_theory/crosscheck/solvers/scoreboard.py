"""The result of `check_solver`, and how it reads."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._report import Report, headline_of, html_table, rows_of, text_table
from svm_from_theory.crosscheck.mistakes.detector import Mistake
from svm_from_theory.crosscheck.solvers.reading import Reading
from svm_from_theory.crosscheck.solvers.running import place
from svm_from_theory.crosscheck.solvers.trace import TraceReport
from svm_from_theory.crosscheck.solvers.trials import Trial
from svm_from_theory.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class Scoreboard(Report):
    """How a solver did on each problem in `rows`, under this `reading`.

    `mistakes` are the causes for the solver as a whole. `step` is its first wrong step, with the file and
    line that made it. `smallest` is its first failure, shrunk.
    """

    rows: tuple[Trial, ...]
    smallest: Trial | None = None
    mistakes: tuple[Mistake, ...] = ()
    step: TraceReport | None = None
    reading: Reading | None = None

    @property
    def passed(self) -> bool:
        """Whether the solver was run, found the optimum every time, and was seen to take no wrong step."""
        solved, tried = self.score
        return 0 < solved == tried and not self.mistakes

    @property
    def score(self) -> tuple[int, int]:
        """(problems solved, problems tried)."""
        outcomes = [row.outcome for row in self.rows]
        return outcomes.count("optimal"), len(outcomes) - outcomes.count("skipped")

    def hint(self) -> str:
        """The scoreboard and the diagnosis, without any number from an optimum."""
        return self._text(evidence=False)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data."""
        kept = ("step", "fault", "reason", "cause", "file", "line")
        return {
            "passed": self.passed,
            "score": list(self.score),
            "reading": {} if self.reading is None else dict(rows_of(self.reading)),
            "rows": [
                dict(zip(("level", "name", "outcome", "detail"), row, strict=True)) for row in self._table()
            ],
            "mistakes": [dict(vars(mistake)) for mistake in self.mistakes],
            "step": None if self.step is None else {name: getattr(self.step, name) for name in kept},
        }

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Scoreboard: {self._headline()}>"

    def __str__(self) -> str:
        return self._text(evidence=True)

    def _repr_html_(self) -> str:
        html = html_table(self._table(), self._headline())
        html += "".join(
            html_table(rows_of(p), headline_of(p)) for p in (self.reading, *self.mistakes) if p is not None
        )
        if example := self._example():
            html += html_table([[line.strip()] for line in example[1:]], example[0])
        last = self.step if self.step is not None else getattr(self.smallest, "report", None)
        return html + ("" if last is None else last._repr_html_())

    def _headline(self) -> str:
        solved, tried = self.score
        headline = f"Your solver found the optimum of {solved} of {tried} problems."
        if skipped := len(self.rows) - tried:
            headline += f" It was not tried on {skipped} more."
        if self.reading is not None and self.reading.bias != "free":
            headline += (
                f" They have {'no' if self.reading.bias == 'none' else 'a penalised'} bias, as it has."
            )
        if any(row.outcome == "optimal" and not row.has_bias for row in self.rows):
            headline += " We found no bias in what it returned, so none was checked."
        return headline

    def _table(self) -> list[tuple[str, ...]]:
        return [(row.level, row.name, row.outcome, row.detail) for row in self.rows]

    def _example(self) -> list[str]:
        if self.step is not None and self.step.problem is not None:
            return _pasted("Its first wrong step", self.step.problem)
        return (
            []
            if self.smallest is None
            else _pasted(f'The failure on "{self.smallest.name}"', self.smallest.problem)
        )

    def _text(self, evidence: bool) -> str:
        blocks = [self._headline() + "\n" + text_table(self._table(), "  "), str(self.reading or "")]
        report = None if self.smallest is None or self.step is not None else self.smallest.report
        shown_below = [] if report is None else [mistake.name for mistake in report.mistakes]
        for mistake in (mistake for mistake in self.mistakes if mistake.name not in shown_below):
            rows = [("", headline_of(mistake)), *[("  Evidence: ", mistake.evidence)] * evidence]
            blocks.append("\n".join(_wrap(*row) for row in [*rows, ("  Fix:      ", mistake.fix)]))
        if not self.mistakes and self.smallest is not None:
            answered = any(row.parts is not None for row in self.rows)
            lack = "No cause has enough evidence to be named." if answered else "It never gave an answer."
            blocks.append(f"{lack} First check how it was read, above.")
        blocks.append("\n".join(self._example()))
        if self.step is not None:
            where = place(self.step.file or "", self.step.line or 0)
            blocks.append(str(self.step) if evidence else f"It is step {self.step.step}, made at {where}.")
        elif self.smallest is not None:
            blocks.append(
                self.smallest.detail if report is None else str(report) if evidence else report.hint()
            )
        return "\n\n".join(filter(None, blocks))


def _wrap(prefix: str, text: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent=prefix, subsequent_indent=" " * len(prefix), break_on_hyphens=False
    )


def _pasted(what: str, problem: Problem) -> list[str]:
    kernel = "" if problem.is_linear else f", {problem.kernel!r}"
    C = 'float("inf")' if problem.is_hard else np.asarray(problem.C).tolist()
    bias = "" if problem.bias == "free" else f', bias="{problem.bias}"'
    return [
        f"{what} shows on these {len(problem)} points:",
        f"  X = {problem.X.round(12).tolist()}",
        f"  y = {problem.y.astype(int).tolist()}",
        f"  problem = Problem(X, y{kernel}, C={C}{bias})",
    ]
