"""The site's pages for the lectures, the gallery and the manual, as sources for Sphinx."""

import base64
import hashlib
import re
import shutil
from html import escape
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from svm_from_theory import gallery

from . import ROOT, BuildError, write

HOW_TO = ("students", "lecturers", "solver-authors", "conventions", "theory-map")
_STAND_INS = {"figures": "/gallery.md", "figures/README.md": "/gallery.md", "lectures": "/lectures/README.md"}
_INLINE_IMAGE = re.compile(r'src="data:image/(png|gif);base64,([^"]+)"([^>]*)')
_LINK = re.compile(r"""(?:(?<=\]\()|(?<= src="))(?!\w+:|#)[^)#\s"]+""")


def _pictures(sources: Path) -> Path:
    folder = sources / "_static" / "pictures"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def lecture(notebook: NotebookNode, name: str, sources: Path) -> None:
    """Write an executed lecture without its set-up cell, and with its pictures as files."""

    def to_file(image: re.Match[str]) -> str:
        data, named = base64.b64decode(image[2]), re.search(r'data-gallery="(\w+)"', image[3])
        file = f"{named[1] if named else hashlib.sha256(data).hexdigest()[:16]}.{image[1]}"
        (_pictures(sources) / file).write_bytes(data)
        return f'src="../_static/pictures/{file}"{image[3]}'

    del notebook.cells[1]
    title, _, rest = notebook.cells[0].source.strip().partition("\n")
    download = f'<a href="../notebooks/{name}.ipynb" download>Download this lecture as a notebook</a>'
    notebook.cells[0].source = f'{title}\n\n<p class="download">{download}</p>\n{rest}'
    for cell in notebook.cells:
        if "solution" in cell.metadata.get("tags", []):
            cell.source = cell.source.partition("\n")[2]
            prompts = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide the solution"}
            cell.metadata = nbformat.from_dict({"tags": ["hide-cell"], "mystnb": prompts})
        elif re.fullmatch(r'from_gallery\("\w+"\)', cell.source):
            cell.metadata["tags"] = ["remove-input"]
        for output in cell.get("outputs", []):
            if "text/html" in output.get("data", {}):
                output.data["text/html"] = _INLINE_IMAGE.sub(to_file, output.data["text/html"])
    write(sources / "lectures" / f"{name}.ipynb", nbformat.writes(notebook))


def gallery_page(sources: Path, style: str) -> None:
    """Every named figure. Those that a lecture has drawn already are not drawn again."""
    text = [
        "# Gallery",
        "The package computes every figure from data. `svm-from-theory figures` writes them as SVG, PDF or "
        "PNG, in any style: see [the manual](docs/figures.md).",
    ]
    for name in gallery.names():
        file = f"{name}.{'gif' if name in gallery.names(animations=True) else 'png'}"
        if not (_pictures(sources) / file).exists():
            gallery.save(name, _pictures(sources), format="png", style=style)
        caption = escape(gallery.caption(name))
        text += [
            f"## {gallery.title(name)}",
            f'<figure class="picture"><img src="_static/pictures/{file}" alt="{caption}" width="700">'
            f"<figcaption><small><code>{name}</code> {caption}</small></figcaption></figure>",
        ]
    write(sources / "gallery.md", "\n\n".join(text))


def manual(sources: Path) -> list[str]:
    """Copy docs/ and the files that it links to. Returns the pages, with the how-to pages first."""
    pages = sorted((ROOT / "docs").glob("*.md"))
    for page in [ROOT / "README.md", ROOT / "lectures" / "README.md", *pages]:
        pieces = re.split(r"(```.*?```|`[^`\n]*`|\$[^$\n]*\$)", page.read_text("utf-8"), flags=re.DOTALL)
        pieces[::2] = [_relink(prose, page, sources) for prose in pieces[::2]]
        write(sources / page.relative_to(ROOT), "".join(pieces))
    names = [page.stem for page in pages]
    return [f"docs/{name}" for name in dict.fromkeys([*HOW_TO, *names]) if name in names]


def _relink(prose: str, page: Path, sources: Path) -> str:
    def follow(link: re.Match[str]) -> str:
        target = (page.parent / link[0]).resolve()
        if not target.exists() or not target.is_relative_to(ROOT):
            raise BuildError(f"{page.relative_to(ROOT)} links to {link[0]!a}, which is not in the checkout.")
        if target.parent == ROOT / "lectures" and target.name[0].isdigit():
            return link[0].removesuffix(".py") + ".ipynb"
        if stand_in := _STAND_INS.get(target.relative_to(ROOT).as_posix()):
            return stand_in
        if target.is_dir():
            raise BuildError(
                f"{page.relative_to(ROOT)} links to the folder {link[0]!a}. Link to a file in it."
            )
        if target.suffix != ".md":  # Sphinx offers it as a download, or shows it as an image.
            copy = sources / target.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(target, copy)
        return link[0]

    return _LINK.sub(follow, prose)


def front_page(sources: Path, sections: dict[str, list[str]], wheel: str) -> None:
    """The home page, with the table of contents that Sphinx turns into the side bar."""
    text = (Path(__file__).parent / "index.md").read_text("utf-8").replace("WHEEL", wheel)
    for caption, entries in sections.items():
        text += "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}\n", *entries, "```\n"])
    write(sources / "index.md", text)
