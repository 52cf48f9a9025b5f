"""What every machine's problem has, and the checks of the arguments that they share."""

from dataclasses import fields
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from svm_from_theory._arrays import Matrix, Points, Vector, as_floats, read_only
from svm_from_theory._numerics.features import bulk_radii, feature_radii
from svm_from_theory._numerics.scale import Scale, bulk
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Kernel, Linear
from svm_from_theory.kernels.base import require_kernel

if TYPE_CHECKING:
    from svm_from_theory.problem.dual import Dual


class BaseProblem(Report):
    """A frozen dataclass of the points `X`, a `kernel` and the machine's own parameters.

    `name` stands for the machine in saved files and after `--machine`, whose help shows `summary`.
    `task` is "classification", "regression" or "novelty". `methods` are those that `solve` may use.
    The fields are what is saved, and the constructor takes them by name.
    """

    X: Points
    kernel: Kernel
    name: ClassVar[str]
    summary: ClassVar[str] = ""
    task: ClassVar[str] = "classification"
    methods: ClassVar[tuple[str, ...]] = ("auto", "fast")
    is_quadratic: ClassVar[bool] = True

    @property
    def dual_data(self) -> "Dual":
        """The dual as data for the solvers."""
        raise InvalidInputError(
            f"A {type(self).__name__} has no single quadratic dual. Use a two-class Problem."
        )

    def solution_at(self, a: Vector, **record: Any) -> Any:
        """The solution whose multipliers are the variables `a` of `dual_data`."""
        raise NotImplementedError

    @cached_property
    def gram(self) -> Matrix:
        """Kᵢⱼ = k(xᵢ, xⱼ), computed on first use."""
        return read_only(self.kernel(self.X))

    @property
    def is_linear(self) -> bool:
        """Whether w lives in the space of the points themselves."""
        return type(self.kernel) is Linear  # A subclass may compute something else.

    @cached_property
    def scale(self) -> Scale:
        """What counts as small in this problem."""
        dual, prices = self.dual_data, self._prices
        # Without a free bias, it is the distance from the origin that moves f.
        radii = self._radii if dual.sums else np.sqrt(np.abs(self.kernel.diagonal(self.X)) + dual.constant)
        if np.isinf(prices).any():
            return Scale(dual.per_variable(radii), dual.upper)
        with np.errstate(over="ignore"):
            spreads = [
                float(r.max() * (r @ prices)) for r in (radii, self._near if dual.sums else bulk(radii))
            ]
        return Scale(dual.per_variable(radii), dual.upper, min(spreads), extent=min(spreads[0], 1.0))

    @cached_property
    def _near(self) -> Vector:
        return bulk_radii(self.kernel, self.X, self._radii)

    @cached_property
    def _radii(self) -> Vector:
        return feature_radii(self.kernel, self.X)

    @property
    def _prices(self) -> Vector:
        """How large each point's multiplier can usefully be."""
        return self.dual_data.upper[: len(self)]

    def __len__(self) -> int:
        return len(self.X)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **arguments(self)), ()

    def _headline(self) -> str:
        return f"{title(self)}: {len(self)} points, {self.kernel!r}"

    def _rows(self) -> Rows:
        shown = arguments(self).items()
        return [(key, value) for key, value in shown if key not in ("X", "y", "kernel") and value is not None]


def title(problem: BaseProblem) -> str:
    """What the machine is called in reports."""
    return getattr(problem, "_title", type(problem).__name__)


def arguments(problem: Any) -> dict[str, Any]:
    """What its constructor was given, after checking."""
    return {item.name: getattr(problem, item.name) for item in fields(problem)}


_Problem = TypeVar("_Problem", bound=BaseProblem)


def on_same_points(problem: BaseProblem, kind: type[_Problem], **changes: Any) -> _Problem:
    """A problem of this `kind` that shares the checked points, and their radii. `changes` are not checked.

    Problems on the very same array of points can share kernel rows while they are solved.
    """
    made = object.__new__(kind)
    given = {item.name: getattr(problem, item.name, None) for item in fields(kind)}  # type: ignore[arg-type]
    vars(made).update(given | changes, _radii=problem._radii, _near=problem._near)
    return made


def as_kernel(kernel: Any) -> Kernel:
    """The kernel argument of any problem. None is the linear kernel."""
    return Linear() if kernel is None else require_kernel(kernel)


def as_training_points(X: Any, kernel: Kernel) -> Points:
    """The points of any problem. A flat list of numbers is that many points on a line."""
    try:
        flat = np.ndim(X) == 1 and np.asarray(X).dtype.kind in "biuf"
    except ValueError:  # Ragged: the kernel either takes such points or explains why not.
        flat = False
    return kernel.prepare(np.reshape(np.asanyarray(X), (-1, 1)) if flat else X)


def as_penalty(C: Any, length: int) -> float | Vector:
    """C as one positive value or one per point. Infinity is allowed."""
    values = as_floats(C, "C")
    if values.ndim and values.shape != (length,):
        raise InvalidInputError(
            f"C has shape {values.shape}, but there are {length} points. Give one value, or one per point."
        )
    if not np.all(values > 0):
        raise InvalidInputError(
            f"C must be greater than 0, but it includes {values[~(values > 0)].flat[0]:g}. It is the price "
            "of slack and the upper bound of alpha. Use math.inf for the hard margin."
        )
    return read_only(values) if values.ndim else float(values)
