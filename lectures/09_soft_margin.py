# %% [markdown]
r"""
# 9. The soft margin and its path

Real classes overlap, and real labels are sometimes wrong. One stray point left the hard margin with no
solution at all. A kernel could bend the boundary round it, but that would be to believe the stray. It is
wiser to let points break the rule, and fine them for it.

**By the end you can**

- derive the soft-margin dual, and see that only one thing has changed;
- sort the points into three kinds by their multipliers;
- find the bias, even when no point lies on the margin;
- follow the solution as the fine $C$ varies, and say what squaring the fine does.
"""

# %%
import cvxpy as cp
import numpy as np
from classroom import from_gallery, mark, picture, practise, slider

import svm_from_theory as svm
from svm_from_theory import exercises, kernels, lagrangian, machines, plotting
from svm_from_theory.solvers.path import solve_path

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1], [4, 4]])  # The six points and the stray.
y = np.array([1, 1, 1, -1, -1, -1, -1])

# %%
from_gallery("slacks")

# %% [markdown]
r"""
## Slack

Let point $i$ fall short of its margin plane by a **slack** $\xi_i$, at a price of $C$ for each unit:

$$
\text{minimise } \tfrac12\|w\|^2 + C\sum_i\xi_i
\quad\text{subject to}\quad y_if(x_i) \ge 1 - \xi_i, \quad \xi_i \ge 0.
$$

This is always feasible. A slack between 0 and 1 puts a point inside the margin, and a slack above 1 puts it
on the wrong side. So $\sum_i\xi_i$ is at least the number of training errors. The two terms are those of
the margin bound in lecture 6: a wide margin, and few near misses. We take $C = \tfrac12$.
"""

# %%
C = 1 / 2
w, b, xi = cp.Variable(2), cp.Variable(), cp.Variable(7)
outside, nonnegative = cp.multiply(y, X @ w + b) >= 1 - xi, xi >= 0
primal = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(xi)), [outside, nonnegative])
primal.solve(solver="CLARABEL")

assert np.allclose([*w.value, b.value, primal.value], [1 / 4, 1 / 2, -7 / 4, 53 / 32], atol=1e-6)
assert np.allclose(xi.value, [0, 3 / 4, 0, 0, 0, 0, 9 / 4], atol=1e-6)

problem = svm.Problem(X, y, C=C)
solution = svm.solve(problem)
picture(
    plotting.plot_solution(solution, w=False), "The seven points with C = 1/2. Two of them pay for slack."
)

# %% [markdown]
r"""
The answer is $w = (\tfrac14, \tfrac12)$ and $b = -\tfrac74$, with the value $\tfrac{53}{32}$. The machine
gives up on the stray, whose slack is $\tfrac94$. It also lets point 1 into the margin, with a slack of
$\tfrac34$.

## The hinge loss

For given $w$ and $b$, the cheapest slack is $\xi_i = \max(0, 1 - y_if(x_i))$. So the same problem can be
written with no constraints:

$$
\text{minimise } \tfrac12\|w\|^2 + C\sum_i\max\big(0,\ 1 - y_if(x_i)\big).
$$

That is a penalty plus a loss, like ridge regression. The **hinge loss** is a convex function that lies
above the error count, which is why it can stand in for it. Dividing by $CN$ gives the form that
statisticians prefer: the mean loss plus $\tfrac\lambda2\|w\|^2$, with $\lambda = 1/(CN)$. A *large* $C$ is
*little* regularisation.
"""

# %%
assert np.allclose(lagrangian.hinge_loss(y, solution.decision(X)), xi.value, atol=1e-6)
from_gallery("losses")

# %% [markdown]
r"""
## The dual

There are now two families of constraints. Give them the multipliers $\alpha_i \ge 0$ and $\mu_i \ge 0$:

$$
L = \tfrac12\|w\|^2 + C\sum_i\xi_i - \sum_i\alpha_i\big[y_if(x_i) - 1 + \xi_i\big] - \sum_i\mu_i\xi_i.
$$

This is the Lagrangian of lecture 8, plus $\sum_i(C - \alpha_i - \mu_i)\,\xi_i$. The new part is linear in
$\xi$, so its infimum is $-\infty$ unless $\mu_i = C - \alpha_i$, and then it vanishes. The slacks and their
multipliers disappear, and leave one trace: $\mu_i \ge 0$ means $\alpha_i \le C$.

$$
\text{maximise } \sum_i\alpha_i - \tfrac12\alpha^\top Q\alpha
\quad\text{subject to}\quad y^\top\alpha = 0, \quad 0 \le \alpha_i \le C.
$$

In the language of forces, no point may push harder than $C$. If it needs to, the band rolls over it. The
hard margin is the case $C = \infty$.
"""

# %%
Q = np.outer(y, y) * (X @ X.T)
a = cp.Variable(7)
dual = cp.Problem(cp.Maximize(cp.sum(a) - cp.quad_form(a, cp.psd_wrap(Q)) / 2), [y @ a == 0, a >= 0, a <= C])
dual.solve(solver="CLARABEL")

print("32 alpha =", 32 * a.value)
assert np.allclose(32 * a.value, [13, 16, 0, 9, 4, 0, 16], atol=1e-4)
assert np.isclose(dual.value, primal.value)
assert np.allclose(nonnegative.dual_value, C - a.value, atol=1e-5)
assert svm.check(problem, alpha=a.value, w=w.value, bias=b.value).verdict == "optimal"

# %% [markdown]
r"""
## Three kinds of point

There are two complementarity conditions:

$$
\alpha_i\,\big[y_if(x_i) - 1 + \xi_i\big] = 0, \qquad (C - \alpha_i)\,\xi_i = 0.
$$

If $\alpha_i < C$, the second gives $\xi_i = 0$, and so $y_if(x_i) \ge 1$. If $\alpha_i > 0$, the first
gives $y_if(x_i) = 1 - \xi_i \le 1$. Together they sort the points:

| Multiplier | Position | Name | Here |
|---|---|---|---|
| $\alpha_i = 0$ | $y_if(x_i) \ge 1$ | not a support vector | 2, 5 |
| $0 < \alpha_i < C$ | $y_if(x_i) = 1$ | **free** support vector | 0, 3, 4 |
| $\alpha_i = C$ | $y_if(x_i) \le 1$ | support vector **at the bound** | 1, 6 |

Every misclassified point is at the bound. The converse is false: point 1 is at the bound and is classified
correctly.
"""

# %%
alpha = solution.alpha
for i, functional in enumerate(y * solution.decision(X)):
    print(f"point {i}: alpha = {alpha[i]:.4f}, y f = {functional:5.2f}, {solution.kinds[i]}")

free = (alpha > 0) & (alpha < C)
assert np.flatnonzero(free).tolist() == [0, 3, 4]
assert np.flatnonzero(alpha == C).tolist() == [1, 6]
assert solution.predict(X)[1] == y[1]

# %% [markdown]
r"""
## The bias

The dual does not mention $b$, so we recover it from the table. Let

$$
r_i = y_i - \sum_j\alpha_jy_jK_{ij}
$$

be the bias that would put point $i$ exactly on its margin plane. Then $y_if(x_i) - 1 = y_i(b - r_i)$. A
free support vector gives $b = r_i$, and in floating point we average over the free ones. Averaging over
*all* the support vectors is a classic slip, because those at the bound are not on the margin. Here it gives
$-2.05$ in place of $-1.75$.
"""

# %%
r = y - X @ solution.w
assert np.allclose(r[free], -1.75)
assert np.isclose(lagrangian.bias_from_support_vector(alpha, y, X @ X.T, index=0, C=C), -1.75)

slip = r[alpha > 0].mean()
assert np.isclose(slip, -2.05)
print(svm.check(problem, alpha=alpha, bias=slip).mistakes[0])

# %% [markdown]
r"""
What if no support vector is free? Each row of the table is still an inequality on $b$:

- $b \ge r_i$ if $y_i = +1$ and $\alpha_i < C$, or if $y_i = -1$ and $\alpha_i > 0$;
- $b \le r_i$ if $y_i = +1$ and $\alpha_i > 0$, or if $y_i = -1$ and $\alpha_i < C$.

They leave an **interval**, and every $b$ in it is optimal. The package reports the interval and uses its
midpoint. Take the six points with $C = 0.01$. All of them are at the bound, three in each class, so
shifting the boundary adds as much slack on one side as it saves on the other. Any $b$ from $-1.07$ to
$0.24$ will do. The vector $w$ is still unique.
"""

# %%
cheap = svm.solve(svm.Problem(X[:6], y[:6], C=0.01))
assert np.all(cheap.alpha == 0.01)
assert np.allclose(cheap.bias_interval, [-1.07, 0.24])

for bias in (-1.3, -1.07, -0.5, 0.24, 0.5):
    value = lagrangian.primal_objective(cheap.w, bias, X[:6], y[:6], C=0.01)
    print(f"b = {bias:5}: primal value {value:.5f}")
    assert np.isclose(value, cheap.objective) == (-1.07 <= bias <= 0.24)

# %% [markdown]
r"""
## The path

A small $C$ makes slack cheap, so the margin is wide and nearly every point is a support vector. Raise it,
and the margin narrows.
"""


# %%
def at(C):
    return plotting.plot_solution(svm.solve(svm.Problem(X, y, C=C)), w=False, limits=[(-4, 8), (-2, 6)])


slider(at, "C", [0.03, 0.06, 0.12, 0.2, 0.3, 10], "The seven points as slack gets dearer.")

# %% [markdown]
r"""
The motion is simpler than it looks. Suppose that we know which points are free (the set $F$) and which are
at the bound ($B$). The remaining unknowns are $\alpha_F$ and $b$. The free points lie on the margin and the
forces balance, so

$$
\begin{pmatrix} Q_{FF} & y_F\\ y_F^\top & 0\end{pmatrix}
\begin{pmatrix}\alpha_F\\ b\end{pmatrix}
= \begin{pmatrix}\mathbf{1}\\ 0\end{pmatrix} - C\begin{pmatrix} Q_{FB}\mathbf{1}\\
y_B^\top\mathbf{1}\end{pmatrix}.
$$

The matrix does not depend on $C$, and the right side is affine in it. So **$\alpha$ moves along a straight
line** until a free multiplier reaches 0 or $C$, or another point reaches the margin. At such a
**breakpoint** we update the sets and go on. This yields the solution for every $C$ at once.
"""

# %%
F, B = free, alpha == C
matrix = np.block([[Q[F][:, F], y[F, None]], [y[F], 0]])


def on_this_piece(C):
    return np.linalg.solve(matrix, np.append(1 - C * Q[F][:, B].sum(axis=1), -C * y[B].sum()))


path = solve_path(svm.Problem(X, y))
print(path)
assert np.allclose(on_this_piece(3), [*path.at(3).alpha[F], path.at(3).bias])
assert len(path.breakpoints) == 5
assert np.isclose(path.breakpoints[-1].C, 5 / 16)
assert np.allclose(path.at(1000).w, solution.w)
picture(plotting.plot_path(path), "Each multiplier of the seven points is piecewise linear in C.")

# %% [markdown]
r"""
There are 5 breakpoints. After the last, at $C = \tfrac5{16}$, the plane stops changing: it already has the
least total slack that any plane can have. For separable data the path ends differently. Once $C$ reaches
the largest hard-margin multiplier, which for the six points is $\tfrac14$, the bound no longer binds and we
have the hard margin exactly.
"""

# %%
assert np.isclose(solve_path(svm.Problem(X[:6], y[:6])).breakpoints[-1].C, 1 / 4)
from_gallery("path_in_c")

# %% [markdown]
r"""
Nothing forces one price on all points. With a $C_i$ for each, the bound becomes $\alpha_i \le C_i$. That is
how to make errors on a rare class dearer. Make slack 10 times as dear for point 1 alone, and the boundary
moves until that point is out of the margin.
"""

# %%
weighted = svm.solve(svm.Problem(X, y, C=[C, 10 * C, C, C, C, C, C]))
print("w", weighted.w, " slacks", weighted.slacks)
assert weighted.kinds[1] == "on_margin"

# %% [markdown]
r"""
## Squared slack

We could instead charge $\tfrac C2\sum_i\xi_i^2$. The constraint $\xi_i \ge 0$ is then needless, since a
negative slack would cost money and gain nothing. The part of the Lagrangian that involves $\xi_i$ is
$\tfrac C2\xi_i^2 - \alpha_i\xi_i$. It is least at $\xi_i = \alpha_i/C$, where it equals $-\alpha_i^2/(2C)$.
So the dual of this **2-norm soft margin** is

$$
\text{maximise } \sum_i\alpha_i - \tfrac12\alpha^\top\big(Q + \tfrac1CI\big)\alpha
\quad\text{subject to}\quad y^\top\alpha = 0, \quad \alpha \ge 0.
$$

It is the *hard* margin for the Gram matrix $K + I/C$. In effect each training point gets a private extra
feature, which makes any data separable. New points have no such feature, so we predict with $k$ alone. The
dual is now strictly concave and $\alpha$ is unique. But nothing caps the pull of an outlier, and there tend
to be more support vectors: here all 7, against 5.
"""

# %%
squared = svm.solve(machines.TwoNormProblem(X, y, C=C))
as_hard = svm.solve(svm.Problem(range(7), y, kernels.Precomputed(X @ X.T + np.eye(7) / C)))

assert np.allclose(squared.alpha, as_hard.alpha, atol=1e-6)
assert np.allclose(squared.slacks, squared.alpha / C, atol=1e-6)
assert (len(squared.support), len(solution.support)) == (7, 5)
picture(
    plotting.plot_two_norm(squared, w=False),
    "With squared slack, every support vector lies inside the margin.",
)

# %% [markdown]
r"""
## Common mistakes

- **Writing $\|w\|$ for $\tfrac12\|w\|^2$.** With a hard margin that changes nothing. With slack it changes
  the trade, and the dual above no longer matches for the same $C$.
- **Averaging the bias over all the support vectors.** Use the free ones.
- **Assuming that a free support vector exists.** For small $C$ there may be none.
- **Calling $\xi_i$ a distance.** It is in units of $f$. The distance is $\xi_i/\|w\|$.
- **Carrying $C$ from one data set to another.** Its effect depends on $N$ and on the scale of the features.

## Exercises
"""

# %%
practise(exercises.make("sort_points", seed=1), zero="", at_C="", misclassified="", slack="")

# %%
practise(exercises.make("weights_from_alpha", seed=1), w="", b="", objective="")

# %%
practise(exercises.make("find_mistake", seed=1), line="", values="")

# %%
practise(exercises.make("soft_margin", seed=1), w="", b="", slacks="", alpha="", objective="")

# %% [markdown]
r"""
**A change of units.** Multiply the seven points by 10. Which $C$ gives the same classifier as $C = 0.1$ did
before?
"""

# %%
answer = None

before = svm.solve(svm.Problem(X, y, C=0.1)).decision(X)
mark(answer and svm.solve(svm.Problem(10 * X, y, C=answer)).decision(10 * X), before)

# %% tags=["solution"]
# The same f needs w / 10, so the first term shrinks 100-fold. C must shrink with it.
assert np.allclose(svm.solve(svm.Problem(10 * X, y, C=0.001)).decision(10 * X), before)

# %% [markdown]
r"""
## Further reading

- C. Cortes and V. Vapnik, "Support-vector networks" (1995).
- T. Hastie, S. Rosset, R. Tibshirani and J. Zhu, "The entire regularization path for the support vector
  machine" (2004).
"""
