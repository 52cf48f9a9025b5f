"""`svm-from-theory tune`: choose C and the kernel's parameters by cross-validation."""

import argparse
import math
import shlex
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from svm_from_theory._arrays import Points
from svm_from_theory.cli import options
from svm_from_theory.cli.output import emit, say
from svm_from_theory.cli.reports import data_entries
from svm_from_theory.cli.saving import Saved, picture, require_outputs
from svm_from_theory.datasets import Dataset
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io import Model, save
from svm_from_theory.kernels import Kernel, serial
from svm_from_theory.machines.search import SearchResult, grid_search
from svm_from_theory.solvers import solve
from svm_from_theory.solvers.fast.driver import CACHE_MB

_PARAMETERS = ("gamma", "sigma", "degree", "coef0", "length")
_DEFAULT_CS = [0.1, 1.0, 10.0, 100.0, 1000.0]
# What is varied when no flag says so. Gamma's values depend on the data.
_DEFAULT_VALUES = {"polynomial": {"degree": [1, 2, 3, 4, 5]}, "spectrum": {"length": [2, 3, 4, 5, 6]}}
# Features whose spreads differ by more than this factor get a hint to standardise.
_UNEVEN = 30


def _list_of(read: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    def values(text: str) -> list[Any]:
        return [read(item.strip()) for item in text.split(",")]

    return values


def _whole(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!a} is not a whole number") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "the grid", "Each list is written with commas, as in 0.1,1,10."
    ).add_argument
    add(
        "--kernel",
        type=str.lower,
        choices=[*options.KERNEL_FLAGS, *options.KERNEL_ALIASES],
        default="gaussian",
        metavar="NAME",
        help="linear, polynomial (poly), gaussian (rbf), sigmoid, or spectrum (default: gaussian)",
    )
    for flags, read, text in (
        (("--C", "-C", "-c"), options.number, "default: 0.1,1,10,100,1000"),
        (("--gamma",), options.gamma, "default: five powers of ten around scale; scale for the polynomial"),
        (("--sigma",), options.number, "the Gaussian's widths, in place of gamma"),
        (("--degree",), _whole, "of the polynomial (default: 1,2,3,4,5)"),
        (("--coef0",), options.number, "default: 0; write a negative list as --coef0=-1,0"),
        (("--length",), _whole, "of the spectrum kernel's substrings (default: 2,3,4,5,6)"),
    ):
        add(*flags, type=_list_of(read), action="extend", metavar="LIST", help=text)
    add = parser.add_argument
    add("--folds", type=_whole, default=5, metavar="N", help="the number of stratified folds (default: 5)")
    add("--seed", type=_whole, default=0, help="for shuffling the folds (default: 0)")
    add("--scheme", choices=("rest", "pairs"), default="rest", help="for many classes (default: rest)")
    add("--tol", type=options.number, default=1e-3, help="the largest violation by any pair (default: 1e-3)")
    add("--cache-mb", type=options.number, default=CACHE_MB, metavar="MB", help="memory for kernel rows")
    add("--plot", metavar="PICTURE", help="draw the heat map in a .png, .svg or .pdf file")
    add("--save", metavar="MODEL", help="train the best choice on all the points and write it, for predict")
    options.add_json(parser)
    options.add_data_arguments(parser)


def _grid(args: argparse.Namespace, X: Points) -> list[dict[str, Any]]:
    """The kernel flags of each row of the grid."""
    name = options.KERNEL_ALIASES.get(args.kernel, args.kernel)
    given = {flag: getattr(args, flag) for flag in _PARAMETERS if getattr(args, flag) is not None}
    if unused := [flag for flag in given if flag not in options.KERNEL_FLAGS[name]]:
        raise InvalidInputError(f"The {name} kernel has no --{unused[0]}. Leave it out, or change --kernel.")
    lists: dict[str, list[Any]] = {**_DEFAULT_VALUES.get(name, {}), **given}
    if name in ("gaussian", "sigmoid") and not {"gamma", "sigma"} & set(given):
        middle = round(math.log10(options.resolved_gamma("scale", X)))
        lists["gamma"] = [float(f"1e{middle + power}") for power in range(-2, 3)]
    return [dict(zip(lists, values, strict=True)) for values in product(*map(dict.fromkeys, lists.values()))]


def _kernel(args: argparse.Namespace, flags: dict[str, Any], X: Points) -> Kernel:
    return options.make_kernel(
        argparse.Namespace(kernel=args.kernel, **dict.fromkeys(_PARAMETERS) | flags), X
    )


def _save(args: argparse.Namespace, result: SearchResult, data: Dataset) -> None:
    solution = solve(result.problem, tol=args.tol, cache_mb=args.cache_mb)
    save(Model.of(solution, data, positive=args.positive, standardizer=result.standardizer), args.save)


def _draw(path: str, result: SearchResult) -> None:
    from svm_from_theory import plotting

    with picture(path) as ax:
        plotting.plot_search(result, ax)


def run(args: argparse.Namespace) -> int:
    require_outputs(args, [args.data])
    data = options.load_data(args)
    # Only the choice of gammas sees all the points in standard units. Each fold standardises by itself.
    X = options.standardize(args, data)[0].X
    grid = _grid(args, X)
    kernels = [_kernel(args, flags, X) for flags in grid]
    has_many = args.positive is None and len(data.classes) > 2
    y = options.class_values(data) if has_many else data.signed(args.positive)
    if not args.json:
        print(data, end="\n\n", flush=True)
    spreads = X.std(axis=0) if X.ndim == 2 else np.zeros(1)
    if spreads.max() > _UNEVEN * spreads[spreads > 1e-12 * spreads.max()].min(initial=np.inf):
        say(f"The features' spreads differ by a factor of more than {_UNEVEN}. Consider --standardize.")
    chosen = {
        name: getattr(args, name) for name in ("folds", "standardize", "scheme", "seed", "tol", "cache_mb")
    }
    result = grid_search(data.X, y, kernels, args.C or _DEFAULT_CS, **chosen)

    written = Saved()
    written.write("model", args.save, _save, args, result, data)
    written.write("plot", args.plot, _draw, args.plot, result)
    best = {"kernel": args.kernel, **grid[result.best[0]], "C": result.best_C}
    flags = [f"--{name} {_plain(value)}" for name, value in best.items()]
    flags += ["--standardize"] * args.standardize + ["--scheme pairs"] * (has_many and args.scheme == "pairs")
    flags += [] if args.positive is None else [f"--positive {shlex.quote(args.positive)}"]
    lines = [str(result), "", f"Flags for solve: {' '.join(flags)}"]
    emit(
        args,
        "\n".join([*lines, *written.lines]),
        {
            "data": data_entries(data) | {"standardized": args.standardize},
            "folds": args.folds,
            "seed": args.seed,
            "kernels": [serial.to_dict(kernel) for kernel in kernels],
            "Cs": result.Cs,
            "errors": result.errors,
            "standard_errors": result.standard_errors,
            "best": best | {"error": result.best_error},
            "failures": [
                {**grid[k], "C": result.Cs[c], "reason": why} for (k, c), why in result.failures.items()
            ],
            "notes": result.notes,
            "saved": written,
        },
    )
    return 2 if written.has_failed else 0


def _plain(value: Any) -> str:
    return str(value).removesuffix(".0")
