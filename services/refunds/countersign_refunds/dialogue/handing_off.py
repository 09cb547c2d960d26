"""Gives a person the conversation, with what is known so far."""

from collections.abc import Sequence

from countersign_contracts.conversation import Handoff, Priority, Reply
from countersign_contracts.language import ENGLISH, _, speaking
from countersign_contracts.money import format_money
from countersign_contracts.requests import Reason, Request, Terms
from countersign_refunds.dialogue import wording
from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.agenda import Agenda, Gap
from countersign_refunds.understanding.commands import Target, Wish

LISTED_TARGETS = 5


def for_goodwill(wish: Wish, account: Account) -> Reply:
    purchase = account.purchases[wish.targets[0].order_id]
    order, amount = purchase.order, min(wish.amount_minor or 0, purchase.balance_minor)
    form = Request(
        order_id=order.id,
        reason=Reason.GOODWILL,
        terms=Terms(amount_minor=amount if amount > 0 else None),
    )
    with speaking(ENGLISH):
        asked = format_money(wish.amount_minor, order.currency) if wish.amount_minor else "money"
        status = wording.status(purchase, account.policy)
    detail = f"Asks for {asked} back, and returns nothing. {status}"
    text = _(
        "Money back without a return is for our team to decide, so I've passed that on for "
        "{order}. They will reply here."
    )
    reply = Reply.handing_off(
        text.format(order=order.id), Handoff(reason="goodwill", detail=detail, form=form)
    )
    return reply.model_copy(update={"focus": Agenda(order_ids=(order.id,)).focus()})


def when_stuck(wishes: Sequence[Wish], gap: Gap, account: Account) -> Reply:
    detail = f"Asked twice, without an answer: {gap.replace('_', ' ')}. {_known(wishes, account)}"
    text = _(
        "Sorry, I'm not following. I've passed this to our team, with what you have told me. "
        "They will reply here."
    )
    return Reply.handing_off(
        text, Handoff(reason="no_progress", priority=Priority.P2, detail=detail)
    )


def on_request(wishes: Sequence[Wish], account: Account) -> Reply:
    text = _("I've passed this to our team, and they will reply here.")
    return Reply.handing_off(
        text, Handoff(reason="may_want_person", detail=_known(wishes, account))
    )


def _known(wishes: Sequence[Wish], account: Account) -> str:
    return " ".join(_wanted(wish, account) for wish in wishes)


def _wanted(wish: Wish, account: Account) -> str:
    which = " or ".join(_named(target, account) for target in wish.targets[:LISTED_TARGETS])
    facts = [which, wish.reason.is_claim and wish.reason, wish.address, wish.starts_at]
    known = "; ".join(str(fact) for fact in facts if fact)
    return f"Seems to want: {wish.want.replace('_', ' ')} ({known})."


def _named(target: Target, account: Account) -> str:
    line = account.lines.get(LineKey(target.order_id, target.line_id or ""))
    return f"{line.name} of {target.order_id}" if line else target.order_id
