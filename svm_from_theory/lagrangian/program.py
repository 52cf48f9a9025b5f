"""L1 and L3: the general problem and its Lagrangian."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_from_theory._arrays import Mask, Vector, as_count, as_floats, as_vector, read_only
from svm_from_theory._limits import require_cubic
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.lagrangian.functions import Affine, Differentiable, Domain, Quadratic, as_function


@dataclass(frozen=True, eq=False)
class Layout:
    """One entry per scalar constraint: equalities first, and a vector's components in order."""

    names: tuple[str, ...]
    is_equality: Mask
    is_affine: Mask
    is_domain: Mask
    is_open: Mask


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Program(Report):
    """Minimise f(x) subject to cᵢ(x) = 0 for i ∈ E and cᵢ(x) ≥ 0 for i ∈ I.

    x is a vector of `variables` numbers. Constraints come as a list, or as a dict that names them, and each
    may return a number or a vector. They are numbered, like their multipliers, with the equalities first.
    `scale` is the typical size of the variables, one value or one each: see `check_kkt`.

    >>> program = Program(lambda x: x[0] ** 2, variables=1, inequalities=[lambda x: x[0] - 1])
    >>> program.objective([3]), program.constraints([3]).tolist(), program.lagrangian([3], [2])
    (9.0, [2.0], 5.0)
    """

    f: Differentiable
    variables: int
    equalities: Mapping[str, Differentiable]
    inequalities: Mapping[str, Differentiable]
    scale: Vector | None

    def __init__(
        self, f: Any, *, variables: int, equalities: Any = (), inequalities: Any = (), scale: Any = None
    ) -> None:
        variables = as_count(variables, "variables")
        require_cubic(variables, "A general program", "Here each variable counts as a point.")
        equalities = _named(equalities, 1)
        inequalities = _named(inequalities, 1 + len(equalities))
        if shared := sorted(equalities.keys() & inequalities.keys()):
            raise InvalidInputError(f"Two constraints are both named {shared[0]!a}. Rename one.")
        for name, function in [("f", f), *equalities.items(), *inequalities.items()]:
            _require_variables(name, function, variables)
        vars(self).update(
            f=as_function(f),
            variables=variables,
            equalities=equalities,
            inequalities=inequalities,
            scale=as_scale(scale, variables),
        )

    def objective(self, x: Any) -> float:
        """f(x)."""
        values = _evaluated("The objective", self.f, self._point(x))
        if len(values) != 1:
            raise InvalidInputError(f"The objective must return one number, but it returns {len(values)}.")
        return float(values[0])

    def constraints(self, x: Any) -> Vector:
        """Every cᵢ(x), equalities first."""
        return np.concatenate([np.zeros(0), *self._blocks(self._point(x))])

    def lagrangian(self, x: Any, multipliers: Any) -> float:
        """L(x, λ) = f(x) − Σ λᵢcᵢ(x)."""
        c = self.constraints(x)
        return self.objective(x) - float(as_multipliers(multipliers, len(c)) @ c)

    @property
    def is_convex(self) -> bool:
        """Whether f is proved convex, the equalities affine and the inequalities concave.

        Only `Affine`, `Quadratic` and cvxpy's rules give a proof. For other functions see `convexity`.
        """
        return (
            self.f.is_convex
            and all(c.is_affine for c in self.equalities.values())
            and all(c.is_concave for c in self.inequalities.values())
        )

    @property
    def _functions(self) -> dict[str, Differentiable]:
        return {**self.equalities, **self.inequalities}

    def _point(self, x: Any, name: str = "x") -> Vector:
        return as_vector(np.atleast_1d(as_floats(x, name)), name, self.variables)

    def _blocks(self, x: Vector) -> list[Vector]:
        return [_evaluated(f"Constraint {name!a}", c, x) for name, c in self._functions.items()]

    def layout_at(self, x: Vector) -> Layout:
        names, kinds = [], []
        for (name, c), block in zip(self._functions.items(), self._blocks(x), strict=True):
            names += [name] if len(block) == 1 else [f"{name}[{k}]" for k in range(len(block))]
            is_open = isinstance(c, Domain) and c.is_open
            kinds += [(name in self.equalities, c.is_affine, isinstance(c, Domain), is_open)] * len(block)
        return Layout(tuple(names), *read_only(np.array(kinds, dtype=bool).reshape(-1, 4).T))

    def values_at(self, x: Vector, *, beyond: float = 0.0) -> Vector | None:
        """(f, c₁, c₂, …) at a point that a search chose, or None outside the functions' domain.

        A formula runs on smoothly past a closed `Domain`, and may be followed that far `beyond` it.
        """
        functions = (self.f, *self._functions.values())
        try:
            blocks = [function.values_at(x) for function in functions]
        except (ValueError, ArithmeticError):
            return None
        for c, block in zip(functions, blocks, strict=True):
            if isinstance(c, Domain) and np.any(block <= 0 if c.is_open else block < -beyond):
                return None
        values = np.concatenate(blocks)
        return values if np.isfinite(values).all() else None

    def _headline(self) -> str:
        return f"Program: minimise f over {self.variables} variable{'s' * (self.variables > 1)}"

    def _rows(self) -> Rows:
        return [
            ("equalities (= 0)", ", ".join(self.equalities) or "none"),
            ("inequalities (>= 0)", ", ".join(self.inequalities) or "none"),
            ("convex", "proved" if self.is_convex else "not proved"),
        ]


def _named(constraints: Any, first: int) -> Mapping[str, Differentiable]:
    if not isinstance(constraints, Mapping):
        listed = constraints if np.iterable(constraints) else [constraints]
        constraints = {f"c{number}": c for number, c in enumerate(listed, first)}
    return {str(name): as_function(c) for name, c in constraints.items()}


def _require_variables(name: str, function: Any, variables: int) -> None:
    if isinstance(function, Affine | Quadratic):
        columns = (function.A if isinstance(function, Affine) else function.P).shape[1]
        if columns != variables:
            raise InvalidInputError(
                f"The matrix of {name!a} has {columns} columns, but variables={variables}. "
                "Give it one column per variable."
            )


def _evaluated(what: str, function: Differentiable, x: Vector) -> Vector:
    try:
        values = function.values_at(x)
    except IndexError as error:
        raise InvalidInputError(
            f"{what} reads past the end of x ({error}). Indices start at 0; check them and `variables`."
        ) from error
    except TypeError as error:
        raise InvalidInputError(
            f"{what} fails with {error!a}. It gets one argument, the vector of all the variables, "
            "as in lambda x: x[0] + x[1]."
        ) from error
    except InvalidInputError:
        raise
    except (ValueError, ArithmeticError) as error:
        raise InvalidInputError(
            f"{what} fails at x with {error!a}. Check the function, and choose a point inside its domain."
        ) from error
    if not np.isfinite(values).all():
        raise InvalidInputError(f"{what} is NaN or infinite at x. Choose a point inside its domain.")
    return values


def as_multipliers(multipliers: Any, length: int) -> Vector:
    """One finite λᵢ per scalar constraint."""
    return as_vector(np.atleast_1d(as_floats(multipliers, "multipliers")), "multipliers", length)


def as_scale(scale: Any, variables: int) -> Vector | None:
    """The typical size of each variable, from one value or one each."""
    if scale is None:
        return None
    scale = as_floats(scale, "scale")
    scale = as_vector(scale if scale.ndim else np.full(variables, scale), "scale", variables)
    if scale.min() <= 0:
        raise InvalidInputError(f"scale must be greater than 0, but it includes {scale.min():g}.")
    return scale


def as_program(program: Any) -> Program:
    """The first argument of every function on programs."""
    if not isinstance(program, Program):
        raise InvalidInputError(
            f"A Program is needed, but got {type(program).__name__}. Build one with Program(f, variables=n), "
            "from_cvxpy(problem) or, for an SVM, primal_program(problem)."
        )
    return program
