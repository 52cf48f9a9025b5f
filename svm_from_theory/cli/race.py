"""`svm-from-theory race`: run several algorithms on one file, and write their table and their plot."""

import argparse
import csv
import io
from typing import Any

from svm_from_theory import algorithms
from svm_from_theory._report import headline_of, text_table
from svm_from_theory.algorithms.running import TOL, as_program, settings
from svm_from_theory.cli import machines, options
from svm_from_theory.cli.output import emit
from svm_from_theory.cli.reports import data_entries
from svm_from_theory.cli.saving import Saved, picture, require_outputs
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io.files.atomic import require_replaceable, write_text

_COLUMNS = ("method", "outcome", "steps", "passes", "seconds", "dual", "primal", "relative_gap")
# By default a method takes 1,000 steps, or fewer if its iterates would hold more multipliers than this.
_STEPS, _KEPT = 1_000, 10_000_000


def _value(text: str) -> Any:
    for read in (int, float, lambda word: {"true": True, "false": False}[word.lower()]):
        try:
            return read(text)
        except (ValueError, KeyError):
            continue
    return text


def _entrants(text: str) -> list[tuple[str, dict[str, Any]]]:
    """NAME or NAME:OPTION=VALUE:OPTION=VALUE, with commas between the methods."""
    found = []
    for item in text.split(","):
        name, *pairs = (part.strip() for part in item.split(":"))
        if not all("=" in pair for pair in pairs):
            raise argparse.ArgumentTypeError(f"write options as in barrier:mu=2, not {item!a}")
        given = (pair.split("=", 1) for pair in pairs)
        found.append((name.replace("-", "_"), {key.replace("-", "_"): _value(value) for key, value in given}))
    return found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_penalty(parser)
    add = parser.add_argument
    parser.set_defaults(scheme=None)
    add(
        "--methods",
        type=_entrants,
        action="extend",
        metavar="LIST",
        help=f"from {', '.join(algorithms.NAMES)}, as in smo,barrier:mu=2 (default: all that fit)",
    )
    add(
        "--steps", type=int, metavar="N", help="the most for each method (default: 1000; fewer on large data)"
    )
    add("--seconds", type=options.number, default=5.0, help="no step begins after this long (default: 5)")
    add("--tol", type=options.number, default=TOL, help="the relative gap that ends a run (default: 1e-9)")
    add("--table", metavar="FILE", help="write the table as CSV")
    add("--plot", metavar="PICTURE", help="draw the gaps in a .png, .svg or .pdf file")
    add("--against", choices=("steps", "passes", "seconds"), help="the plot's axis (default: passes)")
    add("--bounds", action="store_true", help="plot what each method's theorem bounds, and that bound")
    options.add_json(parser)
    options.add_kernel_arguments(parser)
    machines.add_arguments(parser.add_argument_group("the kind of machine"))
    options.add_data_arguments(parser)


def _check_flags(args: argparse.Namespace, machine: machines.Machine) -> None:
    machine.refuse_other_flags(args)
    for name, chosen in args.methods or ():
        settings(name, chosen)
    if args.plot is None and (args.against or args.bounds):
        raise InvalidInputError("--against and --bounds are for the picture. Add --plot race.png.")
    require_outputs(args, [args.data], "table")
    if args.table is not None:
        require_replaceable(args.table, ",".join(_COLUMNS), "a race's table")


def _row(run: algorithms.Run) -> dict[str, Any]:
    last, (low, high) = (run.iterates or (run.start,))[-1], run.bracket
    assert last is not None
    gap = algorithms.Iterate(0, last.alpha, None, 0.0, high, low).relative_gap
    values = run.name, run.outcome, last.step, last.passes, last.seconds, low, high, gap
    return dict(zip(_COLUMNS, values, strict=True))


def _write_table(args: argparse.Namespace, runs: list[algorithms.Run]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_COLUMNS, *(_row(run).values() for run in runs)])
    write_text(args.table, text.getvalue())


def _draw(args: argparse.Namespace, runs: list[algorithms.Run]) -> None:
    from svm_from_theory import plotting

    with picture(args.plot) as ax:
        plotting.plot_gaps(
            runs, ax, against=args.against or "passes", bound=args.bounds, best=not args.bounds
        )


def run(args: argparse.Namespace) -> int:
    machine = machines.choices()[args.machine]
    _check_flags(args, machine)
    raw = options.load_data(args, "optional" if machine.labels == "none" else machine.labels)
    data = options.standardize(args, raw)[0]
    problem = machine.problem(args, data)
    steps = max(min(_STEPS, _KEPT // as_program(problem).n), 50) if args.steps is None else args.steps
    entrants, left_out = [], {}
    for name, chosen in args.methods or [(name, {}) for name in algorithms.NAMES]:
        try:  # Every refusal comes before the first race is run.
            algorithms.run(problem, name, steps, tol=args.tol, **chosen)
            entrants.append((name, chosen))
        except InvalidInputError as error:
            left_out[name] = str(error)
            if args.methods or len(left_out) == len(algorithms.NAMES):
                raise
    if not args.json:
        print(headline_of(data), headline_of(problem), "", sep="\n", flush=True)
    runs = []
    for name, chosen in entrants:
        runs.append(algorithms.record(problem, name, steps, tol=args.tol, seconds=args.seconds, **chosen))

    written = Saved()
    written.write("table", args.table, _write_table, args, runs)
    written.write("plot", args.plot, _draw, args, runs)
    rows, formats = [_row(each) for each in runs], ("", "", ",", ",.0f", ".2g", ".8g", ".8g", ".1e")
    cells = [list(map(format, row.values(), formats)) for row in rows]
    low, high = max(row["dual"] for row in rows), min(row["primal"] for row in rows)
    lines = [text_table([[name.replace("_", " ") for name in _COLUMNS], *cells]), ""]
    lines.append(
        f"The optimum is between {low:.10g} and {high:.10g}. Each row has its best bounds of any step."
    )
    notes = [note for each in runs for note in each.notes]
    lines += notes + [f"Left out {name}: {why}" for name, why in left_out.items()]
    lines += written.lines
    report = {"data": data_entries(data) | {"standardized": args.standardize}, "machine": args.machine}
    report |= {
        "optimum": [low, high],
        "methods": rows,
        "notes": notes,
        "left_out": left_out,
        "saved": written,
    }
    emit(args, "\n".join(lines), report)
    return 2 if written.has_failed else 0
