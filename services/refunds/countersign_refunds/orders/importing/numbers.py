"""Numbers as spreadsheets spell them. Babel needs a locale, and a file does not name one."""

import re
from decimal import Decimal
from functools import lru_cache

from countersign_contracts.currency_signs import SIGN, currency_of, shared_by
from countersign_refunds.orders.importing.reading import Ambiguous, DecimalMark

_NUMBER = re.compile(
    rf"(?P<minus>[-−(])?\+?\s*(?P<before>{SIGN})?\s*(?P<inner>[-−(])?\s*"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?P<power>[eE][-+]?[0-9]{{1,2}})?"
    rf"\s*(?P<after>{SIGN})?(?P<trailing>[-)])?"
)
_ACCOUNTING_ZERO = re.compile(rf"(?:{SIGN})?\s*[-–—]\s*(?:{SIGN})?")
_GROUPED = re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:_[0-9]{2,3})*_[0-9]{3}")
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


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
    return currency_of(_sign(text))


def check_sign(text: str, currency: str) -> None:
    if shown := currency_shown_by(text):
        if shown != currency:
            raise Ambiguous(f"{text!r} is in {shown}, but the currency is {currency}")
    elif (sign := _sign(text)) and shared_by(sign, currency) is False:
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
