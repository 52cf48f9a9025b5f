"""A fitted object of someone's own making, read as `check_solver` reads its class."""

import contextlib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from svm_from_theory._arrays import as_matrix
from svm_from_theory._report import rows_of
from svm_from_theory.crosscheck.answers.diagnosis import check
from svm_from_theory.crosscheck.report import CheckReport
from svm_from_theory.crosscheck.solvers import own_kernel
from svm_from_theory.crosscheck.solvers.calling import Solver
from svm_from_theory.crosscheck.solvers.finding import Fitted, Layout
from svm_from_theory.crosscheck.solvers.inferring import infer
from svm_from_theory.crosscheck.solvers.names import holds, role_of
from svm_from_theory.crosscheck.solvers.predictions import decision_values
from svm_from_theory.crosscheck.solvers.reading import Penalty, as_overruling
from svm_from_theory.crosscheck.solvers.running import quiet
from svm_from_theory.crosscheck.solvers.trials import judged
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Gaussian, Kernel, Linear
from svm_from_theory.problem import Problem

_SECONDS = 20.0


def is_home_made(model: Any, known: Sequence[str]) -> bool:
    """Whether a method trains it, and it neither comes from a library that we read nor copies one."""
    ours = [kind for kind in type(model).__mro__ if kind.__name__ in known or kind is type(model)]
    if any(kind.__module__.partition(".")[0] in ("sklearn", "svm_from_theory") for kind in ours):
        return False
    if hasattr(model, "best_estimator_") or hasattr(model, "named_steps") or isinstance(model, type):
        return False
    copies = type(model).__name__ in known and all(
        hasattr(model, a) for a in ("dual_coef_", "support_", "tol")
    )
    return not copies and any(re.search("fit|train|solve|smo", name, re.I) for name in dir(model))


def check_home_made(
    model: Any, X: Any, y: Any, tol: float | None, given: Mapping[str, float], told: Any
) -> CheckReport:
    """Two classes, of which the larger label is +1, or else a regression."""
    told = as_overruling(told) | ({"C": given["C"]} if "C" in given else {})
    X, y = as_matrix(X, "X"), np.ravel(y)
    classes = np.unique(y)
    if len(classes) != 2:
        return _regression(model, X, y, tol, given)
    solver = Solver.of(model, {}, told.get("fit"))
    own = {
        s.name: s.default
        for s in solver.slots
        if s.role in ("kernel", "batch", "width") and s.where == "init"
    }
    own |= {s.name: s.default for s in solver.slots if s.role == "off" and re.match("norm|stan|scal", s.name)}
    reading, _ = infer(replace(solver, settings=own), told, _SECONDS)
    if reading.penalty.value is None:
        C = solver.setting("C") or math.inf
        if (slot := solver.slot("C")) is not None and slot.where == "call" and not hasattr(model, "C"):
            raise InvalidInputError("This model has not kept its C. Pass C=.")
        C = getattr(model, "C", C) or math.inf
        reading = replace(reading, penalty=Penalty(float(C), reading.penalty.power, f"{C:g}"))
    problem = reading.posed(Problem(X, np.where(y == classes[1], 1, -1)))
    if reading.kernel is not None:  # Its width may depend on the data.
        problem = replace(problem, kernel=own_kernel.measured(reading.solver, problem)[0] or reading.kernel)
    with quiet():
        fitted = Fitted(problem, model, None, reading.solver.form)
        said = fitted.decisions(X)
        try:
            parts = fitted.parts(reading.layout)
        except InvalidInputError:
            raise InvalidInputError(
                f"This {type(model).__name__} holds no alpha or w that fits these {len(y)} points. "
                "Fit it, and pass its training data."
            ) from None
        report = judged(problem, parts, reading, tol)[0]
    notes = [
        "It was read so (overrule with reading=): "
        + "; ".join(f"{a}: {b}" for a, b in rows_of(reading))
        + "."
    ]
    if said is not None and len(np.unique(said)) > 3 and not report:
        with contextlib.suppress(KeyError):
            if not np.allclose(decision_values(problem, parts, problem.X), said, rtol=1e-2, atol=1e-2):
                reason = "its decision function is not the one that we read from its attributes."
                return CheckReport("undecidable", reason, report.tol, notes=tuple(notes))
    notes += ["check_solver, given the same model, reruns it and watches its steps."] * (not report)
    return replace(report, notes=(*report.notes, *notes))


def _regression(model: Any, X: Any, y: Any, tol: float | None, given: Mapping[str, float]) -> CheckReport:
    """f = Σβᵢk(xᵢ, x) + b or w·x + b, believed only if the model predicts the same."""
    from svm_from_theory.machines import RegressionProblem

    fitted = Fitted(Problem(X, np.resize([1, -1], len(X))), model, None)
    with quiet():
        said = fitted.decisions(X)
    numbers = {name: value.item() for name, value in fitted.values.items() if value.size == 1}
    settings: dict[str, Any] = {"C": next((v for name, v in numbers.items() if role_of(name) == "C"), None)}
    settings |= {"epsilon": numbers.get("epsilon", numbers.get("eps"))} | dict(given)
    if said is None or None in settings.values() or y.dtype.kind not in "fiu":
        raise InvalidInputError(
            f"y has {len(np.unique(y))} values, so this {type(model).__name__} is read as a regression. That "
            "needs a fitted model with a predict method, and its C= and epsilon=."
        )
    widths = [value for name, value in numbers.items() if role_of(name) == "width" and value > 0]
    kernels: list[Kernel] = [
        Linear(),
        *(Gaussian(gamma=g) for v in widths for g in (v, 0.5 / v**2, 1 / v**2)),
    ]
    kept = [
        v.ravel() for name, v in fitted.values.items() if holds("alpha", name) or re.search("beta|coef", name)
    ]
    kept += [half for v in kept if len(v) == 2 * len(X) for half in np.split(v, 2)]
    kept = [v for v in kept if len(v) == len(X)]
    answers = [
        ({"alpha": beta}, k, k(X) @ beta)
        for beta in kept + [a - b for a in kept for b in kept]
        for k in kernels
    ]
    ws = [fitted.parts(Layout(layout.w, ones=layout.ones))["w"] for layout in fitted.layouts() if layout.w]
    for parts, kernel, scores in answers + [({"w": w}, kernels[0], X @ w) for w in ws]:
        if np.ptp(said - scores) <= 1e-4 * np.ptp(said):
            problem = RegressionProblem(X, y, kernel, C=settings["C"], epsilon=settings["epsilon"])
            report = check(problem, **parts, bias=np.mean(said - scores), tol=tol)
            note = f"It was read as a regression with {kernel!r}, {settings}."
            return replace(report, notes=(*report.notes, note))
    raise InvalidInputError(
        f"Nothing in this {type(model).__name__} gives its predictions with a linear or Gaussian kernel. "
        "State its RegressionProblem, and hand its coefficients to check."
    )
