"""The interpreter that needs no key. It reads a message beside what the agent last said."""

from collections.abc import Iterable, Sequence

from countersign_contracts.clauses import Act
from countersign_contracts.dispatch import OrderIntentClassified
from countersign_refunds.understanding import picking
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.acts import ACTIONS, QUESTIONS, REQUESTS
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
from countersign_refunds.understanding.consent import agrees
from countersign_refunds.understanding.following_on import WishReader
from countersign_refunds.understanding.in_context import in_context
from countersign_refunds.understanding.lexicon import Cue, lexicon_of
from countersign_refunds.understanding.message import Message, read
from countersign_refunds.understanding.plainness import withdraws_plainly
from countersign_refunds.understanding.reconciling import reconciled
from countersign_refunds.understanding.targets import Finder
from countersign_refunds.understanding.topics import topics_in
from countersign_refunds.understanding.wishes import sketches_of, wishes_for
from countersign_refunds.understanding.withdrawing import replaced, withdrawals

_TAKING_BACK = {Act.WITHDRAW, Act.KEEP}
SHORT = 4
_OF_WHAT_WAS_SAID = (Cue.IT, Cue.THEM, Cue.NOT, Cue.KEEP, Cue.MEANT, Cue.REQUEST)
_A_STATUS = Wish(want=Want.ORDER_STATUS)


def interpret(event: OrderIntentClassified, agenda: Agenda, account: Account) -> list[Command]:
    text, lexicon = event.turn.text, lexicon_of(event.turn.language)
    if pressed := picking.pressed(text, agenda, lexicon):
        return [pressed]
    # The "2" that answers a question is not the number of an order.
    is_a_count = bool(agenda.gap) and text.strip(" .").isdecimal() and len(text) < 3
    message = read(text, event.clauses, lexicon, account, names_orders=not is_a_count)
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
        claims = (p for p in self._message.parts if p.has(Cue.PROMISED) and not p.is_a_question)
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
        asides = [Start(wish) for wish in wishes if wish.want.only_reads]
        if (amended := self._amended(wishes)) != list(proposed):
            return [Deny(), *(Start(wish.but(plain=False)) for wish in amended), *asides]
        if agrees(self._message, proposed, wishes):
            return [Confirm(), *asides]
        is_thanks_for_a_quote = acts == {Act.COURTESY} and proposed[0].only_asking
        declines = acts & {Act.NO, *_TAKING_BACK} or is_thanks_for_a_quote
        return [Deny(), *asides] if declines else [*asides]

    def _amended(self, wishes: Sequence[Wish]) -> list[Wish]:
        """The proposal, less what the message takes back, and with what it adds."""
        proposed, dropped = self._agenda.wishes, replaced(self._reader, wishes, self._kept)
        standing = [wish for wish in proposed if wish not in dropped]
        if self._kept:
            standing = reconciled(standing, self._kept, self._finder)
        new = [w for w in wishes if not w.want.only_reads and not any(map(w.repeats, proposed))]
        return [*standing, *new]

    def _withdrawals(self, wishes: Sequence[Wish]) -> list[Wish]:
        found, message = [], self._message
        corrects = bool(wishes) and self._reader.corrects
        for topic in self._topics:
            parts = [part for part in topic.actions if part.act is Act.WITHDRAW]
            if not (parts or (Act.KEEP in topic.acts and (topic in self._kept or not wishes))):
                continue
            plain = any(withdraws_plainly(part, message) for part in parts)
            plain = plain or (corrects and topic in self._kept)
            meant = withdrawals(topic, self._agenda.discussed, self._finder, plain=plain)
            wants_nothing_else = parts and not wishes and not topic.order_ids
            found += meant if wants_nothing_else or any(wish.targets for wish in meant) else []
        if found or not (corrects or message.has(Cue.ONLY)):
            return found
        outdated = replaced(self._reader, wishes, self._kept)
        return self._withdrawing(outdated, plain=all(wish.plain for wish in wishes))

    def _withdrawing(self, discussed: Iterable[Wish], *, plain: bool) -> list[Wish]:
        targets = (wish.targets[0].but(approval_id=self._discussed[wish]) for wish in discussed)
        return [Wish(want=Want.WITHDRAWAL, targets=(each,), plain=plain) for each in targets]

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
        is_elsewhere = len(message.words) > SHORT and not message.has(*_OF_WHAT_WAS_SAID)
        is_elsewhere = is_elsewhere or message.has(Cue.THATS_ALL)
        is_chatter = message.acts <= {Act.COURTESY, Act.YES} or "?" in message.text or is_elsewhere
        keeps_another = self._kept and message.mentions
        if self._discussed and not (is_a_question or is_chatter or keeps_another):
            # It may be a change of mind, which must not leave the request waiting in silence.
            return list(map(Start, self._withdrawing(self._discussed, plain=False)))
        points_at_one = self._agenda.order_ids and Act.DETAIL in message.acts and not is_a_question
        if message.order_ids or points_at_one or keeps_another:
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
            if p.act in QUESTIONS and (p.is_sure or alone or (p.is_a_question and not p.options))
        }
        question = " ".join(p.text for p in parts if p.sentence in asking and p.act not in ACTIONS)
        return [Ask(question, of_catalog=Act.STOCK in self._message.acts)] if question else []
