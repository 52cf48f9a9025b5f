from functools import cache

import numpy as np
import pytest
from matplotlib.text import Text

from svm_from_theory import gallery, plotting
from svm_from_theory.gallery.registry import find
from svm_from_theory.gallery.rendering import selected
from tests.plotting.support import artists, drawn_texts, layout_faults, pixels, vertices, words

# In one worker, so that each figure is drawn once.
pytestmark = pytest.mark.xdist_group("figures")
STILLS = gallery.names(animations=False)
drawn = cache(lambda name, style="slides": gallery.figure(name, style=style))


def numbers(texts):
    return [float(text.split()[-1].strip("$")) for text in texts]


@pytest.mark.parametrize("name", STILLS)
def test_on_a_slide_nothing_overlaps_or_is_cut_off_and_every_stage_has_something_to_reveal(name):
    figure = drawn(name)
    assert layout_faults(figure) == []
    # 13 points on a slide 10 inches wide are 17 on the usual 13.3.
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 13
    for ax in figure.axes:
        for artist in artists(ax, "points") if ax.name != "3d" and name != "rescaling" else ():
            assert ax.bbox.padded(-3).count_contains(ax.transData.transform(artist.get_offsets())) == len(
                artist.get_offsets()
            )
    for selector in (selector for stage in find(name).reveals for selector in stage):
        assert list(selected(figure, (selector,))), selector


@pytest.mark.parametrize("name", STILLS)
def test_in_print_nothing_overlaps_or_is_cut_off_and_everything_is_grey(name):
    figure = gallery.figure(name, style="print")
    assert layout_faults(figure) == []
    assert np.ptp(np.asarray(figure.canvas.buffer_rgba())[..., :3], axis=2).max() <= 1


@pytest.mark.parametrize("name", STILLS)
def test_right_angles_are_right_on_the_page(name):
    for ax in drawn(name).axes:
        ax.apply_aspect()
        for mark in (
            line for line in ax.lines if (line.get_gid() or "").rpartition("-")[0].endswith(".angle")
        ):
            first, second = np.diff(ax.transData.transform(mark.get_xydata()), axis=0)
            boundary = np.diff(ax.transData.transform(vertices(ax, "boundary")), axis=0)[0]
            for along in (first, boundary):
                assert abs(along @ second) < 1e-6 * np.hypot(*along) * np.hypot(*second)
        if plotting.parts(ax, "boundary") and ax.name != "3d":
            assert ax.get_aspect() == 1


def test_the_nine_figures_of_a_course_come_first_and_build_up():
    assert STILLS[0] == "two_classes"
    assert STILLS[8] == "maximum_margin"
    assert all(gallery.stages(name) >= 2 for name in STILLS[:9])
    assert (len(STILLS), len(gallery.names(animations=True))) == (40, 7)


def test_each_stage_adds_ink_and_no_label_moves():
    slides = [gallery.figure("maximum_margin", stage=stage) for stage in (1, 3, 5)]
    places = [{text.get_text(): box.bounds for text, box in drawn_texts(slide).items()} for slide in slides]
    assert set(places[0]) == {"$y = +1$", "$y = -1$"}
    assert places[0].items() < places[1].items() < places[2].items()
    assert np.array_equal(pixels(slides[-1]), pixels(drawn("maximum_margin")))


# The captions make claims about what is computed. These tests keep them true.


def test_the_best_of_many_separators_has_the_widest_margin():
    poor, other, best = numbers(ax.get_title() for ax in drawn("many_separators").axes[1:])
    # The classes touch 0.8 x + 0.6 y = 7.98 and 5.58.
    assert 0 < max(poor, other) < best == 1.2


def test_three_points_are_shattered_and_four_are_not():
    texts = " ".join(words(drawn("shattering")))
    assert "8 of 8" in texts
    assert "14 of 16" in texts


def test_the_structural_bound_is_the_sum_of_its_terms_and_least_in_between():
    empirical, confidence, bound, true = (
        vertices(drawn("structural_risk"), part)[:, 1]
        for part in ("empirical_risk", "confidence", "bound", "expected_risk")
    )
    assert bound == pytest.approx(empirical + confidence)
    assert 0 < bound.argmin() < len(bound) - 1
    assert np.all(np.diff(confidence) > 0)
    assert empirical[-1] < empirical[0] / 3
    assert np.all(true < bound)
    # Overfitting: past the best class the training errors vanish, and the true risk rises.
    assert (bound.argmin(), empirical[-1]) == (2, 0)
    assert true[-1] > true[2] + 0.05


def test_rescaling_changes_only_the_functional_margin():
    lines = [line for ax in drawn("rescaling").axes for line in ax.get_xlabel().splitlines()]
    assert numbers(lines) == [0.5, 1.2, 1, 1.2, 2, 1.2]


def test_the_svm_has_a_larger_margin_than_its_forerunners():
    svm, *others = numbers(text.get_text() for text in drawn("forerunners").axes[0].texts)
    assert 0.1 < min(others) <= max(others) < svm


def test_only_the_cubic_and_the_gaussian_fit_the_moons():
    wrong = [bool(plotting.parts(ax, "support.misclassified")) for ax in drawn("kernels").axes]
    assert wrong == [True, True, False, False]


def test_gram_matrices_run_from_constant_to_diagonal():
    verdicts = [ax.get_title().splitlines()[1] for ax in drawn("gram_matrices").axes[:4]]
    assert verdicts == ["nearly constant", "informative", "informative", "nearly diagonal"]


def test_the_eigenvalues_of_min_lie_on_their_closed_form():
    j, values = artists(drawn("mercer_eigenfunctions"), "eigenvalues.0")[0].get_offsets().T
    assert values.tolist() == pytest.approx((1 / ((j - 0.5) * np.pi) ** 2).tolist(), rel=0.01)


def test_more_points_refute_the_sigmoid_everywhere():
    few, many = (plotting.parts(ax, "refuted")[0].get_array() for ax in drawn("sigmoid_failures").axes[:2])
    assert 0 < few.count() < few.size == many.count()


def test_the_second_order_rule_needs_the_fewest_steps_and_the_random_one_the_most():
    steps = {
        rule: vertices(drawn("selection_rules"), f"rules.{rule}")[-1, 0]
        for rule in ("random", "platt", "most_violating", "second_order")
    }
    assert (min(steps, key=steps.get), max(steps, key=steps.get)) == ("second_order", "random")


def test_only_the_second_smo_step_is_clipped():
    assert [bool(plotting.parts(ax, "unclipped")) for ax in drawn("smo_step").axes] == [False, True]


def test_both_bounds_lie_above_the_true_risk_and_that_above_the_bayes_risk():
    vapnik, support, true = (vertices(drawn("bounds_and_risk"), f"curves.{k}")[:, 1] for k in range(3))
    assert np.all(np.minimum(vapnik, support) > true)
    assert true.min() >= 0.1056  # Φ(−1.25)


def test_the_gaussian_machine_is_nearer_to_the_bayes_risk():
    figure = drawn("mixture")
    linear, gaussian = numbers(ax.get_title() for ax in figure.axes)
    [bayes] = numbers([figure.legends[0].texts[1].get_text()])
    assert 0 < gaussian - bayes < (linear - bayes) / 3
