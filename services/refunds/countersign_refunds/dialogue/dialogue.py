"""Decides what to say, or do, about one message concerning the customer's orders."""

from collections.abc import Sequence
from dataclasses import dataclass

from countersign_contracts.conversation import (
    Intent,
    Outcome,
    RefundAct,
    Reply,
    Route,
    Turn,
)
from countersign_contracts.money import format_money
from countersign_contracts.requests import Request, Terms
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, Units
from countersign_refunds.dialogue import wording, words
from countersign_refunds.dialogue.memory import REQUEST_CHARACTERS, Memory, Question
from countersign_refunds.dialogue.mentions import find_mentions
from countersign_refunds.dialogue.replies import about, already_asked, refusal, shown
from countersign_refunds.dialogue.which_items import Unclear, which_items
from countersign_refunds.dialogue.which_order import Candidates, Reading, which_order
from countersign_refunds.kinds.kind import Declined, NeedsPerson
from countersign_refunds.kinds.registry import assess
from countersign_refunds.orders import phrases
from countersign_refunds.orders.order import Status
from countersign_refunds.orders.references import References, find_references
from countersign_refunds.policy.policy import Policy

LISTED_ORDERS = 10


@dataclass(frozen=True)
class AskForRefund:
    """The customer clearly wants these units refunded. It is assessed under the order's lock."""

    order_id: str
    units: Units
    additional: bool
    """They said "another" or the like, so it is not a repeat of a request that waits."""


@dataclass(frozen=True)
class Withdraw:
    request: OpenedRequest


def refund_request(purchase: Purchase, units: Units) -> Request:
    return Request(order_id=purchase.order.id, terms=Terms(lines=purchase.order.listing(units)))


class Dialogue:
    def __init__(
        self, turn: Turn, intent: Intent, purchases: Sequence[Purchase], policy: Policy
    ) -> None:
        self._turn, self._intent, self._purchases, self._policy = turn, intent, purchases, policy
        self._memory = Memory.of(turn.focus)
        self._reading = self._read(turn.text)

    def report(self) -> Reply:
        """The reply on a route that only reads."""
        if reply := self._dead_end():
            return reply
        if self._intent.route is Route.REFUND_STATUS:
            return self._refund_status(self._candidates())
        return self._order_status()

    def next_move(self) -> Reply | AskForRefund | Withdraw:
        """The move on the `refund_request` route."""
        if reply := self._dead_end():
            return reply
        if self._intent.act is RefundAct.WITHDRAW:
            return self._withdrawal()
        if words.only_refuses(self._reading.references.rest):
            return self._order_status()
        return self._refund()

    def _dead_end(self) -> Reply | None:
        if unknown := self._reading.references.unknown:
            return self._not_found(unknown[0])
        if not self._purchases:
            text = (
                "I can't find any orders on your account. Please check that you are signed in, "
                "or ask for a person."
            )
            return Reply(outcome=Outcome.ORDER_NOT_FOUND, text=text)
        if self._memory.question and words.says_no(self._turn.text):
            return self._leave_it()
        return None

    def _order_status(self) -> Reply:
        candidates = self._candidates()
        found = candidates.purchases
        if len(found) > 1 and not (self._reading.references.known or self._reading.wants_overview):
            return self._ask_which_order(found, "Which one do you mean?")
        if len(found) > 1:
            return self._listing(Outcome.ORDER_STATUS, "Here is what I found:", found, Memory())
        [purchase] = found
        waiting = [r for r in purchase.known_to_the_customer if r in purchase.standing][-3:]
        sentences = [wording.status(purchase, self._policy)]
        sentences += [wording.request_status(request, purchase) for request in waiting]
        return about(purchase, Outcome.ORDER_STATUS, " ".join(sentences))

    def _refund_status(self, candidates: Candidates, lead: str = "") -> Reply:
        def refunded(purchases: Sequence[Purchase]) -> list[Purchase]:
            return [p for p in purchases if p.known_to_the_customer or p.elsewhere.total_minor]

        by_reference = bool(self._reading.references.known)
        found = refunded(candidates.purchases) or (
            [] if by_reference else refunded(self._purchases)
        )
        found = found[:LISTED_ORDERS]
        sentences = [
            wording.request_status(request, purchase)
            for purchase in found
            for request in purchase.known_to_the_customer[-3:]
        ] + [wording.returned_elsewhere(p) for p in found if p.elsewhere.total_minor]
        if not sentences:
            found = candidates.purchases[:LISTED_ORDERS] if by_reference else []
            where = phrases.listed(p.order.id for p in found) if found else "your account"
            sentences = [f"No refund has been requested for {where}."]
        focus = Memory(order_ids=tuple(purchase.order.id for purchase in found)).focus()
        text = "\n".join(filter(None, [lead, *sentences]))
        return Reply(outcome=Outcome.REFUND_STATUS, text=text, focus=focus)

    def _refund(self) -> Reply | AskForRefund:
        candidates = self._candidates()
        purchase = candidates.certain
        if purchase is None:
            several = len(self._reading.references.known) > 1
            lead = "I take these one at a time. Which first?" if several else "Which one is it for?"
            return self._ask_which_order(candidates.purchases, lead)

        memory, reading = self._memory, self._reading
        if memory.question is Question.WHICH_ORDER:
            answer = "" if self._is_a_choice(self._turn.text) else self._turn.text
            memory, reading = Memory(), self._read(f"{memory.request}. {answer}")
        elif memory.order_ids != (purchase.order.id,):
            memory = Memory()
        agreed = memory.question is Question.GO_AHEAD and words.says_yes(self._turn.text)
        units = which_items(reading, purchase, memory)
        if isinstance(units, Unclear):
            # There is no point in asking which items when none of them could be refunded.
            everything = refund_request(purchase, purchase.remaining)
            verdict = assess(self._policy, purchase, everything, self._turn.asked_at)
            if not isinstance(verdict, Declined | NeedsPerson):
                return self._ask_about_items(purchase, units)
            units = purchase.remaining or dict(purchase.taken)
        if self._intent.act is RefundAct.QUOTE and not agreed:
            return self._quote(purchase, units)
        additional = agreed or bool(words.ADDITIONAL.intersection(reading.said))
        return AskForRefund(purchase.order.id, units, additional)

    def _quote(self, purchase: Purchase, units: Units) -> Reply:
        if reply := already_asked(purchase, units, additional=True):
            return reply
        asked = refund_request(purchase, units)
        verdict = assess(self._policy, purchase, asked, self._turn.asked_at)
        if isinstance(verdict, Declined) and not self._intent.act_in_doubt:
            return about(purchase, Outcome.REFUND_QUOTE, wording.declined(verdict))
        if isinstance(verdict, Declined | NeedsPerson):
            return refusal(verdict, asked, purchase, self._policy)
        # A vague answer continues the quote. Only a yes, or a request of its own, opens anything.
        memory = Memory(order_ids=(purchase.order.id,), question=Question.GO_AHEAD, units=units)
        text = wording.quote(verdict, purchase.order)
        return Reply(
            outcome=Outcome.REFUND_QUOTE,
            text=text,
            focus=memory.focus(self._intent),
            requests=(shown(verdict, asked, None),),
        )

    def _withdrawal(self) -> Reply | Withdraw:
        awaited = self._turn.focus.awaiting
        abandons_question = awaited and awaited.act is not RefundAct.WITHDRAW
        if abandons_question and not self._reading.references.known:
            return self._leave_it()
        candidates = self._candidates()
        waiting = [p for p in candidates.purchases if _requests_meant(self._reading, p)]
        if not waiting:
            return self._refund_status(candidates, "There is no such request waiting.")
        latest = _requests_meant(self._reading, waiting[0])[-1]
        if len(waiting) > 1 or not (candidates.named or self._was_asked_here(latest)):
            return self._ask_which_order(waiting, "Which request shall I withdraw?")
        return Withdraw(latest)

    def _was_asked_here(self, request: OpenedRequest) -> bool:
        return request.conversation_id == self._turn.conversation_id or bool(
            {"refund", "request", "return", "cancellation"}.intersection(self._reading.said)
        )

    def _ask_which_order(self, purchases: Sequence[Purchase], lead: str) -> Reply:
        open_ones = [p for p in purchases if p.status is not Status.CANCELLED] or purchases
        asked_before = self._memory.question is Question.WHICH_ORDER
        request = self._memory.request if asked_before else self._reading.references.rest
        memory = Memory(question=Question.WHICH_ORDER, request=request[:REQUEST_CHARACTERS])
        lead = "Do you mean this one?" if len(open_ones) == 1 else lead
        return self._listing(Outcome.NEEDS_DETAILS, lead, open_ones, memory)

    def _listing(
        self, outcome: Outcome, lead: str, purchases: Sequence[Purchase], memory: Memory
    ) -> Reply:
        shown = purchases[:LISTED_ORDERS]
        rows = wording.numbered([wording.status(purchase, self._policy) for purchase in shown])
        more = "\nFor an older one, tell me its reference." if len(purchases) > len(shown) else ""
        memory = memory.model_copy(update={"order_ids": tuple(p.order.id for p in shown)})
        focus = memory.focus(self._intent if memory.question else None)
        return Reply(outcome=outcome, text=f"{lead}\n{rows}{more}", focus=focus)

    def _ask_about_items(self, purchase: Purchase, doubt: Unclear) -> Reply:
        order, options = purchase.order, doubt.options[: phrases.LISTED_ITEMS]
        lines = [order.lines_by_id[key] for key in options]
        left = [purchase.remaining.get(key, 0) for key in options]
        if doubt.question is Question.HOW_MANY:
            text = (
                f"{order.id} has {left[0]} × {lines[0].name} left to refund. How many shall it be?"
            )
        else:
            rows = [
                f"{phrases.items(order.listing({key: max(count, 1)}))}, "
                f"at {format_money(line.unit_price_minor, order.currency)}"
                for key, line, count in zip(options, lines, left, strict=True)
            ]
            ask = "Do you mean this item" if len(rows) == 1 else "Which items do you mean"
            text = f"{ask} from {order.id}?\n{wording.numbered(rows)}"
        memory = Memory(
            order_ids=(order.id,), question=doubt.question, options=options, units=doubt.agreed
        )
        return Reply(outcome=Outcome.NEEDS_DETAILS, text=text, focus=memory.focus(self._intent))

    def _not_found(self, typed: str) -> Reply:
        text = wording.not_found(typed)
        request = self._memory.request or self._reading.references.rest[:REQUEST_CHARACTERS]
        focus = Memory(question=Question.WHICH_ORDER, request=request).focus(self._intent)
        return Reply(outcome=Outcome.ORDER_NOT_FOUND, text=text, focus=focus)

    def _leave_it(self) -> Reply:
        focus = Memory(order_ids=self._memory.order_ids).focus()
        return Reply(
            outcome=Outcome.SMALLTALK, text="All right, I've changed nothing.", focus=focus
        )

    def _candidates(self) -> Candidates:
        return which_order(self._reading, self._purchases, self._memory)

    def _is_a_choice(self, text: str) -> bool:
        """The "2" that answers a question is not the number of an order."""
        value, memory = words.number(text.strip(" .")), self._memory
        if value is None or memory.question is None:
            return False
        return memory.question is not Question.WHICH_ORDER or value <= len(memory.order_ids)

    def _read(self, text: str) -> Reading:
        if self._is_a_choice(text):
            return Reading(text, References(known=(), unknown=(), rest=text))
        return Reading(text, find_references(text, [p.order for p in self._purchases]))


def _requests_meant(reading: Reading, purchase: Purchase) -> list[OpenedRequest]:
    """The order's waiting requests, or just those for the items that are named."""
    names = {key: line.name for key, line in purchase.order.lines_by_id.items()}
    named = {key for mention in find_mentions(reading.clauses, names) for key in mention.keys}
    waiting = (r for r in purchase.known_to_the_customer if r in purchase.undecided)
    return [r for r in waiting if not named or named & r.grant.units.keys()]
