"""What an answer may not say, whoever worded it. The phrases are in `checks.toml`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import dropwhile
from pathlib import Path

from countersign_contracts.conversation import Source
from countersign_retriever.answering.figures import figures, links
from countersign_retriever.answering.prompts import ANSWER_INSTRUCTIONS
from countersign_retriever.search.terms import words
from countersign_runtime.text.injection import gives_instructions
from countersign_runtime.text.phrases import fold, pattern, spaced

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_LOOK_BACK_CHARACTERS = 80
_COPIED_WORDS = 10


class Check(StrEnum):
    """Each is also the reason of the handoff when an answer fails it."""

    CITATION = "answer_bad_citation"
    PROMISE = "answer_promises_money"
    SECRET = "answer_asks_for_secret"
    LINK = "answer_unsupported_link"
    FIGURE = "answer_unsupported_figure"
    INSTRUCTIONS = "answer_gives_instructions"
    FAITHFULNESS = "answer_unfaithful"


@lru_cache(maxsize=1024)
def quotation_failures(text: str) -> tuple[Check, ...]:
    """A shop may promise what it likes in its own articles, but not ask for a secret in chat."""
    return (Check.SECRET,) if _affirms(_SECRET, text) else ()


def wording_failures(text: str, cited: Sequence[Source]) -> tuple[Check, ...]:
    known = "\n".join(f"{s.title}\n{s.section}\n{s.text}\n{s.url or ''}" for s in cited)
    failed = {
        Check.PROMISE: _affirms(_PROMISE, text),
        Check.SECRET: _affirms(_SECRET, text),
        Check.LINK: not links(text) <= links(known),
        Check.FIGURE: not figures(text) <= figures(known),
        # The judge reads it next, and our own instructions are not for the customer.
        Check.INSTRUCTIONS: gives_instructions(text) or not _runs(text).isdisjoint(_OUR_WORDS),
    }
    return tuple(check for check, fails in failed.items() if fails)


def _runs(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[n : n + _COPIED_WORDS]) for n in range(len(said) - _COPIED_WORDS + 1)}


def _affirms(phrases: re.Pattern[str], text: str) -> bool:
    """Whether the text has one of the phrases, other than as in "never send us your PIN"."""
    return any(not _is_denied(found) for found in _matches(phrases, spaced(fold(text))))


def _matches(phrases: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Overlapping ones too, or a denied phrase could hide the next."""
    start = 0
    while found := phrases.search(text, start):
        yield found
        start = found.start() + 1


def _is_denied(found: re.Match[str]) -> bool:
    text, start, end = found.string, found.start(), found.end()
    within = found[0].split()
    before = [] if within[0] == "." else text[max(0, start - _LOOK_BACK_CHARACTERS) : start].split()
    leading = next(dropwhile(_BETWEEN.__contains__, reversed(before)), "")
    following = text[end : end + _LOOK_BACK_CHARACTERS].split()[:1]
    return not _NOT.isdisjoint([leading, *within]) or not _NOT_AFTER.isdisjoint(following)


def _phrases(kind: str) -> re.Pattern[str]:
    return pattern((row for language in _DATA[kind].values() for row in language), _DATA["words"])


_OUR_WORDS = _runs(ANSWER_INSTRUCTIONS)
_PROMISE, _SECRET = _phrases("promise"), _phrases("secret")
_NOT, _NOT_AFTER, _BETWEEN = (
    frozenset(fold(_DATA["denial"][name]).split()) for name in ("before", "after", "between")
)
