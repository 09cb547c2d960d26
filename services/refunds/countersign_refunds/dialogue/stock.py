"""Says what the catalog has in stock, and at what price."""

from collections.abc import Sequence

from countersign_contracts.conversation import Outcome, Reply
from countersign_contracts.language import _
from countersign_contracts.money import format_money
from countersign_refunds.dialogue import wording
from countersign_refunds.orders.catalog import Product, Variant
from countersign_refunds.understanding.agenda import Agenda
from countersign_refunds.understanding.products_named import AskedAbout

LISTED_VARIANTS = 8


def of(found: Sequence[AskedAbout]) -> Reply:
    focus = Agenda(product_ids=tuple(each.product.id for each in found)).focus()
    return Reply(outcome=Outcome.ANSWERED, text="\n\n".join(map(_of_one, found)), focus=focus)


def _of_one(asked: AskedAbout) -> str:
    product = asked.product
    in_stock = [variant for variant in asked.variants if variant.available]
    if len(in_stock) == 1:
        text = _("{item} is in stock, at {price}.")
        return text.format(item=_named(product, in_stock[0]), price=_price(product, in_stock[0]))
    if in_stock:
        return _listing(_("{item} is in stock:").format(item=product.name), product, in_stock)
    sorry = _("Sorry, we don't have {item} with those options.").format(item=product.name)
    if asked.variants:
        item = _named(product, asked.variants[0]) if len(asked.variants) == 1 else product.name
        is_all = len(asked.variants) in (1, len(product.variants))
        sorry = _("Sorry, {item} is out of stock.").format(item=item) if is_all else sorry
    others = [variant for variant in product.variants if variant.available]
    return (
        _listing(wording.sentences(sorry, _("These are in stock:")), product, others)
        if others
        else sorry
    )


def _listing(lead: str, product: Product, variants: Sequence[Variant]) -> str:
    rows = [f"{each.label}: {_price(product, each)}" for each in variants[:LISTED_VARIANTS]]
    if (more := len(variants) - len(rows)) > 0:
        rows.append(_("{count} more").format(count=more))
    return f"{lead}\n{wording.bulleted(rows)}"


def _named(product: Product, variant: Variant) -> str:
    return f"{product.name} ({variant.label})" if variant.options else product.name


def _price(product: Product, variant: Variant) -> str:
    return format_money(variant.price_minor, product.currency)
