"""Saving the SVM's relatives. The names and fields below are part of the file format."""

from svm_from_theory import machines
from svm_from_theory.io.registry import register_problem, register_solution

register_problem("two-norm", machines.TwoNormProblem, fields=("X", "y", "kernel", "C"))
register_problem("regression", machines.RegressionProblem, fields=("X", "y", "kernel", "C", "epsilon"))
register_problem("nu", machines.NuProblem, fields=("X", "y", "kernel", "nu", "weights"))
register_problem("one-class", machines.OneClassProblem, fields=("X", "kernel", "nu", "weights"))
register_problem("lp", machines.LPProblem, fields=("X", "y", "kernel", "C"))

register_solution(machines.TwoNormSolution, task="classification")
register_solution(machines.RegressionSolution, task="regression")
register_solution(machines.NuSolution, task="classification")
register_solution(machines.OneClassSolution, task="novelty")
register_solution(machines.LPSolution, task="classification")
