"""How fast algorithms close in on the optimum, beside what their theorems promise."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svm_from_theory._arrays import EPS, Vector, as_choice
from svm_from_theory.algorithms import Guarantee, Run, guarantee
from svm_from_theory.algorithms.program import QP
from svm_from_theory.algorithms.recording import optimum_of
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.plotting import canvas
from svm_from_theory.plotting.curves import curve
from svm_from_theory.plotting.styles import Look

_ACROSS = {"steps": "step", "passes": "passes over the data", "seconds": "seconds"}
_UP = {
    "gap": "duality gap",
    "primal": "primal $-$ optimum",
    "least primal": "least primal so far $-$ optimum",
    "dual": "optimum $-$ dual",
    "movement": "movement in one step",
}
# More curves than this are named in a legend.
_NAMED_IN_PLACE = 4


def plot_gaps(
    runs: Run | Iterable[Run],
    ax: Axes | None = None,
    *,
    against: str = "steps",
    measure: str | None = None,
    bound: bool | Guarantee = False,
    best: bool = False,
    log_x: bool = True,
) -> Axes:
    """Draw the progress of runs from `algorithms.record` and `algorithms.follow`.

    `against` is "steps", "passes" or "seconds". `measure` is "gap", or the distance of the "primal" or the
    "dual" from the optimum. With `best`, each step shows the best bounds so far.

    `bound=True` adds each method's own theorem, and one `algorithms.guarantee` serves for all the runs.
    Each curve then shows what its theorem is about, unless `measure` says otherwise.
    """
    runs, look = as_runs(runs), Look.current()
    across = as_choice(against, "against", _ACROSS).replace("steps", "step")
    shared = bound if isinstance(bound, Guarantee) else None
    own = [
        guarantee(r.problem, r.method, **r.options) if bound is True and r.method else shared for r in runs
    ]
    theorems = [theorem or next(filter(None, own), None) for theorem in own]
    if bound and not any(theorems):
        raise InvalidInputError(
            "Your own run has no theorem. Pass bound=algorithms.guarantee(problem, NAME)."
        )
    if measure is not None:
        as_choice(measure, "measure", ("gap", "primal", "dual"))
    quantities = [measure or (theorem.quantity if theorem else "gap") for theorem in theorems]
    for run in runs:
        if measure == "dual" and not run.has_own_alpha:
            raise InvalidInputError(f"The run {run.name!a} has no dual. Give follow(..., alpha=[...]).")
        if np.isnan(run.values(across)).any():
            raise InvalidInputError(
                f"The run {run.name!a} has no {against}. Give follow(..., {against}=[...])."
            )

    ax = canvas.axes_or_new(ax)
    ax.set(xscale="log" if log_x else "linear", yscale="log", xlabel=_ACROSS[against])
    ax.set_ylabel(_UP[quantities[0]] if len(set(quantities)) == 1 else "what each theorem bounds")
    crowded, entries = len(runs) + len({id(theorem) for theorem in own if theorem}) > _NAMED_IN_PLACE, []

    def draw(x: Vector, values: Vector, text: str, part: str, **manner: Any) -> None:
        shown = np.isfinite(values) & (values > 0) & (x > 0)
        if not shown.any():
            canvas.remark(ax, f"{text}: nothing finite and positive to show")
            return
        if shown.sum() < 3:
            manner |= {"marker": "o", "markersize": 0.6 * look.marker}
        if crowded:
            entries.append((canvas.line(ax, np.column_stack([x, values])[shown], part, **manner), text))
        else:
            curve(ax, x[shown], values[shown], text, part, **manner)

    for index, (run, theorem, quantity) in enumerate(zip(runs, theorems, quantities, strict=True)):
        values = theorem.errors(run) if theorem and not measure else _measured(run, quantity, best)
        values = np.minimum.accumulate(values) if best else values
        values = np.maximum(values, EPS * abs(run.bracket[0])) if run.iterates else values
        text = canvas.plain(run.name) + " (diverged)" * (run.outcome == "diverged")
        draw(run.values(across), values, text, f"runs.{index}", **look.curve(index))
    longest = max(runs, key=lambda run: len(run.iterates))
    for index, (run, theorem) in enumerate(zip(runs, own, strict=True)):
        if theorem and run.iterates and (shared is None or run is longest):
            text = "bound" if len(runs) == 1 or shared else f"bound: {canvas.plain(run.name)}"
            text += " on average" * theorem.on_average + f"\n({theorem.caveat})" * bool(theorem.caveat)
            if measure and measure != theorem.quantity:
                text += f"\non {_UP[theorem.quantity]}"
            colour = look.muted if shared else look.strong(index)
            values = theorem.curve(np.arange(1, len(run.iterates) + 1))
            draw(run.values(across), values, text, f"bounds.{index}", weight=0.45, color=colour)
    if entries:
        canvas.key(ax, entries, fontsize="small", labelspacing=0.45, handlelength=2.4)
    ax.margins(x=0.04, y=0.08 if crowded else 0.16)
    return ax


def _measured(run: Run, quantity: str, best: bool) -> Vector:
    primal, dual = run.values("primal"), run.values("dual")
    if best:
        primal, dual = np.minimum.accumulate(primal), np.maximum.accumulate(dual)
    if quantity == "gap":
        return primal - dual
    optimum = optimum_of(QP(run.problem))
    return primal - optimum.dual if quantity == "primal" else optimum.primal - dual


def as_runs(runs: Any) -> list[Run]:
    """One Run or several."""
    found = list(runs) if isinstance(runs, Iterable) else [runs]
    if not found or not all(isinstance(run, Run) for run in found):
        raise InvalidInputError(
            "Runs are needed. Make each with algorithms.record(problem, NAME), or from your own iterates "
            "with algorithms.follow(problem, w=[...])."
        )
    return found
