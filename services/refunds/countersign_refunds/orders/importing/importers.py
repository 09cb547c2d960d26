"""One file's import as a person sees it, from the command line or the console."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO, Generic, TypeVar

from countersign_contracts.money import format_money
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing.files import read_file, read_product_file
from countersign_refunds.orders.importing.reading import InvalidFile, Reading
from countersign_refunds.orders.importing.record import json_line
from countersign_refunds.orders.order import Order

SAMPLE_ROWS = 10

Item = TypeVar("Item", Order, Product)
Row = dict[str, object]


@dataclass(frozen=True)
class Batch:
    """A whole file, read."""

    count: int
    lines: bytes
    sample: list[Row]
    reading: Reading


@dataclass(frozen=True)
class Importer(Generic[Item]):
    noun: str
    reader: Callable[[BinaryIO, Reading], Iterator[Item]]
    line_of: Callable[[Item], str]
    """As refunds takes it."""
    rows_of: Callable[[Item], Iterator[Row]]
    """As a dry run shows it."""

    def read(self, file: BinaryIO, name: str, reading: Reading) -> Iterator[Item]:
        """Raises `InvalidFile`, which may be after the last item."""
        empty = True
        gc.disable()  # it would scan the rows again and again, and they hold no cycles
        try:
            for item in self.reader(file, reading):
                empty = False
                yield item
        except ValueError as error:
            raise InvalidFile(f"No {self.noun} was imported: {name}: {error}") from None
        finally:
            gc.enable()
        if empty:
            reasons: list[str] = [*reading.assumptions, *reading.troubles][:SAMPLE_ROWS]
            raise InvalidFile(" ".join([f"{name} holds no {self.noun} to import.", *reasons]))

    def batch(self, items: Iterable[Item], reading: Reading) -> Batch:
        count, lines, sample = 0, BytesIO(), list[Row]()
        for item in items:
            count += 1
            lines.write(f"{self.line_of(item)}\n".encode())
            if len(sample) < SAMPLE_ROWS:
                sample += self.rows_of(item)
        return Batch(count, lines.getvalue(), sample[:SAMPLE_ROWS], reading)

    def read_whole(self, content: bytes, name: str, reading: Reading) -> Batch:
        return self.batch(self.read(BytesIO(content), name, reading), reading)

    def outcome(self, counts: Mapping[str, int], replaced: bool = False) -> str:
        plural = f"{self.noun}s"
        removed = f", {counts['dropped']:,} removed" if replaced else ""
        done = f"Imported {counts[plural]:,} {plural}; {counts['changed']:,} new or changed"
        if theirs := counts.get("left_to_shop"):
            return f"{done}. Left out {theirs:,} that the connected shop keeps up to date."
        return f"{done}{removed}."


def _as_stored(order: Order) -> str:
    return order.model_dump_json(exclude_defaults=True)


def _order_rows(order: Order) -> Iterator[Row]:
    listed = sum(refund.amount_minor for refund in order.refunds)
    refunded = max(order.refunded_minor, order.refunded_in_all_minor, listed)
    amounts = {"total": order.total_minor, "paid": order.paid_minor, "refunded": refunded}
    yield {
        "id": order.id,
        "email": order.customer_email,
        "status": order.status,
        "placed": order.placed_at,
        "shipped": order.shipped_at,
        "delivered": order.delivered_at,
        "lines": len(order.lines),
    } | {name: format_money(minor, order.currency) for name, minor in amounts.items()}


def _product_rows(product: Product) -> Iterator[Row]:
    for variant in product.variants:
        yield {
            "product": product.id,
            "name": product.name,
            "variant": variant.id,
            "options": list(variant.options.values()) or None,
            "price": format_money(variant.price_minor, product.currency),
            "available": variant.available,
            "final_sale": product.final_sale,
            "category": product.category,
        }


ORDERS = Importer("order", read_file, _as_stored, _order_rows)
PRODUCTS = Importer("product", read_product_file, json_line, _product_rows)
