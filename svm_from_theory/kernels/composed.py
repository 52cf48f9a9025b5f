"""What all kernels built from other kernels share: the limits on nesting, their points, their rounding."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from svm_from_theory._arrays import Points, Vector, read_only
from svm_from_theory._numerics.points import filled, is_sparse, stacked
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.kernels.base import Kernel, require_kernel

# Evaluating, printing and saving all recurse, and k = k + k doubles the work at every step.
MAX_DEPTH = 64
MAX_PARTS = 2_000


def require_modest(depth: int, parts: int) -> None:
    """Refuse an expression past the limits."""
    if depth > MAX_DEPTH or parts > MAX_PARTS:
        found = f"is nested over {MAX_DEPTH} deep" if depth > MAX_DEPTH else f"has over {MAX_PARTS:,} parts"
        raise TooLargeError(
            f"The kernel {found}, which is the limit. Write repeated steps as one: "
            "n * k, k ** n or PolynomialOf(k, coefficients)."
        )


class Composed(Kernel):
    """A frozen dataclass whose fields hold other kernels: by default one, named `kernel`."""

    # How many times one evaluation evaluates each part.
    _passes: ClassVar[int] = 1
    _takes_sparse = True

    def __post_init__(self) -> None:
        for part in self._parts:
            require_kernel(part, f"The kernel inside {type(self).__name__}")
        require_modest(*self._extent)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._parameters().values())

    @property
    def _parts(self) -> tuple[Kernel, ...]:
        return (vars(self)["kernel"],)

    @cached_property
    def _extent(self) -> tuple[int, int]:
        """The depth of the expression, and the number of kernels that one evaluation visits."""
        inner = [part._extent if isinstance(part, Composed) else (0, 1) for part in self._parts]
        return 1 + max((d for d, _ in inner), default=0), 1 + self._passes * sum(n for _, n in inner)

    @property
    def _takes_any_points(self) -> bool:
        return all(part._takes_any_points for part in self._parts)

    def prepare(self, X: Any, name: str = "X") -> Points:
        first, *others = [part for part in self._parts if not part._takes_any_points] or self._parts[:1]
        points = first.prepare(X, name)
        is_kept = self._takes_sparse and not any(part._takes_any_points for part in self._parts)
        for other in others:
            theirs = other.prepare(X, name)
            is_kept &= is_sparse(theirs)
            if (theirs.shape, theirs.dtype) != (points.shape, points.dtype):
                raise InvalidInputError(
                    f"{first!r} and {other!r} take different kinds of points, so they cannot be combined. "
                    "Give each its share of a point with Mapped(kernel, function)."
                )
        return read_only(points if is_kept else filled(points))

    def sum_rounding(self, Z: Points, X: Points, coefficients: Vector) -> Vector:
        if not self.is_proved:
            return super().sum_rounding(Z, X, coefficients)
        with np.errstate(over="ignore"):
            errors = np.sqrt(self._bounds(stacked(Z, X))[1])
        return errors[: len(Z)] * (errors[len(Z) :] @ np.abs(coefficients))


def bracketed(kernel: Kernel, x: str, z: str) -> str:
    """The kernel's formula, fit to be a factor."""
    return kernel._formula(x, z) if kernel._is_atom else f"({kernel._formula(x, z)})"


def operand(kernel: Kernel) -> str:
    """The kernel's repr, fit to stand beside an operator."""
    return repr(kernel) if kernel._is_atom else f"({kernel!r})"


def require_callable(function: Any, owner: str, example: str, arguments: int = 1) -> None:
    """Refuse anything that is not a function of this many arguments."""
    if not callable(function) or isinstance(function, Kernel):
        raise InvalidInputError(f"{owner} needs a function such as {example}, not {ascii(function)[:40]}.")
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except ValueError:  # Some built-in functions do not say what they take.
        pass
    except TypeError as error:
        raise InvalidInputError(
            f"{owner} calls its function with {'one argument' if arguments == 1 else 'two arguments'}, which "
            f"this one does not take ({ascii(str(error))[1:-1]}). Write it as in {example}."
        ) from None


def name_of(function: Callable[..., Any], default: str) -> str:
    """What to call a user's function in a formula."""
    name = str(getattr(function, "__name__", ""))
    return name if name.isidentifier() and name.isascii() else default
