"""A conversation with the real classifier, interpreter and dialogue. Orders are held in memory."""

from uuid import uuid4

from countersign_classifier.handlers import route_message
from countersign_contracts.base import now
from countersign_contracts.conversation import Outcome, PastMessage, Reply, ReplyReady
from countersign_contracts.dispatch import MessageReceived, QuestionClassified
from countersign_contracts.language import speaking
from countersign_contracts.refunds import ApprovalStatus
from countersign_refunds.books.current import with_catalog
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.dialogue import replies
from countersign_refunds.dialogue.dialogue import plan_for, plan_for_confirmed
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.kinds.registry import assess, assess_for_the_record
from countersign_refunds.orders.importing.products.record import ProductRecord
from countersign_refunds.policy.policy import parse_policy
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda
from countersign_refunds.understanding.local import interpret
from tests.refunds.purchases import purchase
from tests.support.full_shop import FULL_POLICY
from tests.support.shop import turn

USUAL = ("original", "changed_mind")
HELP_CENTER = Reply(outcome=Outcome.ANSWERED, text="From the help center.")


def _in_short(request):
    terms = request.terms
    lines = [line.new_variant_id or line.variant_id or line.name for line in terms.lines]
    unusual = [each for each in (terms.method, request.reason) if each not in USUAL]
    facts = [request.kind, request.order_id, *lines, terms.address, *unusual]
    return " ".join(str(fact) for fact in facts if fact)


class Talk:
    def __init__(self, triage, *orders, products=(), policy=FULL_POLICY, at=None):
        sold = [ProductRecord.model_validate(each).to_product() for each in products]
        purchases = {each["id"]: with_catalog(purchase(each), sold) for each in orders}
        self.account = Account(purchases, parse_policy(policy), at or now())
        self.triage, self.history, self.language, self.photos = triage, [], "en", 0
        self.reply = self.event = self.commands = self.question = None
        self.proven = True

    @property
    def waiting(self):
        return list(self.account.waiting())

    @property
    def opened(self):
        return [_in_short(request) for request in self.waiting]

    @property
    def labels(self):
        return [choice.label for choice in self.reply.choices]

    async def say(self, text):
        """Returns the reply's outcome."""
        asked = turn(text, history=self.history, language=self.language, photos=self.photos)
        self.event = await route_message(self.triage, MessageReceived(turn=asked))
        self.commands = self.question = None
        if isinstance(self.event, ReplyReady):
            self.reply, self.language = self.event.reply, self.event.language
        elif isinstance(self.event, QuestionClassified):
            self.reply, self.question = HELP_CENTER, text
        else:
            self.language = self.event.turn.language
            with speaking(self.language):
                self.reply = self._reply()
        self.history += [
            PastMessage(role="customer", text=text),
            PastMessage(
                role="agent", **self.reply.model_dump(include={"text", "outcome", "focus"})
            ),
        ]
        return self.reply.outcome

    async def ask_for(self, *texts):
        """Says each, and yes to any reading back."""
        for text in texts:
            if await self.say(text) == "needs_confirmation":
                await self.say(self.labels[0])
        return self.opened

    def confirm(self, proposing):
        """Presses the button for an earlier reply. Returns the new reply's outcome."""
        past = PastMessage(role="agent", text=proposing.text, focus=proposing.focus)
        agenda = Agenda.of(turn("Yes", history=[past]))
        with speaking(self.language):
            plan = plan_for_confirmed(proposing.focus.proposal, agenda, self.account, self.photos)
            self.reply = self._carry_out(plan)
        return self.reply.outcome

    def hear(self, text):
        self.history.append(PastMessage(role="person", text=text))

    def _reply(self):
        agenda = Agenda.of(self.event.turn)
        self.commands = interpret(self.event, agenda, self.account)
        plan = plan_for(self.commands, agenda, self.account, self.photos, self.proven)
        return self.event.turn.answered(self._carry_out(plan)).reply

    def _carry_out(self, plan):
        withdrawn = [self.account.request(each) for each in plan.withdraw]
        self.account = self.account.without(withdrawn)
        done = [replies.withdrawal(each, ApprovalStatus.WITHDRAWN, None) for each in withdrawn]
        done += replies.together([self._open(request) for request in plan.open])
        reply = plan.model_copy(update={"done": tuple(done)}).reply
        self.question = plan.question
        if plan.question:
            reply = reply.followed_by(HELP_CENTER) if reply else HELP_CENTER
        return reply

    def _open(self, asked):
        purchases, policy, at = self.account.purchases, self.account.policy, self.account.at
        bought = purchases[asked.order_id]
        verdict = assess_for_the_record(policy, bought, asked, at)
        as_spoken = assess(policy, bought, asked, at)
        if not isinstance(verdict, Entitlement):
            return replies.refusal(as_spoken, asked, bought, policy)
        facts = {"approval_id": uuid4(), "asked_at": at, "policy_version": "test"}
        facts |= dict(asked) | vars(verdict) | {"currency": bought.order.currency}
        request = OpenedRequest.model_validate(facts)
        bought = bought.changed(requests=(*bought.requests, request))
        self.account = Account(purchases | {asked.order_id: bought}, policy, at)
        return replies.opened(as_spoken, asked, bought, request.approval_id)
