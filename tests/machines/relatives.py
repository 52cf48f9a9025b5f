"""Each of the SVM's relatives, built on the same two-class data."""

import numpy as np

from svm_from_theory import machines


def targets(problem):
    return problem.y + np.sin(np.arange(len(problem))) / 2


def feasible_nu(problem):
    return 1.5 * min(np.mean(problem.y > 0), np.mean(problem.y < 0))


BUILD = {
    "two_norm": lambda p: machines.TwoNormProblem(p.X, p.y, p.kernel, p.C),
    "regression": lambda p: machines.RegressionProblem(p.X, targets(p), p.kernel, p.C, 0.25),
    "nu": lambda p: machines.NuProblem(p.X, p.y, p.kernel, feasible_nu(p)),
    # Shifted, since a linear machine cannot part points from an origin that they surround.
    "one_class": lambda p: machines.OneClassProblem(p.X + 3 * p.is_linear, p.kernel, 0.31),
    "lp": lambda p: machines.LPProblem(p.X, p.y, p.kernel, p.C),
}
QUADRATIC = [name for name in BUILD if name != "lp"]
