"""Which passages a person's rewording of a draft rests on. In doubt, it cites none."""

import re
from collections.abc import Sequence

from countersign_contracts.conversation import Draft, Source

FEWEST_STEMS = 3
FROM_A_PASSAGE = 0.75
"""The share of a sentence's longer words that a passage must have."""
TOUCHED_UP = 0.8
"""The share of a draft's words that a correction keeps."""


def sources_for(text: str, draft: Draft, others: Sequence[Source]) -> tuple[Source, ...]:
    """`others` are the help center's closest passages to `text`."""
    candidates = (*draft.sources, *others)
    cited = list(draft.sources) if _only_touches_up(text, draft) else []
    for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
        best = max(candidates, key=lambda source: _share_in(source, sentence), default=None)
        if best and _share_in(best, sentence) >= FROM_A_PASSAGE:
            cited.append(best)
    return tuple(dict.fromkeys(cited))


def _only_touches_up(text: str, draft: Draft) -> bool:
    """A model's paraphrase may share few words with its sources, yet it was checked by them."""
    if draft.failed_checks or _figures(text) != _figures(draft.text):
        return False
    before = _words(draft.text)
    return len(before & _words(text)) >= TOUCHED_UP * len(before)


def _share_in(source: Source, sentence: str) -> float:
    passage, stems = f"{source.title} {source.section} {source.text}", _stems(sentence)
    if len(stems) < FEWEST_STEMS or _figures(sentence) - _figures(passage):
        return 0
    return len(stems & _stems(passage)) / len(stems)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in _words(text) if len(word) > 3}


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))
