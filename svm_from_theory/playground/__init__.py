"""Move points and watch the optimum follow."""

from svm_from_theory.playground.window import Playground

__all__ = ["Playground"]
