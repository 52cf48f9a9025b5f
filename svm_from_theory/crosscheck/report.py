"""The result of a check, and how it reads."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._report import Report, Rows, headline_of, rows_of, text_table
from svm_from_theory.crosscheck.mistakes.detector import Mistake

_WIDTH = 100
_SHOWN = 5
_QUESTIONS = {"feasible": "feasible?", "optimal": "optimal?", "w": "w follows?", "bias": "bias follows?"}


@dataclass(frozen=True)
class Offender:
    """A point that breaks its KKT condition by `excess`. `index` counts from 0, and `margin` is yf.

    For a machine other than the classifier with C, `alpha` is its coefficient and `margin` is f.
    """

    index: int
    alpha: float | None
    margin: float
    excess: float
    reason: str

    def __str__(self) -> str:
        return f"point {self.index}: {self.reason}"


@dataclass(frozen=True)
class Stage:
    """One link from the problem to the classifier, judged against the author's own previous link.

    `name` is "feasible" (α keeps its constraints), "optimal" (α is, or without one w), "w" (it follows from
    α) or "bias" (it follows from α or w). `holds` is None where an earlier fault hides the answer.
    Only `evidence` may hold a number from the optimum.
    """

    name: str
    holds: bool | None
    finding: str = ""
    evidence: str = ""

    def _words(self, evidence: bool = True) -> str:
        state = "Not judged." if self.holds is None else "Yes." if self.holds else "No."
        return " ".join(filter(None, [state, self.finding, self.evidence * evidence]))


@dataclass(frozen=True)
class Distance:
    """How far an answer is from the optimum in what is unique. None stands for what was not handed in.

    `objective` is the dual value of α or the primal value of w, as `kind` says. `optimum` is the best.
    `decision` is the largest difference in K(α∘y) over the training points. `bias` is the distance from
    the interval of optimal biases, `bias_interval`. `w` is ‖w − w*‖.
    """

    optimum: float
    bias_interval: tuple[float, float]
    objective: float | None = None
    decision: float | None = None
    bias: float | None = None
    w: float | None = None
    kind: str = "dual"

    def _rows(self) -> Rows:
        def off(error: float, how: str = "") -> str:
            return f"off by {how}{error:.2g}" if error > 1e-12 else "the same"

        rows = []
        if self.objective is not None:
            text = f"{self.objective:.7g}, and the optimum is {self.optimum:.7g}"
            higher = self.kind == "dual" and self.objective - self.optimum > 1e-3 * abs(self.optimum)
            rows.append((f"{self.kind} value", text + " (only an infeasible alpha can exceed it)" * higher))
        if self.decision is not None:
            rows.append(("f without the bias", f"{off(self.decision, 'up to ')} on the training points"))
        if self.w is not None:
            rows.append(("w", off(self.w, "a vector of length ")))
        if self.bias is not None:
            lo, hi = (end + 0.0 for end in self.bias_interval)
            optimal = (
                f"any bias in [{lo:.6g}, {hi:.6g}] is optimal" if lo < hi else f"the optimum is {lo:.6g}"
            )
            rows.append(
                ("bias", f"{off(self.bias)}; {optimal}" if self.bias > 1e-12 else f"right: {optimal}")
            )
        return rows


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport(Report):
    """Whether an answer is optimal and, if it is not, why.

    `verdict` is "optimal", "not_optimal" or "undecidable", and `reason` says why. `stages` place the
    faults. `mistakes` are the causes that the answer shows, and `suspects` the names of some that fit it but
    that one answer cannot show. `offenders` are the points that break KKT, worst first. `violation` is the
    largest one found, to compare with `tol`. For the classifier it is a lenient measure, which discounts
    multipliers that are nearly on a bound. `precision` says how the numbers were read. `solution` is the
    answer as something that predicts. A model of several machines has one report for each in `parts`.
    """

    verdict: str
    reason: str
    tol: float
    violation: float | None = None
    mistakes: tuple[Mistake, ...] = ()
    offenders: tuple[Offender, ...] = ()
    notes: tuple[str, ...] = ()
    precision: str = "full precision"
    solution: Any = None
    parts: Mapping[str, "CheckReport"] = field(default_factory=dict)
    _compare: Callable[[], tuple[Any, Distance | None]] | None = None
    # Where the problem's points are in the caller's data, if they are only some of it.
    _data_rows: Any = None
    stages: tuple[Stage, ...] = ()
    suspects: tuple[str, ...] = ()

    @property
    def faults(self) -> tuple[str, ...]:
        """The names of the stages that fail."""
        return tuple(stage.name for stage in self.stages if stage.holds is False)

    @property
    def gap(self) -> float | None:
        """How far the objective falls short of the optimum's, as a share of it. None for an infeasible α."""
        distance = self.distance
        if (
            distance is None
            or distance.objective is None
            or "feasible" in self.faults
            or not distance.optimum
        ):
            return None
        excess = (distance.objective - distance.optimum) / abs(distance.optimum)
        return max(0.0, -excess if distance.kind == "dual" else excess)

    @cached_property
    def _comparison(self) -> tuple[Any, Distance | None]:
        return (None, None) if self._compare is None else self._compare()

    @property
    def optimum(self) -> Any:
        """Our own solution, solved on first use. None if the problem has none."""
        return self._comparison[0]

    @property
    def distance(self) -> Distance | None:
        """How far the answer is from `optimum`."""
        return self._comparison[1]

    def _on_rows(self, rows: Any) -> "CheckReport":
        """The same report for a problem that was made from these rows of the caller's data."""
        offenders = tuple(replace(point, index=int(rows[point.index])) for point in self.offenders)
        return replace(self, offenders=offenders, _data_rows=rows)

    def hint(self) -> str:
        """The diagnosis without any number from the optimum, for feedback on graded work."""
        return "\n".join(self._diagnosis(evidence=False))

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data."""
        return {
            **{name: getattr(self, name) for name in ("verdict", "reason", "tol", "violation", "precision")},
            "mistakes": [dict(vars(mistake)) for mistake in self.mistakes],
            "stages": [dict(vars(stage)) for stage in self.stages],
            "suspects": list(self.suspects),
            "offenders": [dict(vars(offender)) for offender in self.offenders],
            "notes": list(self.notes),
            "distance": None if self.distance is None else dict(vars(self.distance)),
            "parts": {name: part.to_dict() for name, part in self.parts.items()},
        }

    def __bool__(self) -> bool:
        """True only if optimal, so that `assert check(...)` can fail."""
        return self.verdict == "optimal"

    def __repr__(self) -> str:
        names = "".join(f", {mistake.name}" for mistake in self.mistakes)
        return f"<CheckReport: {self.verdict}{names}>"

    def __str__(self) -> str:
        lines = self._diagnosis(evidence=True)
        for title, rows in self._tables():
            lines += ["", title, text_table(rows, "  ")]
        return "\n".join(lines)

    def _headline(self) -> str:
        return f"{self.verdict}: {self.reason}"

    def _rows(self) -> Rows:
        rows: list[tuple[str, Any]] = []
        for mistake in self.mistakes:
            rows += [("Mistake", headline_of(mistake)), *rows_of(mistake)]
        rows += self._stage_rows(evidence=True)
        rows += [("Note", note) for note in self._all_notes()]
        for title, table in self._tables():
            rows += [(title, ""), *table]
        return rows

    def _diagnosis(self, evidence: bool) -> list[str]:
        lines = [_wrap(self._headline())]
        for mistake in self.mistakes:
            lines += ["", _wrap(headline_of(mistake))]
            lines += [_wrap(mistake.evidence, "  Evidence: ")] * evidence + [
                _wrap(mistake.fix, "  Fix:      ")
            ]
        if stages := self._stage_rows(evidence):
            lines += ["", "Stage by stage", *(_wrap(words, f"  {question:15}") for question, words in stages)]
        return lines + [line for note in self._all_notes() for line in ("", _wrap(note))]

    def _stage_rows(self, evidence: bool) -> list[tuple[str, str]]:
        shown = self.stages if self.faults else ()
        return [(_QUESTIONS[stage.name], stage._words(evidence)) for stage in shown]

    def _all_notes(self) -> tuple[str, ...]:
        if not self.suspects:
            return self.notes
        doubt = f"One answer cannot show the cause. Among the possible ones: {', '.join(self.suspects)}."
        if "stopped_early" in self.suspects:
            doubt += (
                " To find out, run your solver ten times as long. If the objective closes in, it was "
                "unfinished. If not, it is stuck or aims elsewhere, and check_solver looks for the step."
            )
        return (doubt, *self.notes)

    def _tables(self) -> list[tuple[str, Rows]]:
        tables: list[tuple[str, Rows]] = []
        if self.parts:
            rows = [
                (name, ", ".join([p.verdict, *(m.name for m in p.mistakes)]))
                for name, p in self.parts.items()
            ]
            tables.append(("Machines", rows))
        if self.distance is not None:
            tables.append(("Distance from the optimum", rows_of(self.distance)))
        if self.offenders:
            count = len(self.offenders)
            title = f"{count} point{'s' * (count > 1)} out of place, counted from 0"
            rows = [(f"point {offender.index}", offender.reason) for offender in self.offenders[:_SHOWN]]
            tables.append((title + f" (the worst {_SHOWN})" * (count > _SHOWN), rows))
        return tables


def offender_rows(report: CheckReport) -> Any:
    """Where the offenders are in the report's own problem, which may hold only some of the caller's data."""
    indices = np.array([point.index for point in report.offenders], dtype=np.intp)
    return indices if report._data_rows is None else np.searchsorted(report._data_rows, indices)


def worst_part(parts: Mapping[str, CheckReport]) -> tuple[str, CheckReport]:
    """The name and report of the machine with the worst verdict and, among those, the largest violation."""
    order = ("optimal", "undecidable", "not_optimal")
    return max(parts.items(), key=lambda part: (order.index(part[1].verdict), part[1].violation or 0))


def _wrap(text: str, prefix: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=prefix, subsequent_indent=" " * len(prefix), break_on_hyphens=False
    )
