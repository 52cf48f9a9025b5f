"""`svm-from-theory solve`: train on a file, prove the answer, and save or draw it."""

import argparse
import os
from dataclasses import replace
from typing import Any

from svm_from_theory._report import headline_of, rows_of, text_table
from svm_from_theory.algorithms import NAMES
from svm_from_theory.cli import machines as relatives
from svm_from_theory.cli import options
from svm_from_theory.cli.comparison import compare_methods
from svm_from_theory.cli.machines import Machine
from svm_from_theory.cli.output import emit
from svm_from_theory.cli.reports import data_entries, quality, solution_entries, words_table
from svm_from_theory.cli.saving import Saved, picture, require_outputs
from svm_from_theory.datasets import Dataset
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io import Model, Vocabulary, save
from svm_from_theory.io.tables.sentences import are_sentences
from svm_from_theory.kernels import serial
from svm_from_theory.kkt import certify
from svm_from_theory.problem import Problem
from svm_from_theory.problem.multiclass import MulticlassProblem
from svm_from_theory.solvers import solve
from svm_from_theory.solvers.smo import RULES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_penalty(parser)
    add = parser.add_argument
    add(
        "--method",
        choices=tuple(dict.fromkeys((*Problem.methods, "linear", *NAMES, "all"))),
        metavar="NAME",
        default="auto",
        help="one of %(choices)s; all compares primal, dual, SMO and scikit-learn (default: auto)",
    )
    add("--tol", type=options.number, help="the largest violation by any pair (default: 1e-6 or less)")
    add("--rule", choices=RULES, help="how --method smo chooses each pair")
    add("--cache-mb", type=options.number, metavar="MB", help="the fast solver's memory for kernel rows")
    add("--save", metavar="MODEL", help="write the model as JSON, for predict")
    add("--plot", metavar="PICTURE", help="draw the answer in a .png, .svg or .pdf file")
    options.add_json(parser)
    options.add_kernel_arguments(parser)
    group = parser.add_argument_group("the kind of machine")
    group.add_argument(
        "--scheme",
        choices=("rest", "pairs"),
        help="for many classes: each against the rest (default), or one against one",
    )
    relatives.add_arguments(group)
    add = parser.add_argument_group("text").add_argument
    add("--text", action="store_true", help="the points are sentences, to be weighted by tf-idf (inferred)")
    add("--ngrams", type=int, metavar="N", help="count runs of up to N words (default: 2)")
    options.add_data_arguments(parser)


def _check_flags(args: argparse.Namespace, machine: Machine) -> None:
    """Refuse now whatever would fail after the solve, or be ignored."""
    machine.refuse_other_flags(args)
    if args.rule and args.method not in ("smo", "all"):
        raise InvalidInputError("--rule is for the readable SMO. Add --method smo.")
    if args.cache_mb is not None and args.method not in ("auto", "fast"):
        raise InvalidInputError("--cache-mb is for the fast solver. Use --method fast, or leave it out.")
    if args.method == "all" and (machine.kind is not Problem or args.bias not in (None, "free")):
        raise InvalidInputError(
            "--method all compares two-class machines (svc) with a free bias only. Choose one method."
        )
    if args.plot is not None and machine.kind is not Problem and machine.plot is None:
        raise InvalidInputError(f"--machine {args.machine} has no picture. Leave out --plot.")
    require_outputs(args, [args.data] if os.path.exists(args.data) else [])


def _load(args: argparse.Namespace, labels: str) -> tuple[Dataset, Vocabulary | None]:
    """The data, and its vocabulary if it is text. A table of sentences needs no flag to say so."""
    is_text = args.text or args.ngrams is not None
    if is_text and args.kernel == "spectrum":
        raise InvalidInputError("--text and --ngrams count words, and --kernel spectrum letters. Choose one.")
    as_text = argparse.Namespace(**vars(args) | {"text": True})
    try:
        data = options.load_data(as_text if is_text else args, labels)
    except InvalidInputError as error:
        if is_text or args.kernel == "spectrum" or not os.path.isfile(args.data):
            raise
        try:
            data = options.load_data(as_text, labels)
        except InvalidInputError:
            raise error from None
        if not (is_text := are_sentences(data.X)):
            raise
    return data, Vocabulary.fit(data.X, 2 if args.ngrams is None else args.ngrams) if is_text else None


def _problem(args: argparse.Namespace, machine: Machine, data: Dataset) -> Any:
    if machine.kind is Problem and args.positive is None and len(data.classes) > 2:
        if args.method in ("all", "exact"):
            data.sides()  # These need two classes, and the error says how to choose them.
        kernel = options.make_kernel(args, data.X)
        return MulticlassProblem(
            data.X, options.class_values(data), kernel, scheme=args.scheme or "rest", **machine.given(args)
        )
    return machine.problem(args, data)


def _draw(args: argparse.Namespace, machine: Machine, solution: Any, data: Dataset, model: Model) -> None:
    from svm_from_theory import plotting

    names = data.feature_names if data.X.ndim == 2 else None
    if names and args.standardize:
        names = tuple(f"{name}, standardised" for name in names)
    is_space = machine.labels == "classes" and model.has_one_machine and data.X.shape[1:] == (3,)
    with picture(args.plot, "3d" if is_space else None) as ax:
        if machine.plot is not None:
            extra: dict[str, Any] = {
                "classes": {"class_names": model.classes},
                "numbers": {"target_name": data.label_name},
            }
            machine.plot(solution, ax, feature_names=names, **extra.get(machine.labels, {}))
        elif model.has_one_machine:
            plotting.plot_solution(solution, ax, class_names=model.classes, feature_names=names)
        else:
            plotting.plot_classes(solution, data.X, solution.problem.y, ax, feature_names=names)


def run(args: argparse.Namespace) -> int:
    machine = relatives.choices()[args.machine]
    _check_flags(args, machine)
    raw, vocabulary = _load(args, "optional" if machine.labels == "none" else machine.labels)
    data, standardizer = options.standardize(args, raw)
    points = replace(data, X=vocabulary.transform(data.X), feature_names=None) if vocabulary else data
    problem = _problem(args, machine, points)
    has_sides = machine.labels == "classes" and not isinstance(problem, MulticlassProblem)
    sides = data.sides(args.positive) if has_sides else None
    if not args.json:  # What was inferred shows before a long solve, and before a "no".
        rows = [
            *rows_of(data),
            *([("positive class", f"{sides[1]} (+1), against {sides[0]} (-1)")] if sides else []),
        ]
        if vocabulary:
            rows.append(("vocabulary", headline_of(vocabulary).partition(": ")[2]))
        if standardizer:
            rows.append(("standardised", "yes; w, the margin and gamma are in standard units"))
        print(headline_of(data), text_table(rows, "  "), "", headline_of(problem), "", sep="\n", flush=True)

    chosen = {"rule": args.rule, "cache_mb": args.cache_mb}
    chosen = {name: value for name, value in chosen.items() if value is not None}
    comparison = compare_methods(problem, args.tol, chosen) if args.method == "all" else None
    solution = comparison.solution if comparison else solve(problem, args.method, args.tol, **chosen)
    certificate = certify(solution)
    model = Model.of(solution, data, positive=args.positive, standardizer=standardizer, vocabulary=vocabulary)
    fit_text, fit = quality(model, raw, model.predict(raw.X))
    written = Saved()
    written.write("model", args.save, save, model, args.save)
    written.write("plot", args.plot, _draw, args, machine, solution, points, model)
    words = model.weightiest_words() if vocabulary and problem.is_linear else None

    ending = [f"On the training data: {fit_text}", *written.lines]
    parts = [
        comparison,
        solution,
        f"Certificate: {certificate}",
        words and words_table(words),
        "\n".join(ending),
    ]
    emit(
        args,
        "\n\n".join(str(part) for part in parts if part is not None),
        {
            "verdict": certificate.verdict,
            "data": data_entries(data)
            | {"positive_class": sides and sides[1], "standardized": args.standardize},
            "machine": args.machine,
            "kernel": serial.to_dict(problem.kernel),
            **{
                flag: getattr(problem, flag)
                for flag in machine.flags
                if hasattr(problem, flag) and flag != "bias"
            },
            "bias_kind": getattr(problem, "bias", "free"),
            **solution_entries(solution),
            "certificate": certificate,
            "training": fit,
            **({"weightiest_words": words} if words else {}),
            **({"methods": comparison.rows} if comparison else {}),
            "saved": written,
        },
    )
    return 2 if written.has_failed else int(certificate.verdict == "not_optimal")
