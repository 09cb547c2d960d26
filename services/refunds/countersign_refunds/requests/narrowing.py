"""Cuts a request down to the lines that were approved, or that came back."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.requests import LineTerms, Terms
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.kinds.kind import Declined, Entitlement, verdict_of
from countersign_refunds.kinds.registry import assess
from countersign_refunds.store import requests


async def narrowed(
    db: AsyncConnection, request: OpenedRequest, lines: Sequence[LineTerms]
) -> Entitlement | str:
    """What the policy gave for just those lines when it was asked, or else why they will not do."""
    kept = _among(request.terms.lines, lines)
    if not kept:
        return "Name some of the request's own lines, and no more of each than it has."
    policy, then = await requests.as_asked(db, request.approval_id)
    terms = request.terms.model_copy(update={"lines": kept})
    verdict = assess(policy, then, request.model_copy(update={"terms": terms}), request.asked_at)
    if isinstance(verdict, Declined):
        return verdict.text
    if not isinstance(verdict, Entitlement):
        return f"The policy cannot work out those lines alone. {verdict_of(verdict)}."
    if verdict.amount_minor > request.amount_minor:
        return "Those lines alone would refund more than the whole request."
    return verdict


def _among(asked: Sequence[LineTerms], chosen: Sequence[LineTerms]) -> tuple[LineTerms, ...]:
    """Empty unless all that is chosen was asked for. One line may have been swapped two ways."""
    left, kept = Counter(Terms(lines=tuple(chosen)).units), []
    named = {(line.line_id, line.new_variant_id) for line in chosen}
    for line in sorted(asked, key=lambda line: (line.line_id, line.new_variant_id) not in named):
        if count := min(line.quantity, left[line.line_id]):
            left[line.line_id] -= count
            kept.append(line.model_copy(update={"quantity": count}))
    return () if left.total() else tuple(kept)
