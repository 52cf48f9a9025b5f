import numpy as np
import pytest

from svm_from_theory import datasets
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.margins import separability


@pytest.mark.parametrize("toy", [datasets.blobs, datasets.xor, datasets.circles, datasets.moons])
def test_toys_are_seeded_and_only_blobs_are_linearly_separable(toy):
    X, y = toy(seed=3)
    assert np.array_equal(X, toy(seed=3)[0])
    assert not np.array_equal(X, toy(seed=4)[0])
    assert separability(*toy()).separable == (toy is datasets.blobs)
    assert y.sum() == 0


def test_bundled_sets_have_their_published_class_sizes():
    assert datasets.load("Breast-Cancer").counts == {"benign": 357, "malignant": 212}
    assert datasets.load("iris").signed("Setosa").sum() == -50
    with pytest.raises(InvalidInputError, match="Two classes are needed"):
        datasets.load("wine").signed()


def test_numeric_classes_sort_by_value():
    assert datasets.Dataset([[0], [1]], ["10", "9"]).y.tolist() == [1, -1]
