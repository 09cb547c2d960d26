"""A message's clauses, with the orders, items and address that each names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from countersign_contracts.clauses import Act, Clause
from countersign_contracts.requests import Address
from countersign_refunds.orders.references import find_references, lookup_key
from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.addresses import find_address
from countersign_refunds.understanding.lexicon import Cue, Lexicon, Word, has
from countersign_refunds.understanding.mentions import Mention, find_mentions
from countersign_refunds.understanding.options import options_in

MOST_CLAUSES, MOST_WORDS = 80, 60
"""Of a message, and of a clause. What is longer is never plain."""


@dataclass(frozen=True, eq=False)
class Part:
    text: str
    sentence: int
    chances: dict[Act, float]
    words: tuple[Word, ...]
    order_ids: tuple[str, ...]
    mentions: tuple[Mention[LineKey], ...]
    options: tuple[Word, ...]
    """The words that are a colour, a size or the like of something on the account."""
    has_address: bool
    act: Act = Act.REMARK
    is_sure: bool = False

    def has(self, *cues: Cue) -> bool:
        return has(self.words, *cues)

    def taken_for(self, act: Act) -> "Part":
        return self if act is self.act else replace(self, act=act, is_sure=False)

    def surely(self, act: Act) -> "Part":
        return replace(self, act=act, is_sure=True)

    @property
    def is_a_question(self) -> bool:
        return self.text.endswith("?")

    def opens_with(self, *cues: Cue) -> bool:
        return has(self.words[:1], *cues)

    def up_to(self, *cues: Cue) -> Sequence[Word]:
        """The words before the first with one of the cues, if any has one."""
        return self.words[: next((n for n, w in enumerate(self.words) if w.has(*cues)), 0)]

    def before(self, mention: Mention[LineKey]) -> Sequence[Word]:
        return self.words[: self.words.index(mention.words[0])]

    def after(self, mention: Mention[LineKey]) -> Sequence[Word]:
        return self.words[self.words.index(mention.words[-1]) + 1 :]

    @cached_property
    def unread(self) -> list[Word]:
        read = {*self.options, *(word for mention in self.mentions for word in mention.words)}
        return [word for word in self.words if word.is_content and word not in read]


@dataclass(frozen=True)
class Message:
    text: str
    lexicon: Lexicon
    parts: tuple[Part, ...]
    address: Address | None
    unknown_orders: tuple[str, ...]
    is_whole: bool

    @cached_property
    def words(self) -> list[Word]:
        return [word for part in self.parts for word in part.words]

    @cached_property
    def mentions(self) -> list[Mention[LineKey]]:
        return [mention for part in self.parts for mention in part.mentions]

    @cached_property
    def acts(self) -> set[Act]:
        return {part.act for part in self.parts}

    @cached_property
    def order_ids(self) -> set[str]:
        return {id for part in self.parts for id in part.order_ids}

    def has(self, *cues: Cue) -> bool:
        return has(self.words, *cues)


def read(
    text: str, clauses: Sequence[Clause], lexicon: Lexicon, account: Account, *, names_orders: bool
) -> Message:
    orders = [purchase.order for purchase in account.purchases.values()]
    countries = (each.shipping_address.country for each in orders if each.shipping_address)
    typed = find_address(text, lexicon, list(filter(None, countries)))
    start, end = (typed.start, typed.end) if typed else (0, 0)
    # Its numbers are no orders or quantities, and Oak Road is no table.
    rest = text[:start] + " " * (end - start) + text[end:]
    references = find_references(rest if names_orders else "", orders)
    named = [order for order in orders if order.id in references.known]
    names, parts = _Names(lexicon, account), []
    for clause in clauses[:MOST_CLAUSES]:
        said = rest[clause.start : clause.end]
        ids: tuple[str, ...] = ()
        if named and (own := find_references(said, named)).known:
            said, ids = own.rest, own.known
        words = tuple(lexicon.words(said)[:MOST_WORDS])
        parts.append(
            Part(
                text=text[clause.start : clause.end].strip(),
                sentence=clause.sentence,
                chances=clause.acts,
                words=words,
                order_ids=ids,
                mentions=names.items_in(words),
                options=names.options_in(words),
                has_address=clause.start < end and start < clause.end,
            )
        )
    unknown = tuple(each for each in references.unknown if not names.is_an_option(each))
    is_whole = len(clauses) <= MOST_CLAUSES and all(len(p.words) < MOST_WORDS for p in parts)
    return Message(text, lexicon, tuple(parts), typed.address if typed else None, unknown, is_whole)


class _Names:
    """Of what the customer has bought, and of the options that it comes in."""

    def __init__(self, lexicon: Lexicon, account: Account) -> None:
        self._lexicon = lexicon
        self._lines: dict[str, list[LineKey]] = {}
        for key, line in account.lines.items():
            self._lines.setdefault(line.name, []).append(key)
        self._names = {name: words for name in self._lines if (words := lexicon.name(name))}
        self._options = {
            option
            for key, line in account.lines.items()
            for options in (line.options, *(each.options for each in account.variants(key)))
            for option in options.items()
        }

    def items_in(self, words: Sequence[Word]) -> tuple[Mention[LineKey], ...]:
        return tuple(
            Mention(
                found.words,
                tuple(key for name in found.keys for key in self._lines[name]),
                found.is_clear,
                found.is_plural,
            )
            for found in find_mentions(words, self._names)
            if not self._starts_with_an_option(words[words.index(found.words[-1]) :])
        )

    def options_in(self, words: Sequence[Word]) -> tuple[Word, ...]:
        said = options_in(words, ({name: value} for name, value in self._options), self._lexicon)
        stems = {word.stem for name, _ in self._options for word in self._lexicon.name(name)}
        values = {word for each in said for word in each.words}
        return tuple(word for word in words if word in values or word.stem in stems)

    def is_an_option(self, typed: str) -> bool:
        """Such as "20000mAh", which has the shape of a reference."""
        return any(lookup_key(value).startswith(lookup_key(typed)) for _, value in self._options)

    def _starts_with_an_option(self, words: Sequence[Word]) -> bool:
        """As "laptop compartment" does, even for someone who has bought a laptop."""
        name_of, said = self._lexicon.name, [word.stem for word in words[:2]]
        return any(
            [word.stem for word in (*name_of(value)[-1:], *name_of(name)[:1])] == said
            for name, value in self._options
        )
