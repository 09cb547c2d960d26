"""The signs that people write beside an amount, and the currencies that each can mean."""

import re

from babel.numbers import get_currency_name, is_currency

SIGN = r"[A-Z]{0,2}\$|[€£¥￥₹₩₪₺₽₫₱฿]|[A-Z]{3}|kr\.?|zł|Kč|Ft|Fr\.|lei"
_CURRENCY_OF_SIGN = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY", "zł": "PLN",
    "Kč": "CZK", "US$": "USD", "CA$": "CAD", "A$": "AUD", "NZ$": "NZD", "R$": "BRL",
    "₽": "RUB", "₫": "VND", "₱": "PHP", "฿": "THB", "Ft": "HUF",
}  # fmt: skip
_NAMES_SHARING_SIGN = {
    "$": "dollar|peso|real|córdoba|pataca", "¥": "yen|yuan", "￥": "yen|yuan",
    "kr": "kr[oó]n", "Fr": "franc", "lei": "leu",
}  # fmt: skip


def currency_of(sign: str) -> str | None:
    """None for a sign that many currencies share, such as $."""
    return sign if is_currency(sign) else _CURRENCY_OF_SIGN.get(sign)


def shared_by(sign: str, currency: str) -> bool | None:
    """A shared sign names no currency, but it rules most out. None if it is no such sign."""
    names = _NAMES_SHARING_SIGN.get("$" if "$" in sign else sign.rstrip("."))
    name = get_currency_name(currency, locale="en").lower()
    return bool(re.search(names, name)) if names else None
