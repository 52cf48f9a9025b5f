"""Pictures of the theory. Each function takes your data and an optional `ax`, and returns the axes.

Nothing is shown or saved, and no global setting is changed. Colours and sizes come from the matplotlib
settings in force; `with style("slides"):` applies one of ours.
"""

from svm_from_theory.plotting.canvas import parts
from svm_from_theory.plotting.classes import plot_classes
from svm_from_theory.plotting.labels import label
from svm_from_theory.plotting.points import plot_points
from svm_from_theory.plotting.saving import save_figure
from svm_from_theory.plotting.solution import plot_solution
from svm_from_theory.plotting.styles import STYLES, style, style_sheet

__all__ = [
    "STYLES",
    "label",
    "parts",
    "plot_classes",
    "plot_points",
    "plot_solution",
    "save_figure",
    "style",
    "style_sheet",
]
