"""Points that are pictures, such as digits."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from svm_from_theory._arrays import as_count, as_matrix
from svm_from_theory.errors import InvalidInputError, TooLargeError
from svm_from_theory.plotting import canvas
from svm_from_theory.plotting.styles import Look

_MOST_IMAGES = 400


def plot_images(
    X: Any, ax: Axes | None = None, *, captions: Sequence[Any] | None = None, columns: int = 10
) -> Axes:
    """Draw each row of X as a square image, with an optional caption below it. Large values are ink."""
    from matplotlib.colors import LinearSegmentedColormap

    X, look = as_matrix(X), Look.current()
    side, columns = math.isqrt(X.shape[1]), min(as_count(columns, "columns"), len(X))
    if side**2 != X.shape[1]:
        raise InvalidInputError(
            f"{X.shape[1]} features do not make a square image. Pass one row of pixels each."
        )
    if len(X) > _MOST_IMAGES:
        raise TooLargeError(
            f"At most {_MOST_IMAGES} images fit one plot, but there are {len(X)}. Pass fewer rows."
        )
    if captions is not None and len(captions) != len(X):
        raise InvalidInputError(f"There are {len(X)} images but {len(captions)} captions. Give one each.")
    ax, pitch = canvas.axes_or_new(ax), 1.12 if captions is None else 1.5
    greys = LinearSegmentedColormap.from_list("ink", [look.tint(0, 0.08), look.ink])
    scale = {"cmap": greys, "vmin": X.min(), "vmax": X.max(), "interpolation": "none"}
    for number, pixels in enumerate(X):
        left, top = 1.12 * (number % columns), -pitch * (number // columns)
        canvas.tag(
            ax.imshow(pixels.reshape(side, side), extent=(left, left + 1, top - 1, top), **scale), "images"
        )
        if captions is not None:
            ax.text(
                left + 0.5, top - 1.07, canvas.plain(captions[number]), ha="center", va="top", size="small"
            )
    ax.set(xlim=(0, 1.12 * columns - 0.12), ylim=(-pitch * math.ceil(len(X) / columns), 0))
    canvas.bare(ax, box=False)
    return ax
