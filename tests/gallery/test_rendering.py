import base64
import io
import os
import re
import subprocess
import sys

import matplotlib as mpl
import pytest
from PIL import Image

from svm_from_theory import gallery, plotting
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.gallery.index import index_page
from tests.support import ROOT


def test_another_process_with_other_settings_writes_the_same_bytes(tmp_path):
    (tmp_path / "matplotlibrc").write_text("font.size: 30\nsavefig.bbox: tight\nsvg.fonttype: none\n")
    script = (
        "import sys; from svm_from_theory import gallery\n"
        "for kind in ('svg', 'pdf', 'png'): gallery.save('feature_space', 'there', format=kind)\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7", "SOURCE_DATE_EPOCH": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    for kind in ("svg", "pdf", "png"):
        [here] = gallery.save("feature_space", tmp_path / "here", format=kind)
        assert here.read_bytes() == (tmp_path / "there" / here.name).read_bytes()


def test_labels_stand_in_the_same_places_in_every_format(tmp_path):
    places = []
    for kind in ("svg", "png"):
        figure = gallery.figure("maximum_margin")
        plotting.save_figure(figure, tmp_path / f"a.{kind}")
        places.append([(text.xy, text.xyann) for text in figure.axes[0].texts])
    assert places[0] == places[1]


def test_drawing_changes_no_global_setting():
    before = dict(mpl.rcParams.copy())
    gallery.figure("two_classes", style="dark")
    assert dict(mpl.rcParams.copy()) == before


def test_a_figure_shows_itself_in_a_notebook_with_its_caption_as_alt_text():
    page = gallery.figure("two-classes", style="dark")._repr_html_()
    data, alt = re.fullmatch(r'<img src="data:image/png;base64,(.*?)" alt="(.*?)".*>', page).groups()
    assert alt == gallery.caption("two_classes")
    assert Image.open(io.BytesIO(base64.b64decode(data))).getpixel((0, 0))[:3] == (0x16, 0x19, 0x1E)


@pytest.mark.parametrize("name", gallery.names(animations=True))
def test_every_animation_is_a_looping_gif_of_several_frames(name, tmp_path):
    [path] = gallery.save(name, tmp_path, format="pdf")
    with Image.open(path) as gif:
        assert (path.name, gif.format, gif.info["loop"]) == (f"{name}.gif", "GIF", 0)
        assert gif.n_frames >= 10
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gallery.figure("max_margin"), "Did you mean 'maximum_margin'"),
        (lambda: gallery.figure("smo_steps"), "is an animation"),
        (lambda: gallery.animation("lift"), "is a still figure"),
        (lambda: gallery.figure("two_classes", stage=3), "stages 1 to 2"),
        (lambda: gallery.figure("two_classes", stage=0), "at least 1"),
        (lambda: gallery.save("two_classes", ".", format="jpg"), "svg, pdf, png"),
    ],
)
def test_a_wrong_request_says_what_is_possible(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call()


def test_the_rendered_gallery_is_complete_and_small():
    folder = ROOT / "figures"
    page = (folder / "README.md").read_text(encoding="utf-8")
    assert page == index_page(gallery.names(), "svg"), "Run: svm-from-theory figures --index"
    linked = set(re.findall(r"\]\((\w+\.(?:svg|gif))\)", page))
    assert linked == {path.name for path in folder.iterdir()} - {"README.md"}
    assert sum(path.stat().st_size for path in folder.iterdir()) < 4_000_000
