"""One table, saved in seeded combinations of every habit at once, and then damaged."""

import bz2
import gzip

import numpy as np
import pytest

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.io import read_data

LABELS = [("-1", "1"), ("0", "1"), ("2", "4"), ("bénin", "malin"), ("class a", "class b"), ("a", "b", "c")]


def saved_table(seed):
    """The lines of a file, its separator, where its data starts, and the values that it holds."""
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    n, m, classes = pick(9, 12, 40), pick(1, 2, 3, 6), pick(*LABELS)
    X = (rng.normal(size=(n, m)) * pick(1, 100)).round(pick(1, 2, 5))
    labels = [classes[i % len(classes)] for i in rng.permutation(n)]
    separator = pick(",", ", ", ";", "\t", " ", "   ", "|")
    mark = pick(".", ",") if "," not in separator else "."
    quote_all, at = pick(False, False, True), pick(0, m, m // 2)
    header, index = pick(True, True, False), pick(None, None, "pandas", "R", "R table")

    def line(cells):
        needs = [quote_all or (separator.startswith(" ") and (" " in cell or not cell)) for cell in cells]
        return separator.join(f'"{cell}"' if need else cell for cell, need in zip(cells, needs, strict=True))

    def row(values, label, first):
        return line([*first, *values[:at], label, *values[at:]])

    lines = list(pick([], [], ["Measurements"], ["Lab 3: results of 2024", ""], ["# made by a script"]))
    if header:
        names = [f"x{j}" for j in range(m)]
        lines.append(row(names, pick("label", "Class", "kind", "y"), [""] * (index in ("pandas", "R"))))
    start = len(lines)
    for i in range(n):
        values = [repr(value).replace(".", mark) for value in X[i].tolist()]
        lines.append(row(values, labels[i], [str(i + (index != "pandas"))] * bool(index)))
    return lines, separator, start, X, labels


def encoded(lines, seed):
    rng = np.random.default_rng([1, seed])
    text = rng.choice(["\n", "\r\n", "\r"]).join([*lines, *[""] * rng.integers(3)])
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]))
    return [bytes, gzip.compress, bz2.compress][rng.integers(3)](content)


def check_habits(seed, path):
    lines, _, _, X, labels = saved_table(seed)
    path.write_bytes(encoded(lines, seed))
    data = read_data(path)
    assert np.array_equal(data.X, X), seed
    assert data.labels.tolist() == labels, seed


def check_damage(seed, path):
    lines, separator, start, X, _ = saved_table(seed)
    rng = np.random.default_rng([2, seed])
    i = rng.choice([start, start + 1, len(lines) - 1])
    cells = lines[i].split(separator)
    j = rng.choice([j for j, cell in enumerate(cells) if "." in cell or "," in cell])
    cells[j : j + 1] = [["NA"], ["?"], ["1.2.3"], ["oops"], [], [cells[j]] * 2][rng.integers(6)]
    lines[i] = separator.join(cells)
    path.write_text("\n".join(lines), encoding="utf-8")
    try:
        data = read_data(path)
    except InvalidInputError:
        return
    pytest.fail(
        f"seed {seed}: read {data.X.shape} from a damaged {X.shape}: {lines[: i + 2][-4:]} {data.notes}"
    )


def test_every_combination_of_habits_reads_as_the_clean_table(tmp_path):
    for seed in range(200):
        check_habits(seed, tmp_path / "table")


def test_one_damaged_cell_is_always_refused(tmp_path):
    for seed in range(200):
        check_damage(seed, tmp_path / "table")
