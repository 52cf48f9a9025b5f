"""The API reference: one page for each public module, with the names in its `__all__`."""

import dataclasses
import importlib
import inspect
import pkgutil
import re
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import svm_from_theory

from . import write

PACKAGE = svm_from_theory.__name__
SOLVERS = ("reference", "smo", "exact", "path")


def public_modules() -> list[ModuleType]:
    """The package, its top-level modules, and the solvers that are meant to be called directly."""
    top = [found.name for found in pkgutil.iter_modules(svm_from_theory.__path__) if found.name[0] != "_"]
    names = sorted([*top, *(f"solvers.{name}" for name in SOLVERS)])
    modules = [svm_from_theory, *(importlib.import_module(f"{PACKAGE}.{name}") for name in names)]
    return [module for module in modules if hasattr(module, "__all__")]


def as_markdown(docstring: str | None) -> str:
    """Docstrings are plain text with `code`, examples and indented displays. Nothing else is markup."""
    blocks = []
    for block in re.split(r"\n\s*\n", inspect.cleandoc(docstring or "")):
        if block.startswith(">>>") or re.search(r"^\s", block, re.MULTILINE):
            blocks.append(f"```{'pycon' if block.startswith('>>>') else 'text'}\n{block}\n```")
        else:
            pieces = re.split(r"(`[^`]*`)", block)
            pieces[::2] = [re.sub(r"([\\*_$<>\[\]|#&]|^[-+])", r"\\\1", p, flags=re.M) for p in pieces[::2]]
            blocks.append("".join(pieces))
    return "\n\n".join(blocks)


def _signature(function: Any) -> str:
    try:
        signature = inspect.signature(function)
    except ValueError:  # An exception that takes whatever Exception takes.
        return ""
    shown = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    text = str(signature.replace(parameters=shown, return_annotation=signature.empty))
    return re.sub(r"=<[^>]*>", "=...", text)


def _directive(kind: str, head: str, body: str, fence: int = 5) -> str:
    return f"{'`' * fence}{{py:{kind}}} {head}\n\n{body}\n{'`' * fence}\n"


def _members(cls: type) -> dict[str, Any]:
    """What the class and its bases within the package define, the nearest definition winning."""
    ours = [base for base in reversed(cls.__mro__) if base.__module__.startswith(PACKAGE)]
    return {name: value for base in ours for name, value in vars(base).items() if name[0] != "_"}


def _class(name: str, cls: type, head: str) -> str:
    body = [as_markdown(cls.__doc__)]
    if dataclasses.is_dataclass(cls):
        fields = [f"`{field.name}`" for field in dataclasses.fields(cls) if field.name[0] != "_"]
        body += [f"Fields: {', '.join(fields)}."] if fields else []
    for member, value in _members(cls).items():
        text = as_markdown(inspect.getdoc(getattr(cls, member, None)))
        if isinstance(value, property | cached_property):
            body.append(_directive("property", member, text, 4))
        elif inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            body.append(_directive("method", member + _signature(getattr(cls, member)), text, 4))
    return _directive("exception" if issubclass(cls, Exception) else "class", name + head, "\n\n".join(body))


def _entry(name: str, value: Any) -> str:
    if inspect.ismodule(value):
        return f"See [`{value.__name__}`]({value.__name__}.md).\n"
    if inspect.isclass(value):
        return _class(name, value, _signature(value))
    if callable(value):
        return _directive("function", name + _signature(value), as_markdown(value.__doc__))
    return _directive("data", name, f"`{value!r}`")


def _results(module: ModuleType, listed: set[Any]) -> list[type]:
    """Classes that the module's functions return but that nobody needs to import."""
    functions = filter(inspect.isfunction, (getattr(module, name) for name in module.__all__))
    returned = [function.__annotations__.get("return") for function in functions]
    kinds = [inner for kind in returned for inner in (kind, *getattr(kind, "__args__", ()))]
    ours = [kind for kind in kinds if inspect.isclass(kind) and kind.__module__.startswith(PACKAGE)]
    return [kind for kind in dict.fromkeys(ours) if kind not in listed]


def write_pages(sources: Path) -> None:
    """Write api/index.md and a page for each module."""
    modules = public_modules()
    values = [getattr(module, name) for module in modules for name in module.__all__]
    listed, rows = set(filter(inspect.isclass, values)), []
    for module in modules:
        path, short = module.__name__, module.__name__.removeprefix(f"{PACKAGE}.")
        text = [f"# `{short}`\n", f"```{{py:module}} {path}\n```\n", as_markdown(module.__doc__) + "\n"]
        text += [_entry(name, getattr(module, name)) for name in module.__all__]
        if results := _results(module, listed):
            text.append("## Results\n\nThe functions above return these. They are not for importing.\n")
            text += ["```{py:currentmodule} None\n```\n"]
            text += [_class(f"{short}.{cls.__name__}", cls, "") for cls in results]
        write(sources / "api" / f"{path}.md", "\n".join(text))
        summary = as_markdown((module.__doc__ or "").partition("\n")[0])
        rows.append(f"| [`{short}`]({path}.md) | {summary} |")
    tree = ["```{toctree}", ":hidden:\n", *(module.__name__ for module in modules), "```"]
    head = ["# API reference\n", "A name is public if it is listed here.\n", "| Module | Job |", "|---|---|"]
    write(sources / "api" / "index.md", "\n".join([*head, *rows, "", *tree]))
