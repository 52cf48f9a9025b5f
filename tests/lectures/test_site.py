"""Each lecture runs once: in the site's build, or as a plain script where the site cannot be tested."""

import os
import subprocess
import sys

import pytest

from lectures.builder import katex, lectures
from lectures.builder.command import missing_packages
from svm_from_theory import gallery
from tests.lectures.browser import CHROMIUM, broken_links, survey
from tests.support import ROOT

MISSING = missing_packages() + ["Chromium"] * (not CHROMIUM) + ["KaTeX"] * (not katex.installed())


def run(*arguments, folder):
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr == ""


# One test, so that parallel workers do not each build a site.
@pytest.mark.skipif(MISSING, reason=f"needs {', '.join(MISSING)}")
def test_the_site_builds_without_warnings_and_works_in_a_browser_with_no_network(tmp_path):
    site = tmp_path / "site"
    run(ROOT / "lectures" / "build.py", "--out", site, folder=tmp_path)
    assert broken_links(site) == []
    for page in (ROOT / "docs").glob("*.md"):
        assert (site / "docs" / f"{page.stem}.html").is_file()

    names = sorted(path.relative_to(site).as_posix() for path in site.rglob("*.html"))
    seen = survey(site, names, tmp_path / "profile")
    assert "error" not in seen
    pages = seen["pages"]
    assert {name: pages[name]["faults"] for name in names if pages[name]["faults"]} == {}
    for source in lectures():
        page, text = pages[f"lectures/{source.stem}.html"], source.read_text("utf-8")
        assert page["formulas"] > text.count("\n$$\n") / 2
        assert "KaTeX_Math" in page["fonts"]
        assert page["images"] >= text.count("from_gallery(") + text.count("picture(") > 0
        assert page["sliders"] == text.count("slider(")
    assert pages["gallery.html"]["images"] == len(gallery.names())
    assert "/lectures/01_margins.html" in seen["search"]


@pytest.mark.skipif(not MISSING, reason="the site's build runs the lectures")
@pytest.mark.parametrize("source", lectures(), ids=lambda source: source.stem)
def test_a_lecture_runs_as_a_plain_script_and_writes_nothing(source, tmp_path):
    run(source, folder=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_file_and_a_missing_anchor_are_broken_links(tmp_path):
    links = ["b.html#here", "b.html#gone", "c.html", "https://example.org/", "#"]
    (tmp_path / "a.html").write_text("".join(f'<a href="{link}">.</a>' for link in links))
    (tmp_path / "b.html").write_text('<p id="here">')
    assert sorted(broken_links(tmp_path)) == ["a.html: b.html#gone", "a.html: c.html"]
