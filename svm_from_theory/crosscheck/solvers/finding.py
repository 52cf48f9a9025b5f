"""Find α, w and b in what a solver returned or kept. Names suggest, and sizes decide."""

import contextlib
import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from svm_from_theory._arrays import Vector
from svm_from_theory.crosscheck.answers.answer import part_name
from svm_from_theory.crosscheck.solvers.forms import Form, numbers
from svm_from_theory.crosscheck.solvers.names import holds, role_of
from svm_from_theory.crosscheck.solvers.predictions import Predictions, decision_values
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.problem import Problem


@dataclass(frozen=True)
class Layout:
    """Where the answer is. `ones` says which end of `w` holds the bias, and f = w_sign·w·x + sign·b.

    With `by_decision`, b is read off its predictions. So is w, if neither it nor α is named. `counts` are
    kernel Pegasos's: multipliers but for a factor. `parted` is the end of w that held b while it ran.
    """

    w: str | None = None
    bias: str | None = None
    alpha: str | None = None
    ones: str | None = None
    sign: int = 1
    w_sign: int = 1
    by_decision: bool = False
    counts: bool = False
    parted: str | None = None

    @property
    def formula(self) -> str:
        return f"{'-' * (self.w_sign < 0)}w.x {'+-'[self.sign < 0]} b"

    def split(self, values: Vector) -> tuple[Vector, float | None]:
        """(w, b) in our convention, from the author's vector of weights."""
        if self.ones is None:
            return self.w_sign * values, None
        w, b = (values[1:], values[0]) if self.ones == "first" else (values[:-1], values[-1])
        return self.w_sign * w, self.sign * float(b)


@dataclass(frozen=True, eq=False)
class Fitted:
    """What one run left behind: the object that was fitted, its result, and the names that it `returned`."""

    problem: Problem
    model: Any
    result: Any
    form: Form = field(default_factory=Form)
    returned: tuple[str, ...] = ()

    @cached_property
    def values(self) -> dict[str, Any]:
        """Every array and number, by a name such as "alpha", "model.b" or "[0]" for the first returned."""
        found: dict[str, Any] = {}
        result, n = self.result, len(self.problem)
        if isinstance(result, Mapping) and "x" in result:  # From cvxopt or SciPy.
            result = result["x"]
        is_record = (isinstance(result, Mapping) or hasattr(result, "__dict__")) and numbers(result) is None
        if is_record or hasattr(result, "_asdict") or hasattr(result, "alpha"):
            _collect(result, "", found)
        else:
            several = isinstance(result, tuple | list) and len(result) <= 4 and len(result) != n
            several |= isinstance(result, tuple | list) and not all(np.isscalar(item) for item in result)
            several &= not (isinstance(result, list) and len(result) == n > 4)
            for k, item in enumerate(result if several else [result]):
                found[f"[{k}]"] = numbers(item["x"] if isinstance(item, Mapping) and "x" in item else item)
        _collect(self.model, "", found)
        return {name: value for name, value in found.items() if value is not None}

    def _called(self, place: str | None) -> str:
        """The name of a returned value in the return statement, as "w" for `w_history`."""
        names = {f"[{k}]": name for k, name in enumerate(self.returned)}
        is_whole = all(name in names for name in self.values if name.startswith("["))
        return re.sub(r"(?i)_?(hist(ory)?|list)$", "", names.get(place or "", "")) * is_whole

    def _named(self, part: str) -> list[str]:
        """The names that may hold this part, likeliest first."""
        ranks = {name: holds(part, name) or 8.5 * (part_name(name) == part) for name in self.values}
        for place in (name for name in self.values if name.startswith("[")):
            name = self._called(place)  # It may say what the value is, or what it is not.
            is_other = any(holds(other, name) for other in ("alpha", "w", "bias"))
            doubt = 1 if holds("progress", name) or (is_other and part == "bias") else 0.5 * is_other
            doubt *= len(self.returned) > 1  # One value alone is the answer, whatever it is called.
            ranks[place] = holds(part, name) + 0.25 if holds(part, name) else 1 - doubt
        return sorted(filter(ranks.__getitem__, ranks), key=lambda name: -ranks[name])

    def alpha(self, layout: Layout) -> Vector | None:
        """One multiplier for each point, also if the solver keeps those of the support vectors alone."""
        for name in [layout.alpha] if layout.alpha else self._named("alpha"):
            values = self.values.get(name)
            if (
                values is None
                or name in (layout.w, layout.bias)
                or values.size != max(values.shape, default=0)
            ):
                continue
            values = values.ravel()
            if len(values) != len(self.problem) or "coef" in name.lower():
                if (rows := self._support(len(values))) is None or (name[0] == "[" and len(values) < 3):
                    continue
                values = np.bincount(rows, values, len(self.problem)).astype(float)
            # A model may keep αy, as scikit-learn's does.
            is_signed = name[0] != "[" and self.model is not None and np.all(values * self.problem.y >= 0)
            return np.abs(values) if is_signed or "coef" in name.lower() else values
        return None

    def _support(self, count: int) -> Any:
        """Which points the solver kept, from its mask, its indices or its copies of them."""
        X, y = self.problem.X, self.problem.y
        arrays = {name: np.atleast_1d(value) for name, value in self.values.items()}
        for name, value in arrays.items():
            if re.search(r"ind|idx|support_?$|^svs?_?$|^s$|mask", name.lower()) and value.ndim == 1:
                if len(value) == len(y) and set(value) <= {0, 1} and value.sum() == count:
                    return np.flatnonzero(value)
                if len(set(value)) == len(value) == count and set(value) <= set(range(len(y))):
                    return value.astype(int)
        labels = [v.ravel() for v in arrays.values() if v.size == count and set(v.ravel()) == {-1, 1}]
        for points in (value for value in arrays.values() if value.shape == (count, X.shape[1])):
            same = np.isclose(points[:, None], X).all(axis=2)
            # A point that occurs with both labels is told by its label, which the solver may have negated.
            for matches in [*(same & (s * t[:, None] == y) for t in labels[:1] for s in (1, -1)), same]:
                rows: list[int] = []
                for match in matches:
                    rows += [int(row) for row in np.flatnonzero(match) if row not in rows][:1]
                if len(rows) == count:
                    return np.array(rows, dtype=int)
        return np.arange(count) if count == len(y) else None

    def weights(self, name: str | None, size: int) -> Vector | None:
        """The vector of this name and size, or the last of a history of them."""
        values = self.values.get(name or "")
        if values is None or values.size == size:
            return None if values is None else values.ravel()
        if values.size == size + len(self.problem) == max(values.shape, default=0) and name == "[0]":
            return values.ravel()[:size] if size > self.problem.X.shape[1] else None  # The slacks follow.
        is_history = values.ndim == 2 and size in values.shape and str(name).startswith("[")
        if not is_history or (values.shape == self.problem.X.shape and not holds("w", self._called(name))):
            return None
        return values[-1] if values.shape[1] == size else values[:, -1]

    def layouts(self) -> list[Layout]:
        """Every way to read an answer, likeliest first. The signs are left as ours."""
        n, d = self.problem.X.shape
        scalars = [name for name in self._named("bias") if self._bias(name) is not None]
        biases: list[str | None] = [*scalars, None]
        found, is_idle = [], np.any(self.alpha(Layout()))  # A w that stays 0 beside α is not in use.
        for name in self._named("w") if self.problem.is_linear else []:
            values = self.values[name]
            if (name[0] == "[" and values.size == n) or (is_idle and not values.any()):
                continue
            if self.weights(name, d) is not None:
                found += [Layout(name, bias) for bias in biases if bias != name]
            elif self.weights(name, d + 1) is not None:
                ends = [self.form.ones] if self.form.ones else ["last", "first"]
                found += [Layout(name, ones=end) for end in ends]
        # Some call the support vectors' multipliers their weights.
        others = [name for name in self._named("w") if name[0] != "[" and self.values[name].size < n]
        layouts = (Layout(None, bias, alpha) for alpha in (None, *others) for bias in biases)
        return found + [layout for layout in layouts if self.alpha(layout) is not None]

    def unnamed_layouts(self) -> list[Layout]:
        """Any array of the right size as α or w, with b from the predictions, which alone can confirm one."""
        if self.alpha(Layout()) is not None:
            return [Layout(by_decision=True)]
        alphas = [
            Layout(alpha=name, by_decision=True)
            for name in self.values
            if role_of(name.rpartition(".")[2]) != "y"
        ]
        ws = [name for name, value in self.values.items() if value.size == self.problem.X.shape[1]]
        found = [
            layout for layout in alphas if (alpha := self.alpha(layout)) is not None and alpha.min() > -1e-6
        ]
        return found + [Layout(name, by_decision=True) for name in ws if self.problem.is_linear]

    def _bias(self, name: str | None) -> float | None:
        """The number of this name, or the last of a history that was returned under a name for b."""
        values = self.values.get(name or "")
        is_history = holds("bias", called := self._called(name)) and called not in self.returned
        if values is None or not (values.size == 1 or (is_history and values.size)):
            return None
        return float(values.flat[-1])

    def parts(self, layout: Layout | None) -> dict[str, Any]:
        """The keywords for `check`."""
        layout = layout or next(iter(self.layouts()), Layout())
        (n, d), alpha, w, bias = self.problem.X.shape, self.alpha(layout), None, None
        if layout.by_decision and alpha is None and layout.w is None:
            if (f := self.decisions(np.vstack([np.zeros(d), np.eye(d)]))) is not None:
                w, bias = f[1:] - f[0], f[0]
        elif (values := self.weights(layout.w, d + bool(layout.ones))) is not None:
            w, bias = layout.split(values)
        if (kept := self._bias(layout.bias)) is not None:
            bias = layout.sign * kept
        elif layout.by_decision and bias is None and (alpha is not None or w is not None):
            known = {"alpha": alpha} if w is None else {"w": w}
            bias = self.decisions.bias(self.problem.X, partial(decision_values, self.problem, known))
        if layout.counts and alpha is not None:
            scale = _best_scale(self.problem, alpha, bias or 0.0)
            alpha, bias = scale * alpha, None if bias is None else scale * bias
        found = {"alpha": alpha, "bias": bias, "w": w if self.problem.is_linear else None}
        if found["alpha"] is None and found["w"] is None:
            what = f"returned {ascii(self.result)[:50]}" if self.model is None else "kept attributes"
            raise InvalidInputError(
                f"The solver {what}, with no multipliers in it. Return or keep alpha (one value for each of "
                f"the {n} points) and the bias, or w and the bias if the kernel is linear."
            )
        return {name: value for name, value in found.items() if value is not None}

    @property
    def decisions(self) -> Predictions:
        classifier = SimpleNamespace(predict=self.result if inspect.isfunction(self.result) else None)
        return Predictions((self.model, self.result, classifier), self.form)


def _best_scale(problem: Problem, counts: Vector, bias: float) -> float:
    """The positive factor on f that gives it the least primal value. It does not move the boundary."""
    c = counts * problem.y
    norm = c @ problem.gram @ c + bias**2 * (problem.bias == "penalised")
    margins = problem.y * (problem.gram @ c + bias)
    if norm <= 0 or problem.is_hard:
        return 1.0
    # The value is a parabola between the factors at which a point reaches its margin.
    scales = np.append(1 / margins[margins > 0], np.cumsum(np.sort(problem.upper * margins)) / norm).clip(0)
    values = norm * scales**2 / 2 + np.maximum(0, 1 - np.outer(scales, margins)) @ problem.upper
    return float(scales[np.argmin(values)])


def _collect(owner: Any, prefix: str, found: dict[str, Any]) -> None:
    items = dict(owner if isinstance(owner, Mapping) else getattr(owner, "__dict__", {}))
    for name in ("alpha", "b", "bias", "w", "coef_", "intercept_", *getattr(owner, "_fields", ())):
        with contextlib.suppress(Exception):  # Properties, which may raise anything.
            items.setdefault(name, getattr(owner, name))
    for name, value in items.items():
        if (array := numbers(value)) is not None:
            found.setdefault(f"{prefix}{name}", array)
        elif not prefix and not isinstance(value, Problem) and not inspect.isroutine(value):
            _collect(value, f"{name}.", found)
