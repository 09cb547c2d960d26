"""Numbers that can be told by their checksum or their shape."""

import re
from collections.abc import Iterator, Sequence

import phonenumbers
from stdnum import iban, luhn

from countersign_gateway.masking.finding import Finding, Kind, is_cued

_DIGIT_GROUPS = re.compile(r"[0-9]+(?:[\W_]{1,8}[0-9]+)*")
_DIGITS = re.compile(r"[0-9]+")
_CARD_CUE = re.compile(r"card|visa|amex|tarjeta|karte|carte|карт", re.IGNORECASE)
_CARD_DIGITS = range(13, 20)
_USUAL_CARD = re.compile(r"[2-6]\d{3}(?:[ -]?\d{4}){3}|3\d{3}[ -]?\d{6}[ -]?\d{5}")

_IBAN_START = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}[ -]?[0-9]{2}")
_IBAN_BODY = re.compile(r"(?:[\s.-]{0,2}[A-Za-z0-9]){15,34}")
_IBAN_GROUP = re.compile(r"[A-Za-z0-9]+")

_PHONE = re.compile(r"(?<![0-9$€£¥+])(?:\+ ?)?\(?[0-9](?:[ ()./-]{0,2}[0-9]){6,17}(?![0-9])")
_PHONE_CUE = re.compile(
    r"\b(?:(?:tele|cell)?phone|call|ring (?:me|us)|text me|mobile|cell\b|whats ?app|sms|reach me"
    r"|contact me|my number|mi n[uú]mero|meine nummer|mon num[eé]ro|мій номер|мой номер"
    r"|tel\b|tel[eé]fon|t[ée]l[ée]phon|m[oó]vil|celular|ll[aá]m|handy|ruf|anruf|portable|appel"
    r"|тел\b|телефон|звон|позвон|перезвон|дзвон|подзвон|передзвон)",
    re.IGNORECASE,
)
_ORDER_CUE = re.compile(
    r"\b(?:order|booking|tracking|invoice|ref|reference|item|sku|model)s?\W+(?:(?:number|no|id|is)\W+){0,2}$",
    re.IGNORECASE,
)
_PHONE_SHAPE = re.compile(
    r"\+.*|\(\d{2,5}\).*|(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}|0\d{1,4}[ ./-].{7,}"
)
_NOT_A_PHONE = re.compile(
    r"\d{1,4}([./-])\d{1,2}\1\d{2,4}(?: \d{1,2})?|\d+\.\d\d|\d{1,3}(?:\.\d{1,3}){3}"
)


def cards(text: str) -> Iterator[Finding]:
    for run in _DIGIT_GROUPS.finditer(text):
        groups = list(_DIGITS.finditer(text, run.start(), run.end()))
        # Every window, since an expiry date or another number may run on at either end.
        for first in range(len(groups)):
            if card := _card_from(text, groups[first : first + max(_CARD_DIGITS)]):
                yield card


def _card_from(text: str, groups: Sequence[re.Match[str]]) -> Finding | None:
    start, digits = groups[0].start(), ""
    windows = []
    for group in groups:
        digits += group[0]
        if len(digits) > max(_CARD_DIGITS):
            break
        if len(digits) in _CARD_DIGITS and digits[0] in "23456":
            windows.append((digits, group.end()))
    for digits, end in sorted(windows, key=lambda window: abs(len(window[0]) - 16)):
        typed = text[start:end]
        # A mistyped card is still most of one.
        mistyped = _USUAL_CARD.fullmatch(typed) and is_cued(text, start, _CARD_CUE)
        if mistyped or (luhn.is_valid(digits) and _is_grouped_like_a_card(typed)):
            return Finding(Kind.CARD, start, end, digits[-4:])
    return None


def _is_grouped_like_a_card(typed: str) -> bool:
    """One list of prices or dates in ten passes the checksum, but its groups are uneven."""
    *sizes, _ = map(len, _DIGITS.findall(typed))
    return len(set(sizes)) <= 1 or (min(sizes) >= 3 and len(sizes) <= 4)


def ibans(text: str) -> Iterator[Finding]:
    for start in (opening.start() for opening in _IBAN_START.finditer(text)):
        if body := _IBAN_BODY.match(text, start):
            groups = list(_IBAN_GROUP.finditer(text, start, body.end()))
            # The words that follow look like more groups, so try each length.
            for count in range(len(groups), 0, -1):
                number = "".join(group[0] for group in groups[:count])
                if len(number) >= 15 and iban.is_valid(number, check_country=False):
                    yield Finding(Kind.IBAN, start, groups[count - 1].end(), number[-4:])
                    break


def phones(text: str, region: str) -> Iterator[Finding]:
    for match in _PHONE.finditer(text):
        typed, start = match[0], match.start()
        if _NOT_A_PHONE.fullmatch(typed) or sum(map(str.isdecimal, typed)) > 15:
            continue
        numbered = text[start - 1 : start] == "#"
        shaped = not numbered and _PHONE_SHAPE.fullmatch(typed) and _could_be_dialled(typed, region)
        cued = is_cued(text, start, _PHONE_CUE)
        if (shaped and typed[0] in "+(") or (
            (shaped or cued) and not is_cued(text, start, _ORDER_CUE)
        ):
            yield Finding(Kind.PHONE, start, match.end())


def _could_be_dialled(typed: str, region: str) -> bool:
    if typed.lstrip("(").startswith("0"):
        return True  # a national prefix, of a country that we cannot tell
    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(typed, region))
    except phonenumbers.NumberParseException:
        return False
