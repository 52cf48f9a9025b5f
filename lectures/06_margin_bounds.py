# %% [markdown]
r"""
# 6. Why a large margin generalises

The VC dimension of planes grows with the dimension of the space, and a kernel makes that enormous. But the
SVM does not take just any plane. It takes one with a wide band around it, and wide bands are far less
flexible than thin lines.

**By the end you can**

- prove that a margin limits how many points can be shattered, in any dimension;
- state three margin bounds with their assumptions, and say which of them give a number;
- find the radius of the data in feature space;
- bound the leave-one-out error by counting support vectors.

In this lecture $r$ is the radius of a ball that holds the data, $\rho$ is a geometric margin, and $R$ is
still the risk.
"""

# %%
import numpy as np
from classroom import from_gallery, mark, picture

import svm_from_theory as svm
from svm_from_theory import bounds, kernels, margins, plotting

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1]])
y = np.array([1, 1, 1, -1, -1, -1])

# %%
from_gallery("optimal_separator")

# %% [markdown]
r"""
## Shattering with room to spare

Take planes through the origin, $f(x) = \langle w, x\rangle$ with $\|w\| \le 1$. Say that they
**fat-shatter** a set at margin $\rho$ if every labelling is produced with $y_if(x_i) \ge \rho$. The
**fat-shattering dimension** is the size of the largest such set. It is a function of $\rho$: the more room
we demand, the smaller it gets. (The general definition lets each point have a threshold of its own in place
of 0. For linear functions that gains nothing.)

**Theorem.** If $n$ points with $\|x_i\| \le r$ are fat-shattered at margin $\rho$, then $n \le (r/\rho)^2$.

*Proof.* Take any labelling and its $w$. Add the $n$ inequalities and use Cauchy–Schwarz:

$$
n\rho \le \Big\langle w, \sum_i y_ix_i\Big\rangle \le \Big\|\sum_i y_ix_i\Big\|.
$$

So *every* signed sum of the points is long. Now choose the signs by tossing a coin. For $i \ne j$ the
product $y_iy_j$ has mean zero, so

$$
\mathbb{E}\,\Big\|\sum_i y_ix_i\Big\|^2
= \sum_{i,j}\mathbb{E}[y_iy_j]\,\langle x_i, x_j\rangle = \sum_i\|x_i\|^2 \le nr^2.
$$

Some labelling is no longer than the average, so $n^2\rho^2 \le nr^2$. $\square$

The dimension of the space never entered. The ratio $(r/\rho)^2$ is the one that we met in Novikoff's
theorem, and it cannot be improved. The 4 unit vectors of $\mathbb{R}^4$ have $r = 1$, and $w = y/2$ gives
any labelling the margin $1/2$. A hair more is impossible.
"""

# %%
assert bounds.fat_shatter(np.eye(4), margin=1 / 2).shattered
assert bounds.fat_shattering_bound(radius=1, margin=1 / 2).value == 4

result = bounds.fat_shatter(np.eye(4), margin=0.51)
print(result)
assert not result.shattered

# %% [markdown]
r"""
## The radius

A margin means something only beside the size of the data: measure in millimetres, and both grow a
thousandfold. When planes have a bias the origin does not matter, so we want the smallest ball with any
centre $c$ that holds the points.

Here is a way to bound its radius from below. Take any weights $u_i \ge 0$ that sum to 1. The largest
squared distance from $c$ is at least the weighted average, and that average is least when $c$ is the
weighted mean $\sum_i u_i\varphi(x_i)$. Substituting,

$$
r^2 \ge \sum_i u_i\,K_{ii} - \sum_{i,j}u_iu_j\,K_{ij}.
$$

The best weights make this an equality, by the strong duality of lecture 7. So the radius is the value of a
quadratic program that needs only the kernel. For the six points the centre is $(2.25, 2.25)$ and
$r^2 = 10.625$.
"""

# %%
ball = bounds.enclosing_ball(X)
u, K = ball.weights, X @ X.T
assert np.allclose(ball.centre, [2.25, 2.25])
assert np.allclose([ball.radius**2, u @ np.diag(K) - u @ K @ u], 10.625)

solution = svm.solve(svm.Problem(X, y))
ax = plotting.plot_solution(solution, w=False, limits=[(-3.5, 8), (-1.5, 6)])
angle = np.linspace(0, 2 * np.pi, 200)
ax.plot(*(ball.centre + ball.radius * np.column_stack([np.cos(angle), np.sin(angle)])).T, ":", color="gray")
picture(ax, "The two lengths that matter: the width of the band, and the size of the smallest ball.")

# %% [markdown]
r"""
Vapnik has a version of the theorem that allows a bias, which we quote. Planes that keep a margin $\rho$
from points in a ball of radius $r$ in $\mathbb{R}^m$ have

$$
h \le \min\big(\lceil r^2/\rho^2\rceil,\ m\big) + 1.
$$

For the six points $r^2/\rho^2 = 10.625/2$, which rounds up to 6. In the plane the dimension is the smaller
limit, and $h \le 3$ as before. But put the same points in a space of a million dimensions, and still
$h \le 7$. The Gaussian kernel has $k(x, x) = 1$, so all its images lie in a ball of radius 1. Its capacity
is governed by the margin alone, and that solves the puzzle of lecture 5.
"""

# %%
sizes = {"radius": ball.radius, "margin": solution.margin}
assert np.ceil((ball.radius / solution.margin) ** 2) == 6
assert bounds.margin_vc_bound(**sizes, features=2).value == 3
assert bounds.margin_vc_bound(**sizes, features=10**6).value == 7
assert bounds.enclosing_ball(X, kernels.Gaussian(gamma=0.5)).radius < 1

# %% [markdown]
r"""
### A gap in the argument

It is tempting to say: order the planes by margin, and the SVM is structural risk minimisation. But a plane
has no margin by itself. It has a margin *on a sample*, so these classes depend on the data, and lecture 5
needed them fixed in advance. The repair is a theory of **data-dependent structural risk minimisation**, in
which the fat-shattering dimension takes the place of $h$. We quote its result.

## The margin bound

Let $\|w\| \le 1$, with no bias, and let every possible point have $\|x\| \le r$. Let $n$ count the training
points whose geometric margin is below $\rho$. There is a constant $c$ such that, with probability at least
$1 - \delta$,

$$
R \le \frac nN + \sqrt{\frac cN\left(\frac{r^2}{\rho^2}\ln^2N + \ln\frac1\delta\right)}.
$$

The first term counts near misses as errors, and grows with $\rho$. The second shrinks with $\rho$. The soft
margin of lecture 9 makes the same trade. But **the theorem does not say what $c$ is**. You must supply one,
and the result shows a shape and guarantees nothing.
"""

# %%
shape = bounds.margin_bound(0.05, N=100_000, radius=1, margin=0.2, c=1)
print(shape)
assert not shape.guarantee

# %% [markdown]
r"""
## A bound that gives a number

There is a more direct measure of capacity: how well can the class agree with pure noise? Give the points
random signs $\sigma_i$. The **Rademacher complexity** is the expected value of the best average agreement.
For our class, Cauchy–Schwarz gives the best $w$, and the calculation in the first proof does the rest:

$$
\mathbb{E}\max_{\|w\| \le 1}\frac1N\sum_i\sigma_i\langle w, x_i\rangle
= \frac1N\,\mathbb{E}\,\Big\|\sum_i\sigma_ix_i\Big\|
\le \frac1N\sqrt{\mathbb{E}\,\Big\|\sum_i\sigma_ix_i\Big\|^2} \le \frac r{\sqrt N}.
$$

Now replace the error count by a ramp, which is 1 where $yf \le 0$, is 0 where $yf \ge \rho$, and is
straight in between. The ramp lies above the error and below the count of near misses. Its slope is
$1/\rho$, so it multiplies the complexity by at most that. A general theorem, which we quote, says that a
mean exceeds its sample average by at most twice the complexity plus Hoeffding's term. So for a $\rho$
**fixed in advance**, with probability at least $1 - \delta$,

$$
R \le \frac nN + \frac{2r}{\rho\sqrt N} + \sqrt{\frac{\ln(1/\delta)}{2N}}.
$$

Every constant is known. Below, the points lie on the unit sphere in 1,000 dimensions, in two loose
clusters. There are 1,000 of them, too few for Vapnik's bound to say anything. We draw the margin bound
against $\rho$, for the plane with the normal $\sum_i y_ix_i$.
"""

# %%
rng = np.random.default_rng(0)
N = m = 1000
labels = rng.choice([-1, 1], N)
points = rng.normal(size=(N, m))
points[:, 0] += 30 * labels
points /= np.linalg.norm(points, axis=1, keepdims=True)
distances = margins.geometric_margins(margins.Hyperplane(labels @ points, 0), points, labels)

rhos = np.linspace(0.08, 0.75, 100)
near_misses = np.array([np.mean(distances < rho) for rho in rhos])
total = [
    bounds.rademacher_bound(share, N=N, radius=1, margin=rho).value
    for share, rho in zip(near_misses, rhos, strict=True)
]
ax = plotting.plot_curves(rhos, {"bound": total, "$n/N$": near_misses})
ax.set(xlabel=r"margin $\rho$", ylabel="risk")
picture(ax, "The bound falls as the margin grows, until the margin reaches the points.")

assert bounds.vapnik_bound(0, h=m + 1, N=N).vacuous
assert round(bounds.rademacher_bound(np.mean(distances < 0.5), N=N, radius=1, margin=0.5).value, 2) == 0.17

# %% [markdown]
r"""
Had we committed to $\rho = 0.5$, we could promise a risk of at most 0.17. To read off the lowest point of
the curve is to choose $\rho$ from the data. That too can be made honest, by sharing $\delta$ among a list
of values, as in lecture 5.

## Leave one out

A quite different argument needs no radius. Remove point $i$, train on the rest, and test on point $i$. The
share of failures is the **leave-one-out error**. Each trial tests on a point that the machine has not seen,
so its mean over samples is exactly the expected risk after training on $N - 1$ points.

Removing a point that is not a support vector leaves the machine as it was (lecture 8 proves this), and the
machine classifies that point correctly. Only the support vectors can fail, so

$$
\text{leave-one-out error} \le \frac{\text{number of support vectors}}{N}.
$$

For the six points the bound is 3/6, and in fact none fails.
"""

# %%
result = bounds.leave_one_out(svm.Problem(X, y))
print(result)
assert (result.errors, result.bound.value) == (0, 3 / 6)

# %% [markdown]
r"""
This bounds the risk *on average over samples*. It makes no promise about the one machine that you have
trained.

## How loose are they?

On an invented distribution we can compare each bound with the truth. We train on 20 samples and count how
often each lies above the expected risk.
"""

# %%
experiment = bounds.bound_experiment(bounds.two_gaussians(), N=200, trials=20)
print(experiment)
for name in ("vapnik", "rademacher", "support vectors"):
    assert experiment.held[name] == 1
    assert experiment.values[name].mean() > 2 * experiment.risks.mean()
assert experiment.held["empirical risk"] < 1

# %%
from_gallery("bounds_and_risk")

# %% [markdown]
r"""
The bounds always held, and on average each was more than twice the risk. The empirical risk is much closer,
but is no bound. So use the theory to decide *what to optimise*, a large margin with few near misses, and
use held-out data to learn *how well you did*.

## Common mistakes

- **Quoting the margin bound with $c = 1$ as a guarantee.** Nobody promised that $c$ is 1.
- **Comparing margins across kernels or scales.** Multiply $k$ by 4 and the margin doubles, with the same
  classifier. Compare $r/\rho$.
- **Putting the observed margin into a bound that needs it fixed in advance.**
- **Counting only the misclassified points in $n$.** Every point with a margin below $\rho$ counts.
- **Taking many support vectors as proof of a bad machine.** The inequality runs only one way.

## Exercises

**How many points?** Data lie in the unit ball, and no training point will have a margin below $\rho = 0.1$.
With $\delta = 0.05$, how large must $N$ be for the Rademacher bound to reach 0.1?
"""

# %%
answer = None

enough = next(
    N for N in range(100, 10**6, 100) if bounds.rademacher_bound(0, N=N, radius=1, margin=0.1).value <= 0.1
)
mark(answer, enough)

# %% tags=["solution"]
# Both terms are multiples of 1 / sqrt(N). Add their coefficients, divide by 0.1, and square.
assert np.isclose(((2 / 0.1 + np.sqrt(np.log(20) / 2)) / 0.1) ** 2, enough, atol=100)

# %% [markdown]
r"""
**A change of units.** Train on the six points with the kernel $9\,x^\top z$. What is $r^2/\rho^2$ now?
"""

# %%
answer = None

scaled = 9 * kernels.Linear()
ratio = (bounds.enclosing_ball(X, scaled).radius / svm.solve(svm.Problem(X, y, scaled)).margin) ** 2
mark(answer, ratio)

# %% tags=["solution"]
# The feature map is 3x. The radius and the margin both triple, and their ratio stays.
assert np.isclose(ratio, 10.625 / 2)

# %% [markdown]
r"""
**Memorising.** With a very narrow Gaussian the $N$ images are orthogonal unit vectors. Take $N = 6$, with
three points in each class. What is the largest margin, and what does the fat-shattering theorem make of it?
"""

# %%
answer = None

narrow = svm.solve(svm.Problem(X, y, kernels.Gaussian(gamma=100)))
mark(answer, narrow.margin)

# %% tags=["solution"]
# By symmetry w = y / sqrt(N), so the margin is 1 / sqrt(N) and (r / rho)^2 = N. The capacity equals
# the number of points, and every point is a support vector: both theories see that nothing was learnt.
assert np.isclose(narrow.margin, 1 / np.sqrt(6))
assert len(narrow.support) == 6

# %% [markdown]
r"""
## Further reading

- N. Cristianini and J. Shawe-Taylor, *An Introduction to Support Vector Machines and Other Kernel-based
  Learning Methods* (2000).
- M. Mohri, A. Rostamizadeh and A. Talwalkar, *Foundations of Machine Learning* (2018).
- V. Vapnik, *The Nature of Statistical Learning Theory* (1995).
"""
