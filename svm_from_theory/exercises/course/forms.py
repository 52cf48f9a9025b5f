"""The answer form: plain text with a line for each part, written and read back."""

import json
import re
from collections.abc import Collection, Mapping

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.exercises.course.assignment import Sheet
from svm_from_theory.exercises.reading import LONGEST_ANSWER
from svm_from_theory.exercises.typeset.writers import Writer, one_line

VERSION = 1
HOW_TO_ANSWER = (
    "Write numbers like 3/8, 0.375 or sqrt(2)/2, and lists like (1/2, -3). A decimal that is not exact needs "
    "at least three significant digits."
)
_CODE = re.compile(r"sheet(?: code)?\W{1,5}([0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4})", re.IGNORECASE)
# 1a =, 1a:, 1(a), 1.a), (1a), Q1a and so on.
_LABEL = re.compile(
    r"[-*(\s]{0,4}(?:q|ex|exercise)?\s?(\d{1,2})[. "
    r"]{0,2}\(?(?!e[-+]\d)([a-z])(?!\w)[)*]{0,3}(?:\.(?=\s))?\s*[=:]?",
    re.IGNORECASE,
)


def write_form(title: str, sheet: Sheet, answers: Mapping[str, str] | None = None) -> str:
    """The text of answers.txt, blank or filled in."""
    lines = [
        f"# {one_line(title)}",
        f"# {one_line(sheet.owner)}",
        "# Write each answer after its equals sign.",
    ]
    lines += [f"# {HOW_TO_ANSWER}", "# Keep the next line: it says whose sheet this is.", code_line(sheet)]
    for label, (exercise, part) in sheet.parts().items():
        lines += ["", f"# ---- Exercise {label[:-1]}: {one_line(exercise.title)}"] * label.endswith("a")
        lines += ["", f"# {Writer().inline(part.prompt)} [{one_line(part.rule.form)}]"]
        lines.append(f"{label} = {(answers or {}).get(label, '')}")
    return "\n".join(lines) + "\n"


def code_line(sheet: Sheet) -> str:
    """The line that ties a form to its sheet."""
    return f"sheet: {sheet.code} (form version {VERSION})"


def write_cell(sheet: Sheet, number: int, answers: Mapping[str, str] | None = None) -> str:
    """The form for one exercise, as a notebook's code cell. It is read as text and never run."""
    lines = [code_line(sheet)]
    for label, (_, part) in sheet.parts().items():
        if label[:-1] == str(number):
            form = re.sub(r'["\\]', "", one_line(part.rule.form))
            lines += [f"# {part.name}: {form}", f"{label} = {(answers or {}).get(label, '')}"]
    return f'answers_{number} = r"""\n' + "\n".join(lines) + '\n"""'


def codes_in(text: str) -> set[str]:
    """The sheet codes in a text."""
    return {code.upper() for code in _CODE.findall(text)}


def notebook_text(text: str) -> str:
    """The source of a notebook's code and raw cells."""
    try:
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] != "markdown"]
        return "\n#\n".join("".join(cell["source"]) for cell in cells)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InvalidInputError("The notebook is damaged or cut short.") from None


def read_answers(text: str, labels: Collection[str]) -> list[tuple[str, str]]:
    """Each (label, answer) that is not blank, in order.

    An answer goes on over the next lines while it is empty, has an open bracket or ends in a comma,
    and over rows that hold only numbers, as a matrix does.

    >>> read_answers("1(a) 3/8  # easy\\n1b =\\n[1 2]\\n[3 4]\\n1c =", ["1a", "1b", "1c"])
    [('1a', '3/8'), ('1b', '[1 2] [3 4]')]
    """
    return read_form(text, labels)[0]


def read_form(text: str, labels: Collection[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """What `read_answers` gives, and the lines that look like answers but were not read as any."""
    answers: list[list[str]] = []
    is_open, unplaced = False, []
    for whole in text.splitlines():
        line, *ending = re.split(r'#|"""', whole[: 2 * LONGEST_ANSWER], maxsplit=1)
        line, match = line.strip(), _LABEL.match(line.strip())
        if match and (label := f"{int(match[1])}{match[2].lower()}") in labels:
            answers.append([label, line[match.end() :].strip()])
            is_open = True
        elif line and is_open and _goes_on(answers[-1][1], line):
            answers[-1][1] = f"{answers[-1][1]} {line}".strip()
        elif line or ending:
            is_open = False
            unplaced += [whole.strip()] * _may_be_answer(whole[:200].strip())
    return [(label, answer) for label, answer in answers if answer], unplaced


def _may_be_answer(line: str) -> bool:
    """Whether a line with no label looks like an answer: commented out, after a prompt, or bare."""
    if not line.startswith("#"):
        return bool(re.fullmatch(r"(?:\w{1,12}\s*=)?[-+\s(\[]*(?:[\d.√]|sqrt).*", line))
    label = _LABEL.match(line.lstrip("# "))
    is_commented_out = label and label[0].endswith("=") and label.string[label.end() :].strip()
    return bool(
        is_commented_out or re.search(r"\[(?:a number|\d+ numbers|(?:one|any) of [^]]*)\]\s*\S", line)
    )


def _goes_on(answer: str, line: str) -> bool:
    if len(answer) > LONGEST_ANSWER or _CODE.search(line):
        return False
    unclosed = sum(map(answer.count, "([{")) > sum(map(answer.count, ")]}"))
    is_row = re.fullmatch(r"[-\d\s.,;/()\[\]]+", line) and re.search(r"\d[,; ]+-?\d", line)
    return not answer or unclosed or answer[-1] in ",;=" or bool(is_row)
