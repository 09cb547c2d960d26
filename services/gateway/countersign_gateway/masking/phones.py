"""Phone numbers, by their shape or by a cue such as "call me"."""

import re
from collections.abc import Iterator

import phonenumbers

from countersign_gateway.masking.spans import Kind, Span, is_cued, is_labelled

_PHONE = re.compile(r"(?<![0-9$€£¥+])(?:\+ ?)?\(?[0-9](?:[ ()./-]{0,2}[0-9]){6,17}(?![0-9])")
_PHONE_CUE = re.compile(
    r"\b(?:(?:tele|cell)?phone|call|ring (?:me|us)|text me|mobile|cell\b|whats ?app|sms|reach me"
    r"|contact me|my number|mi n[uú]mero|meine nummer|mon num[eé]ro|мій номер|мой номер"
    r"|tel\b|tel[eé]fon|t[ée]l[ée]phon|m[oó]vil|celular|ll[aá]m|handy|ruf|anruf|portable|appel"
    r"|тел\b|телефон|звон|позвон|перезвон|дзвон|подзвон|передзвон)",
    re.IGNORECASE,
)
_PHONE_SHAPE = re.compile(
    r"\+.*|\(\d{2,5}\).*|(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}|0\d{1,4}[ ./-].{7,}"
)
_NOT_A_PHONE = re.compile(
    r"\d{1,4}([./-])\d{1,2}\1\d{2,4}(?: \d{1,2})?|\d+\.\d\d|\d{1,3}(?:\.\d{1,3}){3}"
    r"|(?:[0-3]?\d[./][0-3]?\d(?:[./]\d{2,4})?\.?)(?: ?- ?| )[0-3]?\d[./][0-3]?\d(?:[./]\d{0,4})?"
)


def phones(text: str, region: str) -> Iterator[Span]:
    for match in _PHONE.finditer(text):
        typed, start = match[0], match.start()
        if _NOT_A_PHONE.fullmatch(typed) or sum(map(str.isdecimal, typed)) > 15:
            continue
        numbered = text[start - 1 : start] == "#"
        shaped = not numbered and _PHONE_SHAPE.fullmatch(typed) and _could_be_dialled(typed, region)
        cued = is_cued(text, start, _PHONE_CUE)
        if (shaped and typed[0] in "+(") or ((shaped or cued) and not is_labelled(text, start)):
            yield Span(Kind.PHONE, start, match.end())
        elif is_labelled(text, start) and _is_plainly_a_phone(rest := typed.partition(" ")[2]):
            yield Span(Kind.PHONE, match.end() - len(rest), match.end())  # after an order number


def _is_plainly_a_phone(typed: str) -> bool:
    return bool(_PHONE_SHAPE.fullmatch(typed)) and not _NOT_A_PHONE.fullmatch(typed)


def _could_be_dialled(typed: str, region: str) -> bool:
    if typed.lstrip("(").startswith("0"):
        return True  # a national prefix, of a country that we cannot tell
    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(typed, region))
    except phonenumbers.NumberParseException:
        return False
