"""The files that a command writes beside its report: a model, a table or a picture."""

import argparse
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from svm_from_theory.cli.output import say
from svm_from_theory.errors import InvalidInputError, SVMError
from svm_from_theory.io.files.atomic import require_writable
from svm_from_theory.io.saved.format import require_model_path


def require_outputs(args: argparse.Namespace, inputs: list[str], flag: str = "save") -> None:
    """Refuse a file after --plot or the other `flag` that cannot be written, or would cost another file."""
    require_picture(args.plot)
    paths = [str(require_writable(path)) for path in (getattr(args, flag), args.plot) if path is not None]
    paths += map(os.path.realpath, inputs)
    if len(set(paths)) < len(paths):
        raise InvalidInputError(f"The data, --{flag} and --plot need different files, or one would be lost.")
    if flag == "save" and args.save is not None:
        require_model_path(args.save)


def require_picture(path: str | None) -> None:
    """Refuse a picture that could not be saved. Without one, matplotlib is not loaded."""
    if path is not None:
        from svm_from_theory.plotting.saving import picture_format

        picture_format(path)


@contextmanager
def picture(path: str, projection: str | None = None) -> Iterator[Any]:
    """New axes in our style, which are saved when the block ends."""
    from matplotlib.figure import Figure

    from svm_from_theory import plotting

    with plotting.style():
        yield (ax := Figure(layout="constrained").add_subplot(projection=projection))
        plotting.save_figure(ax, path)


class Saved(dict[str, str]):
    """The path of each file that was written. A failure costs neither the other files nor the report."""

    has_failed = False

    def write(self, what: str, path: str | None, save: Callable[..., None], *arguments: Any) -> None:
        """Call `save` if a path was given."""
        if path is not None:
            try:
                save(*arguments)
                self[what] = path
            except SVMError as error:
                say(f"svm-from-theory: error: The {what} was not saved. {error}")
                self.has_failed = True

    @property
    def lines(self) -> list[str]:
        return [f"Saved the {what} as {path}" for what, path in self.items()]
