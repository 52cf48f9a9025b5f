"""How the lectures show pictures, sliders and exercises, in a notebook and in a plain script.

An exported notebook carries a copy of this file in its first cell, so it needs only the package.
"""

import base64
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from svm_from_theory import gallery, plotting

STYLE = os.environ.get("SVM_FROM_THEORY_STYLE", "slides")
PIXELS = 1100

plt.style.use([plotting.style_sheet("slides"), plotting.style_sheet(STYLE)])
np.set_printoptions(precision=4, suppress=True)


def _emit(text: str, html: str) -> None:
    """A script prints the text. It opens no window and writes no file."""
    if "ipykernel" in sys.modules:
        sys.modules["IPython.display"].display({"text/plain": text, "text/html": html}, raw=True)
    else:
        print(text)


def _image(data: bytes, kind: str, alt: str, attributes: str = "") -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img src="{source}" alt="{escape(alt)}" width="700" style="max-width:100%" {attributes}>'


def _png(drawing: Any) -> bytes:
    figure, stream = drawing.figure, io.BytesIO()
    figure.savefig(stream, format="png", dpi=PIXELS / figure.get_figwidth())
    plt.close(figure)
    return stream.getvalue()


def _figure(caption: str, body: str, kind: str = "picture") -> None:
    below = f"<figcaption><small>{escape(caption)}</small></figcaption>"
    text = f"[{kind}] {caption}".encode("ascii", "replace").decode()
    _emit(text, f'<figure class="{kind}">{body}{below}</figure>')


def picture(drawing: Any, caption: str) -> None:
    """Show axes or a figure. The caption is also the alt text."""
    _figure(caption, _image(_png(drawing), "png", caption))


def from_gallery(name: str) -> None:
    """Show one of the package's named figures or animations, with its caption."""
    if name in gallery.names(animations=True):
        data, kind = gallery.animation(name, style=STYLE).gif, "gif"
    else:
        with plotting.style(STYLE):
            data, kind = _png(gallery.figure(name, style=STYLE)), "png"
    caption = gallery.caption(name)
    _figure(caption, _image(data, kind, caption, f'data-gallery="{name}"'))


def slider(draw: Callable[[Any], Any], name: str, values: Sequence[float], caption: str) -> None:
    """Show `draw(value)` under a slider. Every frame is drawn first, so it moves without Python."""
    frames = "".join(
        f"<div{' hidden' * (index > 0)}><code>{escape(name)} = {value:g}</code><br>"
        f"{_image(_png(draw(value)), 'png', f'{caption} {name} = {value:g}')}</div>"
        for index, value in enumerate(values)
    )
    move = "[...this.nextElementSibling.children].forEach((frame, i) => frame.hidden = i != this.value)"
    control = (
        f'<input type="range" min="0" max="{len(values) - 1}" value="0" autocomplete="off" '
        f'aria-label="{escape(name)}" oninput="{escape(move)}" style="width:min(100%,700px)">'
    )
    _figure(caption, f"{control}<div>{frames}</div>", "slider")


def practise(exercise: Any, **answers: Any) -> None:
    """Show an exercise, mark the answers that are filled in, and fold away its hints and solution."""
    if unknown := answers.keys() - exercise.key.keys():
        raise ValueError(f"There is no part {min(unknown)!a}. The parts are {', '.join(exercise.key)}.")
    given = {part: answer for part, answer in answers.items() if not (isinstance(answer, str) and not answer)}
    shown = [exercise, exercise.check(**given)] if given else [exercise]
    folded = {"Hints": exercise.hint(2), "Solution": exercise.solution()}
    text, html = "\n".join(map(str, shown)), "".join(page._repr_html_() for page in shown)
    for title, page in folded.items():
        html += f"<details><summary>{title}</summary>{page._repr_html_()}</details>"
    # On its own an exercise asks for a call of .check(), which this function makes.
    how = r"Answer with \.check\([^)]*\),\s+or\s+ask\s+for\s+\.hint\(\)\.", "Fill in your answers above."
    _emit(re.sub(*how, text), re.sub(*how, html))


def mark(answer: Any, expected: Any) -> None:
    """Say whether a number or an array is right to three digits, without giving the answer away."""
    if answer is None:
        print("Not answered yet.")
    elif isinstance(answer, str):
        print("Not yet: give a number or an expression such as np.sqrt(2), without quotes.")
    elif np.shape(answer) != np.shape(expected):
        print(f"Not yet: the answer has shape {np.shape(expected)}, and yours has {np.shape(answer)}.")
    else:
        print("Correct." if np.allclose(answer, expected, rtol=5e-3, atol=1e-6) else "Not yet.")
