"""Which problem a solver means, and how it is called: the reading that its report shows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from svm_from_theory._arrays import as_number
from svm_from_theory._report import Report, Rows
from svm_from_theory.crosscheck.solvers.battery import standardised
from svm_from_theory.crosscheck.solvers.calling import OURS, WHOLE, Solver
from svm_from_theory.crosscheck.solvers.finding import Layout
from svm_from_theory.crosscheck.solvers.forms import SHAPES, TOGETHER
from svm_from_theory.crosscheck.solvers.slots import EMPTY
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel
from svm_from_theory.problem import Problem
from svm_from_theory.problem.classifier import BIASES

# Our C for the author's C or λ, as (factor, power of the setting, power of N).
FORMULAS = {
    "C": (1.0, 1, 0),
    "C/N": (1.0, 1, -1),
    "C/2": (0.5, 1, 0),
    "C/(2 N)": (0.5, 1, -1),
    "1/lambda": (1.0, -1, 0),
    "1/(2 lambda)": (0.5, -1, 0),
    "1/(N lambda)": (1.0, -1, -1),
    "1/(2 N lambda)": (0.5, -1, -1),
}
_CHOICES: dict[str, tuple[Any, ...]] = {
    "bias": BIASES,
    "sign": (1, -1),
    "labels": ("signed", "01"),
    "shape": (*SHAPES, *TOGETHER),
    "ones": (None, "first", "last"),
    "descent": (True, False),
    "standardises": (True, False),
}
_NAMED = ("fit", "alpha", "w", "b")


def as_overruling(reading: Any) -> dict[str, Any]:
    """The `reading` argument, checked."""
    if not isinstance(reading or {}, Mapping):
        raise InvalidInputError('reading must be a dict, such as {"bias": "none", "C": "1/(N lambda)"}.')
    for key, value in (reading or {}).items():
        if key not in (*_CHOICES, *_NAMED, "C"):
            raise InvalidInputError(
                f"A reading has no {key!a}. Choose from C, {', '.join([*_CHOICES, *_NAMED])}."
            )
        allowed = tuple(FORMULAS) if key == "C" else _CHOICES.get(key)
        if key == "C" and not isinstance(value, str):
            if value != math.inf:
                as_number(value, "The reading's C", above=0)
        elif allowed is not None and value not in allowed:
            raise InvalidInputError(f"The reading's {key} is {value!a}. Choose from {allowed!a}.")
    return dict(reading or {})


@dataclass(frozen=True)
class Penalty:
    """The C that a solver means on N points is `value`·N^`power`. With no value, it is told our C."""

    value: float | None = None
    power: float = 0
    words: str = "as given"
    class_weight: float = 1.0

    @classmethod
    def by(cls, formula: str, name: str, setting: float, why: str) -> "Penalty":
        factor, exponent, power = FORMULAS[formula]
        words = formula.replace("lambda" if exponent < 0 else "C", name)
        return cls(factor * setting**exponent, power, f"{words} at {name} = {setting:g}, {why}")

    def at(self, n: int) -> float:
        return (1.0 if self.value is None else self.value) * float(n) ** self.power


def regulariser(solver: Solver) -> tuple[str, float] | None:
    """The name and value of the solver's own C or λ."""
    for role in ("lambda", "C"):
        slot, value = solver.slot(role), solver.setting(role)
        if slot is not None and isinstance(value, Real) and 0 < float(value) < math.inf:
            return slot.name, float(value)
    return None


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Report):
    """How a solver was understood. `bias` is "free", "none" or "penalised". A `descent` is graded by its gap.

    `kernel` is the one that it always uses, if that is not the linear one. If it `is_plane`, it takes two
    features only. A reading `for_marks` excuses it from no problem that it was set.
    """

    solver: Solver
    layout: Layout | None = None
    penalty: Penalty = Penalty()
    bias: str = "free"
    descent: bool = False
    standardises: bool = False
    kernel: Kernel | None = None
    is_plane: bool = False
    for_marks: bool = False

    @property
    def choices(self) -> tuple[str, ...]:
        """The names under which `check` knows the ways that it differs from the standard problem."""
        return {"free": (), "none": ("equality_dropped",), "penalised": ("bias_penalised",)}[self.bias]

    def posed(self, problem: Problem) -> Problem:
        """The problem that the solver means, on these points."""
        C = problem.C if self.penalty.value is None else self.penalty.at(len(problem))
        if self.penalty.class_weight != 1:
            C = C * self.penalty.class_weight ** (problem.y > 0)
        problem = replace(problem, C=C, bias=self.bias)
        return standardised(problem) if self.standardises else problem

    def asked(self, problem: Problem) -> Solver:
        """The solver, set to solve a problem that was posed."""
        slot = self.solver.slot("C")
        if self.penalty.value is not None or slot is None:
            return self.solver
        C = problem.C / self.penalty.at(len(problem))
        return self.solver.choosing(C=None if problem.is_hard and slot.default is None else C)

    def _headline(self) -> str:
        return "How it was read (overrule with reading= and settings=, or --read and --set):"

    def _rows(self) -> Rows:
        solver, form, layout = self.solver, self.solver.form, self.layout or Layout()
        labels = {"01": ("0", "1"), "signed": ("-1", "+1")}.get(form.labels) or map(ascii, form.labels)
        data = ["labels " + " and ".join(labels)]
        data += [f"shape {form.shape}"] * (form.shape != "flat") + [f"ones {form.ones}"] * bool(form.ones)
        data += ["it standardises the features"] * self.standardises
        used = [
            f"{slot.name} = {'N' if solver.value_of(slot) is WHOLE else ascii(solver.value_of(slot))}"
            + " (our choice)" * (slot.default is EMPTY and slot.name not in solver.settings)
            for slot in solver.slots
            if slot.role in ("budget", "step", "tol", "batch", "off", "kernel")
            or slot.name in solver.settings
            if solver.value_of(slot) is not OURS
        ]
        used += [f"{name} = {guess.words} (our guess)" for name, guess in solver.guesses.items()]
        where = [f"w in {layout.w}"] * bool(layout.w) + [f"b in {layout.bias}"] * bool(layout.bias)
        where += [f"b {layout.ones} in w"] * bool(layout.ones) + [
            "from its decision function"
        ] * layout.by_decision
        where += ["from its local variables"] * solver.peeks
        where += [f"alpha in {layout.alpha}"] * bool(layout.alpha)
        where += ["alpha from counts, at the scale that suits them best"] * layout.counts
        f = "f = " + (layout.formula[:-4] if self.bias == "none" else layout.formula)
        bias = {
            "free": "free",
            "none": "none, taken as a choice: the boundary passes through the origin",
            "penalised": "penalised with w, taken as a choice: the objective has b^2/2 in it",
        }
        shared = [slot.name for slot in solver.slots if slot.where == "global"]
        rows = [
            ("data", ", ".join(data)),
            ("settings", ", ".join(used)),
            ("global variables", ", ".join(shared) + " (set by us for each run)" * bool(shared)),
            ("answer", ", ".join([f, *where]).replace("[", "result[")),
            ("kernel", "" if self.kernel is None else f"always {self.kernel!r}"),
            ("C", self.penalty.words),
            ("bias", bias[self.bias]),
            ("graded", "by its primal gap, as a descent" if self.descent else "by the KKT conditions"),
        ]
        return [(name, text.encode("ascii", "backslashreplace").decode()) for name, text in rows if text]
