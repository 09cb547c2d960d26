"""Reads an amount that a person has typed. Whatever could mean two amounts is refused."""

import re
import unicodedata

from babel.numbers import get_group_symbol

from countersign_contracts.currency_signs import SIGN, currency_of, home_of, shared_by
from countersign_contracts.money import decimals, to_minor

_LONGEST = 60
_OTHER_KEYBOARDS = str.maketrans("．，＄￡٫٬’", ".,$£.''")
_SIGN = rf"{SIGN}|[A-Za-z]{{3}}"
_AMOUNT = re.compile(
    rf"(?P<lead>[-−–(+]?) ?(?P<before>{_SIGN})? ?(?P<inner>[-−–]?)"
    rf"(?P<number>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?) ?(?P<after>{_SIGN})?(?P<end>[-)]?)"
)
# In thousands, or as in India. One mark groups the digits, and another begins the decimals.
_NUMBER = re.compile(
    r"(?P<whole>[0-9]*|[1-9][0-9]{0,2}(?P<group>[.,' ])(?:[0-9]{2,3}(?P=group))*[0-9]{3})"
    r"(?:(?!(?P=group))(?P<point>[.,])(?P<fraction>[0-9]*))?"
)
_DECIMALS_OR_THOUSANDS = re.compile(r"([1-9][0-9]{0,2})([.,])([0-9]{3})")


def read_amount(typed: str, currency: str) -> int:
    """In minor units. The ValueError names the cause."""
    text = " ".join(typed.translate(_OTHER_KEYBOARDS).split())
    text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)
    amount = _AMOUNT.fullmatch(text) if len(text) <= _LONGEST else None
    if amount is None:
        raise ValueError(f"{text[:40]!r} is not an amount in digits, such as {_example(currency)}")
    if amount["lead"].strip("+") or amount["inner"] or amount["end"]:
        raise ValueError(f"{text!r} looks negative; type the amount without a minus or brackets")
    for sign in filter(None, (amount["before"], amount["after"])):
        named = currency_of(sign) or currency_of(sign.upper())
        if not (named == currency if named else shared_by(sign, currency)):
            raise ValueError(f"{text!r} is not in {currency}, and nothing here converts it")
    return to_minor(_plain(amount["number"], currency), currency)


def _plain(number: str, currency: str) -> str:
    """With no groups, and a point before any decimals."""
    if either := _DECIMALS_OR_THOUSANDS.fullmatch(number):
        before, mark, after = either.groups()
        if mark != _mark_before_three_digits(currency):
            raise ValueError(
                f"{number!r} could have decimals or thousands, and {currency} has "
                f"{decimals(currency) or 'no'} decimals; type it like {_example(currency)}"
            )
        return number if mark == "." else before + after
    parts = _NUMBER.fullmatch(number)
    # 1000,000 is more likely a million that lacks a comma than a thousand.
    if parts is None or (parts["point"] == "," and len(parts["fraction"]) > decimals(currency)):
        raise ValueError(
            f"{number!r} has a separator out of place; type it like {_example(currency)}"
        )
    whole = re.sub("[^0-9]", "", parts["whole"]) or "0"
    return f"{whole}.{parts['fraction']}" if parts["fraction"] else whole


def _mark_before_three_digits(currency: str) -> str | None:
    """The one that is clear, as in KWD1.000 and $1,000. Neither is, in €1,000 or €1.000."""
    if decimals(currency) == 3:
        return "."
    home = home_of(currency)
    groups_with_commas = home is not None and get_group_symbol(home) == ","
    return "," if groups_with_commas or not decimals(currency) else None


def _example(currency: str) -> str:
    return "1250" + ".500"[: decimals(currency) + 1].rstrip(".")
