"""A solver that leaves its steps to a library: compare the program that it hands over with the dual."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import Any

import numpy as np

from svm_from_theory._arrays import Matrix, Vector
from svm_from_theory.crosscheck.solvers.calling import Solver
from svm_from_theory.crosscheck.solvers.forms import numbers
from svm_from_theory.crosscheck.solvers.recording import WATCH_SECONDS, Change
from svm_from_theory.crosscheck.solvers.running import OutOfTime, contained, place, tracing
from svm_from_theory.crosscheck.solvers.source import is_own
from svm_from_theory.crosscheck.solvers.steps.fault import Fault
from svm_from_theory.crosscheck.solvers.watching_alpha import WrongStep
from svm_from_theory.problem import Problem

_MOST_POINTS = 40
_CAUSE = "The library must minimise (1/2) alpha^T Q alpha - sum(alpha), with Q[i, j] = y[i] y[j] K[i, j]."


@dataclass(frozen=True, eq=False)
class LibraryCall:
    """The objective ½αᵀPα + qᵀα that a `library` function got at this `call`, and the α that it gave back."""

    problem: Problem
    library: str
    call: Change
    P: Matrix
    q: Vector
    answer: Vector | None

    @property
    def where(self) -> str:
        return f"{self.library} ({place(self.call.file, self.call.line)})"

    @cached_property
    def _slip(self) -> tuple[str, str] | None:
        """The name of what is wrong with the objective, if it has one, and the words."""
        problem, scale = self.problem, -float(self.q.mean())
        if scale <= 0 or np.ptp(self.q) > 1e-6 * scale:
            is_plus = scale < 0 and np.ptp(self.q) <= -1e-6 * scale
            return (
                "linear_term_sign" * bool(is_plus),
                f"the linear term is {self.q[0]:.4g} alpha[0] + ..., not -sum(alpha)",
            )
        P, Q, K = (self.P + self.P.T) / (2 * scale), problem.dual_data.hessian(), problem.gram

        def is_near(other: Matrix) -> bool:  # A small ridge is there to make it definite.
            return bool(np.abs(P - other).max() <= 1e-3 * np.abs(other).max())

        slips = (
            ("missing_half", 2 * Q, "2Q"),
            ("primal_without_half", Q / 2, "Q/2"),
            ("labels_missing_from_q", K, "K"),
            ("inner_for_outer", len(K) * K, "(y.y) K"),
            ("inner_for_outer", len(K) * K.sum() * np.eye(len(K)), "(y.y) sum(K) I, from two inner products"),
            ("", -Q, "-Q"),
        )
        i, j = np.unravel_index(np.argmax(np.abs(P - Q)), P.shape)
        entry = "", f"the Hessian's entry ({i}, {j}) is {P[i, j]:.6g}, where Q has {Q[i, j]:.6g}"
        named = ((name, f"the Hessian is {words}, not Q") for name, other, words in slips if is_near(other))
        return None if is_near(Q) else next(named, entry)

    @property
    def wrong_step(self) -> WrongStep | None:
        if self._slip is None:
            return None
        reason = f"in the objective that {self.library} gets, {self._slip[1]}."
        return WrongStep(
            Fault(0, "objective", reason, _CAUSE, name=self._slip[0]), self.call, self.problem, "dual"
        )

    def stops_short(self, parts: Mapping[str, Any]) -> bool:
        """Whether the objective is right, and the solver kept the feasible α that the library gave."""
        alpha, problem = self.answer, self.problem
        if self._slip or alpha is None or not np.allclose(parts.get("alpha", np.nan), alpha, 0, 1e-9):
            return False
        return bool(np.abs(problem.dual_data.project(alpha) - alpha).max() <= 1e-6 * alpha.max())


def stated(solver: Solver, problem: Problem) -> LibraryCall | None:
    """The first program in one variable for each point that it gives cvxopt, qpsolvers or SciPy."""
    n, found = len(problem), list[Any]()

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        name, caller = frame.f_code.co_name, frame.f_back
        if found or name not in ("qp", "solve_qp", "minimize") or is_own(frame.f_code.co_filename):
            return None
        while caller is not None and not is_own(caller.f_code.co_filename):
            caller = caller.f_back
        given = dict(frame.f_locals)
        if caller is None or np.size(given.get("x0", given.get("q", ()))) != n:
            return None
        call = Change(None, caller.f_code.co_filename, caller.f_lineno)
        found.extend([name, call, *(_measured(given, n) if name == "minimize" else _matrices(given))])
        return on_return

    def on_return(frame: FrameType, event: str, result: Any) -> Any:
        if event == "return":
            found.append(numbers(result.get("x") if isinstance(result, Mapping) else result))
            raise OutOfTime
        return on_return

    if n <= _MOST_POINTS:
        with (
            contextlib.suppress(Exception, SystemExit, OutOfTime),
            contained(WATCH_SECONDS),
            tracing(on_call),
        ):
            solver(problem)
    if len(found) < 4 or found[2] is None or np.shape(found[2]) != (n, n):
        return None
    library, call, P, q, *answer = found
    return LibraryCall(problem, library, call, P, q, np.ravel(answer[0]) if np.size(answer) == n else None)


def _matrices(given: Mapping[str, Any]) -> tuple[Any, Any]:
    return numbers(np.array(given["P"])), np.ravel(given["q"])


def _measured(given: Mapping[str, Any], n: int) -> tuple[Any, Any]:
    """A quadratic's matrices, from its values at 0 and at sums of two unit vectors."""
    extra = given["args"] if isinstance(given["args"], tuple) else (given["args"],)

    def value(alpha: Vector) -> float:
        said = given["fun"](alpha, *extra)
        return float(np.ravel(said[0] if isinstance(said, tuple) else said)[0])

    units, zero = np.eye(n), value(np.zeros(n))
    ones, P = np.array([value(unit) for unit in units]) - zero, np.zeros((n, n))
    for i, j in zip(*np.triu_indices(n), strict=True):
        P[i, j] = P[j, i] = value(units[i] + units[j]) - ones[i] - ones[j] - zero
    q, alpha = ones - np.diag(P) / 2, np.linspace(0.1, 0.7, n)
    is_quadratic = np.isclose(value(alpha), alpha @ P @ alpha / 2 + q @ alpha + zero, rtol=1e-6)
    return (P, q) if is_quadratic else (None, None)
