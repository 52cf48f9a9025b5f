"""What authors call things. A name is matched in lower case and without its underscores."""

import re
from functools import cache

# What a parameter asks for. The first match counts.
_ROLES = {
    "problem": r"problem",
    "X": r"(train(ing)?|input)?(xs?|data(set)?|points|features?|samples|inputs?|examples|instances)"
    r"(tr|train(ing)?|data|in|arr(ay)?|list|mat(rix)?(in)?|x)?|train(ing)?set",
    "y": r"(train(ing)?|class|data)?(ys?|t|labels?|targets?|classes)(tr|train(ing)?|true|data|in|arr(ay)?"
    r"|list|mat|vec(tor)?|y)?",
    "C": r"(curr?|param|const|svm)?c(val(ue)?|param(eter)?|const|reg)?|cost|penalty"
    r"|boxconstraint|slack(penalty)?",
    "kernel": r"kern[ae]l(type|name|func(tion)?|fn|option|opt|method|str|choice)?|ktup|ktype|kern?",
    "K": r"k|gram(matrix)?|kernelmatrix",
    "Q": r"q",
    "lambda": r"(reg)?(la?mb?da*t?|lamb?|lbda?|lm)(param(eter)?|val(ue)?|reg|\d)?|reg(ulari[sz](ation|er))?"
    r"(param(eter)?|strength|term|rate|const|coeff?|factor)?|mu|l2(reg)?|weightdecay",
    "budget": r"(max(imum)?|n|num(ber)?|no|nb|total)?(of)?(iter(ation)?s?|itrs?|epoch?e?s?|pass(es)?|steps"
    r"|loops?|times|rounds)(max|num|count|limit)?|maxit|maxsteps?|nit",
    "step": r"(init(ial)?)?(lr|lrate|learn(ing)?rate|eta|step(size|length)?|rate)(0|init)?",
    "tol": r"(kkt|num|stop|conv(ergence)?)?(tol(er(ance)?)?|eps(ilon)?)|accuracy|precision",
    "width": r"(rbf|kernel|gaussian)?(gamma|sigma|theta|(band)?width|lengthscale|param)",
    "degree": r"(poly)?(degree|deg|power|order)",
    "batch": r"(mini)?batch(size)?|bs",
    "start_alpha": r"(init(ial)?)?(alphas|alfas?|lagrange\w*|multipliers)(0|init|prev|old)?"
    r"|alpha(init|prev|old)",
    "start_errors": r"(init(ial)?)?(e|err(or)?s?)(cache)?",
    "start": r"(init(ial)?)?(w|weights?|theta)(0|init)?",
    "start_bias": r"(init(ial)?)?(b|bias)(0|init)?",
    "features": r"(n|num|nb)(features?|dims?)|(input|feature)(dim|size)|dim(ension)?s?|d",
    "size": r"n|sz|(n|num|nb)(samples|points)",
    "seed": r"(random)?(seed|state)",
    "off": r"verbose|debug|plot\w*|show\w*|print\w*|visuali[sz]\w+|normali[sz]e|standardi[sz]e|scale",
}
# For a name that is none of those: one of its words. The first match counts.
_WORDS = {
    "": r"decay|every|print|log|min|patience|change|sv|support|path|file\w*|dir|ratio|interval|class",
    "C": r"c|penalty|cost",
    "lambda": r"la?mb?da*|lamb?|reg|regul\w+|l2",
    "batch": r"batch",
    "step": r"lr|eta|learn\w*|step(size)?",
    "budget": r"iter\w*|epochs?|pass(es)?|steps|updates",
    "tol": r"tol\w*|eps\w*|thr|thresh\w*|criterion|conv\w*",
    "width": r"gamma|sigma",
    "size": r"size|count|len(gth)?",
    "y": r"y|lab\w+|targets?|outputs?",
    "X": r"x|data\w*|feat\w*|inputs?|points|samples|set|table|frame|df|train|test",
}
# What a variable holds. Earlier spellings are the likelier ones.
_PARTS = {
    "alpha": (
        r"alphas?|α",
        r"\w*(alph|alfa|lagr|multipl)\w*",
        r"(sv)?(a|la?mb?(da*s?)?)(sv|s|star|opt)?",
        r"dual\w*|la?mb?da\w+",
    ),
    "w": (
        r"w|weights?",
        r"coef|thetas?|betas?|omega|params?|wb",
        r"w(bar|vec|star|opt|hat|t|curr)\w*|\w*weight\w*",
    ),
    "bias": (r"b|bias", r"intercept|offset|[wb]0|theta0|beta0?|rho", r"b(star|opt|hat)|\w*bias\w*|threshold"),
    "errors": (r"e|es|\w*err\w*|e?cache|elist",),
    "pair_bias": (r"(new)?b(ias)?[12ij](new)?",),
    "progress": (
        r"\w*(loss|cost|obj|iter|epoch|count|time|acc|hinge|gap|pred|slack|vectors)\w*|[ijkt]|y\w*|k?[xs]i|zeta",
    ),
}
_COPY = r"old|prev|last|grad|hist|delta|help|init|constraint"


KERNEL_NAMES = {
    "Linear": r"lin(ear)?|dot|l",
    "Gaussian": r"rbf|gauss(ian)?|radial|g",
    "Polynomial": r"poly(nomial)?|quadratic",
}


def names_kernel(name: object, family: str | None = None) -> bool:
    """Whether this is a name for the kernel of that family, or for any."""
    pattern = KERNEL_NAMES[family] if family else "|".join(KERNEL_NAMES.values())
    return isinstance(name, str) and bool(re.fullmatch(rf"({pattern})[_ ]?(kernel)?", name, re.I))


def predicts(name: str) -> bool:
    return bool(re.search(r"predict|classif|decision", name, re.I))


def _plain(name: str) -> str:
    return re.sub(r"^_\w+?__", "", name).lower().replace("_", "")


def role_of(name: str) -> str | None:
    """What a parameter of this name asks for."""
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, _plain(name))), None)


def role_by_words(name: str) -> str | None:
    """A weaker guess, as for `regularisation_para_C`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().split("_")
    roles = (role for role, pattern in _WORDS.items() if any(re.fullmatch(pattern, w) for w in words))
    return next(roles, None) or None


@cache
def holds(part: str, name: str) -> int:
    """How likely a variable of this name is to hold this part of an answer: 0 if not, and 9 at best."""
    name = _plain(name.rpartition(".")[2])
    ranks = (9 - rank for rank, pattern in enumerate(_PARTS[part]) if re.fullmatch(pattern, name))
    return 0 if re.search(_COPY, name) else next(ranks, 0)
