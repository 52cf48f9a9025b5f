"""What grading writes: the gradebook, each student's feedback, and the list of what waits to be marked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.exercises.course.assignment import Assignment
from svm_from_theory.exercises.course.decisions import Decision, checked
from svm_from_theory.exercises.course.folders import Files, publish, put, staging
from svm_from_theory.exercises.course.grading import Grade
from svm_from_theory.exercises.course.spreadsheet import csv_text
from svm_from_theory.exercises.exercise import BLANK, BY_HAND, Mark, marks_text
from svm_from_theory.exercises.typeset.writers import one_line
from svm_from_theory.io.files.atomic import PathLike
from svm_from_theory.io.files.source import naming
from svm_from_theory.io.tables.rows import read_rows

GRADEBOOK, TO_MARK = "gradebook.csv", "to-mark.csv"
_TO_MARK = ("id", "name", "part", "answer", "out of", "marks", "read as", "comment", "why", "key", "sheet")
_Row = list[str | float]


def heading(assignment: Assignment, row: Grade, label: str) -> str:
    """The title of the exercise or task to which a label belongs."""
    if task := assignment.credit().get(label):
        return task.file
    return one_line(row.sheet.exercises[int(label[:-1]) - 1].title)


def commonest_mistakes(assignment: Assignment, grades: Sequence[Grade]) -> list[tuple[str, str, str, int]]:
    """(label, exercise, mistake, students), the most frequent first. A blank is not a mistake."""
    counts = Counter(
        (label, heading(assignment, row, label), mark.mistake.replace("_", " "))
        for row in grades
        for label, mark in row.marks.items()
        if mark.mistake not in ("", BLANK, BY_HAND)
    )
    return [(*mistake, count) for mistake, count in counts.most_common()]


def _gradebook(assignment: Assignment, grades: Sequence[Grade], strays: Sequence[str]) -> str:
    labels = list(assignment.worth())
    kinds = list(
        dict.fromkeys(kind for row in grades for kind, known in row.sheet.ids if known != row.sheet.id)
    )
    header: _Row = [
        "id",
        "name",
        "score",
        "out of",
        "status",
        "flags",
        *labels,
        "files",
        "so far",
        "late",
        *kinds,
    ]
    rows = [header]
    for row in grades:
        marks = [row.marks.get(label) for label in labels]
        rows.append(
            [
                *(row.sheet.id, row.sheet.name, "" if row.score is None else row.score, row.total),
                *(row.status, " | ".join(row.flags)),
                *("" if not mark else "?" if mark.waits else mark.score for mark in marks),
                *(" | ".join(row.submission.files), row.so_far if row.marks else "", "late" * row.late),
                *(dict(row.sheet.ids).get(kind, "") for kind in kinds),
            ]
        )
    rows += [["", "", "", "", "unmatched", stray, *[""] * (len(header) - 6)] for stray in strays]
    return csv_text(rows)


def _to_mark(assignment: Assignment, grades: Sequence[Grade]) -> Iterator[_Row]:
    """A row for each waiting part, one part at a time, and then for each hand-in that has no answers."""
    for label in assignment.worth():
        for row in grades:
            if row.status == "waiting" and label in row.marks and (mark := row.marks[label]).waits:
                key = row.sheet.parts()[label][1].key if label in row.sheet.parts() else ""
                # Without its label, a spreadsheet would turn the answer 1/2 into a date.
                answer, key = (f"{label} = {text}" * bool(text) for text in (row.answers.get(label, ""), key))
                about: _Row = [row.sheet.id, row.sheet.name, label, answer, mark.total]
                yield [*about, "", "", "", mark.feedback, key, row.sheet.code]
    for row in grades:
        if row.status == "broken":
            about = [row.sheet.id, row.sheet.name, "total", "", row.total]
            yield [*about, "", "", "", " | ".join(row.flags), "", row.sheet.code]


def read_marks(path: PathLike, assignment: Assignment) -> list[Decision]:
    """The decisions in a filled-in to-mark.csv. The code finds the student, as a spreadsheet alters ids."""
    grid, decisions = read_rows(path), []
    students = {sheet.code: sheet.id for sheet in assignment.sheets}
    with naming(path):
        header = [cell.lower() for cell in grid.rows[0]] if grid.rows else []
        if "part" not in header or not {"id", "sheet"} & {*header} or not {"marks", "read as"} & {*header}:
            raise InvalidInputError(
                f"The first row must name the columns id, part and marks, as {TO_MARK} does."
            )
        for line, cells in zip(grid.lines[1:], grid.rows[1:], strict=True):
            row = dict.fromkeys(_TO_MARK, "") | dict(zip(header, cells, strict=False))
            if not row["marks"] and not row["read as"]:
                continue
            answer, read_as = (
                row[name].removeprefix(f"{row['part']} =").strip() for name in ("answer", "read as")
            )
            with naming(f"Row {line}"):
                if row["sheet"] and row["sheet"] not in students:
                    raise InvalidInputError("Its sheet code is not in this assignment. Give this one's file.")
                if not (student := students.get(row["sheet"], row["id"])) or not row["part"]:
                    raise InvalidInputError("It needs an id and a part, which may be 'total'.")
                if row["marks"] and (read_as or not re.fullmatch(r"\d+|\d*[.,]\d+", row["marks"])):
                    raise InvalidInputError("Give either marks, as a number such as 1.5, or how to read it.")
                matter, value = (
                    ("read_as", read_as) if read_as else ("marks", float(row["marks"].replace(",", ".")))
                )
                part = "" if row["part"] == "total" else row["part"]
                decisions.append(
                    checked(Decision(matter, value, student, part, answer, row["comment"]), assignment)
                )
    return decisions


def summary(title: str, row: Grade) -> list[str]:
    """The first lines of a student's feedback."""
    outcome = "Excused" if row.status == "excused" else "Not marked"
    if row.score is not None:
        outcome = f"{marks_text(row.score)} of {marks_text(row.total)} marks"
    elif row.marks:
        outcome = f"Not final: {marks_text(row.so_far)} of {marks_text(row.total)} marks so far"
    return [
        one_line(line)
        for line in (title, row.sheet.owner, outcome, *(f"Note: {note}." for note in row.notes))
    ]


def comment(mark: Mark) -> str:
    """What a student is told about one part."""
    lines = [f"You wrote: {mark.answer}"] * bool(mark.answer) + [f"Read as: {mark.read_as}"] * bool(
        mark.read_as
    )
    lines += [*mark.feedback.splitlines(), *["It waits for the lecturer."] * mark.waits]
    return "\n".join(map(one_line, lines))


def feedback(assignment: Assignment, row: Grade) -> str:
    """What a student is told. It never holds the key, or anything of another student."""
    lines, last = summary(assignment.title, row), ""
    for label, mark in row.marks.items():
        title = heading(assignment, row, label)
        title = f"Programming: {title}" if label[0] == "p" else f"Exercise {label[:-1]}. {title}"
        lines += ["", title] * (title != last)
        lines.append(
            f"  {label}  {'?' if mark.waits else marks_text(mark.score)} of {marks_text(mark.total)}"
        )
        lines += [f"      {line}" for line in comment(mark).splitlines()]
        last = title
    return "\n".join(lines) + "\n"


def write_grades(
    folder: Path,
    assignment: Assignment,
    grades: Sequence[Grade],
    strays: Sequence[str],
    more: Files,
    overwrite: bool,
) -> Path | None:
    """Write the folder of grades, with `more` files. Returns where an overwritten one was moved."""
    mistakes = csv_text(
        [("part", "exercise", "mistake", "students"), *commonest_mistakes(assignment, grades)]
    )
    with staging(folder) as root:
        put(root, {GRADEBOOK: _gradebook(assignment, grades, strays), "mistakes.csv": mistakes, **more})
        put(root, {TO_MARK: csv_text([_TO_MARK, *_to_mark(assignment, grades)])})
        put(root / "feedback", {f"{row.sheet.folder}.txt": feedback(assignment, row) for row in grades})
        return publish(root, folder, overwrite)
