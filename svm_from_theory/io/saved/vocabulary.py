"""Texts as sparse points, remembered so that new texts get the same treatment."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_from_theory._arrays import Points, Vector, as_count, as_vector
from svm_from_theory._numerics.points import as_sparse
from svm_from_theory._report import Report, Rows
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kernels.points import listed

MAX_NGRAM = 5


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary(Report):
    """One feature for each term: its count in a text times its `idf`, in a row of length 1.

    The terms are runs of up to `ngrams` words, as scikit-learn's `TfidfVectorizer` finds them: in lower
    case, and of two or more letters or digits. Fit it on the training texts only.

    >>> vocabulary = Vocabulary.fit(["Good film", "Bad film"])
    >>> vocabulary.terms
    ('bad', 'bad film', 'film', 'good', 'good film')
    >>> vocabulary.transform(["So good!"])[0].tolist()
    [0.0, 0.0, 0.0, 1.0, 0.0]
    """

    terms: tuple[str, ...]
    idf: Vector
    ngrams: int = 2

    def __post_init__(self) -> None:
        if not 0 < len(self.terms) == len(set(self.terms)):
            raise InvalidInputError("A vocabulary needs at least one term, and none twice.")
        object.__setattr__(self, "terms", tuple(self.terms))
        object.__setattr__(self, "idf", as_vector(self.idf, "idf", len(self.terms)))
        object.__setattr__(self, "ngrams", _as_ngrams(self.ngrams))

    @classmethod
    def fit(cls, texts: Any, ngrams: int = 2) -> "Vocabulary":
        """The terms of these texts. A term in n of the N texts has idf = 1 + ln((N + 1)/(n + 1))."""
        vectoriser, texts = _vectoriser(_as_ngrams(ngrams)), _as_texts(texts)
        try:
            vectoriser.fit(texts)
        except ValueError:
            raise InvalidInputError(
                "The texts hold no word of two or more letters or digits. Check the column (--features), or "
                "compare them letter by letter (--kernel spectrum)."
            ) from None
        return cls(tuple(vectoriser.get_feature_names_out().tolist()), vectoriser.idf_, ngrams)

    def transform(self, texts: Any) -> Points:
        """The texts as sparse points. Unknown terms are left out, so a text with no other is the origin."""
        return as_sparse(self._fitted.transform(_as_texts(texts)))

    @cached_property
    def _fitted(self) -> Any:
        vectoriser = _vectoriser(self.ngrams, vocabulary=self.terms)
        vectoriser.idf_ = np.array(self.idf)
        return vectoriser

    def _headline(self) -> str:
        runs = "single words" if self.ngrams == 1 else f"words and runs of up to {self.ngrams}"
        return f"Vocabulary: {len(self.terms):,} terms ({runs}), weighted by tf-idf"

    def _rows(self) -> Rows:
        return [("terms", self.terms)]


def _vectoriser(ngrams: int, **given: Any) -> Any:
    """Saved models rest on these settings, so none is left to scikit-learn's defaults."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    weighting = {"norm": "l2", "use_idf": True, "smooth_idf": True, "sublinear_tf": False}
    return TfidfVectorizer(
        lowercase=True, token_pattern=r"(?u)\b\w\w+\b", ngram_range=(1, ngrams), **weighting, **given
    )


def _as_ngrams(ngrams: Any) -> int:
    if (count := as_count(ngrams, "ngrams")) > MAX_NGRAM:
        raise InvalidInputError(f"ngrams is at most {MAX_NGRAM}, but it is {count}. Longer runs never recur.")
    return count


def _as_texts(texts: Any) -> list[str]:
    """Checked texts, with each accented letter spelt one way."""
    items = listed(texts, "The texts")
    for i, item in enumerate(items):
        if not isinstance(item, str):
            raise InvalidInputError(f"Text {i} is {ascii(item)[:40]}. Give each text as a string.")
    return [unicodedata.normalize("NFC", item) for item in items]
