"""K6 and K7: Mercer's condition on samples, and the witnesses that refute a kernel."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from svm_from_theory import kernels as k
from svm_from_theory.errors import InvalidInputError, TooLargeError
from tests.kernels.expressions import random_case

X = np.random.default_rng(0).normal(size=(40, 2))


def exact_form(K, c):
    """c^T K c without rounding."""
    return sum(Fraction(c[i]) * Fraction(K[i, j]) * Fraction(c[j]) for i, j in np.ndindex(K.shape))


@pytest.mark.parametrize(
    ("kernel", "points", "size"),
    [
        (k.Sigmoid(0.5, -1), X, 1),
        (k.Sigmoid(1, 1), X, 2),
        (k.Sigmoid(0.01, 1), X, 3),
        (k.Function(lambda x, z: -(x - z) @ (x - z)), X, 2),
        (k.Function(lambda x, z: -(x - z) @ (x - z)), 1e-6 * X, 2),
        (k.Function(lambda x, z: -(x - z) @ (x - z)), 1e6 + X, 2),
        (k.Function(max), np.abs(X[:, 0]), 2),
        (k.Function(max), 1e6 * np.abs(X[:, 0]), 2),
        (k.Function(lambda x, z: abs(x - z) <= 0.5), [0, 0.5, 1, 1.5], 3),
        (k.Exp(k.Function(lambda x, z: -(abs(x - z) ** 3))), 3 * X[:, 0], 3),
        (k.Gaussian(gamma=1) - 0.5 * k.Gaussian(gamma=3), X, 2),
        (k.Spectrum(1) - k.Spectrum(2), ["aa", "ab", "ba", "aab", "a"], 2),
    ],
)
def test_an_invalid_kernel_is_refuted_by_a_few_points_and_whole_numbers(kernel, points, size):
    report = k.check_mercer(kernel, points)
    witness = report.witness
    assert report.verdict == "refuted"
    assert len(witness.points) <= size
    assert np.array_equal(witness.points, kernel.prepare(points)[witness.indices])
    assert np.array_equal(witness.c, np.round(witness.c))
    assert float(exact_form(kernel(witness.points), witness.c)) == pytest.approx(witness.value)
    assert witness.value < 0
    assert str(report).startswith("Refuted")
    assert str(report).isascii()


def test_an_asymmetric_function_is_refuted_by_one_pair():
    def skewed(x, z):
        return x @ z + x[0] - z[0]  # Its symmetric part is valid, so eigenvalues alone would pass it.

    witness = k.check_mercer(k.Function(skewed), X).witness
    x, z = witness.points
    assert witness.condition == "symmetry"
    assert witness.value == pytest.approx(skewed(x, z) - skewed(z, x))
    assert abs(witness.value) == pytest.approx(2 * np.ptp(X[:, 0]))


def test_no_valid_kernel_is_refuted_at_any_scale():
    verdicts = Counter()
    for seed in range(650):
        kernel, points = random_case(seed)
        try:
            verdicts[k.check_mercer(kernel, points).verdict] += 1
            assert k.necessary_conditions(kernel, points).hold
        except InvalidInputError:  # Overflow, or normalising a zero vector.
            verdicts["no matrix"] += 1
    assert verdicts["refuted"] == verdicts["not_refuted"] == 0
    assert verdicts["proved"] > 550


def test_the_same_expressions_are_refuted_once_negated():
    # Without this, a tolerance that accepts everything would pass the test above.
    verdicts = Counter()
    for seed in range(200):
        kernel, points = random_case(seed)
        try:
            verdicts[k.check_mercer(-kernel, points).verdict] += 1
        except InvalidInputError:
            continue
    assert verdicts["refuted"] > 0.9 * verdicts.total()


def test_a_sample_never_proves_a_kernel():
    assert k.check_mercer(k.Function(np.dot), X).verdict == "not_refuted"
    assert k.check_mercer(k.Sigmoid(1, 1), [[1.0]]).verdict == "not_refuted"
    assert k.check_gram(np.eye(3)).verdict == "not_refuted"
    assert k.check_mercer(k.Linear(), X).verdict == "proved"
    with pytest.raises(TypeError, match="three outcomes"):
        bool(k.check_gram(np.eye(3)))


def test_a_claimed_proof_does_not_stop_the_test():
    class Boastful(k.Kernel):
        is_proved = True

        def evaluate(self, X, Z):
            return -X @ Z.T

    assert k.check_mercer(Boastful(), X).verdict == "refuted"


def test_a_function_is_not_blamed_for_its_own_rounding():
    cancelling = k.Function(lambda x, z: np.exp(-0.1 * (x @ x + z @ z - 2 * x @ z)))
    single = k.Function(lambda x, z: np.float32(x @ z))
    for kernel, points in ((cancelling, X + 1e5), (single, X)):
        report = k.check_mercer(kernel, points)
        assert report.eigenvalues[-1] < -1e-9
        assert report.verdict == "not_refuted"


@pytest.mark.parametrize("scale", [1e-200, 1e-12, 1, 1e12, 1e200])
def test_the_tolerance_scales_with_the_matrix(scale):
    K = X @ X.T
    assert k.check_gram(scale * K).verdict == "not_refuted"
    assert k.check_gram(scale * (K - 1e-9 * np.eye(len(K)))).verdict == "refuted"


def test_a_rounded_matrix_is_judged_at_its_precision():
    K = X @ X.T
    assert k.check_gram(K.astype(np.float32)).verdict == "not_refuted"
    assert k.check_gram(K.round(6)).verdict == "refuted"
    assert k.check_gram(K.round(6), precision=5e-7).verdict == "not_refuted"


@pytest.mark.parametrize("needed", [3, 4, 9, 130])
def test_a_witness_has_just_the_points_that_are_needed(needed):
    # I - a 11^T on n points is indefinite exactly when n > 1/a.
    K = np.eye(150)
    K[5 : 5 + needed, 5 : 5 + needed] -= 1 / (needed - 0.5)
    witness = k.check_gram(K).witness
    assert witness.indices.tolist() == list(range(5, 5 + needed))
    assert witness.c.tolist() == [1] * needed


def test_a_witness_prints_enough_digits_to_be_checked():
    assert "1.000000001" in str(k.check_gram([[1, 1 + 1e-9], [1 + 1e-9, 1]]))


@pytest.mark.parametrize(
    ("K", "failures"),
    [
        ([[1, 0], [0.5, 1]], ["symmetry"]),
        ([[-1, 0], [0, -1]], ["diagonal"]),
        ([[1, 2], [2, 1]], ["cauchy_schwarz"]),
        ([[-1, 0], [0, 1]], ["diagonal", "cauchy_schwarz"]),
        ([[1, 1, 0], [1, 1, 1], [0, 1, 1]], []),
    ],
)
def test_each_necessary_condition_fails_by_itself_and_together_they_are_not_enough(K, failures):
    found = k.necessary_conditions(k.Precomputed(K), range(len(K)))
    assert [name for name, witness in vars(found).items() if witness] == failures
    assert found.hold == (not failures)
    assert str(found).count("fails at") == len(failures)
    assert k.check_gram(K).verdict == "refuted"


@pytest.mark.parametrize(
    ("kernel", "low", "high"),
    [
        (k.Sigmoid(1, 1), -2, 2),
        (k.Sigmoid(0.1, 2), [0, 0, 0], 1),
        (k.Function(min), -1, 1),
        (k.Function(lambda x, z: np.exp(-(abs(x - z) ** 3))), 0, 1000),
    ],
)
def test_the_search_finds_a_small_counterexample_inside_the_box(kernel, low, high):
    witness = k.find_counterexample(kernel, low, high).witness
    assert len(witness.points) <= 4
    assert np.all((witness.points >= low) & (witness.points <= high))
    assert exact_form(kernel(witness.points), witness.c) < 0


def test_a_fruitless_search_says_how_much_it_tried():
    report = k.find_counterexample(k.Function(min), 0, 1, samples=12)
    assert report.verdict == "not_refuted"
    assert "12 samples, which is no proof" in str(report)


def test_the_sigmoid_map_agrees_with_the_two_point_determinant():
    gammas, coef0s = np.array([0.01, 0.1, 0.5, 2]), np.array([-1, -0.1, 0.1, 0.3, 1])
    found = k.sigmoid_map([[1], [-2]], gammas, coef0s)
    a, b, c = (np.tanh(gammas * product + coef0s[:, None]) for product in (1, -2, 4))
    assert np.array_equal(found.refuted, (a < 0) | (a * c < b**2))
    assert np.array_equal(found.refuted, found.smallest < 0)
    assert 0 < found.refuted.sum() == str(found).count("#") - 1 < 20


@pytest.mark.parametrize(
    ("use", "error", "cause"),
    [
        (lambda: k.check_mercer(k.Linear(), np.zeros((3_001, 1))), TooLargeError, "subset"),
        (lambda: k.check_gram(np.broadcast_to(0.0, (10**5, 10**5))), TooLargeError, "subset"),
        (lambda: k.sigmoid_map(np.zeros((2_000, 1)), np.ones(50), np.ones(50)), TooLargeError, "coarser"),
        (lambda: k.check_mercer(max, X), InvalidInputError, r"Function\(f\)"),
        (lambda: k.check_gram(X), InvalidInputError, "square"),
        (lambda: k.find_counterexample(k.Linear(), 1, 0), InvalidInputError, "below high"),
        (lambda: k.find_counterexample(k.Linear(), [0, 0], [1, 1, 1]), InvalidInputError, "one per feature"),
    ],
)
def test_a_check_that_cannot_run_says_why(use, error, cause):
    with pytest.raises(error, match=cause):
        use()
