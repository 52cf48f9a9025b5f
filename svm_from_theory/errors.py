"""The package's errors. Each says what was found, why the theory cannot accept it, and what to do."""

from typing import Any

__all__ = [
    "InvalidInputError",
    "NotConvergedError",
    "NotPSDError",
    "NotSeparableError",
    "SVMError",
    "TooLargeError",
]


class SVMError(Exception):
    """The base of every error that this package raises on purpose."""


class InvalidInputError(SVMError, ValueError):
    """The input does not describe a problem: wrong shapes, values, labels, parameters or files."""


class TooLargeError(InvalidInputError):
    """The input is past a stated limit. It is refused before any memory or time is spent."""


class _RefutedError(SVMError):
    def __init__(self, message: str, witness: Any = None) -> None:
        super().__init__(message)
        self.witness = witness


class NotSeparableError(_RefutedError):
    """No hard margin exists. `witness` is a point that lies in both classes' convex hulls."""


class NotPSDError(_RefutedError):
    """A matrix is not positive semidefinite. `witness` holds a vector c with cᵀKc < 0."""


class NotConvergedError(SVMError):
    """A solver stopped without a proved answer. `solution` is its last iterate, if it has one."""

    def __init__(self, message: str, solution: Any = None) -> None:
        super().__init__(message)
        self.solution = solution
