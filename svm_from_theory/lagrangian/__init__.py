"""Constrained optimisation: programs, the Lagrangian, duality and convexity, and the SVM as one instance.

The KKT conditions are checked by `svm_from_theory.kkt`.
"""

from svm_from_theory.lagrangian.active import feasibility, licq
from svm_from_theory.lagrangian.convex import convexity
from svm_from_theory.lagrangian.cvxpy_bridge import from_cvxpy
from svm_from_theory.lagrangian.dual import dual_function, duality, saddle_point
from svm_from_theory.lagrangian.functions import Affine, Quadratic, Smooth
from svm_from_theory.lagrangian.perturbation import sensitivities, slater
from svm_from_theory.lagrangian.program import Program
from svm_from_theory.lagrangian.search import minimise
from svm_from_theory.lagrangian.svm import (
    bias_from_support_vector,
    dual_objective,
    dual_program,
    hinge_loss,
    primal_objective,
    primal_point,
    primal_program,
    weights_from_alpha,
)

__all__ = [
    "Affine",
    "Program",
    "Quadratic",
    "Smooth",
    "bias_from_support_vector",
    "convexity",
    "dual_function",
    "dual_objective",
    "dual_program",
    "duality",
    "feasibility",
    "from_cvxpy",
    "hinge_loss",
    "licq",
    "minimise",
    "primal_objective",
    "primal_point",
    "primal_program",
    "saddle_point",
    "sensitivities",
    "slater",
    "weights_from_alpha",
]
