"""Finds where a message names the items on a customer's orders."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import Stemmer
from rapidfuzz.distance import DamerauLevenshtein

from countersign_refunds.dialogue import words
from countersign_refunds.dialogue.words import Clause, Stance

# Every request is made of these, so alone they name no item, even one called "Money clip".
GENERIC = (
    words.REQUESTING
    | words.DETERMINERS
    | words.EVERYTHING
    | words.vocabulary(
        f"""{words.REFERENCE} order orders booking bookings purchase purchases appointment visit
        reservation subscription membership delivery package parcel shipment item items product
        products thing things stuff goods money card payment amount cost price charge total full
        account status request last latest recent most upcoming next first same new one ones of for
        and with in on to from at by set pack pair size day today tomorrow please send keep need
        want get have like time help it me i you is no not number"""
    )
)
_ORDER_WORDS = words.vocabulary("order purchase")
_FILLER = words.vocabulary("of the my our those these other remaining more just only pair pairs x")
_JOINERS = words.DETERMINERS | words.vocabulary("and of for with in to")
_VARIANT = re.compile(r"\s[-–—/|]\s|[,(\[:]|\s(?:of|with|for|in)\s")
_stemmer = Stemmer.Stemmer("english")


@dataclass(frozen=True)
class Mention:
    keys: tuple[str, ...]
    """The names that fit it best. More than one is a tie."""
    said: tuple[str, ...]
    """The customer's words for it."""
    stance: Stance
    quantity: int | None
    plural: bool
    certain: bool
    """False for one word that only describes the item, such as its color."""
    names_the_order: bool
    """As in "the order with the kettle"."""


@dataclass(frozen=True)
class _Name:
    parts: frozenset[str]
    """The stem of each word."""
    stems: frozenset[str]
    """Those, and each pair of neighbours written as one word."""
    head: str
    """The noun that says what it is: "lamp" in "Desk lamp - brass"."""


@lru_cache(maxsize=4096)
def _parse(name: str) -> _Name:
    every = [word for word in words.tokens(name) if word[0].isalnum()]
    main = [word for word in words.tokens(_VARIANT.split(name.casefold())[0]) if word.isalpha()]
    head = next((word for word in reversed(main) if word not in ("set", "pack")), "")
    parts = frozenset(map(_stem, every))
    return _Name(parts, parts | {_stem(a + b) for a, b in pairwise(every)}, _stem(head))


def find_mentions(found: Sequence[Clause], names: Mapping[str, str]) -> list[Mention]:
    """`names` gives an item's name for each key. Weak mentions count only if there is no other."""
    parsed = {key: _parse(name) for key, name in names.items()}
    known = frozenset[str]().union(*(name.stems for name in parsed.values()))
    mentions = [mention for clause in found for mention in _in_clause(clause, parsed, known)]
    return [mention for mention in mentions if mention.certain] or mentions


def _in_clause(clause: Clause, names: Mapping[str, _Name], known: frozenset[str]) -> list[Mention]:
    said = _join_compounds(clause.words, known)
    stems = [_closest(word, known) for word in said]
    mentions, start, floor = [], 0, 0
    while start < len(said):
        end = _end_of_name(said, stems, start, names) if stems[start] in known else start
        run, spelt = said[start:end], set(stems[start:end])
        if GENERIC.issuperset(run) and len(run) < 2:
            start += 1
            continue
        keys = [key for key, name in names.items() if spelt <= name.stems]
        by_head = [key for key in keys if any(stem.endswith(names[key].head) for stem in spelt)]
        in_full = [key for key in keys if spelt == names[key].parts]
        before, after = said[max(floor, start - 7) : start], said[end : end + 2]
        mentions.append(
            Mention(
                keys=tuple(in_full or by_head or keys),
                said=tuple(run),
                stance=clause.stance,
                quantity=_quantity(before, after),
                plural=_means_every_one(before, run[-1], after),
                certain=bool(by_head) or len(run) > 1 or after[:1] in (["one"], ["ones"]),
                names_the_order=_names_the_order(before, after),
            )
        )
        if before == ["and"] and mentions[-1].names_the_order and len(mentions) > 1:
            mentions[-2] = replace(mentions[-2], names_the_order=True)  # "the cup and jug order"
        start = floor = end
    return mentions


def _end_of_name(said: list[str], stems: list[str], start: int, names: Mapping[str, _Name]) -> int:
    """Where the longest run of words that all belong to one name ends."""
    if said[start] in _JOINERS or (words.number(said[start]) or 100) < 100:
        return start
    end, fitting = start, list(names.values())
    while end < len(said) and stems[end] not in stems[start:end]:
        if not (fitting := [name for name in fitting if stems[end] in name.stems]):
            break
        end += 1
    while said[end - 1] in _JOINERS:
        end -= 1
    return end


def _means_every_one(before: list[str], noun: str, after: list[str]) -> bool:
    plural = is_plural(noun) or after[:1] == ["ones"] or "all" in before
    return plural and not words.SOME.intersection(before[-3:])


def is_plural(name: str) -> bool:
    main = _VARIANT.split(name.casefold())[0].rstrip()
    return main.endswith("s") and not main.endswith(("ss", "us"))


def _quantity(before: list[str], after: list[str]) -> int | None:
    """The 2 in "2 mugs", "2 of my 3 mugs" and "mugs x2"; the 1 in "a mug"."""
    if times := re.match(r"x ?(\d{1,6})\b", " ".join(after)):
        return int(times[1])
    count, adjectives = None, 0
    for word in reversed(before):
        if (value := words.number(word)) is not None:
            count = value
        elif word in ("a", "an", "another"):
            return 1 if count is None else count
        elif word not in _FILLER:
            adjectives += 1
            if count is not None or adjectives > 2 or word in GENERIC:
                break
    return count


def _names_the_order(before: list[str], after: list[str]) -> bool:
    lead = [word for word in before[-5:] if word not in words.DETERMINERS | {"that", "has"}]
    return bool(_ORDER_WORDS & set(after[:1])) or (
        len(lead) >= 2 and lead[-2] in _ORDER_WORDS and lead[-1] in ("with", "containing")
    )


def _join_compounds(said: Sequence[str], known: frozenset[str]) -> list[str]:
    """Reads "tea pot" as "teapot" when only the latter is on an order."""
    joined: list[str] = []
    for word in said:
        apart = joined and _stem(joined[-1]) in known and _stem(word) in known
        if joined and not apart and word.isalpha() and _stem(joined[-1] + word) in known:
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _closest(word: str, known: frozenset[str]) -> str:
    """The word's stem, or the one known stem that it misspells."""
    stem = _stem(word)
    if stem in known or len(word) < 6 or word in GENERIC or not word.isalpha():
        return stem
    near = [
        other
        for other in known
        if other[0] == stem[0] and DamerauLevenshtein.distance(stem, other, score_cutoff=1) <= 1
    ]
    return near[0] if len(near) == 1 else stem


def _stem(word: str) -> str:
    return str(_stemmer.stemWord(word))
