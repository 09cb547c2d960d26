"""Spells out a question that leans on an earlier one, so that it can be searched like any other."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from countersign_retriever.ranking.questions import (
    OPENS_A_QUESTION,
    is_courtesy,
    without_lead_in,
)
from countersign_retriever.search.terms import sentences, terms, words
from countersign_runtime.models.embedding import Embedder

_ASPECTS = frozenset(
    terms(
        """cost price pricing charge fee expensive cheap free extra long soon quickly fast often
        time last work include cover come mean happen available exactly usually roughly normally
        actually really buy sell use one thing else"""
    )
)
"""What can be asked about anything, and so names no subject."""

_WORD = re.compile(r"[\w'’$€£%-]+")
_PRONOUN = re.compile(
    r"\b(?:(?:that|this) one|it|they|them|those|these)\b(?!['’])"
    # Not as in "this week", or "the plan that I have".
    r"|\b(?:that|this|one)\b(?= *(?:[?.!,]|$|cost|take|include|cover|work|last|come|be\b))"
    r"|(?:(?<=\bis )|(?<=\bdoes )|(?<=\bwill ))that\b",
    re.IGNORECASE,
)
# As in "Is it possible to pay by card?", where "it" may stand for nothing earlier.
_EMPTY_IT = re.compile(r"\bit (?:\w+ ){1,3}(?:to|if|that|whether|when|for)\b", re.IGNORECASE)
_WHAT_ABOUT = re.compile(r"^(?:but |or )?(?:what about|how about|same for|same with|even) ", re.I)
_PREPOSITION = re.compile(r"(?:to|for|in|on|at|with|from|by|if)\b", re.IGNORECASE)
_MEASURE = re.compile(r"\b(?:how (?:much|long|many|soon)|cost|price)", re.IGNORECASE)

LONGEST_SUBJECT, LONGEST_FRAGMENT = 6, 5
"""In words."""
MOST_OWN_TERMS = 4
"""A question with more brings its own subject."""
ALIKE = 0.35
"""From this similarity on, "Ireland" takes the place of "Canada"."""


class Thread(NamedTuple):
    """Where a run of questions stands."""

    question: str
    subject: str


@dataclass(frozen=True)
class FollowUp:
    thread: Thread
    """With the question spelt out."""
    new_words: str
    """Those that an answer must have, besides the subject's."""
    may_be_new: bool
    """Whether it can also be read alone, as a change of subject."""


class FollowUps:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def read(self, question: str, earlier: Iterable[str]) -> FollowUp | None:
        """None if it stands alone. It blocks, so call it in a thread."""
        thread = None
        for asked in earlier:
            if not is_courtesy(asked):
                thread = self._after(asked, thread) if thread else _begun_by(asked)
        return self._following(question, thread) if thread else None

    def _after(self, asked: str, thread: Thread) -> Thread:
        follow_up = self._following(asked, thread)
        if follow_up and (not follow_up.may_be_new or _fragment(asked)):
            return follow_up.thread
        return _begun_by(asked) or thread

    def _following(self, typed: str, thread: Thread) -> FollowUp | None:
        question = without_lead_in(typed)
        own = _own_words(question)
        if len(own) > MOST_OWN_TERMS:
            return None
        pronoun, fragment = _PRONOUN.search(question), _fragment(typed)
        if pronoun and not (fragment and pronoun[0] == "one"):
            before, after = question[: pronoun.start()], question[pronoun.end() :]
            if _own_words(re.sub(r"[^,.?!]*$", "", before)):
                return None  # it stands for something in an earlier clause
            spelt_out = Thread(before + thread.subject + after, thread.subject)
            return FollowUp(spelt_out, "", bool(own and _EMPTY_IT.search(question)))
        if own and fragment:
            swapped = self._swapped(thread, fragment)
            # "What about pets?" may be new, but not once a price or a time has been asked for.
            may_be_new = not (_MEASURE.search(thread.question) or _PREPOSITION.match(fragment))
            return FollowUp(_begun_by(swapped) or thread, " ".join(own), may_be_new)
        if len(own) > 1 or (not terms(question) and not OPENS_A_QUESTION.match(question)):
            return None
        spelt_out = Thread(f"{question.rstrip('?.! ')} for {thread.subject}?", thread.subject)
        return FollowUp(spelt_out, " ".join(own), may_be_new=bool(own))

    def _swapped(self, thread: Thread, fragment: str) -> str:
        """The earlier question, with the fragment in place of whatever is most like it."""
        asked = thread.question.rstrip("?.! ")
        if preposition := _PREPOSITION.match(fragment):
            same = rf"\b{preposition[0]} (?:the |an? )?[\w-]+(?: [A-Z]\w+)*$"
            return f"{re.sub(same, '', asked).strip()} {fragment}?"
        said = thread.subject.split()
        runs = [said[start:end] for end in range(len(said), 0, -1) for start in range(end)]
        places = [" ".join(run) for run in runs if _own_words(run[0]) and _own_words(run[-1])]
        new = " ".join(word for word in fragment.split() if _own_words(word))
        wanted, *vectors = self._embedder.embed([text.casefold() for text in (new, *places)])
        likeness = np.array(vectors) @ wanted
        if likeness.max() >= ALIKE:
            return f"{asked.replace(places[likeness.argmax()], new, 1)}?"
        if new[0].isupper():  # a place or a brand narrows the subject
            return f"{asked} for {fragment}?"
        return f"{asked.replace(thread.subject, new, 1)}?"


def names_no_subject(question: str) -> bool:
    """As in "How much is it?", which any price would seem to answer."""
    return bool(_PRONOUN.search(question)) and not _own_words(question)


def _begun_by(message: str) -> Thread | None:
    """From its last sentence that names something, and a question rather than the story."""
    naming = list(filter(_own_words, map(without_lead_in, sentences(message))))
    if not naming:
        return None
    question = next((each for each in reversed(naming) if each.endswith("?")), naming[-1])
    said = list(_WORD.finditer(question))
    own = [n for n, word in enumerate(said) if _own_words(word[0])]
    verbs = [n for n, word in enumerate(said[: own[-1]]) if OPENS_A_QUESTION.fullmatch(word[0])]
    first = next(n for n in own if n > max([own[-1] - LONGEST_SUBJECT, *verbs]))
    return Thread(question, question[said[first].start() : said[own[-1]].end()])


def _fragment(typed: str) -> str | None:
    """The "to Ireland" of "and to Ireland?"."""
    question = without_lead_in(typed)
    rest = _WHAT_ABOUT.sub("", question).rstrip("?.! ")
    leans = rest != typed.rstrip("?.! ") or _PREPOSITION.match(rest) or len(rest.split()) == 1
    is_whole = OPENS_A_QUESTION.match(rest) or len(rest.split()) > LONGEST_FRAGMENT
    return rest if leans and not is_whole else None


def _own_words(text: str) -> list[str]:
    return [word for word in words(text) if not _ASPECTS.issuperset(terms(word))]
