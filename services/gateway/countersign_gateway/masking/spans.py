"""A stretch of text that is to be hidden, and the cues that every detector shares."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from countersign_contracts.language import N_

CUE_REACH = 40

_LABEL = re.compile(
    r"""\b(?:order|booking|track(?:ing)?|invoice|ref|reference|item|sku|model|part|serial|imei
        |bar\ ?code|ean|upc|gtin|isbn|parcel|package|shipment|consignment|waybill|awb|receipt
        |confirmation|transaction|voucher|coupon|rma|ticket|fedex|usps|dhl|dpd|gls|evri|courier)s?
        \W+(?:(?:number|num|no|nr|id|code|is|was|says|reads|gave\ me)\W+){0,3}$""",
    re.IGNORECASE | re.VERBOSE,
)
_LINK = re.compile(r"(?:://|www\.|\.[a-z]{2,}/)\S*$", re.IGNORECASE)


class Kind(StrEnum):
    # Translators: this and the other kinds of data fill "I've hidden the {details}".
    CARD = N_("card")
    SECURITY_CODE = N_("security code")
    IBAN = N_("IBAN")
    BANK_ACCOUNT = N_("bank details")
    PHONE = "phone number"
    NUMBER = "number"
    """It is given as a tracking number or the like, and yet could be a card's."""
    PASSPORT = N_("passport number")
    NATIONAL_ID = N_("national id")
    PASSWORD = N_("password")


# These are hidden, but are no reason to bring a person.
HARMLESS = frozenset({Kind.PHONE, Kind.NUMBER})


@dataclass(frozen=True)
class Span:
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


def is_labelled(text: str, place: int) -> bool:
    """Whether what starts here is part of a link, or is named as an order number or the like."""
    return is_cued(text, place, _LABEL) or is_cued(text, place, _LINK, reach=200)


def _plain(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "Pd":
        return "-"
    usual = unicodedata.normalize("NFKC", character)
    return usual if len(usual) == 1 else character
