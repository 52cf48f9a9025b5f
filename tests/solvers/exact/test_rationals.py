from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.solvers.exact.rationals import as_fraction, text


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_is_read_as_a_fraction_that_rounds_back_to_it(value):
    assert float(as_fraction(value)) == value


def test_small_fractions_and_short_decimals_are_recovered_from_their_floats():
    rng = np.random.default_rng(0)
    for p, q in rng.integers(1, 5_000, (2000, 2)).tolist():
        assert as_fraction(-p / q) == Fraction(-p, q)
        assert as_fraction(float(f"{p}.{q}e-7")) == Fraction(f"{p}.{q}e-7")


def test_numpy_integers_become_python_integers_that_cannot_overflow():
    assert as_fraction(np.int64(2**62)) ** 2 == 2**124
    assert as_fraction(Decimal("0.10000000000000000001")) == Fraction(10**19 + 1, 10**20)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), "1/0", "one", None, 1j, "1e999999999"])
def test_what_is_not_rational_is_refused(value):
    with pytest.raises(InvalidInputError, match="finite rational"):
        as_fraction(value)


def test_text_has_no_limit_on_digits():
    assert text(Fraction(1, 10**5000)) == "1/1" + "0" * 5000
