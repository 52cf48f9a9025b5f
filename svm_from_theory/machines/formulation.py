"""The relatives' cvxpy programs: what goes into them, and how their answers are read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.errors import InvalidInputError, NotConvergedError
from svm_from_theory.solvers import formulation
from svm_from_theory.solvers.formulation import CLARABEL, Formulation, _psd_gram, require_cvxpy_size


@dataclass(eq=False)
class MachineFormulation(Formulation):
    """A relative's program. `read` turns the solved variables and multipliers into its kind of solution."""

    problem: Any
    read: Callable[..., Any] = field(repr=False)

    def solve(self, **options: Any) -> Any:
        """Solve with Clarabel, or as cvxpy's `options` say. The answer is unpolished and unchecked."""
        attempts: list[dict[str, Any]] = [{}] if "solver" in options else [CLARABEL, {"solver": "CLARABEL"}]
        for settings in attempts:
            status = self._run({"warm_start": False} | settings | options)
            if status.startswith("optimal"):
                break
        else:
            raise NotConvergedError(
                f"cvxpy ended with status {status}. If you changed the constraints they may contradict each "
                "other; otherwise the data is badly scaled, which solve(problem) handles."
            )
        try:
            return self.read(
                {name: constraint.dual_value for name, constraint in self.constraints.items()},
                method="primal" if self.objective.NAME == "minimize" else "dual",
                status=f"unchecked, cvxpy says {status}",
                iterations=self.program.solver_stats.num_iters,
            )
        except KeyError as name:
            raise InvalidInputError(
                f"The answer is read from the constraint named {name}: keep it."
            ) from None


def signed_gram(problem: Any, signs: Vector | None = None) -> Any:
    """Kᵢⱼ, or sᵢsⱼKᵢⱼ, tested and then declared PSD: cvxpy's own test rejects most singular matrices."""
    import cvxpy as cp

    require_cvxpy_size(problem, dense=True)
    K = _psd_gram(problem)
    return cp.psd_wrap((K + K.T) / 2 * (1 if signs is None else np.outer(signs, signs)))


def features(problem: Any) -> Matrix:
    """A matrix Φ whose rows have the kernel's inner products, found as for the classifier."""
    return formulation.features(problem)
