"""Each kind worked again in floats, from its printed text alone.

Nothing here uses the generators, the exact solver or the answer parser. Each function returns the
answers that it finds. `unique` answers must equal the key; the others need only earn full marks.
"""

import math
import re
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import clarabel
import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar, nnls

from svm_from_theory.exercises import Table
from svm_from_theory.kernels import Spectrum

NOT_UNIQUE = {
    "hard_margin": {"alpha"},
    "weights_from_alpha": {"b"},
    "is_kernel": {"c"},
    "is_convex": {"chord"},
    "shattering": {"line", "positive"},
}


@cache
def function(formula, *names):
    """A printed formula as a Python function."""
    text = re.sub(
        r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", re.sub(r"\\sqrt\{(\d+)\}", r"sqrt(\1)", formula)
    )
    text = re.sub(r"\|([^|]*)\|", r"abs(\1)", text.strip("$")).replace("\\", "").replace("_", "")
    text = text.replace("{", "(").replace("}", ")").replace("^", "**")
    text = re.sub(r"(?<=[\w)]) +(?=[\w(])|(?<=[\d)])(?=\()|(?<=\d)(?=[a-z])", "*", text)
    return eval(f"lambda {', '.join(names)}: {text}", {"exp": math.exp, "sqrt": math.sqrt})


def value(formula):
    return np.array(function(formula)(), dtype=float)


class Printed:
    def __init__(self, exercise):
        paragraphs = [block for block in exercise.statement if isinstance(block, str)]
        self.text = "\n".join([*paragraphs, *(part.prompt for part in exercise.parts)])
        self.rows = {
            row[0].strip("$"): row[1:]
            for block in exercise.statement
            if isinstance(block, Table)
            for row in block.rows
        }

    def find(self, pattern):
        return re.search(pattern, self.text).groups()

    def given(self, name):
        return value(self.find(rf"\${re.escape(name)} = ([-(\d][^$]*|\\frac[^$]*)\$")[0])

    def row(self, name):
        return np.array([value(cell) for cell in self.rows[name]])


def quadratic_programme(P, q, A, b):
    """Minimise x'Px/2 + q'x subject to Ax >= b. Returns x, the multipliers and the minimum."""
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_step_fraction = False, 0.9  # Longer steps can cycle.
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-13
    cones = [clarabel.NonnegativeConeT(len(b))]
    answer = clarabel.DefaultSolver(
        sparse.csc_matrix(P), q, sparse.csc_matrix(-A), -b, cones, settings
    ).solve()
    assert str(answer.status) in ("Solved", "AlmostSolved")
    return np.array(answer.x), np.array(answer.z), answer.obj_val


def machine(X, y, C=None):
    """w, b, alpha and the optimal value."""
    n, A = len(y), y[:, None] * np.c_[X, np.ones(len(y))]
    if C is None:
        x, alpha, optimum = quadratic_programme(np.diag([1.0, 1, 0]), np.zeros(3), A, np.ones(n))
    else:
        A = np.block([[A, np.eye(n)], [np.zeros((n, 3)), np.eye(n)]])
        P, q = np.diag(np.r_[1.0, 1, np.zeros(n + 1)]), np.r_[0, 0, 0, np.full(n, C)]
        x, alpha, optimum = quadratic_programme(P, q, A, np.r_[np.ones(n), np.zeros(n)])
    return x[:2], x[2], alpha[:n], optimum


def numbered(mask):
    return [int(i) + 1 for i in np.flatnonzero(mask)]


def margins(page):
    w, b, X, y = page.given("w"), page.given("b"), page.row("x_i"), page.row("y_i")
    functional, norm = y * (X @ w + b), np.linalg.norm(w)
    least = functional.min()
    return {
        "functional": functional,
        "margin": least / norm,
        "distance": abs(b) / norm,
        "canonical": np.r_[w, b] / least,
    }


def perceptron(page):
    Z, alpha, after = page.row("y_i")[:, None] * np.c_[page.row("x_i"), np.ones(4)], np.zeros(4), []
    for _ in range(20):
        for i in range(4):
            alpha[i] += (Z @ Z.T @ alpha)[i] <= 0
        after.append(alpha @ Z)
    return {"first_pass": after[0], "final": after[-1], "alpha": alpha}


def hard_margin(page):
    w, b, alpha, _ = machine(page.row("x_i"), page.row("y_i"))
    return {"w": w, "b": b, "alpha": alpha, "margin": 1 / np.linalg.norm(w)}


def soft_margin(page):
    X, y = page.row("x_i"), page.row("y_i")
    w, b, alpha, optimum = machine(X, y, page.given("C"))
    functional = y * (X @ w + b)
    assert numbered(abs(functional - 1) < 1e-6) == list(
        map(int, page.find(r"points (\d), (\d) and (\d) have"))
    )
    assert sorted(np.digitize(functional, [0, 1 - 1e-6, 1 + 1e-6])) == [
        0,
        1,
        2,
        2,
        2,
        3,
    ]  # Every kind of point.
    return {"w": w, "b": b, "slacks": np.maximum(0, 1 - functional), "alpha": alpha, "objective": optimum}


def weights_from_alpha(page):
    w, b, alpha, optimum = machine(page.row("x_i"), page.row("y_i"), page.given("C"))
    assert np.allclose(alpha, page.row(r"\alpha_i"), atol=1e-5)
    return {"w": w, "b": b, "objective": optimum}


def sort_points(page):
    X, y, C = page.row("x_i"), page.row("y_i"), page.given("C")
    w, b, alpha, optimum = machine(X, y, C)
    assert np.allclose(np.r_[w, b], np.r_[page.given("w"), page.given("b")], atol=1e-6)
    return {
        "zero": numbered(alpha < 1e-5),
        "at_C": numbered(alpha > C - 1e-5),
        "misclassified": numbered(y * (X @ w + b) < 0),
        "slack": (optimum - w @ w / 2) / C,
    }


def smo_step(page):
    X, y, alpha, C = page.row("x_i"), page.row("y_i"), page.row(r"\alpha_i"), page.given("C")
    i, j = (int(number) - 1 for number in page.find(r"optimises \$\\alpha_(\d)\$ and \$\\alpha_(\d)"))
    assert alpha @ y == 0

    def moved(to):
        return alpha + (to - alpha[j]) * (np.eye(4)[j] - y[i] * y[j] * np.eye(4)[i])

    def loss(to):
        return np.sum((moved(to) * y @ X) ** 2) / 2 - moved(to).sum()

    allowed = [to for to in np.arange(0, C + 0.1, 0.5) if moved(to).min() >= 0 and moved(to).max() <= C]
    top = minimize_scalar(loss).x
    best = np.clip(top, allowed[0], allowed[-1])
    return {
        "ends": [allowed[0], allowed[-1]],
        "unclipped": top,
        "alpha": moved(best),
        "gain": loss(alpha[j]) - loss(best),
    }


def feature_map(page):
    k = function(page.find(r"k\(x, z\) = ([^$]*)\$")[0], "x1", "x2", "z1", "z2")

    def monomials(x):
        return np.array([x[0] ** 2, x[0] * x[1], x[1] ** 2, x[0], x[1], 1])

    pairs = np.random.RandomState(0).normal(size=(12, 4))
    c = np.sqrt(
        np.linalg.lstsq([monomials(p[:2]) * monomials(p[2:]) for p in pairs], [k(*p) for p in pairs])[0]
    )
    d, m = map(int, page.find(r"\+ 1\)\^(\d)\$ on \$\\mathbb\{R\}\^\{(\d+)"))
    return {
        "coefficients": c,
        "distance": np.sum((c * (monomials(page.given("u")) - monomials(page.given("v")))) ** 2),
        "dimension": len(list(combinations_with_replacement(range(m + 1), d))),
    }


def is_kernel(page):
    def gram(formula, points):
        k = function(formula, "x", "z")
        return np.array([[k(x, z) for z in points] for x in points], dtype=float)

    grams = [gram(formula, np.linspace(-3, 4, 8)) for formula in page.rows["k(x, z)"]]
    scales = [np.sqrt(1 + abs(np.diag(K))) for K in grams]
    valid = [np.linalg.eigvalsh(K / np.outer(s, s))[0] > -1e-9 for K, s in zip(grams, scales, strict=True)]
    K = gram(*page.find(r"g\(x, z\) = ([^$]*)\$"), value(*page.find(r"points \$([^$]*)\$")))
    return {
        "kernels": [letter for letter, ok in zip("ABCD", valid, strict=True) if ok],
        "gram": K,
        "c": np.linalg.eigh(K)[1][:, 0],
    }


def spectrum(page):
    p, s, t = page.find(r"length \$(\d)\$.* be (\w+) and let .* be (\w+)\.")
    K, presence = Spectrum(int(p))([s, t]), Spectrum(int(p), presence=True)([s, t])
    return {"k": K[0, 1], "presence": presence[0, 1], "normalised": K[0, 1] / np.sqrt(K[0, 0] * K[1, 1])}


def shattering(page):
    X, failing = page.row("x_i"), []
    for y in map(np.array, product((1, -1), repeat=4)):
        weights, miss = nnls(np.vstack([y * X.T, y > 0, y < 0]), np.array([0.0, 0, 1, 1]))
        if miss < 1e-9:
            failing.append((y, weights * (y > 0) @ X))
    w, b, _, _ = machine(X, value(*page.find(r"labels \$([^$]*)\$")))
    y, point = failing[-1]
    [which] = page.find(r"Of the labellings (.*), how many")
    numbers = [int(n) for n in re.findall(r"(?<!\+)\d", which)]
    realised = set(product((1, -1), repeat=4)) - {tuple(labels) for labels, _ in failing}
    if "same label" in which:
        realised = [s for s in realised if s[numbers[0] - 1] == s[numbers[1] - 1]]
    elif numbers:
        realised = [
            s for s in realised if s.count(1) in range(numbers[0], 5 if "more" in which else numbers[0] + 1)
        ]
    return {"line": np.r_[w, b], "positive": numbered(y > 0), "witness": point, "count": len(realised)}


def vc_bound(page):
    N, delta, m = page.given("N"), page.given(r"\delta"), int(*page.find(r"R\}\^(\d)"))
    errors = np.array(re.findall(r"makes \$(\d+)\$", page.text), dtype=float)
    h = np.array([1 + m, 1 + 2 * m + len(list(combinations(range(m), 2)))])
    bounds = errors / N + np.sqrt((h * (np.log(2 * N / h) + 1) + np.log(8 / delta)) / N)
    return {"h": h, "bounds": bounds, "choice": "AB"[bounds.argmin()]}


def kkt(page):
    f = function(*page.find(r"f\(x\) = ([^$]*)\$"), "x1", "x2")
    constraints = [
        function(formula, "x1", "x2") for formula in re.findall(r"c_\d\(x\) = ([^$]*) \\ge", page.text)
    ]
    P = np.diag([float(f(*e) + f(*-e) - 2 * f(0, 0)) for e in np.eye(2)])
    q = np.array([(f(*e) - f(*-e)) / 2 for e in np.eye(2)])
    b = np.array([-c(0.0, 0.0) for c in constraints])
    A = np.array([[c(*e) for e in np.eye(2)] for c in constraints]) + b[:, None]
    x, multipliers, _ = quadratic_programme(P, q, A, b)
    return {"x": x, "active": numbered(A @ x - b < 1e-6), "multipliers": multipliers, "value": f(*x)}


def find_mistake(page):
    """The line is the first whose printed result is false, or whose reason is a known bad one."""
    lines = re.findall(r"^Line \d\. (.*)", page.text, re.MULTILINE)

    def result(number):
        return value(re.findall(r"\$([^$]*)\$", lines[number - 1])[-1].rpartition("= ")[2])

    if "We seek" in page.text:
        w, b, alpha, _ = machine(np.array([page.given("x_1"), page.given("x_2")]), np.array([1, -1]))
        values = np.array([1, abs(b)]) / np.linalg.norm(w)
        curvature = 2 * (1 - function(lines[1].split("= ")[-1].rstrip("$."), "a")(1) / 2)
        checks = [
            True,
            np.isclose(1 / curvature, alpha[0]),
            np.allclose(result(3), w, atol=1e-6),
            np.isclose(result(4), b),
        ]
        checks += list(np.isclose([result(5), result(6)], values))
    elif "soft-margin" in page.text:
        X, y, C = page.row("x_i"), page.row("y_i"), page.given("C")
        w, b, _, optimum = machine(X, y, C)
        kept = np.arange(len(y)) != int(*page.find(r"ignores point (\d)")) - 1
        values, slacks = [b, optimum], np.maximum(0, 1 - y * (X @ w + b))
        truths = [w, b, slacks, optimum]
        checks = [np.allclose(result(number), truth, atol=1e-6) for number, truth in enumerate(truths, 1)]
        checks.append(np.allclose(machine(X[kept], y[kept], C)[0], w, atol=1e-5))
    elif "three kernels" in page.text:
        X = np.array([page.given("u"), page.given("v")])
        values = [np.linalg.det((X @ X.T) ** 2), np.exp(-page.given(r"\gamma") * np.sum((X[0] - X[1]) ** 2))]
        checks = [True, True, True, "negative" not in lines[3], np.isclose(result(5), values[1])]
    else:
        X, y = page.row("x_i"), page.row("y_i")
        assert np.allclose(y * (X @ page.given("w") + page.given("b")), 1)
        assert np.allclose(machine(X, y)[0], page.given("w"), atol=1e-5)
        assert np.linalg.matrix_rank(X[:3] - X[0]) == 2
        values = [np.linalg.matrix_rank(np.c_[X, np.ones(len(y))]), 2 ** len(y)]
        checks = [not re.search(r"satisfy LICQ|their \$(?!8)", line) for line in lines]
    return {"line": [bool(check) for check in checks].index(False) + 1, "values": values}


def key_in_floats(key):
    return np.ravel(eval(key, {"sqrt": math.sqrt, "exp": math.exp})).astype(float)
