"""The signs that people write beside an amount, and the currencies that each can mean."""

import re

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name, get_currency_symbol, is_currency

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
    if sign.endswith("$") and (letters := sign[:-1]):
        usual = [get_currency_symbol(currency, at) for at in ("en", home_of(currency) or "en")]
        return currency.startswith(letters) or sign in usual
    names = _NAMES_SHARING_SIGN.get(sign.rstrip("."))
    name = get_currency_name(currency, locale="en").lower()
    return bool(re.search(names, name)) if names else None


def home_of(currency: str) -> Locale | None:
    """A code begins with its country's. None for a currency of many, such as the euro."""
    try:
        return Locale.parse(f"und_{currency[:2]}")
    except UnknownLocaleError:
        return None
