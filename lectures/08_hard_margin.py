# %% [markdown]
r"""
# 8. The hard margin

We now have a goal, the plane with the largest margin, and a method, Lagrangian duality. Putting them
together explains the support vectors, the shortest segment between the hulls, and why kernels can be used
at all.

**By the end you can**

- write the maximum-margin problem as a quadratic program, and derive its dual;
- solve both with cvxpy, and recover $w$ and $b$ from the multipliers;
- prove an answer optimal, and diagnose one that is not;
- say what is unique about the solution, and what happens when there is none.
"""

# %%
import cvxpy as cp
import numpy as np
from classroom import from_gallery, mark, picture, practise, slider

import svm_from_theory as svm
from svm_from_theory import exercises, kernels, lagrangian, margins, plotting

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1]])
y = np.array([1, 1, 1, -1, -1, -1])
problem = svm.Problem(X, y)

# %%
from_gallery("maximum_margin")

# %% [markdown]
r"""
## The primal

We want to maximise $\min_i y_if(x_i)/\|w\|$, which is neither smooth nor concave. But scaling $(w, b)$
changes nothing, so we may insist that every functional margin be at least 1. The geometric margin is then
at least $1/\|w\|$, with equality in canonical form. Maximising $1/\|w\|$ is minimising $\|w\|$, or its
square:

$$
\text{minimise } \tfrac12\|w\|^2 \quad\text{subject to}\quad y_i(w^\top x_i + b) \ge 1 \quad\text{for all } i.
$$

At the optimum some constraint is active, or we could shrink $(w, b)$, so the answer is canonical by itself.
The objective is convex and the constraints are affine. By lecture 7, the KKT conditions are both necessary
and sufficient. The margin is called *hard* because no point may enter it.
"""

# %%
w, b = cp.Variable(2), cp.Variable()
outside = cp.multiply(y, X @ w + b) >= 1
primal = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2), [outside])
primal.solve(solver="CLARABEL")

print("w", w.value, " b", b.value.round(4), " multipliers", outside.dual_value)
assert np.allclose([*w.value, b.value, primal.value], [1 / 2, 1 / 2, -2, 1 / 4], atol=1e-6)

# %% [markdown]
r"""
There is the line that we found with a ruler: $w = (\tfrac12, \tfrac12)$ and $b = -2$, with the value
$\tfrac14$. Half of the multipliers are zero. Let us see why.

## The dual

Give constraint $i$ the multiplier $\alpha_i \ge 0$:

$$
L(w, b, \alpha) = \tfrac12\|w\|^2 - \sum_i\alpha_i\big[y_i(w^\top x_i + b) - 1\big]
= \tfrac12\|w\|^2 - w^\top\sum_i\alpha_iy_ix_i - b\sum_i\alpha_iy_i + \sum_i\alpha_i.
$$

The dual function is its infimum over $w$ and $b$. In $b$ it is linear, so the infimum is $-\infty$ unless
the coefficient vanishes. In $w$ it is a bowl, lowest where the gradient is zero. So

$$
\sum_i\alpha_iy_i = 0, \qquad w = \sum_i\alpha_iy_ix_i.
$$

Substitute. The first two terms become $\tfrac12\|w\|^2 - \|w\|^2 = -\tfrac12\|w\|^2$, and the third is
gone. With $Q_{ij} = y_iy_j\,x_i^\top x_j$ we have $\|w\|^2 = \alpha^\top Q\alpha$, and the **dual problem**
is

$$
\text{maximise } W(\alpha) = \sum_i\alpha_i - \tfrac12\alpha^\top Q\alpha
\quad\text{subject to}\quad y^\top\alpha = 0, \quad \alpha \ge 0.
$$

The points appear only in inner products. So we may put $Q_{ij} = y_iy_j\,k(x_i, x_j)$, and the number of
unknowns stays at $N$ however large the feature space is. The Hessian of $W$ is $-Q$, and
$\alpha^\top Q\alpha = c^\top Kc$ with $c_i = \alpha_iy_i$. Thus Mercer's condition on $K$ is just what
makes $W$ concave, and every local maximum global.
"""

# %%
Q = np.outer(y, y) * (X @ X.T)
a = cp.Variable(6)
balance = y @ a == 0
# psd_wrap tells cvxpy that Q is PSD. Its own test can be misled by rounding in a singular matrix.
dual = cp.Problem(cp.Maximize(cp.sum(a) - cp.quad_form(a, cp.psd_wrap(Q)) / 2), [balance, a >= 0])
dual.solve(solver="CLARABEL")

alpha = a.value
print(alpha)
assert np.allclose(alpha, [1 / 12, 1 / 6, 0, 1 / 4, 0, 0], atol=1e-6)
assert np.allclose(alpha, outside.dual_value, atol=1e-6)
assert np.isclose(dual.value, primal.value)
assert lagrangian.convexity(problem).verdict == "proved"

# %% [markdown]
r"""
We get $\alpha = (\tfrac1{12}, \tfrac16, 0, \tfrac14, 0, 0)$, the multipliers of the primal, and the same
value. You have seen $\tfrac1{12}$ and $\tfrac16$ before: they were the prices in lecture 7.

## Support vectors

Complementarity reads

$$
\alpha_i\,\big[y_if(x_i) - 1\big] = 0.
$$

A point beyond the margin has $\alpha_i = 0$. A point with $\alpha_i > 0$ is a **support vector**, and lies
exactly on its margin plane. Three things follow.

**The bias.** For any support vector $s$ we have $y_sf(x_s) = 1$. Multiply by $y_s$, and
$b = y_s - w^\top x_s$. In floating point it is safer to average this over all of them.

**Prediction** needs only the support vectors, since $f(x) = \sum_{\alpha_i > 0}\alpha_iy_i\,k(x_i, x) + b$.
A linear machine needs only $w$ and $b$.

**The other points do not matter.** Delete one, and what is left of $(w, b, \alpha)$ still meets every KKT
condition. So it is still optimal. That was the fact behind the leave-one-out bound.
"""

# %%
support = alpha > 1e-6  # An interior-point solver returns tiny numbers, not zeros.
w_dual = (alpha * y) @ X
b_dual = np.mean(y[support] - X[support] @ w_dual)
assert np.allclose([*w_dual, b_dual], [1 / 2, 1 / 2, -2], atol=1e-6)

alone = svm.solve(svm.Problem(X[support], y[support]))
assert np.allclose([*alone.w, alone.bias], [1 / 2, 1 / 2, -2])

# %% [markdown]
r"""
Slide point 2 down the diagonal from $(4, 4)$. Nothing happens until it reaches the margin plane at
$(3, 3)$. From then on it pushes the boundary before it.
"""


# %%
def with_point_2_at(t):
    return svm.solve(svm.Problem(np.vstack([X[:2], [t, t], X[3:]]), y))


assert np.allclose([with_point_2_at(t).margin for t in (4, 3.5, 3)], np.sqrt(2))
assert with_point_2_at(2.5).margin < np.sqrt(2)
slider(
    lambda t: plotting.plot_solution(with_point_2_at(t), w=False, limits=[(-3, 7), (-1.6, 5.6)]),
    "t",
    [4, 3.5, 3, 2.5, 2],
    "Point 2 at (t, t). It has no influence until it touches the margin.",
)

# %% [markdown]
r"""
## What the multipliers mean

**Forces.** Let each support vector push on the band, along the normal, with the force $\alpha_i$. Then
$\sum_i\alpha_iy_i = 0$ says that the forces from the two sides balance:
$\tfrac1{12} + \tfrac16 = \tfrac14$.

**The margin.** Add up the complementarity conditions, and use the two equations from the Lagrangian:

$$
\sum_i\alpha_i = \sum_i\alpha_iy_i(w^\top x_i + b) = \|w\|^2 + b\cdot 0 = \frac1{\text{margin}^2}.
$$

Here $\sum_i\alpha_i = \tfrac12$, and the margin is $\sqrt2$. So we know the margin even when $w$ has
infinitely many coordinates.

**The hulls.** Each class holds the same total, say $s$. Then $u = \alpha/s$ is a set of convex weights on
each class, and picks out points $c_+$ and $c_-$ of the two hulls. Since $w = s(c_+ - c_-)$,

$$
W = 2s - \tfrac12s^2D^2, \qquad D = \|c_+ - c_-\|.
$$

The best $s$ is $2/D^2$, which gives $W = 2/D^2$. To maximise $W$ is to minimise $D$. **The dual problem is
the search for the shortest segment between the hulls.** Our weights are $\tfrac13$ and $\tfrac23$ on points
0 and 1, which gives $c_+ = (3, 3)$.
"""

# %%
assert np.allclose([alpha.sum(), w_dual @ w_dual], 1 / 2, atol=1e-6)

u = alpha / alpha[y > 0].sum()
assert np.allclose(u[:2], [1 / 3, 2 / 3], atol=1e-5)
assert np.allclose(u[y > 0] @ X[y > 0], [3, 3], atol=1e-5)
assert np.allclose(margins.closest_hull_points(X, y).alpha, alpha, atol=1e-6)

# %%
from_gallery("convex_hulls")

# %% [markdown]
r"""
If the hulls meet, then $D = 0$ and $W = 2s$ grows without limit. An unbounded dual is the proof of an
infeasible primal, and the weights are the witness of lecture 1. That is what `solve` hands back for the
seven points.
"""

# %%
X7, y7 = np.vstack([X, [4, 4]]), np.append(y, -1)
try:
    svm.solve(svm.Problem(X7, y7))
except svm.errors.NotSeparableError as error:
    witness = error.witness
print(witness)

values = [lagrangian.dual_objective(s * witness.weights, y7, X7 @ X7.T) for s in (1, 10, 100)]
assert np.allclose(values, [2, 20, 200])

# %% [markdown]
r"""
## Proving the answer

`solve` finds the same multipliers, cleans the zeros, and verifies the result. `certify` shows the evidence:
each KKT residual, and the duality gap. For small problems with rational data there is also an answer in
fractions, with no tolerance at all.
"""

# %%
solution = svm.solve(problem)
print(svm.certify(solution))
print(svm.solve(problem, method="exact"))
assert solution.support.tolist() == [0, 1, 3]
picture(plotting.plot_margin(solution), "The maximum-margin classifier of the six points.")

# %% [markdown]
r"""
`check` does the same for anyone's numbers. Ours pass. Now make a slip that is found in print, and leave the
$\tfrac12$ out of the dual. The solver is happy to solve the wrong problem. It returns half of $\alpha$, and
so half of $w$.
"""

# %%
assert svm.check(problem, alpha=alpha, bias=b_dual, w=w_dual).verdict == "optimal"

slip = cp.Problem(cp.Maximize(cp.sum(a) - cp.quad_form(a, cp.psd_wrap(Q))), [balance, a >= 0])
slip.solve(solver="CLARABEL")
assert slip.status == "optimal"
assert np.allclose(a.value, alpha / 2, atol=1e-6)

report = svm.check(problem, alpha=a.value)
print(report.mistakes[0])
assert report.mistakes[0].name == "missing_half"

# %% [markdown]
r"""
## What is unique

**$w$ is unique.** If two optima had different $w$, their midpoint would be feasible, and shorter, because
$\|w\|^2$ is strictly convex. With a hard margin, $b$ then follows from any support vector.

**$\alpha$ need not be.** Add the point $(3, 3)$, which lies on the margin plane between points 0 and 1. It
can carry their whole load, or none of it, or any share. All these $\alpha$ give the same $w$. Four
constraints are now active on three unknowns, so LICQ fails. That costs us the uniqueness of the
multipliers, but not their existence, as the constraints are affine.
"""

# %%
crowded = svm.Problem(np.vstack([X, [3, 3]]), np.append(y, 1))
for multipliers in ([1 / 12, 1 / 6, 0, 1 / 4, 0, 0, 0], [0, 0, 0, 1 / 4, 0, 0, 1 / 4]):
    assert svm.certify(svm.Solution(crowded, multipliers)).verdict == "optimal"

print(lagrangian.licq(lagrangian.primal_program(crowded), [1 / 2, 1 / 2, -2]))
assert not svm.solve(crowded, method="exact").alpha_is_unique

# %% [markdown]
r"""
## Common mistakes

- **Leaving out the $\tfrac12$**, or supplying it twice to a solver that already has it.
- **Leaving out $y^\top\alpha = 0$.** That is the dual of a machine with no bias.
- **Testing `alpha > 0` on a solver's output.** Every point then looks like a support vector.
- **Assuming LICQ.** It fails whenever more than $m + 1$ points are on the margin, and we do not need it.
- **Comparing two solvers by $\alpha$.** Compare the objective and the values of $f$.

## Exercises
"""

# %%
practise(exercises.make("hard_margin", seed=1), w="", b="", alpha="", margin="")

# %% [markdown]
r"""
**Your own kernel machine.** Change the cvxpy dual above to use the Gram matrix `K` below, on the seven
points. Put your multipliers in `answer`. If they are wrong, the report will try to say why.
"""

# %%
curved = svm.Problem(X7, y7, kernels.Gaussian(gamma=0.1))
K = curved.gram
answer = None

print("Not answered yet." if answer is None else svm.check(curved, alpha=answer))

# %% tags=["solution"]
a = cp.Variable(7)
objective = cp.sum(a) - cp.quad_form(a, cp.psd_wrap(np.outer(y7, y7) * K)) / 2
cp.Problem(cp.Maximize(objective), [y7 @ a == 0, a >= 0]).solve(solver="CLARABEL")
assert svm.check(curved, alpha=a.value).verdict == "optimal"

# %% [markdown]
r"""
**A change of units.** Multiply the six points by 10. What is $\sum_i\alpha_i$ now?
"""

# %%
answer = None
mark(answer, svm.solve(svm.Problem(10 * X, y)).alpha.sum())

# %% tags=["solution"]
# The margin is 10 times as large, and the sum is 1 / margin^2. So no fixed threshold can tell
# which multipliers are zero: it must be relative to their size.
assert np.isclose(svm.solve(svm.Problem(10 * X, y)).alpha.sum(), 1 / 200)

# %% [markdown]
r"""
## Further reading

- B. Boser, I. Guyon and V. Vapnik, "A training algorithm for optimal margin classifiers" (1992).
- C. Burges, "A tutorial on support vector machines for pattern recognition" (1998).
"""
