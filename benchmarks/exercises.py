"""Time `exercises new` and `exercises grade` for a class, each as a whole command.

python benchmarks/exercises.py [STUDENTS]
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from svm_from_theory.exercises.course import forms, storage
from svm_from_theory.exercises.rules import Choice

# The kinds that need the exact solver and the cross-checker are the slowest, so all four are here.
KINDS = ["hard_margin", "soft_margin", "weights_from_alpha", "sort_points", "smo_step", "shattering"]


def timed(title, folder, *arguments):
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "svm_from_theory", "exercises", *arguments]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{title:<44}{time.perf_counter() - start:6.1f} s ({processor:.1f} s of processor time)")


def answer(rule, rng, share_wrong):
    """The key, or a readable wrong answer, which takes longer to mark because it is diagnosed."""
    if rng.random() >= share_wrong:
        return rule.key
    if isinstance(rule, Choice):
        return rng.choice(rule.options)
    return ", ".join(f"{rng.randint(0, 9)}/{rng.randint(2, 8)}" for _ in rule.key.split(","))


def main(students):
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), random.Random(0)
        (folder / "sheet.toml").write_text(f"exercises = {json.dumps(KINDS)}\n")
        timed(
            f"new: {students} x {len(KINDS)}, all four formats",
            folder,
            "new",
            "sheet.toml",
            "--students",
            str(students),
        )
        sheets = storage.load(folder / "sheet").sheets
        questions = [[exercise.statement for exercise in sheet.exercises] for sheet in sheets]
        print(
            f"  {len(list(folder.rglob('*.pdf')))} PDFs; {len(set(map(tuple, questions)))} different sheets"
        )
        print(
            "  different problems of each kind: "
            f"{[len(set(column)) for column in zip(*questions, strict=True)]}"
        )
        for share in (0.0, 0.3, 1.0):
            handed_in, grades = folder / f"answers-{share}", folder / f"grades-{share}"
            handed_in.mkdir()
            for sheet in sheets:
                answers = {label: answer(part.rule, rng, share) for label, (_, part) in sheet.parts().items()}
                (handed_in / f"{sheet.id}.txt").write_text(forms.write_form("", sheet, answers))
            timed(
                f"grade: {share:.0%} of the answers made up",
                folder,
                "grade",
                "sheet",
                handed_in,
                "--out",
                grades,
            )
            with (grades / "gradebook.csv").open(encoding="utf-8-sig") as file:
                rows = list(csv.DictReader(file))
            print(f"  mean {sum(float(row['score']) for row in rows) / len(rows):.1f} of {rows[0]['out of']}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
