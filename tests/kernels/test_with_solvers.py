"""Every kind of kernel works with every solver, and an invalid one is never solved silently."""

import csv
from itertools import product

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

import svm_from_theory as svm
from svm_from_theory import kernels as k
from svm_from_theory.errors import InvalidInputError, NotPSDError
from tests.support import data_file

METHODS = ["auto", "primal", "dual", "smo", "fast", "exact"]
rng = np.random.default_rng(0)
X = rng.integers(-3, 4, size=(16, 2))
y = np.array([1, -1] * 6)
TEXTS = ["".join(rng.choice(list("abc"), size=rng.integers(4, 10))) for _ in range(16)]
SETS = [set(rng.integers(8, size=rng.integers(1, 5)).tolist()) for _ in range(16)]


class Minimum(k.Kernel):
    def evaluate(self, X, Z):
        return np.minimum(X[:, None], Z).sum(axis=2)


CASES = {
    "composed": ((k.Linear() + 1) ** 2 / 4 + k.Bilinear([[2, 1], [1, 2]]) * k.Linear(), X),
    "centred": (k.Centred(k.Polynomial(2), X[:4]), X),
    "mapped": (k.Mapped(k.Linear(), abs) + k.RankOne(sum), X),
    "function": (k.Function(lambda x, z: (x @ z + 1) ** 2), X),
    "subclass": (Minimum(), X + 3),
    "strings": (k.Spectrum(2) + k.Spectrum(1, presence=True), TEXTS),
    "sets": (k.SetKernel(), SETS),
    "sets_with_base": (k.SetKernel(k.Polynomial(2, 0.25, 1)), SETS),
    "function_on_sets": (k.Function(lambda a, b: 2 ** len(a & b)), SETS),
    "matrix": (k.Precomputed((X @ X.T) ** 2), list(range(16))),
}


# A subclass computes in floats, so the exact solver cannot know its values: see the next test.
@pytest.mark.parametrize(
    ("case", "method"), [pair for pair in product(CASES, METHODS) if pair != ("subclass", "exact")]
)
def test_every_kernel_works_with_every_solver(case, method):
    kernel, points = CASES[case]
    solution = svm.solve(svm.Problem(points[:12], y, kernel, C=0.5), method=method)
    K = kernel(points, points[:12])
    peer = SVC(kernel="precomputed", C=0.5, tol=1e-9).fit(K[:12], y)
    ours = np.array(solution.decision(points[12:]), dtype=float) - float(solution.bias)
    assert ours == pytest.approx(peer.decision_function(K[12:]) - peer.intercept_, abs=1e-3)


class Negated(k.Linear):
    def evaluate(self, X, Z):
        return -X @ Z.T


def test_the_exact_solver_does_not_guess_a_subclasss_values():
    for kernel in (Minimum(), Negated()):
        with pytest.raises(InvalidInputError, match="rational"):
            svm.solve(svm.Problem(X[:12] + 3, y, kernel, C=1), method="exact")


@pytest.mark.parametrize("method", METHODS[:-1])
def test_a_subclass_of_linear_is_not_solved_as_linear(method):
    with pytest.raises(NotPSDError):
        svm.solve(svm.Problem(X[:12], y, Negated(), C=1), method=method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "kernel",
    [
        k.Function(lambda x, z: x @ z + x[0] - z[0]),
        k.Linear() + k.Function(lambda x, z: x[0] * z[1] - x[1] * z[0]),
        k.Bilinear([[1, 1], [-1, 1]]),
        k.Linear() - k.Polynomial(2),
    ],
)
def test_an_asymmetric_or_indefinite_kernel_is_never_solved(kernel, method):
    with pytest.raises(NotPSDError):
        svm.solve(svm.Problem(X[:12], y, kernel, C=1), method=method)


def test_the_spectrum_kernel_classifies_promoters_within_the_support_vector_bound():
    from svm_from_theory.bounds import leave_one_out

    with data_file("promoters.csv").open() as file:
        sequences, classes = zip(*list(csv.reader(file))[1:], strict=True)
    labels = np.where(np.array(classes) == classes[0], 1, -1)
    problem = svm.Problem(sequences, labels, k.Normalised(k.Spectrum(5)), C=10)
    counts = CountVectorizer(analyzer="char", ngram_range=(5, 5)).fit_transform(sequences).toarray()
    features = counts / np.linalg.norm(counts, axis=1, keepdims=True)
    K = features @ features.T
    peer = cross_val_predict(SVC(kernel="precomputed", C=10, tol=1e-8), K, labels, cv=LeaveOneOut())
    found = leave_one_out(problem)
    assert found.error_rate == pytest.approx(np.mean(peer != labels))
    assert found.error_rate < 0.1 < len(svm.solve(problem).support) / len(problem)
