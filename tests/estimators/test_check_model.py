"""`check_model` judges our estimators on the problem that each one solved."""

import math

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs

import svm_from_theory as svm
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.estimators import SVC, SVR, NuSVC, OneClassSVM
from svm_from_theory.kernels import Gaussian, Linear

X, y = make_blobs(45, centers=[[0, 4], [3, 1], [-2, 1]], cluster_std=0.6, random_state=0)
WEIGHTS = {
    "none": None,
    "some zero": np.random.default_rng(0).integers(0, 3, len(y)).astype(float),
    "one class zero": (y != 1).astype(float),
}
KERNELS = ["rbf", "gaussian", "poly", "polynomial", "linear", Gaussian(gamma=1) + Linear()]
MODELS = [
    SVC(),
    SVC(C=math.inf),
    SVC(class_weight="balanced"),
    NuSVC(),
    NuSVC(class_weight={0: 3}),
    SVR(),
    OneClassSVM(),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_every_kernel_and_weighting_is_optimal_until_the_bias_is_moved(model, weights):
    for kernel in KERNELS:
        fitted = clone(model).set_params(kernel=kernel).fit(X, y, WEIGHTS[weights])
        assert svm.check_model(fitted, X, y, sample_weight=WEIGHTS[weights]).verdict == "optimal", kernel
        fitted.intercept_ = fitted.intercept_ + 10 * (1 + np.abs(fitted.intercept_))
        assert svm.check_model(fitted, X, y, sample_weight=WEIGHTS[weights]).verdict == "not_optimal", kernel


@pytest.mark.parametrize("kind", [SVC, NuSVC])
def test_a_class_of_weight_zero_is_left_out_but_an_unknown_class_is_refused(kind):
    fitted = kind(class_weight={0: 0}).fit(X, y)
    assert svm.check_model(fitted, X, y).verdict == "optimal"
    with pytest.raises(InvalidInputError, match="labels that it was fitted on"):
        svm.check_model(fitted, X, np.where(y == 0, 7, y))


def test_an_unknown_kernel_is_refused_by_name():
    fitted = SVC().fit(X, y).set_params(kernel="laplacian")
    with pytest.raises(InvalidInputError, match="'laplacian' is not one"):
        svm.check_model(fitted, X, y)
