"""The command line of the build."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from . import ROOT, BuildError

NEEDS = ("svm_from_theory", "furo", "hatchling", "ipykernel", "jupytext", "myst_nb", "nbclient", "sphinx")


def missing_packages() -> list[str]:
    """What the `lectures` extra would install."""
    return [name for name in NEEDS if find_spec(name) is None]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python lectures/build.py",
        description="Run every lecture, and build a site of lectures, notebooks, gallery, manual and API.",
    )
    add = parser.add_argument
    add("--out", type=Path, default=ROOT / "site", help="the folder to write (default: site/)")
    add("--style", default="slides", help="slides, paper, dark, print, or a matplotlib style sheet")
    add("--url", default="", help="where you will publish the site; the notebooks then install from there")
    add("--katex", type=Path, help="a folder with KaTeX's katex.min.js, katex.min.css and fonts/")
    add("--jobs", type=int, default=min(4, os.cpu_count() or 1), help="lectures to run at once")
    add("--notebooks", action="store_true", help="only export the notebooks and the wheel; run nothing")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Build, and return the exit status."""
    parser = _parser()
    args = parser.parse_args(arguments)
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")
    if args.url and not args.url.startswith(("http://", "https://")):
        parser.error("--url must start with https:// or http://")
    try:
        if missing := missing_packages():
            raise BuildError(
                f'The build needs {", ".join(missing)}. In the checkout, run: pip install ".[lectures]"'
            )
        from . import site

        if args.notebooks:
            print(f"The notebooks are in {site.build_notebooks(args.out, args.url)}")
        else:
            print(f"Open {site.build(args.out, args.style, args.url, args.katex, args.jobs)}")
    except (BuildError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
