"""Word and character n-grams. They see the negations and typos that an embedding blurs.

scikit-learn has a vectorizer, but importing it would slow every start and could only be
cached as a pickle.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

_TOKEN = re.compile(r"[#$]?\w+|[?!.,;:]")
_NEGATION = re.compile(r"not?|never|cannot|(?:do|does|did|is|was|has|have|wo|ca|would|should)nt")
_ENDS_NEGATION = frozenset({*"?!.,;:", "and", "but", "just", "only", "so", "please"})
_CHARACTER_SIZES = (3, 4, 5)


def _words(text: str) -> Iterator[str]:
    """Marks what is negated, so that "don't want a refund" shares little with "want a refund"."""
    negated = False
    for token in _TOKEN.findall(text.replace("'", "")):
        negated = negated and token not in _ENDS_NEGATION
        if token not in "!.,;:":
            yield f"~{token}" if negated else token
        negated = negated or bool(_NEGATION.fullmatch(token))


def _word_grams(words: list[str]) -> set[str]:
    edged = ["^", *words, "$"]
    return {f"w {word}" for word in words} | {f"w {a} {b}" for a, b in pairwise(edged)}


def _character_grams(words: list[str]) -> set[str]:
    return {
        padded[start : start + size]
        for padded in (f"<{word}>" for word in set(words))
        for size in _CHARACTER_SIZES
        for start in range(len(padded) - size + 1)
    }


def _grams(text: str) -> tuple[set[str], set[str]]:
    words = list(_words(text))
    plain = [word for word in words if not word.startswith("~")]
    return _word_grams(words), _character_grams(plain)


class Vocabulary:
    def __init__(self, grams: Sequence[str], rarity: NDArray[np.float32]) -> None:
        self.grams, self.rarity = grams, rarity
        self._columns = {gram: column for column, gram in enumerate(grams)}
        self._unseen_rarity = float(rarity.max())

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        counts = Counter(gram for text in texts for kind in _grams(text) for gram in kind)
        grams = sorted(gram for gram, count in counts.items() if count > 1)
        rarity = [1 + math.log(len(texts) / counts[gram]) for gram in grams]
        return cls(grams, np.array(rarity, dtype=np.float32))

    def knows(self, word: str) -> bool:
        return f"w {word}" in self._columns

    def weigh(self, text: str) -> tuple[list[int], NDArray[np.float32]]:
        """The columns of the text's known n-grams, and the weight of each."""
        columns, weights = [], []
        for grams in _grams(text):
            known = sorted(self._columns[gram] for gram in grams if gram in self._columns)
            rarity = self.rarity[known]
            # Unseen n-grams count in the length, so one known word in a strange text weighs little.
            unseen = (len(grams) - len(known)) * self._unseen_rarity**2
            columns += known
            weights.append(rarity / math.sqrt(float(rarity @ rarity) + unseen or 1))
        return columns, np.concatenate(weights)
