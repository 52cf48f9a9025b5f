# %% [markdown]
r"""
# 4. Strings, sets and kernel PCA

Nothing in the last two lectures needed the points to be vectors. It was enough that their *images* were. So
a kernel lets us draw planes between strings or sets. It also lets us carry other linear methods into
feature space, and we use one of them to look at the data there.

**By the end you can**

- compute the spectrum kernel of two strings and the set kernel of two sets, and prove both valid;
- train a machine from a function of your own, or from a bare matrix;
- centre points in feature space without visiting it;
- derive kernel principal component analysis, and project a new point.
"""

# %%
from collections import Counter

import numpy as np
from classroom import from_gallery, mark, picture, practise

import svm_from_theory as svm
from svm_from_theory import datasets, exercises, kernels, plotting

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1]])
y = np.array([1, 1, 1, -1, -1, -1])

# %% [markdown]
r"""
## Strings

Two texts, or two genes, are alike if they share many short pieces. Slide a window of length $p$ along a
string and count what it shows. With $p = 2$:

| | an | ba | da | na | nd |
|---|---|---|---|---|---|
| banana | 2 | 1 | 0 | 2 | 0 |
| bandana | 2 | 1 | 1 | 1 | 1 |

Each row is a feature vector, the string's **$p$-spectrum**. The **spectrum kernel** is their inner product,

$$
k_p(s, t) = \sum_{u} (\text{occurrences of } u \text{ in } s)\,(\text{occurrences of } u \text{ in } t),
$$

over all strings $u$ of length $p$. It is valid because we began with the feature map. Here it is
$4 + 1 + 2 = 7$. If we record only the *presence* of each piece, it counts the distinct pieces in common,
which is 3.

An alphabet of $A$ letters gives $A^p$ features. But a string of length $n$ has at most $n - p + 1$ that are
not zero, so a dictionary does the job in time proportional to the strings' lengths.
"""


# %%
def spectrum(s, t, p):
    in_s, in_t = (Counter(text[i : i + p] for i in range(len(text) - p + 1)) for text in (s, t))
    return sum(in_s[piece] * in_t[piece] for piece in in_s)


words = ["banana", "bandana"]
assert spectrum(*words, p=2) == kernels.Spectrum(2)(words)[0, 1] == 7
assert kernels.Spectrum(2, presence=True)(words)[0, 1] == 3

# %% [markdown]
r"""
A long string has large inner products with everything, so we usually normalise, as in lecture 3.

Here is a task that no count of single letters can do. We draw random strings over A, C, G and T, and hide
the motif `GATTACA` at a random place in each string of class $+1$. The other class gets the same seven
letters in a random order.
"""

# %%
rng = np.random.default_rng(0)


def strings(count):
    labels, texts = np.resize([1, -1], count), []
    for label in labels:
        letters = list(rng.choice(list("ACGT"), 20))
        at = rng.integers(21)
        letters[at:at] = "GATTACA" if label > 0 else rng.permutation(list("GATTACA"))
        texts.append("".join(letters))
    return texts, labels


train, labels = strings(60)
test, test_labels = strings(300)
print(train[:2])

error = {}
for p in (1, 2, 3, 5, 12):
    solution = svm.solve(svm.Problem(train, labels, kernels.Normalised(kernels.Spectrum(p)), C=10))
    error[p] = np.mean(solution.predict(test) != test_labels)
    print(f"p = {p:2}: test error {error[p]:.2f}")

assert error[1] > 0.4
assert error[5] < 0.05
assert error[12] > 0.25

# %% [markdown]
r"""
With $p = 1$ the machine can only guess. With $p = 5$ it errs on fewer than 5% of new strings, although
nobody told it the motif or where to look. With $p = 12$ hardly any two strings share a piece. The Gram
matrix is almost diagonal, and we are back to memorising.

## Sets

A document is a set of words, and an image may be a set of patches. Given a kernel $k$ on the members, add
up over all pairs:

$$
k_{\text{set}}(A, B) = \sum_{a \in A}\sum_{b \in B} k(a, b)
= \Big\langle\sum_{a \in A}\varphi(a),\ \sum_{b \in B}\varphi(b)\Big\rangle.
$$

The second form proves it valid: the image of a set is the sum of its members' images. The sets may differ
in size, and their order does not matter. If $k(a, b)$ is 1 for equal members and 0 otherwise, the kernel is
$|A \cap B|$.

Treat each class of the six points as one set. Their sums are $(10, 11)$ and $(2, 2)$, so with the linear
kernel on the members we must get $20 + 22 = 42$.
"""

# %%
classes = [X[y > 0].tolist(), X[y < 0].tolist()]
assert np.array_equal(np.sum(classes, axis=1), [[10, 11], [2, 2]])
assert kernels.SetKernel(kernels.Linear())(classes)[0, 1] == 42

print(kernels.SetKernel()([{"convex", "dual", "margin"}, {"dual", "margin", "kernel", "bias"}]))

# %% [markdown]
r"""
## Your own function, or only a matrix

Any Python function of two points will do. It comes with no proof, so `solve` tests its Gram matrix first.
And if all you have is the matrix, the "points" are its row numbers. The two routes below give the same
machine.
"""

# %%
mine = kernels.Function(lambda s, t: spectrum(s, t, p=3))
by_function = svm.solve(svm.Problem(train[:20], labels[:20], mine, C=1))

K = kernels.Spectrum(3)(train[:25])  # It must cover the points to predict as well.
by_matrix = svm.solve(svm.Problem(range(20), labels[:20], kernels.Precomputed(K), C=1))

assert np.allclose(by_function.decision(train[20:25]), by_matrix.decision(range(20, 25)), atol=1e-5)

# %% [markdown]
r"""
## Kernel PCA

Principal component analysis (PCA) finds the directions in which the data vary most. In feature space such a
direction is a curved coordinate on the input space.
"""

# %%
from_gallery("kernel_pca")

# %% [markdown]
r"""
### Centring

Variance is measured from the mean $\mu = \frac1N\sum_i\varphi(x_i)$. We cannot subtract $\mu$, but we can
expand the inner product that subtracting it would give:

$$
\tilde k(x, z) = \langle\varphi(x) - \mu, \varphi(z) - \mu\rangle
= k(x, z) - \frac1N\sum_i k(x, x_i) - \frac1N\sum_i k(x_i, z) + \frac1{N^2}\sum_{i,j}K_{ij}.
$$

On the training points this is $\tilde K = HKH$, where $H = I - \frac1N\mathbf{1}\mathbf{1}^\top$ subtracts
the mean of a vector.

### The directions

Write $\tilde\varphi_i = \varphi(x_i) - \mu$. We want the unit vector $v$ that maximises
$\sum_i\langle v, \tilde\varphi_i\rangle^2$. As in the representer theorem, a part of $v$ that is orthogonal
to the data uses up length and gains nothing. So $v = \sum_j a_j\tilde\varphi_j$. The projections of the
points are then the entries of $\tilde Ka$, and the problem becomes

$$
\text{maximise } a^\top\tilde K^2a \quad\text{subject to}\quad a^\top\tilde Ka = 1.
$$

Let $\tilde K$ have the eigenvalues $\lambda_1 \ge \lambda_2 \ge \dots$ and unit eigenvectors $u_j$, and
expand $a = \sum_j t_ju_j$. The constraint says that the numbers $\lambda_jt_j^2$ sum to 1, and the
objective is $\sum_j\lambda_j\,(\lambda_jt_j^2)$: a weighted average of the eigenvalues. It is largest when
all the weight is on $\lambda_1$. Thus $a = u_1/\sqrt{\lambda_1}$. The next direction, orthogonal to the
first, is $u_2/\sqrt{\lambda_2}$, and so on.

The training points have the **scores** $\tilde Ka = \sqrt{\lambda_1}\,u_1$. A new point $z$ has the score
$\sum_j a_j\,\tilde k(x_j, z)$, where $\tilde k$ still uses the mean of the *training* points.
"""

# %%
gaussian = kernels.Gaussian(gamma=0.1)
H = np.eye(6) - 1 / 6
eigenvalues, U = np.linalg.eigh(H @ gaussian(X) @ H)
a = U[:, -1] / np.sqrt(eigenvalues[-1])  # eigh puts the largest last.

scores = np.sqrt(eigenvalues[-1]) * U[:, -1]
stray = a @ kernels.Centred(gaussian, X)(X, [[4, 4]])
print("scores", scores, " the stray point", stray)

pca = kernels.kernel_pca(gaussian, X, components=1)
sign = np.sign(pca.scores[:, 0] @ scores)  # An eigenvector is fixed only up to its sign.
assert np.allclose(sign * pca.scores[:, 0], scores)
assert np.allclose(sign * pca.transform([[4, 4]])[0], stray)
assert abs(np.sign(scores) @ y) == 6
assert stray[0] * scores[2] > 0

# %% [markdown]
r"""
PCA never saw the labels, yet the sign of the first score sorts the six points into their classes, and it
puts the stray among the positives. With the linear kernel we would have ordinary PCA back:
"""

# %%
left, singular, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
assert np.allclose(abs(kernels.kernel_pca(kernels.Linear(), X).scores), abs(left * singular))

# %% [markdown]
r"""
And since only the kernel is needed, we can now draw a picture of our strings.
"""

# %%
pca = kernels.kernel_pca(kernels.Normalised(kernels.Spectrum(4)), train)
ax = plotting.plot_points(
    pca.scores, labels, class_names=["shuffled", "GATTACA"], feature_names=["component 1", "component 2"]
)
picture(ax, "Sixty strings in the plane of their first two components. The first finds the motif.")
assert abs(np.corrcoef(pca.scores[:, 0], labels)[0, 1]) > 0.9

# %% [markdown]
r"""
## Common mistakes

- **Missing the overlaps.** The piece `ana` occurs twice in `banana`, but Python's `str.count` finds it
  once.
- **Using the best match in place of the sum.** Putting a maximum into the set kernel loses the proof, and
  in general the validity too.
- **Centring the inputs and not the features.** The mean of the images is not the image of the mean.
- **Centring new points on their own mean.** They must be moved by the same $\mu$ as the training points.
- **Expecting large variance to mean good separation.** It happened here. PCA does not know the labels, and
  need not oblige.

## Exercises
"""

# %%
assert (spectrum("banana", "ana", p=3), "banana".count("ana")) == (2, 1)
practise(exercises.make("spectrum", seed=1), k="", presence="", normalised="")

# %% [markdown]
r"""
**The distance between two means.** Using only the Gram matrix `K` below, find the squared distance in
feature space between the means of the two classes of the six points.
"""

# %%
K = kernels.Polynomial(degree=2)(X)
answer = None

features = kernels.quadratic_map(X)
between = features[y > 0].mean(axis=0) - features[y < 0].mean(axis=0)
mark(answer, between @ between)

# %% tags=["solution"]
# The difference of the means is the combination of the images with the coefficients y / 3.
assert np.isclose((y / 3) @ K @ (y / 3), between @ between)

# %% [markdown]
r"""
**Two rings.** What share of the variance does ordinary PCA put in its first component for the two rings
below? Think before you compute, and give it to one decimal place.
"""

# %%
answer = None

rings, _ = datasets.circles(200, seed=0)
mark(answer, kernels.kernel_pca(kernels.Linear(), rings).explained[0].round(1))

# %% tags=["solution"]
# Rings look the same from every direction, so each of the two components takes half. No line helps.
assert kernels.kernel_pca(kernels.Linear(), rings).explained[0].round(1) == 0.5

# %% [markdown]
r"""
## Further reading

- C. Leslie, E. Eskin and W. S. Noble, "The spectrum kernel: a string kernel for SVM protein classification"
  (2002).
- B. Schölkopf, A. Smola and K.-R. Müller, "Nonlinear component analysis as a kernel eigenvalue problem"
  (1998).
- J. Shawe-Taylor and N. Cristianini, *Kernel Methods for Pattern Analysis* (2004).
"""
