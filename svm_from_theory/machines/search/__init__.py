"""Choosing the kernel and C by cross-validation (K11)."""

from svm_from_theory.machines.search.grid import grid_search
from svm_from_theory.machines.search.result import SearchResult

__all__ = ["SearchResult", "grid_search"]
