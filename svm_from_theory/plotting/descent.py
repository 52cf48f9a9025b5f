"""The ways that algorithms take: over the objective's contours, and as a boundary that moves."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svm_from_theory._arrays import Matrix, Vector, as_choice
from svm_from_theory.algorithms import Iterate, Run, central_path
from svm_from_theory.algorithms.barrier import first_t
from svm_from_theory.algorithms.program import QP
from svm_from_theory.algorithms.recording import optimum_of
from svm_from_theory.algorithms.running import as_program
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.plotting import canvas, views
from svm_from_theory.plotting.animations import thinned, two_panels
from svm_from_theory.plotting.convergence import as_runs
from svm_from_theory.plotting.fields import Field, joined
from svm_from_theory.plotting.film import Animation, film, wipe
from svm_from_theory.plotting.labels import BACKGROUND
from svm_from_theory.plotting.lettering import notated
from svm_from_theory.plotting.points import as_coordinates, dots, draw_signed
from svm_from_theory.plotting.styles import Look, mix
from svm_from_theory.problem.classifier import as_problem

# A path with more points than this is drawn without a dot at each.
_DOTTED = 80


@notated
def plot_descent(
    runs: Run | Iterable[Run], ax: Axes | None = None, *, side: str = "auto", limits: Any = None
) -> Axes:
    """Draw the paths of runs over the contours of their objective.

    The "primal" `side` is the plane of w, with the best bias at each point, and needs two features. The
    "dual" is the plane of α₁ and α₂, and needs two points without a free bias or three with one.
    """
    runs, look = as_runs(runs), Look.current()
    program = QP(runs[0].problem)
    if as_choice(side, "side", ("auto", "primal", "dual")) == "auto":
        side = "dual" if _has_dual_plane(program) else "primal"
    if not (_has_dual_plane(program) if side == "dual" else _has_primal_plane(program)):
        raise InvalidInputError(
            "A path needs a plane to be drawn in. The primal has one with a linear kernel, two features, a "
            "finite C and a bias that is not penalised. The dual has one with two points and no free bias, "
            "or three points and a free one. Otherwise use plot_gaps."
        )

    def place(iterate: Iterate) -> Any:
        return iterate.alpha[:2] if side == "dual" else iterate.w

    paths = [
        np.reshape([place(each) for each in filter(None, [r.start, *r.iterates])], (-1, 2)) for r in runs
    ]
    best = optimum_of(program)
    # A run that blows up leaves the picture after its first steps.
    seen = [path[: 3 if run.outcome == "diverged" else None] for run, path in zip(runs, paths, strict=True)]
    shown, ax = np.vstack([*seen, place(best)]), canvas.axes_or_new(ax)
    if side == "dual":
        _dual_plane(ax, program, best, shown, limits)
    else:
        _primal_plane(ax, program, best, canvas.limits_around(shown, limits))
    entries = []
    for index, (run, path) in enumerate(zip(runs, paths, strict=True)):
        marker: dict[str, Any] = {"marker": "o" * (len(path) <= _DOTTED), "markersize": 0.45 * look.marker}
        line = canvas.line(ax, path, f"runs.{index}", weight=0.6, **marker, **look.curve(index))
        entries.append((line, canvas.plain(run.name)))
    star = _star(ax, place(best))
    if len(runs) > 1:
        canvas.key(ax, [*entries, (star, "optimum")], fontsize="small")
    return ax


def _has_dual_plane(program: QP) -> bool:
    return program.n - len(program.A) == 2 and len(program.A) <= 1


def _has_primal_plane(program: QP) -> bool:
    problem = program.problem
    return problem.is_linear and problem.X.shape[1] == 2 and not program.is_hard and not program.dual.constant


def _star(ax: Axes, at: Any) -> Any:
    return dots(ax, at, "optimum", 1.7, marker="*", color=Look.current().ink, zorder=7)


def _contours(ax: Axes, field: Field, optimum: float) -> None:
    """Levels whose heights grow as squares, so that those of a bowl are evenly spaced."""
    lowest = field.values.min()
    step = np.sqrt(np.ptp(field.values)) / 11 or 1.0
    first = np.sqrt(max(optimum - lowest, 0)) % step
    levels = joined(field.level(lowest + (first + k * step) ** 2) for k in range(12))
    canvas.line(ax, levels, "contours", weight=0.35, color=Look.current().faint, zorder=1, label=BACKGROUND)


def _primal_plane(ax: Axes, program: QP, best: Iterate, box: Matrix) -> None:
    def value(w: Vector) -> float:
        a, _ = program.reply(scores := program.Z @ w)
        return float(w @ w / 2 - a @ (program.p + scores + program.ridge * a / 2))

    canvas.frame(ax, box, ["$w_1$", "$w_2$"])
    _contours(ax, Field.of(lambda W: [value(w) for w in W], box, 48), best.dual)


def _dual_plane(ax: Axes, program: QP, best: Iterate, shown: Matrix, limits: Any) -> None:
    look, U = Look.current(), program.U

    def whole(plane: Matrix) -> Matrix:
        """The equality gives the third multiplier."""
        third = [
            (total - plane @ row[:2]) / row[2] for row, total in zip(program.A, program.totals, strict=True)
        ]
        return np.column_stack([plane, *third])

    def value(plane: Matrix) -> Vector:
        a = whole(plane)
        return np.sum((a @ program.dual.hessian() / 2 + program.p) * a, axis=1)

    box = canvas.limits_around(np.vstack([shown, (0, 0), np.where(np.isfinite(U), U, 0)[:2]]), limits)
    canvas.frame(ax, box, [r"$\alpha_1$", r"$\alpha_2$"])
    _contours(ax, Field.of(value, box, 80), -best.dual)
    room = Field.of(lambda plane: np.minimum(a := whole(plane), U - a).min(axis=1), box, 300)
    room.fill(ax, 0, np.inf, look.tint(0), "box")
    canvas.line(ax, room.level(0), "box.edge", weight=0.5, color=look.muted, zorder=1.5)


@notated
def plot_central_path(problem: Any, ax: Axes | None = None, *, view: str = "auto", t: Any = None) -> Axes:
    """Draw the barrier's central path, and mark the values `t` on it.

    The "dual" `view` is the plane of `plot_descent`, for two or three points. "multipliers" is each αᵢ
    against t, for any problem. "boundary" is the classifier at each t, for points with two features.
    """
    program, look = as_program(problem), Look.current()
    if as_choice(view, "view", ("auto", "dual", "multipliers", "boundary")) == "auto":
        view = "dual" if _has_dual_plane(program) else "multipliers"
    if view == "dual" and not _has_dual_plane(program):
        raise InvalidInputError(
            "The dual is a plane only with two points and no free bias, or three and a free one. "
            'Use view="multipliers".'
        )
    X = as_coordinates(as_problem(problem).X, 2) if view == "boundary" else None
    usual = 10.0 ** (np.round(np.log10(first_t(program, None))) + np.arange(4))
    marked = sorted(central_path(problem, usual if t is None else t), key=lambda each: each.details["t"])
    times, ax = [each.details["t"] for each in marked], canvas.axes_or_new(ax)
    texts = [f"$t = {canvas.number(value)}$" for value in times]
    if X is not None:
        box, entries = canvas.limits_around(X), []
        canvas.frame(ax, box)
        for k, (point, text) in enumerate(zip(marked, texts, strict=True)):
            manner = {
                **look.curve(len(marked) - 1 - k),
                "color": mix(look.muted, look.ink, (k + 1) / len(marked)),
            }
            level = _field(problem, point, box).level(0)
            entries.append(
                (canvas.line(ax, level, f"central.{k}", weight=0.4 + 0.7 * k / len(marked), **manner), text)
            )
        draw_signed(ax, X, problem.y)
        canvas.key(ax, entries, fontsize="small", handlelength=2.4)
        return ax
    spread = np.geomspace(times[0] / 30, times[-1] * 30, 70)
    alphas = np.array([each.alpha for each in central_path(problem, spread)])
    if view == "multipliers":
        ax.set(xscale="log", xlabel="$t$", ylabel=r"$\alpha_i$")
        for i, (values, sign) in enumerate(zip(alphas.T, program.dual.signs, strict=True)):
            canvas.line(
                ax, np.column_stack([spread, values]), f"central.{i}", weight=0.6, **look.curve(int(sign < 0))
            )
        return ax
    best = optimum_of(program)
    _dual_plane(ax, program, best, np.vstack([alphas[:, :2], best.alpha[:2]]), None)
    canvas.line(ax, np.vstack([alphas[:, :2], best.alpha[:2]]), "central", color=look.accent)
    dots(ax, [each.alpha[:2] for each in marked], "central.marks", 0.9, color=look.accent)
    for point, text in zip(marked, texts, strict=True):
        canvas.name(ax, text, point.alpha[:2], "central.marks", color=look.accent, fontsize="small")
    _star(ax, best.alpha[:2])
    return ax


def _field(problem: Any, iterate: Iterate, box: Matrix) -> Field:
    """The iterate's f on the plane."""
    if (w := iterate.w) is not None:
        return Field.of(lambda Z: Z @ w + iterate.bias, box, 2)
    return Field.of(
        lambda Z: problem.kernel.weighted_sum(Z, problem.X, iterate.coefficients) + iterate.bias, box, 100
    )


def animate_run(run: Run, *, frames: int = 24) -> Animation:
    """Any run on two classes in the plane: the boundary with its margins, and the bracket closing."""
    [run], look = as_runs([run]), Look.current()
    problem, iterates = run.problem, run.iterates
    if problem.task != "classification" or problem.name == "nu" or not iterates:
        raise InvalidInputError("This needs a run of at least one step on a Problem or a TwoNormProblem.")
    X = as_coordinates(problem.X, 2)
    (figure, left, right), box = two_panels(X), canvas.limits_around(X)
    sides = {"primal": run.values("primal"), "dual": run.values("dual")}
    # The first values can be far out. Keep the end of the run in view.
    both, reach = np.concatenate(list(sides.values())), 5 * abs(run.bracket[0]) or 1.0
    span = np.clip([min(both.min(), 0), 1.1 * both[np.isfinite(both)].max()], -reach, reach)
    right.set(
        xlim=(0, 1.05 * len(iterates)),
        ylim=(span[0], span[1] + reach / 50),
        xlabel="step",
        ylabel="objective",
    )
    right.xaxis.get_major_locator().set_params(integer=True, nbins=4)

    def draw(count: int) -> None:
        now = iterates[count - 1]
        wipe(left, right)
        canvas.frame(left, box)
        views.draw_levels(left, _field(problem, now, box))
        draw_signed(left, X, problem.y)
        t = now.details.get("t")
        left.set_title(f"step {count}" if t is None else f"$t = {canvas.number(t, 2)}$")
        entries: Sequence[Any] = [
            (
                canvas.line(
                    right, np.column_stack([np.arange(count) + 1, values[:count]]), side, **look.curve(k + 2)
                ),
                side,
            )
            for k, (side, values) in enumerate(sides.items())
        ]
        canvas.key(right, entries, loc="upper right", fontsize="small", frameon=False)
        right.set_title(f"gap ${canvas.number(now.gap, 2)}$")

    caption = f"The boundary and the bracket of {run.name}, step by step."
    return film(figure, draw, thinned(len(iterates), frames), 0.35, caption)
