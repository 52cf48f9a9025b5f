"""Find the maximum-margin line of five points, with its multipliers."""

from random import Random

from svm_from_theory.exercises import Exercise, Part, Value, worked
from svm_from_theory.exercises.library._search import hard_problem
from svm_from_theory.exercises.optimum import Optimum
from svm_from_theory.exercises.writing import named_points, root_tex, root_text, tex
from svm_from_theory.solvers.exact import ExactSolution


def draw(rng: Random) -> Exercise:
    problem, solution = hard_problem(rng)
    support, squared = solution.support, solution.squared_norm
    margin = Value(
        root_text(1 / squared),
        slips={
            "the width was given, which is twice the margin": root_text(4 / squared),
            "the norm of w was given in place of its reciprocal": root_text(squared),
        },
    )
    algebra = (
        [_two_points(solution)]
        if len(support) == 2
        else [worked.plane_through(solution, support), worked.multipliers_from_w(solution)]
    )
    return Exercise(
        "A hard margin by hand",
        [
            f"The hard-margin machine {worked.PLANE} {worked.HARD_PRIMAL} at these points.",
            worked.data(solution),
            *worked.picture(solution, answer=False),
        ],
        [
            Part("w", "Find $w$.", Optimum(problem, "w")),
            Part("b", "Find $b$.", Optimum(problem, "bias")),
            Part(
                "alpha",
                r"Give optimal multipliers $\alpha$, one for each point.",
                Optimum(problem, "alpha"),
                marks=2,
            ),
            Part("margin", "How far is the line $f(x) = 0$ from the nearest point?", margin),
        ],
        hints=[
            "Draw each class's convex hull. The best line bisects the shortest segment between them.",
            r"A support vector has $w \cdot x_i + b = y_i$, and every other point has $\alpha_i = 0$.",
            r"The multipliers follow from $w = \sum_i \alpha_i y_i x_i$ and $\sum_i \alpha_i y_i = 0$.",
        ],
        steps=[
            f"The shortest segment between the two convex hulls is fixed by {named_points(support)}. Try "
            r"these as the support vectors, with $\alpha_i = 0$ for the rest.",
            *algebra,
            *worked.proof(solution),
            rf"The margin is $1 / \|w\| = {root_tex(1 / squared)}$.",
            *worked.picture(solution, answer=True),
        ],
    )


def _two_points(solution: ExactSolution) -> str:
    X, (negative, positive) = solution.problem.X, sorted(solution.support, key=solution.problem.y.__getitem__)
    d = X[positive] - X[negative]
    return (
        r"Since $\sum_i \alpha_i y_i = 0$, both have the same multiplier $a$, and $w = a d$ with "
        f"$d = x_{positive + 1} - x_{negative + 1} = {tex(d)}$. From one margin plane to the other $f$ "
        rf"rises by $2$, so $w \cdot d = {tex(d @ d)} a = 2$. Hence $a = {tex(solution.alpha[positive])}$, "
        rf"$w = {tex(solution.w)}$ and $b = 1 - w \cdot x_{positive + 1} = {tex(solution.bias)}$."
    )
