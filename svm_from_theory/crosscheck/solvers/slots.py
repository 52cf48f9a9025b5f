"""What a solver takes: its parameters, the keys and fields that it reads, and the settings in its code."""

import builtins
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from svm_from_theory.crosscheck.solvers.names import role_by_words, role_of
from svm_from_theory.crosscheck.solvers.source import Source
from svm_from_theory.problem import Problem

EMPTY: Any = inspect.Parameter.empty
DATA = ("problem", "X", "y", "K", "Q", "features", "size")
SETTINGS = ("C", "lambda", "budget", "step", "tol")


@dataclass(frozen=True)
class Slot:
    """A value that the solver takes.

    `where` is "init", "call", "attribute", "global", "part of NAME" for a key or a field of a parameter, or
    the function in whose code it is a constant.
    """

    name: str
    where: Any
    role: str | None
    default: Any = EMPTY


def parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def of_function(
    function: Any, where: str, source: Source, skip: bool = False, others: Sequence[Slot] = ()
) -> list[Slot]:
    """Its parameters, but for the first if we `skip` it. Its `**options` get none that `others` get."""
    slots: list[Slot] = []
    for p in parameters(function)[skip:]:
        is_unknown = p.default is EMPTY and role_of(p.name) is None and role_by_words(p.name) != "X"
        fields = source.attributes(p.name) if is_unknown else []
        if p.kind == p.VAR_KEYWORD:
            named = [p.name for kind in getattr(function, "__mro__", ())[1:] for p in parameters(kind)]
            keys = {key: _role(key, source) for key in (*named, *source.keys())}
            wanted = ("kernel", "width", "degree", "batch", *SETTINGS)
            taken = [slot.name for slot in (*others, *slots)]
            slots += [Slot(k, where, role) for k, role in keys.items() if role in wanted and k not in taken]
        elif (is_unknown or (p.default is None and "kernel" in p.name)) and (parts := source.keys(p.name)):
            slots += [
                Slot(p.name, where, "mapping"),
                *(_part(key, p.name, source) for key in dict.fromkeys(parts)),
            ]
        elif any(role_of(f) == "y" or role_by_words(f) == "y" for f in fields) and not _is_ours(fields):
            slots += [Slot(p.name, where, "object"), *(_part(name, p.name, source) for name in fields)]
        elif p.kind != p.VAR_POSITIONAL:
            slots.append(Slot(p.name, where, _role(p.name, source), p.default))
    return slots


def _is_ours(fields: list[str]) -> bool:
    return all(hasattr(Problem, name) or name in Problem.__dataclass_fields__ for name in fields)


def _role(name: str, source: Source) -> str | None:
    if name.lower().strip("_") == "alpha" and source.is_indexed(name):
        return "start_alpha"
    if role_of(name) == "width" and source.is_exponent(name):
        return "degree"
    return role_of(name) or ("kernel" if source.names_a_kernel(name) else None)


def _part(name: str, whole: str, source: Source) -> Slot:
    role = {"m": "size", "d": "degree", "p": "degree"}.get(name) or _role(name, source) or role_by_words(name)
    role = "list" if "append" in source.attributes(name) else None if role in ("K", "Q") else role
    return Slot(name, f"part of {whole}", role, EMPTY if role else None)


def by_context(slots: list[Slot], settings: Mapping[str, Any], source: Source) -> list[Slot]:
    """Settle the names that mean one thing beside some parameters, and another beside others."""
    roles = [slot.role for slot in slots]
    for k, slot in enumerate(slots):
        is_number, is_needed = isinstance(slot.default, Real), slot.default is EMPTY
        if slot.name.lower().strip("_") == "alpha" and not slot.role and (is_number or is_needed):
            roles[k] = "lambda" if "step" in roles else "step"
        elif slot.role == "y" and slot.name.lower() == "t" and (roles.count("y") > 1 or not is_needed):
            roles[k] = "budget"
        elif slot.role == "K" and (is_number or (slot.name == "k" and "X" in roles and "lambda" in roles)):
            roles[k] = "batch"
        elif slot.role == "start_errors" and not ("object" in roles or source.is_indexed(slot.name)):
            roles[k] = "tol"
        elif (slot.role in DATA and is_number) or (slot.role == "C" and isinstance(slot.default, str)):
            roles[k] = "features" if slot.role == "features" and len(slot.name) > 1 else None
        elif slot.role == "kernel" and roles.count("kernel") > 1 and not is_needed:
            roles[k] = None  # A name beside the function itself.
        elif not slot.role and is_needed:
            roles[k] = role_by_words(slot.name) or ("off" if source.is_flag(slot.name) else None)
        elif not slot.role and is_number and not isinstance(slot.default, bool):
            role = role_by_words(slot.name)
            is_new = role in ("budget", "tol") or not {role, *["C"] * (role == "lambda")} & set(roles)
            roles[k] = role if role in SETTINGS and is_new and "thresh" not in slot.name else None
    needed = [
        k for k, s in enumerate(slots) if not roles[k] and s.default is EMPTY and s.name not in settings
    ]
    if len(needed) == 1 and not any(roles) and slots[needed[0]].where == "call":
        roles[needed[0]] = "problem"
    elif "problem" not in roles:
        missing = ["X"] * (not {"X", "K", "Q"} & set(roles)) + ["y"] * ("y" not in roles)
        for k, role in zip(sorted(needed, key=lambda k: slots[k].where != "call"), missing, strict=False):
            roles[k] = role
    return [replace(slot, role=role) for slot, role in zip(slots, roles, strict=True)]


def set_from_outside(source: Source, slots: list[Slot]) -> list[Slot]:
    """A class that has no parameter for the points expects its caller to set them as attributes."""
    if any(slot.role in ("X", "K", "Q", "problem") for slot in slots):
        return []
    found = [Slot(name, "attribute", role_of(name)) for name in source.attributes("self")]
    found = [slot for slot in found if slot.role in ("X", "y") and "test" not in slot.name]
    return found if len({slot.role for slot in found}) == 2 else []


def in_globals(source: Source, slots: list[Slot]) -> list[Slot]:
    """Notebooks keep settings, and even the data, in global variables."""
    taken, found = {slot.role for slot in slots}, []
    for name, namespace in source.globals.items():
        value = namespace.get(name, EMPTY)
        role = role_of(name) or (role_by_words(name) if value is EMPTY else None)
        if role in ("X", "y", "size", "K"):
            wanted = value is EMPTY or (role != "K" and not taken & {"y", "problem"})
        else:
            wanted = role in SETTINGS and "problem" not in taken
            wanted &= value is EMPTY or (isinstance(value, Real) and (role not in taken or "object" in taken))
        if wanted and name not in vars(builtins):
            found.append(Slot(name, "global", role, value))
    return found


def in_code(source: Source, slots: list[Slot]) -> list[Slot]:
    """A budget, a step or a tolerance that is fixed in the code. Only an experiment changes it."""
    taken, found = {slot.role for slot in slots} - {"tol"}, {}
    for function, name, value in source.constants():
        role = role_of(name) or role_by_words(name)
        fits = value >= 5 if role == "budget" else role in ("step", "tol") and 1e-7 < value < 1
        if fits and role not in taken and name not in (slot.name for slot in slots):
            found[name] = Slot(name, function, role, value)
    return list(found.values())


def arguments_of(instance: Any, slots: list[Slot]) -> dict[str, Any] | None:
    """What an instance was made with, if it has kept all of it as it came."""
    kept, found = vars(instance), {}
    for slot in slots:
        if slot.role in DATA:
            continue
        alike = [name for name in kept if slot.role is not None and role_of(name) == slot.role]
        name = slot.name if slot.name in kept else alike[0] if len(alike) == 1 else None
        if name is None or (slot.role == "kernel" and not isinstance(kept[name], str | int | tuple)):
            return None
        found[slot.name] = kept[name]
    return found if slots else None
