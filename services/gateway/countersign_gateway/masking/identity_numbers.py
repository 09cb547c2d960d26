"""The numbers of identity documents, told by a shape of their own or by the words beside them."""

import re
from collections.abc import Iterator

from countersign_gateway.masking.spans import Kind, Span, is_cued, is_labelled

_PASSPORT_CUE = re.compile(
    r"passport(?!s?[ -](?:holder|cover|wallet|case|photo|size))"
    r"|pasaporte|reisepass|passnummer|passeport|паспорт",
    re.IGNORECASE,
)
_PASSPORT = re.compile(
    r"(?<![\w-])(?:\d{2} ?\d{2} ?\d{6}|[A-ZА-ЯІЇЄ]{2} \d{6,7}"
    r"|(?=(?:[^\W\d]{0,6}\d){4})[^\W_]{6,10})\b"
)
_ID_CUE = re.compile(
    r"""\b(?:ssn|ss\ ?\#|social\ (?:security|insurance|is)|national\ (?:id|identity|insurance)
        |ni\ (?:number|no)|nino|(?-i:SIN|TIN|NIE|NIF)|itin|tax\ (?:id|file|number)|dni|cpf|curp
        |aadhaa?r|pesel|bsn|driv(?:er['’]?s?|ing)\ licen[cs]e|id(?:entity)?\ card|personalausweis
        |my\ id\ (?:number|no)|steuer-?id|sécurité\ sociale|інн|инн|снилс)(?![^\W\d])""",
    re.IGNORECASE | re.VERBOSE,
)
_ID = re.compile(
    r"""(?<![\w$€£¥-])(?:[A-Za-z]{2}(?:\ ?\d\d){3}\ ?[A-Da-d]
        |[A-Z]?\d(?:[ .-]?\d){6,14}(?:-?[A-Z])?|(?=(?:[^\W\d]{0,6}\d){5})[^\W_]{7,18})\b""",
    re.VERBOSE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d([.-])\d\d\1\d{4}")
# A US social security number, and a British national insurance number.
_TELLING_SHAPE = re.compile(
    r"(?<![\w/#-])(?:[0-8]\d\d-\d\d-\d{4}|[A-Z]{2} \d\d \d\d \d\d [A-D])(?![\w-])"
)


def identity_numbers(text: str) -> Iterator[Span]:
    return (span for span in _candidates(text) if not is_labelled(text, span.start))


def _candidates(text: str) -> Iterator[Span]:
    for kind, number, cue in (
        (Kind.PASSPORT, _PASSPORT, _PASSPORT_CUE),
        (Kind.NATIONAL_ID, _ID, _ID_CUE),
    ):
        for match in number.finditer(text) if cue.search(text) else ():
            following = cue.search(text, match.end(), match.end() + 30)
            cued = following or is_cued(text, match.start(), cue, reach=100)
            if cued and not _DATE.fullmatch(match[0]):
                yield Span(kind, *match.span())
    for match in _TELLING_SHAPE.finditer(text):
        yield Span(Kind.NATIONAL_ID, *match.span())
