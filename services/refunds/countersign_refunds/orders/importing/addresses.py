"""Shipping addresses as shops keep them. None is bad enough to refuse its order."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global

from countersign_refunds.orders.importing.rows import NOTHING, Rows
from countersign_refunds.orders.order import ShippingAddress

ADDRESS_PARTS = tuple(ShippingAddress.model_fields)

_LONGEST_PART = 200
_LANGUAGES = ("ja", "zh", "pl", "sv", "da", "pt", "nl", "it", "es", "fr", "de", "en")
_NO_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
_OTHER_NAMES = {
    "US": ("United States of America", "America"),
    "GB": ("UK", "Great Britain", "Britain", "England", "Scotland", "Wales", "Northern Ireland"),
    "NL": ("Holland",),
    "IE": ("Republic of Ireland",),
    "CZ": ("Czech Republic",),
    "TR": ("Turkey",),
    "HK": ("Hong Kong",),
    "MO": ("Macao", "Macau"),
    "KR": ("Korea", "Republic of Korea", "Korea, Republic of"),
    "AE": ("UAE",),
    "RU": ("Russian Federation",),
    "CI": ("Ivory Coast",),
    "MM": ("Myanmar", "Burma"),
}
# WooCommerce writes "United States (US)".
_CODE_AFTER_NAME = re.compile(r"\(([A-Z]{2})\)$")


def address_in(order: Rows) -> dict[str, str] | None:
    """From the first row that names a country, or else the first that has any part."""
    rows = (
        row
        for part in ("country", "line1", "city", "postal_code")
        for row in order.rows
        if row.text(part)
    )
    if not (row := next(rows, None)):
        return None
    if (country := row.text("country")).lower() not in NOTHING and not country_code(country):
        order.note(f"The country {country[:40]!r} is not known; give its two-letter code.")
    return {part: row.text(part) for part in ADDRESS_PARTS} | {
        "postal_code": row.code("postal_code")
    }


def read_address(parts: Mapping[str, str]) -> ShippingAddress | None:
    filled = {
        name: " ".join(text.split())[:_LONGEST_PART]
        for name, text in parts.items()
        if text.lower() not in NOTHING or (name, text) == ("country", "NA")  # Namibia
    }
    country = country_code(typed := filled.pop("country", ""))
    if typed and not country:  # people can still read it
        filled["region"] = ", ".join(filter(None, [filled.get("region"), typed]))
    return ShippingAddress(**filled, country=country) if filled or country else None


@lru_cache(maxsize=1024)
def country_code(text: str) -> str | None:
    coded = _CODE_AFTER_NAME.search(text)
    return _codes().get(_plain(coded[1] if coded else text)) if text else None


@cache
def _codes() -> dict[str, str]:
    """Later entries win, so English names outrank others, and codes outrank names."""
    known = {code for code in map(str, Locale("en").territories) if code.isalpha()} - _NO_COUNTRIES
    names = [
        (name, str(code))
        for language in _LANGUAGES
        for code, name in Locale(language).territories.items()
    ]
    names += [
        (old, new[0]) for old, new in get_global("territory_aliases").items() if len(old) == 3
    ]
    names += [(name, code) for code, others in _OTHER_NAMES.items() for name in others]
    names += [(code, code) for code in known]
    return {_plain(name): code for name, code in names if code in known and not name.isdigit()}


def _plain(name: str) -> str:
    words = re.sub("^the | and ", "", name.casefold().replace("saint ", "st "))
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", words)))
