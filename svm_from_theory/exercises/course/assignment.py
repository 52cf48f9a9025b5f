"""Deal each student a sheet of their own from a secret seed."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.exercises.course.plan import Plan, Slot
from svm_from_theory.exercises.course.roster import Student
from svm_from_theory.exercises.exercise import Exercise, Part

# A seed with fewer characters could be found by trying them all against one's own sheet.
SHORTEST_SAFE_SEED = 16
# Tries for an exercise that nobody has yet, before settling for a sheet that nobody has.
_FRESH_TRIES, _SHEET_TRIES = 5, 200
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    """One student's exercises. The answer form carries `code`, and `folder` is safe as a file name."""

    id: str
    name: str
    code: str
    folder: str
    exercises: tuple[Exercise, ...]

    @property
    def owner(self) -> str:
        """The student, as the sheet names them."""
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id

    def parts(self) -> dict[str, tuple[Exercise, Part]]:
        """Every part under its label, such as "2b"."""
        return {
            f"{number}{letter}": (exercise, part)
            for number, exercise in enumerate(self.exercises, 1)
            for letter, part in exercise._lettered()
        }


@dataclass(frozen=True)
class Assignment:
    """Everything that grading needs. The `seed` is kept only to deal sheets to late arrivals."""

    title: str
    seed: str
    sheets: tuple[Sheet, ...]


def words(text: str) -> list[str]:
    """The runs of letters and digits, in any script."""
    text = unicodedata.normalize("NFC", text)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def _folder(student: Student, taken: set[str]) -> str:
    """A name that is legal on every system, and new even where case is ignored."""
    stem = "-".join(words(student.id) + words(student.name) * (student.name != student.id))[:50].rstrip("-")
    stem = f"student-{stem}".rstrip("-") if not stem or _DEVICES.fullmatch(stem) else stem
    folder, copy = stem, 1
    while folder.casefold() in taken:
        copy += 1
        folder = f"{stem}-{copy}"
    taken.add(folder.casefold())
    return folder


def _question(exercise: Exercise) -> tuple[object, ...]:
    return (*exercise.statement, *(part.prompt for part in exercise.parts))


def _shape(exercises: Sequence[Exercise]) -> list[list[float]]:
    return [[round(part.marks, 9) for part in exercise.parts] for exercise in exercises]


def deal(
    plan: Plan,
    students: Sequence[Student],
    earlier: Assignment | None = None,
    progress: Callable[[Sequence[Student]], Iterable[Student]] = iter,
) -> Assignment:
    """A sheet for each student, no two alike. The sheets of an `earlier` assignment stay as they are."""
    seed = earlier.seed if earlier else plan.seed or secrets.token_hex(16)
    sheets = list(earlier.sheets if earlier else ())
    ids, folders = {sheet.id for sheet in sheets}, {sheet.folder.casefold() for sheet in sheets}
    dealt = {tuple(map(_question, sheet.exercises)) for sheet in sheets}
    used = {question for questions in dealt for question in questions}

    def secret(*context: object) -> str:
        return hmac.digest(seed.encode(), ascii((plan.title, *context)).encode(), "sha256").hex()

    def fresh(slot: Slot, *context: object) -> Exercise:
        for attempt in range(_FRESH_TRIES):
            exercise = slot.fill(secret(*context, attempt))
            if not slot.varies or _question(exercise) not in used:
                break
        used.add(_question(exercise))
        return exercise

    for student in progress([student for student in students if student.id not in ids]):
        for attempt in range(_SHEET_TRIES):
            exercises = tuple(
                fresh(slot, student.id, place, attempt) for place, slot in enumerate(plan.slots)
            )
            questions = tuple(map(_question, exercises))
            if questions not in dealt or not any(slot.varies for slot in plan.slots):
                break
        else:
            raise InvalidInputError(
                f"These kinds gave only {len(dealt)} different sheets. Add an exercise, or let a kind vary "
                "more."
            )
        if sheets and _shape(exercises) != _shape(sheets[0].exercises):
            raise InvalidInputError(
                f"The sheet of {student.id!a} would have other parts or marks than the first. A kind must "
                "always ask the same parts, and an assignment is extended with the plan that made it."
            )
        dealt.add(questions)
        # The code depends only on what is printed beside it, so it says nothing about the seed.
        digest = hashlib.sha256(ascii((plan.title, student.id, questions)).encode()).hexdigest().upper()
        code = "-".join(digest[i : i + 4] for i in (0, 4, 8))
        sheets.append(Sheet(*student, code, _folder(student, folders), exercises))
    return Assignment(earlier.title if earlier else plan.title, seed, tuple(sheets))
