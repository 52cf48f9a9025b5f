# %% [markdown]
r"""
# 2. Feature maps and the kernel trick

One stray point was enough to defeat every line. We could give up lines, and with them all the geometry of
lecture 1. It is better to keep the lines and move the points.

**By the end you can**

- turn a curved boundary into a plane with a feature map;
- prove that $w$ may be taken to be a combination of the training points;
- work in a feature space through a kernel, without ever writing down a feature vector;
- read the four standard kernels, in whichever spelling a book uses.
"""

# %%
import numpy as np
from classroom import from_gallery, mark, picture, practise, slider

import svm_from_theory as svm
from svm_from_theory import exercises, kernels, margins, plotting

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1]])
y = np.array([1, 1, 1, -1, -1, -1])
X7, y7 = np.vstack([X, [4, 4]]), np.append(y, -1)

# %% [markdown]
r"""
## Move the points
"""

# %%
from_gallery("feature_space")

# %% [markdown]
r"""
The ellipse $a x_1^2 + c x_2^2 = 1$ is not linear in $x_1$ and $x_2$, but it is linear in $x_1^2$ and
$x_2^2$. A **feature map** $\varphi$ sends each point to such a list of new coordinates, and we look for a
plane there:

$$
f(x) = \langle w, \varphi(x)\rangle + b.
$$

This is as curved as we like in $x$, and still linear in the unknowns $w$ and $b$. Everything in lecture 1
applies, with distances measured in **feature space**. To allow tilted ellipses too, we add the product of
the coordinates:

$$
\varphi(x) = (x_1^2,\ \sqrt2\,x_1x_2,\ x_2^2).
$$
"""

# %%
from_gallery("lift")

# %% [markdown]
r"""
Why the $\sqrt2$? It changes no boundary, since $w$ can absorb it. But look at an inner product:

$$
\langle\varphi(x), \varphi(z)\rangle
= x_1^2z_1^2 + 2x_1x_2z_1z_2 + x_2^2z_2^2 = (x_1z_1 + x_2z_2)^2 = (x^\top z)^2.
$$

We can have the inner product in feature space without going there. A function
$k(x, z) = \langle\varphi(x), \varphi(z)\rangle$ is called a **kernel**, and the table
$K_{ij} = k(x_i, x_j)$ is its **Gram matrix**. For points 0 and 1, which are $(1, 5)$ and $(4, 2)$, both
ways give $14^2 = 196$.
"""

# %%
features = kernels.quadratic_map(X)
K = kernels.Polynomial(degree=2)(X)
print(K)
assert np.allclose(features @ features.T, K)
assert K[0, 1] == 14**2 == 196

# %% [markdown]
r"""
## What the short cut saves

The same works for any degree $d$ and dimension $m$. By the multinomial theorem,

$$
(x^\top z)^d = \sum_{n_1 + \dots + n_m = d} \frac{d!}{n_1!\cdots n_m!}\,
(x_1^{n_1}\cdots x_m^{n_m})\,(z_1^{n_1}\cdots z_m^{n_m}).
$$

So there is one feature for each monomial of degree $d$, weighted by the square root of its coefficient. To
count them, write a monomial as a row of $d$ stars with $m - 1$ bars between the variables: there are
$\binom{m + d - 1}{d}$. The kernel $(x^\top z + c)^d$ is the same thing with an extra coordinate fixed at
$\sqrt c$. It has all the monomials *up to* degree $d$, which number $\binom{m + d}{d}$.

An image of 16 by 16 pixels has $m = 256$. At degree 3 that makes 2,829,056 features. The kernel needs one
inner product of length 256 and a cube.
"""

# %%
print(kernels.MonomialMap(kernels.Polynomial(degree=2, coef0=1), features=2).names)

cubic = kernels.MonomialMap(kernels.Polynomial(degree=3), features=256)
print(cubic)
assert cubic.dimension == 258 * 257 * 256 // 6 == 2_829_056

# %% [markdown]
r"""
## The representer theorem

Cheap inner products are no use if we still have to store $w$, with its millions of coordinates. We do not.

**Theorem.** For any $w$ there is a combination $w_\parallel = \sum_i c_i\,\varphi(x_i)$ that gives the same
$f(x_i)$ at every training point, and has $\|w_\parallel\| \le \|w\|$.

*Proof.* Split $w = w_\parallel + w_\perp$, where $w_\parallel$ lies in the span of the $\varphi(x_i)$ and
$w_\perp$ is orthogonal to that span. Then $\langle w_\perp, \varphi(x_i)\rangle = 0$, so dropping $w_\perp$
changes no $f(x_i)$. By Pythagoras, $\|w\|^2 = \|w_\parallel\|^2 + \|w_\perp\|^2$. $\square$

Every functional margin stays, and $\|w\|$ can only fall, so the geometric margin of a separator can only
grow. The best plane has no $w_\perp$ at all.

To see it, lay the six points on the floor of a room, at height 0, and tilt the best plane of lecture 1. The
tilt does nothing on the floor, but costs margin: $\sqrt{2/3}$ in place of $\sqrt2$.
"""

# %%
floor = np.column_stack([X, np.zeros(6)])
tilted = margins.Hyperplane([0.5, 0.5, 1], -2)
upright = margins.project_on_span(tilted, floor)
print(upright)

assert np.allclose(upright.decision(floor), tilted.decision(floor))
assert np.isclose(margins.geometric_margin(tilted, floor, y), np.sqrt(2 / 3))
assert np.isclose(margins.geometric_margin(upright, floor, y), np.sqrt(2))

# %% [markdown]
r"""
So a classifier has two descriptions. The **primal form** stores $w$, one number for each feature. The
**dual form** stores $c$, one number for each training point, and needs nothing but the kernel:

$$
f(x) = \sum_i c_i\,k(x_i, x) + b, \qquad \|w\|^2 = \sum_{i,j} c_ic_j\,k(x_i, x_j) = c^\top Kc.
$$
"""

# %%
expansion = margins.dual_form(upright, floor)
c = expansion.coefficients
assert np.allclose(floor @ floor.T @ c + expansion.bias, upright.decision(floor))
assert np.allclose(margins.primal_form(expansion).w, upright.w)

# %% [markdown]
r"""
## The trick

**An algorithm that touches the points only through inner products runs in any feature space: replace each
inner product by $k$.** That is the kernel trick.

The perceptron is such an algorithm. It only ever adds $y_i\varphi(x_i)$ to $w$. So if $\alpha_i$ counts its
mistakes on point $i$, then $w = \sum_i \alpha_iy_i\varphi(x_i)$ and $b = \sum_i\alpha_iy_i$. We keep the
counts in place of $w$. With the Gaussian kernel, which we meet below, it separates all seven points after 8
mistakes.
"""

# %%
gaussian = kernels.Gaussian(gamma=0.5)
K, alpha = gaussian(X7), np.zeros(7)

while (y7 * ((K + 1) @ (alpha * y7)) <= 0).any():
    for i in range(7):
        if y7[i] * ((K[i] + 1) @ (alpha * y7)) <= 0:  # The "+ 1" adds the bias.
            alpha[i] += 1

print(alpha)
assert np.array_equal(alpha, margins.perceptron(X7, y7, gaussian).alpha)
assert alpha.sum() == 8

# %% [markdown]
r"""
The SVM is another, as lecture 8 will show. No line separates the seven points, but a conic does.
"""

# %%
quadratic = kernels.Polynomial(degree=2, coef0=1)
assert not margins.separability(X7, y7).separable
assert margins.separability(X7, y7, quadratic).separable

solution = svm.solve(svm.Problem(X7, y7, quadratic))
picture(
    plotting.plot_solution(solution),
    "The maximum-margin plane in the space of quadratics, seen from the input.",
)

# %% [markdown]
r"""
Distances come from the kernel too. Expand the square:

$$
\|\varphi(x) - \varphi(z)\|^2 = k(x, x) - 2k(x, z) + k(z, z).
$$

## The standard kernels

| Name | $k(x, z)$ | Feature space |
|---|---|---|
| linear | $x^\top z$ | the input space itself |
| polynomial | $(\gamma\,x^\top z + c_0)^d$ with $\gamma > 0$ and $c_0 \ge 0$ | monomials |
| Gaussian, or RBF | $\exp(-\gamma\lVert x - z\rVert^2)$ | of infinite dimension (lecture 3) |
| sigmoid | $\tanh(\gamma\,x^\top z + c_0)$ | often none at all (lecture 3) |
"""

# %%
from_gallery("kernels")

# %% [markdown]
r"""
The Gaussian is printed in three ways. With $r = \|x - z\|$ they are $e^{-\gamma r^2}$,
$e^{-r^2/(2\sigma^2)}$ and $e^{-r^2/\text{width}}$, and some books call the width $\sigma^2$. The package
makes you say which one you mean. So $\sigma = 1$ is $\gamma = 1/2$, which is a width of 2.
"""

# %%
assert np.allclose(kernels.Gaussian(sigma=1)(X), kernels.Gaussian(gamma=1 / 2)(X))
assert np.allclose(kernels.Gaussian(sigma=1)(X), kernels.Gaussian(width=2)(X))

# %% [markdown]
r"""
With this kernel $f$ is a sum of bumps, one on each support vector, and $\gamma$ says how narrow they are.
Wide bumps give a gentle curve. Narrow ones give an island around each point of one class, which fits the
sample and says nothing about the space between.
"""


# %%
def bumps(gamma):
    return plotting.plot_solution(svm.solve(svm.Problem(X7, y7, kernels.Gaussian(gamma=gamma))))


slider(bumps, "gamma", [0.02, 0.1, 0.3, 1, 4], "The seven points under a Gaussian kernel.")

# %% [markdown]
r"""
## Common mistakes

- **Dropping the $\sqrt2$.** The map $(x_1^2, x_1x_2, x_2^2)$ allows the same boundaries, but it has another
  kernel and other distances, and so another best plane.
- **Writing the Gaussian with $x^\top z$ in place of $\|x - z\|^2$.** A quick test: $k(x, x)$ must be 1.
- **Passing a book's $\sigma$ as `gamma`.** They even run in opposite directions.
- **Forgetting $c_0$.** The kernel $(x^\top z)^2$ cannot tell $x$ from $-x$.
- **Measuring the margin on the picture.** It is a distance in feature space. In the input space the band
  has no fixed width.

## Exercises
"""

# %%
practise(exercises.make("feature_map", seed=1), coefficients="", distance="", dimension="")

# %% [markdown]
r"""
**Exclusive or.** Label the four points $(\pm1, \pm1)$ by the product of their coordinates. No line
separates them. Write down their images under $(x_1^2, \sqrt2\,x_1x_2, x_2^2)$. What is the largest margin
there?
"""

# %%
answer = None

corners = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])
xor = svm.solve(svm.Problem(corners, corners.prod(axis=1), kernels.Polynomial(degree=2)))
mark(answer, xor.margin)

# %% tags=["solution"]
# Each class lands on a single point, (1, sqrt 2, 1) or (1, -sqrt 2, 1). Halve the distance between them.
assert np.isclose(xor.margin, np.sqrt(2))

# %% [markdown]
r"""
**How far can two points be?** Under a Gaussian kernel, what does $\|\varphi(x) - \varphi(z)\|$ tend to as
$x$ and $z$ move apart?
"""

# %%
answer = None

far = gaussian([[0, 0], [100, 100]])
mark(answer, np.sqrt(far[0, 0] - 2 * far[0, 1] + far[1, 1]))

# %% tags=["solution"]
# k(x, x) = 1, so every image is a unit vector. k(x, z) tends to 0, so distant points become orthogonal.
assert np.isclose(np.sqrt(far[0, 0] - 2 * far[0, 1] + far[1, 1]), np.sqrt(2))

# %% [markdown]
r"""
## Further reading

- B. Boser, I. Guyon and V. Vapnik, "A training algorithm for optimal margin classifiers" (1992).
- B. Schölkopf and A. Smola, *Learning with Kernels* (2002).
"""
