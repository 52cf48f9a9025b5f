# %% [markdown]
r"""
# 7. Lagrangians, KKT and duality

At an unconstrained minimum the gradient is zero. At a constrained minimum it usually is not: we would like
to go on downhill, and a wall is in the way. This lecture turns that picture into equations, and then into a
way to *prove* that a point is optimal.

**By the end you can**

- write down the KKT conditions, solve them for a small problem, and say when they are necessary and when
  sufficient;
- derive a dual problem, and use it to certify an answer;
- read a multiplier as a price;
- check the output of cvxpy.

You need gradients and Hessians. Nothing here depends on lectures 2 to 6. For this lecture $x$ is the
unknown and $f$ is the objective.
"""

# %%
import cvxpy as cp
import numpy as np
from classroom import from_gallery, mark, picture, practise, slider

from svm_from_theory import exercises, kkt, lagrangian, plotting

# %%
from_gallery("kkt_gradients")

# %% [markdown]
r"""
## The problem

$$
\text{minimise } f(x) \quad\text{subject to}\quad c_i(x) = 0 \ \ (i \in E), \qquad c_i(x) \ge 0 \ \ (i \in I).
$$

All the functions are smooth. A point is **feasible** if it meets every constraint. A constraint is
**active** there if $c_i(x) = 0$. An inactive constraint has room to spare, so small moves cannot break it.

Our example comes from the six points. The best line had $w = (\tfrac12, \tfrac12)$. A canonical separator
has $w^\top(1, 5) + b \ge 1$ and $w^\top(4, 2) + b \ge 1$, while $w^\top(1, 1) + b \le -1$. Subtract to
remove the bias: $w^\top(0, 4) \ge 2$ and $w^\top(3, 1) \ge 2$. We want the shortest such $w$. Calling it
$x$,

$$
\text{minimise } \tfrac12(x_1^2 + x_2^2)
\quad\text{subject to}\quad c_1 = 4x_2 - 2 \ge 0, \qquad c_2 = 3x_1 + x_2 - 2 \ge 0.
$$
"""

# %%
A = np.array([[0, 4], [3, 1]])
program = lagrangian.Program(
    lagrangian.Quadratic(np.eye(2), [0, 0], 0),
    variables=2,
    inequalities={"c1": lagrangian.Affine(A[0], -2), "c2": lagrangian.Affine(A[1], -2)},
)
assert np.allclose(program.constraints([1, 1]), A @ [1, 1] - 2)
assert not lagrangian.feasibility(program, [0, 0]).feasible
assert lagrangian.feasibility(program, [1, 0.5]).active == ("c1",)

# %% [markdown]
r"""
Walk along the edge of the feasible region with the slider. At each point, look for a direction that goes
downhill and stays inside.
"""


# %%
def on_the_edge(x1):
    return plotting.plot_kkt(program, [x1, max(0.5, 2 - 3 * x1)], limits=[(-0.6, 2.2), (-0.1, 1.7)])


slider(
    on_the_edge,
    "x1",
    [0.25, 0.4, 0.5, 0.8, 1.2],
    "Gradients along the edge. Only the corner has no way down.",
)

# %% [markdown]
r"""
## The KKT conditions

A small step $d$ changes $f$ by about $\nabla f^\top d$, and $c_i$ by about $\nabla c_i^\top d$. So at a
minimum there should be no $d$ with

$$
\nabla f^\top d < 0, \qquad \nabla c_i^\top d = 0 \ \ (i \in E),
\qquad \nabla c_i^\top d \ge 0 \ \ (i \in I \text{ and active}).
$$

When is there none? Form the cone of all combinations $\sum_i\lambda_i\nabla c_i$ of the active gradients,
with $\lambda_i \ge 0$ for the inequalities. If $\nabla f$ is in the cone, then
$\nabla f^\top d = \sum_i\lambda_i\nabla c_i^\top d \ge 0$ for every allowed $d$, and there is no way down.

If it is not, let $p$ be the nearest point of the cone and take $d = p - \nabla f$. As with the hulls in
lecture 1, moving from $p$ within the cone cannot bring us closer. We may add any active $\nabla c_i$, so
$\nabla c_i^\top d \ge 0$; for an equality we may also subtract it, so $\nabla c_i^\top d = 0$. We may
stretch or shrink $p$, so $p^\top d = 0$. Then $\nabla f^\top d = (p - d)^\top d = -\|d\|^2 < 0$, and $d$ is
a way down.

So **either there are multipliers, or there is a direction of descent**, and never both. This is Farkas'
lemma. To write the first case neatly, give the inactive constraints $\lambda_i = 0$, and define the
**Lagrangian**

$$
L(x, \lambda) = f(x) - \sum_i\lambda_i\,c_i(x).
$$

The **Karush–Kuhn–Tucker (KKT) conditions** are:

| Name | Condition | In words |
|---|---|---|
| stationarity | $\nabla_xL = 0$ | the walls' pushes balance the slope |
| equalities | $c_i(x) = 0$ for $i \in E$ | we are on every rail |
| inequalities | $c_i(x) \ge 0$ for $i \in I$ | we are inside every wall |
| sign | $\lambda_i \ge 0$ for $i \in I$ | a wall can push but not pull |
| complementarity | $\lambda_i\,c_i(x) = 0$ | a wall that we do not touch does not push |

To solve them by hand, guess which constraints are active, solve the equations, and check the inequalities.
Here stationarity says $x = \lambda_1(0, 4) + \lambda_2(3, 1)$.

- With neither active, $x = 0$, which is not feasible.
- With $c_1$ alone, $x = (0, \tfrac12)$, which breaks $c_2$.
- With $c_2$ alone, $x = (\tfrac35, \tfrac15)$, which breaks $c_1$.
- With both, $x = (\tfrac12, \tfrac12)$ and $\lambda = (\tfrac1{12}, \tfrac16)$. Neither multiplier is
  negative, so this is a KKT point.
"""

# %%
for guess in ([0, 0], [0, 1 / 2], [3 / 5, 1 / 5]):
    assert not lagrangian.feasibility(program, guess).feasible

x, multipliers = np.array([1 / 2, 1 / 2]), np.array([1 / 12, 1 / 6])
report = kkt.check_kkt(program, x)
print(report)
assert np.allclose(report.multipliers, multipliers)

# %% [markdown]
r"""
At any other feasible point the check returns the other half of Farkas' lemma: a direction, and a better
point.
"""

# %%
report = kkt.check_kkt(program, [1, 0.5])
print(report.verdict, report.direction, report.better_point)
assert program.objective(report.better_point) < program.objective([1, 0.5])

# %% [markdown]
r"""
### The small print

We assumed that a direction which is allowed to first order can really be followed. That needs a
**constraint qualification**. The usual one is **LICQ**: the gradients of the active constraints are
linearly independent. Under LICQ every local minimum is a KKT point, and its multipliers are unique.

Without it, a minimum may have no multipliers. Minimise $x$ subject to $-x^2 \ge 0$. The only feasible point
is 0, so it is the minimum. But the constraint's gradient is zero there, and no multiple of zero balances
$f' = 1$.
"""

# %%
assert lagrangian.licq(program, x).holds

pinched = lagrangian.Program(lambda x: x[0], variables=1, inequalities=[lambda x: -(x[0] ** 2)])
assert not lagrangian.licq(pinched, [0]).holds
assert kkt.check_kkt(pinched, [0]).verdict != "kkt_point"

# %% [markdown]
r"""
If every constraint is *affine*, first order is exact and no qualification is needed. That is the case for
the SVM.

## Convexity makes the conditions sufficient

A KKT point may be a maximum or a saddle, as a stationary point may. A function is **convex** if its graph
lies below its chords. For a smooth function that is the same as lying above its tangent planes, and as
having a positive semidefinite Hessian everywhere. A *problem* is convex if $f$ is convex, the equalities
are affine, and each inequality $c_i$ is concave.

**Theorem.** In a convex problem, every KKT point $x^*$ is a global minimum.

*Proof.* Since $\lambda_i \ge 0$ on $I$, the function $L(\cdot, \lambda)$ is convex. Its gradient is zero at
$x^*$, so $x^*$ minimises it. For any feasible $x$,

$$
f(x) \ge L(x, \lambda) \ge L(x^*, \lambda) = f(x^*).
$$

The first step drops the terms $\lambda_ic_i(x) \ge 0$, and the last is complementarity. $\square$

Nor has a convex problem any merely local minima: the chord from one to a better point would be feasible,
and would lead downhill at once. Our Hessian is the identity, so $(\tfrac12, \tfrac12)$ is proved optimal.
"""

# %%
assert lagrangian.convexity(program).verdict == "proved"
assert kkt.check_kkt(program, x, multipliers).proves_optimum

# %% [markdown]
r"""
## Duality

The first step of that proof needed neither convexity nor an optimal $\lambda$. Define the **dual function**

$$
q(\lambda) = \inf_x L(x, \lambda),
$$

over *all* $x$, feasible or not. For every feasible $x$, and every $\lambda$ with the right signs,

$$
q(\lambda) \le L(x, \lambda) \le f(x).
$$

This is **weak duality**. Each $\lambda$ gives a floor under the optimum, and each feasible $x$ a ceiling.
The difference $f(x) - q(\lambda)$ is the **duality gap**: it says how far from optimal $x$ can be, *without
our knowing the optimum*. The **dual problem** is to raise the floor as far as it will go. Being an infimum
of affine functions of $\lambda$, $q$ is always concave.
"""

# %%
from_gallery("saddle_point")

# %% [markdown]
r"""
In our example write the constraints as $Ax - 2 \ge 0$. Then $L = \tfrac12\|x\|^2 - \lambda^\top(Ax - 2)$ is
least at $x = A^\top\lambda$, and

$$
q(\lambda) = 2\lambda_1 + 2\lambda_2 - \tfrac12\|A^\top\lambda\|^2.
$$

The rough guess $\lambda = (0.1, 0.1)$ shows that no feasible point is below 0.23. The multipliers that we
found give $q = \tfrac14 = f(x^*)$, and close the gap.
"""


# %%
def q(lam):
    return 2 * np.sum(lam) - np.sum((A.T @ lam) ** 2) / 2


assert np.allclose([q([0.1, 0.1]), lagrangian.dual_function(program, [0.1, 0.1]).value], 0.23)
assert np.allclose([q(multipliers), program.objective(x)], 1 / 4)

# %% [markdown]
r"""
When floor and ceiling meet we have **strong duality**. The proof above shows that they meet at any KKT
point of a convex problem. A convex problem with a minimum has such a point if its constraints are affine,
or if it meets **Slater's condition**: some feasible point satisfies every non-affine inequality strictly.
The pinched example fails that.

With no gap, both inequalities of weak duality are equalities. So $x^*$ minimises $L(\cdot, \lambda^*)$,
while $\lambda^*$ maximises $L(x^*, \cdot)$:

$$
L(x^*, \lambda) \le L(x^*, \lambda^*) \le L(x, \lambda^*).
$$

The pair is a **saddle point**. Think of a game in which one player picks $x$ and the other sets the fines
$\lambda$. Strong duality says that it does not matter who goes first.
"""

# %%
assert lagrangian.slater(program).holds
assert not lagrangian.slater(pinched).holds
assert lagrangian.saddle_point(program, x, multipliers).holds

# %% [markdown]
r"""
Without convexity a gap can remain. Minimise $-x^2$ on $[0, 1]$ subject to $x = \tfrac12$. The optimum is
$-\tfrac14$. But the Lagrangian is concave in $x$, so it is least at an end of the interval, and
$q(\lambda) = \min(\lambda/2,\ -1 - \lambda/2)$. That is never above $-\tfrac12$, which leaves a gap of
$\tfrac14$.
"""

# %%
hill = lagrangian.Program(lambda x: -(x[0] ** 2), variables=1, equalities=[lambda x: x[0] - 0.5])
result = lagrangian.duality(hill, box=(0, 1))
assert np.allclose([result.primal, result.dual, result.gap], [-1 / 4, -1 / 2, 1 / 4], atol=1e-5)

ax = plotting.plot_dual_function(hill, 0.5, np.linspace(-2, 0, 9), box=(0, 1))
picture(ax, "In a problem that is not convex, the best floor can stay below the optimum.")

# %% [markdown]
r"""
## Multipliers are prices

Tighten constraint $i$ to $c_i(x) \ge u$, and call the new optimal value $p(u)$. In a convex problem, any
$x$ that is feasible for the tighter one has

$$
f(x) \ge L(x, \lambda^*) + \lambda_i^*u \ge p(0) + \lambda_i^*u.
$$

So $p$ lies above a line of slope $\lambda_i^*$ and touches it at $u = 0$. Where $p$ is differentiable,
$p'(0) = \lambda_i^*$. The multiplier is what the constraint costs us at the margin, and complementarity
says that a constraint with room to spare is free. We can check by moving each constraint a little and
solving again.
"""

# %%
prices = lagrangian.sensitivities(program, x)
print(prices)
assert np.allclose(prices.slopes, multipliers, atol=1e-4)

# %% [markdown]
r"""
## Asking a solver

Guessing the active set takes $2^{|I|}$ tries at worst, so in practice we call a solver. In cvxpy the
problem reads as it does on the blackboard, and each constraint carries its multiplier. A solver's status is
a claim. The KKT residuals are the evidence.
"""

# %%
v = cp.Variable(2)
walls = A @ v >= 2
mine = cp.Problem(cp.Minimize(cp.sum_squares(v) / 2), [walls])
mine.solve(solver="CLARABEL")

print(v.value, walls.dual_value)
assert np.allclose(walls.dual_value, multipliers, atol=1e-6)
assert kkt.check_cvxpy(mine).proves_optimum

# %% [markdown]
r"""
## Common mistakes

- **Mixing sign conventions.** We write $c \ge 0$ and *subtract* $\lambda c$. Other books write $g \le 0$
  and add $\lambda g$, which gives the same $\lambda$. Half of each gives the wrong sign.
- **Trusting the sign of an equality's multiplier.** It may be negative, and for `a == b` cvxpy reports the
  negative of ours.
- **Reading complementarity backwards.** A positive multiplier means an active constraint. An active
  constraint may still have a zero multiplier.
- **Stopping at stationarity.** Each failed guess above solved all of its equations. It took an inequality
  to expose it.
- **Calling a KKT point optimal** when the problem is not known to be convex.

## Exercises
"""

# %%
practise(exercises.make("kkt", seed=1), x="", active="", multipliers="", value="")

# %% [markdown]
r"""
**An equality.** Minimise $x_1^2 + x_2^2$ subject to $x_1 + x_2 - 2 = 0$. What is the multiplier, in our
convention?
"""

# %%
answer = None

rail = cp.sum(v) == 2
on_a_line = cp.Problem(cp.Minimize(cp.sum_squares(v)), [rail])
on_a_line.solve(solver="CLARABEL")
mark(answer, kkt.check_cvxpy(on_a_line).multipliers[0])

# %% tags=["solution"]
# By symmetry x = (1, 1), where the gradient (2, 2) is twice the constraint's. cvxpy has the other sign.
assert np.allclose([kkt.check_cvxpy(on_a_line).multipliers[0], rail.dual_value], [2, -2])

# %% [markdown]
r"""
## Further reading

- S. Boyd and L. Vandenberghe, *Convex Optimization* (2004).
- J. Nocedal and S. Wright, *Numerical Optimization* (2006).
"""
