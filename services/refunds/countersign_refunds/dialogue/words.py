"""The little English grammar that reading a request needs: clauses, numbers, yes and no."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto

from countersign_refunds.orders.references import PLACEHOLDER

REFERENCE = PLACEHOLDER.casefold()


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty"""
NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())}
NUMBERS |= {"both": 2, "couple": 2, "single": 1, "dozen": 12}
_ORDINAL_WORDS = "first second third fourth fifth sixth seventh eighth ninth tenth"
ORDINALS = {word: place for place, word in enumerate(_ORDINAL_WORDS.split())}
ORDINALS |= {f"{n}{['st', 'nd', 'rd', 'th'][min(n, 4) - 1]}": n - 1 for n in range(1, 11)}

CANCELLING = vocabulary("cancel cancelling canceling cancelled canceled cancellation")
RETURNING = vocabulary("return returning returned back")
REQUESTING = CANCELLING | RETURNING | vocabulary("refund refunding refunded reimburse reimbursed")
DETERMINERS = vocabulary("the my our this that these those a an another other")
PRONOUNS = vocabulary("it them both")
EVERYTHING = vocabulary("everything all whole entire both lot rest remaining")
SOME = vocabulary("some few several half most part")
ADDITIONAL = vocabulary("another more other others also too second additional rest remaining well")

_KEEPING = vocabulary("keep keeping kept stay stays")
_PRAISE = vocabulary("love loves like fine great perfect lovely good fits happy")
_GRIPES = vocabulary("too isnt arent would id to no")
_EXCEPTING = vocabulary("except excluding besides apart minus without instead")
_NEGATIONS = vocabulary("not never dont doesnt didnt wont wouldnt cant cannot shouldnt")
_SUBJECTS = vocabulary("i im id ill ive we wed it its they theyre please can could")
_VERBS = vocabulary(
    """is are was were isnt arent fits fit works work looks love like liked came arrived bought
    ordered got received want need would has have does doesnt dont"""
)
_YES = vocabulary("yes yeah yep yup sure correct confirm confirmed proceed ahead absolutely y")
_NO = vocabulary("no nope nah neither none nevermind never forget n")
_POLITE = vocabulary(
    """please thanks thank you ok okay then it that thats is do go and just mind actually for now
    right fine good great sounds lets i would id like to one the of them not worries so"""
)
_TOKEN = re.compile(r"[$€£¥]\s?\d[\d.,]*|\d+[.,]\d+|[^\W_]+|[.!?;,\n]")


def tokens(text: str) -> list[str]:
    """Lower-case words without accents or apostrophes, amounts, and the marks that end a clause."""
    decomposed = unicodedata.normalize("NFKD", re.sub("['’`]", "", text.casefold()))
    return _TOKEN.findall("".join(c for c in decomposed if not unicodedata.combining(c)))


def number(word: str) -> int | None:
    digits = word.strip("x")
    return int(digits) if digits.isdecimal() and len(digits) <= 6 else NUMBERS.get(word)


class Stance(Enum):
    ASKS = auto()
    """Asks for a refund, or continues a clause that does."""
    KEEPS = auto()
    REMARKS = auto()
    PRAISES = auto()


@dataclass(frozen=True)
class Clause:
    words: tuple[str, ...]
    stance: Stance


def clauses(text: str) -> list[Clause]:
    found: list[Clause] = []
    for words, opener in _pieces(tokens(text)):
        previous = found[-1] if found else None
        found.append(Clause(words, _stance(words, opener, previous)))
    return found


def only_refuses(text: str) -> bool:
    """Whether every mention of a refund is negated, as in "please don't cancel it"."""
    found = clauses(text)
    return not any(clause.stance is Stance.ASKS for clause in found) and any(
        clause.stance is Stance.KEEPS and REQUESTING & set(clause.words) for clause in found
    )


def says_yes(text: str) -> bool:
    words = [word for word in tokens(text) if word.isalnum()]
    if not words or "?" in text or (_NO | _NEGATIONS | {"but", "wait"}) & set(words):
        return False
    phrase = " ".join(words)
    return words[0] in _YES or (
        set(words) <= _YES | _POLITE
        and bool(
            _YES & set(words) or re.search(r"\b(do (it|that|so)|please do|go for it)\b", phrase)
        )
    )


def says_no(text: str) -> bool:
    words = {word for word in tokens(text) if word.isalnum()}
    return bool(words & (_NO | {"not"})) and words <= _NO | _POLITE


def _pieces(words: list[str]) -> list[tuple[tuple[str, ...], str]]:
    """Each run of words between two breaks, with the break that opened it."""
    pieces: list[tuple[list[str], str]] = [([], ".")]
    for place, word in enumerate(words):
        following = words[place + 1] if place + 1 < len(words) else ""
        new_clause = following in _SUBJECTS - {"it"} | _VERBS | _KEEPING | REQUESTING | {"send"}
        if word in (".", "!", "?", ";", ",", "\n", "but", "because", "though", "although", "since"):
            pieces.append(([], word))
        elif word in _EXCEPTING or (word, following) == ("other", "than"):
            pieces.append(([], "except"))
        elif word in ("and", "so") and new_clause:
            pieces.append(([], word))
        elif word == "not" and following in DETERMINERS | {REFERENCE}:
            pieces.append(([word], ","))
        else:
            pieces[-1][0].append(word)
    return [(tuple(piece), opener) for piece, opener in pieces if piece]


def _stance(words: tuple[str, ...], opener: str, previous: Clause | None) -> Stance:
    negated = False
    for place, word in enumerate(words):
        if word in _NEGATIONS or words[place : place + 2] in (("no", "longer"), ("no", "need")):
            # "Can't I return it?" asks, and "it doesn't fit" negates nothing that follows.
            negated = words[place + 1 : place + 2] not in (("i",), ("you",), ("fit",), ("work",))
        elif word in _KEEPING:
            return Stance.ASKS if negated else Stance.KEEPS
        elif word in REQUESTING:
            return Stance.KEEPS if negated and _governs(words[:place]) else Stance.ASKS
    if negated and {"want", "need"} & set(words):
        return Stance.ASKS
    if (_VERBS | _SUBJECTS - {"please"}) & set(words):
        praises = _PRAISE & set(words) and not (_NEGATIONS | _GRIPES) & set(words)
        return Stance.PRAISES if praises else Stance.REMARKS
    if words[0] == "not" or opener == "except":
        return Stance.KEEPS
    if previous is None or {"only", "just"} & set(words):
        return Stance.ASKS
    if opener == "but" and EVERYTHING & set(previous.words):
        return Stance.KEEPS
    return previous.stance


def _governs(before: tuple[str, ...]) -> bool:
    """Whether a negation reaches the verb, unlike in "can't make it cancel my booking"."""
    between = vocabulary(
        """want wanna need to a an any the my money be send it do asking ask for looking really
        longer"""
    )
    for word in reversed(before):
        if word not in between:
            return word in _NEGATIONS | {"no"}
    return False
