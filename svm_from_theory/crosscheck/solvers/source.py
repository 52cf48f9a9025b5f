"""What a solver's code says about itself before it runs: its text, its strings and its global names."""

import ast
import contextlib
import dis
import inspect
import os
import re
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TypeVar

from svm_from_theory.crosscheck.solvers.names import holds, names_kernel, predicts, role_by_words, role_of

_Node = TypeVar("_Node", bound=ast.AST)
_CONVERSIONS = r"(as)?array|float|list|ravel|flatten|squeeze|reshape|copy|item|tolist|vstack"
_COUNT = r"(float\()?(self\.)?(n|m|(n|num)_?(samples?|points|train|data)|len\(.*\)|.*shape\[0\])\)?"
_LIBRARIES = tuple(
    os.path.join(folder, "")
    for folder in (
        *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
        os.path.dirname(os.__file__),
        str(Path(__file__).parents[2]),
    )
)


@cache
def is_own(file: str) -> bool:
    """Whether a file is the author's, and no part of Python, of an installed library or of this package."""
    return not file.startswith((*_LIBRARIES, "<frozen")) and "site-packages" not in file


@dataclass(frozen=True, eq=False)
class Source:
    """The author's functions that a solver can reach by name."""

    functions: tuple[FunctionType, ...]
    classes: tuple[type, ...]

    @classmethod
    def of(cls, solver: Any) -> "Source":
        found: list[FunctionType] = []
        seen: list[Any] = []
        waiting: list[Any] = [
            solver if inspect.isroutine(solver) or inspect.isclass(solver) else type(solver)
        ]
        waiting += [solver.func] if isinstance(solver, partial) else []
        while waiting:
            item = waiting.pop(0)
            item = getattr(item, "__func__", item)
            if any(item is other for other in seen):
                continue
            seen.append(item)
            if inspect.isclass(item):
                members = [member for kind in item.__mro__ for member in vars(kind).values()]
                waiting += [m for m in members if isinstance(m, FunctionType | staticmethod | classmethod)]
            elif isinstance(item, FunctionType) and is_own(
                (item := inspect.unwrap(item)).__code__.co_filename
            ):
                found.append(item)
                named = [item.__globals__.get(name) for name in _globals_read(item.__code__)]
                modules = [vars(m) for m in named if is_own(getattr(m, "__file__", None) or "<frozen")]
                named += [module.get(name) for module in modules for name in item.__code__.co_names]
                waiting += [other for other in named if isinstance(other, FunctionType | type)]
        return cls(tuple(found), tuple(filter(inspect.isclass, seen)))

    @cached_property
    def strings(self) -> list[str]:
        """The short strings in its code, its classes and its globals, such as the names of its kernels."""
        constants = [c for f in self.functions for code in _nested(f.__code__) for c in code.co_consts]
        constants += [namespace.get(name) for name, namespace in self.globals.items()]
        constants += [m for kind in self.classes for base in kind.__mro__[:-1] for m in vars(base).values()]
        constants += [function.__defaults__ for function in self.functions]
        flat = [i for c in constants for i in (c if isinstance(c, tuple | frozenset | list | dict) else [c])]
        return list(dict.fromkeys(item for item in flat if isinstance(item, str) and item.isidentifier()))

    @cached_property
    def globals(self) -> dict[str, dict[str, Any]]:
        """Each global name that it reads, with the namespace that it is looked up in."""
        return {name: f.__globals__ for f in self.functions for name in _globals_read(f.__code__)}

    @cached_property
    def trees(self) -> dict[FunctionType, list[ast.AST]]:
        """The nodes of each function whose text can be had."""
        trees = {}
        for function in self.functions:
            with contextlib.suppress(OSError, SyntaxError):  # Typed at a prompt, or part of a longer line.
                text = inspect.getsource(function)
                trees[function] = list(ast.walk(ast.parse("if 1:\n" * text[0].isspace() + text)))
        return trees

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for tree in self.trees.values() for node in tree]

    def _of(self, kind: type[_Node]) -> list[_Node]:
        return [node for node in self.nodes if isinstance(node, kind)]

    @cached_property
    def words(self) -> str:
        """Every name in the code, in lower case."""
        codes = [code for function in self.functions for code in _nested(function.__code__)]
        return " ".join(
            n for code in codes for n in (code.co_name, *code.co_names, *code.co_varnames)
        ).lower()

    def reads(self, name: str) -> bool:
        """Whether the functions that take this parameter may use it."""
        takers = [
            f for f in self.nodes if isinstance(f, ast.FunctionDef) and name in [a.arg for a in f.args.args]
        ]
        return not takers or any(_name(node) == name for taker in takers for node in ast.walk(taker))

    def _aliases(self, name: str) -> set[str]:
        """The name, and the attributes that it is stored in."""
        stores = [node for node in self._of(ast.Assign) if _name(node.value) == name]
        return {name, *(t.attr for node in stores for t in node.targets if isinstance(t, ast.Attribute))}

    def _is_among(self, name: str, nodes: Iterable[ast.AST]) -> bool:
        return not self._aliases(name).isdisjoint(map(_name, nodes))

    def is_called(self, name: str) -> bool:
        return self._is_among(name, (node.func for node in self._of(ast.Call)))

    def is_indexed(self, name: str) -> bool:
        return self._is_among(name, (node.value for node in self._of(ast.Subscript)))

    def is_exponent(self, name: str) -> bool:
        return self._is_among(name, (n.right for n in self._of(ast.BinOp) if isinstance(n.op, ast.Pow)))

    def is_flag(self, name: str) -> bool:
        tests = (node.test for node in self.nodes if hasattr(node, "test"))
        return self._is_among(name, (getattr(test, "operand", test) for test in tests))

    def is_stored(self, attribute: str) -> bool:
        return any(n.attr == attribute and isinstance(n.ctx, ast.Store) for n in self._of(ast.Attribute))

    def compared_with(self, is_it: Callable[[str], bool]) -> list[Any]:
        """The constants that a variable, or an entry of it, is tested against."""
        tests = [
            node for node in self._of(ast.Compare) if isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.In)
        ]
        return [
            part.value
            for node in tests
            if is_it(_name(node.left) or _name(getattr(node.left, "value", node)))
            for part in getattr(node.comparators[0], "elts", node.comparators[:1])
            if isinstance(part, ast.Constant)
        ]

    def names_a_kernel(self, name: str) -> bool:
        return any(map(names_kernel, self.compared_with(self._aliases(name).__contains__)))

    def attributes(self, owner: str) -> list[str]:
        """What it reads from the object of this name."""
        aliases = self._aliases(owner)
        read = (node for node in self._of(ast.Attribute) if _name(node.value) in aliases)
        return list(dict.fromkeys(node.attr for node in read if isinstance(node.ctx, ast.Load)))

    def returned(self, function: Any) -> tuple[str, ...]:
        """The names of the values that a function returns together, or of the one."""
        returns = [n.value for n in self.trees.get(function, ()) if isinstance(n, ast.Return) and n.value]
        parts = [getattr(value, "elts", [value]) for value in returns]
        return max(
            (tuple(map(_first_name, part)) for part in parts), key=lambda n: sum(map(bool, n)), default=()
        )

    def constants(self) -> Iterator[tuple[FunctionType, str, Any]]:
        """Each number that a function gives a name to or counts up to, if that is its one use there."""
        for function, nodes in self.trees.items():
            uses = Counter(repr(node.value) for node in nodes if isinstance(node, ast.Constant))
            named = [(_name(n.targets[0]), n.value) for n in nodes if isinstance(n, ast.Assign)]
            loops = [n.iter for n in nodes if isinstance(n, ast.For) and isinstance(n.iter, ast.Call)]
            named += [("iterations", n.args[-1]) for n in loops if _name(n.func) == "range" and n.args]
            for name, node in named:
                value = node.value if isinstance(node, ast.Constant) else None
                if type(value) in (int, float) and uses[repr(value)] == 1:
                    yield function, name, value

    def keys(self, mapping: str | None = None) -> list[str]:
        """The strings that it looks up in the variable of this name, or in any."""
        pairs = [(node.value, node.slice) for node in self.nodes if isinstance(node, ast.Subscript)]
        gets = [node for node in self._of(ast.Call) if _name(node.func) == "get" and node.args]
        pairs += [(getattr(node.func, "value", node), node.args[0]) for node in gets]
        return [
            key.value
            for owner, key in pairs
            if isinstance(key, ast.Constant)
            and isinstance(key.value, str)
            and mapping in (None, _name(owner))
        ]

    @cached_property
    def subtracts_bias(self) -> bool:
        """Whether it, or a function beside it that predicts, writes f as a product − b, and none as + b."""
        beside = self.functions[0].__globals__ if self.functions and not self.classes else {}
        predictors = [Source.of(f) for name, f in beside.items() if predicts(name) and inspect.isfunction(f)]
        signs = {
            type(node.op)
            for node in [*self.nodes, *(node for other in predictors for node in other.nodes)]
            if isinstance(node, ast.BinOp) and holds("bias", _name(node.right)) and _is_score(node.left)
        }
        # Platt's b1 = E1 + ... + b is a threshold, where b1 = b - E1 - ... is a bias.
        for node in self._of(ast.Assign):
            terms = _terms(node.value) if holds("pair_bias", _name(node.targets[0])) else []
            signs |= {ast.Sub if sign > 0 else ast.Add for sign, term in terms if _is_error(term)}
        return ast.Sub in signs and ast.Add not in signs

    @cached_property
    def converts_labels(self) -> bool:
        """Whether it has y == 0 or 2y − 1, which expect labels 0 and 1."""
        texts = [ast.unparse(node) for node in self.nodes if isinstance(node, ast.Compare | ast.BinOp)]
        y = r"(self\.)?(y|t|lab|targ|cl|train_?[yl]|data_?y)\w*(\[.*\]|\..*)?"
        pattern = rf"{y} ([=!]= 0(\.0)?|\* 2(\.0)? - 1(\.0)?|- 0\.5)|2(\.0)? \* {y} - 1(\.0)?"
        texts = [
            text for text in texts if not re.match(r"t\b|t[io]|te[rm]|.*(shape|size|ndim|pred|hat|out)", text)
        ]
        return any(re.fullmatch(pattern, text, re.I) for text in texts)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names in a data frame that it may take apart: its features, if it lists them, and a label."""
        lists = [node.slice.elts for node in self._of(ast.Subscript) if isinstance(node.slice, ast.List)]
        features = [str(getattr(item, "value", "")) for item in next(iter(lists), [])]
        keys = [key for key in self.keys() if key not in (*features, "x", "show_progress")]
        return (*features, keys[0]) if keys else ()

    @cached_property
    def moves_pairs(self) -> bool:
        """Whether it has SMO's limits L and H."""
        words = set(self.words.split())
        return {"l", "h", "eta"} <= words or any(
            word.strip("_").startswith("smo") and "smooth" not in word for word in words
        )

    @cached_property
    def class_names(self) -> list[Any]:
        """What it tests the labels against, other than −1, 0 and 1."""
        tested = self.compared_with(lambda name: role_of(name) == "y")
        return [value for value in dict.fromkeys(tested) if value not in (-1, 0, 1, None)]

    @cached_property
    def averages_slacks(self) -> bool:
        """Whether it multiplies C by a mean, or divides it by the number of points."""
        for product in self._of(ast.BinOp):
            above, below = _factors(product)
            by_N = any(re.fullmatch(_COUNT, ast.unparse(node), re.I) for node in below)
            by_mean = any(isinstance(node, ast.Call) and _name(node.func) == "mean" for node in above)
            names = [_name(node) for node in above]
            if (by_N or by_mean) and any((role_of(n) or role_by_words(n)) == "C" for n in names):
                return True
        return False

    @cached_property
    def slices_weights(self) -> bool:
        """Whether it treats a part of w, or of its gradient, apart from the rest."""
        parts = [node for node in self.nodes if isinstance(node, ast.Subscript)]
        return any(re.search(r"^_?d?w|weight|theta|grad|reg", _name(part.value), re.I) for part in parts)


def _name(node: ast.AST) -> str:
    """A variable's name, an attribute's, or the key in `options["key"]`."""
    key = getattr(getattr(node, "slice", None), "value", None)
    return getattr(node, "id", None) or getattr(node, "attr", None) or (key if isinstance(key, str) else "")


def _first_name(node: ast.AST) -> str:
    """The variable in `w`, `self.w`, `w[0]`, `w.value`, `w.ravel()` or `np.array(w)`."""
    if isinstance(node, ast.Call):
        if not re.fullmatch(_CONVERSIONS, _name(node.func)):
            return ""
        is_method = isinstance(node.func, ast.Attribute) and _name(node.func.value) not in ("np", "numpy")
        return _first_name(
            getattr(node.func, "value", node.func) if is_method or not node.args else node.args[0]
        )
    if isinstance(node, ast.List) and node.elts:
        return _first_name(node.elts[0])
    is_view = isinstance(node, ast.Subscript) or _name(node) in ("value", "T")
    return _first_name(node.value) if is_view and hasattr(node, "value") else _name(node)


def _terms(node: ast.AST, sign: int = 1) -> list[tuple[int, ast.AST]]:
    """The terms of a sum, each with its sign."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return _terms(node.operand, -sign)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _terms(node.left, sign) + _terms(node.right, sign if isinstance(node.op, ast.Add) else -sign)
    return [(sign, node)]


def _is_error(node: ast.AST) -> bool:
    return bool(holds("errors", _first_name(node).rstrip("12ij_")))


def _factors(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """What a product multiplies by, and what it divides by."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Mult | ast.Div):
        return [node], []
    (above, below), (up, down) = _factors(node.left), _factors(node.right)
    return (above + up, below + down) if isinstance(node.op, ast.Mult) else (above + down, below + up)


def _is_score(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return _name(node.func) in ("dot", "sum", "matmul", "inner", "float")
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _globals_read(code: CodeType) -> list[str]:
    steps = (step for inner in _nested(code) for step in dis.get_instructions(inner))
    return list(dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL"))
