"""The `svm-from-theory` command: argument parsing and printing only."""

from svm_from_theory.cli.main import main

__all__ = ["main"]
