"""Find by trial how a solver wants its data and where it keeps its answer. Its predictions confirm it."""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.crosscheck.solvers import own_kernel
from svm_from_theory.crosscheck.solvers.battery import descent_probe, probe
from svm_from_theory.crosscheck.solvers.calling import OURS, Guess, Solver
from svm_from_theory.crosscheck.solvers.finding import Fitted, Layout
from svm_from_theory.crosscheck.solvers.forms import SHAPES, TOGETHER, Form
from svm_from_theory.crosscheck.solvers.predictions import decision_values
from svm_from_theory.crosscheck.solvers.recording import record
from svm_from_theory.crosscheck.solvers.running import OutOfTime, clock, contained
from svm_from_theory.crosscheck.solvers.slots import EMPTY
from svm_from_theory.crosscheck.solvers.stand_ins import Idle
from svm_from_theory.crosscheck.solvers.trials import fit, gap_of, optimum_of
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import Linear
from svm_from_theory.problem import Problem

_FORMS = (Form(), Form(shape="column"), Form("01"), Form("01", "column"), Form("01", "pandas"))
_GUESSES = (
    Guess("1", lambda problem: 1),
    Guess("None", lambda problem: None),
    Guess("zeros, one for each point", lambda problem: np.zeros(len(problem))),
    Guess("zeros, one for each feature", lambda problem: np.zeros(problem.X.shape[1])),
    Guess("an object that does nothing", lambda problem: Idle("guess")),
)
EXACT, _SEPARATES, _POOR, _NO_ANSWER, _FAILS = range(5)


@dataclass(frozen=True, eq=False)
class Attempt:
    """A run on the probe. `layouts` are `confirmed` if the solver's own predictions bear them out."""

    solver: Solver
    quality: int
    fitted: Fitted | None = None
    layouts: tuple[Layout, ...] = ()
    confirmed: bool = False
    has_odd_kernel: bool = False
    errors: float = 0.0


def best_attempt(solver: Solver, told: Mapping[str, Any], seconds: float) -> Attempt:
    """The plainest way to call it, unless another does a whole grade better."""
    unknown = solver.unknown
    best = None if unknown and told.get("for_marks") else _best_of(solver, told, seconds)
    if best is not None and best.quality >= _NO_ANSWER and not told.get("for_marks"):
        peeking = _best_of(replace(solver, peeks=True), told, seconds)
        best = peeking if peeking.quality <= _POOR else best
    if best is not None and best.has_odd_kernel:
        raise InvalidInputError(
            "Its kernel's values are not linear, polynomial or Gaussian, so we cannot state its problem. "
            "Check the formula, or let it take the kernel as a function."
        )
    if best is None or (unknown and best.quality > _SEPARATES):
        raise InvalidInputError(
            f"We cannot tell what to pass as {unknown[0]!a}. Give it a default, or a value as in "
            f"settings={{{unknown[0]!a}: ...}} (--set {unknown[0]}=...)."
        )
    return best


def _ways(solver: Solver, told: Mapping[str, Any]) -> Iterator[Solver]:
    """Each form of the data with each kernel and each guess, the likelier first."""
    source = solver.source
    forms = [*_FORMS, *(Form(shape=shape) for shape in SHAPES)]
    if not solver.takes("y"):
        frames = [Form(labels, "pandas", columns=source.columns) for labels in ("signed", "01")]
        forms = [*(Form(shape=shape) for shape in TOGETHER), *frames * bool(source.columns), *forms]
    classes = source.class_names or [value for value in solver.settings.values() if isinstance(value, str)]
    for name in classes[:1]:
        other = next(iter(classes[1:]), "other" if isinstance(name, str) else -1)
        forms[1:1] = [Form((other, name)), Form((name, other))]
    fixed = {key: told[key] for key in ("labels", "shape", "ones") if key in told}
    forms = list(dict.fromkeys(replace(form, **fixed) for form in forms))
    if source.converts_labels and "labels" not in told:  # Each shape with 0 and 1, and then with signs.
        pairs = ((replace(form, labels="01"), replace(form, labels="signed"), form) for form in forms)
        forms = list(dict.fromkeys(form for pair in pairs for form in pair))
    linear, unknown = own_kernel.choices(solver, Linear), solver.unknown
    others = [[kernel] for kernel in own_kernel.other_choices(solver)]
    for guesses, kernels in product(product(_GUESSES, repeat=len(unknown)), [linear, *others]):
        guessing = replace(solver, guesses=dict(zip(unknown, guesses, strict=True)))
        for form in forms:
            yield from [replace(guessing, form=form).choosing(kernel=k) for k in kernels] or [
                replace(guessing, form=form)
            ]


def _best_of(solver: Solver, told: Mapping[str, Any], seconds: float) -> Attempt:
    attempts: list[Attempt] = []
    best: Any = None
    began, fallbacks = clock(), own_kernel.other_choices(solver)
    for way in _ways(solver, told):
        if way.chosen.get("kernel", EMPTY) in fallbacks and any(a.quality <= _POOR for a in attempts):
            continue  # Another kernel is only for a solver that gives no answer with the linear one.
        try:
            attempts.append(_attempt(way, told, seconds))
        except OutOfTime:
            attempts.append(Attempt(way, _NO_ANSWER))
        best = attempts[-1] if len(attempts) == 1 or _beats(attempts[-1], best, seconds) else best
        patience = min(seconds, 0.5 if best.quality == _SEPARATES and len(attempts) > 1 else 4.0)
        if best.quality == EXACT or clock() - began > patience:
            break
    if best.quality == _FAILS:  # The way that runs most lines first has the error that is worth reporting.
        return max(attempts[:40], key=lambda attempt: record(attempt.solver, probe(), 0.1).ticks)
    return best


def _beats(new: Attempt, best: Attempt, seconds: float) -> bool:
    if new.quality == EXACT or (best.quality >= _NO_ANSWER and new.quality <= _POOR):
        return True
    is_same_shape = new.solver.form.shape == best.solver.form.shape
    if best.quality == _FAILS:
        return is_same_shape and new.quality == _NO_ANSWER
    is_relabelled = is_same_shape and new.errors < best.errors
    if new.quality != _SEPARATES or not (best.quality == _POOR or is_relabelled):
        return False
    if new.solver.form.labels == "01" and not new.solver.source.converts_labels:
        return False  # A label of 0 drops a class, and the other alone may well point the right way.
    # A wrong solver may separate one probe by luck, with its data in the wrong form too, but hardly three.
    assert new.fitted is not None
    problem = new.fitted.problem
    for other in (
        replace(problem, y=-problem.y),
        replace(problem, X=problem.X[::-1] * [1, -1], y=problem.y[::-1]),
    ):
        try:
            parts = fit(new.solver, other, seconds).parts(new.layouts[0])
        except (Exception, SystemExit, OutOfTime):
            return False
        if _errors(other, decision_values(other, parts, other.X)) > 0.25:
            return False
    return True


def _attempt(solver: Solver, told: Mapping[str, Any], seconds: float) -> Attempt:
    problem = probe()
    try:
        fitted = fit(solver, problem, seconds)
    except (Exception, SystemExit):
        return Attempt(solver, _FAILS)
    is_odd = False
    has_own = not solver.takes("K", "Q") and solver.setting("kernel") is not OURS
    if has_own and (
        solver.takes("width", "degree") or re.search(r"ker|rbf|gauss|poly|exp", solver.source.words)
    ):
        kernel, seen = own_kernel.measured(solver, problem)
        problem, is_odd = replace(problem, kernel=kernel or Linear()), seen and kernel is None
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
    errors = _errors(problem, f)
    quality = EXACT if spread < 0.01 else _SEPARATES if errors < 0.25 else _POOR
    return Attempt(
        solver,
        quality,
        fitted,
        tuple(layouts),
        bool(confirmed),
        is_odd and not confirmed and quality != EXACT,
        errors,
    )


def _errors(problem: Problem, f: Vector) -> float:
    """The share of the points that f puts in the wrong class."""
    return float(np.mean((f > 0) != (problem.y > 0)))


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


def is_plane(attempt: Attempt, seconds: float) -> bool:
    """Whether it answers with two features, and not with five."""
    assert attempt.fitted is not None
    wider = replace(descent_probe(10), kernel=attempt.fitted.problem.kernel)
    try:
        fit(attempt.solver, wider, min(seconds, 0.3)).parts(attempt.layouts[0])
    except OutOfTime:
        return False
    except (Exception, SystemExit) as error:
        return bool(re.search(r"shape|dimension|align|index|unpack|multipliers|columns", str(error)))
    return False
