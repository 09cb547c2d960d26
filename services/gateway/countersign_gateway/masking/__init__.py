"""Takes personal and payment data out of a message, before it is stored, sent, logged or traced."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from countersign_gateway.masking.banks import accounts, ibans
from countersign_gateway.masking.cards import cards
from countersign_gateway.masking.identity_numbers import identity_numbers
from countersign_gateway.masking.passwords import passwords
from countersign_gateway.masking.phones import phones
from countersign_gateway.masking.spans import HARMLESS, Kind, Span, as_plain

_GROUP = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Masked:
    text: str
    kinds: tuple[Kind, ...] = ()
    whole: bool = True
    """Otherwise it is only the start of a message that is too long."""


def find_sensitive(text: str, phone_region: str) -> list[Span]:
    """Spans can overlap. The earlier kinds here are the more certain."""
    plain = as_plain(text)
    return [
        *ibans(plain),
        *cards(plain),
        *passwords(plain),
        *identity_numbers(plain),
        *accounts(plain),
        *phones(plain, phone_region),
    ]


def for_a_person(kinds: Collection[str]) -> list[str]:
    return [kind for kind in kinds if kind not in HARMLESS]


def mask(text: str, spans: Sequence[Span], own_references: Collection[str] = ()) -> Masked:
    """A span is spared only if all of it is the customer's own order references."""
    own = {_key(reference) for reference in own_references}
    digits = {re.sub(r"\D", "", reference) for reference in own}
    kept = [span for span in spans if not (own and _is_own(text, span, own, digits))]
    pieces, kinds, done = [], [], 0
    for span in sorted(kept, key=lambda span: span.start):
        if span.start >= done:
            pieces += [text[done : span.start], span.placeholder]
            kinds.append(span.kind)
        elif kinds[-1] is Kind.PHONE and span.kind not in HARMLESS:
            kinds.append(span.kind)  # a card that runs on from a phone number is still one
        done = max(done, span.end)
    return Masked("".join([*pieces, text[done:]]), tuple(dict.fromkeys(kinds)))


def _is_own(text: str, span: Span, own: Collection[str], digits: Collection[str]) -> bool:
    found = text[span.start : span.end]
    # "555-123-4567" may be the tail of the reference "SO-555-123-4567".
    before = re.split(r"[\s,;:(]", text[max(0, span.start - 20) : span.start])[-1]
    after = re.split(r"[\s,;:)?!]", text[span.end : span.end + 20])[0]
    return (
        _key(before + found + after) in own
        or _key(found) in own
        or _key(found) in digits
        or all(_key(part) in own for part in found.split())
    )


def _key(reference: str) -> str:
    return "".join(_GROUP.findall(as_plain(reference))).casefold()
