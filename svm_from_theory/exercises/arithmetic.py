"""Arithmetic as students type it, evaluated in fractions by a small parser and never by `eval`."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.solvers.exact.rationals import square_root

# These bound the work on any input: no intermediate value has more than about 600 digits.
_LARGEST_BITS = 2_000
_DEEPEST = 25
# A value that went through float64 is trusted to this share of its size.
_FLOAT_ERROR = Fraction(1, 10**12)

_NUMBER = r"(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"{_NUMBER}|sqrt|[dt]?frac|ln|exp|abs|pi|x\d+|[a-z]+|\*\*|\S")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class UnreadableError(InvalidInputError):
    """The text is not an answer of the form that was asked for."""


@dataclass(frozen=True)
class Number:
    """A typed value. `digits` is the most significant digits of any decimal in it, and 0 if it has none.

    `place` is the unit of the last digit if the whole text is one decimal, and 0 otherwise.
    `error` bounds what float64 lost on a root or logarithm.
    """

    value: Fraction
    digits: int = 0
    place: Fraction = Fraction(0)
    error: Fraction = Fraction(0)


def evaluate(text: str, variables: Mapping[str, Fraction] | None = None) -> Number:
    """The value of + − * / ^, brackets, sqrt, ln, exp, abs and pi, with a decimal point or comma.

    >>> [str(evaluate(text).value) for text in ("3/8", "0,375", "3 * 2^-3", "sqrt(9/64)")]
    ['3/8', '3/8', '3/8', '3/8']
    """
    text = text.strip().lower()
    if mixed := re.fullmatch(r"(-?)\s*(\d+) +(\d+/\d+)", text):
        text = "{}({} + {})".format(*mixed.groups())
    parser = _Parser(_TOKEN.findall(text), variables or {})
    try:
        value = parser.sum()
    except ZeroDivisionError:
        raise UnreadableError("it divides by zero") from None
    except OverflowError:
        raise UnreadableError("a number in it is too large") from None
    if parser.peek():
        raise UnreadableError(f"{parser.peek()[:20]!a} was not expected")
    alone = re.fullmatch(rf"[-+]?\s*{_NUMBER}", text) and parser.digits
    error = _FLOAT_ERROR * max(Fraction(1), abs(value)) if parser.rounded else Fraction(0)
    return Number(value, parser.digits, parser.place if alone else Fraction(0), error)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _bounded(value: Fraction) -> Fraction:
    if _bits(value) > _LARGEST_BITS:
        raise OverflowError
    return value


class _Parser:
    """Recursive descent. Each method reads one level of precedence and returns its value."""

    def __init__(self, tokens: list[str], variables: Mapping[str, Fraction]) -> None:
        self.tokens, self.variables = tokens[::-1], variables
        self.depth, self.digits, self.place, self.rounded = 0, 0, Fraction(0), False

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self) -> str:
        if not self.tokens:
            raise UnreadableError("it ends too early")
        return self.tokens.pop()

    def sum(self) -> Fraction:
        value = self.product()
        while self.peek() in ("+", "-"):
            value = _bounded(value + self.product())
        return value

    def product(self) -> Fraction:
        value, divided = self.signed(), False
        while True:
            if self.peek() in ("*", "/"):
                divided = self.take() == "/"
                value = _bounded(value / self.signed() if divided else value * self.signed())
            elif self.peek() in _CLOSING or self.peek()[:1].isalpha():
                factor = self.signed()
                if divided:
                    raise UnreadableError("a/bc can mean (a/b)c or a/(bc), so it needs brackets")
                value = _bounded(value * factor)
            else:
                return value

    def signed(self) -> Fraction:
        sign = 1
        while self.peek() in ("+", "-"):
            sign *= -1 if self.take() == "-" else 1
        base = self.nested(self.atom)
        if self.peek() not in ("^", "**"):
            return sign * base
        self.take()
        return sign * self.power(base, self.nested(self.signed))

    def nested(self, read: Callable[[], Fraction]) -> Fraction:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise UnreadableError("it is nested too deeply")
        value = read()
        self.depth -= 1
        return value

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if _bits(base) * abs(exponent) > _LARGEST_BITS:  # Decided before the power is computed.
            raise OverflowError
        if exponent.denominator == 1:
            return base**exponent.numerator
        if base < 0:
            raise UnreadableError("it takes the root of a negative number")
        if exponent.denominator == 2 and (root := square_root(base)) is not None:
            return root**exponent.numerator
        return self.from_float(float(base) ** float(exponent))

    def from_float(self, value: float) -> Fraction:
        self.rounded = True
        return Fraction(value)

    def atom(self) -> Fraction:
        token = self.take()
        if token in _CLOSING:
            value = self.sum()
            if self.peek() != _CLOSING[token]:
                raise UnreadableError("a bracket is not closed")
            self.take()
            return value
        if token in self.variables:
            return self.variables[token]
        if token in ("pi", "e"):
            return self.from_float(math.pi if token == "pi" else math.e)
        if token in ("frac", "dfrac", "tfrac"):
            return _bounded(self.nested(self.atom) / self.nested(self.atom))
        if token in ("sqrt", "abs", "exp", "ln"):
            return self.call(token, self.nested(self.atom))
        if re.fullmatch(_NUMBER, token):
            return self.literal(token)
        raise UnreadableError(f"{token[:20]!a} is not a number")

    def call(self, name: str, argument: Fraction) -> Fraction:
        if name == "abs":
            return abs(argument)
        if name == "sqrt":
            return self.power(argument, Fraction(1, 2))
        if name == "ln" and float(argument) <= 0:
            raise UnreadableError("it takes the logarithm of a number that is not positive")
        return self.from_float(math.log(argument) if name == "ln" else math.exp(argument))

    def literal(self, token: str) -> Fraction:
        mantissa, _, exponent = token.replace(",", ".").partition("e")
        if len(token) > 100 or abs(int(exponent or 0)) > 300:
            raise OverflowError
        whole, _, decimals = mantissa.partition(".")
        self.place = Fraction(10) ** (int(exponent or 0) - len(decimals))
        if self.place < 1:
            self.digits = max(self.digits, len((whole + decimals).lstrip("0")), 1)
        return int(whole + decimals) * self.place
