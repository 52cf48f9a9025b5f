"""Find by trial how a solver wants its data and where it keeps its answer. Its predictions confirm it."""

import contextlib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix
from svm_from_theory.crosscheck.solvers import own_kernel
from svm_from_theory.crosscheck.solvers.battery import probe
from svm_from_theory.crosscheck.solvers.calling import OURS, Solver
from svm_from_theory.crosscheck.solvers.finding import Fitted, Layout
from svm_from_theory.crosscheck.solvers.forms import SHAPES, Form
from svm_from_theory.crosscheck.solvers.predictions import decision_values
from svm_from_theory.crosscheck.solvers.recording import record
from svm_from_theory.crosscheck.solvers.running import OutOfTime, clock, contained
from svm_from_theory.crosscheck.solvers.trials import fit, gap_of, optimum_of
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Linear
from svm_from_theory.problem import Problem

_FORMS = (
    Form(),
    Form(shape="column"),
    Form("01"),
    Form("01", "column"),
    *(Form(shape=s) for s in SHAPES[2:]),
)
_FORMS += (Form("01", "pandas"),)
EXACT, _SEPARATES, _POOR, _NO_ANSWER, _FAILS = range(5)


@dataclass(frozen=True, eq=False)
class Attempt:
    """A run on the probe. `layouts` are `confirmed` if the solver's own predictions bear them out."""

    solver: Solver
    quality: int
    fitted: Fitted | None = None
    layouts: tuple[Layout, ...] = ()
    confirmed: bool = False


def best_attempt(solver: Solver, told: Mapping[str, Any], seconds: float) -> Attempt:
    """The plainest way to call it, unless another form of the data does a whole grade better."""
    fixed = {key: told[key] for key in ("labels", "shape", "ones") if key in told}
    usual = _FORMS if solver.takes("y") else (Form(shape="classes"), *_FORMS)
    classes = solver.source.class_names or [v for v in solver.settings.values() if isinstance(v, str)]
    for name in classes[:1]:
        other = next(iter(classes[1:]), "other" if isinstance(name, str) else -1)
        usual = (*usual[:1], Form((other, name)), Form((name, other)), *usual[1:])
    forms = list(dict.fromkeys(replace(form, **fixed) for form in usual))
    forms.sort(key=lambda form: solver.source.converts_labels and form.labels != "01")
    kernels = own_kernel.choices(solver, Linear)
    solvers = [solver.choosing(kernel=kernel) for kernel in kernels] or [solver]
    attempts, began = [], clock()
    for form in forms:
        for candidate in solvers:
            try:
                attempts.append(_attempt(replace(candidate, form=form), told, seconds))
            except OutOfTime:
                attempts.append(Attempt(replace(candidate, form=form), _NO_ANSWER))
            best = min(
                attempts,
                key=lambda a: _FAILS if a.quality == _NO_ANSWER and a.solver.form != forms[0] else a.quality,
            )
            patience = min(seconds, 0.5 if best.quality == _SEPARATES else 4.0)
            if best.quality == EXACT or clock() - began > patience:
                return _furthest(attempts) if best.quality == _FAILS else best
    return _furthest(attempts) if best.quality == _FAILS else best


def _furthest(attempts: list[Attempt]) -> Attempt:
    """If every way fails, the one that runs most lines first has the error that is worth reporting."""
    lines = [record(attempt.solver, probe(), 0.1).ticks for attempt in attempts]
    return attempts[int(np.argmax(lines))]


def _attempt(solver: Solver, told: Mapping[str, Any], seconds: float) -> Attempt:
    problem = probe()
    try:
        fitted = fit(solver, problem, seconds)
    except (Exception, SystemExit):
        return Attempt(solver, _FAILS)
    has_own = not solver.takes("K", "Q") and solver.setting("kernel") is not OURS
    if has_own and re.search(r"kern|rbf|gauss|poly|exp", solver.source.words):
        problem = replace(problem, kernel=own_kernel.measured(solver, problem)[0] or Linear())
        fitted = replace(fitted, problem=problem)
    try:
        with contained(seconds):
            counts = solver.takes("lambda") and bool(_are_counts(fitted.alpha(Layout())))
            confirmed = _confirmed(fitted, counts)
            sign = -1 if solver.source.subtracts_bias else 1
            layouts = confirmed or [replace(layout, sign=sign) for layout in fitted.layouts()]
            layouts = list(dict.fromkeys(_as_told(layout, told, fitted) for layout in layouts or [Layout()]))
            layouts = [replace(layout, counts=counts and not layout.w) for layout in layouts]
            # Either end of w may be the bias. The author's predictions or steps say which, or else this does.
            if not confirmed and layouts[0].ones:
                layouts.sort(
                    key=lambda layout: gap_of(problem, fitted.parts(layout)) if layout.ones else math.inf
                )
            parts = fitted.parts(layouts[0])
            f, best = decision_values(problem, parts, problem.X), optimum_of(problem)
            spread = np.ptp(f - decision_values(problem, {"alpha": best.alpha}, problem.X))
    except InvalidInputError as error:
        if error.args[0].startswith("The reading"):
            raise
        return Attempt(solver, _NO_ANSWER)
    separates = np.mean((f > 0) == (problem.y > 0)) > 0.75
    quality = EXACT if spread < 0.01 else _SEPARATES if separates else _POOR
    return Attempt(solver, quality, fitted, tuple(layouts), bool(confirmed))


def _are_counts(alpha: Any) -> bool:
    return (
        alpha is not None and np.array_equal(alpha, alpha.round()) and np.gcd.reduce(alpha.astype(int)) == 1
    )


def _as_told(layout: Layout, told: Mapping[str, Any], fitted: Fitted) -> Layout:
    names = {
        field: told[key] for key, field in (("alpha", "alpha"), ("w", "w"), ("b", "bias")) if key in told
    }
    if absent := [name for name in names.values() if name not in fitted.values]:
        raise InvalidInputError(
            f"The reading names {absent[0]!a}, but the solver has {sorted(fitted.values)!a}."
        )
    return replace(layout, **names, sign=told.get("sign", layout.sign))


def does_standardise(attempt: Attempt, seconds: float) -> bool:
    """Whether it gives the very same numbers when the features are stretched and shifted."""
    assert attempt.fitted is not None
    if not re.search(r"std|scale|norm[a-z]", attempt.solver.source.words):
        return False
    problem, layout = attempt.fitted.problem, replace(attempt.layouts[0], by_decision=False, counts=False)
    with contextlib.suppress(Exception, SystemExit, OutOfTime):
        before = attempt.fitted.parts(layout)
        stretched = fit(attempt.solver, replace(problem, X=problem.X * [2, 3] + 1), seconds)
        after = replace(stretched, problem=problem).parts(layout)
        return all(
            np.any(before[name]) and np.allclose(before[name], after[name], atol=1e-6) for name in before
        )
    return False


def _confirmed(fitted: Fitted, counts: bool) -> list[Layout]:
    """The layouts, with their signs, that predict as the solver does, if it predicts."""
    problem, X = fitted.problem, fitted.problem.X
    Z = X.mean(axis=0) + 2 * X.std() * np.random.RandomState(0).normal(size=(41, X.shape[1]))
    if (said := fitted.decisions(Z)) is None:  # Some compute b only now, so this comes before any look.
        return []
    signs = ((1, 1), (-1, 1), (-1, -1), (1, -1))
    tried = [replace(layout, sign=s, w_sign=t) for (s, t), layout in product(signs, fitted.layouts())]
    answers = {layout: fitted.parts(layout) for layout in tried}

    def agreeing(answers: Mapping[Layout, Mapping[str, Any]], many: int) -> list[Layout]:
        points = np.vstack([Z, *(_astride(problem, parts, Z[:many]) for parts in answers.values())])
        said = fitted.decisions(points)
        return [key for key, parts in answers.items() if _agrees(problem, parts, points, said, counts)]

    if found := agreeing(answers, 2):
        return found
    last = fitted.unnamed_layouts() if np.ptp(said) else []
    if len(np.unique(said)) > 3 and problem.is_linear and not any("alpha" in p for p in answers.values()):
        last.append(Layout(by_decision=True))
    return next(filter(None, (agreeing({layout: fitted.parts(layout)}, 12) for layout in last)), [])


def _agrees(problem: Problem, parts: Mapping[str, Any], Z: Matrix, said: Any, by_sign: bool) -> bool:
    f, c = decision_values(problem, parts, Z), parts.get("alpha", 0) * problem.y
    if said is None or ("w" in parts and parts["w"] @ (c @ problem.X) < 0):
        return False
    if len(np.unique(said)) > 3 and not by_sign:
        return np.allclose(f, said, rtol=1e-3, atol=1e-3)
    return bool(np.all((f > 0) == (said > 0)))


def _astride(problem: Problem, parts: Mapping[str, Any], Z: Matrix) -> Matrix:
    """Points just on either side of an answer's boundary, where even a small b of the other sign shows."""
    w = parts["w"] if "w" in parts else parts["alpha"] * problem.y @ problem.X
    if not problem.is_linear or not 0 < w @ w < np.inf or not np.isfinite(b := parts.get("bias", 0.0)):
        return Z[:0]
    return Z - np.outer(Z @ w + b + min(abs(b) or 1, 0.2) * np.resize([0.4, -0.4], len(Z)), w) / (w @ w)
