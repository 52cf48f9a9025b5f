"""Lectures as notebooks that stand alone: export them, and run them."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext
import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from . import ROOT, BuildError

CELL_SECONDS = 600
_WIDGET = "application/vnd.jupyter.widget-view+json"
_INSTALL = """\
# @title Set-up: run this cell first
import importlib.util
import os
import subprocess
import sys

WHEEL = {wheel!r}
if importlib.util.find_spec("svm_from_theory") is None:
    if "://" not in WHEEL and not os.path.exists(WHEEL):
        raise ModuleNotFoundError(
            f"Download {{WHEEL}} from the course's site and put it beside this notebook "
            "(in Colab, upload it under Files). Then run this cell again."
        )
    subprocess.check_call([sys.executable, "-m", "pip", "install", "--quiet", WHEEL])
    importlib.invalidate_caches()

"""


def build_wheel(folder: Path) -> Path:
    """The package as a wheel, so that a notebook can install it where there is no checkout."""
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(folder)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BuildError(f"The wheel did not build:\n{done.stderr}")
    return next(folder.glob("*.whl"))


def export(source: Path, wheel: str) -> NotebookNode:
    """The lecture with a folded first cell that installs `wheel` if need be and holds classroom.py."""
    notebook = jupytext.read(source, fmt="py:percent")
    helpers = (ROOT / "lectures" / "classroom.py").read_text("utf-8").split('"""', 2)[2].lstrip()
    setup = nbformat.v4.new_code_cell(_INSTALL.format(wheel=wheel) + helpers, metadata={"tags": ["setup"]})
    notebook.cells.insert(1, setup)
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        cell.id, cell.metadata = f"cell-{number}", {"tags": tags} if tags else {}
        if cell.cell_type == "code":
            cell.source = re.sub(r"^from classroom import .*\n", "", cell.source, flags=re.M).strip()
        if "solution" in tags:
            cell.source = f"# @title Solution\n{cell.source}"
        if {"setup", "solution"} & set(tags):  # Jupyter folds by the first key, and Colab by the second.
            cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    return nbformat.from_dict(notebook)


def run(notebook: NotebookNode, name: str, style: str) -> None:
    """Fill in the outputs, in an empty folder and with this Python. An error or a warning stops the build."""
    environment = {**os.environ, "SVM_FROM_THEORY_STYLE": style, "MPLBACKEND": "Agg"}
    environment.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    environment["TQDM_DISABLE"] = (
        "1"  # On a slow day a solver shows a progress bar. This stops the text kind.
    )
    with tempfile.TemporaryDirectory() as folder:
        # With no folders to search, "python3" is this interpreter and not some kernel of the user's.
        manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if os.name == "posix":
            manager.transport, manager.ip = "ipc", str(Path(folder) / "kernel")
        client = NotebookClient(notebook, km=manager, timeout=CELL_SECONDS, store_widget_state=False)
        try:
            client.execute(cwd=folder, env=environment, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            plain = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
            raise BuildError(f"The lecture {name} failed.\n{plain}") from None
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        # The other kind of progress bar is a widget, whose scripts the page would fetch from the network.
        cell.outputs = [output for output in cell.outputs if _WIDGET not in output.get("data", {})]
        for output in cell.outputs:
            if output.get("name") == "stderr":
                raise BuildError(f"The lecture {name} warned:\n{output.text}\nin the cell\n{cell.source}")
