"""Cuts a message into clauses, so finely that each item of a list is one."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from countersign_classifier.routing.language import Language

MOST_CLAUSES = 300
"""The last one holds the rest."""

_LIST_NUMBER = re.compile(r"(?<!\S)(?:\(?(\d{1,2}|[a-h])\)|(\d{1,2})\.)(?=[ \t]+\w)")
_AFTER_A_WORD = re.compile(r"(?<=\w )")
_BULLET = re.compile(r"^[ \t]{0,8}[-*•–](?=[ \t])", re.MULTILINE)
_LINE_END = re.compile(r"[\n\r\u2028\u2029]")
_STOP = re.compile(r"""[.!?…。！？]+["'’”»)]*""")
_PAUSE = re.compile(r"(?<!\d),|,(?!\d)|[;，、]|:(?=\s)|(?<=\s)[-–]{1,2}(?=\s)|—")
_NEXT_WORD = re.compile(r"\s{0,8}([\w']+)")
_RUN_TOGETHER = re.compile(r"[a-z]{2}\.[A-Z][a-z ]")
_QUERY = re.compile(r"\?\w{1,40}=")
_LONGEST_ABBREVIATION = 40
_SAYS_SOMETHING = re.compile(r"\w")


class Span(NamedTuple):
    start: int
    end: int
    sentence: int


class _Cut(NamedTuple):
    at: int
    ends_sentence: bool = False
    skips: int = 0
    """The length of a list's mark, which is left out so that it cannot be read as a quantity."""


def split(text: str, language: Language) -> list[Span]:
    spans: list[Span] = []
    start = sentence = 0
    for cut in [*sorted(_cuts(text, language)), _Cut(len(text))]:
        piece = text[start : cut.at]
        full = len(spans) == MOST_CLAUSES - 1 and cut.at < len(text)
        if full or cut.at < start:
            continue
        if _SAYS_SOMETHING.search(piece):
            # "And then" and "so, please" begin one clause.
            if not cut.skips and cut.at < len(text) and _only_joins(piece, language):
                continue
            first, last = cut.at - len(piece.lstrip()), start + len(piece.rstrip())
            spans.append(Span(first, last, sentence))
        start = cut.at + cut.skips
        if cut.ends_sentence and spans:
            sentence = spans[-1].sentence + 1
    return spans or [Span(0, len(text), 0)]


def _cuts(text: str, language: Language) -> Iterator[_Cut]:
    for mark in (*_BULLET.finditer(text), *_numbered(text, language)):
        yield _Cut(mark.start(), ends_sentence=True, skips=len(mark[0]))
    for line_end in _LINE_END.finditer(text):
        yield _Cut(line_end.start(), ends_sentence=True)
    for stop in _STOP.finditer(text):
        if stop[0].startswith(("..", "…")):
            yield _Cut(stop.end())
        elif _ends_sentence(text, stop, language):
            yield _Cut(stop.end(), ends_sentence=True)
    for pause in _PAUSE.finditer(text):
        yield _Cut(pause.end())
    for joint in _joints(language).finditer(text):
        yield _Cut(joint.start())


def _numbered(text: str, language: Language) -> list[re.Match[str]]:
    """Marks that count up from 1 or a. A number on its own is more likely a quantity."""
    marks: list[re.Match[str]] = []
    for mark in _LIST_NUMBER.finditer(text):
        place = len(marks) + 1
        in_turn = (mark[1] or mark[2]) in (str(place), chr(ord("a") + place - 1))
        # As in "mugs (1) and plates (2)", or "I only need 1. Send back the other 2. Thanks".
        mid_sentence = mark[2] and not marks and _AFTER_A_WORD.match(text, mark.start())
        quantity = mid_sentence or _joints(language).match(text, mark.end() + 1)
        if in_turn and not quantity:
            marks.append(mark)
    return marks if len(marks) > 1 else []


def _ends_sentence(text: str, marks: re.Match[str], language: Language) -> bool:
    stop = marks.start()
    if marks[0] != ".":
        return not _QUERY.match(text, stop)
    if text[stop + 1 : stop + 2].strip():
        return stop > 1 and bool(_RUN_TOGETHER.match(text, stop - 2))
    nearby = _abbreviations(language).finditer(text, max(0, stop - _LONGEST_ABBREVIATION), stop + 4)
    if not any(word.end() == stop for word in nearby):
        return True
    following = _NEXT_WORD.match(text, stop + 1)
    word = following[1] if following else ""
    return word[:1].isupper() and word.lower() in language.telling


def _only_joins(piece: str, language: Language) -> bool:
    return piece.strip(" \t,").lower() in (*language.joining, *language.turning)


@cache
def _joints(language: Language) -> re.Pattern[str]:
    joints, look_alikes = _any((*language.joining, *language.turning)), _any(language.not_joining)
    return re.compile(
        rf"(?<=\s)(?!{look_alikes}\b){joints}(?:(?<=['’])|(?=[ \t]{{1,8}}[^\s.,;:!?]))", re.I
    )


@cache
def _abbreviations(language: Language) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'’-])(?:{'|'.join(language.abbreviations)})(?=\.)", re.I)


def _any(phrases: Iterable[str]) -> str:
    longest_first = sorted(phrases, key=len, reverse=True)
    return "(?:{})".format("|".join(re.escape(p).replace("'", "['’]") for p in longest_first))
