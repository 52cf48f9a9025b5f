"""The flags that several commands share, and the data, kernel and problem that they describe."""

import argparse
import math
import os
import re
from dataclasses import fields, replace
from typing import Any

import numpy as np

from svm_from_theory import datasets, kernels
from svm_from_theory._arrays import Points
from svm_from_theory._limits import require_dense
from svm_from_theory._numerics.points import is_sparse, variance
from svm_from_theory.cli.output import say
from svm_from_theory.datasets import Dataset
from svm_from_theory.datasets.bundled import canonical_name
from svm_from_theory.datasets.names import is_numeral
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io import Standardizer
from svm_from_theory.io.tables.assemble import chosen_features
from svm_from_theory.io.tables.options import Options
from svm_from_theory.io.tables.read import read_with
from svm_from_theory.kernels.names import BY_NAME, STANDARD, kernel_named
from svm_from_theory.notation import PRESETS

KERNEL_ALIASES = {alias: row.name for alias, row in BY_NAME.items() if alias != row.name}
KERNEL_FLAGS = {row.name: row.parameters for row in STANDARD}
KERNEL_FLAGS |= {"gaussian": ("gamma", "sigma"), "spectrum": ("length",)}
DEFAULT_C = 1.0


class _Given(argparse.Action):
    """Store a value, and remember in `args.given` that it was typed and is no default."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        setattr(namespace, self.dest, value)
        namespace.given = {*getattr(namespace, "given", ()), self.dest}


def was_given(args: argparse.Namespace, name: str) -> bool:
    """Whether a flag was typed. For flags other than --C and --kernel, the default must be None."""
    return (
        name in getattr(args, "given", ())
        if name in ("C", "kernel")
        else getattr(args, name, None) is not None
    )


def number(text: str) -> float:
    """An argparse type: a number, which may be inf."""
    try:
        if not math.isnan(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!a} is not a number such as 0.5 or 1e-3")


def gamma(text: str) -> float | str:
    return text if text in ("scale", "auto") else number(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def add_json(parser: argparse.ArgumentParser) -> None:
    """--json."""
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def add_notation(parser: argparse.ArgumentParser) -> None:
    """--notation."""
    example = "changes to one, as in 'hastie, xi=zeta, margin=half'"
    parser.add_argument("--notation", metavar="BOOK", help=f"{', '.join(PRESETS)}, or {example}")


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags that override what is inferred about a file."""
    group = parser.add_argument_group("reading the file", "Each of these is inferred. Columns count from 1.")
    add = group.add_argument
    add("--label", metavar="COLUMN", help="the label column: a name, a number, first, last or none")
    add(
        "--features", type=_names, action="extend", metavar="COLUMNS", help="use only these, as in a,b or 2-5"
    )
    add("--ignore", type=_names, action="extend", metavar="COLUMNS", help="leave out these columns")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names")
    add("--skip-rows", type=int, metavar="N", help="skip the first N rows")
    add("--separator", metavar="MARK", help="comma, semicolon, tab, space, pipe, none, or one character")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--encoding", metavar="NAME", help="the text encoding, such as cp1251")
    add("--sheet", metavar="NAME", help="the workbook's sheet, by name or number")
    add("--exact-labels", action=argparse.BooleanOptionalAction, help="whether Spam and spam are two classes")
    add("--zero-based", action=argparse.BooleanOptionalAction, help="whether LIBSVM indices count from 0")
    add = parser.add_argument_group("words and gaps", "Without these flags, they are refused.").add_argument
    add(
        "--one-hot",
        action="store_true",
        default=None,
        help="make a feature of 0 and 1 for each word in a column",
    )
    add(
        "--categorical",
        type=_names,
        action="extend",
        metavar="COLUMNS",
        help="do that for these columns, even if they hold numbers",
    )
    add("--drop-incomplete", action="store_true", default=None, help="drop the rows that have a gap")


def add_data_arguments(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """The data file or bundled set, and what to take from it."""
    parser.add_argument(
        "data",
        metavar="FILE",
        nargs=None if required else "?",
        help="a table, a workbook, ARFF, LIBSVM text, npz, a MAT-file, - for standard input, or one of "
        f"{', '.join(datasets.NAMES)}",
    )
    add_selection(parser)


def add_selection(parser: argparse.ArgumentParser) -> None:
    """What to take from the data."""
    group = parser.add_argument_group("classes and scaling")
    group.add_argument(
        "--classes", type=_names, action="extend", metavar="A,B", help="keep only these classes"
    )
    group.add_argument("--positive", metavar="CLASS", help="the class +1; every other class is -1")
    group.add_argument(
        "--standardize", "--standardise", action="store_true", help="give each feature mean 0 and variance 1"
    )
    add_file_arguments(parser)


def add_kernel_arguments(parser: argparse.ArgumentParser, default: str | None = "linear") -> None:
    """The kernel and its parameters, with scikit-learn's names and defaults."""
    add = parser.add_argument_group("kernel").add_argument
    add(
        "--kernel",
        type=str.lower,
        choices=[*KERNEL_FLAGS, *KERNEL_ALIASES],
        default=default,
        action=_Given,
        metavar="NAME",
        help="linear, polynomial (poly), gaussian (rbf), sigmoid, or spectrum for strings "
        f"(default: {default})",
    )
    add("--gamma", type=gamma, help="a number, auto for 1/m, or scale for 1/(m * variance) (default: scale)")
    add("--sigma", type=number, help="the Gaussian's width, in place of gamma = 1/(2 sigma^2)")
    add("--degree", type=int, help="the polynomial's degree (default: 3)")
    add("--coef0", type=number, help="the constant of the polynomial and the sigmoid (default: 0)")
    add("--length", type=int, help="the length of the spectrum kernel's substrings (default: 3)")


def add_penalty(parser: argparse.ArgumentParser) -> None:
    """--C."""
    parser.add_argument(
        "--C", "-C", "-c", type=number, default=DEFAULT_C, action=_Given,
        help="the price of slack; inf is the hard margin (default: 1)",
    )  # fmt: skip


def file_options(args: argparse.Namespace, labels: str) -> Options:
    """What the flags say about the file."""
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    given |= {"labels": labels, "text": bool(given["text"]) or getattr(args, "kernel", None) == "spectrum"}
    if (given["label"] or "").lower() == "none":
        if labels in ("classes", "numbers"):
            raise InvalidInputError("Labels are needed here, so --label cannot be none. Name their column.")
        given |= {"label": None, "labels": "none"}
    return Options(**{name: value for name, value in given.items() if value is not None})


def bundled(name: str, options: Options) -> Dataset | None:
    """The bundled set of this name. A file of the same name comes first."""
    if os.path.isfile(name) or name == "-":
        return None
    if canonical_name(name) not in datasets.NAMES:
        if name.replace("-", "_").isidentifier() and not os.path.exists(name):
            raise InvalidInputError(
                f"There is no such file as {name!a}, and no bundled data set: those are "
                f"{', '.join(datasets.NAMES)}."
            )
        return None
    if options != Options(
        labels=options.labels,
        features=options.features,
        ignore=options.ignore,
        by_position=options.by_position,
    ):
        raise InvalidInputError(
            f"{name!a} is a bundled set of numbers, so string kernels and the flags for reading files do not "
            "apply, except --features and --ignore."
        )
    data = chosen_features(datasets.load(name), options)
    assert data.labels is not None
    if options.labels == "classes" and data.labels.dtype.kind == "f":
        raise InvalidInputError(
            f"The labels of {name!a} are measurements. Fit a regression (--machine regression)."
        )
    if options.labels == "numbers" and not all(map(is_numeral, data.classes)):
        raise InvalidInputError(f"The labels of {name!a} are class names. For a regression, try diabetes.")
    labels = data.labels.astype(float) if options.labels == "numbers" else data.labels
    return replace(data, labels=None if options.labels == "none" else labels)


def load_data(args: argparse.Namespace, labels: str = "classes") -> Dataset:
    """The data that the flags describe, in its own units. `labels` is as in `read_data`."""
    options = file_options(args, labels)
    data = bundled(args.data, options) or read_with(args.data, options)
    if getattr(args, "classes", None) and labels == "numbers":
        raise InvalidInputError("A regression has no classes. Leave out --classes.")
    return data.select(classes=getattr(args, "classes", None))


def class_values(data: Dataset) -> Any:
    """The labels, as integers if they all are, so that class 10 follows class 9."""
    assert data.labels is not None
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,15}", name) for name in data.classes)
    return data.labels.astype(np.int64) if whole else data.labels


def standardize(args: argparse.Namespace, data: Dataset) -> tuple[Dataset, Standardizer | None]:
    """The data after --standardize, and the map that was applied."""
    if not args.standardize:
        return data, None
    if data.X.ndim != 2:
        raise InvalidInputError("Strings have no mean or variance. Leave out --standardize.")
    if is_sparse(data.X):
        require_dense(len(data), data.X.shape[1], "Centred, the sparse points", "Leave out --standardize.")
    standardizer = Standardizer.fit(data.X)
    return replace(data, X=standardizer.transform(data.X)), standardizer


def load_plane(args: argparse.Namespace) -> dict[str, Any]:
    """Two classes with two features, as `X`, `y`, `class_names` and `feature_names`."""
    data, _ = standardize(args, load_data(args))
    if data.X.shape[1] != 2:
        raise InvalidInputError(
            f"The picture is a plane, but the data has {data.X.shape[1]} features. "
            "Choose two, as in --features 1,2."
        )
    return {
        "X": data.X,
        "y": data.signed(args.positive),
        "class_names": data.sides(args.positive),
        "feature_names": data.feature_names or None,
    }


def resolved_gamma(gamma: float | str | None, X: Points) -> float:
    if isinstance(gamma, float | int):
        return gamma
    with np.errstate(over="ignore", invalid="ignore"):
        spread = 1.0 if gamma == "auto" else variance(X)
    if not math.isfinite(spread):
        raise InvalidInputError("The features' variance overflows float64. Add --standardize.")
    return 1 / (X.shape[1] * spread) if spread else 1.0


def make_kernel(args: argparse.Namespace, X: Points) -> kernels.Kernel:
    """The kernel that the flags describe. The default gamma depends on the points."""
    name = KERNEL_ALIASES.get(args.kernel, args.kernel)
    for flag in ("gamma", "sigma", "degree", "coef0", "length"):
        if was_given(args, flag) and flag not in KERNEL_FLAGS[name]:
            message = f"The {name} kernel has no --{flag}"
            if not was_given(args, "kernel") or flag == "sigma":
                takers = " or ".join(other for other, flags in KERNEL_FLAGS.items() if flag in flags)
                raise InvalidInputError(f"{message}. Leave it out, or use --kernel {takers}.")
            say(f"{message}, so it is not used.")
    if name == "linear":
        return kernels.Linear()
    if name == "spectrum":
        return kernels.Normalised(kernels.Spectrum(3 if args.length is None else args.length))
    if name == "gaussian" and args.sigma is not None:
        if args.gamma is not None:
            raise InvalidInputError(
                "--gamma and --sigma spell the same width: gamma = 1/(2 sigma^2). Give one."
            )
        return kernels.Gaussian(sigma=args.sigma)
    degree = 3 if args.degree is None else args.degree
    kernel = kernel_named(name, degree, resolved_gamma(args.gamma, X), args.coef0 or 0.0)
    assert kernel is not None
    return kernel
