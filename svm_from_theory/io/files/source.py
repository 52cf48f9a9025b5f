"""From a path to bytes, text or JSON. A file is known by its content, never by its name."""

import bz2
import contextlib
import gzip
import io
import json
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from svm_from_theory._text import as_text
from svm_from_theory.datasets.names import quote
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.files.atomic import PathLike
from svm_from_theory.io.files.limits import MAX_BYTES, MAX_CELLS, require_at_most

_CHUNK = 1 << 20
_MAX_MEMBERS = 10_000
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook. Save it as plain .xlsx or CSV",
    b"PK\x03\x04": "a zip archive or a workbook, but text is needed here. Unpack it or save it as text",
    b"%PDF-": "a PDF. Give the data as CSV",
    b"\x89PNG": "a picture. Give the data as CSV",
    b"{\\rtf": "rich text (RTF). Save it as plain text",
    b"PAR1": "a Parquet file. Save it as CSV",
    b"MATLAB 5.0 MAT": "a MAT-file, but text is needed here. Save it as text",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip or bz2",
    b"\x1f\x8b": "compressed twice. Unpack it once",
    b"\x80\x04\x95": "a pickle, which could run code and is never loaded. Save it as CSV, npz or JSON",
    b"\x80\x05\x95": "a pickle, which could run code and is never loaded. Save it as CSV, npz or JSON",
}


@contextlib.contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Begin the message of any input error with the file's name, or with a place in it."""
    try:
        yield
    except InvalidInputError as error:
        message = f"{os.fspath(path)}: {error}".encode("ascii", "backslashreplace").decode()
        raise type(error)(message) from None


def _bounded(stream: Any, what: str, room: int = MAX_BYTES) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        require_at_most(content.tell() + len(chunk) + MAX_BYTES - room, MAX_BYTES, what)
        content.write(chunk)
    return content.getvalue()


def read_content(path: PathLike) -> bytes:
    """The bytes of a file, unpacked if it is gzip or bz2. The path "-" is standard input."""
    try:
        if os.fspath(path) == "-":
            content = _bounded(sys.stdin.buffer, "bytes")
        else:
            with open(os.path.expanduser(path), "rb") as file:
                require_at_most(os.fstat(file.fileno()).st_size, MAX_BYTES, "bytes")
                content = _bounded(file, "bytes")
    except FileNotFoundError:
        raise InvalidInputError("There is no such file. Check the name and the current folder.") from None
    except OSError as error:
        cause = "it is a folder" if os.path.isdir(path) else error.strerror
        raise InvalidInputError(f"The file cannot be read ({cause}). Give a readable file.") from None
    if not re.match(rb"\x1f\x8b|BZh[1-9](1AY&SY|\x17rE8P)", content):
        return content
    try:
        with (bz2.open if content.startswith(b"BZh") else gzip.open)(io.BytesIO(content)) as stream:
            return _bounded(stream, "bytes when unpacked")
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInputError(
            f"The compressed file is damaged or cut short ({error}). Copy it again."
        ) from None


def is_zip(content: bytes) -> bool:
    """Whether the bytes are a zip archive, as workbooks and npz files are."""
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unzip(content: bytes) -> dict[str, bytes]:
    """The members of an archive. Their real sizes are counted, whatever the archive declares."""
    require_at_most(content.count(b"PK\x01\x02"), _MAX_MEMBERS, "members in an archive")
    members: dict[str, bytes] = {}
    room = MAX_BYTES
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_at_most(
                sum(info.file_size for info in archive.infolist()), MAX_BYTES, "bytes when unpacked"
            )
            for info in archive.infolist():
                # zipfile bounds each step of unpacking only for these two methods.
                if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile("it uses an unusual compression method")
                with archive.open(info) as stream:
                    members[info.filename] = _bounded(stream, "bytes when unpacked", room)
                room -= len(members[info.filename])
    except InvalidInputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InvalidInputError(
            f"The workbook or archive is damaged or cut short ({quote(error, 80)}). Save it again."
        ) from None
    return members


def decode(content: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """`as_text`, after refusing by name the kinds of file that are not text."""
    for start, what in _NOT_TEXT.items():
        if content.startswith(start):
            raise InvalidInputError(f"This is {what}.")
    return as_text(content, encoding)


def lines_of(text: str) -> Iterator[str]:
    """The lines with their ends, one at a time."""
    return (match.group() for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def read_text(path: PathLike, *, encoding: str | None = None) -> str:
    """The text of a file in any usual encoding, compressed or not."""
    with naming(path):
        return decode(read_content(path), encoding)[0]


def require_json_size(text: str) -> None:
    """Refuse JSON with too many values. A list or an object costs as much memory as several numbers."""
    values = text.count(",") + 2 * text.count("[") + 4 * text.count("{") + 2 * text.count(":")
    require_at_most(values, MAX_CELLS, "JSON values", "Use fewer points or features.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"the key {quote(key)} is given twice")
        result[key] = value
    return result


def parse_json(text: str) -> Any:
    """The data in JSON text."""
    require_json_size(text)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InvalidInputError("The JSON is nested too deeply. Flatten it.") from None
    except ValueError as error:
        raise InvalidInputError(
            f"This is not valid JSON ({error}). Check that it is the right file."
        ) from None


def read_json(path: PathLike) -> Any:
    """The data in a JSON file."""
    text = read_text(path)
    with naming(path):
        return parse_json(text)
