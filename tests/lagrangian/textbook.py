"""Small programs whose answers can be found by hand."""

from svm_from_theory.lagrangian import Affine, Program, Quadratic

# Minimum -2 at (-1, -1) with multiplier 1/2.
DISC = Program(lambda x: x[0] + x[1], variables=2, inequalities={"disc": lambda x: 2 - x @ x})
# The same minimum with multiplier -1/2, and a maximum at (1, 1).
CIRCLE = Program(lambda x: x[0] + x[1], variables=2, equalities=[lambda x: x @ x - 2])
# Minimum 1 at x = 1 with multiplier 2, and q = lambda - lambda^2 / 4.
PARABOLA = Program(Quadratic([[2]]), variables=1, inequalities=[Affine([1], -1)])
# The feasible set ends in a cusp at the minimum (1, 0), where no multipliers exist.
CUSP = Program(lambda x: -x[0], variables=2, inequalities=[lambda x: (1 - x[0]) ** 3 - x[1], lambda x: x[1]])
# Two discs that share only the origin. They are tilted, so that no gradient has an exact zero.
TOUCHING = Program(
    lambda x: x[0] - 0.3 * x[1],
    variables=2,
    inequalities=[
        lambda x: 1 - (x[0] - 0.6) ** 2 - (x[1] - 0.8) ** 2,
        lambda x: 1 - (x[0] + 0.6) ** 2 - (x[1] + 0.8) ** 2,
    ],
)
# Minimum -19/16 at x = -1/2. With multiplier 1, L = x^4 - 3x^2 - 1/2, so the dual optimum is -11/4.
TWO_WELLS = Program(
    lambda x: x[0] ** 4 - 3 * x[0] ** 2 + x[0], variables=1, inequalities=[lambda x: x[0] + 0.5]
)
