"""The shop's products, and how an order's lines find theirs."""

import html
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from countersign_contracts.base import Frozen
from countersign_refunds.orders.order import Line

# Postgres indexes the keys, and refuses an entry of more than about 2,700 bytes.
_LONGEST_KEY = 600
_BARE = ("yes", "no", "none")
_BEFORE_OPTIONS = re.compile(r" [-–—] | \(")


def spelled_out(options: Mapping[str, str]) -> list[str]:
    """A "yes" or a "9" says nothing without its option's name."""
    return [
        f"{name} {value}"
        if value.isdecimal()
        else f"{name}: {value}"
        if value.casefold() in _BARE
        else value
        for name, value in options.items()
    ]


class Variant(Frozen):
    id: str
    sku: str | None = None
    options: dict[str, str] = {}
    price_minor: int
    available: bool

    @property
    def label(self) -> str:
        return ", ".join(spelled_out(self.options)) or self.id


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
    def keys(self) -> frozenset[str]:
        """All that `keys_of` may give for a line of this product."""
        keys = {_key("product", self.id), _key("name", _words(self.name))}
        for variant in self.variants:
            keys.add(_key("variant", variant.id))
            keys.add(_key("sku", variant.sku))
            if variant.options:
                keys.add(_key("name", _words(self.name, *variant.options.values())))
                keys.add(_key("stem", _words(self.name)))
        return frozenset(keys - {""})


def keys_of(line: Line) -> list[str]:
    """The surest first. Exports may give only a name such as "Linen shirt - M / White".

    Its stem still finds the product when that variant is no longer sold.
    """
    stems = [line.name[: gap.start()] for gap in _BEFORE_OPTIONS.finditer(line.name)]
    keys = [
        # A variant's id need only be unique within its product.
        _key("product", line.product_id) or _key("variant", line.variant_id),
        _key("sku", line.sku),
        _key("name", _full_name(line)),
        _key("name", _words(line.name)),
        *(_key("stem", _words(stem)) for stem in reversed(stems)),
    ]
    return list(filter(None, dict.fromkeys(keys)))


def completed(line: Line, products: Sequence[Product]) -> Line:
    """With what the catalog knows and the order does not say. A shared name fits neither."""
    if not (product := _product_of(line, products)):
        return line
    variant = _variant_of(line, product)
    known = {
        "product_id": product.id,
        "variant_id": variant.id if variant else line.variant_id,
        "options": line.options or (variant.options if variant else {}),
        "category": line.category or product.category,
        "final_sale": product.final_sale if line.final_sale is None else line.final_sale,
    }
    return line.model_copy(update=known)


def _product_of(line: Line, products: Sequence[Product]) -> Product | None:
    """Where several share a key, the next keys choose among them."""
    for key in keys_of(line):
        matches = [product for product in products if key in product.keys]
        if len(matches) == 1:
            return matches[0]
        products = matches or products
    return None


def _variant_of(line: Line, product: Product) -> Variant | None:
    if line.variant_id and line.product_id == product.id:
        return product.variant(line.variant_id)
    name, chosen = _full_name(line), _folded(line.options)
    is_bare = name == _words(product.name) and not chosen
    tests: list[Callable[[Variant], object]] = [
        lambda variant: variant.id == line.variant_id,
        lambda variant: line.sku and _key("sku", variant.sku) == _key("sku", line.sku),
        lambda variant: chosen and _folded(variant.options) == chosen,
        lambda variant: chosen and {*_folded(variant.options).values()} == {*chosen.values()},
        lambda variant: _words(product.name, *variant.options.values()) == name,
        lambda variant: len(product.variants) == 1 and (is_bare or not variant.options),
    ]
    fitting = (list(filter(test, product.variants)) for test in tests)
    return next((variants[0] for variants in fitting if len(variants) == 1), None)


def _full_name(line: Line) -> str:
    """One option may hold all, as in "M / White". Several are stored in no order."""
    return _words(line.name, *line.options.values() if len(line.options) == 1 else ())


def _folded(options: dict[str, str]) -> dict[str, str]:
    return {name.casefold(): value.casefold() for name, value in options.items()}


def _key(kind: str, text: str | None) -> str:
    return f"{kind} {text.casefold() if kind == 'sku' else text}"[:_LONGEST_KEY] if text else ""


def _words(*parts: str) -> str:
    text = unicodedata.normalize("NFKC", html.unescape(" ".join(parts)))
    return " ".join(re.findall(r"\w+", text.casefold()))
