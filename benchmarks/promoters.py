"""Leave-one-out error of spectrum-kernel SVMs on the E. coli promoters, beside the support-vector bound.

    python benchmarks/promoters.py promoters.csv

The file has the header `sequence,class`. scikit-learn's SVC runs on the same Gram matrices as a check.
"""

import sys

from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

import svm_from_theory as svm
from svm_from_theory.bounds import leave_one_out
from svm_from_theory.io import read_data
from svm_from_theory.kernels import Normalised, Precomputed, Spectrum

C = 10


def main(path):
    data = read_data(path, text=True)
    N = len(data.y)
    print("| p | leave-one-out errors | scikit-learn's | support vectors (the bound) |\n|---|---|---|---|")
    for p in range(1, 9):
        K = Normalised(Spectrum(p))(data.X)
        problem = svm.Problem(range(N), data.y, Precomputed(K), C)
        errors = leave_one_out(problem).errors
        peer = cross_val_predict(SVC(kernel="precomputed", C=C, tol=1e-8), K, data.y, cv=LeaveOneOut())
        support = len(svm.solve(problem).support)
        cells = p, f"{errors} ({errors / N:.1%})", (peer != data.y).sum(), f"{support} ({support / N:.1%})"
        print("", *cells, "", sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))
