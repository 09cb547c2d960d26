"""Takes personal and payment data out of a message, before it is stored, sent, logged or traced."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from countersign_gateway.masking import credentials, numbers
from countersign_gateway.masking.finding import Finding, Kind, as_plain

_GROUP = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Masked:
    text: str
    kinds: tuple[Kind, ...] = ()


def find_sensitive(text: str, phone_region: str) -> list[Finding]:
    """Findings can overlap. The earlier kinds here are the more certain."""
    plain = as_plain(text)
    return [
        *numbers.ibans(plain),
        *numbers.cards(plain),
        *credentials.passwords(plain),
        *credentials.identity_numbers(plain),
        *numbers.phones(plain, phone_region),
    ]


def mask(text: str, findings: Sequence[Finding], own_references: Collection[str] = ()) -> Masked:
    """A finding is spared only if all of it is the customer's own order references."""
    own = {_key(reference) for reference in own_references}
    kept = [finding for finding in findings if not _is_own(text, finding, own)]
    pieces, kinds, done = [], [], 0
    for finding in sorted(kept, key=lambda finding: finding.start):
        if finding.start >= done:
            pieces += [text[done : finding.start], finding.placeholder]
            kinds.append(finding.kind)
        done = max(done, finding.end)
    return Masked("".join([*pieces, text[done:]]), tuple(dict.fromkeys(kinds)))


def _is_own(text: str, finding: Finding, own: Collection[str]) -> bool:
    found = text[finding.start : finding.end]
    # "555-123-4567" may be the tail of the reference "SO-555-123-4567".
    before = re.split(r"[\s,;:(]", text[max(0, finding.start - 20) : finding.start])[-1]
    after = re.split(r"[\s,;:)?!]", text[finding.end : finding.end + 20])[0]
    digits_of_own = {re.sub(r"\D", "", reference) for reference in own}
    return (
        _key(before + found + after) in own
        or _key(found) in own
        or _key(found) in digits_of_own
        or all(_key(part) in own for part in found.split())
    )


def _key(reference: str) -> str:
    return "".join(_GROUP.findall(as_plain(reference))).casefold()
