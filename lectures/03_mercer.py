# %% [markdown]
r"""
# 3. Mercer's condition, and building kernels

In lecture 2 we chose a feature map and found its kernel. In practice we go the other way: we write down a
function that says how alike two things are, and hope that it is an inner product in some space. When is it?

**By the end you can**

- refute a false kernel with a few points and one vector;
- read a feature map off a Gram matrix, or off the eigenfunctions of a kernel;
- prove a kernel valid by building it from simpler ones, and do so for the Gaussian;
- recognise a kernel that is valid and useless.

You need the spectral theorem for symmetric matrices.
"""

# %%
import numpy as np
from classroom import from_gallery, mark, picture, practise

import svm_from_theory as svm
from svm_from_theory import datasets, exercises, kernels, plotting

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1]])
y = np.array([1, 1, 1, -1, -1, -1])

# %%
ax = plotting.plot_gram(kernels.Gaussian(gamma=0.1), X, y)
picture(ax, "A Gaussian Gram matrix of the six points. Near points have large entries.")

# %% [markdown]
r"""
A kernel method sees nothing of the data but this table. So the question is which tables can hold inner
products.

## Three quick tests

If $k(x, z) = \langle\varphi(x), \varphi(z)\rangle$, then $k$ inherits three properties of every inner
product:

1. symmetry, $k(x, z) = k(z, x)$;
2. $k(x, x) = \|\varphi(x)\|^2 \ge 0$;
3. Cauchy–Schwarz, $k(x, z)^2 \le k(x, x)\,k(z, z)$.

They dispose of many candidates. For $\max(x, z)$ at the points 1 and 2, the third reads $4 \le 2$.
"""

# %%
larger = kernels.Function(max)
print(kernels.necessary_conditions(larger, [1, 2]))
assert not kernels.necessary_conditions(larger, [1, 2]).hold
assert np.array_equal(larger([1, 2]), [[1, 2], [2, 2]])

# %% [markdown]
r"""
But they look at only two points at a time. Here is a natural notion of likeness: $k(x, z) = 1$ if
$|x - z| \le 1$, and 0 otherwise. At the points 0, 1 and 2 it passes all three tests, with

$$
K = \begin{pmatrix} 1 & 1 & 0\\ 1 & 1 & 1\\ 0 & 1 & 1\end{pmatrix}.
$$

Yet unit vectors whose inner product is 1 are equal. So $\varphi(0) = \varphi(1) = \varphi(2)$, while
$\varphi(0)$ is orthogonal to $\varphi(2)$. No such vectors exist. We need a test of all the points
together.

## The whole test

A symmetric matrix is **positive semidefinite** (PSD) if $c^\top Kc \ge 0$ for every $c$. Equivalently, it
has no negative eigenvalue.

**Mercer's condition, matrix form.** A function $k$ is a kernel if and only if its Gram matrix on every
finite set of points is symmetric and PSD.

*Only if.* The number $c^\top Kc$ is a squared length:

$$
c^\top Kc = \sum_{i,j} c_ic_j\langle\varphi(x_i), \varphi(x_j)\rangle
= \Big\|\sum_i c_i\varphi(x_i)\Big\|^2 \ge 0.
$$

So a few points and one vector with $c^\top Kc < 0$ refute a kernel for good. For the matrix above,
$c = (1, -1, 1)$ gives $-1$.
"""

# %%
near = kernels.Function(lambda x, z: float(np.linalg.norm(x - z) <= 1))
assert kernels.necessary_conditions(near, [0, 1, 2]).hold
print(kernels.check_mercer(near, [0, 1, 2]))

c = np.array([1, -1, 1])
assert c @ near([0, 1, 2]) @ c == -1

# %% [markdown]
r"""
*If, on a finite set.* Write $K = V\Lambda V^\top$ with orthonormal eigenvectors in the columns of $V$. No
eigenvalue is negative, so we may form $\Phi = V\Lambda^{1/2}$, and then $\Phi\Phi^\top = K$. **Row $i$ of
$\Phi$ is a feature vector for point $i$.**

For the six points and the kernel $(x^\top z)^2$, just 3 eigenvalues are not zero. The matrix has remembered
the dimension of the space that it came from.
"""

# %%
K = kernels.Polynomial(degree=2)(X)
eigenvalues, V = np.linalg.eigh(K)
kept = eigenvalues > 1e-9 * eigenvalues.max()  # The others are zeros, blurred by rounding.
Phi = V[:, kept] * np.sqrt(eigenvalues[kept])
print(Phi)

assert kept.sum() == 3
assert np.allclose(Phi @ Phi.T, K)
assert np.allclose(kernels.gram_features(K) @ kernels.gram_features(K).T, K)

# %% [markdown]
r"""
These are not the vectors $(x_1^2, \sqrt2x_1x_2, x_2^2)$, but a rotated or reflected copy of them. A kernel
fixes lengths and angles, and leaves the axes free.

*If, in general.* We need one space for all points at once. Let $\varphi(x)$ be the *function*
$k(x, \cdot)$, take all finite combinations of these functions, and define

$$
\Big\langle \sum_i a_i\,k(x_i, \cdot),\ \sum_j c_j\,k(z_j, \cdot)\Big\rangle = \sum_{i,j} a_ic_j\,k(x_i, z_j).
$$

If $g$ is the first function, the right side is $\sum_j c_j\,g(z_j)$, so it does not depend on how $g$ was
written; by symmetry the same holds for the second. It is bilinear, and
$\langle g, g\rangle = a^\top Ka \ge 0$ by assumption. That is enough for Cauchy–Schwarz, which gives
$g(x)^2 = \langle g, k(x, \cdot)\rangle^2 \le \langle g, g\rangle\,k(x, x)$, so only the zero function has
length zero. We have an inner product, and $\langle\varphi(x), \varphi(z)\rangle = k(x, z)$. $\square$

## A sample can refute, but never prove

The condition speaks of *every* finite set, and a computer tries only some. So a check has three verdicts:
*refuted*, *not refuted on this sample*, and *proved by construction*. The sigmoid $\tanh(x z + 1)$ passes
at the points 0 and 1. A search of the interval $[-2, 2]$ finds points where it fails.
"""

# %%
sigmoid = kernels.Sigmoid(gamma=1, coef0=1)
assert kernels.check_mercer(sigmoid, [[0], [1]]).verdict == "not_refuted"

report = kernels.find_counterexample(sigmoid, -2, 2)
print(report)
assert report.verdict == "refuted"

# %%
from_gallery("sigmoid_failures")

# %% [markdown]
r"""
Rounding needs care. A zero eigenvalue is computed as a tiny number of either sign, and what counts as tiny
grows with the entries of $K$ and with $N$. The `tolerance` in the report scales with both. A fixed
threshold would refute the linear kernel on data in large units.

## The operator form

Mercer's own theorem is about a continuous kernel on a closed and bounded set. Sums become integrals, and
the matrix becomes the operator $(Tg)(z) = \int k(z, x)\,g(x)\,dx$. If
$\iint k(x, z)\,g(x)\,g(z)\,dx\,dz \ge 0$ for every square-integrable $g$, then $T$ has eigenvalues
$\lambda_j \ge 0$ and orthonormal eigenfunctions $\psi_j$, and

$$
k(x, z) = \sum_{j=1}^\infty \lambda_j\,\psi_j(x)\,\psi_j(z),
$$

with uniform convergence. We take this on trust. It is $K = V\Lambda V^\top$ again, and the features are
$\sqrt{\lambda_j}\,\psi_j(x)$. (Many books, and the figure, write $\varphi_j$ for $\psi_j$.)
"""

# %%
from_gallery("mercer_eigenfunctions")

# %% [markdown]
r"""
One case can be done by hand. For $k = \min(x, z)$ on $[0, 1]$, the equation $T\psi = \lambda\psi$ is

$$
\int_0^z x\,\psi(x)\,dx + z\int_z^1\psi(x)\,dx = \lambda\psi(z).
$$

Differentiate once to get $\int_z^1\psi = \lambda\psi'(z)$, and again to get $-\psi = \lambda\psi''$. The
equation itself gives $\psi(0) = 0$, so $\psi$ is a multiple of $\sin(z/\sqrt\lambda)$. Its derivative gives
$\psi'(1) = 0$, so $1/\sqrt\lambda = (j - \tfrac12)\pi$. Hence $\lambda_j = 1/((j - \tfrac12)^2\pi^2)$.
Numerical integration agrees, and the partial sums approach the kernel.
"""

# %%
expansion = kernels.mercer_expansion(kernels.Function(min), 0, 1)
by_hand = 1 / ((np.arange(1, 5) - 0.5) * np.pi) ** 2
print(expansion.eigenvalues[:4], by_hand)
assert np.allclose(expansion.eigenvalues[:4], by_hand, atol=1e-5)

errors = np.array([expansion.error(terms) for terms in (1, 4, 16)])
print("largest error with 1, 4 and 16 terms:", errors)
assert errors[0] > errors[1] > errors[2]

# %% [markdown]
r"""
## Building kernels

To *prove* a kernel valid, build it from ones that are known. Let $k_1$ and $k_2$ have the feature maps
$\varphi_1$ and $\varphi_2$. Each rule is proved by showing a feature map.

| New kernel | Its feature map |
|---|---|
| $k_1 + k_2$ | $\varphi_1$ and $\varphi_2$, one after the other |
| $a\,k_1$ with $a > 0$ | $\sqrt a\,\varphi_1$ |
| $k_1 + c$ with $c \ge 0$ | $\varphi_1$, followed by $\sqrt c$ |
| $g(x)\,g(z)$ for any real function $g$ | the single number $g(x)$ |
| $k_1(h(x), h(z))$ for any map $h$ | $\varphi_1(h(x))$ |
| $x^\top Bz$ with $B$ symmetric and PSD | $B^{1/2}x$ |
| $k_1\,k_2$ | every product of a feature of $\varphi_1$ with a feature of $\varphi_2$ |

The last needs a line of algebra. On any finite set both maps have finitely many coordinates, and

$$
k_1k_2 = \sum_s \varphi_{1s}(x)\varphi_{1s}(z)\sum_t\varphi_{2t}(x)\varphi_{2t}(z)
= \sum_{s,t}\big[\varphi_{1s}(x)\varphi_{2t}(x)\big]\big[\varphi_{1s}(z)\varphi_{2t}(z)\big].
$$

For matrices this is Schur's product theorem: the entry-by-entry product of PSD matrices is PSD. Three more
rules follow.

- **A polynomial of $k_1$ with non-negative coefficients** is made of products, factors and sums.
- **$\exp k_1$** is the limit of its Taylor polynomials, and $c^\top Kc \ge 0$ survives a limit.
- **The normalised kernel** $k_1(x, z)/\sqrt{k_1(x, x)\,k_1(z, z)}$ is $k_1$ times $g(x)g(z)$, where
  $g(x) = k_1(x, x)^{-1/2}$. It is the cosine of the angle in feature space.

The package's kernels obey this algebra, and remember how they were made.
"""

# %%
linear = kernels.Linear()
built = (linear + 1) ** 2 + 3 * kernels.Bilinear([[2, 1], [1, 2]])
print(built.proof)
assert kernels.check_mercer(built, X).verdict == "proved"

# %% [markdown]
r"""
There is no rule for a difference. Taking one loses the proof, and the result may or may not be a kernel:
"""

# %%
print((linear - linear**2).proof)
assert kernels.check_mercer(linear - linear**2, X).verdict == "refuted"
assert kernels.check_mercer(2 * linear - linear, X).verdict == "not_refuted"

# %% [markdown]
r"""
### The Gaussian

Expand $\|x - z\|^2 = \|x\|^2 - 2x^\top z + \|z\|^2$. With $g(x) = e^{-\gamma\|x\|^2}$,

$$
e^{-\gamma\|x - z\|^2} = g(x)\,g(z)\,e^{2\gamma\,x^\top z}
= g(x)\,g(z)\sum_{n=0}^\infty\frac{(2\gamma)^n}{n!}(x^\top z)^n.
$$

That is a positive multiple of the linear kernel, then $\exp$, then a product with $g(x)g(z)$. So the
Gaussian is valid. The series also shows its features: the monomials of *every* degree, damped by $g$.
Cutting it short gives valid kernels that converge to it.
"""

# %%
print(kernels.gaussian_from_rules(gamma=0.05).proof)

K = kernels.Gaussian(gamma=0.05)(X)
assert np.allclose(kernels.gaussian_from_rules(gamma=0.05)(X), K)
assert np.allclose(kernels.gaussian_from_rules(gamma=0.05, degree=25)(X), K)

# %%
from_gallery("gaussian_taylor")

# %% [markdown]
r"""
## Valid is not useful
"""

# %%
from_gallery("gram_matrices")

# %% [markdown]
r"""
Let $\gamma$ grow, and $K$ tends to the identity: each point is like itself and like nothing else. Then
$f(x) = \sum_i y_i\,k(x_i, x)$ gets every training label right, whatever the labels are. At a new point
every term is all but zero. The machine has memorised the sample and learnt nothing. Let $\gamma$ shrink,
and $K$ tends to a constant: all points are alike, and it takes a huge $w$ to tell them apart.

The ideal Gram matrix would be $yy^\top$, which is $+1$ within a class and $-1$ across. The **alignment** is
the cosine between the two matrices, $y^\top Ky/(N\sqrt{\sum_{ij}K_{ij}^2})$. It is a cheap hint before any
training.
"""

# %%
train, test = datasets.moons(60, seed=0), datasets.moons(400, seed=1)
verdicts, error = [], {}
for gamma in (1e-4, 2, 1e7):
    kernel = kernels.Gaussian(gamma=gamma)
    solution = svm.solve(svm.Problem(*train, kernel, C=10))
    error[gamma] = [np.mean(solution.predict(Z) != labels) for Z, labels in (train, test)]
    verdicts.append(kernels.diagnose_gram(kernel, train[0]).verdict)
    print(
        f"gamma {gamma:<8g}{verdicts[-1]:15}alignment {kernels.alignment(kernel, *train):.2f}",
        "  training error {:.2f}  test error {:.2f}".format(*error[gamma]),
    )

assert verdicts == ["near_constant", "informative", "near_diagonal"]
assert error[1e7][0] == 0
assert error[1e7][1] > 0.4 > 0.05 > error[2][1]

# %% [markdown]
r"""
## Common mistakes

- **"The entries are non-negative, so the matrix is PSD."** The matrix of `near` above has no negative
  entry. Nor does PSD imply non-negative entries: look at the linear kernel.
- **"Squaring each entry makes it non-negative, so $k^2$ is a kernel."** The claim is true, by Schur's
  theorem. The argument is the previous mistake.
- **"It passed on my data, so it is a kernel."** It is not refuted. Only an argument proves it.
- **Testing `eigenvalues >= 0` in floating point.** A valid kernel will usually fail that test if $K$ is
  singular.

## Exercises
"""

# %%
practise(exercises.make("is_kernel", seed=1), kernels="", gram="", c="")

# %% [markdown]
r"""
**The eigenvalues add up.** Put $z = x$ in Mercer's series and integrate. What is $\sum_j\lambda_j$ for
$\min(x, z)$ on $[0, 1]$?
"""

# %%
answer = None
mark(answer, expansion.eigenvalues.sum())

# %% tags=["solution"]
# Each eigenfunction has norm 1, so the sum is the integral of k(x, x) = x over [0, 1].
assert np.isclose(expansion.eigenvalues.sum(), 1 / 2)

# %% [markdown]
r"""
## Further reading

- J. Shawe-Taylor and N. Cristianini, *Kernel Methods for Pattern Analysis* (2004).
- B. Schölkopf and A. Smola, *Learning with Kernels* (2002).
"""
