"""The shop's products, and how an order's lines find theirs."""

import re
from collections.abc import Sequence
from functools import cached_property

from countersign_contracts.base import Frozen
from countersign_refunds.orders.order import Line


class Variant(Frozen):
    id: str
    sku: str | None = None
    options: dict[str, str] = {}
    price_minor: int
    available: bool

    @property
    def label(self) -> str:
        return ", ".join(self.options.values()) or self.id


class Product(Frozen):
    id: str
    name: str
    currency: str
    category: str | None = None
    final_sale: bool = False
    variants: tuple[Variant, ...]

    def variant(self, id: str | None) -> Variant | None:
        return next((variant for variant in self.variants if variant.id == id), None)

    @cached_property
    def keys(self) -> dict[str, Variant | None]:
        """All that `key_of` may give for a line of this product, and which variant each means."""
        only = self.variants[0] if len(self.variants) == 1 else None
        keys = {f"product {self.id}": only, _name_key(self.name): only}
        for variant in self.variants:
            keys[f"variant {variant.id}"] = variant
            if variant.options:
                keys[_name_key(self.name, *variant.options.values())] = variant
        return keys


def key_of(line: Line) -> str:
    """Exports give no ids, only names such as "Linen shirt - M / White"."""
    if line.variant_id:
        return f"variant {line.variant_id}"
    return f"product {line.product_id}" if line.product_id else _name_key(line.name)


def keys_of(line: Line) -> list[str]:
    """A variant that is no longer sold still has its product."""
    return [key_of(line), *([f"product {line.product_id}"] if line.product_id else [])]


def completed(line: Line, products: Sequence[Product]) -> Line:
    """With what the catalog knows and the order does not say. A shared name fits neither."""
    for key in keys_of(line):
        matches = [(product, keys[key]) for product in products if key in (keys := product.keys)]
        if len(matches) == 1:
            [(product, variant)] = matches
            variant = product.variant(line.variant_id) if line.variant_id else variant
            known = {
                "product_id": product.id,
                "variant_id": line.variant_id or (variant.id if variant else None),
                "options": line.options or (variant.options if variant else {}),
                "category": line.category or product.category,
                "final_sale": product.final_sale if line.final_sale is None else line.final_sale,
            }
            return line.model_copy(update=known)
    return line


def _name_key(*parts: str) -> str:
    return " ".join(["name", *re.findall(r"\w+", " ".join(parts).casefold())])
