"""Answers and refutations in fractions."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._arrays import sign
from svm_from_theory._numerics.scale import ACCEPTED_ROUNDING, NoTolerance
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import NotConvergedError
from svm_from_theory.solution import Solution
from svm_from_theory.solution.base import require_weights
from svm_from_theory.solution.claim import Claim, Row, Wording
from svm_from_theory.solution.expansion import prepare_queries
from svm_from_theory.solution.formulas import dual_value, hinge, point_kinds, primal_value
from svm_from_theory.solvers.exact.gram import exact_values
from svm_from_theory.solvers.exact.pivoting import Budget
from svm_from_theory.solvers.exact.problem import ExactProblem, exact_points, rounded_points
from svm_from_theory.solvers.exact.proofs import refutation
from svm_from_theory.solvers.exact.rationals import (
    Exact,
    Fractions,
    latex,
    product,
    square_root,
    text,
    to_floats,
)


@dataclass(frozen=True, eq=False, repr=False)
class ExactSolution(Report):
    """An optimum in fractions, proved by the KKT conditions with no tolerance. `solve_exact` builds it.

    `other_alpha` is a second optimal α, or None if α is unique. `bias_interval` holds every optimal
    bias, and `bias` is its midpoint. `solution` is the same answer rounded to float64.
    """

    problem: ExactProblem
    alpha: Fractions
    bias_interval: tuple[Fraction, Fraction]
    other_alpha: Fractions | None
    pivots: int

    method = "exact"
    status = "optimal"

    @property
    def bias(self) -> Fraction:
        """The midpoint of the optimal biases."""
        return (self.bias_interval[0] + self.bias_interval[1]) / 2

    @property
    def alpha_is_unique(self) -> bool:
        """Whether no other α is optimal."""
        return self.other_alpha is None

    @property
    def bias_is_unique(self) -> bool:
        """Whether no other bias is optimal."""
        return self.bias_interval[0] == self.bias_interval[1]

    @property
    def support(self) -> tuple[int, ...]:
        """The indices of the points with αᵢ > 0."""
        return tuple(i for i, a in enumerate(self.alpha) if a)

    @cached_property
    def functional_margins(self) -> Fractions:
        """yᵢf(xᵢ) at each training point."""
        return tuple((product(self.problem.gram, self._coefficients) + self.bias) * self.problem.y)

    @property
    def slacks(self) -> Fractions:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ))."""
        return tuple(map(Fraction, hinge(np.array(self.functional_margins))))

    @property
    def kinds(self) -> tuple[str, ...]:
        """Each point's kind, read from its multiplier as in `Solution.kinds`."""
        alpha, y = np.array(self.alpha), np.array(self.problem.y)
        at_C = alpha == np.array(self.problem.upper)
        return tuple(point_kinds(alpha == 0, at_C, y, y * self.functional_margins).tolist())

    @cached_property
    def squared_norm(self) -> Fraction:
        """‖w‖² = αᵀQα = Σαᵢyᵢ(f(xᵢ) − b). The margin is 1/√ of this."""
        with_bias: Any = product(np.array(self.alpha), np.array(self.functional_margins))
        return with_bias - self.bias * self._coefficients.sum()

    @property
    def objective(self) -> Fraction:
        """The optimal value of both the dual and the primal."""
        return dual_value(np.array(self.alpha), self.squared_norm + self._tied_bias**2)

    @property
    def claim(self) -> Claim:
        """What `certify` judges, with no tolerance."""
        problem, box, kind = self.problem, self.problem._box, self.problem.rounded.bias
        alpha, margins = np.array(self.alpha), np.array(self.functional_margins)
        primal = primal_value(self.squared_norm + self.bias**2 * (kind == "penalised"), margins, box.upper)
        primal, dual, lo, hi = to_floats(
            [primal, self.objective, *self.bias_interval], "The objective"
        ).tolist()
        tie = Row("b = 0" if kind == "none" else "b = sum alpha y", abs(self.bias - self._tied_bias))
        is_concave = (problem.gram == problem.gram.T).all() and refutation(problem, Budget()) is None
        return Claim(
            a=alpha,
            box=box,
            surplus=margins - 1,
            rounding=np.zeros(len(alpha), int),
            scale=NoTolerance(box.upper, box.upper),
            wording=Wording(),
            points=len(alpha),
            dual=dual,
            bias_interval=(lo, hi),
            primal=lambda at_C: primal,
            kinds=lambda at_zero, at_C: np.array(self.kinds),
            rows=lambda at_C: {} if kind == "free" else {"bias": tie},
            pairs=False,
            doubt=None if is_concave else "the Gram matrix is not positive semidefinite.",
        )

    @property
    def _tied_bias(self) -> Fraction:
        return self._coefficients.sum() * (self.problem.rounded.bias == "penalised")

    @property
    def margin(self) -> float:
        """1/‖w‖ as a float, since it is seldom rational. It is ∞ when w = 0."""
        squared = self.squared_norm
        return float((Decimal(squared.denominator) / squared.numerator).sqrt()) if squared else math.inf

    @property
    def width(self) -> float:
        """2/‖w‖, the distance between the two margin planes."""
        return 2 * self.margin

    @property
    def w(self) -> Fractions:
        """The normal vector Σαᵢyᵢxᵢ of a linear machine."""
        require_weights(self.problem.rounded)
        return tuple(product(self._coefficients, self.problem.X))

    def decision(self, Z: Any) -> Fractions:
        """f(z) for each point of Z, in fractions."""
        problem = self.problem
        prepared = prepare_queries(rounded_points(Z, problem.kernel), problem.rounded.X, problem.kernel)
        values = exact_values(problem.kernel, exact_points(Z, prepared), problem.X)
        return tuple(product(values, self._coefficients) + self.bias)

    def predict(self, Z: Any) -> NDArray[np.int64]:
        """The label sign f(z) for each point of Z, with sign 0 = +1."""
        return sign(np.array(self.decision(Z)))

    @cached_property
    def solution(self) -> Solution:
        """The answer rounded to float64, for plots, files and `certify`."""
        rounded = self.problem.rounded
        solution = Solution(
            rounded,
            to_floats(self.alpha, "alpha"),
            float(to_floats(self.bias, "The bias")),
            primal_w=to_floats(self.w, "w") if rounded.is_linear else None,
            method="exact",
            status="optimal",
            iterations=self.pivots,
        )
        f = to_floats(self.functional_margins, "f") * rounded.y
        moved = float(np.max(np.abs(solution.decision(rounded.X) - f) / np.maximum(1, np.abs(f))))
        if moved > ACCEPTED_ROUNDING:
            raise NotConvergedError(
                f"The exact answer does not survive rounding to float64: its decision values move by "
                f"{moved:.1e}. Keep to its fractions, or standardise the features and lower C."
            )
        return solution

    def latex(self) -> str:
        """The answer as an `aligned` block for LaTeX's maths mode."""
        lines = [rf"\alpha &= {latex(self.alpha)}"]
        if self.other_alpha is not None:
            lines.append(rf"\text{{or }} \alpha &= {latex(self.other_alpha)} \text{{, among others}}")
        if self.problem.rounded.is_linear:
            lines.append(f"w &= {latex(self.w)}")
        lo, hi = map(latex, self.bias_interval)
        lines.append(f"b &= {lo}" if self.bias_is_unique else rf"b &\in \left[{lo}, {hi}\right]")
        lines.append(rf"W(\alpha) &= {latex(self.objective)}")
        if self.squared_norm:
            root = square_root(1 / self.squared_norm)
            margin = latex(root) if root else rf"\sqrt{{{latex(1 / self.squared_norm)}}}"
            lines.append(rf"1/\lVert w \rVert &= {margin}")
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    @cached_property
    def _coefficients(self) -> Exact:
        return np.array(self.alpha) * self.problem.y

    def __repr__(self) -> str:
        return f"<ExactSolution, objective {text(self.objective)}, {len(self.support)} support vectors>"

    def _headline(self) -> str:
        return "Exact solution (the KKT conditions hold with no tolerance)"

    def _rows(self) -> Rows:
        rows = [("alpha", f"{text(self.alpha)}, {'unique' if self.alpha_is_unique else 'not unique'}")]
        if self.other_alpha is not None:
            rows.append(("also optimal", text(self.other_alpha)))
        if self.problem.rounded.is_linear:
            rows.append(("w", text(self.w)))
        lo, hi = map(text, self.bias_interval)
        freedom = "unique" if self.bias_is_unique else f"not unique: any value in [{lo}, {hi}]"
        margin = "infinite (w = 0)"
        if self.squared_norm:
            root = square_root(1 / self.squared_norm)
            margin = text(root) if root else f"sqrt({text(1 / self.squared_norm)})"
        return [
            *rows,
            ("bias", f"{text(self.bias)}, {freedom}"),
            ("objective", text(self.objective)),
            ("margin", margin),
        ]


@dataclass(frozen=True, eq=False)
class ExactHullPoint(Report):
    """A point in both classes' convex hulls in feature space, which proves that no plane separates them.

    `weights` has one entry per point and sums to 1 over each class. `point` has the coordinates
    when the kernel is linear.
    """

    weights: Fractions
    positive_weights: Fractions
    negative_weights: Fractions
    point: Fractions | None
    distance: Fraction = Fraction(0)

    def _headline(self) -> str:
        return "A point in both classes' convex hulls" + (f": {text(self.point)}" if self.point else "")

    def _rows(self) -> Rows:
        return [
            ("class +1 weights", text(self.positive_weights)),
            ("class -1 weights", text(self.negative_weights)),
        ]


@dataclass(frozen=True, eq=False)
class ExactOrigin(Report):
    """Convex `weights` λ with Σλᵢyᵢφ(xᵢ) = 0, which proves that no plane through the origin separates."""

    weights: Fractions

    def _headline(self) -> str:
        return f"The convex weights {text(self.weights)} of the points y_i phi(x_i) give the origin"


@dataclass(frozen=True, eq=False)
class ExactNegativeDirection(Report):
    """A vector c with cᵀKc = `value` < 0, which no Gram matrix of a valid kernel has."""

    c: Fractions
    value: Fraction

    def _headline(self) -> str:
        return f"c^T K c = {text(self.value)} < 0 for c = {text(self.c)}"
