"""Finds order references by comparing the text with the customer's own ids, of whatever shape.

Nobody else's orders are ever looked at, so theirs and a missing one cannot be told apart.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from countersign_refunds.orders.order import Order

_ATOM = re.compile(r"[^\W\d_]+|\d+")
_CHUNK = re.compile(r"#?[^\W_]+(?:(?:[-_/‐‑–—]|(?<=\d)[.,:](?=\d))[^\W_]+)*")
_GLUE = {"", "-", "_", "/", "‐", "‑", "–"}
_ORDER_WORDS = {"order", "booking", "reservation", "subscription", "appointment"}
_CUES = _ORDER_WORDS | {"number", "no", "nr", "ref", "id", "reference", "invoice"}
_MEASURE_AFTER = re.compile(
    r"\s?(?:[%$€£¥]|(?:percent|dollars?|bucks|euros?|pounds?|yen|usd|eur|gbp|jpy|cents?|seconds?"
    r"|min(?:ute)?s?|hours?|days?|weeks?|months?|years?|times|[ap]m)\b)",
    re.IGNORECASE,
)
_MEASURE_BEFORE = re.compile(r"(?:[$€£¥]|\b(?:usd|eur|gbp|jpy))\s?$", re.IGNORECASE)
_DATE_OR_AMOUNT = re.compile(r"\d{1,4}[-/.]\d{1,2}(?:[-/.]\d{1,4})?|[\d,.:]*[,.:]\d+|20\d\d")
PLACEHOLDER = "ORDERREF"
_CACHED_WORDS = 1024


@dataclass(frozen=True)
class References:
    known: tuple[str, ...]
    """Ids of the customer's own orders, as they are stored."""
    unknown: tuple[str, ...]
    """What looks like a reference but is none of theirs, as it was typed."""
    rest: str
    """The text with a placeholder for each, so that its digits are not read as a quantity."""


@dataclass(frozen=True)
class _Stranger:
    """What looks like a reference, but is none of the customer's."""

    typed: str
    word_before: str
    span: tuple[int, int]


@lru_cache(_CACHED_WORDS)
def lookup_key(reference: str) -> str:
    return "".join(_ATOM.findall(unicodedata.normalize("NFKC", reference))).casefold()


def possible_keys(text: str) -> set[str]:
    """Lookup keys worth fetching, for a customer with too many orders to load them all."""
    chunks = [lookup_key(chunk) for chunk in _CHUNK.findall(text)]
    joined = (before + chunk for before, chunk in pairwise(chunks))
    return {key for key in (*chunks, *joined) if not key.isalpha()}


def find_references(text: str, orders: Sequence[Order]) -> References:
    text = unicodedata.normalize("NFKC", text)
    exact = list(_exact(text, orders))
    text = _blank(text, [span for span, _ in exact])
    known = [id for _, id in exact]
    spans: list[tuple[int, int]] = []
    strangers: list[_Stranger] = []
    shop = _Shapes(orders)
    previous: re.Match[str] | None = None
    for chunk in _CHUNK.finditer(text):
        adjacent = previous and not text[previous.end() : chunk.start()].strip(" .:#")
        before, previous = previous if adjacent else None, chunk
        if _is_measure(text, chunk) or (chunk[0].isalpha() and not shop.has(chunk[0])):
            continue
        word = before[0] if before else ""
        start = before.start() if before and shop.is_prefix(word, chunk[0]) else chunk.start()
        typed = text[start : chunk.end()]
        cued = word.casefold() in _CUES or typed.startswith("#")
        ids = shop.loosely(typed, cued=cued or typed == text.strip(" .!?"))
        if ids and (cued or not exact or not typed.isdecimal()):
            known += ids
            spans.append((start, chunk.end()))
        elif not ids and shop.resembles(typed, cued=cued, alone=not exact):
            strangers.append(_Stranger(typed, word.casefold(), (start, chunk.end())))
    if known:
        strangers = list(filter(shop.could_be_another, strangers))
    unknown = [stranger.typed[:40] for stranger in strangers]
    rest = _blank(text, sorted(spans + [stranger.span for stranger in strangers]))
    return References(tuple(dict.fromkeys(known)), tuple(dict.fromkeys(unknown)), rest)


@lru_cache(_CACHED_WORDS)
def _atoms(reference: str) -> tuple[str, ...]:
    return tuple(_plain(atom) for atom in _ATOM.findall(unicodedata.normalize("NFKC", reference)))


def _plain(atom: str) -> str:
    return (atom.lstrip("0") or "0") if atom.isdecimal() else atom.casefold()


def _exact(text: str, orders: Sequence[Order]) -> Iterator[tuple[tuple[int, int], str]]:
    """Ids whose letters and numbers stand in order, whatever the case and the separators."""
    ids: dict[tuple[str, ...], list[str]] = {}
    for order in orders:
        if len(atoms := _atoms(order.id)) > 1:
            ids.setdefault(atoms, []).append(order.id)
    found = list(_ATOM.finditer(text))
    plain = [_plain(atom[0]) for atom in found]
    gaps = [" ", *(text[a.end() : b.start()] for a, b in pairwise(found)), " "]
    lengths, end = sorted(set(map(len, ids)), reverse=True), 0
    for first in range(len(found)):
        if first < end or (gaps[first] in _GLUE and plain[first - 1] not in _CUES):
            continue
        for last in (first + length for length in lengths if first + length <= len(found)):
            matches = ids.get(tuple(plain[first:last]), [])
            spaced = all(len(gap) <= 3 and "," not in gap for gap in gaps[first + 1 : last])
            span = found[first].start(), found[last - 1].end()
            # "a 30 day window" does not name A-30.
            measure = " " in text[slice(*span)] and _MEASURE_AFTER.match(text, span[1])
            if matches and spaced and gaps[last] not in _GLUE and not measure:
                typed = [id for id in matches if id.lstrip("#") == text[slice(*span)]]
                yield from ((span, id) for id in typed or matches)
                end = last
                break


class _Shapes:
    """What this customer's references look like."""

    def __init__(self, orders: Sequence[Order]) -> None:
        self._by_key: dict[str, list[str]] = {}
        self._by_number: dict[str, list[str]] = {}
        for order in orders:
            for reference in filter(None, (order.id, order.tracking_number)):
                self._by_key.setdefault(lookup_key(reference), []).append(order.id)
            if digits := "".join(filter(str.isdecimal, order.id)):
                self._by_number.setdefault(_plain(digits), []).append(order.id)
        self._prefixes = {atoms[0] for order in orders if (atoms := _atoms(order.id))} - {"a", "i"}
        self._digit_counts = {_count_digits(order.id) for order in orders}
        self._item_words = {
            lookup_key(chunk)
            for order in orders
            for line in order.lines
            for chunk in _CHUNK.findall(line.name)
        }

    def has(self, typed: str) -> bool:
        return lookup_key(typed) in self._by_key

    def is_prefix(self, word: str, chunk: str) -> bool:
        """Whether the two are one reference typed with a space, such as "bk 15"."""
        return chunk.isdecimal() and word.isalpha() and word.casefold() in self._prefixes

    def loosely(self, typed: str, *, cued: bool) -> list[str]:
        key = lookup_key(typed)
        if not key.isdecimal():
            return self._by_key.get(key, [])
        if _DATE_OR_AMOUNT.fullmatch(typed) and not typed.isdecimal():
            return []
        if cued or (len(key) >= 3 and key not in self._item_words):
            return self._by_key.get(key) or self._by_number.get(_plain(key), [])
        return []

    def resembles(self, typed: str, *, cued: bool, alone: bool) -> bool:
        key = lookup_key(typed)
        digits = _count_digits(key)
        if not digits or key in self._item_words:
            return False
        if typed.startswith("#"):
            return True
        if key[0].isdecimal():
            if _DATE_OR_AMOUNT.fullmatch(typed) and not (cued and typed.isdecimal()):
                return False
            return digits >= 3 if cued else alone and digits >= (4 if key.isdecimal() else 5)
        if cued or _atoms(typed)[0] in self._prefixes:
            return True
        # Beside one of their own references, a code is more likely a product's or a coupon's.
        return alone and (digits >= 3 or not typed.isalnum())

    def could_be_another(self, stranger: _Stranger) -> bool:
        """Beside one of their orders, a number of another length is a parcel's or a postcode."""
        digits = _count_digits(stranger.typed)
        if stranger.word_before in _ORDER_WORDS or _atoms(stranger.typed)[0] in self._prefixes:
            return True
        if stranger.word_before in _CUES or stranger.typed.startswith("#"):
            return digits <= max(self._digit_counts) + 2
        return digits in self._digit_counts


def _count_digits(reference: str) -> int:
    return sum(map(str.isdecimal, reference))


def _is_measure(text: str, chunk: re.Match[str]) -> bool:
    return chunk[0][0].isdecimal() and bool(
        _MEASURE_AFTER.match(text, chunk.end())
        or _MEASURE_BEFORE.search(text[max(0, chunk.start() - 5) : chunk.start()])
    )


def _blank(text: str, spans: Sequence[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in dict.fromkeys(spans):
        pieces += [text[done:start].removesuffix("#"), PLACEHOLDER]
        done = end
    return "".join([*pieces, text[done:]])
