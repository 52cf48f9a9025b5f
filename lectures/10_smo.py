# %% [markdown]
r"""
# 10. Sequential minimal optimisation

So far cvxpy has done the work. A general solver stores the $N \times N$ matrix $Q$ and factorises something
of that size at every iteration, which takes about $N^3$ operations. But our constraints are only a box and
one equality. Platt's **sequential minimal optimisation** (SMO) exploits that, and is short enough to write
in this lecture.

**By the end you can**

- derive the SMO step and carry it out by hand;
- state when to stop, and prove that the answer is then optimal;
- write a working solver, and test it on problems that break careless ones;
- compare four rules for choosing the pair.
"""

# %%
import time

import numpy as np
from classroom import from_gallery, mark, picture, practise

import svm_from_theory as svm
from svm_from_theory import crosscheck, datasets, exercises, kernels, lagrangian, plotting
from svm_from_theory.solvers import reference, smo

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1], [4, 4]])  # The six points and the stray.
y = np.array([1, 1, 1, -1, -1, -1, -1])
K, C = X @ X.T, 1 / 2
problem = svm.Problem(X, y, C=C)

# %%
from_gallery("smo_steps")

# %% [markdown]
r"""
## Two at a time

We want to maximise $W(\alpha) = \sum_i\alpha_i - \tfrac12\alpha^\top Q\alpha$, with $y^\top\alpha = 0$ and
$0 \le \alpha_i \le C$. The simplest idea is to improve one multiplier at a time. But the equality fixes
each one once the others are known. The *minimal* move changes two, along a diagonal of their box.
"""

# %%
from_gallery("smo_step")

# %% [markdown]
r"""
Choose a pair $(i, j)$, and move an amount $t$ of force from one to the other:

$$
\alpha_i \leftarrow \alpha_i + y_it, \qquad \alpha_j \leftarrow \alpha_j - y_jt.
$$

This keeps $y^\top\alpha = 0$, and changes $w$ by $t\,(\varphi(x_i) - \varphi(x_j))$. Since
$W = \sum_k\alpha_k - \tfrac12\|w\|^2$, its change is

$$
\Delta W = t\,(y_i - y_j) - t\,\langle w, \varphi(x_i) - \varphi(x_j)\rangle -
\tfrac12t^2\|\varphi(x_i) - \varphi(x_j)\|^2.
$$

Recall from lecture 9 the number $r_i = y_i - \langle w, \varphi(x_i)\rangle$, the bias that point $i$ would
like. With it,

$$
\Delta W = t\,(r_i - r_j) - \tfrac12\eta\,t^2, \qquad \eta = K_{ii} + K_{jj} - 2K_{ij}.
$$

That is a parabola. Its slope is the disagreement between the two points, and its **curvature** $\eta$ is
their squared distance in feature space. The top is at

$$
t = \frac{r_i - r_j}{\eta}.
$$

### Clipping

The top may lie outside the box. Name the pair so that $r_i > r_j$, and then $t$ is positive. The *room* for
$\alpha_iy_i$ to rise is $C - \alpha_i$ if $y_i = +1$, and $\alpha_i$ otherwise. The room for $\alpha_jy_j$
to fall is $\alpha_j$ if $y_j = +1$, and $C - \alpha_j$ otherwise. The parabola climbs all the way to its
top, so the best feasible $t$ is the least of the three numbers.

Two copies of one point have $\eta = 0$. Then $W$ is a straight line, and we go as far as the box allows.
Afterwards each $r_k$ falls by $t\,(K_{ik} - K_{jk})$. **A step needs just two rows of $K$.**
"""


# %%
def room(alpha, y, C):
    """How far each alpha * y can rise, and how far it can fall."""
    return np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)


def step(i, j, alpha, r, K, y, C):
    """The best move for a pair with r[i] > r[j]. Returns the new alpha and r."""
    up, down = room(alpha, y, C)
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    t = min((r[i] - r[j]) / eta if eta > 0 else np.inf, up[i], down[j])
    alpha = alpha.copy()
    alpha[i] += y[i] * t
    alpha[j] -= y[j] * t
    return alpha, r - t * (K[i] - K[j])


# %% [markdown]
r"""
### Two steps by hand

Start from $\alpha = 0$, which is feasible. Then $w = 0$ and $r = y$.

**The pair (0, 3).** The slope is $1 - (-1) = 2$. The points are $(1, 5)$ and $(1, 1)$, so $\eta = 16$ and
$t = \tfrac18$. That is within the box. Now $\alpha_0 = \alpha_3 = \tfrac18$, $w = (0, \tfrac12)$ and
$W = \tfrac18$.

**The pair (1, 6).** Now $r_1 = 0$ and $r_6 = -3$, so the slope is 3. The points are $(4, 2)$ and $(4, 4)$,
so $\eta = 4$. The top is at $t = \tfrac34$, but there is room for only $\tfrac12$. So
$\alpha_1 = \alpha_6 = \tfrac12$, and $W = \tfrac98$.
"""

# %%
first, r = step(0, 3, np.zeros(7), y, K, y, C)
assert np.allclose(first, [1 / 8, 0, 0, 1 / 8, 0, 0, 0])
assert np.allclose([*(first * y) @ X, r[1], r[6]], [0, 1 / 2, 0, -3])

second, r = step(1, 6, first, r, K, y, C)
assert np.allclose(second, [1 / 8, 1 / 2, 0, 1 / 8, 0, 0, 1 / 2])
assert np.allclose([lagrangian.dual_objective(a, y, K) for a in (first, second)], [1 / 8, 9 / 8])

theirs = list(smo.steps(problem, rule="most_violating"))
assert np.allclose([theirs[0].curvature, theirs[1].curvature, theirs[1].unclipped], [16, 4, 3 / 4])
picture(
    plotting.plot_smo_step(problem, first, theirs[1]), "Our second step is stopped by the corner of the box."
)

# %% [markdown]
r"""
### The same step in Platt's notation

Most books work with $\alpha_j$ and the errors $E_k = f(x_k) - y_k$. As $E_k = b - r_k$, the bias cancels
from $E_i - E_j = r_j - r_i$, and our step reads

$$
\alpha_j^{\text{new}} = \alpha_j + \frac{y_j(E_i - E_j)}{\eta} \ \text{ clipped to } [L, H], \qquad
\alpha_i^{\text{new}} = \alpha_i + y_iy_j\,(\alpha_j - \alpha_j^{\text{new}}).
$$

The ends come from asking that both new multipliers lie in $[0, C]$:

| Labels | What stays fixed | $L$ | $H$ |
|---|---|---|---|
| equal | $\alpha_i + \alpha_j$ | $\max(0, \alpha_i + \alpha_j - C)$ | $\min(C, \alpha_i + \alpha_j)$ |
| opposite | $\alpha_j - \alpha_i$ | $\max(0, \alpha_j - \alpha_i)$ | $\min(C, C + \alpha_j - \alpha_i)$ |

## When to stop

A pair can improve $W$ exactly when $i$ has room to rise, $j$ has room to fall, and $r_i > r_j$. So no pair
can if

$$
\max_{i \text{ can rise}} r_i \le \min_{j \text{ can fall}} r_j.
$$

Could a move of three multipliers still help? No. Look back at the inequalities on the bias in lecture 9.
They say that $b \ge r_i$ for the points that can rise, and $b \le r_j$ for those that can fall. So the
condition above says that some $b$ meets all of them. Those are the KKT conditions, and the problem is
convex, so $\alpha$ is optimal.

The amount by which the left side exceeds the right is the **violation**. We stop when it is below a
tolerance, and this is what `tol` means here and in LIBSVM. The two points that attain it are the **most
violating pair**, a natural choice for the next step. That completes the algorithm.
"""


# %%
def my_smo(K, y, C, tol=1e-6, trace=None):
    alpha, r = np.zeros(len(y)), y.astype(float)
    for _ in range(100_000):
        up, down = room(alpha, y, C)
        crumb = 1e-12 * alpha.max()  # Room that is only rounding error does not count.
        i = np.where(up > crumb, r, -np.inf).argmax()
        j = np.where(down > crumb, r, np.inf).argmin()
        if r[i] - r[j] <= tol:
            return alpha, (r[i] + r[j]) / 2
        alpha, r = step(i, j, alpha, r, K, y, C)
        if trace is not None:
            trace.append(alpha)
    raise RuntimeError("SMO did not converge.")


trace = []
alpha, b = my_smo(K, y, C, trace=trace)
print(f"{len(trace)} steps: 32 alpha = {32 * alpha}, b = {b:.4f}")
assert np.allclose([*32 * alpha, b], [13, 16, 0, 9, 4, 0, 16, -7 / 4], atol=1e-4)

# %% [markdown]
r"""
It is the answer that cvxpy gave. But one example is a poor test. `check_trace` verifies every step of a
run. `check_solver` tries a solver on a battery of problems with known traps, such as duplicate points and a
bias with no free support vector.
"""

# %%
assert crosscheck.check_trace(problem, trace).valid

scoreboard = crosscheck.check_solver(my_smo, levels=["easy", "soft", "kernel", "degenerate"])
print(scoreboard)
assert scoreboard.passed

# %% [markdown]
r"""
## Choosing the pair

Any violating pair makes progress, but some make much more.

- **Random.** Take each point that violates its KKT condition, with a random partner. This is the classroom
  version. Many partners cannot move at all.
- **Platt's heuristics.** Sweep over all the points, then over the free ones until they settle, and repeat.
  Choose the partner with the largest $|E_i - E_j|$.
- **Most violating pair.** The steepest slope, as above.
- **Second order.** An unclipped step gains $(r_i - r_j)^2/(2\eta)$, so a steep slope is worth little if the
  curvature is large. Fan, Chen and Lin keep the most violating $i$ and choose $j$ to maximise this gain. It
  needs only row $i$ and the diagonal of $K$. LIBSVM uses this rule.
"""

# %%
from_gallery("selection_rules")

# %%
moons = svm.Problem(*datasets.moons(60, noise=0.2, seed=0), kernels.Gaussian(gamma=1), C=10)
count = {rule: sum(1 for _ in smo.steps(moons, rule=rule, tol=1e-4)) for rule in smo.RULES}
print(count)
assert count["second_order"] < count["most_violating"] < count["random"]

# %% [markdown]
r"""
The dual value rises at every step. The duality gap need not fall at every step, because the primal value of
the current $w$ jumps about. But it is a true bound on how much remains to be gained, at any moment.
"""

# %%
values, gaps = np.array([(each.dual, each.gap) for each in theirs]).T
assert np.all(np.diff(values) > 0)
assert np.any(np.diff(gaps) > 0)
assert np.all(53 / 32 - values <= gaps + 1e-12)

ax = plotting.plot_curves(np.arange(1, 13), {"dual": values[:12], "primal": (values + gaps)[:12]})
ax.set(xlabel="step", ylabel="objective")
picture(ax, "The first steps on the seven points. The optimum is trapped between the two curves.")

# %% [markdown]
r"""
## What it costs

A step costs $O(N)$ operations and two rows of $K$, which can be computed when they are needed. The number
of steps depends on the problem, and grows with $C$. An interior-point solver takes only a few iterations,
but each costs $O(N^3)$. Let us measure both. The times are those of the computer that ran this page.
"""


# %%
def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def general_solver(problem):
    return reference.soft_dual(problem).solve()


general_solver(problem)  # The first call also loads cvxpy.
for N in (100, 200, 400, 800):
    big = svm.Problem(*datasets.moons(N, noise=0.3, seed=0), kernels.Gaussian(gamma=1), C=1)
    ours, general = seconds(my_smo, big.gram, big.y, 1, 1e-3), seconds(general_solver, big)
    print(f"N = {N}: our SMO {ours:.3f} s, the general solver {general:.3f} s")

# %% [markdown]
r"""
Do not expect to see the full cube at such small sizes. The comparison also flatters SMO, which stops at a
looser tolerance. High accuracy is its weak point, and so is a large $C$ on badly scaled features, where its
steps become tiny. Production solvers add a cache of rows, and *shrinking*, which sets aside the points that
seem settled at a bound. `solve(problem, method="fast")` is of that kind.

## Common mistakes

- **Dividing by $\eta = 0$**, or skipping such pairs. With duplicate points they may be the only ones that
  can move.
- **Using the wrong sign of $\eta$.** Some texts define it as $2K_{ij} - K_{ii} - K_{jj}$, and subtract the
  step.
- **Updating $\alpha_i$ from the unclipped $\alpha_j$.** That breaks $y^\top\alpha = 0$.
- **Stopping after a few passes in which nothing changed.** With random partners that may be bad luck.
  Measure the violation.
- **Returning quietly at the step limit.** An unfinished $\alpha$ looks just like a finished one.

## Exercises
"""

# %%
practise(exercises.make("smo_step", seed=1), ends="", unclipped="", alpha="", gain="")

# %% [markdown]
r"""
**The second-order rule.** At $\alpha = 0$ take $i = 0$. Which partner $j$ does the rule of Fan, Chen and
Lin choose among the seven points?
"""

# %%
answer = None

chosen = next(smo.steps(problem, rule="second_order"))
mark(answer, chosen.j)

# %% tags=["solution"]
# Every point of class -1 offers the slope 2, so the gain is largest for the nearest one: the stray.
assert chosen.j == 3 + np.linalg.norm(X[3:] - X[0], axis=1).argmin() == 6

# %% [markdown]
r"""
**Break it.** Copy `my_smo` and plant one of the mistakes above, or return the wrong bias. Does the example
of this lecture expose it? Does `check_solver`? Here is one to start with.
"""


# %%
def careless(K, y, C):
    alpha, _ = my_smo(K, y, C)
    return alpha, np.mean((y - K @ (alpha * y))[alpha > 0])


assert crosscheck.check_solver(careless, levels="easy").passed
assert not crosscheck.check_solver(careless, levels="soft").passed

# %% [markdown]
r"""
## Further reading

- J. Platt, "Sequential minimal optimization: a fast algorithm for training support vector machines" (1998).
- R.-E. Fan, P.-H. Chen and C.-J. Lin, "Working set selection using second order information for training
  support vector machines" (2005).
"""
