"""Programming exercises. tasks/NAME.py is the solution and checks/NAME.py holds its pytest checks.

The starter is the solution without the lines between its markers.
"""

import ast
import re
from importlib import resources

_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)^ *# END SOLUTION\n", re.MULTILINE | re.DOTALL)


def _source(folder: str, name: str) -> str:
    return resources.files(__name__).joinpath(folder, f"{name}.py").read_text(encoding="utf-8")


def summaries() -> dict[str, str]:
    """The name and summary of each programming exercise."""
    found = resources.files(__name__).joinpath("tasks").iterdir()
    names = sorted(file.name.removesuffix(".py") for file in found if not file.name.startswith(("_", ".")))
    return {
        name: (ast.get_docstring(ast.parse(_source("tasks", name))) or "").partition("\n")[0]
        for name in names
    }


def files(name: str, *, solved: bool = False) -> dict[str, str]:
    """NAME.py, as a starter or solved, and test_NAME.py, which imports it from beside itself."""
    gap = r'\1raise NotImplementedError("Write your code here.")\n'
    return {
        f"{name}.py": _SOLUTION.sub(r"\2" if solved else gap, _source("tasks", name)),
        f"test_{name}.py": _source("checks", name).replace(f"{__name__}.tasks.", ""),
    }
