"""Numbers as spreadsheets spell them. Babel needs a locale, and a file does not name one."""

import re
from decimal import Decimal
from functools import lru_cache

from babel.numbers import get_currency_name, is_currency

from countersign_refunds.orders.importing.reading import Ambiguous, DecimalMark

_SIGN = r"[A-Z]{0,2}\$|[€£¥￥₹₩₪₺₽₫₱฿]|[A-Z]{3}|kr\.?|zł|Kč|Ft|Fr\.|lei"
_NUMBER = re.compile(
    rf"(?P<minus>[-−(])?\+?\s*(?P<before>{_SIGN})?\s*(?P<inner>[-−(])?\s*"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?P<power>[eE][-+]?[0-9]{{1,2}})?"
    rf"\s*(?P<after>{_SIGN})?(?P<trailing>[-)])?"
)
_ACCOUNTING_ZERO = re.compile(rf"(?:{_SIGN})?\s*[-–—]\s*(?:{_SIGN})?")
_GROUPED = re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:_[0-9]{2,3})*_[0-9]{3}")
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_CURRENCY_OF_SIGN = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY", "zł": "PLN",
    "Kč": "CZK", "US$": "USD", "CA$": "CAD", "A$": "AUD", "NZ$": "NZD", "R$": "BRL",
    "₽": "RUB", "₫": "VND", "₱": "PHP", "฿": "THB", "Ft": "HUF",
}  # fmt: skip
_NAMES_SHARING_SIGN = {
    "$": "dollar|peso|real|córdoba|pataca", "¥": "yen|yuan", "￥": "yen|yuan",
    "kr": "kr[oó]n", "Fr": "franc", "lei": "leu",
}  # fmt: skip


def mark_shown_by(text: str) -> DecimalMark | None:
    """The decimal mark that this spelling proves, if it proves one."""
    match = _NUMBER.fullmatch(text)
    if not match or _EITHER.fullmatch(match["digits"]):
        return None
    marks = re.findall("[.,]", match["digits"])
    if not marks:
        return None
    is_decimal = marks.count(marks[-1]) == 1
    return "." if (marks[-1] == ".") == is_decimal else ","


@lru_cache(maxsize=4096)
def currency_shown_by(text: str) -> str | None:
    """None for a sign that many currencies share, such as $."""
    sign = _sign(text)
    return sign if is_currency(sign) else _CURRENCY_OF_SIGN.get(sign)


def check_sign(text: str, currency: str) -> None:
    """A shared sign names no currency, but it rules most out."""
    if shown := currency_shown_by(text):
        if shown != currency:
            raise Ambiguous(f"{text!r} is in {shown}, but the currency is {currency}")
    elif sign := _sign(text):
        names = _NAMES_SHARING_SIGN.get("$" if "$" in sign else sign.rstrip("."))
        if names and not re.search(names, get_currency_name(currency, locale="en").lower()):
            raise Ambiguous(f"{text!r} is not in {currency}; name its currency, as with --currency")


def _sign(text: str) -> str:
    match = _NUMBER.fullmatch(text)
    return (match and (match["before"] or match["after"])) or ""


@lru_cache(maxsize=4096)
def parse_number(text: str, mark: DecimalMark | None) -> Decimal:
    """`mark` is the file's decimal mark, or None if nothing shows it."""
    if _ACCOUNTING_ZERO.fullmatch(text):
        return Decimal(0)
    match = _NUMBER.fullmatch(text)
    if not match or len(text) > 60:
        raise ValueError(f"{text[:40]!r} is not a number")
    if not mark and _EITHER.fullmatch(match["digits"]):
        raise Ambiguous(
            f"{text!r} could have decimals or thousands, and nothing in the file settles it; "
            "give --decimal point or --decimal comma"
        )
    mark = mark or mark_shown_by(text) or "."
    whole, _, fraction = match["digits"].partition(mark)
    whole = re.sub("[^0-9]", "_", whole)
    if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdigit()):
        raise Ambiguous(
            f"{text!r} is not a number where the decimal mark is {mark!r}; "
            "correct it, or set the mark with --decimal"
        )
    number = Decimal(f"{whole or 0}.{fraction}{match['power'] or ''}")
    if len(fraction) > 9:
        number = Decimal(f"{number:.12g}")  # a spreadsheet's 19.989999999999998
    return -number if match["minus"] or match["inner"] or match["trailing"] else number
