"""The links and numbers in a text, in a form that survives its translation."""

import re
import unicodedata
from decimal import Decimal

_TOKEN = re.compile(r"[^\s<>()\[\]{}\"'«»“”„*`]+")
_ADDRESS = re.compile(r"://|[\w-]\.[^\W\d_]{2}|^(?:mailto|tel|javascript|data):.")
_SCHEME = re.compile(r"^(?:https?://|mailto:)?(?:www\.)?")
_LIST_NUMBER = re.compile(r"^ {0,8}\d{1,2}[.)] ", re.MULTILINE)
_NUMBER = re.compile(
    r"(?P<whole>\d{1,3}(?:[., ]\d{3}(?!\d)){1,6}|\d{1,40})(?:[.,](?P<part>\d{1,9}))?"
)
_UNITS = {
    "$": r"\$|usd|d[oó]ll?ar|долл?ар",
    "€": r"€|eur|[єе]вро",
    "£": r"£|gbp|pound|libra|pfund|livre|фунт",
    "¥": r"¥|jpy|yen|[єи]ен",
    "₴": r"₴|uah|грн|грив",
    "₽": r"₽|rub|руб",
    "%": r"%|per ?cent|por ciento|prozent|pour ?cent|відсот|процент",
}
_BEFORE = {unit: re.compile(rf"(?:{names}) ?$") for unit, names in _UNITS.items() if unit != "%"}
_AFTER = {unit: re.compile(rf" ?(?:{names})") for unit, names in _UNITS.items()}
_LONGEST_PREFIX = 4


def links(text: str) -> set[str]:
    """Web and email addresses, with or without a scheme."""
    tokens = (token.strip(".,;:!?…") for token in _TOKEN.findall(_plain(text)))
    return {_SCHEME.sub("", token).rstrip("/") for token in tokens if _ADDRESS.search(token)}


def figures(text: str) -> set[tuple[Decimal, str]]:
    """Each number bare, and again with its currency or percent sign: 30 days are not $30."""
    plain = _LIST_NUMBER.sub("", _plain(text))
    found = set()
    for number in _NUMBER.finditer(plain):
        whole = "".join(filter(str.isdecimal, number["whole"]))
        value = Decimal(f"{whole}.{number['part'] or 0}")
        before = plain[max(0, number.start() - _LONGEST_PREFIX) : number.start()]
        units = [unit for unit, prefix in _BEFORE.items() if prefix.search(before)]
        units += [unit for unit, suffix in _AFTER.items() if suffix.match(plain, number.end())]
        found |= {(value, unit) for unit in ("", *units)}
    return found


def _plain(text: str) -> str:
    normal = unicodedata.normalize("NFKC", text).casefold()
    return "".join(character for character in normal if unicodedata.category(character) != "Cf")
