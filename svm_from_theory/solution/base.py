"""What every machine's solution has. A machine's own class adds only its mathematics."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import EPS, ROUNDING, Indices, Mask, Vector, as_number, as_vector, read_only
from svm_from_theory._numerics.scale import Scale
from svm_from_theory._report import Report, Rows, show
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.problem.base import BaseProblem, title
from svm_from_theory.solution.claim import Claim, Row, Wording
from svm_from_theory.solution.expansion import KernelExpansion, joint_sums
from svm_from_theory.solution.formulas import bias_interval, bias_limits, point_kinds


class NoWeightsError(InvalidInputError, AttributeError):
    """Also an AttributeError, so that `hasattr(solution, "w")` tells whether there is a w."""


def require_weights(problem: Any) -> None:
    """Refuse to give w where it has no coordinates."""
    if not problem.is_linear:
        raise NoWeightsError(
            f"With {problem.kernel!r}, w lives in feature space and has no coordinates here. "
            "Use decision(Z) for f, and margin for 1/|w|."
        )


class ReadOff:
    """A field that may be given. If it is None, it is read from the multipliers on first use."""

    def __init__(self, read: Callable[[Any], float] = lambda self: sum(self.bias_interval) / 2) -> None:
        self.read = read

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, solution: Any, value: Any) -> None:
        vars(solution)[self.name] = None if value is None else as_number(value, self.name)

    def __get__(self, solution: Any, owner: Any = None) -> Any:
        if solution is not None and vars(solution)[self.name] is None:
            vars(solution)[self.name] = float(self.read(solution))
        return None if solution is None else vars(solution)[self.name]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaseSolution(Report):
    """An answer f(x) = Σ cᵢk(xᵢ, x) + b, ours or anyone's. Building one claims nothing: `certify` decides.

    `method`, `status`, `iterations` and the requested `tol` record how the solve went.
    """

    method: str = "given"
    status: str = "unchecked"
    iterations: int | None = None
    tol: float | None = None

    _problem_type: ClassVar[type[BaseProblem]]
    _wording: ClassVar[Wording] = Wording()
    # The field that holds one number for each point.
    _per_point: ClassVar[str] = "alpha"

    if TYPE_CHECKING:  # Each machine has these as fields, in its own order.
        problem = cast(Any, None)
        bias = cast(Any, None)

    def __post_init__(self) -> None:
        if not isinstance(self.problem, self._problem_type):
            raise InvalidInputError(
                f"A {type(self).__name__} needs a {self._problem_type.__name__} first, "
                f"but got {type(self.problem).__name__}."
            )
        name = self._per_point
        vars(self)[name] = as_vector(vars(self)[name], name, len(self.problem))

    # The mathematics that each machine states.

    @property
    def objective(self) -> float:
        """The dual value. At the optimum it is also the primal value."""
        raise NotImplementedError

    def _surplus(self, f: Vector) -> Vector:
        """By how much each primal constraint holds without its slack, given f at the training points."""
        raise NotImplementedError

    def _primal_value(self, at_top: Mask) -> float:
        """The primal objective at this f, with the least slacks that make it feasible."""
        raise NotImplementedError

    # What a machine may restate.

    @property
    def _multipliers(self) -> Vector:
        return vars(self)[self._per_point]

    @property
    def _coefficients(self) -> Vector:
        return self._multipliers * self.problem.y

    @property
    def _box(self) -> Any:
        return self.problem.dual_data

    @property
    def _scale(self) -> Scale:
        return self.problem.scale

    def _kinds(self, at_zero: Mask, at_top: Mask) -> NDArray[Any]:
        # An f that is 0 but for rounding counts as 0. The bias carries the rounding of any free point.
        doubt = self._rounding.max() + ROUNDING * (self._scale.unit + abs(self.bias))
        return point_kinds(at_zero, at_top, self.problem.y, self._f + doubt)

    def _more_rows(self, at_top: Mask) -> Mapping[str, Row]:
        return {}

    def _finished(self) -> Any:
        """The answer as `solve` returns it, or the error that an optimum which decides nothing deserves."""
        return self

    # What follows from those.

    @cached_property
    def support(self) -> Indices:
        """The indices of the points that f is built from. Our solvers return exact zeros for the others."""
        return read_only(np.flatnonzero(self._coefficients))

    @cached_property
    def kinds(self) -> NDArray[Any]:
        """Each point's kind, read from its multiplier."""
        return read_only(self._kinds(self._multipliers <= 0, self._multipliers >= self._box.upper))

    @property
    def bias_interval(self) -> tuple[float, float]:
        """Every optimal bias for these multipliers. Its ends are equal if each fixed sum has a free one.

        With two sums the offsets are b ± ρ or b ± ε, so these are the biases that suit some ρ or ε.
        """
        lo, hi = (sum(ends) / len(ends) for ends in zip(*self._offsets, strict=True))
        return lo, hi

    @property
    def w(self) -> Vector:
        """The weight vector of a linear machine."""
        require_weights(self.problem)
        return self._evaluator.weights

    @cached_property
    def expansion(self) -> KernelExpansion:
        """All that prediction needs: the support vectors, their coefficients, the bias and the kernel."""
        return replace(self._unbiased, bias=self.bias)

    def decision(self, Z: Any) -> Vector:
        """f(z) for each point of Z."""
        return self.expansion.decision(Z)

    def predict(self, Z: Any) -> NDArray[Any]:
        """sign f(z) for each point of Z, with sign 0 = +1."""
        return self.expansion.predict(Z)

    @cached_property
    def training_values(self) -> Vector:
        """f at the training points, without the bias."""
        return read_only(self._evaluator.kernel_sum(self.problem.X))

    @property
    def claim(self) -> Claim:
        """What `certify` judges."""
        a, f = self._multipliers, self._f
        return Claim(
            a=a,
            box=self._box,
            surplus=self._surplus(f),
            rounding=np.resize(self._f_rounding, len(a)),
            scale=self._scale,
            wording=self._wording,
            points=len(f),
            dual=self.objective,
            bias_interval=self.bias_interval,
            primal=self._primal_value,
            kinds=self._kinds,
            rows=self._more_rows,
            tilt=self._tilt,
            value_rounding=float(np.abs(self._coefficients) @ self._rounding),
        )

    @cached_property
    def _f(self) -> Vector:
        return self.training_values + self.bias

    @cached_property
    def _unbiased(self) -> KernelExpansion:
        problem, used = self.problem, self.support
        f = KernelExpansion(problem.X[used], self._coefficients[used], 0.0, problem.kernel)
        return replace(f, w=f.weights) if problem.is_linear else f

    @property
    def _evaluator(self) -> KernelExpansion:
        """The same function, perhaps without the points that a stored w does not need."""
        return self._unbiased

    @cached_property
    def _squared_norm(self) -> float:
        return float(self.w @ self.w if self.problem.is_linear else self._coefficients @ self.training_values)

    @cached_property
    def _offsets(self) -> list[tuple[float, float]]:
        return self._offsets_at(self._surplus(self.training_values), self._scale)

    def _offsets_at(self, surplus: Vector, scale: Scale) -> list[tuple[float, float]]:
        """For each fixed sum, the offsets that may be added to f, given the `surplus` without any."""
        box, (at_zero, at_top) = self._box, scale.on_bounds(self._multipliers)
        wanted, rounding, intervals = 0 - box.signs * surplus, np.resize(self._rounding, len(surplus)), []
        for rows in (fixed.members for fixed in box.sums):
            sides = box.signs, at_zero | ~rows, at_top | ~rows  # A point on both bounds has no say.
            lo, hi = bias_interval(wanted, *sides)
            if lo == hi:  # Points whose r is mostly rounding must not drag the mean from those that know.
                ends = bias_limits(wanted, *sides, -rounding)
                lo = hi = min(max(lo, min(ends)), max(ends))
            intervals.append((lo, hi))
        return intervals

    # How far float64 can be trusted here.

    @cached_property
    def _rounding(self) -> Vector:
        """How far rounding can move `training_values`, apart from a shift that the bias takes up."""
        return self._unbiased.rounding(self.problem.X) + self._unbiased.rounding_through_w(self.problem.X)

    @property
    def _f_rounding(self) -> Vector:
        return self._rounding + EPS * (abs(self.bias) + np.abs(self._f))

    @property
    def _tilt(self) -> float:
        return self._unbiased.tilt(self.problem.X) if self._box.ignores_shifts else 0.0

    @property
    def _is_flat(self) -> bool:
        """Whether w = 0, to within rounding."""
        values = self.training_values
        size = np.ptp(values) if self._box.sums else np.abs(values).max()
        return bool(size <= 4 * self._rounding.max() or self._squared_norm <= 0)

    def __repr__(self) -> str:
        return f"<{self._headline()}, objective {self.objective:.6g}, {len(self.support)} support vectors>"

    def _headline(self) -> str:
        return f"{title(self.problem)} ({self.method}, {self.status})"

    def _rows(self) -> Rows:
        rows = [("objective", self.objective), self._bias_row(), self._support_row()]
        return [*rows, ("w", self.w)] if self.problem.is_linear else rows

    def _bias_row(self) -> tuple[str, Any]:
        lo, hi = self.bias_interval
        return "bias", show(self.bias) + (f" (any value in {show((lo, hi))})" if show(lo) != show(hi) else "")

    def _support_row(self) -> tuple[str, Any]:
        return "support vectors", f"{len(self.support)} of {len(self.problem)}"


_Solution = TypeVar("_Solution", bound=BaseSolution)


def recorded(solution: _Solution, **record: Any) -> _Solution:
    """The same answer with another record of how it was found. Unlike `replace`, it keeps its values."""
    same = copy.copy(solution)
    vars(same).update(record)
    if "bias" in record:
        for stale in ("expansion", "kinds", "_f"):
            vars(same).pop(stale, None)
    return same


def finished(solution: _Solution) -> _Solution:
    """The answer as `solve` returns it."""
    return solution._finished()


def multipliers_of(solution: BaseSolution) -> Vector:
    """The answer as the variables of its problem's `dual_data`."""
    return solution._multipliers


def evaluate_together(solutions: Sequence[BaseSolution], compiled: bool = False) -> None:
    """Work out the `training_values` of answers on the same points, in one float64 pass over the kernel.

    A solver steers by the values that this leaves, so the judge's pass is the only one. It supplies none.
    """
    problem = solutions[0].problem
    if not problem.is_linear:  # Otherwise each goes through its own w, which costs nothing.
        coefficients = np.column_stack([solution._coefficients for solution in solutions])
        sums = joint_sums(problem.kernel, problem.X, problem.X, coefficients, compiled)
        for solution, values in zip(solutions, sums.T.copy(), strict=True):
            vars(solution)["training_values"] = read_only(values)
