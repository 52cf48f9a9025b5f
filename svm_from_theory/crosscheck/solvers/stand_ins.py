"""Stand-ins for what a solver's author had and this machine lacks: an older NumPy or SciPy, a progress bar.

Each acts only where the code would otherwise raise, and leaves a note. They change the whole process, so
they are for the child process alone.
"""

import ast
import builtins
import importlib.machinery
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.solvers.running import own_place

_RENAMED = {"mat": "asmatrix", "asfarray": "float64", "alltrue": "all", "product": "prod", "NaN": "nan"}
_RENAMED |= dict.fromkeys(("Inf", "Infinity", "infty"), "inf") | {
    "float_": "float64",
    "asscalar": "ndarray.item",
}
_BUILT_IN = {"float": "float64", "int": "int_", "object": "object_"}
_SHADOWING = ("max", "min", "round")
# Libraries that only show or log progress.
_SPECTATORS = {"tqdm", "progressbar", "alive_progress", "rich", "termcolor", "colorama", "icecream"}
_SPECTATORS |= {"wandb", "mlflow", "loguru", "IPython", "seaborn", "plotly", "mlxtend"}


class StandIns(ast.NodeTransformer):
    """`visit` prepares a statement of the author's. `notes` say which stand-ins it needed."""

    def __init__(self) -> None:
        self.notes: dict[str, str] = {}
        vars(builtins)["_stand_ins"] = self
        vars(np).update({old: attrgetter(new)(np) for old, new in (_RENAMED | _BUILT_IN).items()})
        np.__all__ = [name for name in (*np.__all__, *_RENAMED) if name not in _SHADOWING]
        sys.meta_path.append(self)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if getattr(node.value, "id", "") in ("np", "numpy"):
            self._note_name(node.attr, _RENAMED | _BUILT_IN)
        return self.generic_visit(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if (node.module, node.names[0].name) == ("numpy", "*"):
            self.notes["*"] = "From NumPy 2 on, import * replaces max, min and round. We kept Python's."
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        called = ast.unparse(node.func)
        self._note_name(called, _RENAMED)
        if called in ("float", "int") or called.startswith("math."):
            node.args[:1] = [_through("number", argument) for argument in node.args[:1]]
        elif called.rpartition(".")[2] == "minimize":
            node.func = _through("flat_start", node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mod) and isinstance(getattr(node.left, "value", None), str):
            node.right = _through("number", node.right)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _through("taking_arrays", node.value)
        return node

    def forget_runs(self) -> None:
        """What a trial with the data in a wrong form needed says nothing about the code."""
        self.notes = {key: note for key, note in self.notes.items() if key not in ("number", "x0")}

    def _note_name(self, name: str, renamed: dict[str, str]) -> None:
        if name in renamed:
            self.notes[name] = f"NumPy 2 has no np.{name}, so np.{renamed[name]} stood in for it."

    def number(self, value: Any) -> Any:
        """The value, with a number for each array of one element."""
        if type(value) in (list, tuple):
            return type(value)([self.number(item) for item in value])
        if not isinstance(value, np.ndarray) or value.size != 1 or not value.ndim:
            return value
        if "number" not in self.notes:
            self.notes["number"] = (
                f"It uses an array of one element as a number{own_place(traceback.extract_stack())}, which "
                "NumPy refuses from 2.4 on. We let it. Write .item() there."
            )
        return value.flat[0]

    def taking_arrays(self, target: Any) -> Any:
        return _TakingArrays(target, self.number) if isinstance(target, np.ndarray) else target

    def flat_start(self, minimize: Any) -> Any:
        def flattening(fun: Any, x0: Any, *more: Any, **named: Any) -> Any:
            if np.ndim(x0) > 1:
                self.notes["x0"] = "SciPy's minimize now needs a flat x0, so we flattened it."
            return minimize(fun, np.ravel(x0), *more, **named)

        return flattening if getattr(minimize, "__module__", "").startswith("scipy") else minimize

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        library = name.partition(".")[0]
        if library not in _SPECTATORS or not isinstance(sys.modules.get(library, Idle("")), Idle):
            return None
        self.notes[library] = f"{library} is not installed. It only shows or logs, so we did without it."
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> types.ModuleType:
        return Idle(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        """An idle module has nothing to run."""


def _through(stand_in: str, value: ast.expr) -> ast.expr:
    if isinstance(value, ast.Starred):
        return value
    function = ast.Attribute(ast.Name("_stand_ins", ast.Load()), stand_in, ast.Load())
    return ast.fix_missing_locations(ast.copy_location(ast.Call(function, [value], []), value))


class _TakingArrays:
    """An array whose entries can be set to arrays of one element."""

    def __init__(self, array: Any, number: Callable[..., Any]) -> None:
        self.array, self.number = array, number

    def __getitem__(self, index: Any) -> Any:
        return self.array[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            self.array[index] = value
        except (ValueError, TypeError):
            self.array[index] = self.number(value)


class Idle(types.ModuleType):
    """Anything can be asked of it, and it does nothing. As a progress bar, it yields what it was given."""

    def __init__(self, name: str, *given: Any) -> None:
        super().__init__(name)
        self._given = given

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Idle(name)

    def __call__(self, *given: Any, **named: Any) -> Any:
        return Idle(self.__name__, *given)

    def __iter__(self) -> Iterator[Any]:
        return iter(range(*self._given) if self.__name__ == "trange" else next(iter(self._given), ()))

    def __bool__(self) -> bool:
        return False

    def __enter__(self) -> "Idle":
        return self

    def __exit__(self, *error: Any) -> None:
        """It swallows no error."""
