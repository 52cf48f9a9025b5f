"""Random kernels built by the closure rules, and awkward samples to try them on."""

import numpy as np

from svm_from_theory import kernels as k


def first_coordinate(x):
    return x[0]


def waves(x):
    return np.sin(x) + x[::-1]


def random_kernel(rng, X, depth, scale):
    """An expression that uses every rule. Parameters either suit the data's scale or ignore it."""
    unit = scale**-2 if rng.random() < 0.7 else 1.0
    gamma = unit * 10 ** rng.uniform(-2, 1)
    if depth == 0:
        L = rng.normal(size=(X.shape[1], rng.integers(1, X.shape[1] + 1)))
        leaves = [
            k.Linear(),
            gamma * k.Linear(),
            k.Gaussian(gamma=gamma),
            k.Polynomial(int(rng.integers(1, 6)), gamma, float(rng.choice([0, 1, 10]))),
            k.Bilinear(unit * L @ L.T),
            k.RankOne(first_coordinate),
        ]
        return leaves[rng.integers(len(leaves))]
    inner = random_kernel(rng, X, depth - 1, scale)
    rules = [
        lambda: inner + random_kernel(rng, X, rng.integers(depth), scale),
        lambda: inner * random_kernel(rng, X, rng.integers(depth), scale),
        lambda: 10 ** rng.uniform(-6, 6) * inner,
        lambda: inner + 10 ** rng.uniform(-6, 6),
        lambda: inner ** int(rng.integers(0, 5)),
        lambda: k.PolynomialOf(inner, rng.random(4)),
        lambda: k.Exp(inner),
        lambda: k.Exp(10 ** rng.uniform(0, 2.8) * k.Normalised(inner)),
        lambda: k.Mapped(inner, waves),
        lambda: k.Normalised(inner),
        lambda: k.Centred(inner, X[: rng.integers(1, len(X) + 1)]),
    ]
    return rules[rng.integers(len(rules))]()


def random_case(seed):
    """A valid kernel, and points at a scale from 1e-6 to 1e6, with duplicates, at times far from 0."""
    rng = np.random.default_rng(seed)
    scale = 10.0 ** (seed % 13 - 6)
    X = rng.normal(size=(rng.integers(2, 25), rng.integers(1, 5))) + rng.choice([0, 0, 10, 1e4])
    X = scale * X[np.r_[: len(X), rng.integers(len(X), size=4)]]
    return random_kernel(rng, X, int(rng.integers(0, 5)), scale), X
