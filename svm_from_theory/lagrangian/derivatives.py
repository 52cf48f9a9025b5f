"""Derivatives of a Python function by finite differences, each with an estimate of its error."""

from collections.abc import Callable

import numpy as np

from svm_from_theory._arrays import EPS, Matrix, Vector

# Ten steps, each a quarter of the last, from 1/16 of the variable's size down to 2e-7 of it.
_STEPS = 0.25 ** np.arange(2, 12)
# A difference between two estimates means something only when it is this many times their rounding.
_BEYOND_NOISE = 16.0


def slopes(
    function: Callable[[Vector], Vector], x: Vector, directions: Matrix
) -> tuple[Matrix, Matrix, Matrix]:
    """(slope, error, kink), with a row per component of the function and a column per direction.

    Central differences are extrapolated to step 0 (Richardson). `kink` is half the jump between the
    left and the right slope: it is 0 where the function is smooth, and `error` includes it.
    The function returns NaN outside its domain, and only the steps that stay inside are used.
    """
    centre = function(x)
    # Axes: step, component, direction.
    ahead, behind = (
        np.array([np.column_stack([function(x + side * h * d) for d in directions]) for h in _STEPS])
        for side in (1, -1)
    )
    h = _STEPS[:, None, None]
    with np.errstate(all="ignore"):
        central = (ahead - behind) / (2 * h)
        # A constraint near 0 is a difference of larger terms, and has their rounding error.
        lengths = np.linalg.norm(directions, axis=1)
        spans = np.abs(directions) @ np.abs(x) / lengths**2
        terms = np.abs(centre) + np.abs(np.nan_to_num(central[-1], posinf=0, neginf=0)) @ spans
        noise = 2 * EPS * (terms[:, None] + np.abs(ahead) + np.abs(behind)) / h

        once = (16 * central[1:] - central[:-1]) / 15
        estimates = (256 * once[1:] - once[:-1]) / 255
        errors = np.abs(estimates - once[1:]) + noise[2:]
        errors[1:] += np.abs(np.nan_to_num(np.diff(estimates, axis=0), posinf=0, neginf=0))
        # Long steps can agree with each other and still jump over a narrow feature that short ones see.
        for k in range(len(estimates) - 1):
            disagreement = np.abs(estimates[k + 1 :] - estimates[k]) - _BEYOND_NOISE * noise[k + 3 :]
            errors[k] += np.maximum(disagreement, 0).max(axis=0)
        errors = np.where(np.isfinite(errors), errors, np.inf)
        best = np.argmin(errors, axis=0)[None]

        jumps = (ahead + behind - 2 * centre[:, None]) / h
        # A true jump stays as the step shrinks. What curvature leaves here falls 64-fold with each step.
        before, kink = np.abs(4 * jumps[-2:] - jumps[-3:-1]) / 6
        kink = np.where((kink > _BEYOND_NOISE * noise[-1]) & ~(kink < before / 16), kink, 0)
    slope, error = (np.take_along_axis(table, best, axis=0)[0] for table in (estimates, errors))
    return np.where(np.isfinite(error), slope, 0), error + kink, kink
