"""What comes of wishes that lack nothing: requests to open, a proposal, or refusals."""

from collections.abc import Sequence
from dataclasses import dataclass

from countersign_contracts.conversation import Outcome, Reply
from countersign_contracts.requests import Request
from countersign_refunds.dialogue import proposals, replies
from countersign_refunds.dialogue.drafting import Draft, drafts_of
from countersign_refunds.dialogue.proposals import Proposal
from countersign_refunds.dialogue.replacing import in_the_way, take_back
from countersign_refunds.kinds.kind import Declined, Entitlement
from countersign_refunds.kinds.registry import assess
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.commands import Want, Wish


@dataclass(frozen=True)
class Conclusion:
    say: Sequence[Reply]
    requests: Sequence[Request] = ()
    """To open now, unless there is a proposal."""
    proposal: Reply | None = None
    proposed: Sequence[Wish] = ()
    in_words: str | None = None
    """What a yes would do, even if the proposal is worded as a quote."""


def conclude(
    wishes: Sequence[Wish], account: Account, *, agreed: bool, may_open: bool
) -> Conclusion:
    wanted = [wish for wish in wishes if wish.want is not Want.WITHDRAWAL]
    withdrawals = [wish for wish in wishes if wish.want is Want.WITHDRAWAL]
    withdrawals += in_the_way(wanted, account)
    withdrawn, still_wanted = take_back(withdrawals, account)
    account = account.without(withdrawn)
    repeats = {d: _repeat(d, account) for d in drafts_of([*still_wanted, *wanted], account)}
    drafts = [draft for draft, repeat in repeats.items() if not repeat]
    say = list(filter(None, repeats.values()))
    is_plain = len(drafts) == 1 and all(map(_needs_no_reading_back, wanted))
    if may_open and not withdrawn and (agreed or is_plain):
        return Conclusion(say, [draft.request for draft in drafts])

    # A refusal is said at once: there is no point in confirming it.
    verdicts = {draft: _proposal(draft, account) for draft in drafts}
    allowed = {draft: each for draft, each in verdicts.items() if isinstance(each, Proposal)}
    say += [each for each in verdicts.values() if isinstance(each, Reply)]
    if not allowed and (wanted or not withdrawn):
        return Conclusion(say)
    proposal = read_back = proposals.read_back(list(allowed.values()), withdrawn)
    if not withdrawn and all(wish.only_asking for wish in wanted):
        proposal = proposals.quote(list(allowed.values()))
    shown = [wish for draft in allowed for wish in draft.wishes if wish in wanted]
    requests = [draft.request for draft in allowed]
    return Conclusion(say, requests, proposal, [*withdrawals, *shown], read_back.text)


def _needs_no_reading_back(wish: Wish) -> bool:
    """An address or a time is too easily misread, and too costly if it is."""
    return wish.plain and not (wish.only_asking or wish.address or wish.starts_at)


def _repeat(draft: Draft, account: Account) -> Reply | None:
    purchase = account.purchases[draft.request.order_id]
    additional = any(wish.additional or wish.only_asking for wish in draft.wishes)
    return replies.already_asked(purchase, draft.request, additional=additional)


def _proposal(draft: Draft, account: Account) -> Proposal | Reply:
    request, purchase = draft.request, account.purchases[draft.request.order_id]
    verdict = assess(account.policy, purchase, request, account.at)
    if isinstance(verdict, Entitlement):
        return Proposal(request, verdict, purchase.order)
    refusal = replies.refusal(verdict, request, purchase, account.policy)
    if isinstance(verdict, Declined) and all(wish.only_asking for wish in draft.wishes):
        return refusal.model_copy(update={"outcome": Outcome.REFUND_QUOTE})
    return refusal
