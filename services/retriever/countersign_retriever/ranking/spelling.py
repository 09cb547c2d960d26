"""Mends slips of the finger, which a model reads as different words altogether."""

import re
from collections.abc import Callable, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

# Shorter words, and those with digits, are one slip away from too many others.
_LONG_WORD = re.compile(r"(?<![\w'’])[A-Za-z]{4,}(?![\w'’])")


def respelled(question: str, passages: Iterable[str], is_a_word: Callable[[str], bool]) -> str:
    """With each unknown word replaced by one of the passages' that is a single slip away."""
    known = {word.lower() for passage in passages for word in _LONG_WORD.findall(passage)}

    def mended(found: re.Match[str]) -> str:
        typed = found[0].lower()
        if is_a_word(typed) or typed in known:
            return found[0]
        # Few slips are in the first letter, and an "ebike" is no "bike".
        alike = sorted(word for word in known if word[0] == typed[0])
        nearest = process.extractOne(typed, alike, scorer=OSA.distance, score_cutoff=1)
        return nearest[0] if nearest else found[0]

    return _LONG_WORD.sub(mended, question)
