"""Card numbers. One long number in ten passes their checksum, so shape and context count too."""

import re
from collections.abc import Iterator, Sequence

from stdnum import luhn

from countersign_gateway.masking.spans import Kind, Span, is_cued, is_labelled

_DIGIT_GROUPS = re.compile(r"[0-9]+(?:[\W_]{1,8}[0-9]+)*")
_DIGITS = re.compile(r"[0-9]+")
_LENGTHS = range(12, 20)
_ISSUED = re.compile(r"[2-6]\d{15}|3[47]\d{13}|3[0689]\d{12}|(?:4\d|6[0-7]|5[06-8])\d{17}")
_USUAL_GROUPS = re.compile(r"[2-6]\d{3}(?:[ -]?\d{4}){3}|3\d{3}[ -]?\d{6}[ -]?\d{5}")
# Postal tracking numbers and marketplaces' order numbers are written in groups too.
_OTHER_SHAPE = re.compile(r"9[1-5]\d\d(?: \d{4}){4} \d\d(?:\d\d)?|\d{3}-\d{7}-\d{7}")

_CARD = r"card\b|visa|amex|maestro|\bcc\b|debit|tarjeta|karte|carte|карт\w*"
_CUE = re.compile(_CARD, re.IGNORECASE)
_CUE_IN_THIS_CLAUSE = re.compile(rf"(?:{_CARD})[^.,;!?\n]*$", re.IGNORECASE)
_INTRODUCTION = re.compile(
    rf"(?:{_CARD})\W{{0,3}}(?:(?:number|num|no|nr|is|was)\W{{1,3}}){{0,2}}$", re.IGNORECASE
)
_SECURITY_CODE = re.compile(
    r"""\b(?:c[vc]v2?|cvc2?|csc|security\ (?:code|number)|digits\ on\ the\ back|code\ on\ the\ back)
        (?:\ (?:code|number|on\ the\ back|of\ (?:the|my)\ card))?
        \W{0,3}(?:(?:is|are|was)\W{1,3})?(\d{3,4})\b""",
    re.IGNORECASE | re.VERBOSE,
)


def cards(text: str) -> Iterator[Span]:
    for run in _DIGIT_GROUPS.finditer(text):
        groups = list(_DIGITS.finditer(text, *run.span()))
        # Every window, since an expiry date or another number may run on at either end.
        found = [
            card
            for first, group in enumerate(groups)
            if group[0][0] in "23456"
            and (card := _card_from(text, groups[first : first + max(_LENGTHS)]))
        ]
        if found and _OTHER_SHAPE.fullmatch(run[0]):
            yield Span(Kind.NUMBER, *run.span())
        else:
            yield from found
    for code in _SECURITY_CODE.finditer(text):
        yield Span(Kind.SECURITY_CODE, *code.span(1))


def _card_from(text: str, groups: Sequence[re.Match[str]]) -> Span | None:
    start = groups[0].start()
    for digits, end in sorted(_windows(groups), key=lambda window: abs(len(window[0]) - 16)):
        if _ISSUED.fullmatch(digits) and _is_evenly_grouped(text[start:end]):
            if not luhn.is_valid(digits):
                continue
            if is_labelled(text, start) and not is_cued(text, start, _CUE_IN_THIS_CLAUSE):
                return Span(Kind.NUMBER, start, end)
            return Span(Kind.CARD, start, end, digits[-4:])
    return _said_to_be_a_card(text, groups)


def _said_to_be_a_card(text: str, groups: Sequence[re.Match[str]]) -> Span | None:
    """A mistyped card is still most of one, and so is one with its expiry date run on."""
    start = groups[0].start()
    if len(groups[0][0]) < 4 or not is_cued(text, start, _CUE) or is_labelled(text, start):
        return None
    introduced = is_cued(text, start, _INTRODUCTION)
    if len(groups[0][0]) > max(_LENGTHS):
        return Span(Kind.CARD, *groups[0].span()) if introduced else None
    for digits, end in sorted(_windows(groups), key=lambda window: abs(len(window[0]) - 16)):
        typed = text[start:end]
        if _USUAL_GROUPS.fullmatch(typed) or (
            _is_evenly_grouped(typed) and (introduced or luhn.is_valid(digits))
        ):
            return Span(Kind.CARD, start, end, digits[-4:])
    return None


def _windows(groups: Sequence[re.Match[str]]) -> Iterator[tuple[str, int]]:
    """The digits up to each group's end, and that place, where they are as many as a card's."""
    digits = ""
    for group in groups:
        digits += group[0]
        if len(digits) > max(_LENGTHS):
            return
        if len(digits) in _LENGTHS:
            yield digits, group.end()


def _is_evenly_grouped(typed: str) -> bool:
    """A list of prices or dates has uneven groups, or short ones with several separators."""
    *sizes, _ = map(len, _DIGITS.findall(typed))
    if min(sizes, default=3) >= 3:
        return len(sizes) <= 4 or len(set(sizes)) == 1
    return len(set(sizes)) == 1 and len(set(_DIGITS.split(typed)[1:-1])) == 1
