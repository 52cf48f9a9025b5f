"""The linear kernel beside LIBLINEAR and ReHLine in the same run, at C = 1 and tol = 1e-3.

    python -m benchmarks.linear DATA [--only speed growth] [--workloads polarity spam] [--threads 1] [--cpu]

Our time runs from the raw points to a verified solution, with a free bias. Both peers penalise the bias,
and neither verifies. ReHLine is included if it is installed.
"""

import importlib.util
import time
import tracemalloc
from functools import partial

import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import svm_from_theory as svm
from benchmarks import workloads
from benchmarks.workloads import TOL, print_table
from svm_from_theory.io import read_data

C, MAX_ITER = 1.0, 10**6
WORKLOADS = ("polarity", "spam", "letter", "shuttle", "USPS")
BACKENDS = ({"numba": True} if importlib.util.find_spec("numba") else {}) | {"numpy": False}


def sentences(folder):
    data = read_data(folder / "polarity.csv.gz", text=True)
    return data.X, data.y


def tf_idf(texts):
    """The points as a user has them: the vectoriser leaves each row's columns unsorted."""
    return TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts)


def load(name: str, folder):
    if name == "polarity":
        texts, y = sentences(folder)
        return tf_idf(texts), y
    if name == "USPS":
        X, digits = workloads.digits(folder)
        return X, np.where(digits % 2, -1, 1)
    workload = getattr(workloads, name)(folder)
    return workload.X, workload.y


def ours(X, y, numba: bool):
    """w, b and the iterations, as from each peer."""
    workloads.use_numba(numba)
    solution = svm.solve(svm.Problem(X, y, C=C), tol=TOL, progress=False)
    return solution.w, solution.bias, solution.iterations


def liblinear(X, y):
    model = LinearSVC(C=C, loss="hinge", tol=TOL, max_iter=MAX_ITER, random_state=0).fit(X, y)
    return model.coef_[0], model.intercept_[0], model.n_iter_


def rehline(X, y):
    from rehline import plqERM_Ridge

    model = plqERM_Ridge(loss={"name": "svm"}, C=C, tol=TOL, max_iter=MAX_ITER)
    ones = np.ones((len(y), 1))
    model.fit(np.hstack([X, ones]) if isinstance(X, np.ndarray) else scipy.sparse.hstack([X, ones], "csr"), y)
    return model.coef_[:-1], model.coef_[-1], None


def race(runners: dict, args) -> tuple[dict, dict]:
    """Each runner's median seconds and last result. They take turns, and each stops after its budget."""
    clock = time.process_time if args.cpu else time.perf_counter
    seconds, results = {name: [] for name in runners}, {}
    for _ in range(args.repeats):
        for name, (run, threads) in runners.items():
            if sum(seconds[name]) < args.budget:
                time.sleep(0.15 * (max(args.threads) > 1))  # The last runner's idle threads stop spinning.
                with threadpool_limits(threads):
                    start = clock()
                    results[name] = run()
                    seconds[name].append(clock() - start)
    return {name: float(np.median(times)) for name, times in seconds.items()}, results


def primal(X, y, w, bias, _) -> float:
    return w @ w / 2 + C * np.maximum(0, 1 - y * (X @ w + bias)).sum()


def speed(args) -> None:
    rows, dense = [], []
    names = [f"{backend}, {n} thread{'s' * (n > 1)}" for backend in BACKENDS for n in args.threads]
    has_rehline = importlib.util.find_spec("rehline") is not None
    for name in args.workloads:
        X, y = load(name, args.data)
        is_dense = isinstance(X, np.ndarray)
        settings = [(partial(ours, X, y, numba), n) for numba in BACKENDS.values() for n in args.threads]
        settings[0][0]()  # Imports and compilation are measured by footprint.py.
        runners = {"LinearSVC": (partial(liblinear, X, y), 1), **dict(zip(names, settings, strict=True))}
        if has_rehline:
            runners["ReHLine"] = partial(rehline, X, y), 1
        seconds, results = race(runners, args)
        gains = [seconds["LinearSVC"] / seconds.get(who, np.nan) for who in ["ReHLine", *names]]
        lower = 1 - primal(X, y, *results[names[0]]) / primal(X, y, *results["LinearSVC"])
        shape = f"{name}, {X.shape[0]:,} x {X.shape[1]:,}"
        rows.append([shape, f"{seconds['LinearSVC']:.3f} s", *map(multiple, gains), f"{lower:.0e}"])
        dense += [gains] * is_dense
    if len(dense) > 1:
        rows.append(["dense, geometric mean", "", *map(multiple, np.exp(np.log(dense).mean(axis=0))), ""])
    print_table(["workload", "LinearSVC", "ReHLine", *names, "our objective is lower by"], rows)


def multiple(gain: float) -> str:
    return f"{gain:.2g}" if gain < 10 else f"{gain:.0f}" if gain >= 10 else ""


def enlarged(args):
    """Polarity, and two larger sets made from it.

    Copies with vocabularies of their own are as hard as the original, so they show the cost of a non-zero.
    Copies with a third of their words replaced at random are nearly dependent, and need far more passes.
    """
    (texts, y), random = sentences(args.data), np.random.default_rng(0)
    X, labels, copies = tf_idf(texts), np.tile(y, args.copies), args.copies
    yield "polarity", X, y
    yield f"{copies} vocabularies", scipy.sparse.block_diag([X] * copies, "csr"), labels
    if not args.no_rewordings:
        words = np.array(" ".join(texts).split(), dtype=object)
        ends, corpus = np.cumsum([len(text.split()) for text in texts])[:-1], list(texts)
        for _ in range(copies - 1):
            mixed = np.where(random.random(len(words)) < 1 / 3, random.permutation(words), words)
            corpus += map(" ".join, np.split(mixed, ends))
        yield f"{copies} rewordings", tf_idf(corpus), labels


def growth(args) -> None:
    rows = []
    for kind, X, labels in enlarged(args):
        runners = {name: (partial(ours, X, labels, numba), 1) for name, numba in BACKENDS.items()}
        if "rewordings" in kind and "numba" in runners:  # numpy alone would take minutes.
            runners.pop("numpy", None)
        first = next(iter(runners.values()))[0]
        passes = first()[2]
        tracemalloc.start()
        first()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        seconds, results = race({"LinearSVC": (partial(liblinear, X, labels), 1), **runners}, args)
        times = [f"{seconds[name]:.3f} s" if name in seconds else "" for name in ("LinearSVC", *BACKENDS)]
        size = f"{kind}, {X.shape[0]:,} x {X.shape[1]:,}", f"{X.nnz:,}"
        rows.append([*size, *times, results["LinearSVC"][2], passes, f"{peak / 1e6:.0f} MB"])
    print_table(
        [
            "points",
            "non-zeros",
            "LinearSVC",
            *BACKENDS,
            "LinearSVC's passes",
            "our passes",
            "our peak memory",
        ],
        rows,
    )


if __name__ == "__main__":
    parts = {"speed": speed, "growth": growth}
    parser = workloads.arguments(__doc__, list(parts))
    parser.add_argument("--workloads", choices=WORKLOADS, nargs="+", default=WORKLOADS)
    parser.add_argument("--threads", type=int, nargs="+", default=[2, 1])
    parser.add_argument("--backends", choices=BACKENDS, nargs="+", default=list(BACKENDS))
    parser.add_argument("--copies", type=int, default=10, help="the multiple of polarity's size")
    parser.add_argument("--no-rewordings", action="store_true", help="leave out the slowest row of growth")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument(
        "--budget", type=float, default=2, help="seconds after which a runner repeats no more"
    )
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, for a machine that is busy")
    args = parser.parse_args()
    BACKENDS = {name: BACKENDS[name] for name in args.backends}
    print("A number without a unit is a speed, as a multiple of LinearSVC's.\n")
    for name in args.only:
        parts[name](args)
