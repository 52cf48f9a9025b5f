"""The SVM's relatives as choices of `solve --machine`."""

import argparse
from collections.abc import Callable
from typing import Any

from svm_from_theory import machines
from svm_from_theory.cli.options import Machine, number


def add_arguments(group: Any) -> None:
    group.add_argument(
        "--nu",
        type=number,
        help="for nu and one-class: at most this share of the points are margin errors or outliers, and at "
        "least this share are support vectors (default: 0.5)",
    )
    group.add_argument("--epsilon", type=number, help="for regression: the tube's half-width (default: 0.1)")


def _given(args: argparse.Namespace, name: str) -> dict[str, float]:
    """The flag as a keyword, or nothing, which leaves the problem's own default."""
    return {} if getattr(args, name) is None else {name: getattr(args, name)}


def _plot(name: str) -> Callable[..., Any]:
    def draw(solution: Any, ax: Any, **names: Any) -> Any:
        from svm_from_theory import plotting

        return getattr(plotting, name)(solution, ax, **names)

    return draw


MACHINES = {
    "two-norm": Machine(
        "the soft margin with squared slacks",
        "classes",
        lambda args, X, y, kernel: machines.TwoNormProblem(X, y, kernel, args.C),
        ("C",),
        _plot("plot_two_norm"),
    ),
    "nu": Machine(
        "the classifier with --nu in place of --C",
        "classes",
        lambda args, X, y, kernel: machines.NuProblem(X, y, kernel, **_given(args, "nu")),
        ("nu",),
        _plot("plot_nu"),
    ),
    "lp": Machine(
        "the sparse linear-programming classifier",
        "classes",
        lambda args, X, y, kernel: machines.LPProblem(X, y, kernel, args.C),
        ("C",),
        _plot("plot_lp"),
    ),
    "regression": Machine(
        "epsilon-insensitive regression",
        "numbers",
        lambda args, X, y, kernel: machines.RegressionProblem(
            X, y, kernel, args.C, **_given(args, "epsilon")
        ),
        ("C", "epsilon"),
        _plot("plot_regression"),
    ),
    "one-class": Machine(
        "a contour around unlabelled points (use --kernel gaussian)",
        "none",
        lambda args, X, y, kernel: machines.OneClassProblem(X, kernel, **_given(args, "nu")),
        ("nu",),
        _plot("plot_one_class"),
    ),
}
