"""The Mercer check on many random valid kernels. It must refute none. Run from the repository's root:

python -m benchmarks.mercer_sweep
"""

import sys
from collections import Counter

from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels import check_mercer
from tests.kernels.expressions import random_case


def verdict(kernel, X):
    try:
        return check_mercer(kernel, X).verdict
    except InvalidInputError:
        return "overflow or zero length"


if __name__ == "__main__":
    valid, negated = Counter(), Counter()
    for kernel, X in map(random_case, range(20_000)):
        valid[verdict(kernel, X)] += 1
        negated[verdict(-kernel, X)] += 1
    print("k: ", dict(valid))
    print("-k:", dict(negated))
    sys.exit(valid["refuted"] > 0)
