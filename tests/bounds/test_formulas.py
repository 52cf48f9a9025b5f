import math

import numpy as np
import pytest

from svm_from_theory.bounds import (
    margin_bound,
    margin_vc_bound,
    rademacher_bound,
    vapnik_bound,
    vapnik_confidence,
    vapnik_sample_size,
)
from svm_from_theory.errors import InvalidInputError


def test_vapniks_bound_has_the_terms_worked_by_hand():
    # 10 * (ln 200 + 1) = 62.983 and ln 80 = 4.382, so the confidence is the root of 0.067365.
    bound = vapnik_bound(0.125, h=10, N=1000)
    assert bound.terms == pytest.approx({"empirical risk": 0.125, "confidence": 0.259548}, abs=1e-6)
    assert (bound.vacuous, bound.guarantee) == (False, True)
    assert "fixed before the data" in str(bound)


def test_vapniks_bound_is_vacuous_for_every_h_from_n_upwards():
    values = [vapnik_confidence(h, 100) for h in (1, 10, 100, 200, 543, 10**6, math.inf)]
    assert values == sorted(values)
    for h in (100, 543, 10**6, math.inf):
        assert "vacuous" in str(vapnik_bound(0, h=h, N=100))


@pytest.mark.parametrize(("h", "confidence"), [(3, 0.1), (1, 1), (257, 0.3)])
def test_the_sample_size_is_the_first_n_that_is_enough(h, confidence):
    N = np.arange(h, 50_000)
    enough = h * (np.log(2 * N / h) + 1) + np.log(80) <= confidence**2 * N
    assert vapnik_sample_size(h, confidence) == N[enough][0]


def test_the_margin_bound_never_invents_its_constant():
    with pytest.raises(InvalidInputError, match="gives it no value"):
        margin_bound(0, N=100, radius=1, margin=0.5)
    # 4 * 4.60517^2 + 2.99573 = 87.8261, times c / N = 0.0001.
    bound = margin_bound(0.1, N=100, radius=1, margin=0.5, c=0.01)
    assert bound.value == pytest.approx(0.1 + math.sqrt(0.00878261))
    assert not bound.guarantee
    assert "not a guarantee" in str(bound)


def test_the_rademacher_bound_has_the_terms_worked_by_hand():
    bound = rademacher_bound(0.1, N=400, radius=3, margin=1.5, delta=math.exp(-8))
    assert list(bound.terms.values()) == pytest.approx([0.1, 0.2, 0.1])
    assert "no bias" in str(bound)


def test_the_margin_limits_the_vc_dimension_until_the_features_do():
    assert [margin_vc_bound(radius=1, margin=m, features=50).value for m in (1, 0.3, 0.01)] == [2, 13, 51]
    assert margin_vc_bound(radius=math.sqrt(2), margin=1).value == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vapnik_bound(12, h=3, N=100), "Divide a count"),
        (lambda: vapnik_bound(0.1, h=3, N=100, delta=95), "chance that the bound fails"),
        (lambda: vapnik_bound(0.1, h=0, N=100), "at least 1"),
        (lambda: vapnik_sample_size(math.inf, 0.1), "no sample is large enough"),
        (lambda: rademacher_bound(0.1, N=10, radius=1, margin=0), "greater than 0"),
    ],
)
def test_a_meaningless_bound_is_refused_with_the_cause(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call()
