"""Call a function, a class or an instance that someone else wrote, whatever its signature."""

import contextlib
import copy
import dis
import inspect
import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from numbers import Real
from types import FrameType, FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from svm_from_theory.crosscheck.solvers import slots as finding_slots
from svm_from_theory.crosscheck.solvers.finding import Fitted
from svm_from_theory.crosscheck.solvers.forms import Form
from svm_from_theory.crosscheck.solvers.names import role_of
from svm_from_theory.crosscheck.solvers.slots import DATA, EMPTY, SETTINGS, Slot, parameters
from svm_from_theory.crosscheck.solvers.source import Source
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.problem import Problem

# Stands for our kernel as a function, where other choices are the names that the solver has for its own.
OURS = object()
# As a batch: all the points.
WHOLE = "N"
_FIT = (
    r"fit",
    r"train",
    r"solve|optimi[sz]e|learn|smo",
    r"\w*(fit|train|smo|solve)\w*|run|main\w*",
    r"\w*(optimi|descent|pegasos|sgd|svm|learn|qp)\w*",
)
# For a setting with no default.
_USUAL = {"C": 1.0, "lambda": 0.05, "budget": 200, "step": 0.01, "tol": 1e-4, "width": 0.8, "degree": 2}
_USUAL |= {"batch": 1, "seed": 1, "off": False, "start_bias": 0.0}
_ADVICE = "Write solver(X, y, C), solver(K, y, C), solver(problem) or a class with fit(X, y)."


class Guess(NamedTuple):
    """A value for a parameter that we cannot make out."""

    words: str
    value: Callable[[Problem], Any]


@dataclass(frozen=True, eq=False)
class Solver:
    """A solver, and how it is called. `settings` and `guesses` go by name, and the `chosen` values by role.

    With `peeks`, its answer is taken from the variables that it ends with.
    """

    target: Any
    method: str | None
    slots: tuple[Slot, ...]
    source: Source
    settings: Mapping[str, Any]
    form: Form = field(default_factory=Form)
    chosen: Mapping[str, Any] = field(default_factory=dict)
    guesses: Mapping[str, Guess] = field(default_factory=dict)
    peeks: bool = False

    @classmethod
    def of(
        cls, target: Any, settings: Mapping[str, Any], method: str | None = None, seen: Mapping[str, Any] = {}
    ) -> "Solver":
        """`seen` are the arguments of the author's own calls, for parameters that we cannot make out."""
        if inspect.ismethod(target) and re.fullmatch("|".join(_FIT[:2]), target.__name__):
            target, method = target.__self__, target.__name__
        source = Source.of(target)
        method = None if inspect.isroutine(target) else _fitting_method(target, method, source)
        if method is None and (inspect.isclass(target) or not callable(target)):
            raise InvalidInputError(
                f"The solver must be a function, or a class or an instance with a fit method, but this "
                f"{getattr(target, '__name__', type(target).__name__)!a} has none. {_ADVICE}"
            )
        if method is None:
            slots = finding_slots.of_function(target, "call", source)
        else:
            kind = target if inspect.isclass(target) else type(target)
            slots = finding_slots.of_function(kind, "init", source)
            if target is not kind and (own := finding_slots.arguments_of(target, slots)) is not None:
                target, slots = kind, [replace(s, default=own.get(s.name, s.default)) for s in slots]
            elif target is not kind:
                slots = [
                    Slot(name, "attribute", role_of(name), value) for name, value in vars(target).items()
                ]
                slots = [s for s in slots if s.role in SETTINGS and isinstance(s.default, Real)]
            is_method = inspect.isfunction(inspect.getattr_static(kind, method, None))
            fitting = getattr(kind if is_method else target, method)
            slots += finding_slots.of_function(fitting, "call", source, is_method, slots)
            slots += finding_slots.set_from_outside(source, slots)
        words = [
            s.name for s in slots if not s.role and s.default is EMPTY and isinstance(seen.get(s.name), str)
        ]
        settings = {name: seen[name] for name in words} | dict(settings)  # They cannot be the data.
        slots = finding_slots.by_context(slots, settings, source)
        slots += finding_slots.in_globals(source, slots)
        slots += finding_slots.in_code(source, slots)
        known = {slot.name for slot in slots}
        if stray := [name for name in settings if name not in known]:
            if not any(p.kind == p.VAR_KEYWORD for p in parameters(target)):
                raise InvalidInputError(f"The solver has no setting {stray[0]!a}. It has {sorted(known)!a}.")
            slots += [Slot(name, "init" if method else "call", role_of(name)) for name in stray]
        unknown = [s.name for s in slots if s.role is None and s.default is EMPTY and s.name not in settings]
        settings = {**settings, **{name: seen[name] for name in unknown if name in seen}}
        solver = cls(target, method, tuple(slots), source, settings)
        if not solver.takes("y", "X"):
            raise InvalidInputError(f"The solver takes no points and no labels. {_ADVICE}")
        return solver

    def slot(self, role: str) -> Slot | None:
        return next((slot for slot in self.slots if slot.role == role), None)

    def takes(self, *roles: str) -> bool:
        return any(slot.role in ("problem", *roles) for slot in self.slots)

    @property
    def is_plain(self) -> bool:
        """Whether it is a function of the problem alone, whose other parameters all have defaults."""
        needed = [s.role for s in self.slots if s.default is EMPTY and s.name not in self.settings]
        return self.method is None and set(needed) <= {"problem", "X", "y", "C", "kernel", "K", "Q"}

    @property
    def unknown(self) -> list[str]:
        """The parameters that it needs, and that we cannot make out."""
        needed = [s.name for s in self.slots if s.role is None and s.default is EMPTY]
        return [name for name in needed if name not in self.settings and self.source.reads(name)]

    @property
    def ours(self) -> list[str]:
        """The settings of its method that have no default, so that we chose them."""
        slots = [s for s in self.slots if s.role in ("budget", "step", "tol") and s.default is EMPTY]
        return [slot.name for slot in slots if slot.name not in self.settings]

    def setting(self, role: str) -> Any:
        """The value that a setting has in a run, or None if the solver has no such setting."""
        slot = self.slot(role)
        return None if slot is None else self.value_of(slot)

    def choosing(self, **chosen: Any) -> "Solver":
        return replace(self, chosen={**self.chosen, **chosen})

    def scaled(self, **factors: float) -> "Solver":
        """The solver with each setting of these roles multiplied."""
        settings = dict(self.settings)
        for slot in self.slots:
            if slot.role in factors and isinstance(own := self.value_of(slot), Real) and float(own) > 0:
                value = float(own) * factors[slot.role]
                settings[slot.name] = round(value) if slot.role == "budget" and value < math.inf else value
        return replace(self, settings=settings)

    def value_of(self, slot: Slot) -> Any:
        if slot.name in self.settings:
            return self.settings[slot.name]
        if slot.role is not None and slot.role in self.chosen:
            return self.chosen[slot.role]
        if slot.role == "off" and slot.default is True:
            return False
        return _USUAL.get(slot.role or "") if slot.default is EMPTY else slot.default

    def _value(self, slot: Slot, problem: Problem) -> Any:
        width, n = problem.X.shape[1] + bool(self.form.ones), len(problem)
        form = (
            Form(ones=self.form.ones) if slot.where == "global" and self.form.shape == "lists" else self.form
        )
        made: dict[str | None, Callable[[], Any]] = {  # Arrays are fresh, writable copies.
            "problem": lambda: problem,
            "X": lambda: form.points(problem.X) if self.takes("y") else form.labelled(problem),
            "y": lambda: form.targets(problem.y),
            "K": lambda: np.array(problem.gram),
            "Q": lambda: np.outer(problem.y, problem.y) * problem.gram,
            "features": lambda: width,
            "size": lambda: n,
            "list": list,
        }
        if slot.default is EMPTY:
            made |= {"start": lambda: np.zeros(width), "start_alpha": lambda: np.zeros(n)}
            made |= {"start_errors": lambda: -np.array(problem.y, dtype=float)}
        if slot.role in made and slot.name not in self.settings:
            return made[slot.role]()
        if slot.name in self.guesses:
            return self.guesses[slot.name].value(problem)
        value = self.value_of(slot)
        if value is OURS:
            return _either_way(problem, self.source.attributes(slot.name))
        return n if value is WHOLE else value

    def __call__(self, problem: Problem) -> Fitted:
        """Run it."""
        given: dict[Any, dict[str, Any]] = defaultdict(dict)
        for slot in self.slots:
            value = self._value(slot, problem)
            is_part = str(slot.where).startswith("part of")
            if (
                value is not slot.default
                or is_part
                or inspect.isclass(self.target)
                or slot.role in ("C", *DATA)
            ):
                given[slot.where][slot.name] = value
        model = None
        for slot in self.slots:
            if slot.role == "mapping":
                given[slot.where][slot.name] = given[f"part of {slot.name}"]
            elif slot.role == "object":
                model = given[slot.where][slot.name] = SimpleNamespace(**given[f"part of {slot.name}"])
        with _globals_set(self.source, given["global"]), _constants_set(self):
            if inspect.isclass(self.target):
                model = _call(self.target, given["init"])
            elif self.method is not None:
                model = copy.deepcopy(self.target)
            for name, value in given["attribute"].items():
                vars(model)[name] = value
            function = self.target if self.method is None else getattr(model, self.method)
            with _last_variables(function, self.peeks) as variables:
                result = _call(function, given["call"])
        if self.peeks:
            return Fitted(
                problem, SimpleNamespace(**variables), result if callable(result) else model, self.form
            )
        returned = self.source.returned(getattr(function, "__func__", function))
        return Fitted(problem, model, result, self.form, returned)


def _call(function: Any, named: dict[str, Any]) -> Any:
    """By position as far as possible: some functions take no keywords, whatever their signature says."""
    first = takewhile(lambda p: p.name in named and p.kind != p.KEYWORD_ONLY, parameters(function))
    leading = [named.pop(parameter.name) for parameter in first]
    return function(*leading, **named)


def _fitting_method(target: Any, named: str | None, source: Source) -> str | None:
    kind = target if inspect.isclass(target) else type(target)
    methods = [name for name in dir(kind) if inspect.isroutine(getattr(kind, name, None))]
    if named is not None and named not in methods:
        raise InvalidInputError(f"{kind.__name__!a} has no method {named!a}. Name the one that trains it.")
    found = [name for pattern in _FIT for name in methods if re.fullmatch(pattern, name, re.IGNORECASE)]
    # The entry is public, and no other method calls it.
    found.sort(key=lambda name: (name not in _FIT[:2]) * (name.startswith("_") + source.is_called(name)))
    return named or next(iter(found), None)


@contextlib.contextmanager
def _last_variables(function: Any, wanted: bool) -> Iterator[dict[str, Any]]:
    """Filled, once the function has returned, with its locals and the globals that it set."""
    frames, found, before = list[FrameType](), dict[str, Any](), sys.getprofile()

    def on_event(frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code is getattr(function, "__code__", None):
            frames.append(frame)  # A frame that is held keeps its variables.
            sys.setprofile(before)

    with contextlib.ExitStack() as stack:
        if wanted:
            stack.callback(sys.setprofile, before)
            sys.setprofile(on_event)
        yield found
    for frame in frames:
        stored = (step.argval for step in dis.get_instructions(frame.f_code) if step.opname == "STORE_GLOBAL")
        found |= {name: frame.f_globals.get(name) for name in stored} | dict(frame.f_locals)


@contextlib.contextmanager
def _constants_set(solver: Solver) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for slot in solver.slots:
            if isinstance(slot.where, FunctionType) and (value := solver.value_of(slot)) != slot.default:
                code = slot.where.__code__
                stack.callback(setattr, slot.where, "__code__", code)
                constants = (value if repr(c) == repr(slot.default) else c for c in code.co_consts)
                slot.where.__code__ = code.replace(co_consts=tuple(constants))
        yield


@contextlib.contextmanager
def _globals_set(source: Source, values: Mapping[str, Any]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for name, value in values.items():
            namespace = source.globals[name]
            if name in namespace:
                stack.callback(namespace.__setitem__, name, namespace[name])
            else:
                stack.callback(namespace.pop, name, None)
            namespace[name] = value
        yield


def _either_way(problem: Problem, methods: list[str]) -> Callable[..., Any]:
    """The kernel as a function that gives a matrix for matrices of points, and a number for two points.

    Called with settings alone it returns itself, for a solver that expects to build its kernel. It is also
    each of its own `methods`, for one that expects an object.
    """

    def kernel(X: Any = None, Z: Any = None, *settings: Any, **named: Any) -> Any:
        if np.ndim(X) == 0:
            return kernel
        Z = X if Z is None else Z
        values = problem.kernel.evaluate(
            *(np.atleast_2d(np.asarray(points, dtype=float)) for points in (X, Z))
        )
        return values.reshape(np.shape(X)[:-1] + np.shape(Z)[:-1])[()]

    vars(kernel).update(dict.fromkeys(methods, kernel))
    vars(kernel)["name"] = kernel.__name__ = type(problem.kernel).__name__.lower()
    return kernel
