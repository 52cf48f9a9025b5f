import numpy as np
import pytest
from scipy.spatial.distance import pdist

from svm_from_theory import datasets
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.plotting import plot_classes, plot_images, plot_points, style
from tests.plotting.support import artists, as_set, centres, layout_faults, new_axes, vertices

SEEDS = np.array([(-1, 0), (1, 0.02), (0, 2)])
NAMES = np.array(["ash", "elm", "oak"])


def nearest(Z):
    return NAMES[np.linalg.norm(Z[:, None, :2] - SEEDS, axis=2).argmin(axis=1)]


def test_twelve_classes_all_look_different():
    ax = plot_points(np.random.default_rng(0).normal(size=(24, 2)), np.arange(24) % 12, new_axes())
    looks = {
        (a.get_paths()[0].vertices.tobytes(), a.get_facecolor().tobytes()) for a in artists(ax, "points")
    }
    assert len(looks) == 12
    assert layout_faults(ax.figure) == []


def test_one_class_alone_keeps_its_own_look():
    ax = plot_points([[0, 0], [0, 0]], [-1, -1], new_axes())
    assert (centres(ax, "points.0"), centres(ax, "points.1")) == (set(), {(0, 0)})


def test_points_on_a_line_get_a_row_for_each_class():
    ax = plot_points([3, 1, 2], ["a", "b", "c"], new_axes())
    rows = {tick.get_text(): tick.get_position()[1] for tick in ax.get_yticklabels()}
    assert centres(ax, "points") == {(3, rows["a"]), (1, rows["b"]), (2, rows["c"])}


def test_long_feature_names_fit_their_axes_in_space():
    iris = datasets.load("iris").select(features=[0, 1, 2])
    with style("slides"):
        ax = plot_points(iris.X, iris.labels, new_axes(projection="3d"), feature_names=iris.feature_names)
    assert not [fault for fault in layout_faults(ax.figure) if "cut off" in fault]
    assert all(axis.label.get_rotation() != 0 for axis in (ax.xaxis, ax.yaxis, ax.zaxis))


def test_a_flat_cloud_in_many_dimensions_is_projected_without_distortion():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10, 2)) @ rng.normal(size=(2, 7))
    ax = plot_points(X, np.ones(10), new_axes())
    assert pdist(artists(ax, "points.0")[0].get_offsets()) == pytest.approx(pdist(X))
    assert ax.get_title("right") == "projection of 7 features: 100% of the variance"


def test_the_borders_of_a_nearest_seed_classifier_are_equally_far_from_two_seeds():
    ax = plot_classes(nearest, SEEDS, NAMES, new_axes(), limits=[(-3, 3), (-2, 4)])
    first, second, _ = np.sort(np.linalg.norm(vertices(ax, "boundary")[:, None] - SEEDS, axis=2)).T
    assert np.quantile(second - first, 0.95) < 0.006
    assert (second - first).max() < 0.03
    for index, seed in enumerate(SEEDS):
        [region] = artists(ax, f"regions.{index}")
        assert region.get_path().contains_points(SEEDS).tolist() == [tuple(s) == tuple(seed) for s in SEEDS]


def test_with_more_features_the_mistakes_are_circled():
    X = np.c_[[*SEEDS, (-1, 0.1)], np.eye(4)]
    ax = plot_classes(nearest, X, [*NAMES, "oak"], new_axes())
    assert centres(ax, "mistakes") == as_set(artists(ax, "points.2")[0].get_offsets()[1:])


def test_images_are_drawn_row_by_row():
    ax = plot_images(np.arange(12).reshape(3, 4), new_axes(), captions="abc", columns=2)
    assert ax.images[2].get_array().tolist() == [[8, 9], [10, 11]]
    assert ax.images[2].get_extent()[3] < ax.images[0].get_extent()[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plot_points(SEEDS, [1, 2], ax), "3 points but y has 2"),
        (lambda ax: plot_points(SEEDS, [1, np.nan, 2], ax), "missing label"),
        (lambda ax: plot_points([[0, np.inf]], [1], ax), "infinite"),
        (lambda ax: plot_points(np.arange(40), np.arange(40), ax), "not measurements"),
        (lambda ax: plot_classes(nearest, SEEDS, [0, 1, 2], ax), "None of the predictions"),
        (lambda ax: plot_classes("svm", SEEDS, NAMES, ax), "predict method"),
        (lambda ax: plot_images(SEEDS, ax), "square image"),
    ],
)
def test_bad_data_is_explained(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call(new_axes())


@pytest.mark.parametrize("names", [{1: "ill", -1: "well"}, {"ill", "well"}])
def test_class_names_without_an_order_are_refused_and_not_mismatched(names):
    with pytest.raises(InvalidInputError, match="order of the sorted labels"):
        plot_points([[0, 0], [1, 1]], [-1, 1], class_names=names)


def test_signed_predictions_against_labels_zero_and_one_are_not_drawn_as_mistakes():
    with pytest.raises(InvalidInputError, match="predicts '-1', '1', but y holds '0', '1'"):
        plot_classes(lambda Z: np.where(Z[:, 0] > 0, 1, -1), [[-1], [1]], [0, 1])
