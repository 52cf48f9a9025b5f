"""Mark every sheet by its stored rules, and write the gradebook, the feedback and Gradescope's results."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from svm_from_theory.exercises.course.assignment import Sheet
from svm_from_theory.exercises.course.folders import publish, put, staging
from svm_from_theory.exercises.course.spreadsheet import csv_text
from svm_from_theory.exercises.course.submissions import Submission
from svm_from_theory.exercises.exercise import BLANK, UNREADABLE, Mark, marks_text
from svm_from_theory.exercises.typeset.writers import one_line

GRADEBOOK = "gradebook.csv"
RESULTS_START = r'\s*\{\s*("(score|tests|output|execution_time|visibility)"|\})'


@dataclass(frozen=True)
class Grade:
    """One row of the gradebook. `status` is "ok", "check", or with no marks "missing" or "broken"."""

    sheet: Sheet
    status: str
    marks: dict[str, Mark]
    flags: tuple[str, ...]
    files: tuple[str, ...] = ()

    @property
    def score(self) -> float:
        return math.fsum(mark.score for mark in self.marks.values())

    @property
    def total(self) -> float:
        return math.fsum(exercise.total for exercise in self.sheet.exercises)


def grade(sheet: Sheet, submission: Submission | None) -> Grade:
    """Mark one student. Whatever goes wrong becomes a flag on their row."""
    if submission is None:
        return Grade(sheet, "missing", {}, ("no file was found",))
    if not submission.answers:
        return Grade(sheet, "broken", {}, (*submission.flags, *submission.others, *submission.unplaced))
    try:
        marks = {
            label: part.mark(submission.answers.get(label)) for label, (_, part) in sheet.parts().items()
        }
    except Exception as error:  # One student's answer must never cost the class its grades.
        return Grade(sheet, "broken", {}, (f"marking failed with {ascii(error)[:200]}, so mark it by hand",))
    unread = [label for label, mark in marks.items() if mark.mistake == UNREADABLE]
    flags = (*submission.flags, *[f"could not read {', '.join(unread)}"] * bool(unread))
    if blank := [label for label, mark in marks.items() if mark.mistake == BLANK]:
        flags += tuple(f"no answer to {', '.join(blank)}, but {line}" for line in submission.unplaced[:1])
    return Grade(sheet, "check" if flags else "ok", marks, flags, tuple(submission.files))


def commonest_mistakes(grades: Sequence[Grade]) -> list[tuple[str, str, str, int]]:
    """(label, exercise, mistake, students), the most frequent first. A blank is not a mistake."""
    counts = Counter(
        (label, grade.sheet.exercises[int(label[:-1]) - 1].title, mark.mistake.replace("_", " "))
        for grade in grades
        for label, mark in grade.marks.items()
        if mark.mistake not in ("", BLANK)
    )
    return [(*mistake, count) for mistake, count in counts.most_common()]


def _gradebook(grades: Sequence[Grade], strays: Sequence[str]) -> str:
    labels = list(grades[0].sheet.parts())
    rows: list[list[str | float]] = [["id", "name", "score", "out of", "status", "flags", *labels, "files"]]
    for row in grades:
        scores: list[str | float] = [row.marks[label].score if row.marks else "" for label in labels]
        summary: list[str | float] = [
            row.score if row.marks else "",
            row.total,
            row.status,
            " | ".join(row.flags),
        ]
        rows.append([row.sheet.id, row.sheet.name, *summary, *scores, " | ".join(row.files)])
    rows += [["", "", "", "", "unmatched", stray, *[""] * len(labels), ""] for stray in strays]
    return csv_text(rows)


def _summary(title: str, row: Grade) -> list[str]:
    outcome = f"{marks_text(row.score)} of {marks_text(row.total)} marks" if row.marks else "Not marked"
    return [
        one_line(line)
        for line in (title, row.sheet.owner, outcome, *(f"Note: {flag}." for flag in row.flags))
    ]


def _comment(mark: Mark) -> str:
    return f"You wrote: {one_line(mark.answer)}\n" * bool(mark.answer) + mark.feedback


def feedback(title: str, row: Grade) -> str:
    """What a student is told. It never holds the key."""
    lines = _summary(title, row)
    for label, (exercise, _) in row.sheet.parts().items() if row.marks else ():
        mark = row.marks[label]
        lines += ["", f"Exercise {label[:-1]}. {one_line(exercise.title)}"] * label.endswith("a")
        lines.append(f"  {label}  {marks_text(mark.score)} of {marks_text(mark.total)}")
        lines += [f"      {line}" for line in _comment(mark).splitlines()]
    return "\n".join(lines) + "\n"


def _results(score: float, lines: Sequence[str], tests: Sequence[dict[str, object]]) -> str:
    # Gradescope would read HTML in a text whose format is not declared.
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    return (
        json.dumps(
            {"score": round(score, 4), "output": "\n".join(lines), **formats, "tests": tests}, indent=1
        )
        + "\n"
    )


def gradescope(title: str, row: Grade) -> str:
    """The text of results.json, with a test for each part."""
    parts = row.sheet.parts()
    tests: list[dict[str, object]] = [
        {
            "name": f"{label}. {parts[label][0].title}: {mark.name}",
            "score": round(mark.score, 4),
            "max_score": round(mark.total, 4),
            "status": "failed" if mark.mistake else "passed",
            "output": _comment(mark),
        }
        for label, mark in row.marks.items()
    ]
    return _results(row.score, _summary(title, row), tests)


def gradescope_refusal(reasons: Sequence[str]) -> str:
    """results.json for an upload that is not one student's answers."""
    return _results(0, ["Not marked. Upload your own answer form, with its sheet code.", *reasons], [])


def write_grades(
    folder: Path, title: str, grades: Sequence[Grade], strays: Sequence[str], overwrite: bool
) -> Path | None:
    """Write the folder of grades. Returns where an overwritten one was moved."""
    mistakes = csv_text([("part", "exercise", "mistake", "students"), *commonest_mistakes(grades)])
    with staging(folder) as root:
        put(root, {GRADEBOOK: _gradebook(grades, strays), "mistakes.csv": mistakes})
        put(root / "feedback", {f"{row.sheet.folder}.txt": feedback(title, row) for row in grades})
        for row in grades:
            put(root / "gradescope" / row.sheet.folder, {"results.json": gradescope(title, row)})
        return publish(root, folder, overwrite)
