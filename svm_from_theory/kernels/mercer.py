"""Mercer's condition in matrix form (K6, K7): k is valid if and only if every Gram matrix is PSD.

One sample can refute a kernel. No sample can prove one: only its construction can.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from svm_from_theory._arrays import EPS, Matrix, Points, Vector, as_number, read_only
from svm_from_theory._limits import require_cubic
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import NotPSDError
from svm_from_theory.kernels.base import Kernel, require_kernel
from svm_from_theory.kernels.custom import Precomputed
from svm_from_theory.kernels.psd import eigenvalue_tolerance
from svm_from_theory.kernels.witness import (
    Witness,
    asymmetric_pair,
    cauchy_schwarz_pair,
    negative_diagonal,
    smallest_witness,
)

# A value that moves by more than this share of ‖K‖ when the points move by rounding has jumped.
_JUMP = 1e-2
_FEWER = "Check a random subset: a subset that refutes the kernel refutes it for good."


@dataclass(frozen=True, eq=False, repr=False)
class MercerReport(Report):
    """`verdict` is "proved" (by construction), "refuted" (by `witness`) or "not_refuted" (on this sample).

    `eigenvalues` are those of the Gram matrix's symmetric part, largest first. One above −`tolerance`
    may be negative through rounding alone. `kernel` is None for a bare matrix, and `samples` counts the
    Gram matrices that were tried.
    """

    verdict: Literal["proved", "refuted", "not_refuted"]
    kernel: Kernel | None
    eigenvalues: Vector
    tolerance: float
    witness: Witness | None
    samples: int = 1

    def __bool__(self) -> bool:
        raise TypeError('A Mercer check has three outcomes. Compare report.verdict, as in == "refuted".')

    def _headline(self) -> str:
        if self.witness is not None:
            return f"Refuted: {self.witness._headline()}"
        if self.verdict == "proved":
            return "Proved by construction"
        if self.kernel is None:
            return "Not refuted: this matrix is symmetric and positive semidefinite, within the tolerance"
        where = "this sample" if self.samples == 1 else f"{self.samples} samples"
        return f"Not refuted on {where}, which is no proof: other points may refute it"

    def _rows(self) -> Rows:
        values = self.eigenvalues
        negative = int(np.sum(values < -self.tolerance))
        return [
            *([] if self.kernel is None else [("k(x, z)", str(self.kernel))]),
            *([] if self.witness is None else self.witness._rows()),
            (
                "eigenvalues",
                f"{values[-1]:.6g} to {values[0]:.6g}; {negative} of {len(values)} below -tolerance",
            ),
            ("tolerance", f"{self.tolerance:.3g}"),
        ]

    def __repr__(self) -> str:
        return f"<MercerReport: {self._headline()}>"


def check_mercer(kernel: Kernel, X: Any) -> MercerReport:
    """Test the kernel's Gram matrix on the points X. It is tested even if the kernel has a proof.

    >>> from svm_from_theory.kernels import Function
    >>> witness = check_mercer(Function(max), [1, 2]).witness
    >>> witness.gram.tolist(), witness.c.tolist(), witness.value
    ([[1.0, 2.0], [2.0, 2.0]], [1.0, -1.0], -1.0)
    """
    X = _sample(kernel, X)
    K = kernel(X)
    values = _eigenvalues(K)
    tolerance = eigenvalue_tolerance(K, kernel._resolution)
    if max(-values[0], np.abs(K - K.T).max()) > tolerance:
        tolerance += _formula_rounding(kernel, X, K)
    return _judge(kernel, X, K, values, tolerance)


def check_gram(K: Any, *, precision: float = 0.0) -> MercerReport:
    """Test whether a matrix can be the Gram matrix of a valid kernel.

    `precision` is how far each entry may be from its true value: 5e-7 for a table with six decimals.

    >>> check_gram([[2, 1], [1, 2]]).verdict, check_gram([[1, 2], [2, 1]]).verdict
    ('not_refuted', 'refuted')
    """
    if isinstance(K, np.ndarray) and K.ndim:  # Before it is copied.
        require_cubic(len(K), "A Mercer check", _FEWER)
    given = Precomputed(K)
    K = given.K
    require_cubic(len(K), "A Mercer check", _FEWER)
    tolerance = eigenvalue_tolerance(K, given.resolution) + len(K) * as_number(
        precision, "precision", least=0
    )
    return _judge(None, None, K, _eigenvalues(K), tolerance)


def require_not_refuted(report: MercerReport, consequence: str) -> None:
    """Raise the report's witness, if it has one."""
    if report.witness is not None:
        subject = "The matrix is not a Gram matrix" if report.kernel is None else "The kernel is not valid"
        raise NotPSDError(f"{subject}: {report.witness._headline()}. {consequence}", witness=report.witness)


def _sample(kernel: Kernel, X: Any) -> Points:
    X = require_kernel(kernel).prepare(X)
    require_cubic(len(X), "A Mercer check", _FEWER)
    return X


def _eigenvalues(K: Matrix) -> Vector:
    """Those of the symmetric part, which is all that cᵀKc sees."""
    return np.asarray(np.linalg.eigvalsh(K / 2 + K.T / 2), dtype=float)


def _judge(
    kernel: Kernel | None, X: Points | None, K: Matrix, values: Vector, tolerance: float
) -> MercerReport:
    witness = asymmetric_pair(K, X, tolerance)
    if witness is None and values[0] < -tolerance:
        witness = smallest_witness(K, X, tolerance)
    proved = kernel is not None and kernel.is_proved
    verdict: Any = "refuted" if witness else "proved" if proved else "not_refuted"
    return MercerReport(verdict, kernel, read_only(values[::-1]), tolerance, witness)


def _formula_rounding(kernel: Kernel, X: Points, K: Matrix) -> float:
    """How far the formula's own rounding can move an eigenvalue: exp magnifies errors, centring cancels."""
    with np.errstate(over="ignore", invalid="ignore"):
        known = float(np.nan_to_num(kernel._bounds(X)[1].sum(), nan=np.inf, posinf=np.inf))
    # Values that underflow keep no relative precision.
    known += len(K) * float(np.finfo(float).tiny)
    if kernel.is_proved or X.dtype != np.float64 or np.array_equal(X, np.round(X)):
        return known
    # Code cannot be analysed, so its rounding is measured: move the points by their own last digits.
    try:
        moved = np.abs(kernel(X * (1 - 4 * EPS)) - K)
    except (ArithmeticError, LookupError, ValueError):  # It is defined only at the given points.
        return known
    moved[moved > _JUMP * np.abs(K).max()] = 0
    return known + 4 * float(moved.sum(axis=1).max())


@dataclass(frozen=True, eq=False)
class NecessaryConditions(Report):
    """Each field is a witness against that condition, or None if it holds on the sample."""

    symmetry: Witness | None
    diagonal: Witness | None
    cauchy_schwarz: Witness | None

    @property
    def hold(self) -> bool:
        """Whether all three hold. That is not enough to make a kernel valid."""
        return not (self.symmetry or self.diagonal or self.cauchy_schwarz)

    def __bool__(self) -> bool:
        return self.hold

    def _headline(self) -> str:
        if self.hold:
            return "The necessary conditions hold on this sample, which is no proof of a valid kernel"
        return "Refuted: a necessary condition fails"

    def _rows(self) -> Rows:
        conditions = {
            "k(x, z) = k(z, x)": self.symmetry,
            "k(x, x) >= 0": self.diagonal,
            "k(x, z)^2 <= k(x, x) k(z, z)": self.cauchy_schwarz,
        }
        return [
            (name, f"fails at rows {found.indices.tolist()}: {found._headline()}" if found else "holds")
            for name, found in conditions.items()
        ]


def necessary_conditions(kernel: Kernel, X: Any) -> NecessaryConditions:
    """Test symmetry, k(x, x) ≥ 0 and Cauchy–Schwarz: Mercer's condition on one and two points.

    >>> from svm_from_theory.kernels import Linear
    >>> necessary_conditions(Linear() - 2, [[1], [3]]).diagonal.value
    -1.0
    """
    X = _sample(kernel, X)
    K = kernel(X)
    tolerance = eigenvalue_tolerance(K, kernel._resolution) + _formula_rounding(kernel, X, K)
    tests = (asymmetric_pair, negative_diagonal, cauchy_schwarz_pair)
    return NecessaryConditions(*(test(K, X, tolerance) for test in tests))
