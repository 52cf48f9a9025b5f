"""Finding the USPS digits (LeCun et al., AT&T): in a folder, in the cache, or by download."""

import os
from dataclasses import dataclass
from pathlib import Path

from svm_from_theory.errors import InvalidInputError

CACHE_VARIABLE = "SVM_FROM_THEORY_CACHE"


@dataclass(frozen=True)
class Mirror:
    """Where a training and a test file are published, their SHA-256 if known, and the label of digit 0."""

    address: str
    names: tuple[str, str]
    checksums: tuple[str | None, str | None]
    first_label: int


# The mirror with published checksums comes first.
MIRRORS: tuple[Mirror, ...] = (
    Mirror(
        "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/",
        ("usps.bz2", "usps.t.bz2"),
        (
            "3771e9dd6ba685185f89867b6e249233dd74652389f263963b3b741e994b034f",
            "a9c0164e797d60142a50604917f0baa604f326e9a689698763793fa5d12ffc4e",
        ),
        first_label=1,
    ),
    Mirror(
        "https://hastie.su.domains/ElemStatLearn/datasets/", ("zip.train.gz", "zip.test.gz"), (None, None), 0
    ),
)


def locate(folder: Path | None = None, *, progress: bool = False) -> tuple[Path, Mirror]:
    """The folder that holds the two files, and whose they are. Without `folder`, missing ones are fetched."""
    place = folder or _cache()
    for mirror in MIRRORS:
        if all((place / name).is_file() for name in mirror.names):
            return place, mirror
    if folder is not None:
        raise InvalidInputError(f"The USPS files are not in {str(folder)!a}. {_instructions('that folder')}")
    causes = []
    for mirror in MIRRORS:
        try:
            _download(mirror, place, progress)
        except (OSError, ValueError) as error:
            causes.append("wrong content" if isinstance(error, ValueError) else type(error).__name__)
        else:
            return place, mirror
    raise InvalidInputError(
        f"The USPS files could not be downloaded ({', '.join(causes)}). "
        + _instructions(f"{str(place)!a}, or in a folder that you name with --data")
    )


def _cache() -> Path:
    import pooch

    return Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("svm_from_theory"))


def _download(mirror: Mirror, place: Path, progress: bool) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    for name, checksum in zip(mirror.names, mirror.checksums, strict=True):
        downloader = pooch.HTTPDownloader(progressbar=progress, timeout=30)
        path = Path(pooch.retrieve(mirror.address + name, checksum, name, place, downloader=downloader))
        # With no checksum, a proxy's login page would otherwise stay in the cache for good.
        if not path.read_bytes().startswith((b"\x1f\x8b", b"BZh")):
            path.unlink()
            raise ValueError(name)


def _instructions(where: str) -> str:
    choices = ", or ".join(f"{' and '.join(mirror.names)} from {mirror.address}" for mirror in MIRRORS)
    return f"Fetch {choices} and put them in {where}."
