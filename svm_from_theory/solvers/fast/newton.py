"""Newton's step on the free variables, which ends the slow zigzag of pair steps near the optimum."""

from contextlib import suppress

import numpy as np

from svm_from_theory._arrays import EPS, Matrix, Vector

# The matrix and its factor stay within about 150 MB.
MAX_FREE = 3_000


def newton_cost(free: int, features: float, held: int) -> float:
    """Roughly the seconds of `newton_step` and its kernel block, if it holds this many variables."""
    return (
        2e-4
        + free**2 * (4e-9 + 3e-11 * min(features, 1e3))
        + free**3 * 5e-12
        + held * (5e-5 + free**2 * 3e-10)
    )


def newton_step(
    K: Matrix, r: Vector, beta: Vector, lower: Vector, upper: Vector, split: int
) -> tuple[Vector, int]:
    """A better β: towards the minimum of ½dᵀ(K + μI)d − rᵀd, keeping Σβ on each side of `split`.

    K is often singular, and is overwritten. The tiny μ turns a flat direction into a very long step, which
    a bound then stops. Each variable that meets a bound is held there and the step goes on without it.
    With K + μI = LLᵀ and z = Lᵀd, holding a variable is one more projection, so K is factored only once.
    The number of projections is returned too.
    """
    from scipy.linalg.blas import dtrsv

    size = len(r)
    L, scales = _factor(K)
    if L is None:
        return beta, 0
    sides = [side for side in (slice(0, split), slice(split, size)) if side.start < side.stop]
    most = min(size, 256 + size // 8)
    basis, held = np.empty((most + 2, size)), 0

    def hold(normal: Vector) -> None:
        nonlocal held
        v = dtrsv(L, normal, lower=1)
        for _ in range(2):  # Gram–Schmidt needs its second pass.
            v -= (basis[:held] @ v) @ basis[:held]
        basis[held] = v / np.linalg.norm(v)
        held += 1

    r, beta, moving = r.copy(), beta.copy(), np.ones(size, bool)
    for side in sides:
        r[side] -= np.median(r[side])
        normal = np.zeros(size)
        normal[side] = 1
        hold(normal)
    z = dtrsv(L, r, lower=1)
    while held < min(size, most + 2):
        for _ in range(2):
            z -= (basis[:held] @ z) @ basis[:held]
        d = dtrsv(L, z, lower=1, trans=1) * moving
        for side in sides:  # What rounding adds to Σd is taken back where that moves r least.
            if (shares := moving[side] * (scales.min() / scales[side])).any():
                d[side] -= shares / shares.sum() * d[side].sum()
        if not np.isfinite(d).all():
            break
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            room = np.where(d == 0, np.inf, (np.where(d > 0, upper, lower) - beta) / d)
        first = int(room.argmin())
        length = min(room[first], 1.0)
        np.clip(beta + length * d, lower, upper, out=beta)
        if length == 1:
            break
        beta[first], moving[first] = upper[first] if d[first] > 0 else lower[first], False
        z *= 1 - length
        normal = np.zeros(size)
        normal[first] = 1
        hold(normal)
    return beta, held


def newton_together(K: Matrix, r: Matrix, beta: Matrix, lower: Matrix, upper: Matrix) -> Matrix:
    """For each of a stack of blocks, the β that makes its free residuals equal, if that is in the box."""
    is_free, each = (lower < beta) & (beta < upper), np.arange(len(K))[:, None]
    chosen = np.argsort(~is_free, axis=1)[:, : max(is_free.sum(axis=1).max(), 1)]
    ones, r, new = is_free[each, chosen], r[each, chosen], beta.copy()
    A = K[each[:, None], chosen[:, :, None], chosen[:, None]]
    size = np.abs(A).max(axis=(1, 2), keepdims=True) + 1e-290
    # A constant changes nothing while Σd = 0, and with a tiny ridge it makes the matrix invertible.
    A += size
    A *= ones[:, :, None] & ones[:, None]
    np.einsum("kii->ki", A)[:] += 1e3 * EPS * size[:, 0]
    with suppress(np.linalg.LinAlgError):
        u, v = np.linalg.solve(A, np.stack([(r - r[:, :1]) * ones, ones], axis=2)).T
        new[each, chosen] += (u - v * u.sum(axis=0) / v.sum(axis=0)).T
    return np.where(((lower <= new) & (new <= upper)).all(axis=1, keepdims=True), new, beta)


def _factor(K: Matrix) -> tuple[Matrix | None, Vector]:
    """L with LLᵀ = K + diag(μ) on vectors that sum to zero, and each point's scale, which μ follows.

    μ is nearly the least that rounding allows, so an outlier's huge values do not drown the other points.
    """
    from scipy.linalg.lapack import dpotrf

    # Moving the origin to one point removes any shift, and a constant fills the direction that this empties.
    sizes = np.abs(K.diagonal())
    origin = int(sizes.argmin())
    row = K[origin].copy()
    K -= row
    K -= (row - row[origin])[:, None]
    sizes += np.abs(K.diagonal())
    typical = float(np.median(sizes) or sizes.max()) + 1e-290
    K += typical
    sizes += typical
    for share in (2 * EPS * len(K), 1e3 * EPS * len(K)):
        K.flat[:: len(K) + 1] += share * sizes
        L, failed = dpotrf(K.T, lower=1, clean=0)
        if not failed:
            return L, sizes
    return None, sizes
