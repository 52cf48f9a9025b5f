"""Repainting only what has changed, which is several times quicker than drawing the whole figure."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text


class Painter:
    """Keeps two images: the figure's fixed parts, and the same with the words that seldom change."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._words: list[Text] = []
        self._moving: list[Artist] = []
        self.forget()
        figure.canvas.mpl_connect("draw_event", self._after_full_draw)

    def forget(self) -> None:
        """Drop the images, so that the next `show` draws everything."""
        self._fixed: Any = None
        self._worded: tuple[list[str], Any] = ([], None)

    def show(self, words: list[Text], moving: list[Artist]) -> None:
        """Put these artists on the screen, in place of those shown before."""
        surface: Any = self._figure.canvas
        self._words, self._moving = words, moving
        for artist in (*words, *moving):
            artist.set_animated(surface.supports_blit)
        if self._fixed is None:
            surface.draw_idle()
            return
        if (texts := [text.get_text() for text in words]) != self._worded[0]:
            surface.restore_region(self._fixed)
            for text in words:
                self._figure.draw_artist(text)
            self._worded = texts, surface.copy_from_bbox(self._figure.bbox)
        surface.restore_region(self._worded[1])
        for artist in moving:
            self._figure.draw_artist(artist)
        surface.blit(self._figure.bbox)

    def _after_full_draw(self, event: Any) -> None:
        self.forget()
        left_out = [artist for artist in (*self._words, *self._moving) if artist.get_animated()]
        if event.canvas.is_saving():  # Axes save their own animated artists, but a figure does not.
            left_out = [artist for artist in left_out if artist.axes is None]
        elif event.canvas.supports_blit:
            self._fixed = event.canvas.copy_from_bbox(self._figure.bbox)
        for artist in left_out:
            artist.draw(event.renderer)
