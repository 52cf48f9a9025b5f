"""`svm-from-theory check`: is another solver's answer optimal, and if not, why not?"""

import argparse
import os
from dataclasses import replace
from typing import Any

from svm_from_theory._report import headline_of, rows_of, text_table
from svm_from_theory.cli import options
from svm_from_theory.cli.machines import add_bias_kind
from svm_from_theory.cli.output import emit
from svm_from_theory.cli.saving import Saved, picture, require_picture
from svm_from_theory.crosscheck import CheckReport, check, check_model
from svm_from_theory.crosscheck.models.libsvm import LibsvmModel
from svm_from_theory.datasets import Dataset
from svm_from_theory.datasets.names import listing
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.answers.parts import FileAnswer
from svm_from_theory.io.answers.reading import FileValues, read_answer
from svm_from_theory.kernels import Linear
from svm_from_theory.kernels.names import BY_NAME
from svm_from_theory.problem import Problem

# The report, the data, the names of the classes −1 and +1, and rows that say how the answer was read.
_Checked = tuple[CheckReport, Dataset, tuple[str, str] | None, list[tuple[str, str]]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data_arguments(parser)
    add = parser.add_argument
    add(
        "answer",
        metavar="ANSWER",
        help="alpha, bias or w as JSON, CSV, xlsx, npy, npz or .mat; or a LIBSVM model file",
    )
    options.add_penalty(parser)
    add("--bias", type=options.number, help="the bias, if the file does not hold it")
    add_bias_kind(parser, "--bias-kind")
    add("--tol", type=options.number, help="the largest violation by any pair (default: 2e-3; a model: 1e-3)")
    add("--decimals", type=int, metavar="N", help="the decimals it was rounded to (default: read from it)")
    add("--nu", type=options.number, help="a LIBSVM model's nu (default: read from its coefficients)")
    add("--epsilon", type=options.number, help="a LIBSVM regression's epsilon (default: read likewise)")
    add(
        "--class-weight",
        type=_class_weights,
        metavar="A=W,B=W",
        help="a LIBSVM model's -wi (default: likewise)",
    )
    add("--plot", metavar="PICTURE", help="draw the answer over the optimum in a .png, .svg or .pdf file")
    options.add_json(parser)
    options.add_kernel_arguments(parser)


def _refuse(args: argparse.Namespace, flags: tuple[str, ...], why: str) -> None:
    for flag in flags:
        if options.was_given(args, flag):
            raise InvalidInputError(f"{why} Leave out --{flag.replace('_', '-')}.")


def _class_weights(text: str) -> dict[str, float]:
    pairs = [pair.rpartition("=") for pair in text.split(",")]
    if not all(name for name, _, _ in pairs):
        raise argparse.ArgumentTypeError(f"{text!a} is not a list such as 1=3,-1=0.5")
    return {name.strip(): options.number(weight) for name, _, weight in pairs}


def _standardized(args: argparse.Namespace, data: Dataset, ddof: int) -> Dataset:
    """The data after --standardize. R and MATLAB divide the variance by N − 1, which is `ddof` = 1."""
    data, standardizer = options.standardize(args, data)
    if standardizer is None or not ddof:
        return data
    note = "standardised as in R and MATLAB, dividing by N - 1"
    return replace(data, X=data.X * (1 - 1 / len(data)) ** 0.5, notes=(*data.notes, note))


def _check_model(args: argparse.Namespace, model: LibsvmModel) -> _Checked:
    own = ("gamma", "sigma", "degree", "coef0", "length", "positive", "bias", "bias_kind", "decimals")
    _refuse(args, ("kernel", *own), "A LIBSVM model holds its own kernel, classes and bias.")
    labels = "classes" if model.labels else "optional" if model.svm_type == "one_class" else "numbers"
    given = {name: getattr(args, name) for name in ("tol", "nu", "epsilon", "class_weight")}
    given["C"] = args.C if options.was_given(args, "C") else None
    raw = options.load_data(_keeping_serials(args) if model.kernel is None else args, labels)
    data = _standardized(args, raw, ddof=0)
    if args.standardize and model.kernel is not None and data.X.ndim == 2:
        # The file does not say who wrote it, but its support vectors are among the points of one scaling.
        candidates = [data, _standardized(args, raw, ddof=1)]
        data = min(candidates, key=lambda scaled: model.nearest(scaled.X)[0].sum())
    report = check_model(model, data.X, data.labels, **given)
    kernel = model.kernel or "precomputed kernel"
    return report, data, None, [("answer", f"a LIBSVM {model.svm_type} model, {kernel!r}")]


def _keeping_serials(args: argparse.Namespace) -> argparse.Namespace:
    """In LIBSVM's text, a precomputed kernel's rows start with 0:serial."""
    return argparse.Namespace(**vars(args) | {"zero_based": True})


def _as_trained(args: argparse.Namespace, found: FileValues) -> tuple[argparse.Namespace, Dataset, list[str]]:
    """The flags, filled in from the file where none was typed; the points as it saw them; what it gave."""
    training, data = found.training, options.load_data(args)
    kernel = training.flags.get("kernel")
    if options.was_given(args, "kernel") or kernel is None:
        kernel = BY_NAME[args.kernel].name if args.kernel in BY_NAME else args.kernel
    stated = dict(training.flags)
    if stated.get("kernel", kernel) != kernel:
        stated = {name: value for name, value in stated.items() if name == "C"}
    if training.scaling is None:
        data = _standardized(args, data, found.library.ddof)
    else:
        data = replace(data, X=training.scaling.transform(data.X))
    notes = ["the features' scaling"] * (training.scaling is not None)
    if kernel == "linear" and (training.kernel_scale or 1) != 1:
        data = replace(data, X=data.X / training.kernel_scale)
        notes.append(f"the points divided by KernelScale = {training.kernel_scale:g}")
    elif kernel in ("gaussian", "polynomial") and training.kernel_scale:
        stated["gamma"] = training.kernel_scale**-2
    if args.sigma is not None:
        stated.pop("gamma", None)
    stated = {name: value for name, value in stated.items() if not options.was_given(args, name)}
    given = {*getattr(args, "given", ()), *stated}
    return argparse.Namespace(**vars(args) | stated | {"given": given}), data, [*stated, *notes]


def _check_numbers(args: argparse.Namespace, found: FileValues) -> _Checked:
    _refuse(args, ("nu", "epsilon", "class_weight"), "Plain numbers are checked as a classifier with C.")
    args, data, stated = _as_trained(args, found)
    y, classes, kernel = (
        data.signed(args.positive),
        data.sides(args.positive),
        options.make_kernel(args, data.X),
    )
    answer = found.for_points(y, data.X.shape[1] if isinstance(kernel, Linear) else 0)
    parts: dict[str, Any] = dict(answer.parts)
    notes = []
    if answer.swapped:
        y, classes = -y, (classes[1], classes[0])
        notes.append(
            f"The signs of the coefficients show that this f is positive for class {classes[1]}, so that "
            "class is +1 here. LIBSVM and e1071 choose the first label that they meet."
        )
    problem = Problem(data.X, y, kernel, args.C, args.bias_kind or "free")
    if args.bias is not None:
        if "bias" in parts:
            raise InvalidInputError("The file already holds a bias. Leave out --bias.")
        parts["bias"] = args.bias
    if "alpha" in parts and "w" in parts and not problem.is_linear:
        del parts["w"]
        notes.append("With this kernel w has no coordinates, so the file's w was not checked.")

    report = check(problem, **parts, tol=args.tol, decimals=args.decimals)
    if report.verdict == "optimal":
        report = _limited_to(parts, answer, report)
    elif report.verdict == "not_optimal":
        if defaults := [f"--{flag}" for flag in ("C", "kernel") if not options.was_given(args, flag)]:
            notes.append(
                f"The problem above has the default for {' and '.join(defaults)}. If you solved another one, "
                "give that too."
            )
        if found.library.advice:  # A library that fails here has most likely solved another problem.
            notes.append(found.library.advice)
            report = replace(report, suspects=())
    rows = [
        ("positive class", f"{classes[1]} (+1), against {classes[0]} (-1)"),
        ("problem", headline_of(problem).removeprefix("Problem: ")),
        *[("from the answer", ", ".join(stated))] * bool(stated),
        ("answer", "; ".join([f"{found.library.name}'s names"] * bool(found.library.name) + [*answer.notes])),
    ]
    return replace(report, notes=(*report.notes, *notes)), data, classes, rows


def _limited_to(parts: dict[str, Any], answer: FileAnswer, report: CheckReport) -> CheckReport:
    """A verdict on part of an answer must not read as a verdict on all of it."""
    doubts = [f"{listing(names)} may be {part}" for part, names in answer.unread.items() if part not in parts]
    if doubts:
        reason = (
            f"only part of the file was checked: {'; '.join(doubts)}. Name the values alpha, bias and w, or "
            f"remove those that are no part of the answer. Of the rest, {report.reason}"
        )
        return replace(report, verdict="undecidable", reason=reason)
    if "bias" in parts and len(parts) > 1:
        return report
    missing = "alpha or w" if "bias" in parts else "bias"
    return replace(
        report, reason=f"{report.reason} No {missing} was given, so this is not a whole classifier."
    )


def _draw(args: argparse.Namespace, report: CheckReport, data: Dataset, classes: Any) -> None:
    from svm_from_theory import plotting

    with picture(args.plot) as ax:
        plotting.plot_check(report, ax, class_names=classes, feature_names=data.feature_names)


def run(args: argparse.Namespace) -> int:
    if args.data == args.answer == "-":
        raise InvalidInputError("Only one of the two files can be standard input. Give the other's path.")
    if args.plot is not None:
        require_picture(args.plot)
        if os.path.realpath(args.plot) in map(os.path.realpath, (args.data, args.answer)):
            raise InvalidInputError("--plot needs a file of its own, or an input would be lost.")

    found = read_answer(args.answer)
    report, data, classes, rows = (
        _check_model(args, found) if isinstance(found, LibsvmModel) else _check_numbers(args, found)
    )
    text = [headline_of(data), text_table([*rows_of(data), *rows], "  "), "", str(report)]
    written = Saved()
    written.write("plot", args.plot, _draw, args, report, data, classes)
    text += ["", *written.lines] if written else []
    emit(args, "\n".join(text), report.to_dict() | {"read": dict(rows), "plot": written.get("plot")})
    return 2 if written.has_failed else int(not report)
