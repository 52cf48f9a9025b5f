"""Cells from an xlsx workbook. openpyxl reads it, after one cheap pass has shown that it safely can."""

import codecs
import io
import re
import zipfile
from typing import Any
from xml.parsers import expat

from svm_from_theory._threads import ignoring
from svm_from_theory.datasets.names import find, listing, quote
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.files.limits import MAX_CELLS, MAX_WORKBOOK_CELLS, require_at_most
from svm_from_theory.io.tables.grid import Grid, StoredNumber, filled_width

# The size of a sheet in Excel.
_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_MAX_OTHER_ELEMENTS = 300_000
_MAX_ELEMENTS_IN_A_ROW = 8 * _LAST_COLUMN
_LONG_TAG = re.compile(rb"<[^<]{1000000}")
_AS_CSV = "Save the sheet as CSV, which may be larger."


def _damaged(cause: object) -> InvalidInputError:
    return InvalidInputError(f"The workbook is damaged ({quote(cause, 80)}). Save it again as xlsx or CSV.")


def _require_workbook(members: dict[str, bytes]) -> None:
    """Refuse an archive that is not an xlsx workbook, saying what it is."""
    if (
        "xl/workbook.bin" in members
        or "content.xml" in members
        or any(name.endswith(".iwa") for name in members)
    ):
        raise InvalidInputError(
            "This spreadsheet (xlsb, ods or Numbers) is not read. Save it as xlsx or CSV."
        )
    if not any(name.startswith("xl/") for name in members):
        raise InvalidInputError(
            f"This is a zip archive of {listing(members, 5) or 'nothing'}. Unpack it and give the data file."
        )


class _Inspection:
    """Counts the XML elements, and refuses what openpyxl would expand without bound or skip in silence."""

    def __init__(self) -> None:
        self.cells = self.elements = self.others = self.row = self.in_row = 0
        self.inside_row = self.has_formulas = False

    def check(self, content: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.StartDoctypeDeclHandler = self._doctype
        self.row, self.inside_row = 0, False
        if content[:100].lstrip(codecs.BOM_UTF8).lstrip().startswith(b"<") and _LONG_TAG.search(content):
            raise _damaged("it has an XML tag or a text of over a megabyte")
        require_at_most(content.count(b"="), MAX_CELLS, "XML attributes", _AS_CSV)
        parser.Parse(content, True)

    def _doctype(self, *_: Any) -> None:
        raise _damaged("it declares XML entities")

    def _end(self, name: str) -> None:
        if name.rpartition(":")[2] == "row":
            self.inside_row = False

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if self.inside_row:
            self.in_row += 1
            self.elements += 1
            require_at_most(self.elements, 4 * MAX_WORKBOOK_CELLS, "XML elements in rows", _AS_CSV)
            self.cells += name == "c"
            self.has_formulas |= name == "f"
            require_at_most(self.in_row, _MAX_ELEMENTS_IN_A_ROW, "XML elements in a row", _AS_CSV)
            require_at_most(self.cells, MAX_WORKBOOK_CELLS, "cells in a workbook", _AS_CSV)
        elif name == "row" and "r" in attributes:
            if not attributes["r"].isdecimal() or not self.row < float(attributes["r"]) <= _LAST_ROW:
                raise _damaged(f"row number {attributes['r'][:12]} is out of order or range")
            self.row, self.in_row, self.inside_row = int(attributes["r"]), 0, True
        elif name == "row":
            self.row, self.in_row, self.inside_row = self.row + 1, 0, True
            require_at_most(self.row, _LAST_ROW, "rows", _AS_CSV)
        else:
            self.others += 1
            require_at_most(self.others, _MAX_OTHER_ELEMENTS, "styles and texts in a workbook", _AS_CSV)


def _as_cell(value: Any) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return StoredNumber(repr(value))
    return "" if value is None else str(value).strip()


def _grid_of(sheet: Any, formulas: Any) -> Grid:
    """One sheet. `formulas` is the same sheet with formulas in place of their results, if it has some."""
    grid, cells = Grid([], []), 0
    sheet.reset_dimensions()  # The declared size is often wrong.
    sources = None
    if formulas is not None:
        formulas.reset_dimensions()
        sources = formulas.iter_rows()
    for number, read in enumerate(sheet.iter_rows(), 1):
        cells += len(read)
        require_at_most(cells, MAX_CELLS, "cells, empty ones included", _AS_CSV)
        row = [_as_cell(cell.value) for cell in read]
        for j, source in enumerate(next(sources) if sources else ()):
            # A formula whose result is the empty text has been calculated; one with no result has not.
            if source.data_type == "f" and read[j].value is None and read[j].data_type == "n":
                row[j] = "=formula"
        if width := filled_width(row):
            grid.rows.append(row[:width])
            grid.lines.append(number)
    width = max(map(len, grid.rows), default=0)
    require_at_most(width * len(grid.rows), MAX_CELLS, "cells, empty ones included", _AS_CSV)
    for row in grid.rows:
        row.extend([""] * (width - len(row)))
    return grid


def _choose(grids: dict[str, Grid], hidden: set[str]) -> str:
    """The one sheet with a table: two rows of several cells, and if that leaves a choice, numbers in them."""

    def count(name: str, numeric: bool) -> int:
        rows = [row for row in grids[name].rows[:100] if sum(map(bool, row)) > 1]
        return sum(not numeric or any(isinstance(cell, StoredNumber) for cell in row) for row in rows)

    names = [name for name in grids if grids[name].rows] or list(grids)[:1]
    names = [name for name in names if name not in hidden] or names
    for numeric in (False, True):
        names = [name for name in names if count(name, numeric) >= 2] or names
    if len(names) != 1:
        raise InvalidInputError(f"Several sheets hold tables: {listing(names)}. Choose one (--sheet).")
    return names[0]


def read_workbook(members: dict[str, bytes], sheet: str | int | None = None) -> Grid:
    """The cells of the sheet with this name or number, or of the only sheet that holds a table."""
    import openpyxl

    _require_workbook(members)
    inspection, plain = _Inspection(), io.BytesIO()
    with zipfile.ZipFile(plain, "w") as archive:
        for name, content in members.items():
            try:
                inspection.check(content)
            except (expat.ExpatError, LookupError) as error:
                if name.endswith((".xml", ".rels")):
                    raise _damaged(f"{name}: {error}") from None
                continue  # Pictures and macros are not needed.
            archive.writestr(name, content)
    try:
        with ignoring():  # They concern styles and extensions, never values.
            options = {"read_only": True, "keep_links": False}
            book = openpyxl.load_workbook(plain, data_only=True, **options)
            formulas = openpyxl.load_workbook(plain, **options) if inspection.has_formulas else None
            names = [page.title for page in book.worksheets]
            wanted = names
            if sheet is not None:
                numbers = {
                    str(number): name for number, name in enumerate(names, 1) if str(sheet) not in names
                }
                wanted = [numbers.get(str(sheet)) or names[find(sheet, names, "sheet")]]
            grids: dict[str, Grid] = {}
            for name in wanted:
                grids[name] = _grid_of(book[name], formulas and formulas[name])
                cells = sum(len(grid.rows) * len(grid.rows[0]) for grid in grids.values() if grid.rows)
                require_at_most(cells, MAX_CELLS, "cells, empty ones included", _AS_CSV)
            chosen = _choose(grids, {name for name in wanted if book[name].sheet_state != "visible"})
    except (InvalidInputError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error type of its own for a malformed file.
        raise _damaged(error) from None
    if len(names) > 1 and sheet is None:
        grids[chosen].notes.append(f"read the sheet {quote(chosen)} of {listing(names)} (--sheet)")
    return grids[chosen]
