# %% [markdown]
r"""
# 5. Risk and the VC dimension

With a narrow enough Gaussian kernel we can fit any sample perfectly and predict nothing. So when does doing
well on the sample say anything about the future? The answer depends on how many things the classifier
*could* have fitted.

**By the end you can**

- tell the empirical risk from the expected risk and from the Bayes risk;
- prove that planes in $\mathbb{R}^m$ have VC dimension $m + 1$;
- evaluate Vapnik's bound, and say what it does and does not promise;
- choose among nested classes by structural risk minimisation.

You need elementary probability.
"""

# %%
import numpy as np
from classroom import from_gallery, mark, picture, practise, slider

import svm_from_theory as svm
from svm_from_theory import bounds, exercises, kernels, plotting

X = np.array([[1, 5], [4, 2], [5, 4], [1, 1], [-1, 2], [2, -1]])
y = np.array([1, 1, 1, -1, -1, -1])
X7 = np.vstack([X, [4, 4]])

# %%
from_gallery("mixture")

# %% [markdown]
r"""
## Three risks

We assume that the pairs $(x, y)$, past and future, are drawn independently from one distribution. For a
classifier $g$,

$$
R(g) = \Pr\big(g(x) \ne y\big), \qquad R_{\text{emp}}(g) = \frac1N\,\#\{i : g(x_i) \ne y_i\}.
$$

The **expected risk** $R$ is what we care about. The **empirical risk** $R_{\text{emp}}$ is what we can see.
The best possible classifier answers with the likelier label at each $x$, and its risk is the **Bayes
risk**. If the classes overlap, that is not zero.

In real life the distribution is unknown. Here we invent one, so that all three can be computed. Two round
Gaussians with unit variance have their centres 2 apart. The Bayes classifier cuts halfway between them, and
errs when a point falls more than one standard deviation towards the other class. That happens with
probability 0.159.
"""

# %%
truth = bounds.two_gaussians(distance=2)
sample = truth.sample(40, seed=1)
assert round(truth.bayes_risk, 3) == 0.159

risks = {}
for name, kernel in {"linear": kernels.Linear(), "narrow Gaussian": kernels.Gaussian(gamma=10)}.items():
    solution = svm.solve(svm.Problem(*sample, kernel, C=100))
    risks[name] = bounds.empirical_risk(solution, *sample), bounds.expected_risk(solution, truth).value
    print(f"{name:16}", "empirical {:.3f}  expected {:.3f}".format(*risks[name]))

assert risks["narrow Gaussian"][0] == 0 < risks["linear"][0]
assert risks["narrow Gaussian"][1] > risks["linear"][1] > truth.bayes_risk

# %% [markdown]
r"""
The machine with no training errors is the worse one. (The finite `C` allows errors, at a price. Lecture 9
explains it.)

## Why the law of large numbers is not enough

For one classifier, fixed before the data are drawn, $R_{\text{emp}}$ is an average of $N$ independent coin
tosses with mean $R$. Hoeffding's inequality bounds the chance that it misleads us:

$$
\Pr\big(R - R_{\text{emp}} > \varepsilon\big) \le e^{-2N\varepsilon^2}.
$$

But we choose our classifier *because* it looks good on the sample, and so we are drawn to those that were
lucky. We need a statement about all the candidates at once. If there are $M$ of them, the chance that
*some* candidate misleads us is at most $Me^{-2N\varepsilon^2}$. Call that $\delta$ and solve for
$\varepsilon$. With probability at least $1 - \delta$, every candidate has

$$
R \le R_{\text{emp}} + \sqrt{\frac{\ln M + \ln(1/\delta)}{2N}}.
$$

Choice has a price, and the price is $\ln M$. There are infinitely many lines, so this seems useless. But on
a finite set of points, infinitely many lines behave in only finitely many ways. We should count
*labellings*, not classifiers.

## Shattering
"""

# %%
from_gallery("shattering")

# %% [markdown]
r"""
A class of classifiers **shatters** a set of $n$ points if it can produce all $2^n$ labellings of it. The
**VC dimension** $h$ of the class, after Vapnik and Chervonenkis, is the size of the largest set that it
shatters. Mind the quantifiers: to show $h \ge n$ we need *one* set that is shattered, and to show $h < n$
we must defeat *every* set.

Lines shatter points 0, 1 and 2, in all 8 ways. Add the stray point, and they manage only 14 of the 16
labellings. We saw why in lecture 1: it lies inside the triangle of the other three.
"""

# %%
three, four = X7[[0, 1, 2]], X7[[0, 1, 2, 6]]
assert bounds.shatter(three).count == 8

result = bounds.shatter(four)
assert (result.count, result.total) == (14, 16)
picture(plotting.plot_labelling(four, result.failure), "A labelling of four points that no line produces.")

# %% [markdown]
r"""
**Theorem.** Planes in $\mathbb{R}^m$ have VC dimension $m + 1$.

*Some $m + 1$ points are shattered.* Take the origin, with the label $y_0$, and the unit vectors
$e_1, \dots, e_m$, with the labels $y_1, \dots, y_m$. Choose $b = y_0/2$ and $w_j = y_j$. Then
$f(0) = y_0/2$ and $f(e_j) = y_j + y_0/2$, which have the right signs.

*No $m + 2$ points are.* The $m + 2$ vectors $(x_i, 1)$ lie in $\mathbb{R}^{m+1}$, so they are linearly
dependent. There are numbers $a_i$, not all zero, with

$$
\sum_i a_ix_i = 0 \quad\text{and}\quad \sum_i a_i = 0.
$$

Label each point by the sign of its $a_i$, and as you like if that is zero. By the second equation, the
positive $a_i$ and the negative ones have the same total size $s > 0$. By the first,

$$
\sum_{a_i > 0}\frac{a_i}{s}\,x_i = \sum_{a_i < 0}\frac{|a_i|}{s}\,x_i.
$$

This is a point in both classes' convex hulls, so no plane produces that labelling. $\square$

The split is called a **Radon partition**. The proof is an algorithm: it finds the bad labelling without
trying any.
"""

# %%
radon = bounds.radon_partition(four)
print(radon)
assert np.allclose(radon.point, [4, 4])
assert bounds.vc_dimension(2) == 3

# %% [markdown]
r"""
With a kernel, count in feature space. Polynomials of degree at most 2 in the plane have 6 coefficients, the
constant included, and VC dimension 6. The Gaussian's Gram matrix on distinct points is always invertible, a
fact that we quote. So we can solve $Kc = y$ for any labels, and $f(x) = \sum_i c_ik(x_i, x)$ produces them.
It shatters every finite set, and its VC dimension is infinite.
"""

# %%
assert bounds.vc_dimension(2, kernels.Polynomial(degree=2, coef0=1)) == 6
assert bounds.vc_dimension(2, kernels.Gaussian(gamma=1)) == np.inf
assert bounds.shatter(X, kernels.Gaussian(gamma=1)).shattered

# %% [markdown]
r"""
### Beyond $h$ points

How many labellings $L(N, m)$ can planes produce on $N$ points in general position? Add the points one at a
time. Each old labelling extends to the new point in at least one way. It extends in both ways exactly when
it can be produced by a plane *through* the new point, since that plane can be nudged to either side.
Passing through a point uses up one dimension, so $L(N + 1, m) = L(N, m) + L(N, m - 1)$. This is the rule of
Pascal's triangle, and with $L(1, m) = L(N, 0) = 2$ it gives **Cover's count**:

$$
L(N, m) = 2\sum_{j=0}^{m}\binom{N - 1}{j}.
$$

For four points in the plane that is $2(1 + 3 + 3) = 14$. For the six points it is 32 of 64. The count
doubles with each point up to $N = h$, and after that grows only like a polynomial.
"""

# %%
assert bounds.cover_count(4, 2) == 14
assert bounds.shatter(X).count == bounds.cover_count(6, 2) == 32

N = np.arange(1, 21)
ax = plotting.plot_curves(N, {"all labellings": 2.0**N, "by lines": [bounds.cover_count(n, 2) for n in N]})
ax.set(yscale="log", xlabel="points $N$", ylabel="labellings", xticks=[1, 3, 5, 10, 15, 20])
picture(ax, "Past three points, lines produce a vanishing share of all the labellings.")

# %% [markdown]
r"""
## Vapnik's bound

That behaviour is general. By Sauer's lemma, any class with VC dimension $h$ produces at most $(eN/h)^h$
labellings of $N \ge h$ points. The other ingredient is to compare the sample with an imaginary second
sample, in place of the distribution, so that only the labellings of $2N$ points matter. Then $\ln M$
becomes $h(\ln(2N/h) + 1)$. We leave those two steps to the books, and state the result.

**Theorem.** Fix a class with VC dimension $h < N$. With probability at least $1 - \delta$ over the sample,
every classifier in it has

$$
R \le R_{\text{emp}} + \underbrace{\sqrt{\frac{h\,(\ln(2N/h) + 1) -
\ln(\delta/4)}{N}}}_{\text{confidence term}}.
$$

It holds for every distribution, and it pays for that. For a line that fits our six points without error, it
says that the risk is at most 1.39, with $\delta = 0.05$. We knew that: such a bound is **vacuous**. To
bring the confidence term for lines in the plane down to 0.1 takes 3,021 points.
"""

# %%
bound = bounds.vapnik_bound(0, h=3, N=6, delta=0.05)
print(bound)
assert bound.vacuous
assert round(bound.value, 2) == round(np.sqrt((3 * (np.log(4) + 1) - np.log(0.05 / 4)) / 6), 2) == 1.39
assert bounds.vapnik_sample_size(h=3, confidence=0.1) == 3021

# %% [markdown]
r"""
Read the bound for its shape. The confidence term depends mostly on $N/h$, the number of points for each
unit of capacity.

## Structural risk minimisation

A richer class lowers the first term and raises the second. So take a chain of classes, each inside the
next, **fixed before you see the data**. Minimise the empirical risk in each, and keep the class whose bound
is least. If there are $J$ classes, give each $\delta/J$, so that all the bounds hold together and the
winner's is still true.
"""

# %%
from_gallery("structural_risk")

# %% [markdown]
r"""
Let us try it on polynomials of rising degree. The true boundary is a circle, and a tenth of the labels are
flipped. The bound picks degree 2, which is right, without a test set.
"""

# %%
disc = bounds.noisy_disc(noise=0.1)
run = bounds.structural_risk_minimisation(*disc.sample(300), degrees=range(1, 6), distribution=disc)
print(run)
assert run.best.degree == 2
assert run.best.expected_risk == min(each.expected_risk for each in run.classes)


# %%
def machine(degree):
    ax = plotting.plot_solution(run.classes[degree - 1].solution, margins=False, support=False, slacks=False)
    return plotting.plot_bayes_boundary(disc, ax)


slider(machine, "degree", [1, 2, 3, 4, 5], "The machine of each class, and the true circle.")

# %% [markdown]
r"""
One step there was a substitution. Minimising the number of errors is a hard combinatorial problem, so each
machine minimised the hinge loss of lecture 9, a convex stand-in. The bound is still true of the classifier
that we got, since it holds for the whole class. But that classifier need not have the fewest errors, which
is why the first column can rise with the degree.

We are left with a puzzle. The Gaussian kernel has $h = \infty$, so this theory says nothing about it. Yet
it came close to the Bayes risk in the first picture. The next lecture explains why.

## Common mistakes

- **"Three points have 6 labellings."** They have $2^3 = 8$. The two in which all labels agree count too.
- **"Three points on a line cannot be shattered, so $h < 3$."** One shattered set is enough.
- **"$h$ is the number of parameters."** For planes it happens to be. The classifiers
  $\operatorname{sign}\sin(\theta x)$ have one parameter and infinite VC dimension.
- **Choosing the class after looking at the data.** The class that contains only your final classifier has
  $h = 0$.
- **Reading the bound as an estimate.** It is a worst case over all distributions, and is usually far above
  the risk.

## Exercises
"""

# %%
practise(exercises.make("shattering", seed=1), line="", positive="", witness="", count="")

# %%
practise(exercises.make("vc_bound", seed=1), h="", bounds="", choice="")

# %% [markdown]
r"""
**Luck.** Twenty points in general position in $\mathbb{R}^9$ get their labels from a fair coin. What is the
probability that a plane separates them? What does that say about a separable sample with many features?
"""

# %%
answer = None
mark(answer, bounds.cover_count(20, 9) / 2**20)

# %% tags=["solution"]
# Cover's sum takes the first half of row 19 of Pascal's triangle. So the chance is one half:
# with only two points for each parameter, separability is no evidence of a pattern.
assert bounds.cover_count(20, 9) / 2**20 == 1 / 2

# %% [markdown]
r"""
## Further reading

- V. Vapnik, *The Nature of Statistical Learning Theory* (1995).
- C. Burges, "A tutorial on support vector machines for pattern recognition" (1998).
- M. Mohri, A. Rostamizadeh and A. Talwalkar, *Foundations of Machine Learning* (2018).
"""
