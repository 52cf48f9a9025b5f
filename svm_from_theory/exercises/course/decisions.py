"""decisions.toml: what the lecturer has decided, in order. Grading applies it, so no hand-in is edited."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.exercises.arithmetic import UnreadableError
from svm_from_theory.exercises.course.assignment import Assignment, Sheet
from svm_from_theory.exercises.course.plan import read_toml, require_known
from svm_from_theory.exercises.exercise import Part, marks_text
from svm_from_theory.exercises.reading import read
from svm_from_theory.exercises.rules import Choice, Value
from svm_from_theory.exercises.translation import to_ours
from svm_from_theory.exercises.typed import tidy
from svm_from_theory.exercises.typeset.writers import one_line
from svm_from_theory.io.files.source import naming, read_text

FILE, VERSION = "decisions.toml", 1
HEADER = f"""# Your decisions, which every grading applies. Of two on the same matter, the later counts.
# 'svm-from-theory exercises decide' adds to this file. To take a decision back, delete it.
version = {VERSION}
"""
# What may be decided: its type, and whether it needs (True), may have (None) or has no student and part.
_MATTERS: dict[str, tuple[Any, bool | None, bool | None]] = {
    "marks": (int | float, None, None),
    "read_as": (str, True, True),
    "key": (str, None, True),
    "accept": (str, None, True),
    "void": (bool, None, True),
    "late": (bool, True, False),
    "excused": (bool, True, False),
    "sheet": (str, True, False),
    "file": (str, True, False),
    "revised": (str, False, False),
}
_KEYS = {
    **dict.fromkeys(("student", "part", "answer", "comment", "date"), str),
    **{matter: kind for matter, (kind, _, _) in _MATTERS.items()},
}


@dataclass(frozen=True)
class Decision:
    """With no `student` it is for the class. With an `answer`, it lapses if the student hands in another."""

    matter: str
    value: Any
    student: str = ""
    part: str = ""
    answer: str = ""
    comment: str = ""
    date: str = ""

    def __str__(self) -> str:
        about = ", ".join(filter(None, (self.student or "everyone", self.part)))
        return f"{about}: {self.matter} = {_toml(self.value)}" + f" ({self.comment})" * bool(self.comment)

    def entry(self) -> str:
        """The decision as it stands in the file."""
        fields = {"student": self.student, "part": self.part, "answer": self.answer, self.matter: self.value}
        fields |= {"comment": self.comment, "date": self.date}
        lines = [f"{name} = {_toml(value)}" for name, value in fields.items() if value != ""]
        return "\n[[decision]]\n" + "\n".join(lines) + "\n"


def _toml(value: Any) -> str:
    return json.dumps(one_line(value) if isinstance(value, str) else value, ensure_ascii=False)


def fingerprint(answer: str) -> str:
    """An answer as the lecturer is shown it, and as a decision remembers it."""
    return one_line(answer).strip()


class Decisions(Sequence[Decision]):
    """The decisions in order, to be looked up by matter, student and part."""

    def __init__(self, decisions: Sequence[Decision] = ()) -> None:
        self._all = tuple(decisions)
        self._places: dict[tuple[str, str, str], list[int]] = {}
        for place, decision in enumerate(decisions):
            self._places.setdefault((decision.matter, decision.student, decision.part), []).append(place)

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, place: Any) -> Any:
        return self._all[place]

    def on(self, matters: str, student: str, part: str = "") -> list[Decision]:
        """The decisions for exactly this student and part, on any of the matters, the latest last."""
        places = (self._places.get((matter, student, part), ()) for matter in matters.split())
        return [self._all[place] for place in sorted(place for some in places for place in some)]

    def last(self, matter: str, student: str, part: str = "") -> Decision | None:
        """The latest for this student, or else the latest for the class."""
        found = self.on(matter, student, part) or self.on(matter, "", part)
        return found[-1] if found else None

    def holds(self, matter: str, student: str, part: str = "") -> bool:
        decision = self.last(matter, student, part)
        return bool(decision and decision.value)

    def sheet_of(self, student: str) -> str:
        """The id of the sheet against which a student is marked."""
        decision = self.last("sheet", student)
        return decision.value if decision else student

    def owners(self) -> dict[str, str]:
        """The student to whom each file was given."""
        return {decision.value: decision.student for decision in self if decision.matter == "file"}


def with_key(part: Part, key: str) -> Part:
    """The part, with this as its one right answer. Follow-through would repeat the old key's working."""
    part = replace(part, follows=())
    if isinstance(part.rule, Choice):
        return replace(part, rule=replace(part.rule, key=key, also=()))
    shape = part.shape
    if shape.letters:  # The key is typed as on the sheet, and a rule holds it in our letters.
        key = to_ours(tidy(key), shape.letters, (*shape.names, *shape.variables))
        shape = replace(shape, letters=())
    if shape.kind != "numbers":
        return replace(part, rule=replace(part.rule, key=key))  # type: ignore[type-var]
    numbers = [number.value for number in read(key, shape).value]
    is_plain = isinstance(part.rule, Value)
    exact = key if "=" not in key and _is_own_key(key, numbers) else numbers
    return replace(part, rule=replace(part.rule, key=exact, slips={}) if is_plain else Value(exact))  # type: ignore[type-var]


def _is_own_key(key: str, numbers: Sequence[Any]) -> bool:
    """Whether the text can stand as a key, which keeps a root exact."""
    try:
        return [number.value for number in read(key, Value(key).shape).value] == list(numbers)
    except UnreadableError:
        return False


def checked(decision: Decision, assignment: Assignment) -> Decision:
    """The decision with its student's id and its part's label as the assignment has them, or an error."""
    matter, (_, *needs), worth = decision.matter, _MATTERS[decision.matter], assignment.worth()
    for what, needed in zip(("student", "part"), needs, strict=True):
        if needed is not None and needed != bool(getattr(decision, what)):
            raise InvalidInputError(f"A decision on {matter} {'needs a' if needed else 'takes no'} {what}.")
    tasks = {name: label for label, task in assignment.credit().items() for name in (task.name, task.file)}
    label = tasks.get(decision.part, decision.part.lower())
    if label and label not in worth:
        raise InvalidInputError(f"There is no part {decision.part!a}. The parts are {', '.join(worth)}.")
    sheets = [assignment.named(decision.student)] if decision.student else assignment.sheets
    decision = replace(decision, part=label, student=sheets[0].id if decision.student else "")
    if matter == "sheet":
        return replace(decision, value=assignment.named(decision.value).id)
    if matter == "marks":
        if not decision.student and not label:
            raise InvalidInputError("A decision on marks needs a student, a part or both.")
        most = worth.get(label) or math.fsum(worth.values())
        # The gradebook rounds a share such as 2/3 up, and the lecturer copies that.
        if not 0 <= decision.value <= most + 0.005:
            what = f"Part {label}" if label else "The sheet"
            raise InvalidInputError(
                f"{what} is worth from 0 to {marks_text(most)} marks, not {decision.value}."
            )
    if matter in ("read_as", "key", "accept"):
        _require_readable(decision, sheets)
    return decision


def _require_readable(decision: Decision, sheets: Sequence[Sheet]) -> None:
    label = decision.part
    if label not in sheets[0].parts() or sheets[0].parts()[label][1].shape.kind == "text":
        raise InvalidInputError(f"Part {label} has no answer to compare with. Decide on its marks.")
    parts = [sheet.parts()[label][1] for sheet in sheets]
    if any(part.rule.key != parts[0].rule.key for part in parts):
        raise InvalidInputError(
            f"The key of {label} differs from sheet to sheet, so one answer cannot serve all. Name a "
            "student, or correct the kind and run 'exercises new --revise'."
        )
    try:
        read(decision.value, parts[0].shape)
        if (
            decision.matter != "read_as"
            and (mark := with_key(parts[0], decision.value).mark(decision.value)).mistake
        ):
            raise UnreadableError(f"it would fail its own rule. {mark.feedback.rstrip('.')}")
    except UnreadableError as error:
        raise InvalidInputError(
            f"{decision.value!a} cannot be read as an answer to {label}: {error}."
        ) from None


def _entries(data: Mapping[str, Any], assignment: Assignment) -> Iterator[Decision]:
    if data.get("version") != VERSION:
        raise InvalidInputError(
            f"This release reads decisions with version = {VERSION}. Restore that line, or upgrade."
        )
    require_known(data, {"version": int, "decision": list}, "the file")
    for number, entry in enumerate(data.get("decision", ()), 1):
        with naming(f"Decision {number}"):
            if not isinstance(entry, dict):
                raise InvalidInputError("Begin each decision with [[decision]].")
            require_known(entry, _KEYS, "a decision")
            if len(matters := [name for name in entry if name in _MATTERS]) != 1:
                raise InvalidInputError(f"It needs exactly one of {', '.join(_MATTERS)}.")
            yield checked(Decision(matters[0], entry.pop(matters[0]), **entry), assignment)


def load(folder: Path, assignment: Assignment) -> Decisions:
    """The decisions in the folder of assignment.json."""
    if not (folder / FILE).exists():
        return Decisions()
    data = read_toml(folder / FILE)
    with naming(folder / FILE):
        return Decisions(list(_entries(data, assignment)))


def appended(folder: Path, decisions: Sequence[Decision]) -> str:
    """The text of the file with more decisions at its end. The lecturer's own remarks stay."""
    text = read_text(folder / FILE) if (folder / FILE).exists() else HEADER
    return text.rstrip("\n") + "\n" + "".join(decision.entry() for decision in decisions)
