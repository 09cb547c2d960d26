"""Turns text into words with their cues. What a language's words mean is data, in `words/`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from Stemmer import Stemmer

from countersign_contracts.language import ENGLISH
from countersign_refunds.orders.references import PLACEHOLDER

FOLDER = Path(__file__).parent / "words"
LONGEST_PHRASE = 5
LONGEST_NUMBER = 6

_FIGURE = r"\d[\d.,]{0,14}(?<![.,])"
_TOKEN = re.compile(
    rf"[$€£¥] ?{_FIGURE}|{_FIGURE} ?[$€£¥]|%|\d+(?:[-.,:/]\d+)*"
    r"|[^\W\d_]+(?:'[^\W\d_]+)?"
)


class Cue(StrEnum):
    """`words/en.toml` shows what each stands for."""

    FILLER = auto()
    DETERMINER = auto()
    A = auto()
    ONE = auto()
    IT = auto()
    THEM = auto()
    EVERYTHING = auto()
    BOTH = auto()
    SOME = auto()
    ONLY = auto()
    MORE = auto()
    OTHER = auto()
    SAME = auto()
    NOT = auto()
    OK = auto()
    YES = auto()
    AND = auto()
    OR = auto()
    BUT = auto()
    EXCEPT = auto()
    INSTEAD_OF = auto()
    MEANT = auto()
    BECAUSE = auto()
    WITH = auto()
    WITHIN = auto()
    TOO = auto()
    ORDER = auto()
    ORDERS = auto()
    ONE_WITH = auto()
    BOOKING = auto()
    SUBSCRIPTION = auto()
    PARCEL = auto()
    REQUEST = auto()
    REQUESTS = auto()
    UNSHIPPED = auto()
    ARRIVED = auto()
    LATEST = auto()
    LAST = auto()
    CANCEL = auto()
    RETURN = auto()
    SEND = auto()
    BACK = auto()
    REFUND = auto()
    SWAP = auto()
    ADDRESS = auto()
    MOVE = auto()
    BROKEN = auto()
    WRONG = auto()
    MISSING = auto()
    PROMISED = auto()
    PAST = auto()
    IS = auto()
    AMENDS = auto()
    WHAT_IF = auto()
    WHERE = auto()
    THATS_ALL = auto()
    WITHDRAW = auto()
    UNWANTED = auto()
    KEEP = auto()
    STORE_CREDIT = auto()
    SHIPPING = auto()
    PERCENT = auto()
    CURRENCY = auto()
    CHEAPER = auto()
    DEARER = auto()
    BIGGER = auto()
    SMALLER = auto()
    BIGGEST = auto()
    SMALLEST = auto()
    TODAY = auto()
    TOMORROW = auto()
    DAY_AFTER_TOMORROW = auto()
    NEXT_WEEK = auto()
    HOURS = auto()
    DAYS = auto()
    WEEKS = auto()
    LATER = auto()
    EARLIER = auto()
    FROM_NOW = auto()
    AT = auto()
    HALF_PAST = auto()
    HALF_TO = auto()
    AND_A_HALF = auto()
    OCLOCK = auto()
    MORNING = auto()
    NOON = auto()
    AFTERNOON = auto()
    NTH = auto()
    # These two are found by their shape.
    AMOUNT = auto()
    REFERENCE = auto()


@dataclass(frozen=True, eq=False)
class Word:
    """Or a set phrase. Two are equal only if they are the same place in the same text."""

    text: str
    stem: str
    """The same for synonyms, and across languages for colours and sizes."""
    cues: frozenset[Cue] = frozenset()
    number: int | None = None
    ordinal: int | None = None
    is_an_option: bool = False
    """A colour or a size, whether or not the shop has it."""

    def has(self, *cues: Cue) -> bool:
        return not self.cues.isdisjoint(cues)

    @property
    def is_content(self) -> bool:
        """It may name something that the shop sells."""
        return not (self.cues or self.ordinal or self.text[0].isdecimal() or self.number)


def has(words: Sequence[Word], *cues: Cue) -> bool:
    return any(word.has(*cues) for word in words)


def folded(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", re.sub("[’`´]", "'", text).casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


class Lexicon:
    def __init__(self, language: str, data: dict[str, Any], english: dict[str, Any]) -> None:
        self.language = language
        self.addresses: dict[str, Any] = data["addresses"]
        self._elided = set(data["elided"].split())
        self._stemmer = Stemmer(data["stemmer"])
        self._cues: dict[str, set[Cue]] = {PLACEHOLDER.casefold(): {Cue.REFERENCE}}
        for cue, phrases in data["cues"].items():
            for phrase in self._phrases(phrases):
                self._cues.setdefault(phrase, set()).add(Cue(cue))
        self._cues |= {f"{elided}'": {Cue.FILLER} for elided in self._elided}
        self._numbers = self._counted(data["numbers"])
        self._ordinals = self._counted(data["ordinals"])
        # A shop may name its colours and sizes in English, whatever its customers speak.
        self._synonyms = {
            phrase: meaning
            for words in (english, data)
            for meaning, phrases in (words["options"] | words["synonyms"]).items()
            for phrase in (meaning, *self._phrases(phrases))
        }
        self._options = {
            text for text, meaning in self._synonyms.items() if meaning in english["options"]
        }
        self.name = lru_cache(4096)(self._name)

    def words(self, text: str) -> list[Word]:
        tokens, words = list(self._tokens(text)), []
        place = 0
        while place < len(tokens):
            ahead = tokens[place : place + LONGEST_PHRASE]
            phrases = (" ".join(ahead[:length]) for length in range(len(ahead), 1, -1))
            known = (p for p in phrases if p in self._cues or p in self._synonyms)
            phrase = next(known, tokens[place])
            words.append(self._word(phrase))
            place += phrase.count(" ") + 1
        if has(words, Cue.SEND):  # "send the sandals back"
            return [replace(w, cues=w.cues | {Cue.RETURN}) if w.has(Cue.BACK) else w for w in words]
        return words

    def _name(self, text: str) -> tuple[Word, ...]:
        """Of an item or an option, which come again and again."""
        return tuple(self.words(text))

    def _word(self, text: str) -> Word:
        if re.search("[$€£¥]", text):
            return Word(text, text, frozenset({Cue.AMOUNT}))
        is_number = text.isdecimal() and len(text) <= LONGEST_NUMBER
        number = int(text) if is_number else self._numbers.get(text)
        cues = frozenset(self._cues.get(text, ()))
        stem = self._synonyms.get(text) or self._stemmer.stemWord(text.replace(",", "."))
        if number is not None and not cues:
            stem = str(number)
        return Word(text, stem, cues, number, self._ordinals.get(text), text in self._options)

    def _tokens(self, text: str) -> Iterator[str]:
        for token in _TOKEN.finditer(folded(text)):
            before, apostrophe, after = token[0].partition("'")
            if apostrophe and before in self._elided:
                yield from (f"{before}'", after)
            else:
                yield before.replace(" ", "") + after

    def _phrases(self, listed: str) -> list[str]:
        return [" ".join(self._tokens(phrase)) for phrase in listed.split(",") if phrase.strip()]

    def _counted(self, listed: str) -> dict[str, int]:
        """From one upwards, with a slash between the forms of each."""
        return {
            folded(form): count
            for count, forms in enumerate(listed.split(), 1)
            for form in forms.split("/")
        }


@cache
def lexicon_of(language: str) -> Lexicon:
    """A language that has a catalog but no words yet is read as English."""
    files = {path.stem: path for path in FOLDER.glob("*.toml")}
    own, english = (
        tomllib.loads(files.get(name, files[ENGLISH]).read_text("utf-8"))
        for name in (language, ENGLISH)
    )
    return Lexicon(language, own, english)
