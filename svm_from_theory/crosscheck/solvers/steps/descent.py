"""Take a descent's updates apart, when its objective is not known.

Every subgradient step on a penalty and hinge losses has the form

    Δw = −ρw + η Σ yᵢxᵢ  over some set S of points.

With five features, ρ, η and S can all be read from one step. Then η/ρ tells C, whatever the author calls
λ and however the loss is averaged. S tells the margin test, and Δb tells the kind of bias.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from svm_from_theory._arrays import Mask, Matrix, Vector
from svm_from_theory.crosscheck.solvers.steps.fault import Fault
from svm_from_theory.problem import Problem

_EXACT, _SAMPLE, _ENOUGH = 1e-6, 150, 8
# Slips in the test y(w·x + b) < 1, as functions of y, w·x and b.
_TESTS: tuple[tuple[str, str, Callable[..., Mask]], ...] = (
    ("bias_outside_label", "y (w.x) + b < 1", lambda y, s, b: y * s + b < 1),
    ("bias_outside_label", "y (w.x) - b < 1", lambda y, s, b: y * s - b < 1),
    ("margin_test_wrong", "y (w.x) < 1, with no bias", lambda y, s, b: y * s < 1),
    ("margin_test_wrong", "y f < 1 with the bias of the other sign", lambda y, s, b: y * (s - b) < 1),
    ("margin_test_wrong", "y f <= 0, the perceptron's", lambda y, s, b: y * (s + b) <= 0),
    ("margin_test_wrong", "y f >= 1, the wrong way round", lambda y, s, b: y * (s + b) >= 1),
    ("margin_test_wrong", "f < 1, with no label", lambda y, s, b: s + b < 1),
)


class Update(NamedTuple):
    """Step k, taken apart."""

    k: int
    S: Mask
    rho: float
    eta: float


@dataclass(frozen=True, eq=False)
class Descent:
    """A run on a small problem. Step k leads from entry k − 1 of `ws` and `biases` to entry k."""

    problem: Problem
    ws: Matrix
    biases: Vector

    @cached_property
    def _sets(self) -> tuple[Matrix, Matrix]:
        """Every set of points but the empty one, and its Σyx."""
        n = len(self.problem)
        sets = (np.arange(1, 2**n)[:, None] >> np.arange(n)) & 1
        return sets.astype(bool), sets @ (self.problem.y[:, None] * self.problem.X)

    def _apart(self, k: int, r: Vector, sums: Matrix | None = None) -> Update | bool:
        """Δw as −ρr + ηΣyx. True if it is along r where that says nothing, and False if nothing fits."""
        step, (sets, own) = self.ws[k] - self.ws[k - 1], self._sets
        sums, size = own if sums is None else sums, float(r @ r) or 1.0
        across, rest = sums - np.outer(sums @ r, r) / size, step - (step @ r) * r / size
        lengths, noise = np.sum(across**2, axis=1), 1e-14 * np.linalg.norm(self.ws[k])
        if not r.any() or np.any(lengths <= 1e-10 * np.sum(sums**2, axis=1)):
            return True
        if np.linalg.norm(rest) <= _EXACT * np.linalg.norm(step) + noise:
            return Update(k, np.zeros(len(self.problem), bool), -float(step @ r) / size, 0.0)
        etas = across @ rest / lengths
        misses = np.linalg.norm(rest - etas[:, None] * across, axis=1)
        fitting = np.flatnonzero(misses <= _EXACT * np.linalg.norm(rest) + noise)
        if len(fitting) != 1:
            return len(fitting) > 1
        best = fitting[0]
        return Update(k, sets[best], float((etas[best] * sums[best] - step) @ r) / size, float(etas[best]))

    @cached_property
    def _sample(self) -> list[int]:
        """The first steps and a spread of the later ones, up to where the run blows up."""
        last = int(np.argmin(np.append(np.abs(self.ws).max(axis=1) < 1e9, False))) - 1
        later: Any = np.random.RandomState(0).randint(1, last + 1, 3 * _SAMPLE) if last > _SAMPLE else []
        return sorted({*range(1, min(last, _SAMPLE) + 1), *map(int, later)})

    @cached_property
    def _outcomes(self) -> dict[int, Update | bool]:
        return {k: self._apart(k, self.ws[k - 1]) for k in self._sample}

    @cached_property
    def updates(self) -> list[Update]:
        return [update for update in self._outcomes.values() if isinstance(update, Update)]

    @cached_property
    def _pulled(self) -> list[Update]:
        return [update for update in self.updates if update.S.any()]

    @cached_property
    def _unexplained(self) -> list[int]:
        return [k for k, outcome in self._outcomes.items() if outcome is False]

    @property
    def is_telling(self) -> bool:
        """Whether enough steps say anything."""
        return len(self._pulled) + len(self._unexplained) >= _ENOUGH

    @property
    def fits(self) -> bool:
        """Whether the steps have the form of subgradient steps."""
        return len(self._pulled) >= _ENOUGH and not self._unexplained

    @cached_property
    def _is_stochastic(self) -> bool:
        return all(update.S.sum() == 1 for update in self._pulled)

    @property
    def has_constant_step(self) -> bool:
        etas = [update.eta for update in self._pulled]
        return self.fits and max(etas) - min(etas) <= 1e-3 * abs(max(etas))

    @cached_property
    def _ratios(self) -> dict[int, float]:
        """η/ρ at each step, but for those that Pegasos's projection has shortened."""
        norms = np.linalg.norm(self.ws, axis=1)
        on_ball = np.isclose(norms, np.max(norms[1:][np.isfinite(norms[1:])]), rtol=1e-9)
        return {u.k: u.eta / u.rho for u in self._pulled if abs(u.rho) > 1e-11 and not on_ball[u.k]}

    @cached_property
    def C(self) -> float | None:
        """The C of the problem that the steps descend, if they all agree on one. With weights, class −1's."""
        ratios = np.array([r / self.class_weight ** (self._labels[k] > 0) for k, r in self._ratios.items()])
        if not self.fits or len(ratios) < _ENOUGH / 2 or self._is_batched:
            return None
        ratio = float(np.median(ratios[len(ratios) // 2 :]))
        agree = np.mean(np.abs(ratios - ratio) <= 0.05 * abs(ratio)) >= 0.8
        return abs(ratio) / (len(self.problem) if self._is_stochastic else 1) if agree else None

    @cached_property
    def class_weight(self) -> float:
        """How much more a positive point pulls than a negative one, if that is one number."""
        pulls = [[r for k, r in self._ratios.items() if self._labels[k] == label] for label in (1, -1)]
        if not self._is_stochastic or any(len(p) < 3 or np.ptp(p) > 1e-3 * p[0] for p in pulls):
            return 1.0
        return float(f"{pulls[0][0] / pulls[1][0]:.4g}")

    @cached_property
    def _labels(self) -> dict[int, float]:
        return {u.k: float(self.problem.y @ u.S) for u in self._pulled}

    @cached_property
    def bias(self) -> str | None:
        """Which kind of bias the changes in b belong to, if any."""
        if not self.biases.any():
            return "none"
        for kind, decay in (("free", 0.0), ("penalised", 1.0)):
            change, pull = self._bias_steps(decay)
            rates = change[pull != 0] / pull[pull != 0]
            still = np.abs(change[pull == 0]).max(initial=0) <= 1e-12 * (1 + np.abs(self.biases).max())
            if still and len(rates) and np.ptp(rates) <= 1e-4 * np.abs(rates).max():
                return kind
        return None

    def _bias_steps(self, decay: float) -> tuple[Vector, Vector]:
        """What is left of each Δb after the penalty's part, and the ηΣy that it should follow."""
        b, y, updates = self.biases, self.problem.y, self.updates[:-1]
        change = [b[u.k] - b[u.k - 1] + decay * u.rho * b[u.k - 1] for u in updates]
        return np.array(change), np.array([u.eta * (y @ u.S) for u in updates])

    @cached_property
    def _visited(self) -> Callable[[Update], Mask]:
        """The points that a step is known to have looked at."""
        n = len(self.problem)
        offsets = {(int(np.argmax(u.S)) - u.k) % n for u in self._pulled}
        if not self._is_stochastic:
            return lambda u: np.full(n, u.S.any())
        if len(offsets) == 1:  # It takes the points in order.
            return lambda u: np.arange(n) == (u.k + min(offsets)) % n
        return lambda u: u.S

    def _against(self, test: Callable[..., Mask]) -> list[tuple[Update, int]]:
        """The steps that used a point which this test leaves out or the reverse, each with the point."""
        X, y, found = self.problem.X, self.problem.y, []
        for u in self.updates:
            scores, b = X @ self.ws[u.k - 1], self.biases[u.k - 1]
            wrong = self._visited(u) & (test(y, scores, b) != u.S) & (np.abs(y * (scores + b) - 1) > 1e-9)
            found += [(u, int(np.argmax(wrong)))] * bool(wrong.any())
        return found

    @cached_property
    def _misjudged(self) -> list[tuple[Update, int]]:
        return self._against(lambda y, s, b: y * (s + b) < 1)

    @cached_property
    def _slip(self) -> tuple[str, str] | None:
        return next(((name, words) for name, words, test in _TESTS if not self._against(test)), None)

    @property
    def _is_batched(self) -> bool:
        """Whether it looks at some of the points at a time, so that one left out is no fault."""
        if self._is_stochastic or not self._misjudged or self._slip:
            return False
        return all(np.all(self._margins(u.k)[u.S] <= 1) for u in self._pulled)

    def _margins(self, k: int) -> Vector:
        return self.problem.y * (self.problem.X @ self.ws[k - 1] + self.biases[k - 1])

    def faults(self) -> list[Fault]:
        """Each kind of wrong step at its first occurrence. One with no name is only known to be unusual."""
        if not self.is_telling:
            return []
        found = [*self._in_test(), *self._in_weights(), *self._in_bias()] if self.fits else self._in_form()
        return sorted(found, key=lambda fault: (not fault.name, fault.step))

    def _in_form(self) -> list[Fault]:
        steps, Z = self._unexplained[:40], self.problem.y[:, None] * self.problem.X

        def all_fit(apart: Callable[[int], Any]) -> bool:
            return all(isinstance(apart(k), Update) for k in steps)

        if not steps:
            return []
        for words, shape in (("the same number in every coordinate", np.ones_like), ("sign(w)", np.sign)):
            if all_fit(lambda k, shape=shape: self._apart(k, shape(self.ws[k - 1]))):  # type: ignore[misc]
                reason = f"the penalty's part of the step is along {words}, and not along w."
                return [Fault(steps[0], "not_subgradient", reason, name="regulariser_gradient_wrong")]
        for name, words, rows in (
            (
                "squared_hinge",
                "weighs each point by its slack",
                lambda k: (1 - self._margins(k))[:, None] * Z,
            ),
            ("loss_gradient_wrong", "adds x without its label y", lambda k: self.problem.X),
        ):
            if all_fit(lambda k, rows=rows: self._apart(k, self.ws[k - 1], self._sets[0] @ rows(k))):  # type: ignore[misc]
                return [Fault(steps[0], "not_subgradient", f"the step {words}.", name=name)]
        reason = "the change in w is not -rho w + eta sum(y x) for any rho, any eta and any set of points."
        return [Fault(steps[0], "not_subgradient", reason, "Derive the gradient again, term by term.")]

    def _in_test(self) -> Iterator[Fault]:
        if not self._misjudged or self._is_batched:
            return
        update, i = self._misjudged[0]
        verb = "is used" if update.S[i] else "is left out"
        reason = f"point {i} {verb}, although its y f(x) is {self._margins(update.k)[i]:.6g}."
        if self._slip and len(self._misjudged) > 1:
            reason += f" Every step follows the test {self._slip[1]}."
            yield Fault(update.k, "not_subgradient", reason, name=self._slip[0])
        elif any(abs(self._margins(u.k)[i] - 1) > 0.5 for u, i in self._misjudged):
            yield Fault(update.k, "not_subgradient", reason, "A point counts if y (w.x + b) < 1.")

    def _in_weights(self) -> Iterator[Fault]:
        first, idle = self._pulled[0].k, [u for u in self.updates if not u.S.any()]
        rhos, ratios = np.array([u.rho for u in self.updates]), self._ratios
        if all(u.eta < 0 for u in self._pulled):
            reason = "it moves w against y x, which raises the hinge loss."
            yield Fault(first, "not_subgradient", reason, name="loss_gradient_wrong")
        if np.all(np.abs(rhos) <= 1e-11):
            reason = "no step shrinks w, so the penalty has no gradient at all."
            yield Fault(first, "not_subgradient", reason, name="regulariser_gradient_wrong")
        elif np.all(rhos < 0) or (idle and all(u.rho < 0 for u in idle)):
            reason = "the penalty's part of the step makes w longer."
            yield Fault(
                (idle or self._pulled)[0].k, "not_subgradient", reason, name="regulariser_gradient_wrong"
            )
        elif (
            self._is_stochastic and not idle and np.sum([self._margins(u.k) > 1 for u in self.updates]) > 400
        ):
            reason = "w shrinks at a point inside the margin, but never at one beyond it."
            yield Fault(first, "not_subgradient", reason, name="regulariser_gradient_wrong")
        elif self.C is None and len(ratios) >= _ENOUGH and not self._is_batched:
            k, values = list(ratios), np.array(list(ratios.values()))
            at = int(np.argmax(np.abs(values - values[0]) > 0.05 * abs(values[0])))
            reason = (
                f"the losses weigh {values[at]:.4g} times the penalty, and {values[0]:.4g} times at first."
            )
            yield Fault(k[at], "not_subgradient", reason, name="objective_drifts")

    def _in_bias(self) -> Iterator[Fault]:
        change, pull = self._bias_steps(float(self.bias == "penalised"))
        wrong = np.flatnonzero((change * pull < 0) | ((pull == 0) & (np.abs(change) > 1e-9)))
        if self.bias == "none" or not len(wrong):
            return
        k = self.updates[wrong[0]].k
        if self.bias is not None and all(u.eta > 0 for u in self._pulled):
            yield Fault(k, "bias_step", "b moves against its subgradient.", name="bias_gradient_wrong")
        elif self.bias is None:
            cause = "b moves by eta sum(y), over the same points that move w."
            yield Fault(k, "bias_step", "the change in b is not along its subgradient.", cause)
