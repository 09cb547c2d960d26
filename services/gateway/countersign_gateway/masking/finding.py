import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

CUE_REACH = 40


class Kind(StrEnum):
    CARD = "card"
    SECURITY_CODE = "security code"
    IBAN = "IBAN"
    PHONE = "phone number"
    PASSPORT = "passport number"
    NATIONAL_ID = "national id"
    PASSWORD = "password"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    start: int
    end: int
    last_four: str = ""

    @property
    def placeholder(self) -> str:
        return f"[{self.kind} ending {self.last_four}]" if self.last_four else f"[{self.kind}]"


def as_plain(text: str) -> str:
    """Full-width letters and any script's digits as ASCII, with every character in its place."""
    return text if text.isascii() else "".join(map(_plain, text))


def is_cued(text: str, place: int, cue: re.Pattern[str], reach: int = CUE_REACH) -> bool:
    return bool(cue.search(text, max(0, place - reach), place))


def _plain(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "Pd":
        return "-"
    usual = unicodedata.normalize("NFKC", character)
    return usual if len(usual) == 1 else character
