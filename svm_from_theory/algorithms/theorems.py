"""Each method's convergence theorem, as a curve with one problem's constants.

k counts steps from 1. R is the distance from the start to an optimum, L the dual's largest curvature, and
D bounds the distance between the w's of two feasible α. Lectures 14 to 16 prove the main ones.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svm_from_theory._arrays import Vector, as_floats
from svm_from_theory._report import Report, Rows
from svm_from_theory.algorithms import admm, barrier, interior_point, pegasos, projected_gradient, subgradient
from svm_from_theory.algorithms.iterate import Iterate
from svm_from_theory.algorithms.program import QP
from svm_from_theory.algorithms.recording import Run, optimum_of
from svm_from_theory.algorithms.running import as_program, iterates_of, settings
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.problem.base import arguments

QUANTITIES = {
    "primal": "primal - optimum",
    "least primal": "least primal so far - optimum",
    "dual": "optimum - dual",
    "gap": "primal - dual",
    "movement": "rho |change in xi|^2 + |change in alpha|^2 / rho",
}


@dataclass(frozen=True, eq=False, repr=False)
class Guarantee(Report):
    """After k steps, the `quantity` is at most `formula`, which has these `constants`. `curve` evaluates it.

    For a random method it holds `on_average`, so one run may break it. If no theorem covers the options
    that were asked for, this is that of the nearest variant, and `caveat` names it.
    """

    quantity: str
    formula: str
    constants: Mapping[str, float]
    _bound: Callable[[Vector], Any]
    on_average: bool = False
    caveat: str = ""
    method: str = ""
    problem: Any = None
    optimum: Iterate = field(default=None)  # type: ignore[assignment]
    start: Iterate = field(default=None)  # type: ignore[assignment]

    def curve(self, steps: Any) -> Any:
        """The bound after each of these numbers of steps."""
        k = as_floats(steps, "steps")
        if not np.all((k >= 1) & (k < np.inf) & (k == np.floor(k))):
            raise InvalidInputError(
                "steps must be whole numbers from 1 on. The theorems say nothing of step 0."
            )
        return self._bound(k) + 0 * k

    def errors(self, run: Run) -> Vector:
        """The quantity at each step of a run. Any doubt about the optimum counts in the run's favour."""
        if not isinstance(run, Run):
            raise InvalidInputError("A Run is needed. Make one with record(...) or follow(...).")
        if not _is_same(run.problem, self.problem):
            raise InvalidInputError("The run is on another problem. Use guarantee(run.problem, NAME).")
        if self.quantity in ("dual", "gap") and not run.has_own_alpha:
            raise InvalidInputError("This theorem is about the dual. Give follow(..., alpha=[...]).")
        if self.quantity == "dual":
            return self.optimum.dual - run.values("dual")
        if self.quantity == "least primal":
            return (
                np.minimum.accumulate(np.minimum(run.values("primal"), self.start.primal))
                - self.optimum.primal
            )
        return run.values(self.quantity) - (self.optimum.primal if self.quantity == "primal" else 0)

    def broken_at(self, run: Run) -> int | None:
        """The first step at which a run is above the curve or has blown up, or None."""
        errors, size = self.errors(run), abs(self.optimum.dual)
        limits = self.curve(np.arange(1, len(errors) + 1)) * (1 + 1e-4) + 1e-11 * size + self.optimum.gap
        above = np.flatnonzero([*(errors > limits), run.outcome == "diverged"])
        return int(above[0]) + 1 if len(above) else None

    def _headline(self) -> str:
        return (
            f"{self.method}: {'on average, ' * self.on_average}{QUANTITIES[self.quantity]} <= {self.formula}"
        )

    def _rows(self) -> Rows:
        return [*self.constants.items(), *[("caveat", self.caveat)] * bool(self.caveat)]


def _is_same(first: Any, second: Any) -> bool:
    ours, theirs = arguments(first), arguments(second)
    return first is second or (
        type(first) is type(second)
        and first.kernel == second.kernel
        and first.X.shape == second.X.shape
        and all(np.array_equal(ours[key], theirs[key]) for key in set(ours) - {"X", "kernel"})
        and not (first.X != second.X).sum()
    )


def guarantee(problem: Any, name: str, **options: Any) -> Guarantee:
    """The theorem for `run(problem, name, **options)`. Its constants need the optimum, so this solves for it.

    >>> from svm_from_theory import Problem
    >>> theorem = guarantee(Problem([[-1], [1]], [-1, 1]), "projected_gradient")
    >>> theorem.formula, theorem.curve([1, 10]).round(6).tolist()
    ('R^2 / (2 eta k)', [0.5, 0.05])
    """
    program = as_program(problem)
    start, best = next(iterates_of(program, name, options)), optimum_of(program)
    found = _THEOREMS[name](program, start, best, settings(name, options))
    return replace(found, method=name, problem=problem, optimum=best, start=start)


_Options = dict[str, Any]


def _proved_for(option: str, value: Any, options: _Options) -> str:
    return "" if options[option] == value else f"proved for {option}={value!r}"


def _require_short(eta: float, limit: float, text: str) -> None:
    if eta > limit * (1 + 1e-9):
        raise InvalidInputError(
            f"The theorem needs steps of at most {text} = {limit:.6g}, but the step is {eta:.6g}. "
            "Lower step_size, or leave it out."
        )


def _recurrence(first: float, following: Callable[[float], float]) -> Callable[[Vector], Any]:
    def bound(k: Vector) -> Any:
        values = [first]
        for _ in range(int(k.max(initial=0))):
            values.append(following(values[-1]))
        return np.array(values)[k.astype(int)]

    return bound


def _subgradient(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    rule, eta = subgradient.schedule(program, options["rule"], options["step_size"])
    if program.is_smooth:
        first, size = start.primal - best.dual, eta(1) if rule == "fixed" else 1 / program.L_primal
        _require_short(size, 1 / program.L_primal, "1/L")
        caveat = _proved_for("rule", "fixed", {"rule": rule})
        constants = {"eta": size, "e0": first}
        return Guarantee(
            "primal", "(1 - eta)^k e0", constants, lambda k: (1 - size) ** k * first, caveat=caveat
        )
    _require_short(eta(1), 1, "1")  # Then each w is an average of feasible ones, and |g| <= D.
    D, R = program.diameter, float(np.linalg.norm(program.Z.T @ (start.alpha - best.alpha)))
    if rule == "shrinking":
        return Guarantee("least primal", "2 D^2 / (k + 1)", {"D": D}, lambda k: 2 * D**2 / (k + 1))

    def bound(k: Vector) -> Any:
        sizes = np.array([eta(t) for t in range(1, int(k.max(initial=0)) + 1)])
        return ((R**2 + D**2 * np.cumsum(sizes**2)) / (2 * np.cumsum(sizes)))[k.astype(int) - 1]

    return Guarantee("least primal", "(R^2 + D^2 sum eta^2) / (2 sum eta)", {"R": R, "D": D}, bound)


def _pegasos(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    every, G = options["every"] or program.n, 2 * program.n * float(np.max(program.U * program.radii))
    # The bias is plain online gradient descent on an interval, whose regret grows as √T.
    (step, limit), slope = (
        pegasos.bias_rule(program),
        program.n * program.U.max() + np.abs(program.totals).sum(),
    )
    B = len(program.A) * float(2 * limit**2 / step + step * slope**2)
    return Guarantee(
        "primal",
        "G^2 (1 + ln T) / (2 T)" + " + B / sqrt(T)" * bool(B) + f", with T = {every} k updates",
        {"G": G} | ({"B": B} if B else {}),
        lambda k: G**2 * (1 + np.log(every * k)) / (2 * every * k) + B / np.sqrt(every * k),
        on_average=True,
        caveat=_proved_for("average", True, options) or _proved_for("order", "random", options),
    )


def _newton(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    """The curvature lies in [1, L], so d is within an angle of −∇P whose cosine is 1/√L."""
    L, first = program.L_primal, start.primal - best.dual
    return Guarantee(
        "primal",
        "(1 - 1/L^2)^k e0, and 0 after finitely many steps",
        {"L": L, "e0": first},
        lambda k: (1 - 1 / L**2) ** k * first,
        caveat=_proved_for("line_search", "exact", options),
    )


def _gradient_constants(program: QP, start: Iterate, best: Iterate, eta: float) -> dict[str, float]:
    _require_short(eta, 1 / program.L, "1/L")
    return {"R": float(np.linalg.norm(start.alpha - best.alpha)), "eta": eta, "L": program.L}


def _projected_gradient(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    eta = projected_gradient.first_step(program, options["step_size"])
    c = _gradient_constants(
        program, start, best, eta if options["rule"] == "fixed" else min(eta, 0.5 / program.L)
    )
    return Guarantee("dual", "R^2 / (2 eta k)", c, lambda k: c["R"] ** 2 / (2 * c["eta"] * k))


def _accelerated_gradient(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    c = _gradient_constants(
        program, start, best, projected_gradient.first_step(program, options["step_size"])
    )
    return Guarantee(
        "dual",
        "2 R^2 / (eta (k + 1)^2)",
        c,
        lambda k: 2 * c["R"] ** 2 / (c["eta"] * (k + 1) ** 2),
        caveat=_proved_for("restart", False, options),
    )


def _frank_wolfe(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    if program.is_bounded:
        D = program.diameter
        return Guarantee("dual", "2 D^2 / (k + 2)", {"D": D}, lambda k: 2 * D**2 / (k + 2))
    # The same theorem bounds h = ½aᵀQa on the hulls, and the dual's value is 1/(4h).
    D, W = 2 * float(np.sqrt(np.max(program.radii**2 + program.ridge))), best.dual
    formula = "W - 1 / (1/W + 8 D^2 / (k + 2))"
    return Guarantee("dual", formula, {"D": D, "W": W}, lambda k: W - 1 / (1 / W + 8 * D**2 / (k + 2)))


def _coordinate_ascent(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    """Nesterov's, in the form of Richtárik and Takáč and of Lu and Xiao. R weighs each αᵢ by √Qᵢᵢ."""
    n, every = program.n, options["every"] or program.n
    R, first = float(np.linalg.norm(program.radii * best.alpha)), best.primal - start.dual
    return Guarantee(
        "dual",
        f"N (R^2 / 2 + e0) / (N + T), with T = {every} k updates",
        {"N": n, "R": R, "e0": first},
        lambda k: n * (R**2 / 2 + first) / (n + every * k),
        on_average=True,
        caveat=_proved_for("order", "random", options),
    )


def _smo(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    """The way to the optimum is a sum of at most N moves of a pair, and one of them has 1/N of its slope."""
    n, first = program.n, best.primal - start.dual
    # Wherever the dual is positive, Σα is at most four times the optimum.
    longest = program.U.max() if program.is_bounded else min(program.U.max(), 4 * best.primal)
    S = float(longest * 2 * np.sqrt(np.max(program.radii**2 + program.ridge)))
    return Guarantee(
        "dual",
        "e(k), where e(k + 1) = e(k) - min(e(k) / N, (e(k) / (N S))^2) / 2",
        {"N": n, "S": S, "e0": first},
        _recurrence(first, lambda e: e - min(e / n, (e / (n * S or 1e-150)) ** 2) / 2),
        caveat=_proved_for("rule", "greatest_gain", options),
    )


def _admm(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    """He and Yuan's: the movement never rises, and its sum is at most the distance from the start."""
    rho, scores = admm.penalty(program, options["rho"]), program.scores(best.alpha)
    # Any optimal bias will do. A bound that no multiplier reaches stands in for an infinite one.
    U = np.where(np.isfinite(program.U), program.U, 2 * best.alpha.sum())
    b = (program.reply(scores) if program.is_smooth else program.vertex(scores + program.p, U))[1]
    xi = -program.p - scores - program.A.T @ b
    H = rho * float(xi @ xi) + float(best.alpha @ best.alpha) / rho
    return Guarantee("movement", "H / k", {"rho": rho, "H": H}, lambda k: H / k)


def _barrier(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    m, t, mu = program.constraints, barrier.first_t(program, options["t"]), float(options["mu"])
    constants = {"constraints": m, "t": t, "mu": mu}
    return Guarantee("gap", "constraints / (t mu^(k - 1))", constants, lambda k: m / t * mu ** (1 - k))


def _interior_point(program: QP, start: Iterate, best: Iterate, options: _Options) -> Guarantee:
    """Full short steps keep the products aᵢzᵢ within 0.4·τ of τ, and their sum is a duality gap."""
    m, tau = program.constraints, 1 / barrier.first_t(program, None)
    sigma = 1 - interior_point.SHORT_STEP / m**0.5
    return Guarantee(
        "dual",
        "(constraints + 0.4 sqrt(constraints)) tau sigma^k",
        {"constraints": m, "tau": tau, "sigma": sigma},
        lambda k: (m + 0.4 * m**0.5) * tau * sigma**k,
        caveat=_proved_for("rule", "short_step", options),
    )


_THEOREMS: dict[str, Callable[[QP, Iterate, Iterate, _Options], Guarantee]] = {
    "subgradient": _subgradient,
    "pegasos": _pegasos,
    "newton": _newton,
    "projected_gradient": _projected_gradient,
    "accelerated_gradient": _accelerated_gradient,
    "frank_wolfe": _frank_wolfe,
    "coordinate_ascent": _coordinate_ascent,
    "smo": _smo,
    "admm": _admm,
    "barrier": _barrier,
    "interior_point": _interior_point,
}
