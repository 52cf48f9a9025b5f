"""Load one solver from a Python file or a notebook, running only the statements that it needs."""

import __future__

import ast
import builtins
import contextlib
import json
import linecache
import re
import sys
import types
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from svm_from_theory._text import as_text
from svm_from_theory.crosscheck.solvers.names import predicts, role_of
from svm_from_theory.crosscheck.solvers.running import described
from svm_from_theory.crosscheck.solvers.source import is_own
from svm_from_theory.crosscheck.solvers.stand_ins import StandIns
from svm_from_theory.errors import InvalidInputError, TooLargeError

_LARGEST, _MOST_NOTES = 50_000_000, 5
# These compile a function or send it to another process, where no stand-in can follow it.
_SENDS_AWAY = r"\b(numba|jax|joblib|multiprocessing|concurrent)\b"
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class Statement(NamedTuple):
    node: ast.stmt
    file: str


def statements(path: Path) -> list[Statement]:
    """The top-level statements. A notebook's cell that is not Python is left out. Nothing is run."""
    if path.stat().st_size > _LARGEST:
        raise TooLargeError(f"{path.name} is past the limit of {_LARGEST:,} bytes. Clear its outputs.")
    text, found, broken = as_text(path.read_bytes())[0], [], ""
    is_notebook = path.suffix.lower() == ".ipynb"
    for file, code in _cells(path, text) if is_notebook else [(str(path), text)]:
        # What an IPython line does is never wanted, but the lines after it must keep their numbers.
        for source in (code, re.sub(r"(?m)^([ \t]*)[%!].*$", r"\1pass", code)):
            try:
                found += [Statement(node, file) for node in ast.parse(source).body]
            except (SyntaxError, ValueError) as error:
                broken = f"{Path(file).name} is not Python 3: {error}.".replace("<unknown>, ", "")
                continue
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            break
    if not found:
        raise InvalidInputError(broken or f"{path.name} holds no code.")
    return found


def _cells(path: Path, text: str) -> list[tuple[str, str]]:
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        return [
            (f"{path}, cell {k}", "".join(cell["source"])) for k, cell in cells if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError):
        raise InvalidInputError(
            f"{path.name} is not a notebook of format 4. Save it again in Jupyter."
        ) from None


def defined(found: list[Statement]) -> list[str]:
    return list(dict.fromkeys(node.name for node, _ in found if isinstance(node, _DEFINITIONS)))


def _bound(node: ast.stmt) -> set[str]:
    """The names that a statement defines, or for `Class.method = ...`, adds to."""
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    if isinstance(node, ast.Try):
        return {
            name
            for inner in node.body
            if isinstance(inner, ast.Import | ast.ImportFrom)
            for name in _bound(inner)
        }
    targets = (
        node.targets
        if isinstance(node, ast.Assign)
        else [node.target]
        if isinstance(node, ast.AnnAssign)
        else []
    )
    names = {part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)}
    return {name for name in names if role_of(name) not in ("X", "y", "size")}  # The data are ours to supply.


def _read(statement: Statement) -> set[str]:
    """The global names that a statement uses."""
    import symtable

    tables, names = [symtable.symtable(ast.unparse(statement.node), statement.file, "exec")], set()
    while tables:
        table = tables.pop()
        tables += table.get_children()
        names |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return names


def needed(found: list[Statement], name: str) -> list[Statement]:
    """The definition of `name`, and the imports, definitions and assignments that it rests on."""
    wanted, chosen = {name}, set[int]()
    # A decorator from the same file may enter its function in a table that the solver reads.
    for node in (node for node, _ in found if isinstance(node, _DEFINITIONS)):
        if any(re.split(r"\W", ast.unparse(each))[0] in defined(found) for each in node.decorator_list):
            wanted.add(node.name)
    while more := {k for k, (node, _) in enumerate(found) if _bound(node) & wanted} - chosen:
        chosen |= more
        wanted.update(*(_read(found[k]) for k in more))
        if "globals" in wanted:  # It looks functions up by a name that it computes.
            wanted.update(
                *(_bound(node) for node, _ in found if isinstance(node, ast.FunctionDef | ast.ImportFrom))
            )
    known = {bound for k in chosen for bound in _bound(found[k].node)} | set(vars(builtins))
    if any(role_of(missing) not in ("X", "y", "C", "size") for missing in wanted - known):
        chosen |= {k for k, (node, _) in enumerate(found) if "*" in _bound(node)}
    chosen |= {k for k, (node, _) in enumerate(found) if getattr(node, "module", "") == "__future__"}
    return [found[k] for k in sorted(chosen)]


def arguments(found: list[Statement], name: str) -> dict[str, Any]:
    """The plain values that the file itself passes to this function or class, by parameter."""
    nodes = [node for statement in found for node in ast.walk(statement.node)]
    definitions = [node for node in nodes if isinstance(node, _DEFINITIONS) and node.name == name]
    functions = {node.name: node for node in definitions if isinstance(node, ast.FunctionDef)}
    for method in (m for kind in definitions for m in kind.body if isinstance(m, ast.FunctionDef)):
        functions[name if method.name == "__init__" else method.name] = method
    values = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    seen: dict[str, Any] = {}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if function := functions.get(ast.unparse(call.func).rpartition(".")[2]):
            names = [parameter.arg for parameter in function.args.args if parameter.arg != "self"]
            for key, node in [
                *zip(names, call.args, strict=False),
                *((k.arg, k.value) for k in call.keywords),
            ]:
                with contextlib.suppress(ValueError, TypeError):
                    seen.setdefault(str(key), ast.literal_eval(values.get(ast.unparse(node), node)))
    return seen


class Loader:
    """Runs the author's files statement by statement, and passes over those that fail.

    So is a module that the solver imports from beside it, since that too may read its author's data.
    """

    def __init__(self) -> None:
        self.stand_ins, self._failures = StandIns(), list[str]()

    @property
    def notes(self) -> list[str]:
        return [*self.stand_ins.notes.values(), *self._failures[:_MOST_NOTES]]

    def load(self, path: Path, name: str, whole: bool = False) -> tuple[Any, dict[str, Any]]:
        """The object of this name, and its `arguments`."""
        found = statements(path)
        seen = arguments(found, name)
        module = sys.modules["solver_under_test"] = types.ModuleType("solver_under_test")
        module.__file__, module.__package__ = str(path), _package_around(path)
        # It may import from beside it, or from a package that it is in.
        roots = [folder.parent for folder in path.parents if (folder / "__init__.py").exists()]
        sys.path[:0] = map(str, [*roots[-1:], path.parent])
        sys.path += map(str, path.parents[1:6])
        sys.meta_path.insert(0, self)
        # How it predicts shows the sign of b. Such a function is only read, so it needs nothing else.
        shown = [
            each for each in found if isinstance(each.node, ast.FunctionDef) and predicts(each.node.name)
        ]
        chosen = needed(found, name)
        self._run(found if whole else chosen + [each for each in shown if each not in chosen], module)
        if name not in vars(module):
            raise InvalidInputError(f"{name} could not be defined.")
        return vars(module)[name], seen

    def _run(self, found: list[Statement], module: types.ModuleType) -> None:
        imports = " ".join(
            ast.unparse(n) for n, _ in found if isinstance(n, ast.Import | ast.ImportFrom | ast.Try)
        )
        flags, is_sent_away = 0, re.search(_SENDS_AWAY, imports)
        for node, file in found:
            try:
                whole = ast.Module([node], [])
                code = compile(
                    whole if is_sent_away else self.stand_ins.visit(whole), file, "exec", flags, True
                )
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))
            except (Exception, SystemExit) as error:
                self._failures.append(f"A statement failed and was passed over: {described(error)}")

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or not str(spec.origin).endswith(".py") or not is_own(str(spec.origin)):
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes the usual one."""

    def exec_module(self, module: types.ModuleType) -> None:
        path = Path(str(module.__file__))
        self._run([Statement(node, str(path)) for node in ast.parse(path.read_bytes(), path).body], module)


def _package_around(path: Path) -> str:
    """The name of a package made of the file's folder and the two above it, for its relative imports."""
    folders = path.parents[:3][::-1]
    names = ["around_the_solver", *(folder.name.replace(".", "_") for folder in folders[1:])]
    for k, folder in enumerate(folders, 1):
        package = sys.modules[".".join(names[:k])] = types.ModuleType(".".join(names[:k]))
        package.__path__ = [str(folder)]
    return ".".join(names)
