"""The interpreter that needs no key. It reads a message beside what the agent last said."""

from collections.abc import Sequence

from countersign_contracts.clauses import Act
from countersign_contracts.conversation import OrderIntentClassified
from countersign_refunds.understanding import picking
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda, Gap
from countersign_refunds.understanding.commands import (
    Ask,
    AskForPerson,
    Command,
    Confirm,
    Deny,
    Fill,
    NameUnknownOrder,
    Start,
    Want,
    Wish,
    wishes_behind,
)
from countersign_refunds.understanding.following_on import WishReader
from countersign_refunds.understanding.in_context import in_context
from countersign_refunds.understanding.lexicon import Cue, lexicon_of
from countersign_refunds.understanding.message import Message, read
from countersign_refunds.understanding.reconciling import reconciled
from countersign_refunds.understanding.targets import Finder
from countersign_refunds.understanding.topics import topics_in
from countersign_refunds.understanding.weighing import ACTIONS, QUESTIONS, REQUESTS
from countersign_refunds.understanding.wishes import sketches_of, wishes_for
from countersign_refunds.understanding.withdrawing import replaced, withdrawals

_TAKING_BACK = {Act.WITHDRAW, Act.KEEP}
_A_STATUS = Wish(want=Want.ORDER_STATUS)


def interpret(event: OrderIntentClassified, agenda: Agenda, account: Account) -> list[Command]:
    text, lexicon = event.turn.text, lexicon_of(event.turn.language)
    if pressed := picking.pressed(text, agenda, lexicon):
        return [pressed]
    message = read(text, event.clauses, lexicon, account)
    message = in_context(message, event.intent.route, agenda, account)
    return _Interpreter(message, agenda, account).commands()


class _Interpreter:
    def __init__(self, message: Message, agenda: Agenda, account: Account) -> None:
        self._message, self._agenda = message, agenda
        self._is_answer = agenda.gap not in (None, Gap.GO_AHEAD) and bool(agenda.wishes)
        self._discussed = {
            wish: request.approval_id
            for request in account.waiting()
            if request.approval_id in agenda.discussed and not request.reason.is_staff_only
            for wish in wishes_behind(request)
        }
        at_hand = agenda.wishes[: 1 if self._is_answer else None] or tuple(self._discussed)
        offered = at_hand[0].targets if self._is_answer else ()
        self._finder = Finder(message, account, agenda.order_ids, offered)
        self._reader = WishReader(self._finder, at_hand, agenda.gap)
        self._topics = topics_in(message.parts)
        self._kept = [
            topic
            for topic in self._topics
            if topic.part and topic.acts & _TAKING_BACK and not sketches_of(topic)
        ]

    def commands(self) -> list[Command]:
        wishes = self._applicable(self._reader.wishes(self._topics, self._kept))
        wishes = reconciled(wishes, self._kept, self._finder)
        if self._speaks_of_a_promise(wishes):
            return [*map(Start, wishes), AskForPerson()]
        if self._agenda.gap is Gap.GO_AHEAD:
            commands = self._after_a_proposal(wishes)
        elif self._is_answer:
            commands = self._after_a_question(wishes)
        else:
            commands = [Start(wish) for wish in (*self._withdrawals(wishes), *wishes)]
        commands += self._unknown_orders()
        if not commands and not self._agenda.gap:
            return self._nothing_understood()
        return [*commands, *self._question(alone=not commands)]

    def _applicable(self, wishes: Sequence[Wish]) -> list[Wish]:
        """From someone who has no booking, "Can I move a visit?" is for the help center."""
        message = self._message
        fitting = [wish for wish in wishes if self._finder.could_apply(wish)]
        is_general = "?" in message.text and not (message.order_ids or message.mentions)
        is_theirs = any(w.want.only_reads for w in wishes) and message.has(
            Cue.WHERE, Cue.ORDER, Cue.REFUND
        )
        if is_general and not (is_theirs or message.unknown_orders):
            return fitting
        return [wish for wish in wishes if wish in fitting or wish.plain or not fitting]

    def _speaks_of_a_promise(self, wishes: Sequence[Wish]) -> bool:
        """Of a refund that is in no record here, which only a person can look into."""
        purchases = self._finder.account.purchases
        meant = [t for w in wishes if w.want is Want.REQUEST_STATUS for t in w.targets]
        is_unknown = meant and not any(purchases[t.order_id].known_to_the_customer for t in meant)
        claims = (
            p for p in self._message.parts if p.has(Cue.PROMISED) and not p.text.endswith("?")
        )
        return bool(is_unknown) and any(claims)

    def _after_a_question(self, wishes: Sequence[Wish]) -> list[Command]:
        asked, acts = self._agenda.wishes[0], self._message.acts
        if not wishes:
            return [Deny()] if acts & {Act.NO, *_TAKING_BACK} else []

        def answers(wish: Wish) -> bool:
            is_a_remedy = asked.want is Want.REMEDY and wish.want.takes_items
            is_bare = not acts & REQUESTS and wish.want.only_reads == asked.want.only_reads
            return wish.want is asked.want or is_a_remedy or is_bare

        starts: list[Command] = [Start(wish) for wish in wishes if not answers(wish)]
        filled = tuple(filter(answers, wishes))
        return [Fill(filled), *starts] if filled else starts

    def _after_a_proposal(self, wishes: Sequence[Wish]) -> list[Command]:
        proposed, acts = self._agenda.wishes, self._message.acts
        new = [wish for wish in wishes if not any(map(wish.repeats, proposed))]
        dropped = replaced(self._reader, wishes, self._kept)
        if dropped or not all(wish.want.only_reads for wish in new):
            standing = [wish for wish in proposed if wish not in dropped]
            return [Deny(), *(Start(wish.but(plain=False)) for wish in (*standing, *new))]
        spared = reconciled(proposed, self._kept, self._finder)
        if self._kept and spared != list(proposed):
            return [Deny(), *(Start(wish.but(plain=False)) for wish in spared)]
        is_thanks_for_a_quote = acts == {Act.COURTESY} and proposed[0].only_asking
        if self._agrees(wishes):
            return [Confirm(), *map(Start, new)]
        if acts & {Act.NO, *_TAKING_BACK} or is_thanks_for_a_quote:
            return [Deny(), *map(Start, new)]
        return list(map(Start, new))

    def _agrees(self, wishes: Sequence[Wish]) -> bool:
        """A clear yes, or the very same request again, with no "but" and no question."""
        message, proposed = self._message, self._agenda.wishes
        said = [part for part in message.parts if part.act not in QUESTIONS]
        if Act.NO in message.acts or any(p.has(Cue.BUT) or p.text.endswith("?") for p in said):
            return False
        if Act.WITHDRAW in message.acts:
            return all(wish.want is Want.WITHDRAWAL for wish in proposed)
        telling = [word for word in message.words if word.cues != {Cue.FILLER}]
        if telling and all(word.has(Cue.OK) for word in telling) and len(message.words) < 3:
            return not proposed[0].only_asking  # after a quote, "ok" only takes note of it
        is_asked_again = message.acts & (REQUESTS - {Act.QUOTE}) and all(
            any(map(wish.repeats, wishes)) for wish in proposed
        )
        return bool(is_asked_again) or any(p.act is Act.YES and p.is_sure for p in said)

    def _withdrawals(self, wishes: Sequence[Wish]) -> list[Wish]:
        found = []
        corrects = bool(wishes) and self._reader.corrects
        for topic in self._topics:
            parts = [part for part in topic.actions if part.act is Act.WITHDRAW]
            if not (parts or (Act.KEEP in topic.acts and (topic in self._kept or not wishes))):
                continue
            plain = any(part.is_sure for part in parts) or (corrects and topic in self._kept)
            meant = withdrawals(topic, self._agenda.discussed, self._finder, plain=plain)
            if any(wish.targets for wish in meant) or (
                parts and not wishes and not topic.order_ids
            ):
                found += meant
        if found or not (corrects or self._message.has(Cue.ONLY)):
            return found
        return [
            Wish(
                want=Want.WITHDRAWAL,
                targets=(old.targets[0].but(approval_id=self._discussed[old]),),
                plain=all(wish.plain for wish in wishes),
            )
            for old in replaced(self._reader, wishes, self._kept)
            if old in self._discussed
        ]

    def _unknown_orders(self) -> list[Command]:
        message = self._message
        # A number in half an address is no order.
        of_a_place = Act.CHANGE_ADDRESS in message.acts or self._agenda.gap is Gap.ADDRESS
        unknown = [each for each in message.unknown_orders if not (of_a_place and each.isdecimal())]
        return [NameUnknownOrder(typed) for typed in unknown[:1]]

    def _nothing_understood(self) -> list[Command]:
        """An order that is named gets its status, and anything else is for the help center."""
        message = self._message
        is_a_question = bool(message.acts & QUESTIONS)
        points_at_one = self._agenda.order_ids and Act.DETAIL in message.acts and not is_a_question
        if message.order_ids or points_at_one or (self._kept and message.mentions):
            named = [topic for topic in self._topics if topic.part] or self._topics
            statuses = (wish for t in named for wish in wishes_for(t, _A_STATUS, self._finder))
            return [*map(Start, statuses), *self._question(alone=False)]
        if message.acts & {Act.NO, *_TAKING_BACK} and not is_a_question:
            return [Deny()]
        return [Ask(message.text, of_catalog=Act.STOCK in message.acts)]

    def _question(self, *, alone: bool) -> list[Command]:
        parts = self._message.parts
        asking = {
            p.sentence
            for p in parts
            if p.act in QUESTIONS
            and (p.is_sure or alone or (p.text.endswith("?") and not p.options))
        }
        question = " ".join(p.text for p in parts if p.sentence in asking and p.act not in ACTIONS)
        return [Ask(question, of_catalog=Act.STOCK in self._message.acts)] if question else []
