"""Which of the customer's orders and lines a topic can mean. What stays in doubt is asked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from countersign_contracts.clauses import Act
from countersign_refunds.orders.order import Status
from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.commands import Target, Want, Wish
from countersign_refunds.understanding.lexicon import Cue, Word, has
from countersign_refunds.understanding.message import Message
from countersign_refunds.understanding.options import options_in
from countersign_refunds.understanding.quantities import count_of, kept_count, means_all
from countersign_refunds.understanding.topics import AN_ORDER, Topic

T = TypeVar("T")
Alternatives = tuple[Target, ...]

MOST_ORDERS = 10
MOST_LINES = 40

_SENT = {Status.SHIPPED, Status.DELIVERED}
_STATUSES_OF_CUE = {
    Cue.BOOKING: {Status.SCHEDULED, Status.COMPLETED},
    Cue.SUBSCRIPTION: {Status.ACTIVE},
    Cue.PARCEL: {Status.PENDING, *_SENT},
    Cue.UNSHIPPED: {Status.PENDING},
    Cue.CANCEL: {Status.PENDING, Status.SCHEDULED, Status.ACTIVE},
    Cue.RETURN: _SENT,
    Cue.ARRIVED: _SENT,
    Cue.BROKEN: _SENT,
    Cue.MISSING: _SENT,
}
_STATUSES_OF_WANT = {
    Want.SWAP: {Status.PENDING, *_SENT},
    Want.REMEDY: _SENT,
    Want.NEW_ADDRESS: {Status.PENDING},
    Want.NEW_TIME: {Status.SCHEDULED},
    Want.END_SUBSCRIPTION: {Status.ACTIVE},
}


def narrowed(candidates: Iterable[T], *tests: Callable[[T], object]) -> list[T]:
    """Each test in turn drops those that fail it, unless all do."""
    left = list(candidates)
    for test in tests:
        left = [each for each in left if test(each)] or left
    return left


@dataclass(frozen=True)
class Finder:
    message: Message
    account: Account
    in_focus: Sequence[str]
    offered: Alternatives = ()
    """What the agent has just asked the customer to choose from."""

    def find(self, topic: Topic, want: Want) -> list[Alternatives]:
        """One entry for each thing that is meant."""
        if topic.item and want.takes_items:
            return self._items(topic, want)
        orders = self.orders(topic, want)[:MOST_ORDERS]
        if want is Want.WITHDRAWAL:
            return [tuple(narrowed(self.offered, lambda target: target.order_id in orders))]
        if topic.is_unrecognised and want.takes_items:
            return [self._any_line(orders, topic, want)]
        if topic.order_ids or _means_each(topic, want, len(orders)):
            return [self._of_orders([id], topic, want) for id in orders]
        return [self._of_orders(orders, topic, want)]

    def orders(self, topic: Topic, want: Want) -> list[str]:
        if topic.order_ids:
            return list(topic.order_ids)
        mentions = [*filter(None, [topic.item]), *topic.beside]
        held = {
            id: sum(any(key.order_id == id for key in mention.keys) for mention in mentions)
            for id in self.account.purchases
        }
        orders = [id for id, count in held.items() if count == max(held.values())]
        if want.only_reads and topic.has(Cue.ORDERS):
            return narrowed(orders, *self._by_cue(topic))
        is_named = mentions or topic.has(*AN_ORDER) or topic.is_unrecognised
        if not is_named and len(self.in_focus) == 1 and self.in_focus[0] in orders:
            return list(self.in_focus)
        orders = narrowed(
            orders, *self._by_fitness(topic, want), lambda id: self._is_bound_for(id, topic)
        )
        dates = {id: self.account.purchases[id].order.placed_at for id in orders}
        if topic.is_order and topic.has(Cue.LATEST) and all(dates.values()):
            return [id for id in orders if dates[id] == max(filter(None, dates.values()))]
        if topic.has(Cue.OTHER) and not mentions:
            return narrowed(orders, lambda id: id not in self.in_focus)
        if topic.has(Cue.ORDERS, Cue.BOTH) or topic.is_unrecognised:
            return orders
        return narrowed(orders, self.in_focus.__contains__)

    def lines(self, topic: Topic, want: Want) -> list[LineKey]:
        """Those that the item's name and description fit."""
        keys = [*topic.keys, *(key for rival in topic.rivals for key in rival.keys)]
        if topic.part and topic.part.order_ids:
            keys = [key for key in keys if key.order_id in topic.part.order_ids]
        offered = {(target.order_id, target.line_id) for target in self.offered}
        keys = narrowed(keys, lambda key: key.order_id in topic.order_ids, offered.__contains__)
        if not topic.rivals:
            keys = self.described(keys, _description(topic, want))
        beside = {key.order_id for mention in topic.beside for key in mention.keys}
        orders = narrowed(
            dict.fromkeys(key.order_id for key in keys),
            *self._by_fitness(topic, want),
            beside.__contains__,
            self.message.order_ids.__contains__,
            self.in_focus.__contains__,
        )
        return narrowed((key for key in keys if key.order_id in orders), self.account.left)

    def described(self, keys: Sequence[LineKey], words: Sequence[Word]) -> list[LineKey]:
        """As in "the blue one" and "the cheaper lamp"."""
        lines, lexicon = {key: self.account.lines[key] for key in keys}, self.message.lexicon
        said = options_in(words, (line.options for line in lines.values()), lexicon)
        stems = {word.stem for word in words if word.is_content}
        fits = {
            key: sum(each.fits(line.options) for each in said)
            + len(stems & {word.stem for word in lexicon.name(line.name)})
            for key, line in lines.items()
        }
        keys = [key for key in keys if fits[key] == max(fits.values())]
        if not (keys and has(words, Cue.CHEAPER, Cue.DEARER)):
            return keys
        pick = min if has(words, Cue.CHEAPER) else max
        price = pick(lines[key].unit_price_minor for key in keys)
        return [key for key in keys if lines[key].unit_price_minor == price]

    def could_apply(self, wish: Wish) -> bool:
        """Whether any of its orders is of the sort that it takes."""
        is_of_that_sort = self._among(_STATUSES_OF_WANT.get(wish.want, set(Status)))
        return any(is_of_that_sort(target.order_id) for target in wish.targets)

    def _items(self, topic: Topic, want: Want) -> list[Alternatives]:
        if not (keys := self.lines(topic, want)):
            return [self._any_line(topic.order_ids, topic, want)]
        count, units = count_of(topic), sum(map(self._most, keys))
        is_one_kind = len({(key.order_id, self.account.lines[key].name) for key in keys}) == 1
        says_all = has(topic.words, Cue.BOTH, Cue.EVERYTHING)
        takes_all = count is None and means_all(topic) and (is_one_kind or says_all)
        if count is None and len(keys) == 1 and (kept := kept_count(topic)):
            return [(self._line(keys[0], max(0, units - kept)),)]
        if not topic.rivals and (count == units or takes_all):
            return [(self._line(key, self._most(key)),) for key in keys]
        if count is None and topic.part and topic.item:
            count = 1 if has(topic.part.before(topic.item)[-2:], Cue.A) else None
        return [tuple(self._line(key, count) for key in keys)]

    def _of_orders(self, orders: Sequence[str], topic: Topic, want: Want) -> Alternatives:
        """An order is taken whole only if nothing that is said of it could mean less."""
        if not want.takes_items:
            return tuple(Target(order_id=id) for id in orders)
        keys = self.account.lines_of(orders)
        count = None if topic.has(Cue.ORDERS) or want is Want.SWAP else count_of(topic)
        if len(keys) == 1 and count is not None:
            return (self._line(keys[0], count),)
        is_a_share = count is not None or has(topic.asking, Cue.SOME)
        is_of_an_item = want is Want.SWAP or bool(topic.acts & {Act.DAMAGED, Act.WRONG_ITEM})
        is_named = topic.is_order or topic.has(Cue.CANCEL)
        whole = topic.has(Cue.EVERYTHING) or (is_named and not is_a_share and not is_of_an_item)
        return tuple(Target(order_id=id, whole=whole and want is not Want.SWAP) for id in orders)

    def _any_line(self, orders: Sequence[str], topic: Topic, want: Want) -> Alternatives:
        """For a name that fits no item, or "the blue one"."""
        named = {key for mention in self.message.mentions for key in mention.keys}
        keys = narrowed(self.account.lines_of(orders), self.account.left)
        words = topic.part.words if topic.part else ()
        described = self.described(keys, words)
        if len(described) < len(keys) and has(words, Cue.ONE):
            described = self.described(narrowed(keys, named.__contains__), words)
        if len(described) > MOST_LINES:
            return tuple(Target(order_id=id) for id in orders)
        count = None if want is Want.SWAP else count_of(topic)
        return tuple(self._line(key, count) for key in described)

    def _line(self, key: LineKey, count: int | None) -> Target:
        most = self._most(key)
        quantity = 1 if most == 1 else count if count and count <= most else None
        return Target(order_id=key.order_id, line_id=key.line_id, quantity=quantity)

    def _most(self, key: LineKey) -> int:
        """With none left it is a repeat or a correction, which the dialogue sees to."""
        return self.account.left(key) or self.account.lines[key].quantity

    def _by_fitness(self, topic: Topic, want: Want) -> list[Callable[[str], bool]]:
        usual = _STATUSES_OF_WANT.get(want, set(Status) - {Status.CANCELLED})
        offered = {target.order_id for target in self.offered}
        return [offered.__contains__, self._among(usual), *self._by_cue(topic)]

    def _by_cue(self, topic: Topic) -> list[Callable[[str], bool]]:
        words = [*topic.words, *topic.asking]
        return [self._among(each) for cue, each in _STATUSES_OF_CUE.items() if has(words, cue)]

    def _among(self, statuses: set[Status]) -> Callable[[str], bool]:
        return lambda id: self.account.purchases[id].status in statuses

    def _is_bound_for(self, order_id: str, topic: Topic) -> bool:
        """As in "the order that is going to Leeds"."""
        address = self.account.purchases[order_id].order.shipping_address
        city = {word.stem for word in self.message.lexicon.name((address and address.city) or "")}
        return bool(city and topic.part and city <= {word.stem for word in topic.part.words})


def _means_each(topic: Topic, want: Want, orders: int) -> bool:
    if want.only_reads:
        return topic.has(Cue.ORDERS, Cue.BOTH)
    is_counted = any(word.number == orders for word in topic.words)
    in_full = is_counted or topic.has(Cue.EVERYTHING, Cue.UNSHIPPED)
    return (topic.has(Cue.BOTH) and orders == 2) or (topic.has(Cue.ORDERS) and in_full)


def _description(topic: Topic, want: Want) -> Sequence[Word]:
    """In a swap, what follows the item's name describes the new one."""
    if want is Want.SWAP and topic.part and topic.item:
        return [*topic.part.before(topic.item), *topic.item.words]
    return [
        word for p in topic.parts if p.act is not Act.KEEP or p is topic.part for word in p.words
    ]
