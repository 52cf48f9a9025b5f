"""Any table as rows of text."""

from svm_from_theory.io.files.atomic import PathLike
from svm_from_theory.io.files.source import decode, is_zip, naming, read_content, unzip
from svm_from_theory.io.tables.delimited import split_text
from svm_from_theory.io.tables.grid import Grid
from svm_from_theory.io.tables.workbook import read_workbook


def read_rows(path: PathLike) -> Grid:
    """The rows of a text table or a workbook, with no cell converted and only blank rows left out.

    Spaces do not separate cells, so that a column of names stays whole.
    """
    with naming(path):
        content = read_content(path)
        if is_zip(content):
            return read_workbook(unzip(content))
        text, notes = decode(content)
        grid = split_text(text, text=True)
        if grid.separator == " ":
            grid = split_text(text, "none")
        grid.notes += notes
        return grid
