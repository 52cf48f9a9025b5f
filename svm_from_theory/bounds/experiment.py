"""B6: how often each bound holds, and how loose it is, on a distribution where the truth is known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from svm_from_theory._arrays import Vector, as_count, read_only
from svm_from_theory._report import Report, Rows
from svm_from_theory.bounds.ball import enclosing_ball
from svm_from_theory.bounds.distributions import Distribution, as_distribution
from svm_from_theory.bounds.formulas import margin_vc_bound, rademacher_bound, vapnik_bound
from svm_from_theory.bounds.risk import empirical_risk, expected_risk
from svm_from_theory.bounds.support_vectors import support_vector_bound
from svm_from_theory.problem import Problem
from svm_from_theory.solution import Solution
from svm_from_theory.solvers import solve

_PROMISES = {
    "empirical risk": "none",
    "vapnik": "holds with probability 1 - delta",
    "rademacher": "holds with probability 1 - delta",
    "radius and margin": "none, because both are read from the data",
    "support vectors": "holds on average",
}


@dataclass(frozen=True, eq=False)
class BoundExperiment(Report):
    """Each trial's expected risk in `risks`, and each bound's value in `values`, by name."""

    risks: Vector
    values: Mapping[str, Vector]
    N: int
    delta: float

    @property
    def held(self) -> dict[str, float]:
        """The share of the trials in which each bound was at least the expected risk."""
        return {name: float(np.mean(values >= self.risks)) for name, values in self.values.items()}

    @property
    def looseness(self) -> dict[str, float]:
        """The mean of each bound minus the expected risk."""
        return {name: float(np.mean(values - self.risks)) for name, values in self.values.items()}

    def _headline(self) -> str:
        trials = f"{len(self.risks)} linear SVMs on {self.N} points each"
        return f"{trials}, delta = {self.delta:g}: mean expected risk {self.risks.mean():.3f}"

    def _rows(self) -> Rows:
        return [
            (name, f"mean {values.mean():.3f}, held in {self.held[name]:4.0%}; promise: {_PROMISES[name]}")
            for name, values in self.values.items()
        ]


def bound_experiment(
    distribution: Distribution,
    *,
    N: int = 200,
    trials: int = 20,
    C: float = 1.0,
    margin: float = 0.4,
    delta: float = 0.05,
    seed: int = 0,
) -> BoundExperiment:
    """Train a linear SVM on each of several samples, and compare its bounds with its expected risk.

    The Rademacher bound needs no bias and bounded points. So it sees the same classifier as the unit vector
    along (w, b), acting on the unit vectors along (x, 1), with the given `margin`. The empirical risk is
    listed too, to show that it is no bound.
    """
    distribution, N = as_distribution(distribution), as_count(N, "N", least=20)
    seeds = np.random.SeedSequence(as_count(seed, "seed", least=0)).generate_state(as_count(trials, "trials"))
    risks, rows = [], []
    for trial_seed in seeds:
        solution = solve(Problem(*distribution.sample(N, int(trial_seed)), C=C))
        rows.append(_bounds(solution, margin, delta))
        risks.append(expected_risk(solution, distribution).value)
    values = {name: read_only(column) for name, column in zip(_PROMISES, np.transpose(rows), strict=True)}
    return BoundExperiment(read_only(np.array(risks)), values, N, float(delta))


def _bounds(solution: Solution, margin: float, delta: float) -> list[float]:
    X, y = solution.problem.X, solution.problem.y
    (N, m), risk, functional = X.shape, empirical_risk(solution, X, y), y * solution.decision(X)
    lengths = np.sqrt((solution.w @ solution.w + solution.bias**2) * (np.sum(X**2, axis=1) + 1))
    below_margin = float(np.mean(functional <= margin * lengths))
    h = 1
    if np.isfinite(solution.margin):
        h = margin_vc_bound(radius=enclosing_ball(X).radius, margin=solution.margin, features=m).value
    return [
        risk,
        vapnik_bound(risk, h=m + 1, N=N, delta=delta).value,
        rademacher_bound(below_margin, N=N, radius=1, margin=margin, delta=delta).value,
        vapnik_bound(float(np.mean(solution.alpha >= solution.problem.upper)), h=h, N=N, delta=delta).value,
        support_vector_bound(solution).value,
    ]
