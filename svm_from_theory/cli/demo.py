"""`svm-from-theory demo`: `solve` on two iris species that overlap."""

import argparse

from svm_from_theory.cli import options, solve

COMMAND = "iris --classes versicolor,virginica --features petal_length,petal_width --C 10 --method all"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plot", metavar="PICTURE", default="demo.png", help="a .png, .svg or .pdf file (default: demo.png)"
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    parser = argparse.ArgumentParser()
    solve.add_arguments(parser)
    expanded = parser.parse_args(COMMAND.split())
    expanded.plot, expanded.json = args.plot, args.json
    if not args.json:
        print("Two iris species overlap, so no line separates them, and the margin must be soft. This runs")
        print(f"  svm-from-theory solve {COMMAND} --plot {args.plot}\n")
    return solve.run(expanded)
