# %% [markdown]
r"""
# 1. Linear classifiers and margins

We are given $N$ points $x_i \in \mathbb{R}^m$, each with a label $y_i \in \{-1, +1\}$, and must guess the
label of a point that we have not seen. This lecture tries the simplest rule there is: draw a line.

**By the end you can**

- measure the distance from a point to a plane, and tell a functional margin from a geometric one;
- prove that two classes can be separated, or that they cannot;
- run the perceptron, and bound the number of its mistakes;
- find the best line for a small set with a ruler.

You need inner products and the Cauchy–Schwarz inequality.
"""

# %%
import numpy as np
from classroom import from_gallery, mark, picture, practise, slider

from svm_from_theory import exercises, margins, plotting

# %%
from_gallery("two_classes")

# %% [markdown]
r"""
## Six points

The same six points will follow us through the course. They are few enough for pencil and paper. We number
them from 0, as Python does.
"""

# %%
X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1]])
y = np.array([1, 1, 1, -1, -1, -1])

ax = plotting.plot_points(X, y)
for i, point in enumerate(X):
    plotting.label(ax, str(i), point)
picture(ax, "The six points. Points 0, 1 and 2 have the label +1, and points 3, 4 and 5 have the label -1.")

# %% [markdown]
r"""
## A plane, and the distance to it

A **linear classifier** computes $f(x) = w^\top x + b$ and answers with its sign. We settle ties by taking
$\operatorname{sign} 0 = +1$. The set where $f = 0$ is the **boundary**: a line in $\mathbb{R}^2$, and a
hyperplane in general. We shall just say *plane*.
"""

# %%
from_gallery("plane_and_normal")

# %% [markdown]
r"""
If $u$ and $v$ both lie on the plane, then $w^\top(u - v) = f(u) - f(v) = 0$. So $w$ is perpendicular to
every direction within the plane. Now take any $x$, let $p$ be the foot of its perpendicular, and write
$x = p + d\,w/\|w\|$, where $d$ is the signed distance. Since $f(p) = 0$,

$$
f(x) = f(p) + d\,\frac{w^\top w}{\|w\|} = d\,\|w\|, \qquad\text{so}\qquad d = \frac{f(x)}{\|w\|}.
$$

In words, $f$ measures distance from the plane in units of $1/\|w\|$. With $x = 0$ we find that the plane is
$|b|/\|w\|$ from the origin.

Let us guess a line for the six points: $3x_1 + 4x_2 - 15 = 0$. Here $\|w\| = 5$, so the line is 3 from the
origin.
"""

# %%
guess = margins.Hyperplane([3, 4], -15)
print(guess.decision(X))
assert np.array_equal(guess.predict(X), y)
assert np.linalg.norm(guess.w) == 5
assert guess.distance_to_origin == 3

# %% [markdown]
r"""
## Two kinds of margin

A point is on its own side of the plane when $y_i$ and $f(x_i)$ have the same sign. Their product says both
whether it is, and by how much:

$$
\text{functional margin } y_i f(x_i), \qquad \text{geometric margin } \frac{y_i f(x_i)}{\|w\|}.
$$

The margin of a whole set, of either kind, is that of its worst point. Our guess has functional margin 5 and
geometric margin 1, both at point 1.

Multiply $w$ and $b$ by 10. The line does not move, yet the functional margin becomes 50. So the functional
margin alone says nothing about a line. The geometric margin is a distance, and stays at 1.
"""

# %%
print("functional", margins.functional_margins(guess, X, y))
print("geometric ", margins.geometric_margins(guess, X, y))

assert margins.functional_margins(guess, X, y)[1] == margins.functional_margin(guess, X, y) == 5
assert margins.functional_margin(guess.scaled(10), X, y) == 50
assert margins.geometric_margin(guess.scaled(10), X, y) == margins.geometric_margin(guess, X, y) == 1

# %%
from_gallery("rescaling")

# %% [markdown]
r"""
This freedom of scale is a nuisance, so we spend it. Divide $(w, b)$ by the functional margin, and the
nearest point has $y_i f(x_i) = 1$. That is the **canonical form** of the plane. The nearest point then lies
on one of the **margin planes** $f = \pm 1$, and by the distance formula each of those is $1/\|w\|$ from the
boundary:

$$
\text{margin} = \frac{1}{\|w\|}, \qquad \text{width of the empty band} = \frac{2}{\|w\|}.
$$

A large margin is a short $w$. The whole course rests on that exchange.
"""

# %%
canonical = guess.canonical(X, y)
print(canonical)
assert np.isclose(canonical.margin, 1)
assert np.isclose(canonical.width, 2)

# %% [markdown]
r"""
## When does a line exist?

The data are **linearly separable** if some $(w, b)$ has $y_i f(x_i) > 0$ for all $i$. After scaling, we may
ask for $y_i(w^\top x_i + b) \ge 1$. These inequalities are linear in the unknowns, so a linear program
decides the matter.

If the answer is yes, the plane is the proof. What would prove a no? Add a seventh point, a stray of class
$-1$ at $(4, 4)$. It will return whenever we need trouble.
"""

# %%
X7, y7 = np.vstack([X, [4, 4]]), np.append(y, -1)
picture(plotting.plot_hulls(X7, y7), "With the stray point, the convex hulls of the two classes overlap.")

# %% [markdown]
r"""
The **convex hull** of a class is the set of its weighted averages $\sum_i u_i x_i$, with $u_i \ge 0$ and
$\sum_i u_i = 1$. Because the weights sum to 1, $f(\sum_i u_i x_i) = \sum_i u_i f(x_i)$. So an $f$ that is
positive on a class is positive on its whole hull, and likewise for negative. A point in *both* hulls would
need both signs. Such a point is a **witness** that no separator exists, and anyone can check it. Here

$$
(4, 4) = \tfrac29\,(1, 5) + \tfrac19\,(4, 2) + \tfrac69\,(5, 4).
$$
"""

# %%
assert margins.separability(X, y).separable
print(margins.separability(X7, y7).witness)
assert np.allclose(np.array([2, 1, 6]) / 9 @ X[:3], [4, 4])

# %% [markdown]
r"""
The last section will show the converse: if the hulls do not meet, there is a separator. So one of the two
proofs always exists. This is our first taste of duality.

## Two forerunners

### Fisher's discriminant

Project the points on a direction $w$. Fisher wanted the two class means $\mu_+$ and $\mu_-$ to land far
apart, compared with the spread within the classes. With the scatter matrix
$S = \sum_i (x_i - \mu_{y_i})(x_i - \mu_{y_i})^\top$ and $\Delta = \mu_+ - \mu_-$, he maximised

$$
J(w) = \frac{(w^\top \Delta)^2}{w^\top S w}.
$$

Suppose that $S$ is invertible, and put $v = S^{1/2}w$. Then $J = (v^\top S^{-1/2}\Delta)^2/\|v\|^2$, and by
Cauchy–Schwarz this is largest when $v$ is parallel to $S^{-1/2}\Delta$. Hence $w = S^{-1}\Delta$. We put
the boundary halfway between the means. Every point has a say in this line, however far from it, and nothing
makes it separate the classes even when that is possible.

### Rosenblatt's perceptron

The perceptron listens only to mistakes. Start from $w = 0$ and $b = 0$ and visit the points in turn.
Whenever $y_i f(x_i) \le 0$, add $y_i x_i$ to $w$ and $y_i$ to $b$. That raises $y_i f(x_i)$ by
$\|x_i\|^2 + 1$, although it may spoil other points. On the six points it stops after 12 mistakes.
"""

# %%
w, b, mistakes = np.zeros(2), 0, 0
while (y * (X @ w + b) <= 0).any():
    for x_i, y_i in zip(X, y, strict=True):
        if y_i * (w @ x_i + b) <= 0:
            w, b, mistakes = w + y_i * x_i, b + y_i, mistakes + 1

print(f"w = {w}, b = {b}, after {mistakes} mistakes")
assert mistakes == len(list(margins.perceptron_steps(X, y))) == 12
assert np.allclose(w, margins.perceptron(X, y).classifier.w)

# %%
from_gallery("perceptron_steps")

# %% [markdown]
r"""
Why does it stop at all? Append a constant to each point, $\tilde x_i = (x_i, 1)$, so that with
$\tilde w = (w, b)$ the update is $\tilde w \leftarrow \tilde w + y_i\tilde x_i$.

**Novikoff's theorem.** Suppose that every $\|\tilde x_i\| \le R$, and that some unit vector $u$ has
$y_i u^\top \tilde x_i \ge \rho > 0$ for all $i$. Then the perceptron makes at most $(R/\rho)^2$ mistakes.

*Proof.* Each update makes progress along $u$, because it adds $y_i u^\top\tilde x_i \ge \rho$ to
$u^\top \tilde w$. But it cannot lengthen $\tilde w$ much, because it happens only when
$y_i\tilde w^\top\tilde x_i \le 0$:

$$
\|\tilde w + y_i\tilde x_i\|^2
= \|\tilde w\|^2 + 2y_i\tilde w^\top\tilde x_i + \|\tilde x_i\|^2 \le \|\tilde w\|^2 + R^2.
$$

After $t$ mistakes, therefore, $t\rho \le u^\top\tilde w \le \|\tilde w\| \le \sqrt t\,R$, and so
$t \le (R/\rho)^2$. $\square$

Neither the number of points nor the dimension appears. Only the margin matters, measured against the size
of the data. For the six points $R^2 = 42$ and $\rho^2 = 2/9$, so the bound is 189. It is loose, but it is a
guarantee.
"""

# %%
bound = margins.novikoff_bound(X, y)
print(bound)
assert np.allclose([bound.radius**2, bound.margin**2, bound.value], [42, 2 / 9, 189])

# %%
from_gallery("forerunners")

# %% [markdown]
r"""
## The best line

The perceptron stops at the first line that works, and most such lines pass uncomfortably close to some
point. If the geometric margin is $\rho$, then every training point can move by less than $\rho$ without
changing sides. So we ask for the line with the largest margin.
"""

# %%
from_gallery("many_separators")

# %% [markdown]
r"""
Try it by hand. For each direction of $w$, the best offset puts the line halfway between the two classes.
Move the slider, and find the angle with the largest margin.
"""


# %%
def tilted(degrees):
    w = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    b = -((X[y > 0] @ w).min() + (X[y < 0] @ w).max()) / 2
    return plotting.plot_separators({"line": margins.Hyperplane(w, b)}, X, y)


slider(tilted, "degrees", [20, 30, 45, 60, 75], "A separating line whose normal turns.")

# %% [markdown]
r"""
There is a construction that needs no search. **Find the shortest segment between the two hulls, and bisect
it.**
"""

# %%
picture(plotting.plot_hulls(X, y), "The hulls of the six points, their shortest segment, and its bisector.")

# %% [markdown]
r"""
Call the ends of the segment $c_+$ and $c_-$, and its length $D$.

*No plane has a margin above $D/2$.* A plane with margin $\rho$ keeps the points, and hence their hulls, at
least $\rho$ away on either side. Going from $c_-$ to $c_+$ crosses that band, so $D \ge 2\rho$.

*The bisector has margin $D/2$.* Let $x$ be a point of class $+1$. For $0 \le t \le 1$ the point
$c_+ + t(x - c_+)$ is in the hull, so it is no closer to $c_-$ than $c_+$ is. The derivative of its squared
distance at $t = 0$ cannot be negative, which says that $(c_+ - c_-)^\top(x - c_+) \ge 0$. So $x$ lies at
least as far along the segment's direction as $c_+$ does, and $c_+$ is $D/2$ from the bisector. The other
class is the same. $\square$

For the six points the segment runs from $(1, 1)$ to $(3, 3)$. The best line is $x_1 + x_2 = 4$, with its
normal at 45 degrees. In canonical form $w = (\tfrac12, \tfrac12)$ and $b = -2$, and the margin is $\sqrt2$.
"""

# %%
segment = margins.closest_hull_points(X, y)
print(segment)
assert np.allclose([segment.negative_point, segment.positive_point], [[1, 1], [3, 3]])
assert np.allclose([*segment.bisector.w, segment.bisector.b], [1 / 2, 1 / 2, -2])
assert np.isclose(segment.margin, np.sqrt(2))
assert margins.geometric_margin(margins.fisher(X, y), X, y) < segment.margin

# %% [markdown]
r"""
The maximum-margin classifier is the **support vector machine** (SVM). The name comes from the points that
hold the segment in place, here 0, 1 and 3. The other three could be deleted. Lecture 8 finds the same line
by optimisation, in a way that works in any dimension. Until then we let the package's `solve` find it for
us.

## Common mistakes

- **Calling $b$ the distance to the origin.** That is $|b|/\|w\|$.
- **Taking $\|w\|$ for the margin.** It is the reciprocal, and only in canonical form.
- **Mixing the margin $1/\|w\|$ with the width $2/\|w\|$.** Books use the word "margin" for both. Check
  before you compare.
- **Comparing functional margins of two planes.** Either can be made as large as you like.
- **Concluding "not separable" because the perceptron has not stopped.** It may only be slow. Ask for a
  witness.

## Exercises

Fill in an answer, as text such as `"sqrt(5)/2"` or `"(1, 2)"`, and run the cell to have it marked. Another
`seed` gives other numbers. These exercises count their points from 1, as a blackboard does.
"""

# %%
practise(exercises.make("margins", seed=1), functional="", margin="", distance="", canonical="")

# %%
practise(exercises.make("perceptron", seed=1), first_pass="", final="", alpha="")

# %% [markdown]
r"""
**Move one point.** Point 3 moves from $(1, 1)$ to $(2, 2)$. Sketch the hulls. What is the largest margin
now?
"""

# %%
answer = None

moved = np.array([[1, 5], [4, 2], [5, 4], [2, 2], [-1, 2], [2, -1]])
mark(answer, margins.closest_hull_points(moved, y).margin)

# %% tags=["solution"]
# The nearest point of the other hull is still (3, 3). The margin is half the distance to it.
assert np.isclose(margins.closest_hull_points(moved, y).margin, np.sqrt(2) / 2)

# %% [markdown]
r"""
## Further reading

- F. Rosenblatt, "The perceptron: a probabilistic model for information storage and organization in the
  brain" (1958).
- N. Cristianini and J. Shawe-Taylor, *An Introduction to Support Vector Machines and Other Kernel-based
  Learning Methods* (2000).
"""
