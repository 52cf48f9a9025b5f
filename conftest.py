"""Settings for every test and doctest."""

import importlib.util
import os

from hypothesis import settings

# No test needs a display, and parallel workers run fastest with one BLAS thread each.
os.environ.setdefault("MPLBACKEND", "Agg")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# These modules import numba, which is optional.
collect_ignore = [] if importlib.util.find_spec("numba") else ["svm_from_theory/solvers/fast/compiled"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")
