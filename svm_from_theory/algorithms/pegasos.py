"""Pegasos (Shalev-Shwartz, Singer and Srebro): the subgradient method on one random point at a time.

    w ← (1 − 1/t)·w + (1/(λt))·yᵢφ(xᵢ)  if yᵢf(xᵢ) < 1,  and otherwise  w ← (1 − 1/t)·w,    λ = 1/(NC).

So t·w is a sum of the points that were inside the margin when drawn. The kernel form only counts them.
A free bias has no penalty to lean on, and takes steps of size 1/√t, which slows the guarantee to 1/√t.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from svm_from_theory._arrays import as_choice, as_count
from svm_from_theory.algorithms.program import QP, Point
from svm_from_theory.errors import InvalidInputError


def steps(
    program: QP, *, seed: int = 0, order: str = "random", average: bool = False, every: int | None = None
) -> Iterator[Point]:
    """A step is `every` updates, by default N. `order` is "random", "shuffled" or "cyclic".

    With `average`, it reports the mean of the w's so far, which is what the theorem is about.
    """
    if not program.is_bounded:
        raise InvalidInputError(
            "Pegasos needs a loss whose slope is bounded, which a hard margin and the squared hinge lack. "
            'Use Problem with a finite C, or "admm".'
        )
    n, p, A, linear = program.n, program.p, program.A, program.problem.is_linear
    every = n if every is None else as_count(every, "every")
    rows, pulls = program.Z if linear else program.G, n * program.U
    bias_step, bias_limit = bias_rule(program)
    w, counts, b, total = np.zeros(rows.shape[1]), np.zeros(n), np.zeros(len(A)), np.zeros(rows.shape[1])
    draws = visits(n, order, seed)
    yield Point(counts.copy())
    for t, i in enumerate(draws, start=1):
        total += w
        pull = pulls[i] if rows[i] @ w + A[:, i] @ b + p[i] < 0 else 0.0
        w *= 1 - 1 / t
        if pull:
            counts[i] += 1
            if linear:
                w += pull / t * rows[i]
            else:  # Here w holds the multipliers.
                w[i] += pull / t
        if len(b) and (pull or program.totals.any()):
            b = (b + bias_step / t**0.5 * (pull * A[:, i] - program.totals)).clip(-bias_limit, bias_limit)
        if t % every == 0:
            shown = total / t if average else w.copy()
            a = pulls * counts / t if linear else shown
            yield Point(a, shown if linear else None, every / n, {"updates": t})


def bias_rule(program: QP) -> tuple[float, float]:
    """A step for b that moves f by about a margin, and a limit that holds an optimal b."""
    reach = float(program.radii.max() * (program.U @ program.radii))
    unit = np.abs(program.p).mean() or np.abs(program.scores(program.start)).mean()
    return float(unit / program.U.sum()), float(np.abs(program.p).max() + reach)


def visits(n: int, order: str, seed: int) -> Iterator[int]:
    """Indices for ever: independent draws, a new permutation for each pass, or 0, 1, 2, … again and again."""
    rng = np.random.default_rng(as_count(seed, "seed", least=0))
    draws = {"random": lambda: rng.integers(n, size=n), "shuffled": lambda: rng.permutation(n)}
    draw = draws.get(as_choice(order, "order", (*draws, "cyclic")), lambda: np.arange(n))
    return itertools.chain.from_iterable(draw().tolist() for _ in itertools.count())
