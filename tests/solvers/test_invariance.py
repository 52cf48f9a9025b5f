"""Changes to a problem that must not change its classifier."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import svm_from_theory as svm
from svm_from_theory.kernels import Gaussian
from tests.support import KERNELS, random_problem

seeds = st.integers(0, 10_000)
methods = st.sampled_from(["auto", "primal", "dual", "fast"])
Z = np.random.default_rng(0).normal(size=(10, 2))


def problems(kernels=tuple(KERNELS)):
    penalties = st.sampled_from([0.01, 1.0, 30.0])
    return st.builds(random_problem, seeds, st.integers(4, 30), st.sampled_from(kernels), penalties)


def assert_same(problem, changed, method, moved=Z, sign=1):
    expected = svm.solve(problem).decision(Z)
    np.testing.assert_allclose(
        sign * svm.solve(changed, method).decision(moved), expected, rtol=1e-6, atol=1e-6
    )


@given(problems(), methods, seeds)
def test_the_order_of_points_does_not_matter(problem, method, seed):
    order = np.random.default_rng(seed).permutation(len(problem))
    assert_same(problem, replace(problem, X=problem.X[order], y=problem.y[order]), method)


@given(problems(), methods)
def test_swapping_the_labels_negates_f(problem, method):
    assert_same(problem, replace(problem, y=-problem.y), method, sign=-1)


@given(problems(("linear", "gaussian")), methods, st.floats(0, 6.3), st.floats(-1e6, 1e6))
def test_a_shift_and_a_rotation_move_the_classifier_along(problem, method, angle, shift):
    R = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    assert_same(problem, replace(problem, X=problem.X @ R + shift), method, Z @ R + shift)


@given(problems(("linear",)), methods, st.integers(-9, 9))
def test_scaling_the_points_is_undone_by_rescaling_c(problem, method, power):
    s = 10.0**power
    assert_same(problem, replace(problem, X=problem.X * s, C=problem.C / s**2), method, Z * s)


@given(problems(("gaussian",)), methods, st.integers(-9, 9))
def test_scaling_the_points_is_undone_by_rescaling_gamma(problem, method, power):
    s = 10.0**power
    assert_same(problem, replace(problem, X=problem.X * s, kernel=Gaussian(gamma=0.5 / s**2)), method, Z * s)


@given(problems(), methods)
def test_a_repeated_point_is_a_doubled_c(problem, method):
    rows = np.r_[np.arange(len(problem)), 0, 3]
    doubled = replace(problem, C=problem.C * np.bincount(rows))
    assert_same(doubled, replace(problem, X=problem.X[rows], y=problem.y[rows]), method)


@given(problems(), methods)
def test_removing_the_points_with_zero_multiplier_keeps_w(problem, method):
    full = svm.solve(problem)
    kept = svm.solve(replace(problem, X=problem.X[full.support], y=problem.y[full.support]), method)
    np.testing.assert_allclose(kept.decision(Z) - kept.bias, full.decision(Z) - full.bias, atol=1e-6)
