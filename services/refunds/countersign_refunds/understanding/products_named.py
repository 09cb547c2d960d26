"""Which of the catalog's products a question about stock or price means."""

from collections.abc import Sequence
from dataclasses import dataclass

from countersign_refunds.orders.catalog import Product, Variant
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda
from countersign_refunds.understanding.lexicon import Cue, Lexicon, Word, has
from countersign_refunds.understanding.mentions import find_mentions
from countersign_refunds.understanding.options import options_in

MOST_TERMS = 8
MOST_PRODUCTS = 3


@dataclass(frozen=True)
class AskedAbout:
    product: Product
    variants: Sequence[Variant]
    """Those that have the options that are named."""


def search_terms(question: str, lexicon: Lexicon) -> list[str]:
    """The beginnings of words that a product's name may hold."""
    words = [word for word in lexicon.words(question) if word.is_content and len(word.text) > 2]
    return [word.stem.rstrip("i") if word.stem != word.text else word.text for word in words][
        :MOST_TERMS
    ]


def asked_about(
    question: str, sold: Sequence[Product], agenda: Agenda, account: Account, lexicon: Lexicon
) -> list[AskedAbout]:
    """None if anything else is named, as in "How much is the lamp's warranty?"."""
    words = lexicon.words(question)
    in_focus = [
        p
        for id in agenda.order_ids[:1]
        if id in account.purchases
        for p in account.purchases[id].products
    ]
    names = {product.id: lexicon.name(product.name) for product in sold}
    mentions = find_mentions(words, {id: name for id, name in names.items() if name})
    named = [id for mention in mentions if mention.is_clear for id in mention.keys]
    meant = [p for p in sold if p.id in (named or agenda.product_ids)] or (
        in_focus if len(in_focus) == 1 else []
    )
    rest = [word for word in words if not any(word in each.words for each in mentions)]
    found = [_with_options(product, rest, lexicon) for product in meant[:MOST_PRODUCTS]]
    return [each for each in found if each] if not has(rest, Cue.SHIPPING) else []


def _with_options(product: Product, words: Sequence[Word], lexicon: Lexicon) -> AskedAbout | None:
    said = options_in(words, (variant.options for variant in product.variants), lexicon)
    names = {w.stem for v in product.variants for name in v.options for w in lexicon.name(name)}
    unread = [
        word
        for word in words
        if word.is_content
        and word.stem not in names
        and not any(word in each.words for each in said)
    ]
    if not all(word.is_an_option for word in unread):
        return None
    fitting = [v for v in product.variants if all(each.fits(v.options) for each in said)]
    return AskedAbout(product, [] if unread else fitting)
