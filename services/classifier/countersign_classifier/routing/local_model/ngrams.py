"""Word and character n-grams. They see the negations and typos that an embedding blurs.

scikit-learn's vectorizers would add 70 MB and a second to each start, and take forty times as long
for a message: close to a millisecond, on the event loop, for every clause.
"""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

_TOKEN = re.compile(r"[#$]?\w+|[%?!.,;:]")
_NEGATION = re.compile(r"not?|never|cannot|(?:do|does|did|is|was|has|have|wo|ca|would|should)nt")
_ENDS_NEGATION = frozenset({*"?!.,;:", "and", "but", "just", "only", "so", "please"})
_CHARACTER_SIZES = (3, 4, 5)
_CACHED_WORDS = 4096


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
    return _word_grams(words), _character_grams(_not_negated(words))


def _not_negated(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("~")]


class Vocabulary:
    def __init__(self, grams: Sequence[str], rarity: NDArray[np.float32]) -> None:
        self.grams, self.rarity = grams, rarity
        self._columns = {gram: column for column, gram in enumerate(grams)}
        self._unseen_rarity = float(rarity.max())
        # A message is weighed for its route, and then again for its traits.
        self.weigh = lru_cache(2)(self._weigh)
        self._of_word = lru_cache(_CACHED_WORDS)(
            lambda word: self._numbered(_character_grams([word]))
        )

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        counts = Counter(gram for text in texts for kind in _grams(text) for gram in kind)
        grams = sorted(gram for gram, count in counts.items() if count > 1)
        rarity = [1 + math.log(len(texts) / counts[gram]) for gram in grams]
        return cls(grams, np.array(rarity, dtype=np.float32))

    def knows(self, word: str) -> bool:
        return "w " + word.replace("'", "") in self._columns

    def _weigh(self, text: str) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The columns of the text's known n-grams, and the weight of each."""
        words = list(_words(text))
        columns, weights = [], []
        for grams in (
            self._numbered(_word_grams(words)),
            frozenset[int]().union(*map(self._of_word, _not_negated(words))),
        ):
            ordered = sorted(grams)
            known = np.array(ordered[bisect_left(ordered, 0) :], dtype=np.intp)
            rarity = self.rarity[known]
            # Unseen n-grams count in the length, so one known word in a strange text weighs little.
            unseen = (len(grams) - len(known)) * self._unseen_rarity**2
            columns.append(known)
            weights.append(rarity / math.sqrt(float(rarity @ rarity) + unseen or 1))
        return np.concatenate(columns), np.concatenate(weights)

    def _numbered(self, grams: set[str]) -> frozenset[int]:
        """Each n-gram's column, or a negative number of its own if it has none."""
        return frozenset(self._columns.get(gram, ~abs(hash(gram))) for gram in grams)
