"""The path as data: its breakpoints, their events, and the solution at any C."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from svm_from_theory._arrays import EPS, Matrix, Vector, as_number, read_only
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError, NotConvergedError, NotSeparableError
from svm_from_theory.kkt.judge import judge
from svm_from_theory.margins.separability import separability
from svm_from_theory.problem import Problem
from svm_from_theory.problem.base import on_same_points
from svm_from_theory.solution import Solution
from svm_from_theory.solution.base import recorded
from svm_from_theory.solvers.path.tracing import Segment
from svm_from_theory.solvers.polish import polish

_PLACES = ("beyond_margin", "on_margin", "inside_margin")
# Events whose values of C differ by less than this share are one tie that rounding has split.
_SAME_C = 1e-10
_SHOWN = 12


@dataclass(frozen=True)
class Event:
    """One point's change at a breakpoint, read from its multiplier.

    `before` and `after` are "beyond_margin" (α = 0), "on_margin" (0 < α < C) or "inside_margin" (α = C).
    """

    point: int
    before: str
    after: str

    def __str__(self) -> str:
        if self.after == "on_margin":
            return f"point {self.point} enters the margin from {self.before.removesuffix('_margin')}"
        return f"point {self.point} leaves the margin to go {self.after.removesuffix('_margin')}"


@dataclass(frozen=True)
class Breakpoint:
    """A value of C at which α changes direction, with every event that happens there."""

    C: float
    events: tuple[Event, ...]

    def __str__(self) -> str:
        return f"C = {self.C:.6g}: {'; '.join(map(str, self.events))}"


@dataclass(frozen=True, eq=False, repr=False)
class SolutionPath(Report):
    """The optimum for every C in (0, `C_max`]. `solve_path` builds it.

    α is linear in C between `breakpoints`. `ending` says why the path ends: "hard_margin" (α no longer
    changes), "not_separable" (w no longer changes, but α grows with C), "C_max" (as asked), or
    "rounding" (float64 can prove nothing at a larger C). With the first two, `C_max` is ∞.
    """

    problem: Problem
    C_max: float
    ending: str
    _segments: tuple[Segment, ...]

    @cached_property
    def breakpoints(self) -> tuple[Breakpoint, ...]:
        """In order of rising C."""
        lasting = [s for s in self._segments if s.end - s.start > _SAME_C * s.start]
        places = [(s.start, self._places(s)) for s in lasting]
        found = []
        for (_, before), (C, after) in pairwise(places):
            changed = np.flatnonzero(before != after).tolist()
            if changed:
                found.append(
                    Breakpoint(C, tuple(Event(i, _PLACES[before[i]], _PLACES[after[i]]) for i in changed))
                )
        return tuple(found)

    @property
    def C(self) -> Vector:
        """The breakpoints' values of C."""
        return np.array([point.C for point in self.breakpoints])

    @cached_property
    def alpha(self) -> Matrix:
        """α at each breakpoint, one row each."""
        rows = [self._alpha(self._segment(C), C) for C in self.C]
        return read_only(np.reshape(rows, (-1, len(self.problem))))

    def at(self, C: float) -> Solution:
        """The certified solution at this C, read off the path. C = ∞ is the hard margin."""
        C = math.inf if isinstance(C, float) and math.inf == C else as_number(C, "C", above=0)
        if self.C_max < C:
            remedy = "Pass a larger C_max" if self.ending == "C_max" else "Rounding stops it there. Try solve"
            raise InvalidInputError(f"The path reaches C = {self.C_max:.6g}, not {C:.6g}. {remedy}.")
        if math.isinf(C) and self.ending == "not_separable":
            raise NotSeparableError(
                "The classes are not separable with this kernel, so the path has no end at C = inf. "
                "Use a finite C.",
                separability(self.problem.X, self.problem.y, self.problem.kernel).witness,
            )
        solution = self._certified(self._segment(C), C)
        if solution is None:
            raise NotConvergedError(
                f"At C = {C:.6g}, rounding is too large to prove the path's answer. "
                "Use a smaller C, or try solve."
            )
        return solution

    @cached_property
    def _weights(self) -> Vector:
        """Point i's bound is C·cᵢ."""
        return np.ones(len(self.problem)) if np.ndim(self.problem.C) == 0 else self.problem.upper

    def _segment(self, C: float) -> Segment:
        return self._segments[bisect_right(self._segments, C, key=lambda segment: segment.start) - 1]

    def _places(self, segment: Segment) -> Any:
        """Each point's index into _PLACES within the segment."""
        at_zero = (segment.alpha == 0) & (segment.direction == 0)
        at_C = (segment.alpha == segment.start * self._weights) & (segment.direction == self._weights)
        return 1 - at_zero + at_C

    def _alpha(self, segment: Segment, C: float) -> Vector:
        if not segment.direction.any():
            return segment.alpha
        upper, change = C * self._weights, (C - segment.start) * segment.direction
        alpha, rounding = segment.alpha + change, 4 * EPS * (segment.alpha + np.abs(change))
        return np.where(alpha >= upper - rounding, upper, np.where(alpha <= rounding, 0, alpha))

    def _certified(self, segment: Segment, C: float) -> Solution | None:
        prices = read_only(C * self._weights) if np.ndim(self.problem.C) else float(C)
        solution = Solution(
            on_same_points(self.problem, Problem, C=prices), self._alpha(segment, C), method="path"
        )
        # Large multipliers cancel in w. Solving the same active set afresh restores the digits.
        if judge(solution, None) or judge(solution := polish(solution), None):
            return recorded(solution, status="optimal")
        return None

    def _headline(self) -> str:
        ending = {
            "hard_margin": "after the last, the solution is the hard margin's",
            "not_separable": "after the last, w stays the same (no hard margin exists)",
            "C_max": f"traced up to C = {self.C_max:.6g}",
            "rounding": f"rounding allows no proof past C = {self.C_max:.6g}",
        }[self.ending]
        count = len(self.breakpoints)
        return f"Path in C with {count} breakpoint{'s' * (count != 1)}; {ending}"

    def _rows(self) -> Rows:
        rows = [(f"C = {point.C:.6g}", _summary(point.events)) for point in self.breakpoints]
        if len(rows) > _SHOWN:
            rows[_SHOWN // 2 : -_SHOWN // 2] = [("...", f"{len(rows) - _SHOWN} more")]
        return rows


def _summary(events: tuple[Event, ...]) -> str:
    return "; ".join(map(str, events[:2])) + (f"; and {len(events) - 2} more" if len(events) > 2 else "")
