"""What the SVM's relatives have in common. Each machine's own module supplies the mathematics."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import Indices, Mask, Matrix, Points, Vector, as_floats, as_number, read_only
from svm_from_theory._report import Report, Rows, show
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel, Linear
from svm_from_theory.kernels.base import sums_to_zero
from svm_from_theory.kernels.standard import linear_weights
from svm_from_theory.kkt.concavity import require_concave
from svm_from_theory.machines.feasible import FeasibleSet
from svm_from_theory.problem import as_penalty, feature_radii
from svm_from_theory.solution import KernelExpansion
from svm_from_theory.solution.classifier import _NoWeightsError
from svm_from_theory.solvers.formulation import Formulation

if TYPE_CHECKING:
    from svm_from_theory.solvers.fast import Programme


class MachineProblem(Report, ABC):
    """A frozen dataclass with the points `X`, a `kernel`, and the machine's own parameters."""

    X: Points
    kernel: Kernel
    _title: ClassVar[str]

    @abstractmethod
    def primal(self) -> Formulation:
        """The primal in cvxpy, one named constraint a line."""

    @abstractmethod
    def dual(self) -> Formulation:
        """The dual in cvxpy, one named constraint a line."""

    def __len__(self) -> int:
        return len(self.X)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._arguments().values())

    @cached_property
    def gram(self) -> Matrix:
        """Kᵢⱼ = k(xᵢ, xⱼ), computed on first use."""
        return read_only(self.kernel(self.X))

    @property
    def is_linear(self) -> bool:
        """Whether w lives in the space of the points themselves."""
        return type(self.kernel) is Linear

    @cached_property
    def _radii(self) -> Vector:
        """Each point's distance in feature space from a typical point, as for the classifier."""
        return feature_radii(self.kernel, self.X)

    def _arguments(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"<{self._headline()}>"

    def _headline(self) -> str:
        return f"{self._title}: {len(self)} points, {self.kernel!r}"

    def _rows(self) -> Rows:
        shown = self._arguments().items()
        return [
            (name, value) for name, value in shown if name not in ("X", "y", "kernel") and value is not None
        ]


class QuadraticProblem(MachineProblem):
    """A machine whose dual is a quadratic programme over a `FeasibleSet`."""

    # Whether moving every point by the same vector in feature space leaves the multipliers as they are.
    _ignores_shifts: ClassVar[bool] = True

    @property
    @abstractmethod
    def _feasible(self) -> FeasibleSet:
        """The dual's constraints."""

    @abstractmethod
    def _programme(self, X: Points, start: Vector) -> "Programme":
        """The translation for the fast solver."""

    @abstractmethod
    def _solution(self, a: Vector, **record: Any) -> "QuadraticSolution":
        """The translation back."""

    def _rescaled(self, Phi: Matrix, radius: float) -> tuple["QuadraticProblem", float]:
        """The problem on the features Φ/radius, and what its multipliers are to be multiplied by."""
        return type(self)(**self._arguments() | {"X": Phi / radius, "kernel": None}), 1.0

    def _require_convex(self) -> None:
        require_concave(self.kernel, self.X)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MachineSolution(Report, ABC):
    """An answer to a relative's problem, ours or anyone's. Building one claims nothing: `certify` decides.

    `method`, `status`, `iterations` and the requested `tol` record how the solve went.
    """

    method: str = "given"
    status: str = "unchecked"
    iterations: int | None = None
    tol: float | None = None

    if TYPE_CHECKING:
        # Each machine has these as fields, in its own order.
        problem = cast(Any, None)
        bias = cast(Any, None)

    @property
    @abstractmethod
    def _coefficients(self) -> Vector:
        """The cᵢ of f(x) = Σ cᵢk(xᵢ, x) + b, one for each point."""

    @property
    @abstractmethod
    def objective(self) -> float:
        """The dual value. At the optimum it is also the primal value."""

    @cached_property
    def support(self) -> Indices:
        """The indices of the points that f is built from. Our solvers return exact zeros for the others."""
        return read_only(np.flatnonzero(self._coefficients))

    @property
    def w(self) -> Vector:
        """The weight vector of a linear machine."""
        if self._unbiased.w is None:
            raise _NoWeightsError(
                f"With {self.problem.kernel!r}, w lives in feature space and has no coordinates here. "
                "Use decision(Z) for f."
            )
        return self._unbiased.w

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
    def _unbiased(self) -> KernelExpansion:
        points, c = self.problem.X[self.support], self._coefficients[self.support]
        w = read_only(linear_weights(points, c)[0]) if self.problem.is_linear else None
        return KernelExpansion(points, c, 0.0, self.problem.kernel, w)

    @cached_property
    def _values(self) -> Vector:
        """f at the training points, without the bias."""
        return read_only(self._unbiased._without_bias(self.problem.X))

    def _require_problem(self, kind: type) -> None:
        if not isinstance(self.problem, kind):
            raise InvalidInputError(
                f"A {type(self).__name__} needs a {kind.__name__} first, "
                f"but got {type(self.problem).__name__}."
            )

    def __repr__(self) -> str:
        return f"<{self._headline()}, objective {self.objective:.6g}, {len(self.support)} support vectors>"

    def _headline(self) -> str:
        return f"{self.problem._title} ({self.method}, {self.status})"


@dataclass(frozen=True, eq=False, repr=False)
class QuadraticSolution(MachineSolution):
    """Each multiplier aᵢ belongs to one primal constraint, whose surplus is sᵢ(offset − wantedᵢ)."""

    # The multipliers' name and bound, and the conditions below the bound and above 0, for the certificate.
    _wording: ClassVar[tuple[str, str, str, str]]

    @property
    def _multipliers(self) -> Vector:
        """a, in the order of the problem's feasible set. It is α unless a point has two multipliers."""
        return vars(self)["alpha"]

    @property
    @abstractmethod
    def _wanted(self) -> Vector:
        """The offset at which each multiplier's constraint would be active."""

    @property
    @abstractmethod
    def _unit(self) -> float:
        """What an error in f is compared with, as a classifier's is with its margin of 1."""

    @abstractmethod
    def _primal_value(self) -> float:
        """The primal objective at this f, with the least slacks that make it feasible."""

    @abstractmethod
    def _kinds(self, at_zero: Mask, at_top: Mask) -> NDArray[Any]:
        """Each point's kind, from where the multipliers sit in their box."""

    @property
    def _offsets(self) -> tuple[float, ...]:
        """The multiplier that this answer claims for each fixed sum."""
        return (self.bias,)

    @property
    def _reach(self) -> float:
        """The scale of the default tolerance: `_unit`, or less where C keeps f from varying that much."""
        return self._unit

    def _require_informative(self) -> None:
        """Refuse an optimum that decides nothing."""

    @property
    def bias_interval(self) -> tuple[float, float]:
        """Every optimal bias for these multipliers. Its ends are equal unless none of them is free."""
        return self._intervals[0]

    @cached_property
    def kinds(self) -> NDArray[Any]:
        """Each point's kind, read from its multiplier."""
        return read_only(self._kinds(*self.problem._feasible.at_bounds(self._multipliers, 0)))

    @cached_property
    def _intervals(self) -> list[tuple[float, float]]:
        return self.problem._feasible.offsets(self._multipliers, self._wanted)

    @cached_property
    def _squared_norm(self) -> float:
        w = self._unbiased.w
        return float(self._coefficients @ self._values if w is None else w @ w)

    @cached_property
    def _rounding(self) -> Vector:
        """How far rounding can move `_values`, apart from a shift that the bias takes up."""
        f, X = self._unbiased, self.problem.X
        if f.w is None or not len(f.points):
            return f._rounding(X)
        arms = X - f.points.mean(axis=0) if sums_to_zero(f.coefficients) else X
        return f._rounding(X) + np.abs(arms) @ linear_weights(f.points, f.coefficients)[1]

    @property
    def _is_flat(self) -> bool:
        """Whether f is the same at every point, to within rounding."""
        return bool(np.ptp(self._values) <= 4 * self._rounding.max() or self._squared_norm <= 0)

    def _settle_bias(self) -> None:
        vars(self)["bias"] = (
            sum(self.bias_interval) / 2 if self.bias is None else as_number(self.bias, "bias")
        )

    def _rows(self) -> Rows:
        lo, hi = self.bias_interval
        rows: list[tuple[str, Any]] = [
            ("objective", self.objective),
            ("bias", show(self.bias) + (f" (any value in {show((lo, hi))})" if show(lo) != show(hi) else "")),
            ("support vectors", f"{len(self.support)} of {len(self.problem)}"),
        ]
        return [*rows, ("w", self.w)] if self.problem.is_linear else rows


def as_finite_penalty(C: Any, length: int) -> float | Vector:
    """C as one positive, finite value or one per point."""
    values = as_floats(C, "C")
    if not np.all(np.isfinite(values) & (values > 0)):
        raise InvalidInputError(
            f"C must be finite and greater than 0 for this machine, but it is {show(values)}. "
            "It is the price of slack. Only Problem has a hard margin."
        )
    return as_penalty(C, length)


def limited_reach(problem: MachineProblem, upper: Vector, unit: float) -> float:
    """How far multipliers up to `upper` can spread f, at most `unit` and not absurdly less."""
    with np.errstate(over="ignore"):
        return float(np.clip(problem._radii.max() * (problem._radii @ upper), 1e-7 * unit, unit))
