"""Acts on commands: it fills the gaps in each wish, reads back what is not plain, and plans."""

from collections.abc import Sequence

from countersign_contracts.conversation import Outcome, Reply
from countersign_contracts.language import _
from countersign_contracts.requests import Request
from countersign_refunds.dialogue import handing_off, replies, reports, wording
from countersign_refunds.dialogue.concluding import Conclusion, conclude
from countersign_refunds.dialogue.gaps import Question, examine
from countersign_refunds.dialogue.plan import Plan, Withdrawal
from countersign_refunds.dialogue.replacing import take_back
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda, Gap, Option
from countersign_refunds.understanding.commands import (
    Ask,
    AskForPerson,
    Command,
    Confirm,
    Deny,
    Fill,
    NameUnknownOrder,
    Pick,
    Start,
    Want,
    Wish,
)

MOST_WISHES = 30


def plan_for(
    commands: Sequence[Command], agenda: Agenda, account: Account, photos: int, proven: bool = True
) -> Plan:
    """For a sender who is not `proven`, every change is only proposed, even after a yes."""
    return _Dialogue(agenda, account, photos, proven).plan(commands)


def plan_for_confirmed(proposal: str | None, agenda: Agenda, account: Account, photos: int) -> Plan:
    """Does what was proposed if it would still be proposed in those words, or proposes anew."""
    return _Dialogue(agenda, account, photos, proven=False, confirmed=proposal).plan([Confirm()])


def wishes_after(commands: Sequence[Command], agenda: Agenda) -> list[Wish]:
    wishes = list(agenda.wishes)
    is_unanswered = agenda.gap not in (None, Gap.GO_AHEAD)
    started: list[Wish] = []
    for command in commands:
        match command:
            case Deny():
                wishes = []
            case Confirm() if agenda.gap is Gap.GO_AHEAD:
                wishes = [wish.but(only_asking=False) for wish in wishes]
            case Pick(places):
                wishes[:1], is_unanswered = [agenda.options[n].wish for n in places], False
            case Fill(filled):
                wishes[:1], is_unanswered = filled, False
            case Start(wish):
                started.append(wish)
    if requests := [wish for wish in started if not wish.want.only_reads]:
        # They have moved on, so the question lapses, and what they said before is read back.
        earlier = wishes[1:] if is_unanswered else wishes
        wishes = [w.but(plain=False) for w in earlier if not any(map(w.overlaps, requests))]
    return [*wishes, *started]


class _Dialogue:
    def __init__(
        self,
        agenda: Agenda,
        account: Account,
        photos: int,
        proven: bool,
        confirmed: str | None = None,
    ) -> None:
        self._agenda, self._account, self._photos = agenda, account, photos
        self._proven, self._confirmed = proven, confirmed
        self._withdraw: list[Withdrawal] = []
        self._open: list[Request] = []
        self._say: list[Reply] = []
        self._is_an_aside = False

    def plan(self, commands: Sequence[Command]) -> Plan:
        wishes = [w for w in wishes_after(commands, self._agenda) if self._account.has(w)]
        question = next((each.question for each in commands if isinstance(each, Ask)), None)
        unknown = next((each for each in commands if isinstance(each, NameUnknownOrder)), None)
        self._is_an_aside = question is not None
        if AskForPerson() in commands or len(wishes) > MOST_WISHES:
            self._say.append(handing_off.on_request(wishes[:MOST_WISHES], self._account))
        elif unknown:
            self._ask(
                replies.not_found(unknown.typed), Gap.WHICH, [w.but(plain=False) for w in wishes]
            )
        elif wishes and not self._account.purchases:
            self._say.append(replies.no_orders())
        else:
            agreed = Confirm() in commands and self._agenda.gap is Gap.GO_AHEAD
            if agreed and not self._proven:
                self._agenda = self._agenda.model_copy(update={"gap": None})  # it was answered
            self._pursue(self._report(wishes), agreed=agreed)
        if not (self._withdraw or self._open or self._say or question):
            self._say.append(replies.nothing_changed(self._agenda))
        return Plan(
            withdraw=tuple(self._withdraw),
            open=tuple(self._open),
            say=tuple(self._say),
            question=question,
        )

    def _report(self, wishes: Sequence[Wish]) -> list[Wish]:
        """Answers those that only ask how things stand, and returns the rest."""
        rest, orders = [], []
        for wish in wishes:
            ids = [target.order_id for target in wish.targets]
            if wish.want is Want.REQUEST_STATUS:
                self._say.append(reports.of_requests(ids if wish.plain else (), self._account))
            elif wish.want is Want.WITHDRAWAL and not ids:
                lead = _("There is no such request waiting.")
                self._say.append(reports.of_requests((), self._account, lead))
            elif wish.want is Want.ORDER_STATUS and len(ids) == 1:
                orders += ids
            else:
                rest.append(wish)
        if orders:
            self._say.append(reports.of_orders(list(dict.fromkeys(orders)), self._account))
        self._say[:] = {reply.text: reply for reply in self._say}.values()
        self._is_an_aside |= bool(self._say)
        return rest

    def _pursue(self, wishes: Sequence[Wish], *, agreed: bool) -> None:
        def is_settled(wish: Wish) -> bool:
            is_one = wish.want is Want.WITHDRAWAL and len(wish.targets) == 1
            return is_one and self._proven and (wish.plain or agreed)

        still_wanted = self._take_back(list(filter(is_settled, wishes)))
        wishes = [*still_wanted, *(wish for wish in wishes if not is_settled(wish))]
        examined = [examine(wish, self._account, self._photos) for wish in wishes]
        if question := next((each for each in examined if isinstance(each, Question)), None):
            others = [w for w, each in zip(wishes, examined, strict=True) if each is not question]
            self._ask_about(question, others)
            return
        ready = [each for each in examined if isinstance(each, Wish)]
        for wish in ready:
            if wish.want is Want.GOODWILL:
                self._say.append(handing_off.for_goodwill(wish, self._account))
        ready = [wish for wish in ready if wish.want is not Want.GOODWILL]
        self._follow(conclude(ready, self._account, agreed=agreed, may_open=self._proven))

    def _follow(self, conclusion: Conclusion) -> None:
        self._say += conclusion.say
        if conclusion.proposal and conclusion.in_words != self._confirmed:
            to_confirm = None if self._proven else conclusion.in_words
            self._ask(conclusion.proposal, Gap.GO_AHEAD, conclusion.proposed, proposal=to_confirm)
        else:
            self._take_back([wish for wish in conclusion.proposed if wish.want is Want.WITHDRAWAL])
            self._open += conclusion.requests

    def _take_back(self, withdrawals: Sequence[Wish]) -> list[Wish]:
        requests, still_wanted = take_back(withdrawals, self._account)
        self._withdraw += [
            Withdrawal(order_id=r.order_id, approval_id=r.approval_id) for r in requests
        ]
        self._account = self._account.without(requests)
        return still_wanted

    def _ask_about(self, question: Question, others: Sequence[Wish]) -> None:
        rows = [offer.row or offer.choice.label for offer in question.offers]
        listing = {
            Gap.WHICH: wording.numbered(rows),
            Gap.VARIANT: wording.bulleted(rows),
            Gap.ADDRESS: wording.bulleted(rows),
        }.get(question.gap)
        reply = Reply(
            outcome=Outcome.NEEDS_DETAILS,
            text="\n".join(filter(None, [question.text, listing])),
            choices=tuple(offer.choice for offer in question.offers),
        )
        options = [Option(label=offer.choice.label, wish=offer.wish) for offer in question.offers]
        self._ask(reply, question.gap, [question.wish, *others], options)

    def _ask(
        self,
        reply: Reply,
        gap: Gap,
        wishes: Sequence[Wish],
        options: Sequence[Option] = (),
        proposal: str | None = None,
    ) -> None:
        """The same question is asked twice at most."""
        before, is_aside = self._agenda, self._is_an_aside
        is_again = before.asks_for(gap, wishes)
        if is_again and is_aside and (before.asked_again or reply.outcome is Outcome.REFUND_QUOTE):
            return  # they are talking of something else
        if is_again and before.asked_again:
            self._say.append(handing_off.when_stuck(wishes, gap, self._account))
            return
        text = reply.text
        if is_again and not is_aside and reply.outcome is not Outcome.ORDER_NOT_FOUND:
            text = f"{wording.not_understood()} {text}"
        orders = dict.fromkeys(target.order_id for wish in wishes[:1] for target in wish.targets)
        agenda = Agenda(
            order_ids=tuple(orders) if reply.outcome is not Outcome.ORDER_NOT_FOUND else (),
            wishes=tuple(wishes),
            gap=gap,
            options=tuple(options),
            asked_again=is_again,
        )
        focus = agenda.focus().model_copy(update={"proposal": proposal})
        self._say.append(reply.model_copy(update={"text": text, "focus": focus}))
