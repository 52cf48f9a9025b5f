"""KKT proves an optimum only if the dual is concave (L5): cᵀKc ≥ 0 whenever Σcᵢ = 0."""

import numpy as np

from svm_from_theory._arrays import Points
from svm_from_theory._limits import MAX_CUBIC_POINTS
from svm_from_theory.errors import NotPSDError
from svm_from_theory.kernels import Kernel
from svm_from_theory.kernels.psd import NegativeDirection, eigenvalue_tolerance, negative_direction

# Past the limit for eigenvalues, this many evenly spread points are tested instead.
_SAMPLE = 1_000


def require_concave(kernel: Kernel, X: Points) -> None:
    """Raise NotPSDError, with a witness, if the kernel makes the dual on X non-concave."""
    if kernel.is_proved:
        return
    rows = np.arange(len(X)) if len(X) <= MAX_CUBIC_POINTS else np.linspace(0, len(X) - 1, _SAMPLE, dtype=int)
    K = kernel(X[rows])
    i, j = np.unravel_index(np.argmax(np.abs(K - K.T)), K.shape)
    if abs(K[i, j] - K[j, i]) > eigenvalue_tolerance(K, kernel._resolution):
        raise NotPSDError(
            f"{kernel!r} is not symmetric, so it is no inner product: for points {rows[i]} and {rows[j]} it "
            f"gives {K[i, j]:.6g} one way and {K[j, i]:.6g} the other. Average the two orders, or use "
            "another kernel.",
            witness=(int(rows[i]), int(rows[j])),
        )
    found = negative_direction(K, zero_sum=True, resolution=kernel._resolution)
    if found is not None:
        c = np.zeros(len(X))
        c[rows] = found.c
        raise NotPSDError(
            f"{kernel!r} is not positive semidefinite on these points: the witness c sums to 0 and has "
            f"c^T K c = {found.value:.3g} < 0. The dual is not concave, so no answer could be proved "
            "optimal. Change the kernel's parameters, or use a valid kernel such as the Gaussian.",
            witness=NegativeDirection(c, found.value),
        )


def concavity_doubt(kernel: Kernel, X: Points) -> str | None:
    """Why the dual on X is not known to be concave, or None if it is."""
    try:
        require_concave(kernel, X)
    except NotPSDError as error:
        return str(error)
    return untested_doubt(kernel, X)


def untested_doubt(kernel: Kernel, X: Points) -> str | None:
    """The doubt that is left after `require_concave` has passed."""
    if kernel.is_proved or len(X) <= MAX_CUBIC_POINTS:
        return None
    return f"{kernel!r} is not valid by construction, and only a sample of {len(X):,} points can be tested."
