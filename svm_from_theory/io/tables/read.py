"""Data files, as people really save them."""

import os
from collections.abc import Sequence
from dataclasses import replace

from svm_from_theory._arrays import Matrix, read_only
from svm_from_theory._numerics.points import filled
from svm_from_theory.datasets.dataset import Dataset
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.files.arrays import Arrays, array_grid, is_npy, parse_npy, parse_npz
from svm_from_theory.io.files.atomic import PathLike
from svm_from_theory.io.files.matlab import is_mat, mat_arrays
from svm_from_theory.io.files.source import decode, is_zip, naming, read_content, unzip
from svm_from_theory.io.saved.model import Model
from svm_from_theory.io.tables.arff import is_arff, parse_arff
from svm_from_theory.io.tables.assemble import chosen_features, from_arrays, from_grid, from_sparse
from svm_from_theory.io.tables.delimited import split_text
from svm_from_theory.io.tables.grid import Grid
from svm_from_theory.io.tables.libsvm import Sparse, is_libsvm, parse_libsvm
from svm_from_theory.io.tables.matching import match_points
from svm_from_theory.io.tables.options import ColumnName, Options
from svm_from_theory.io.tables.roles import names_rows
from svm_from_theory.io.tables.sentences import from_lines, is_table
from svm_from_theory.io.tables.table import as_table
from svm_from_theory.io.tables.workbook import read_workbook

_OTHER_FORMATS = {
    (
        "{",
        "[{",
        "[[",
        "[\n",
    ): "JSON or a printed array. Give a data file, such as CSV; a saved model goes to 'predict'",
    ("<!doctype", "<html", "<?xml"): "a web page or XML. Download the raw data file, or save it as CSV",
    ("svm_type ", "solver_type "): "a LIBSVM or LIBLINEAR model. Give the data file",
    ("version https://git-lfs",): "a Git LFS pointer. Fetch the file itself with 'git lfs pull'",
}


def _parse(path: PathLike, options: Options, model: Model | None = None) -> Grid | Sparse | Arrays | Dataset:
    content = read_content(path)
    arrays = mat_arrays(content) if is_mat(content) else None
    if is_zip(content):
        members = unzip(content)
        if not members or not all(name.endswith(".npy") for name in members):
            return read_workbook(members, options.sheet)
        arrays = parse_npz(members)
    if options.sheet is not None:
        raise InvalidInputError("This is not a workbook, so it has no sheets. Leave out --sheet.")
    if arrays is not None:
        alone = len(arrays) == 1 and next(iter(arrays)).lower() != "x"
        return array_grid(*arrays.values()) if alone else arrays
    if is_npy(content):
        return array_grid(parse_npy(content))
    text, notes = decode(content, options.encoding)
    del content
    if model and model.vocabulary and not is_arff(text) and not is_table(text, model, options):
        return from_lines(text, options, notes)
    for starts, what in () if options.text or options.separator else _OTHER_FORMATS.items():
        if text[:100].lstrip().lower().startswith(starts):
            raise InvalidInputError(f"This is {what}.")
    parsed: Grid | Sparse
    if is_arff(text):
        parsed = parse_arff(text)
    elif options.separator is None and is_libsvm(text):
        parsed = parse_libsvm(text, options.skip_rows)
    else:
        parsed = split_text(text, options.separator, text=options.text)
    parsed.notes += notes
    return parsed


def _read(path: PathLike, options: Options, model: Model | None) -> tuple[Dataset, bool]:
    """The data, and whether it was a table."""
    parsed = _parse(path, options, model)
    if isinstance(parsed, Dataset):
        data = parsed
    elif isinstance(parsed, Grid):
        data = from_grid(parsed, options, model)
    elif options.categorical:
        raise InvalidInputError("--categorical is for tables. Save the data as CSV, or leave the flag out.")
    elif isinstance(parsed, Sparse):
        data = chosen_features(from_sparse(parsed, options, model), options)
    else:
        data = chosen_features(from_arrays(parsed, options, model), options)
    name = "standard input" if os.fspath(path) == "-" else os.path.basename(path)
    return replace(data, name=name), isinstance(parsed, Grid)


def read_with(path: PathLike, options: Options) -> Dataset:
    """`read_data`, with its keywords gathered."""
    with naming(path):
        return _read(path, options, None)[0]


def read_for(model: Model, path: PathLike, options: Options) -> tuple[Dataset, Model]:
    """New points for a model, and the model to apply: a wider one if sparse text has unseen features."""
    labels = "none" if options.labels == "none" else "numbers" if model.task == "regression" else "optional"
    options = replace(options, labels=labels, text=model.takes_strings)
    with naming(path):
        data, is_matched = _read(path, options, model)
        return (data, model) if is_matched else match_points(data, model, options)


def read_data(
    path: PathLike,
    *,
    label: ColumnName | None = None,
    labels: str = "classes",
    features: Sequence[ColumnName] | None = None,
    ignore: Sequence[ColumnName] = (),
    text: bool = False,
    header: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    exact_labels: bool | None = None,
    zero_based: bool | None = None,
    like: Model | None = None,
    by_position: bool = False,
    one_hot: bool = False,
    categorical: Sequence[ColumnName] = (),
    drop_incomplete: bool = False,
) -> Dataset:
    """Read CSV, TSV, a whitespace table, ARFF, LIBSVM text, xlsx, npz, npy or a MAT-file.

    Large LIBSVM text gives sparse points. Text may be gzip or bz2. What is not given is inferred,
    and the result's `notes` say how. What is ambiguous or broken raises `InvalidInputError` with the row,
    the column and the cause.

    `label`, `features` and `ignore` name columns, or number them from 1 as messages do (−1 is the last).
    `labels` is "classes", "numbers" (regression targets), "none", or "optional" (classes, if a column
    plainly holds some). `text` reads the points as strings. `decimal` is "point" or "comma".
    `exact_labels` keeps spellings such as "Spam" and "spam" apart, or if False joins them.
    `one_hot` makes a feature of each word in the columns of words, and `categorical` of each value in the
    columns that it names. `drop_incomplete` drops the rows with gaps. `zero_based` is for LIBSVM indices.
    `like` is a model whose columns are wanted: by name if both have names, unless `by_position`.
    """
    options = Options(
        label, labels, features, ignore, text, header, skip_rows, separator, decimal, encoding, sheet,
        exact_labels, zero_based, by_position, one_hot, categorical, drop_incomplete,
    )  # fmt: skip
    if like is None:
        return read_with(path, options)
    data, model = read_for(like, path, options)
    if model is not like:
        raise InvalidInputError(
            f"The file has {model.features} features and the model {like.features}. Keep the model's with "
            f"features='1-{like.features}', or use the predict command, which takes the others as 0 "
            "in training."
        )
    return data


def read_matrix(
    path: PathLike,
    *,
    header: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Matrix:
    """A table of numbers with no labels, such as a Gram matrix. It may have a header and row names."""
    options = Options(
        labels="none",
        header=header,
        skip_rows=skip_rows,
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
    )
    with naming(path):
        parsed = _parse(path, options)
        if isinstance(parsed, Sparse):
            gram = parsed.gram
            return read_only(filled(from_sparse(parsed, options, None).X)) if gram is None else gram
        assert not isinstance(parsed, Dataset)
        if not isinstance(parsed, Grid):
            return from_arrays(parsed, options, None).X
        table = as_table(parsed, options)
        first, *others = table.columns
        named = others and (table.has_header or first.is_text) and names_rows(first, table)
        return table.numbers(others if named else table.columns, options.decimal)
