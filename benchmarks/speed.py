"""Training, prediction, model search and growth with N, beside the peers in the same run.

    python -m benchmarks.speed DATA [--only training prediction search growth] [--repeats 5]

oneDAL is included if scikit-learn-intelex is installed, and the compiled loops if numba is.
"""

import importlib.util
import time
from dataclasses import replace
from functools import partial

import numpy as np
from joblib import cpu_count
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import svm_from_theory as svm
from benchmarks import workloads
from benchmarks.workloads import CACHE_MB, TOL, USPS_GAMMA, C, print_table
from svm_from_theory.kernels import Gaussian
from svm_from_theory.machines import MulticlassProblem, grid_search

CORES = cpu_count()
BACKENDS = {"numpy": False} | ({"numba": True} if importlib.util.find_spec("numba") else {})


def race(runners: dict, repeats: int) -> tuple[dict, dict]:
    """Each runner's median seconds and last result. They take turns, so that all meet the same noise."""
    seconds, results = {name: [] for name in runners}, {}
    for _ in range(repeats):
        for name, run in runners.items():
            time.sleep(0.2)  # The last runner's idle threads stop spinning.
            start = time.perf_counter()
            results[name] = run()
            seconds[name].append(time.perf_counter() - start)
    return {name: float(np.median(times)) for name, times in seconds.items()}, results


def ours(run, numba: bool):
    workloads.use_numba(numba)
    return run()


def on_one_thread(run):
    with threadpool_limits(1):
        return run()


def peer(kind, workload):
    model = kind(C=C, gamma=workload.gamma, tol=TOL, cache_size=CACHE_MB)
    return (OneVsRestClassifier(model) if workload.has_many_classes else model).fit(workload.X, workload.y)


def objective(result, workload) -> float:
    """The dual value, summed over machines. A peer's is recomputed from its multipliers in float64."""
    if hasattr(result, "objective"):
        return result.objective
    total = 0.0
    for machine in getattr(result, "estimators_", [result]):
        c, K = machine.dual_coef_[0], Gaussian(gamma=workload.gamma)(workload.X[machine.support_])
        total += np.abs(c).sum() - c @ K @ c / 2
    return total


def training(folder, repeats: int) -> None:
    peers = {"SVC": SVC}
    if importlib.util.find_spec("sklearnex"):
        peers["oneDAL"] = importlib.import_module("sklearnex.svm").SVC
    rows, gains = [], []
    for workload in workloads.all_five(folder):
        runners = {name: partial(peer, kind, workload) for name, kind in peers.items()}
        runners |= {name: partial(ours, workload.solve, numba) for name, numba in BACKENDS.items()}
        runners[f"{[*BACKENDS][-1]}, one thread"] = partial(on_one_thread, runners[[*BACKENDS][-1]])
        if not rows:
            race(runners, 1)  # Imports and compilation are measured by footprint.py.
        seconds, results = race(runners, repeats)
        values = {name: objective(result, workload) for name, result in results.items() if name != "oneDAL"}
        apart = max(abs(value / values["SVC"] - 1) for value in values.values())
        gains.append([seconds["SVC"] / value for value in seconds.values()][1:])
        rows.append(
            [workload.name, f"{seconds['SVC']:.2f} s", *(f"{g:.1f}" for g in gains[-1]), f"{apart:.0e}"]
        )
    rows.append(["geometric mean", "", *(f"{g:.1f}" for g in np.exp(np.log(gains).mean(axis=0))), ""])
    print_table(["workload", *seconds, "objectives differ by"], rows)


def prediction(folder, repeats: int) -> None:
    (X, y), (Z, _), kernel = (
        workloads.digits(folder),
        workloads.digits(folder, "test"),
        Gaussian(gamma=USPS_GAMMA),
    )
    model, even, rows = partial(SVC, C=C, gamma=USPS_GAMMA, tol=TOL), np.where(y % 2, -1, 1), []
    for name, problem, theirs in (
        ("even against odd", svm.Problem(X, even, kernel, C), model()),
        ("one against one", MulticlassProblem(X, y, kernel, C, scheme="pairs"), model()),
        ("against the rest", MulticlassProblem(X, y, kernel, C), OneVsRestClassifier(model())),
    ):
        machines = {"SVC": theirs.fit(X, problem.y), "ours": svm.solve(problem, tol=TOL, progress=False)}
        seconds, labels = race(
            {who: partial(machine.predict, Z) for who, machine in machines.items()}, repeats
        )
        gain, different = seconds["SVC"] / seconds["ours"], np.sum(labels["SVC"] != labels["ours"])
        rows.append([name, f"{seconds['SVC']:.2f} s", f"{gain:.0f}", different])
    print_table([f"predicting {len(Z):,} USPS images", "SVC", "ours", "labels that differ"], rows)


def search(folder, repeats: int) -> None:
    spam = workloads.spam(folder)
    gammas, Cs = spam.gamma * np.logspace(-2, 2, 5), np.logspace(-1, 3, 5)
    theirs = GridSearchCV(
        make_pipeline(StandardScaler(), SVC(tol=TOL, cache_size=CACHE_MB / CORES)),
        {"svc__gamma": gammas, "svc__C": Cs},
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
        n_jobs=CORES,
        refit=False,
    )
    kernels = [Gaussian(gamma=gamma) for gamma in gammas]
    run = partial(
        grid_search, spam.X, spam.y, kernels, Cs, standardize=True, tol=TOL, cache_mb=CACHE_MB, progress=False
    )
    runners = {name: partial(ours, run, numba) for name, numba in BACKENDS.items()}
    seconds, results = race({"GridSearchCV": partial(theirs.fit, spam.X, spam.y), **runners}, min(repeats, 3))
    expected, base = 1 - theirs.cv_results_["mean_test_score"], seconds["GridSearchCV"]
    apart = max(np.abs(results[name].errors.T.ravel() - expected).max() for name in BACKENDS)
    row = ["spam, 5 x 5 x 5 folds", f"{base:.1f} s", *(f"{base / seconds[name]:.1f}" for name in BACKENDS)]
    print_table(["search", *seconds, "errors differ by"], [[*row, f"{apart:.2%}"]])


def growth(folder, repeats: int) -> None:
    letter, sizes, times = workloads.letter(folder), [2_000, 5_000, 10_000, 20_000], []
    for size in sizes:
        part = replace(letter, X=letter.X[:size], y=letter.y[:size])
        runners = {name: partial(ours, part.solve, numba) for name, numba in BACKENDS.items()}
        times.append(race({"SVC": partial(peer, SVC, part), **runners}, repeats)[0])
    table = np.array([list(seconds.values()) for seconds in times])
    rows = [[f"{size:,}", *(f"{t:.3f} s" for t in row)] for size, row in zip(sizes, table, strict=True)]
    powers = np.polyfit(np.log(sizes), np.log(table), 1)[0]
    print_table(["letter rows", *times[0]], [*rows, ["fitted power of N", *(f"{p:.2f}" for p in powers)]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (training, prediction, search, growth)}
    parser = workloads.arguments(__doc__, list(parts))
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    print(f"{CORES} cores. A number without a unit is a speed, as a multiple of scikit-learn's.\n")
    with threadpool_limits(CORES):
        for name in args.only:
            parts[name](args.data, args.repeats)
