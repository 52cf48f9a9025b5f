"""Someone's answer from a file: JSON, a table, npy, npz, MATLAB or Octave, or a LIBSVM model."""

import re
from dataclasses import dataclass
from typing import Any

from svm_from_theory._arrays import Vector
from svm_from_theory.crosscheck.answers.answer import part_name
from svm_from_theory.crosscheck.models.libsvm import LibsvmModel, is_model_text, parse_model
from svm_from_theory.datasets.names import listing
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.answers.libraries import (
    PLAIN,
    Library,
    Named,
    Training,
    as_model,
    is_known,
    library_of,
    plain,
    training_of,
)
from svm_from_theory.io.answers.octave import is_octave, parse_octave
from svm_from_theory.io.answers.parts import FileAnswer, parts_of
from svm_from_theory.io.answers.tables import UNNAMED, table_values
from svm_from_theory.io.files.arrays import is_npy, parse_npy, parse_npz
from svm_from_theory.io.files.atomic import PathLike
from svm_from_theory.io.files.matlab import is_mat, parse_mat
from svm_from_theory.io.files.source import decode, is_zip, naming, parse_json, read_content, unzip
from svm_from_theory.io.tables.delimited import split_text
from svm_from_theory.io.tables.workbook import read_workbook

_FROM_R = (
    "one of R's own files. Write the model's fields with jsonlite, as in "
    "write_json(model[c('coefs', 'index', 'rho')], 'answer.json', digits = NA)"
)
_UNREADABLE = {b"RDX": _FROM_R, b"X\n\0\0": _FROM_R, b"Octave-1-": "Octave's binary format. Save it with -v7"}


@dataclass(frozen=True)
class FileValues:
    """What a file holds, by name: the values of the answer, and what it says about its problem."""

    path: PathLike
    named: Named
    library: Library
    training: Training

    def for_points(self, y: Vector, features: int) -> FileAnswer:
        """The answer for points with these labels. Values without names are told apart by their number."""
        with naming(self.path):
            return parts_of(self.named, self.library, y, features)


def read_answer(path: PathLike) -> FileValues | LibsvmModel:
    """The values or the model in a file, which is known by its content."""
    with naming(path):
        found = _contents(read_content(path))
        if isinstance(found, LibsvmModel):
            return found
        named = _flattened(found)
        if model := as_model(named):
            return model
        library = library_of(named)
        training = training_of(named, library)
        rest = {name: value for name, value in named.items() if plain(name) not in training.fields}
        return FileValues(path, rest, library, training)


def _contents(content: bytes) -> Named | LibsvmModel:
    for start, what in _UNREADABLE.items():
        if content.startswith(start):
            raise InvalidInputError(f"This is {what}.")
    if is_npy(content):
        return {UNNAMED: parse_npy(content)}
    if is_mat(content):
        variables = parse_mat(content)
        if "None" in variables and not any(map(is_known, variables)):  # SciPy's name for an object.
            raise InvalidInputError(
                "This MAT-file holds an object, which only MATLAB can open. Save struct(model) in its place."
            )
        return variables
    if is_zip(content):
        members = unzip(content)
        if members and all(name.endswith(".npy") for name in members):
            return dict(parse_npz(members))
        return table_values(read_workbook(members))
    text = decode(content)[0]
    return parse_model(text) if is_model_text(text) or text.startswith("solver_type") else _from_text(text)


def _from_text(text: str) -> Named:
    if not text.strip():
        raise InvalidInputError("The file is empty. It should hold alpha, the bias or w.")
    # JSON may come pasted in a Markdown fence, or below a comment.
    bare = re.sub(r"\A(\s*(```|//|#).*\n)*|\n```\s*\Z", "", text)
    if bare.lstrip().startswith(("{", "[")):
        text = bare
        if re.fullmatch(r"\s*\[[-+.\deE\s]*\]\s*", text):  # What print(alpha) shows.
            return table_values(split_text("\n".join(text.strip()[1:-1].split())))
        data = parse_json(text)
        if isinstance(data, dict) and str(data.get("format")).startswith("svm-from-theory/"):
            raise InvalidInputError(
                "This file was saved by svm-from-theory itself, which has already proved it. To try check, "
                "give it what 'solve --json' prints."
            )
        if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):  # Records.
            return {key: [row.get(key) for row in data] for key in data[0]}
        return data if isinstance(data, dict) else {UNNAMED: data}
    return parse_octave(text) if is_octave(text) else table_values(split_text(text))


def _is_empty(value: Any) -> bool:
    return (
        value is None or getattr(value, "size", None) == 0 or (isinstance(value, list | dict) and not value)
    )


def _flattened(named: Named) -> Named:
    """The fields of a struct or an inner object, unless the answer is at the top. Empty ones are dropped."""
    if library_of(named) is PLAIN and not any(part_name(name) in ("alpha", "w") for name in named):
        inner = [
            name for name, value in named.items() if isinstance(value, dict) and any(map(is_known, value))
        ]
        if len(inner) > 1:
            raise InvalidInputError(f"Each of {listing(inner)} could be the answer. Keep one of them.")
        if inner:
            fields = named[inner[0]]
            # A library's model is complete. The rest of a workspace may follow other conventions.
            mark = "" if library_of(fields) is PLAIN else f" outside {inner[0]}"
            named = {name + mark: value for name, value in named.items() if name != inner[0]} | fields
    return {name: value for name, value in named.items() if not _is_empty(value)}
