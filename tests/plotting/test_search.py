import numpy as np
import pytest
from matplotlib.figure import Figure

from svm_from_theory import datasets
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian, Linear
from svm_from_theory.machines import grid_search
from svm_from_theory.plotting import parts, plot_search

X, y = datasets.moons(30, noise=0.3, seed=0)


def test_the_heat_map_shows_each_error_in_its_cell_and_frames_the_best():
    result = grid_search(X, y, [Linear(), Gaussian(gamma=1)], [0.1, 10, np.inf], folds=2)
    ax = plot_search(result, Figure().add_subplot())
    shown = {text.get_position(): text.get_text() for text in parts(ax, "errors.label")}
    assert shown.pop((2, 0)) == "failed"
    assert shown == {(c, k): f"{100 * e:.1f}" for (k, c), e in np.ndenumerate(result.errors) if e == e}
    assert parts(ax, "best")[0].get_center().tolist() == list(result.best[::-1])


def test_a_large_grid_gets_a_colour_bar_in_place_of_numbers():
    ax = plot_search(grid_search(X, y, Linear(), np.logspace(-2, 1, 10), folds=2), Figure().add_subplot())
    assert (len(ax.figure.axes), parts(ax, "errors.label")) == (2, [])


def test_only_a_search_can_be_drawn():
    with pytest.raises(InvalidInputError, match="grid_search"):
        plot_search(np.ones((2, 2)))
