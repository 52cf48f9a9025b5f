import bz2
import gzip
import hashlib
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from svm_from_theory.cli import main
from svm_from_theory.datasets import usps
from svm_from_theory.io.usps import load_usps
from svm_from_theory.machines.digits import smooth, with_shifts
from tests.support import data_file

LABELS = np.arange(30) % 10
IMAGES = np.where(np.arange(256) // 25 == LABELS[:, None], 1.0, -1.0)
IMAGES[:, -1] = np.linspace(-1, 1, 30).round(3)
QUICK = ["usps", "--only", "degree-3", "virtual-degree-3"]


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Both mirrors on a local server, with ten kinds of stripe for digits."""
    root = tmp_path / "served"
    root.mkdir()
    rows = list(zip(LABELS, IMAGES, strict=True))
    sparse = "".join(f"{d + 1} " + " ".join(f"{k + 1}:{v}" for k, v in enumerate(x)) + "\n" for d, x in rows)
    table = "".join(f"{d} " + " ".join(map(str, x)) + "\n" for d, x in rows)
    contents = bz2.compress(sparse.encode()), gzip.compress(table.encode())
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))
    mirrors = []
    for mirror, content in zip(usps.MIRRORS, contents, strict=True):
        for name in mirror.names:
            (root / name).write_bytes(content)
        checksums = (mirror.checksums[0] and hashlib.sha256(content).hexdigest(),) * 2
        mirrors.append(
            replace(mirror, address=f"http://127.0.0.1:{server.server_port}/", checksums=checksums)
        )
    monkeypatch.setattr(usps, "MIRRORS", tuple(mirrors))
    monkeypatch.setenv(usps.CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield root
    server.shutdown()
    server.server_close()


def cached(served):
    return sorted(path.name for path in (served.parent / "cache").iterdir())


def test_files_are_downloaded_once_and_then_read_from_the_cache(served, capsys):
    assert main([*QUICK, "--json"]) == 0
    assert [row["errors"] for row in json.loads(capsys.readouterr().out)["rows"]] == [0, 0]
    assert cached(served) == ["usps.bz2", "usps.t.bz2"]
    for path in served.iterdir():
        path.unlink()
    train, _ = load_usps()
    np.testing.assert_array_equal(train.images, IMAGES)
    np.testing.assert_array_equal(train.labels, LABELS)


def test_a_wrong_checksum_falls_back_to_the_other_mirror(served):
    (served / "usps.bz2").write_bytes(bz2.compress(b"1 1:0\n"))
    np.testing.assert_array_equal(load_usps()[1].labels, LABELS)
    assert cached(served) == ["zip.test.gz", "zip.train.gz"]


def test_without_a_download_it_says_where_to_put_the_files_and_caches_nothing(served, capsys):
    (served / "usps.bz2").unlink()
    (served / "zip.train.gz").write_text("<html>Please log in</html>")
    assert main(QUICK) == 2
    message = capsys.readouterr().err
    assert "zip.train.gz and zip.test.gz" in message
    assert str(served.parent / "cache") in message
    assert cached(served) == []


@pytest.mark.parametrize("content", [b"", b"1 2 3\n", b"x y\n", b"1 999:1\n"])
def test_a_damaged_file_is_named(served, capsys, content):
    (served / "usps.bz2").write_bytes(bz2.compress(content))
    assert main([*QUICK, "--data", str(served)]) == 2
    assert "usps.bz2" in capsys.readouterr().err


def test_a_partial_set_is_not_compared_with_the_published_figures(served, capsys):
    assert main([*QUICK, "--data", str(served)]) == 0
    assert "not the full USPS set" in capsys.readouterr().out


def test_shifts_move_one_pixel_and_smoothing_keeps_the_background():
    centre = np.where(np.arange(9) == 4, 1.0, -1.0)[None]
    assert with_shifts(centre).argmax(axis=1).tolist() == [4, 1, 7, 3, 5]
    np.testing.assert_allclose(smooth(-np.ones((1, 256))), -1)


def test_the_real_digits_give_scikit_learns_errors_and_virtual_support_vectors_beat_them(capsys):
    folder = data_file("zip.train.gz").parent
    assert main([*QUICK, "smoothed-gaussian-0.3", "--data", str(folder), "--json"]) == 0
    cubic, smoothed, virtual = json.loads(capsys.readouterr().out)["rows"]
    assert [cubic["errors"], smoothed["errors"]] == pytest.approx([88, 87], abs=2)
    assert [cubic["support_vectors"], smoothed["support_vectors"]] == pytest.approx([453, 313], rel=0.01)
    assert virtual["error_rate"] <= 0.035
