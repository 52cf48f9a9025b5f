"""Reading numbers as fractions, and writing fractions as text and LaTeX."""

import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from svm_from_theory.errors import InvalidInputError

Fractions: TypeAlias = tuple[Fraction, ...]
# An array of Python integers or fractions: numpy's indexing without its rounding or overflow.
Exact: TypeAlias = NDArray[Any]

# A decimal this short was typed by someone, and is taken at its word.
_TYPED_DIGITS = 12
# A longer one is p/q if that rounds to it and |p|·q is at most this. By chance, one float in 10⁴ does.
_SMALL_FRACTION = 10**11
# Text such as "1e999999999" would take minutes to expand.
_LARGEST_EXPONENT = 400


def as_fraction(value: Any, name: str = "value") -> Fraction:
    """The rational number that `value` stands for.

    Integers, fractions, decimals and text such as "2/7" are exact already. A float is read as the
    decimal that Python prints for it, unless that is long and the float is a rounded small fraction.
    Either way the result rounds back to the same float.

    >>> [str(as_fraction(value)) for value in (0.1, 1 / 3, "2/7", 1e-9)]
    ['1/10', '1/3', '2/7', '1/1000000000']
    """
    try:
        if isinstance(value, numbers.Rational):
            return Fraction(int(value.numerator), int(value.denominator))
        if isinstance(value, float | np.floating | np.bool_):
            return _from_float(float(value))
        if isinstance(value, str | Decimal):
            _, _, exponent = str(value).lower().partition("e")
            if abs(int(exponent or 0)) <= _LARGEST_EXPONENT:
                return Fraction(value)
    except (ValueError, ArithmeticError):
        pass
    raise InvalidInputError(
        f'{name} must be a finite rational number such as 3, 0.25 or "2/7", but it is {ascii(value)[:40]}.'
    )


def _from_float(value: float) -> Fraction:
    decimal = Decimal(repr(value))
    printed = Fraction(decimal)
    if len("".join(map(str, decimal.as_tuple().digits)).rstrip("0")) <= _TYPED_DIGITS:
        return printed
    largest_denominator = math.isqrt(int(_SMALL_FRACTION / abs(printed)))
    small = Fraction(value).limit_denominator(max(1, min(largest_denominator, _SMALL_FRACTION)))
    return small if float(small) == value else printed


def as_fractions(values: Any, name: str = "values") -> Exact:
    """`as_fraction` for each entry of an array of any shape."""
    entries = np.array(values, dtype=object)
    fractions = [as_fraction(entry, f"Each entry of {name}") for entry in entries.flat]
    return np.array(fractions, dtype=object).reshape(entries.shape)


def as_integers(fractions: Exact) -> tuple[Exact, int]:
    """The numerators over the least common denominator, and that denominator."""
    denominator = math.lcm(*(entry.denominator for entry in fractions.flat))
    numerators = [entry.numerator * (denominator // entry.denominator) for entry in fractions.flat]
    return np.array(numerators, dtype=object).reshape(fractions.shape), denominator


def product(A: Exact, B: Exact) -> Exact:
    """A @ B for fractions. Summing integers first spares a greatest common divisor for every term."""
    (A, a), (B, b) = as_integers(A), as_integers(B)
    return (A @ B) * Fraction(1, a * b)


def to_floats(fractions: Any, name: str) -> NDArray[np.float64]:
    """The nearest floats."""
    try:
        return np.array(fractions, dtype=object).astype(np.float64)
    except OverflowError:
        raise InvalidInputError(f"{name} is too large for float64. Rescale the features.") from None


def square_root(value: Fraction) -> Fraction | None:
    """√value if that is rational, else None."""
    root = Fraction(math.isqrt(abs(value.numerator)), math.isqrt(value.denominator))
    return root if root * root == value else None


def text(value: Fraction | Iterable[Fraction]) -> str:
    """A fraction as p/q, or several in round brackets.

    >>> text([Fraction(-1, 2), Fraction(3)])
    '(-1/2, 3)'
    """
    if isinstance(value, Iterable):
        return "(" + ", ".join(map(text, value)) + ")"
    # Decimal has no limit on the digits it prints. `str` of an integer stops at 4,300.
    numerator, denominator = Decimal(value.numerator), Decimal(value.denominator)
    return f"{numerator}" if denominator == 1 else f"{numerator}/{denominator}"


def latex(value: Fraction | Iterable[Fraction]) -> str:
    r"""A fraction, or several in round brackets, for LaTeX's maths mode.

    >>> print(latex([Fraction(-1, 2), Fraction(3)]))
    \left(-\frac{1}{2}, 3\right)
    """
    if isinstance(value, Iterable):
        return r"\left(" + ", ".join(map(latex, value)) + r"\right)"
    numerator, _, denominator = text(abs(value)).partition("/")
    return "-" * (value < 0) + (rf"\frac{{{numerator}}}{{{denominator}}}" if denominator else numerator)
