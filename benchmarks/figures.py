"""Time the whole gallery, and a drag in the playground.

python benchmarks/figures.py [gallery] [drag]

The drag includes the refit, the certificate and the repaint. Set MPLBACKEND=TkAgg on a desktop to include
the copy to a real window. Beside it stands the plain way: scikit-learn's SVC, `contourf` and a full redraw.
"""

import itertools
import math
import subprocess
import sys
import tempfile
import time

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backend_bases import MouseEvent
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.svm import SVC

from svm_from_theory import datasets
from svm_from_theory.playground import Playground

MOVES = 40


def gallery():
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [sys.executable, "-m", "svm_from_theory", "figures", "--out", folder]
        files = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
        print(f"gallery: {len(files)} files in {time.perf_counter() - start:.1f} s (target: 90 s)")


def milliseconds(action):
    times = []
    for move in range(MOVES):
        start = np.array([time.perf_counter(), time.process_time()])
        action(move)
        times.append(1000 * ([time.perf_counter(), time.process_time()] - start))
    wall, processor = np.transpose(times)
    return (
        f"median {np.median(wall):4.0f} ms, 90th percentile {np.quantile(wall, 0.9):4.0f} ms, "
        f"processor time {np.median(processor):4.0f} ms"
    )


def drag_time(X, y, kernel, C):
    playground = Playground(X, y, kernel=kernel, C=C)
    surface = playground.figure.canvas
    if surface.required_interactive_framework:
        plt.pause(0.3)
    surface.draw()

    def send(name, point):
        surface.callbacks.process(
            name, MouseEvent(name, surface, *playground.ax.transData.transform(point), 1)
        )
        surface.flush_events()

    send("button_press_event", X[0])
    path = np.linspace(X[0], X[1], MOVES + 2)[1:]
    result = milliseconds(lambda move: send("motion_notify_event", path[move]))
    assert np.allclose(playground.X[0], path[MOVES - 1], atol=0.02)
    plt.close(playground.figure)
    return result


def plain_time(X, y):
    figure, ax = plt.subplots(figsize=(11.5, 6.8), dpi=96)

    def redraw(_):
        ax.clear()
        DecisionBoundaryDisplay.from_estimator(SVC(gamma=1).fit(X, y), X, ax=ax, grid_resolution=90)
        ax.scatter(*X.T, c=y)
        figure.canvas.draw()

    return milliseconds(redraw)


def drag():
    X, y = datasets.moons(100, noise=0.2)
    print(f"drag with {len(X)} points on {plt.get_backend()} (target: 100 ms)")
    for kernel, C in itertools.product(["linear", "polynomial", "gaussian"], [1.0, 100.0, math.inf]):
        print(f"  {kernel:<10} C = {C:<4g} {drag_time(X, y, kernel, C)}", flush=True)
    print(f"  the plain way       {plain_time(X, y)}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["gallery", "drag"]:
        {"gallery": gallery, "drag": drag}[name]()
