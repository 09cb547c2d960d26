"""Finds a postal address in a message, by its postal code and its country's way of writing one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from babel import Locale
from i18naddress import ValidationRules, get_validation_rules
from pydantic import ValidationError

from countersign_contracts.language import ENGLISH
from countersign_contracts.requests import Address
from countersign_refunds.understanding.lexicon import Cue, Lexicon, Word, folded, has

LONGEST = 200
MOST_CODES_TRIED = 12
MOST_CITY_WORDS = 4

# Each token with a digit, joined to the next if that may be the code's second half.
_CODE = re.compile(r"(?<![\w#$€£-])(?=(\w*\d\w*)([ -]\w{2,4}\b)?)")
_PART_END = re.compile(r"\s*[,\n]\s*")
# A full stop after a short capitalised word is an abbreviation's, as in "Elm St. Suite 4".
_SENTENCE_END = re.compile(
    r"[!?:;]\s*|(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})(?<![Ss]tr)(?<!\b\w)\.\s+"
)
_CITY = re.compile(r"[ ,]*([^\W\d_][^\d,.!?;\n]*)")


@dataclass(frozen=True)
class TypedAddress:
    address: Address
    start: int
    end: int


def find_address(text: str, lexicon: Lexicon, usual: Sequence[str]) -> TypedAddress | None:
    """The last one, as in "from … to …". Without a country's name, the `usual` ones are tried."""
    for code in reversed(list(_CODE.finditer(text))[-MOST_CODES_TRIED:]):
        named = _country_after(text, code.end(1), lexicon)
        for country in named or dict.fromkeys([*usual, lexicon.addresses["country"], "GB", "CA"]):
            found = _around(text, code, country, lexicon)
            if found:
                return TypedAddress(found.address, found.start, max([found.end, *named.values()]))
    return None


def _around(text: str, code: re.Match[str], country: str, lexicon: Lexicon) -> TypedAddress | None:
    rules = _rules(country)
    typed = (code[1] + (code[2] or ""), code[1])
    postal = next((each for each in typed if _is_code(each, rules)), None)
    if postal is None:
        return None
    before, end = text[max(0, code.start() - LONGEST) : code.start()], code.start() + len(postal)
    lead = _from_the_street(before, lexicon)
    parts, region = [part for part in _PART_END.split(lead.strip()) if part], None
    if "%Z %C" in rules.address_format:
        city, end = _city_after(text, end)
    else:
        parts, region = _without_region(parts, rules)
        parts = _split_at_the_street(parts[0], lexicon) if len(parts) == 1 else parts
        city = parts.pop() if parts else ""
    if len(parts) > 1 and parts[1].isdecimal():
        parts[:2] = [", ".join(parts[:2])]
    if not _is_a_place(lexicon.words(" ".join(parts)), lexicon.words(city)):
        return None
    try:
        address = Address(
            line1=parts[0],
            line2=", ".join(parts[1:]) or None,
            city=city,
            region=region,
            postal_code=postal.upper(),
            country=country,
        )
    except ValidationError:
        return None
    return TypedAddress(address, code.start() - len(lead), end)


def _is_a_place(street: Sequence[Word], city: Sequence[Word]) -> bool:
    """And not "2 mugs from order 55012"."""
    is_numbered = any(word.text[0].isdecimal() for word in street)
    of_orders = has([*street, *city], Cue.ORDER, Cue.CANCEL, Cue.RETURN, Cue.REFUND)
    return is_numbered and not of_orders and any(word.is_content for word in city)


def _from_the_street(before: str, lexicon: Lexicon) -> str:
    """What follows the last "to" or "is" that still has a house number after it."""
    leads = re.compile(rf"(?<!\w)(?:{_any_of(lexicon.addresses['leads'])})\s+")
    starts = sorted(
        found.end() for each in (leads, _SENTENCE_END) for found in each.finditer(before)
    )
    rests = (before[start:] for start in reversed([0, *starts]))
    rest = next((each for each in rests if re.search(r"\d", each)), "")
    first_number = re.search(r"[^,\n]*\d", rest)
    # "Calle Mayor, 5" has its street in the part before the number, and "Hi, 9 Oak Road" has not.
    if first_number and re.search(r"[^\W\d]{3}", _PART_END.split(rest[first_number.start() :])[0]):
        return rest[first_number.start() :].lstrip()
    return rest


def _without_region(parts: list[str], rules: ValidationRules) -> tuple[list[str], str | None]:
    *others, last = parts or [""]
    for code, name in sorted(rules.country_area_choices, key=lambda each: -len(each[1])):
        for form in (name, code):
            if found := re.search(rf"(?:^|\s){re.escape(form)}\.?$", last, re.IGNORECASE):
                rest = [*others, last[: found.start()]] if found.start() else others
                # In "1 Main Street, Washington 20307" it is the city.
                if len(rest) > 1 or form == code or found.start():
                    return rest, code
    return parts, None


def _split_at_the_street(part: str, lexicon: Lexicon) -> list[str]:
    """For an address typed without commas."""
    streets, units = (_any_of(lexicon.addresses[key]) for key in ("streets", "units"))
    shape = rf"(.+ (?:{streets})\.?)(?: ((?:{units})\.? ?\w+))? (\D+)"
    found = re.fullmatch(shape, part, re.IGNORECASE)
    return [each for each in found.groups() if each] if found else []


def _city_after(text: str, start: int) -> tuple[str, int]:
    """Up to its last capitalised word, so that "10115 Berlin schicken" leaves the verb."""
    if not (found := _CITY.match(text, start)):
        return "", start
    words = list(re.finditer(r"\S+", found[1]))[:MOST_CITY_WORDS]
    length = max((word.end() for word in words if word[0][0].isupper()), default=words[0].end())
    return found[1][:length], found.start(1) + length


def _country_after(text: str, start: int, lexicon: Lexicon) -> dict[str, int]:
    """The country that is named just after the code, if one is, and where its name ends."""
    sentence = re.split(r"[!?;]|(?<=\w{2})\.", text[start : start + LONGEST])[0]
    for part in list(re.finditer(r"[^,\n]+", sentence))[:3]:
        if country := _countries(lexicon).get(folded(part[0].strip(" ."))):
            return {country: start + part.end()}
    return {}


@cache
def _countries(lexicon: Lexicon) -> dict[str, str]:
    return {folded(name): code for code, name in _country_names(lexicon)}


def _country_names(lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    for language in (ENGLISH, lexicon.language):
        for code, name in Locale(language).territories.items():
            if code.isalpha():
                yield code, name
    for code, names in lexicon.addresses["countries"].items():
        yield from ((code, name.strip()) for name in [code, *names.split(",")])


@cache
def _rules(country: str) -> ValidationRules:
    try:
        return get_validation_rules({"country_code": country})
    except ValueError:  # a region that has no post of its own, such as the EU
        return get_validation_rules({})


def _is_code(typed: str, rules: ValidationRules) -> bool:
    return any(pattern.fullmatch(typed.upper()) for pattern in rules.postal_code_matchers)


def _any_of(listed: str) -> str:
    return "|".join(re.escape(each.strip()) for each in listed.split(",") if each.strip()) or "(?!)"
