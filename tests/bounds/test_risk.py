import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from svm_from_theory.bounds import (
    GaussianMixture,
    bound_experiment,
    empirical_risk,
    expected_risk,
    gaussian_mixture,
    noisy_disc,
    structural_risk_minimisation,
    two_gaussians,
    vapnik_confidence,
)
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.margins import Hyperplane


def test_the_empirical_risk_is_the_share_misclassified():
    assert empirical_risk(Hyperplane([1]), [[-1], [0], [1], [2]], [-1, -1, 1, 1]) == 0.25


@pytest.mark.parametrize(
    ("w", "method"),
    [([1], "auto"), ([1, 0], "auto"), ([1, 2], "auto"), ([1, 2], "monte_carlo"), ([1, 2, 3], "auto")],
)
def test_the_expected_risk_of_a_plane_matches_its_closed_form(w, method):
    plane = Hyperplane(w, 0.3)
    exact = (norm.cdf(-(1 + 0.3) * plane.margin) + norm.cdf(-(1 - 0.3) * plane.margin)) / 2
    risk = expected_risk(plane, two_gaussians(2, len(w)), method=method)
    assert abs(risk.value - exact) <= risk.error < (1e-3 if risk.method == "quadrature" else 5e-3)


@pytest.mark.parametrize(
    "distribution",
    [two_gaussians(1.5, 3), gaussian_mixture(3), noisy_disc(0.2)],
    ids=["two", "mixture", "disc"],
)
def test_the_bayes_classifier_makes_the_bayes_risk_on_a_large_sample(distribution):
    assert empirical_risk(distribution, *distribution.sample(100_000, seed=1)) == pytest.approx(
        distribution.bayes_risk, abs=5e-3
    )


def test_quadrature_gives_the_closed_form_bayes_risk():
    doubled = GaussianMixture([[1, 1]] * 2, [[0, 0]] * 3, sigma=0.5)
    assert doubled.bayes_risk == pytest.approx(norm.cdf(-np.sqrt(2)), abs=1e-5)


def test_the_mixtures_density_and_posterior_follow_bayes_rule():
    mixture, Z = gaussian_mixture(1), np.array([[0.0, 0], [1, -2]])
    plus, minus = (
        np.mean([multivariate_normal(mean, 0.2).pdf(Z) for mean in means], axis=0)
        for means in (mixture.positive_means, mixture.negative_means)
    )
    np.testing.assert_allclose(mixture.density(Z), (plus + minus) / 2)
    np.testing.assert_allclose(mixture.posterior(Z), plus / (plus + minus))
    assert two_gaussians().posterior([[1e4, 0], [0, 1e4]]).tolist() == [1, 0.5]


def test_a_seed_fixes_the_distribution_and_the_sample():
    first, again, other = (gaussian_mixture(0).sample(5, seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_structural_risk_minimisation_picks_the_degree_of_the_true_boundary():
    disc = noisy_disc(0.1)
    result = structural_risk_minimisation(*disc.sample(200), degrees=[4, 1, 2], distribution=disc)
    assert [(entry.degree, entry.h) for entry in result.classes] == [(1, 3), (2, 6), (4, 15)]
    assert result.best.degree == 2
    for entry in result.classes:
        assert disc.bayes_risk < entry.expected_risk < entry.bound
        assert entry.bound == pytest.approx(entry.empirical_risk + vapnik_confidence(entry.h, 200, 0.05 / 3))
    assert "stand-in" in str(result)


def test_the_bounds_hold_loosely_where_the_empirical_risk_is_no_bound():
    result = bound_experiment(two_gaussians(), N=100, trials=8)
    assert result.held["vapnik"] == result.held["rademacher"] == 1
    assert result.held["empirical risk"] < 0.8
    assert 0 < result.looseness["support vectors"] < result.looseness["vapnik"]
    assert result.risks.min() > two_gaussians().bayes_risk - 1e-3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: empirical_risk(lambda X: [0, 1], [[0], [1]], [-1, 1]), "must predict -1 or"),
        (lambda: empirical_risk("svm", [[0]], [1]), "must have predict"),
        (lambda: expected_risk(Hyperplane([1]), [[0]]), "A distribution is needed"),
        (
            lambda: expected_risk(Hyperplane([1, 1, 1]), two_gaussians(2, 3), method="quadrature"),
            "monte_carlo",
        ),
        (lambda: expected_risk(Hyperplane([1]), two_gaussians(), method="exact"), "Unknown method"),
        (lambda: expected_risk(Hyperplane([1, 0]), two_gaussians(1e9)), "too concentrated"),
        (lambda: noisy_disc(0.6), "at most 0.5"),
        (lambda: structural_risk_minimisation([[0], [1]], [-1, 1], degrees=3), "must list"),
    ],
)
def test_a_meaningless_risk_is_refused_with_the_cause(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call()
