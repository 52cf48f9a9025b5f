# %% [markdown]
r"""
# 11. Many classes, model search and digits

We can now solve any two-class problem that we are handed. A real task has more classes, and nobody hands us
the kernel or $C$. This lecture takes one task from raw data to an honest error rate.

**By the end you can**

- combine two-class machines in two ways, and say how each can go wrong;
- choose a kernel and $C$ by cross-validation, without touching the test set;
- train a recogniser of handwritten digits, and look at what it has learnt;
- build a known invariance into a machine.
"""

# %%
import numpy as np
from classroom import from_gallery, mark, picture

import svm_from_theory as svm
from svm_from_theory import datasets, estimators, kernels, machines, plotting

# %%
from_gallery("one_against_rest")

# %% [markdown]
r"""
## One against the rest

With $M$ classes, train $M$ machines. Machine $c$ takes class $c$ as $+1$ and all the others as $-1$. Their
signs will not do as an answer, since a point may be claimed by two machines or by none. So we ask which is
most confident:

$$
\text{class of } x = \arg\max_c f_c(x).
$$

We give our six points a third class, and do it by hand.
"""

# %%
X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1], [6, -1], [7, 1], [8, -1]])
labels = np.array(list("AAABBBCCC"))
classes = np.unique(labels)

each = [svm.solve(svm.Problem(X, np.where(labels == c, 1, -1), C=10)) for c in classes]
Z = np.random.default_rng(0).uniform([-2, -2], [9, 6], (500, 2))
f = np.column_stack([machine.decision(Z) for machine in each])
assert {0, 1, 2} <= set((f > 0).sum(axis=1))  # Some points are claimed by none, and some by two.

rest = svm.solve(machines.MulticlassProblem(X, labels, C=10, scheme="rest"))
assert np.array_equal(rest.predict(Z), classes[f.argmax(axis=1)])
picture(
    plotting.plot_classes(rest, X, labels), "Three classes. Each point of the plane goes to the largest f."
)

# %% [markdown]
r"""
The border between classes $c$ and $d$ lies where $f_c = f_d$, so linear machines give convex regions. There
are two weaknesses. The machines were trained apart, and nothing but the convention of a unit margin makes
their values comparable. And "the rest" can be an awkward class. Put three classes in a row, and no line
separates the middle one from the other two.

## One against one

Train a machine for each *pair* of classes, on those two classes alone, and let them vote. Ties are
possible, and the package gives them to the first class in sorted order. Each pair of the three classes in a
row is easy.
"""

# %%
row, names = np.array([[0], [1], [3], [4], [6], [7]]), np.array(list("AABBCC"))
middle = svm.solve(svm.Problem(row, np.where(names == "B", 1, -1), C=10))
assert np.all(middle.predict(row) == -1)  # The machine for B gives up.

pairs = svm.solve(machines.MulticlassProblem(row, names, C=10, scheme="pairs"))
print("votes for A, B and C at x = 3:", pairs.scores([[3]])[0])
assert np.array_equal(pairs.predict(row), names)

# %% [markdown]
r"""
There are $M(M - 1)/2$ machines, which sounds worse. But with equal classes each sees only $2N/M$ points. If
training on $n$ points costs $n^2$, the total is

$$
\frac{M(M - 1)}2\left(\frac{2N}M\right)^2 < 2N^2,
$$

against $MN^2$ for one against the rest. LIBSVM and scikit-learn's `SVC` use pairs.

## Choosing the kernel and C
"""

# %%
from_gallery("c_and_gamma")

# %% [markdown]
r"""
The training error cannot choose among these, as it favours the wildest. The bounds of lecture 6 are too
loose to be relied on. So we estimate the risk directly, on points that the machine has not seen.

In **cross-validation** we split the training data into $k$ folds, with about the same mix of classes in
each. For each fold in turn we train on the others and count the errors on it. Every point is tested once.
With $k = N$ this is leave-one-out; five or ten folds cost less.

Choosing the best of many settings is itself learning, with the same danger as in lecture 5: the winner was
partly lucky. So its cross-validation error is optimistic. **Set a test set aside first, and use it once, at
the end.**

## Handwritten digits

The data are Alpaydin and Kaynak's, and come with scikit-learn: 1,797 images of 8 by 8 pixels. We scale the
grey levels to $[0, 1]$, train on the first 600 images, and lock the rest away.
"""

# %%
digits = datasets.load("digits")
assert digits.X.shape == (1797, 64)
images = digits.X / 16
train, test = (images[:600], digits.labels[:600]), (images[600:], digits.labels[600:])
picture(
    plotting.plot_images(train[0][:30], captions=train[1][:30]),
    "The first training images, with their labels.",
)

# %% [markdown]
r"""
Both $\gamma$ and $C$ act by their order of magnitude, so the grid should be geometric. A good centre for
$\gamma$ is one over a typical squared distance between points. Far from that, the Gram matrix is nearly
constant or nearly diagonal, as in lecture 3.
"""

# %%
gaussians = [kernels.Gaussian(gamma=gamma) for gamma in (0.003, 0.03, 0.3, 3)]
search = machines.grid_search(*train, gaussians, [0.1, 1, 10, 100], folds=3, progress=False)
print(search)
assert search.best_kernel in gaussians[1:-1]
picture(plotting.plot_search(search), "The cross-validation error over the grid.")

# %% [markdown]
r"""
The best $\gamma$ is inside the grid. Had it been on the edge, we should have extended the grid. Now we
train on all 600 images with the chosen setting, and open the test set.
"""

# %%
machine = svm.solve(machines.MulticlassProblem(*train, search.best_kernel, C=search.best_C), tol=1e-3)
assert svm.certify(machine).verdict == "optimal"

predicted = machine.predict(test[0])
wrong = predicted != test[1]
error = wrong.mean()
print(f"test error {error:.1%}, with a standard error of {np.sqrt(error * (1 - error) / len(wrong)):.1%}")
assert 2 * search.best_error < error < 0.05

captions = [f"{truth} as {guess}" for truth, guess in zip(test[1][wrong], predicted[wrong], strict=True)]
picture(plotting.plot_images(test[0][wrong][:16], captions=captions[:16], columns=8), "Some of the mistakes.")

# %% [markdown]
r"""
The test error is under 5%, but it is more than twice the cross-validation error. Luck in a small grid
cannot explain that much. Test whether the *order* of the file is to blame: shuffle the images before
splitting, and the test error drops by more than half.
"""

# %%
order = np.random.default_rng(0).permutation(1797)
seen, unseen = order[:600], order[600:]
model = estimators.SVC(gamma=search.best_kernel.gamma, C=search.best_C).fit(images[seen], digits.labels[seen])
shuffled = svm.solve(
    machines.MulticlassProblem(images[seen], digits.labels[seen], search.best_kernel, C=search.best_C),
    tol=1e-3,
)
shuffled_error = np.mean(shuffled.predict(images[unseen]) != digits.labels[unseen])
print(f"one against the rest {shuffled_error:.1%}")
print(f"one against one      {1 - model.score(images[unseen], digits.labels[unseen]):.1%}")
assert shuffled_error < error / 2

# %% [markdown]
r"""
So neighbours in the file are more alike than images far apart, as they would be if they shared a writer.
Cross-validation, like every bound in this course, assumes that future points are drawn as the training
points were. If the machine is to read *new* handwriting, the higher figure is the one to believe.

(`estimators.SVC` is the same mathematics behind scikit-learn's interface, for use in its pipelines.)

### What has it learnt?

A machine is its support vectors. They are the doubtful cases, not the typical ones.
"""

# %%
from_gallery("digit_support_vectors")

# %% [markdown]
r"""
### Telling it what we know

Shuffle the *pixels*, in the same way for every image, and no distance changes. The machine would do exactly
as well on images that no person could read. It does not know that a digit moved by one pixel is the same
digit.

We can teach it by adding shifted copies of the training images. Copying all of them makes the problem 5
times as large. But only the support vectors shape the boundary, so it is usually enough to copy those.
These are called **virtual support vectors**. To see the effect we test on digits that are off centre, each
moved by one pixel in a random direction.
"""


# %%
def shifted(rows):
    """The images moved one pixel down, up, right and left."""
    padded = np.pad(rows.reshape(-1, 8, 8), [(0, 0), (1, 1), (1, 1)])
    return np.array(
        [padded[:, i : i + 8, j : j + 8].reshape(-1, 64) for i, j in [(0, 1), (2, 1), (1, 0), (1, 2)]]
    )


kept, kept_labels = train[0][machine.support], train[1][machine.support]
enlarged = np.vstack([kept, *shifted(kept)]), np.tile(kept_labels, 5)
virtual = svm.solve(machines.MulticlassProblem(*enlarged, search.best_kernel, C=search.best_C), tol=1e-3)

count = len(test[0])
off_centre = shifted(test[0])[np.random.default_rng(0).integers(4, size=count), np.arange(count)]
table = np.array(
    [[np.mean(m.predict(Z) != test[1]) for Z in (test[0], off_centre)] for m in (machine, virtual)]
)
for name, errors in zip(("plain", "virtual"), table, strict=True):
    print(f"{name:8} centred {errors[0]:5.1%}   off centre {errors[1]:5.1%}")
assert table[1, 1] < table[0, 1] / 4

# %% [markdown]
r"""
On such digits the virtual support vectors remove more than three quarters of the errors.

### The postal digits

The experiment that made SVMs known used the US Postal Service's digits, of 16 by 16 pixels, with one
machine against the rest. These are the results that Vapnik reports. We quote them, as the data do not come
with the package.

| Classifier | Test error | Mean support vectors |
|---|---|---|
| a human | 2.5% | |
| the decision tree C4.5 | 16.2% | |
| a two-layer network | 5.9% | |
| the convolutional network LeNet 1 | 5.1% | |
| SVM, $(x^\top z/256)^3$ | 4.0% | 274 |
| SVM, $\exp(-\lVert x - z\rVert^2/(256 \cdot 0.3))$ | 4.1% | 291 |

The surprise was that a method which knew nothing about images did as well as networks designed for them,
and that the choice of kernel mattered so little. The command `svm-from-theory usps` downloads the data and
repeats the experiment. The manual's page on the USPS digits has our results, and says where they fall short
of his.

## Common mistakes

- **Choosing on the test set.** After that it is a training set.
- **Reporting the best cross-validation error as the risk.**
- **Standardising before splitting.** The held-out points then leak into the means and scales.
  `grid_search(..., standardize=True)` does it inside each fold.
- **Tuning $C$ and $\gamma$ one after the other.** They trade against each other, so search them together.
- **Reading meaning into small differences.** Compare them with the standard error first.

## Exercises

**Counting.** How many machines does one against one train for the ten digits?
"""

# %%
answer = None
mark(answer, len(model.solutions_))

# %% tags=["solution"]
# One machine for each pair of digits.
assert len(model.solutions_) == 10 * 9 // 2

# %% [markdown]
r"""
**Units matter.** The wine data have features of very different sizes. Use `grid_search` with the kernel and
the values of $C$ below, first as they are and then with `standardize=True`. Give the two best errors, as
shares.
"""

# %%
wine = datasets.load("wine")
settings = wine.X, wine.labels, [kernels.Gaussian(gamma=0.1)], [1, 10]
answer = None

both = [
    machines.grid_search(*settings, standardize=flag, progress=False).best_error for flag in (False, True)
]
mark(answer, both)

# %% tags=["solution"]
# One feature runs into the thousands, so the raw Gram matrix is almost diagonal.
print(both)
assert kernels.diagnose_gram(kernels.Gaussian(gamma=0.1), wine.X).verdict == "near_diagonal"
assert both[0] > 5 * both[1]

# %% [markdown]
r"""
## Further reading

- C.-W. Hsu and C.-J. Lin, "A comparison of methods for multiclass support vector machines" (2002).
- T. Hastie, R. Tibshirani and J. Friedman, *The Elements of Statistical Learning* (2009).
- V. Vapnik, *The Nature of Statistical Learning Theory* (1995).
"""
