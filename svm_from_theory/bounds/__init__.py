"""Generalisation: risk, shattering, and bounds that come with their terms and assumptions."""

from svm_from_theory.bounds.ball import enclosing_ball
from svm_from_theory.bounds.distributions import GaussianMixture, gaussian_mixture, noisy_disc, two_gaussians
from svm_from_theory.bounds.experiment import bound_experiment
from svm_from_theory.bounds.formulas import (
    Bound,
    fat_shattering_bound,
    margin_bound,
    margin_vc_bound,
    rademacher_bound,
    vapnik_bound,
    vapnik_confidence,
    vapnik_sample_size,
)
from svm_from_theory.bounds.risk import empirical_risk, expected_risk
from svm_from_theory.bounds.shattering import cover_count, fat_shatter, radon_partition, shatter, vc_dimension
from svm_from_theory.bounds.structural import structural_risk_minimisation
from svm_from_theory.bounds.support_vectors import leave_one_out, support_vector_bound

__all__ = [
    "Bound",
    "GaussianMixture",
    "bound_experiment",
    "cover_count",
    "empirical_risk",
    "enclosing_ball",
    "expected_risk",
    "fat_shatter",
    "fat_shattering_bound",
    "gaussian_mixture",
    "leave_one_out",
    "margin_bound",
    "margin_vc_bound",
    "noisy_disc",
    "rademacher_bound",
    "radon_partition",
    "shatter",
    "structural_risk_minimisation",
    "support_vector_bound",
    "two_gaussians",
    "vapnik_bound",
    "vapnik_confidence",
    "vapnik_sample_size",
    "vc_dimension",
]
