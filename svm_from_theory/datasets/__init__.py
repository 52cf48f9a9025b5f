"""Seeded toy problems, and the real data sets that scikit-learn bundles. None needs a network."""

from svm_from_theory.datasets.bundled import NAMES, load
from svm_from_theory.datasets.dataset import Dataset
from svm_from_theory.datasets.toys import blobs, circles, moons, xor

__all__ = ["NAMES", "Dataset", "blobs", "circles", "load", "moons", "xor"]
