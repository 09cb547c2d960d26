"""Bank details: an IBAN by its checksum, and any other account by the words around it."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from stdnum import iban

from countersign_gateway.masking.spans import Kind, Span, is_cued, is_labelled

_IBAN_START = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}[ -]?[0-9]{2}")
_IBAN_BODY = re.compile(r"(?:[\s.-]{0,2}[A-Za-z0-9]){15,34}")
_IBAN_GROUP = re.compile(r"[A-Za-z0-9]+")
_AS_DIGITS = str.maketrans({letter: str(int(letter, 36)) for letter in ascii_uppercase})
_STATED_IBAN = re.compile(
    r"(?i:\biban\W{1,3}(?:(?:number|is|ist|es|est)\W{1,3}){0,2})"
    r"([A-Za-z]{2} ?\d\d(?: ?[A-Za-z]{4})?(?:[ -]?[A-Z]?\d){10,26})"
)

_NUMBER = re.compile(r"(?<![\w$€£¥.,/-])\d(?:[ -]?\d){5,19}(?![\w/]|[.,]\d)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}")
_BANK_CODE = (
    r"sort(?:[ -]?code|:)|routing|\baba\b|\bbsb\b|transit (?:n|#)|\bblz\b|bankleitzahl|kontonummer"
    r"|\bclabe\b|\brib\b(?=\W{1,3}\d)|cuenta bancaria|compte bancaire"
    r"|(?:bank(?:ing)?|checking|chequing|savings) (?:acc|a/c|details|info)"
)
_ACCOUNT = r"\b(?:account|acct?|a/c|konto|cuenta|compte)\b"
_BANK_CUE = re.compile(_BANK_CODE, re.IGNORECASE)
_ACCOUNT_CUE = re.compile(rf"{_ACCOUNT}\W{{0,3}}(?:\w{{1,6}}\W{{1,3}}){{0,2}}$", re.IGNORECASE)
# Without one of these, an account number is most likely the shop's own.
_BANKING = re.compile(
    rf"{_BANK_CODE}|\b(?:bank|transfer|wire|deposit|ifsc|swift|bic)\b"
    rf"|\b(?:in)?to (?:my )?{_ACCOUNT}|\b\d\d-\d\d-\d\d\b",
    re.IGNORECASE,
)


def ibans(text: str) -> Iterator[Span]:
    for start in (opening.start() for opening in _IBAN_START.finditer(text)):
        if body := _IBAN_BODY.match(text, start):
            number = ""
            # The words that follow look like more groups, so try each length.
            for group in _IBAN_GROUP.finditer(text, start, body.end()):
                number += group[0]
                if len(number) >= 15 and _is_iban(number.upper()):
                    yield Span(Kind.IBAN, start, group.end(), number[-4:])
                    break
    for mistyped in _STATED_IBAN.finditer(text):
        yield Span(Kind.IBAN, *mistyped.span(1))


def _is_iban(number: str) -> bool:
    """The checksum comes first, because the library's whole check is slow on hostile text."""
    adds_up = int((number[4:] + number[:4]).translate(_AS_DIGITS)) % 97 == 1
    return adds_up and iban.is_valid(number, check_country=False)


def accounts(text: str) -> Iterator[Span]:
    if not _BANKING.search(text):
        return
    last_end = None
    for number in _NUMBER.finditer(text):
        start = number.start()
        follows_one = last_end is not None and start - last_end <= 15
        cued = is_cued(text, start, _BANK_CUE) or is_cued(text, start, _ACCOUNT_CUE)
        if (cued or follows_one) and not (_DATE.fullmatch(number[0]) or is_labelled(text, start)):
            last_end = number.end()
            yield Span(Kind.BANK_ACCOUNT, *number.span())
