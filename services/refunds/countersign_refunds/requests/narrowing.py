"""Cuts a request down to the lines that were approved, or that came back."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.requests import LineTerms, Terms
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.kinds.kind import Declined, Entitlement, verdict_of
from countersign_refunds.kinds.registry import assess_for_the_record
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
    part = request.model_copy(update={"terms": terms})
    verdict = assess_for_the_record(policy, then, part, request.asked_at)
    if isinstance(verdict, Declined):
        return verdict.text
    if not isinstance(verdict, Entitlement):
        return f"The policy cannot work out those lines alone. {verdict_of(verdict)}."
    if verdict.amount_minor > request.amount_minor:
        return "Those lines alone would refund more than the whole request."
    return verdict.with_goods_back() if request.grant.came_back else verdict


def _among(asked: Sequence[LineTerms], chosen: Sequence[LineTerms]) -> tuple[LineTerms, ...]:
    """Empty unless all that is chosen was asked for. One line may have been swapped two ways."""
    left, counts = Counter(Terms(lines=tuple(chosen)).units), [0] * len(asked)
    named = {(line.line_id, line.new_variant_id) for line in chosen}
    unnamed = [(line.line_id, line.new_variant_id) not in named for line in asked]
    for index in sorted(range(len(asked)), key=unnamed.__getitem__):
        counts[index] = min(asked[index].quantity, left[asked[index].line_id])
        left[asked[index].line_id] -= counts[index]
    # In the order asked, because the command's lines must come to the same terms again.
    kept = (
        line.model_copy(update={"quantity": count})
        for line, count in zip(asked, counts, strict=True)
        if count
    )
    return () if left.total() else tuple(kept)
