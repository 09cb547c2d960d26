"""Finds where a clause names things, by comparing its words with their names."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rapidfuzz.distance import OSA

from countersign_refunds.understanding.lexicon import Cue, Word

Key = TypeVar("Key", bound=Hashable)

SHORTEST_PIECE = 3
SHORTEST_WITH_A_TYPO = 6
# A whole word counts for more than a piece of one: "cam" of "camera", "board" of "skateboard".
WHOLE, PIECE = 2, 1


@dataclass(frozen=True)
class Mention(Generic[Key]):
    words: tuple[Word, ...]
    keys: tuple[Key, ...]
    """Of the names that fit it best."""
    is_clear: bool
    """It is more than a piece of a word, or a word that only describes."""
    is_plural: bool


def find_mentions(words: Sequence[Word], names: Mapping[Key, Sequence[Word]]) -> list[Mention[Key]]:
    mentions, start = [], 0
    while start < len(words):
        runs = {key: _run(words, start, name) for key, name in names.items()}
        length, score = max(((len(run), sum(run)) for run in runs.values()), default=(0, 0))
        said = tuple(words[start : start + length])
        best = {
            key: names[key] for key, run in runs.items() if (len(run), sum(run)) == (length, score)
        }
        if said and (
            mention := _mention(said, best, score, words[:start], words[start + length :])
        ):
            mentions.append(mention)
        start += length or 1
    return mentions


def _run(words: Sequence[Word], start: int, name: Sequence[Word]) -> list[int]:
    """How well each word from `start` on fits the name, for as long as they do."""
    if not words[start].is_content and words[start].stem != name[0].stem:
        return []
    fits: list[int] = []
    for place in range(start, min(len(words), start + len(name) + 1)):
        after_the_first = [each for each in name if not fits or each.stem != words[start].stem]
        if not (fit := _fit(words[place], after_the_first)):
            break
        fits.append(fit)
    while fits and not words[start + len(fits) - 1].is_content and len(fits) < len(name):
        fits.pop()  # the "with" of "Mug with lid" says nothing unless the rest follows
    return fits


def _fit(word: Word, name: Sequence[Word]) -> int:
    if any(word.stem == each.stem for each in name):
        return WHOLE
    if not word.is_content or word.is_an_option or len(word.stem) < SHORTEST_PIECE:
        return 0
    joined = "".join(each.text for each in name)
    if word.text.removesuffix("s") == joined.removesuffix("s"):
        return WHOLE * len(name)
    for each in name:
        slips = min(OSA.distance(word.text, each.text), OSA.distance(word.stem, each.stem))
        if slips == 1 and len(word.text) >= SHORTEST_WITH_A_TYPO and word.text[:2] == each.text[:2]:
            return WHOLE
    return PIECE if any(_is_piece(word, each) for each in name if each.is_content) else 0


def _is_piece(word: Word, of: Word) -> bool:
    """Either way round, since German makes one word of what a shop may list as two."""
    is_long = len(of.stem) > SHORTEST_PIECE
    return (
        of.text.startswith(word.text)
        or of.stem.endswith(word.stem)
        or of.text.endswith(word.text)
        or (is_long and word.stem.endswith(of.stem))
    )


def _mention(
    said: tuple[Word, ...],
    names: Mapping[Key, Sequence[Word]],
    score: int,
    before: Sequence[Word],
    after: Sequence[Word],
) -> Mention[Key] | None:
    whole = {key: name for key, name in names.items() if score >= WHOLE * len(name)}
    is_noun = score >= WHOLE * len(said) and any(
        _fit(word, [_noun(name)]) for name in names.values() for word in said
    )
    is_introduced = not before or any(w.has(Cue.DETERMINER, Cue.A) for w in before[-4:])
    describes_another = bool(after) and after[0].is_content
    if not (whole or is_noun or score > WHOLE) and (not is_introduced or describes_another):
        return None  # "I've quit gaming" does not name a gaming mouse
    names = whole or names
    is_plural = any(
        word.stem == each.stem and len(word.text) > len(each.text)
        for name in names.values()
        for each in name
        for word in said
    ) or (said[-1].text.endswith("s") and not any(n[-1].text.endswith("s") for n in names.values()))
    return Mention(said, tuple(names), bool(whole) or is_noun or score > WHOLE, is_plural)


def _noun(name: Sequence[Word]) -> Word:
    """The last word before any "with" or "de": the lamp of "Desk lamp" and of "Lampe de bureau"."""
    head = next((n for n, word in enumerate(name) if n and word.has(Cue.WITH, Cue.WITHIN)), None)
    return next((word for word in reversed(name[:head]) if word.is_content), name[-1])
