"""A whole run as data: one of ours, or the iterates of anyone's own code."""

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector, as_floats, as_number
from svm_from_theory._limits import require_dense
from svm_from_theory._report import Report, Rows
from svm_from_theory.algorithms.iterate import Iterate, bracket
from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.algorithms.running import TOL, as_program, iterates_of, run
from svm_from_theory.errors import InvalidInputError, NotConvergedError

# Multipliers that must move by more than this share of the largest were not feasible.
_INFEASIBLE = 1e-7
# Past this, a square overflows.
_HUGE = 1e150


@dataclass(frozen=True, eq=False, repr=False)
class Run(Report):
    """The `iterates` of one method on one `problem`, under the `name` that plots show.

    `method` and `options` are None and empty for a run that is not ours, and so is `start`.
    `outcome` is "converged", "unfinished", "diverged", or "stalled" if it could not move or its second half
    improved neither bound.
    """

    problem: Any
    name: str
    iterates: tuple[Iterate, ...]
    outcome: str
    notes: tuple[str, ...] = ()
    start: Iterate | None = None
    method: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    has_own_alpha: bool = True

    def values(self, name: str) -> Any:
        """One attribute or detail of every iterate, such as "gap", "w" or "t", as an array."""
        first = self.iterates[0] if self.iterates else None
        if first is not None and not hasattr(first, name) and name not in first.details:
            known = ", ".join(["primal", "dual", "gap", "alpha", "w", "bias", "passes", *first.details])
            raise InvalidInputError(f"These iterates have no {name!a}. They have {known}.")
        return np.array(
            [each.details[name] if name in each.details else getattr(each, name) for each in self.iterates]
        )

    @property
    def bracket(self) -> tuple[float, float]:
        """The best lower and upper bounds on the optimum that any step gave."""
        return float(self.values("dual").max(initial=-math.inf)), float(
            self.values("primal").min(initial=math.inf)
        )

    def _headline(self) -> str:
        return (
            f"{self.name}: {self.outcome} after {len(self.iterates):,} step{'s' * (len(self.iterates) != 1)}"
        )

    def _rows(self) -> Rows:
        low, high = self.bracket
        rows = [("optimum", f"between {low:.9g} and {high:.9g}"), ("gap", f"{max(high - low, 0):.2g}")]
        return [*rows, *(("note", note) for note in self.notes)]


def record(
    problem: Any,
    name: str,
    steps: int = 1000,
    *,
    tol: float = TOL,
    seconds: float | None = None,
    **options: Any,
) -> Run:
    """`run`, kept whole. It also stops after `seconds`, and a run that diverges is returned, marked as such.

    >>> from svm_from_theory import Problem
    >>> record(Problem([[-1], [1]], [-1, 1]), "projected_gradient", step_size=5).outcome
    'stalled'
    """
    deadline = time.perf_counter() + (math.inf if seconds is None else as_number(seconds, "seconds", above=0))
    coming, kept, failure = run(problem, name, steps, tol=tol, with_start=True, **options), [], None
    start = next(coming)
    try:
        for iterate in coming:
            kept.append(iterate)
            require_dense(
                len(kept), len(start.alpha), "The iterates", "Take fewer steps, or loop over run()."
            )
            if time.perf_counter() > deadline:
                break
    except NotConvergedError as error:
        failure = str(error)
    kept = kept if kept or failure else [start]
    label = title(name) + "".join(f", {key}={_short(value)}" for key, value in options.items())
    outcome = "diverged" if failure else outcome_of(kept, tol)
    if outcome == "unfinished" and kept[-1].step < steps and time.perf_counter() <= deadline:
        outcome = "stalled"
    return Run(problem, label, tuple(kept), outcome, (failure,) if failure else (), start, name, options)


def title(name: str) -> str:
    """A method's name as a book prints it."""
    proper = {
        "pegasos": "Pegasos",
        "newton": "Newton",
        "frank_wolfe": "Frank-Wolfe",
        "smo": "SMO",
        "admm": "ADMM",
    }
    return proper.get(name, name.replace("_", " "))


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def outcome_of(iterates: list[Iterate], tol: float) -> str:
    """How a run that did not blow up has ended."""
    if iterates[-1].relative_gap <= max(tol, TOL):
        return "converged"
    half = len(iterates) // 2
    if half < 10:
        return "unfinished"
    gains = [
        max(sign * getattr(each, side) for each in iterates[half:])
        > max(sign * getattr(each, side) for each in iterates[:half])
        for side, sign in (("dual", 1), ("primal", -1))
    ]
    return "unfinished" if any(gains) else "stalled"


def optimum_of(program: QP) -> Iterate:
    """The tightest bracket that the interior-point method reaches."""
    iterates = iterates_of(program, "interior_point", {})
    best = next(iterates)
    for iterate in iterates:
        best = min(iterate, best, key=lambda each: each.gap)
        if best.relative_gap <= 1e-13 or iterate.step >= min(best.step + 10, 200):
            break
    return best


def follow(
    problem: Any,
    *,
    alpha: Iterable[Any] | None = None,
    w: Iterable[Any] | None = None,
    bias: Iterable[float] | None = None,
    passes: Iterable[float] | None = None,
    seconds: Iterable[float] | None = None,
    name: str = "mine",
) -> Run:
    """Bracket the iterates of your own code. Each argument has an entry for each step, after the start.

    Give `alpha`, `w` or both. Without `bias`, each w gets its best one. Without `alpha`, the lower bound is
    the optimum itself, so the gap is your distance from it. Multipliers that are not feasible prove nothing:
    the nearest feasible ones stand in, and a note says so. `passes` and `seconds` are running totals.

    >>> from svm_from_theory import Problem
    >>> follow(Problem([[-1], [1]], [-1, 1], C=1), w=[[0], [0.5], [1]]).values("gap").round(9).tolist()
    [1.5, 0.625, 0.0]
    """
    program = as_program(problem)
    if alpha is None and w is None:
        raise InvalidInputError(
            "There are no iterates. Give alpha=[...], w=[...] or both, with a row per step."
        )
    if w is not None and not problem.is_linear:
        raise InvalidInputError(f"With {problem.kernel!r}, w has no coordinates. Give alpha instead.")
    widths = {"alpha": program.n, "w": 0 if w is None else problem.X.shape[1]}
    given = {"alpha": alpha, "w": w, "bias": bias, "passes": passes, "seconds": seconds}
    rows = {
        key: _rows(values, key, widths.get(key, 1)) for key, values in given.items() if values is not None
    }
    if len({len(values) for values in rows.values()}) > 1:
        counts = ", ".join(f"{key} has {len(values)}" for key, values in rows.items())
        raise InvalidInputError(f"Each argument needs one entry for each step, but {counts}.")
    _require_fitting_bias(program, rows)
    known = None if alpha is not None else optimum_of(program).alpha
    program = QP(problem, centred=bias is None)  # The caller's bias is for the points as they are.

    table, iterates, notes = np.hstack(list(rows.values())), [], []
    sound = int(np.argmin([*np.all(np.abs(table) < _HUGE, axis=1), False]))
    for k in range(sound):
        work = {key: float(rows[key][k, 0]) for key in ("passes", "seconds") if key in rows}
        iterates.append(bracket(program, _point(program, rows, k, known), k + 1, **work))
    if alpha is not None:
        moved = [
            np.abs(each.alpha - a).max() / (np.abs(a).max() or 1)
            for each, a in zip(iterates, rows["alpha"], strict=False)
        ]
        if len(outside := np.flatnonzero(np.array(moved) > _INFEASIBLE)):
            notes.append(
                f"alpha is not feasible at {len(outside):,} of the steps, first at step {outside[0] + 1}. "
                "The lower bound there is that of the nearest feasible alpha."
            )
    if len(table) > 2 and all(not np.ptp(rows[key], axis=0).any() for key in widths if key in rows):
        notes.append("Every step is the same. If your loop changes one array in place, append a copy of it.")
    if sound < len(table):
        notes.append(f"Step {sound + 1} is infinite or NaN, or nearly so. Is the step size too large?")
    outcome = "diverged" if sound < len(table) else outcome_of(iterates, TOL)
    return Run(problem, str(name), tuple(iterates), outcome, tuple(notes), has_own_alpha=alpha is not None)


def _rows(values: Any, name: str, width: int) -> Matrix:
    """One row for each step. Each is copied as it comes, so a generator may reuse its array."""
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise InvalidInputError(f"{name} needs one entry for each step, but it is a {type(values).__name__}.")
    rows = []
    for step, row in enumerate(np.asarray(values) if hasattr(values, "shape") else values, start=1):
        rows.append(as_floats(row, name).ravel())
        if len(rows[-1]) != width:
            raise InvalidInputError(
                f"Step {step} of {name} has {len(rows[-1])} numbers, but this problem needs {width}. Give a "
                "list with one entry for each step"
                + ", and the bias apart from w." * (name == "w")
                + "." * (name != "w")
            )
        require_dense(step, width, name, "Keep fewer steps.")
    if not rows:
        raise InvalidInputError(f"{name} is empty. Give one entry for each step.")
    return np.array(rows)


def _require_fitting_bias(program: QP, rows: dict[str, Matrix]) -> None:
    if program.dual.constant:
        if ("w" in rows) != ("bias" in rows):
            raise InvalidInputError(
                "A penalised bias is one more weight. Give both w and bias, or alpha alone."
            )
    elif "bias" in rows and len(program.A) != 1 and (len(program.A) or rows["bias"].any()):
        what = 'bias="none", so b is 0' if not len(program.A) else "a margin that moves with its bias"
        raise InvalidInputError(f"This problem has {what}. Leave out bias.")


def _point(program: QP, rows: dict[str, Matrix], k: int, known: Vector | None) -> Point:
    a, w, b = (rows[key][k] if key in rows else None for key in ("alpha", "w", "bias"))
    a = known if a is None else a
    if program.dual.constant and w is not None:
        return Point(a, np.append(w, b))  # type: ignore[arg-type]
    return Point(a, w, b=b - program.shift if b is not None and len(program.A) else None)  # type: ignore[arg-type]
