# %% [markdown]
r"""
# 12. Relatives and limitations

We have followed one recipe throughout. Write a convex problem with a penalty on $w$ and a loss that is zero
for points that are good enough. Form the Lagrangian. Find that the dual needs only inner products, and that
complementarity makes most multipliers vanish. Change an ingredient, and the same steps give a new machine.

**By the end you can**

- derive support vector regression;
- replace $C$ by a parameter $\nu$ that has a meaning, and learn from a single class;
- select features with a linear program;
- say when an SVM is the wrong tool.
"""

# %%
import cvxpy as cp
import numpy as np
from classroom import from_gallery, mark, picture, slider

import svm_from_theory as svm
from svm_from_theory import datasets, kernels, machines, plotting

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1], [4, 4]])  # The six points and the stray.
y = np.array([1, 1, 1, -1, -1, -1, -1])

# %% [markdown]
r"""
## Regression
"""

# %%
from_gallery("epsilon_tube")

# %% [markdown]
r"""
Now each $y_i$ is a real number. We call a prediction good enough if it is within $\varepsilon$, and charge
for the excess. A point can miss the tube on either side, so it has two slacks:

$$
\text{minimise } \tfrac12\|w\|^2 + C\sum_i(\xi_i + \xi_i^*) \quad\text{subject to}\quad
\begin{cases} y_i - f(x_i) \le \varepsilon + \xi_i\\ f(x_i) - y_i \le \varepsilon + \xi_i^*\\
\xi_i,\ \xi_i^* \ge 0.\end{cases}
$$

Give the first two constraints the multipliers $\alpha_i$ and $\alpha_i^*$, and write
$\beta_i = \alpha_i - \alpha_i^*$. As in lecture 9, the slacks drop out and leave
$0 \le \alpha_i, \alpha_i^* \le C$. What remains of the Lagrangian is

$$
\tfrac12\|w\|^2 - \sum_i\beta_i\big(\langle w, \varphi(x_i)\rangle + b\big) + \sum_i\beta_iy_i -
\varepsilon\sum_i(\alpha_i + \alpha_i^*).
$$

Minimising over $b$ and $w$ gives $\sum_i\beta_i = 0$ and $w = \sum_i\beta_i\varphi(x_i)$. For a given
$\beta_i$ the last term is best when one of the two multipliers is zero, and then
$\alpha_i + \alpha_i^* = |\beta_i|$. So the dual is

$$
\text{maximise } y^\top\beta - \varepsilon\|\beta\|_1 - \tfrac12\beta^\top K\beta
\quad\text{subject to}\quad \sum_i\beta_i = 0, \quad |\beta_i| \le C,
$$

and $f(x) = \sum_i\beta_ik(x_i, x) + b$. By complementarity a point strictly inside the tube has
$\beta_i = 0$, and a point outside it has $|\beta_i| = C$.
"""

# %%
rng = np.random.default_rng(0)
inputs = np.linspace(0, 6, 30)[:, None]
targets = np.sin(inputs[:, 0]) + rng.normal(0, 0.15, 30)
kernel, C, epsilon = kernels.Gaussian(gamma=0.5), 3, 0.1

beta = cp.Variable(30)
objective = targets @ beta - epsilon * cp.norm1(beta) - cp.quad_form(beta, cp.psd_wrap(kernel(inputs))) / 2
dual = cp.Problem(cp.Maximize(objective), [cp.sum(beta) == 0, cp.abs(beta) <= C])
dual.solve(solver="CLARABEL")

fit = svm.solve(machines.RegressionProblem(inputs, targets, kernel, C=C, epsilon=epsilon))
print(fit)
assert np.isclose(dual.value, fit.objective)
assert np.allclose(kernel(inputs) @ beta.value + fit.bias, fit.predict(inputs), atol=1e-4)

miss = np.abs(targets - fit.predict(inputs))
assert np.all(fit.coefficients[miss < epsilon - 1e-6] == 0)
assert np.all(np.abs(fit.coefficients[miss > epsilon + 1e-6]) == C)

# %% [markdown]
r"""
A wider tube needs fewer support vectors, and allows a flatter curve.
"""


# %%
def tube(epsilon):
    return svm.solve(machines.RegressionProblem(inputs, targets, kernel, C=C, epsilon=epsilon))


def draw(epsilon):
    ax = plotting.plot_regression(tube(epsilon))
    ax.set_ylim(-1.6, 1.6)
    return ax


assert len(tube(0.02).support) > len(tube(0.2).support) > len(tube(0.8).support)
slider(draw, "epsilon", [0.02, 0.1, 0.2, 0.4, 0.8], "Support vector regression on a noisy sine wave.")

# %% [markdown]
r"""
## A parameter with a meaning

It is hard to guess a good $C$. The **$\nu$-SVM** makes the functional margin a variable $\rho$, and pays a
reward for it:

$$
\text{minimise } \tfrac12\|w\|^2 - \nu N\rho + \sum_i\xi_i
\quad\text{subject to}\quad y_if(x_i) \ge \rho - \xi_i, \quad \xi_i \ge 0.
$$

The Lagrangian is linear in $\rho$, with the coefficient $\sum_i\alpha_i - \nu N$. That must vanish, so the
dual is

$$
\text{minimise } \tfrac12\alpha^\top Q\alpha
\quad\text{subject to}\quad y^\top\alpha = 0, \quad 0 \le \alpha_i \le 1, \quad \sum_i\alpha_i = \nu N.
$$

Now count. Each point with slack has $\alpha_i = 1$, so there are at most $\nu N$ of them. Each support
vector contributes at most 1, so there are at least $\nu N$ of those:

$$
\text{share of points with slack} \le \nu \le \text{share of support vectors}.
$$

It is not a new classifier. If $\rho > 0$, divide $w$, $b$, $\xi$ and $\alpha$ by $\rho$, and you have the
KKT conditions of the soft margin with $C = 1/\rho$. For the seven points, $\nu = \tfrac12$ gives
$\rho = \tfrac85$, and so the machine with $C = \tfrac58$. The shares are
$\tfrac27 \le \tfrac12 \le \tfrac57$.
"""

# %%
nu = svm.solve(machines.NuProblem(X, y, nu=1 / 2))
assert np.isclose(nu.rho, 8 / 5)
assert np.allclose(nu.decision(X) / nu.rho, svm.solve(svm.Problem(X, y, C=5 / 8)).decision(X), atol=1e-6)
assert (np.sum(nu.slacks > 1e-6), len(nu.support)) == (2, 5)
picture(plotting.plot_nu(nu), "The seven points with nu = 1/2.")

# %% [markdown]
r"""
Each class must supply half of the total $\nu N$, so $\nu$ cannot exceed twice the share of the smaller
class.

## One class

Suppose that we have only normal examples, and want to flag new points that are unlike them. The **one-class
SVM** uses the origin of feature space as the other class. It is the $\nu$-SVM with every $y_i = +1$ and no
bias:

$$
\text{minimise } \tfrac12\|w\|^2 - \nu N\rho + \sum_i\xi_i
\quad\text{subject to}\quad \langle w, \varphi(x_i)\rangle \ge \rho - \xi_i, \quad \xi_i \ge 0.
$$

Its dual minimises $\tfrac12\alpha^\top K\alpha$, with $0 \le \alpha_i \le 1$ and $\sum_i\alpha_i = \nu N$.
The same count shows that at most a share $\nu$ of the sample is left outside. Why the origin? Under a
Gaussian kernel a point far from all the data has $\langle w, \varphi(x)\rangle \approx 0$, just as the
origin has. In fact $K_{ii} = 1$ makes this dual the smallest enclosing ball of lecture 6, with a cap on the
weights.
"""

# %%
cloud, _ = datasets.moons(80, seed=0)
novelty = svm.solve(machines.OneClassProblem(cloud, kernels.Gaussian(gamma=2), nu=0.2))
assert np.mean(novelty.decision(cloud) < -1e-6) <= 0.2 <= len(novelty.support) / 80
assert novelty.predict([[5, 5]]) == -1
picture(plotting.plot_one_class(novelty), "A region that holds at least four fifths of the sample.")

# %% [markdown]
r"""
## The linear-programming SVM

Replace $\tfrac12\|w\|^2$ by $\|w\|_1 = \sum_j|w_j|$. Writing $w = w^+ - w^-$ with $w^\pm \ge 0$ makes the
objective and the constraints linear. In the Lagrangian, $w_j$ now appears as $|w_j| - w_js_j$, where
$s_j = \sum_i\alpha_iy_ix_{ij}$. This is bounded below only if $|s_j| \le 1$, so the dual is

$$
\text{maximise } \sum_i\alpha_i
\quad\text{subject to}\quad y^\top\alpha = 0, \quad 0 \le \alpha_i \le C, \quad |s_j| \le 1.
$$

And if $|s_j| < 1$, the minimum is at $w_j = 0$ *exactly*. A feature that is not useful enough is dropped,
where the usual machine has $w_j = s_j$ and merely makes it small. Complementarity now selects features as
well as points.

Add 10 features of pure noise to the six points. The usual machine uses all 12 features. The linear program
keeps the 2 real ones.
"""

# %%
noisy = np.column_stack([X[:6], np.random.default_rng(0).normal(0, 0.5, (6, 10))])
comparison = machines.compare_sparsity(machines.LPProblem(noisy, y[:6], C=1))
assert np.flatnonzero(comparison.lp.w).tolist() == [0, 1]
assert np.count_nonzero(comparison.usual.w) == 12
picture(plotting.plot_sparsity(comparison), "The weights of the two machines.")

# %% [markdown]
r"""
The 1-norm is not a function of inner products, so the kernel trick does not apply to it. With a kernel,
`LPProblem` takes $f(x) = \sum_j\alpha_jy_jk(x_j, x) + b$ as the model and penalises $\sum_j\alpha_j$, which
asks directly for few support vectors.

## Limitations

### Outliers

It is often said that SVMs ignore outliers. They ignore those far on the *correct* side. On the wrong side
the hinge loss grows with the distance. The force $\alpha_i$ is capped at $C$, but it enters $w$ as
$\alpha_iy_ix_i$, with a long lever. Send the stray out along the diagonal. With the label $+1$ it changes
nothing. With the label $-1$, at $(40, 40)$, it leaves the machine wrong on half of the six points.
"""


# %%
def with_stray(t, label):
    return svm.solve(svm.Problem(np.vstack([X[:6], [t, t]]), np.append(y[:6], label), C=1))


assert np.allclose(with_stray(40, +1).w, [1 / 2, 1 / 2])
assert np.sum(with_stray(40, -1).predict(X[:6]) != y[:6]) == 3

for t in (4, 8, 16, 40):
    far = with_stray(t, -1)
    print(f"stray at ({t}, {t}): w = {far.w}, wrong on {np.sum(far.predict(X[:6]) != y[:6])} of the six")

# %% [markdown]
r"""
### Units

The margin is a distance, so it depends on the units of each feature. Measure $x_2$ in units 10 times as
small, and the machine changes its mind about the point $(5, 0)$. No theorem says which units are right.
Standardising is a default, not a law.
"""

# %%
stretch = np.array([1, 10])
plain, stretched = (svm.solve(svm.Problem(X[:6] * s, y[:6])) for s in (1, stretch))
assert plain.predict([[5, 0]]) != stretched.predict([[5, 0] * stretch])

# %% [markdown]
r"""
### No probabilities

Let $p = \Pr(y = +1 \mid x)$. The expected hinge loss of answering $f \in [-1, 1]$ at $x$ is

$$
p\,(1 - f) + (1 - p)(1 + f) = 1 + (1 - 2p)\,f,
$$

and going outside that interval only adds loss. So the best $f$ is $+1$ whenever $p > \tfrac12$, and $-1$
whenever $p < \tfrac12$. The good news is that this is the Bayes classifier. The bad news is that it is the
same for $p = 0.6$ as for $p = 0.99$. The value of $f$ is not a probability in disguise. If you need one,
calibrate on held-out data, or use the logistic loss.
"""

# %%
f = np.linspace(-2, 2, 81)
expected = {f"p = {p}": p * np.maximum(0, 1 - f) + (1 - p) * np.maximum(0, 1 + f) for p in (0.6, 0.99)}
assert np.allclose([f[loss.argmin()] for loss in expected.values()], 1)

ax = plotting.plot_curves(f, expected)
ax.set(xlabel="$f$", ylabel="expected hinge loss")
picture(ax, "Both curves are lowest at f = 1, so the best answer does not reveal p.")

# %% [markdown]
r"""
### Size

Every misclassified training point is a support vector. When the classes overlap, a fixed share of any
sample is misclassified, so the number of support vectors grows in proportion to $N$. So does the cost of
each prediction, and training needs on the order of $N^2$ kernel values. For very many points, use a linear
machine, or an approximate feature map of modest dimension.
"""

# %%
counts = []
for N in (200, 400, 800):
    sample = datasets.moons(N, noise=0.5, seed=0)
    counts.append(len(svm.solve(svm.Problem(*sample, kernels.Gaussian(gamma=1), C=1)).support))
print("support vectors among 200, 400 and 800 points:", counts)
assert counts[2] > 3 * counts[0]

# %% [markdown]
r"""
### The kernel is given, not learnt

Everything that the machine knows about likeness is in the kernel, and we chose that. For images, sound and
text, methods that learn their own features now do far better. What they give up is what we have enjoyed
throughout: a convex problem, whose answer can be proved.

## Common mistakes

- **Leaving $\varepsilon$ at a default.** It is in the units of $y$. If the tube holds all the data, $f$ is
  a constant.
- **Reading $\nu$ as the test error.** It bounds shares of the *training* points.
- **Comparing $\alpha$ across texts.** Many divide the $\nu$-SVM's objective by $N$, so that
  $\alpha_i \le 1/N$. We follow LIBSVM.
- **Taking a certificate of optimality for a certificate of quality.** It proves that the problem was
  solved, not that it was the right problem.

## Exercises

**The flattest line.** Fit a line to the points $(0, 0)$ and $(4, 3)$, with $\varepsilon = \tfrac12$ and a
large $C$. What is its slope?
"""

# %%
answer = None

line = svm.solve(machines.RegressionProblem([[0], [4]], [0, 3], C=100, epsilon=0.5))
mark(answer, line.w[0])

# %% tags=["solution"]
# It uses the whole tube: it passes 1/2 above the first point and 1/2 below the second.
assert np.isclose(line.w[0], (2.5 - 0.5) / 4)

# %% [markdown]
r"""
**All at the bound.** Run the $\nu$-SVM on the six points with $\nu = 1$. What is $w$? Which simple
classifier has this direction?
"""

# %%
answer = None

everyone = svm.solve(machines.NuProblem(X[:6], y[:6], nu=1))
mark(answer, everyone.w)

# %% tags=["solution"]
# Six multipliers of at most 1 must sum to 6, so all are 1 and w is the sum of the y x. It points from
# one class mean to the other, as does the rule that picks the nearer mean.
assert np.allclose(everyone.w, y[:6] @ X[:6])

# %% [markdown]
r"""
## Further reading

- A. Smola and B. Schölkopf, "A tutorial on support vector regression" (2004).
- B. Schölkopf, A. Smola, R. Williamson and P. Bartlett, "New support vector algorithms" (2000).
- B. Schölkopf and A. Smola, *Learning with Kernels* (2002).
"""
