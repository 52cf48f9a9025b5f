"""M4: a plane separates the classes, or a point lies in both their convex hulls. Never both."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_from_theory._arrays import EPS, ROUNDING, Matrix, Points, Vector, as_signed_labels, read_only
from svm_from_theory._limits import require_cubic
from svm_from_theory._report import Report, Rows, show
from svm_from_theory.errors import NotConvergedError
from svm_from_theory.kernels import Kernel, Linear
from svm_from_theory.kernels.psd import double_centred, gram_factor
from svm_from_theory.kernels.strict import is_strictly_positive
from svm_from_theory.kkt.concavity import require_concave
from svm_from_theory.margins.dependence import better_conditioned, cancels, eigenvalue_noise
from svm_from_theory.problem import as_kernel, as_training_points
from svm_from_theory.solution import KernelExpansion


@dataclass(frozen=True, eq=False)
class HullPoint(Report):
    """A point in both convex hulls: Σ λᵢφ(xᵢ) is the same over the positive and the negative class.

    `weights` holds λ ≥ 0 for every point and sums to 1 over each class. `point` has the coordinates
    when the kernel is linear. `distance` is what rounding leaves between the two sums.
    """

    weights: Vector
    y: Vector
    point: Vector | None
    distance: float

    @property
    def positive_weights(self) -> Vector:
        """The convex weights of the points with y = +1, in their order."""
        return self.weights[self.y > 0]

    @property
    def negative_weights(self) -> Vector:
        """The convex weights of the points with y = −1, in their order."""
        return self.weights[self.y < 0]

    def _headline(self) -> str:
        where = "A point of feature space" if self.point is None else f"The point {show(self.point)}"
        return f"{where} lies in both classes' convex hulls"

    def _rows(self) -> Rows:
        def mixture(label: int) -> str:
            used = np.flatnonzero((self.y == label) & (self.weights > 0))
            terms = [f"{self.weights[i]:.6g} * point {i}" for i in used[:8]]
            return " + ".join(terms) + (f" + ... ({len(used)} points)" if len(used) > 8 else "")

        return [("class +1", mixture(1)), ("class -1", mixture(-1)), ("apart by", f"{self.distance:.1e}")]


@dataclass(frozen=True, eq=False)
class Separability(Report):
    """The answer and its proof: a `separator` with yᵢf(xᵢ) ≥ 1 at every point, or a `witness`."""

    separator: KernelExpansion | None = None
    witness: HullPoint | None = None

    @property
    def separable(self) -> bool:
        """Whether some f has the right sign at every point."""
        return self.separator is not None

    def __bool__(self) -> bool:
        return self.separable

    def _headline(self) -> str:
        return "Separable" if self.witness is None else f"Not separable. {self.witness._headline()}"

    def _rows(self) -> Rows:
        if self.separator is None:
            return self.witness._rows() if self.witness else ()
        f = self.separator
        return [("coefficients", f.coefficients) if f.w is None else ("w", f.w), ("bias", f.bias)]


def separability(X: Any, y: Any, kernel: Kernel | None = None) -> Separability:
    """Decide by a linear program whether a plane in the kernel's feature space separates the classes.

    The program's solution is a separator, and its multipliers are a point in both hulls. Whichever is
    returned has been checked on the data. If rounding hides both, NotConvergedError says so.

    >>> from svm_from_theory.kernels import Polynomial
    >>> xor = [[0, 0], [1, 1], [0, 1], [1, 0]]
    >>> separability(xor, [1, 1, -1, -1]).witness.point.round(9).tolist()
    [0.5, 0.5]
    >>> separability(xor, [1, 1, -1, -1], Polynomial(degree=2, coef0=1)).separable
    True
    """
    kernel = as_kernel(kernel)
    X = as_training_points(X, kernel)
    y = as_signed_labels(y, len(X))
    linear = type(kernel) is Linear
    if np.all(y == y[0]):
        w = np.zeros(X.shape[1]) if linear else None
        return Separability(KernelExpansion(X[:0], np.zeros(0), float(y[0]), kernel, w))
    if witness := contradiction(X, y, kernel):
        return Separability(witness=witness)
    if not linear:
        require_cubic(len(X), "Deciding separability in feature space", "Test a subset of the points.")
        require_concave(kernel, X)

    basis, to_weights, to_coefficients = _whitened(X, kernel)

    def separator(direction: Vector) -> KernelExpansion | None:
        w, c = to_weights @ direction, to_coefficients @ direction
        return _canonical(KernelExpansion(X, c - c.mean(), 0.0, kernel, w if linear else None), y)

    # Least squares often separates already (always, when the features have full rank).
    if found := separator(basis.T @ y):
        return Separability(found)
    direction, weights = _linear_program(basis, y)
    if found := separator(direction):
        return Separability(found)
    if not linear:
        # Whitening magnifies directions that are mostly rounding. At their true lengths they do no harm.
        lengths = 1 / np.linalg.norm(to_weights, axis=0)
        lengths /= lengths.max(initial=0)
        if found := separator(lengths * _linear_program(basis * lengths, y)[0]):
            return Separability(found)
    if witness := _hull_point(X, y, kernel, weights):
        return Separability(witness=witness)
    raise NotConvergedError(
        "Separability is undecidable in float64: the classes' convex hulls are within rounding error of "
        "each other, but no common point can be confirmed. Use a finite C, standardise the features, "
        "or raise the kernel's gamma."
    )


def contradiction(X: Points, y: Vector, kernel: Kernel) -> HullPoint | None:
    """The simplest witness, for any kernel and any number of points: one vector with both labels."""
    if X.ndim != 2:
        return None
    groups = np.unique(X + 0.0, axis=0, return_inverse=True)[1].ravel()
    shared = np.intersect1d(groups[y > 0], groups[y < 0])
    if not len(shared):
        return None
    pair = [int(np.argmax((groups == shared[0]) & (y == label))) for label in (1, -1)]
    weights = np.zeros(len(y))
    weights[pair] = 1
    return HullPoint(read_only(weights), y, X[pair[0]] if type(kernel) is Linear else None, 0.0)


def _factor(X: Points, kernel: Kernel, denoised: bool) -> Matrix:
    """Centred feature vectors, if `denoised` without the directions that rounding K could have made."""
    K = kernel._shifted_gram(X)
    factor = gram_factor(double_centred(K))
    real = np.sum(factor**2, axis=0) > denoised * eigenvalue_noise(K, kernel._resolution)
    return factor[:, real] if real.any() else np.zeros((len(K), 1))


def _whitened(X: Points, kernel: Kernel, denoised: bool = False) -> tuple[Matrix, Matrix, Matrix]:
    """Orthonormal features with the same separability, and maps from a direction there to w and to c."""
    features = X if type(kernel) is Linear else _factor(X, kernel, denoised)
    features = features - features.mean(axis=0)
    features -= features.mean(axis=0)
    # A factor's columns are orthogonal already, and unscaled they stay apart in the decomposition.
    scales = np.abs(features).max(axis=0) if type(kernel) is Linear else np.ones(features.shape[1])
    scales[scales == 0] = 1
    U, S, Vt = np.linalg.svd(features / scales, full_matrices=False)
    keep = 8 * EPS * S[0] < S
    to_weights = Vt[keep].T / S[keep] / scales[:, None]
    # c is the shortest vector with Σcᵢφ(xᵢ) = w.
    return U[:, keep], to_weights, U[:, keep] / S[keep] @ Vt[keep] / scales @ to_weights


def _linear_program(features: Matrix, y: Vector) -> tuple[Vector, Vector]:
    """Maximise t subject to yᵢ(wᵀxᵢ + b) ≥ t and |wⱼ| ≤ 1. Returns w and the multipliers."""
    from scipy.optimize import linprog

    n, m = features.shape
    result = linprog(
        c=np.r_[np.zeros(m + 1), -1],
        A_ub=np.column_stack([-y[:, None] * features * np.sqrt(n), -y, np.ones(n)]),
        b_ub=np.zeros(n),
        bounds=[(-1, 1)] * m + [(None, None)] * 2,
        options={
            "primal_feasibility_tolerance": 1e-10,
            "dual_feasibility_tolerance": 1e-10,
            "time_limit": 60,
        },
    )
    if not result.success:
        return np.zeros(m), np.ones(n)
    return result.x[:m], -result.ineqlin.marginals


def _canonical(f: KernelExpansion, y: Vector) -> KernelExpansion | None:
    """f shifted and scaled to a functional margin of 1, if it separates by more than rounding."""
    values, rounding = f._without_bias(f.points), f._rounding(f.points)
    rounding = rounding * max(1.0, f.kernel._resolution / ROUNDING)  # A float32 matrix has its own.
    if (values - rounding)[y > 0].min() <= (values + rounding)[y < 0].max():
        return None
    top, bottom = values[y > 0].min(), values[y < 0].max()
    scale = 2 / (top - bottom)
    w = None if f.w is None else f.w * scale
    return replace(f, coefficients=f.coefficients * scale, w=w, bias=float(-(top + bottom) / 2 * scale))


def _hull_point(X: Points, y: Vector, kernel: Kernel, weights: Vector) -> HullPoint | None:
    """The witness from the program's multipliers, refined and then checked."""
    from scipy.optimize import nnls

    if is_strictly_positive(kernel):  # It separates any distinct points, however flat it looks in float64.
        return None
    checked_X, checked_kernel = better_conditioned(X, kernel)
    basis = _whitened(checked_X, checked_kernel, denoised=True)[0]
    if type(kernel) is not Linear:
        weights = _linear_program(basis, y)[1]

    used = np.flatnonzero(weights > 0)
    signs = y[used]
    if len(set(signs)) < 2:
        return None
    basis = basis[used]
    system = np.vstack([(basis * signs[:, None]).T, signs > 0, signs < 0])
    mix = nnls(system, np.r_[np.zeros(basis.shape[1]), 1, 1], maxiter=50 * len(used))[0]
    mix[mix < 1e-14] = 0
    totals = np.where(signs > 0, mix[signs > 0].sum(), mix[signs < 0].sum())
    if not totals.all():
        return None
    mix /= totals
    c = mix * signs
    if not cancels(checked_X, checked_kernel, used[mix > 0], c[mix > 0]):
        return None
    if type(kernel) is Linear:
        point = mix[signs > 0] @ X[used][signs > 0]
        distance = float(np.linalg.norm(c @ (X - X.mean(axis=0))[used]))
    else:
        point, distance = None, float(np.sqrt(max(0, c @ kernel._shifted_gram(X[used]) @ c)))
    full = np.zeros(len(y))
    full[used] = mix
    return HullPoint(read_only(full), y, point, distance)
