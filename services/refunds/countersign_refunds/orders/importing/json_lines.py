"""Orders or products as JSON Lines, as an array, or as objects that span lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any, TypeVar

from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing.dates import read_moment
from countersign_refunds.orders.importing.products.record import ProductRecord
from countersign_refunds.orders.importing.reading import NO_CURRENCY, InvalidFile, Reading
from countersign_refunds.orders.importing.record import OrderRecord, explained
from countersign_refunds.orders.order import Order

MOMENTS = (
    "placed_at",
    "shipped_at",
    "delivered_at",
    "starts_at",
    "renews_at",
    "ends_at",
    "updated_at",
)

Item = TypeVar("Item", Order, Product)

_DECODER = json.JSONDecoder(parse_float=Decimal)
_BETWEEN = re.compile(r"[\s,\ufeff]*")


def read_orders(lines: Iterable[str], reading: Reading) -> Iterator[Order]:
    return _read(lines, reading, "order", _order)


def read_products(lines: Iterable[str], reading: Reading) -> Iterator[Product]:
    return _read(lines, reading, "product", _product)


def _read(
    lines: Iterable[str],
    reading: Reading,
    noun: str,
    build: Callable[[dict[str, Any], Reading], Item],
) -> Iterator[Item]:
    """The lines keep their endings."""
    seen: dict[str, int] = {}
    for number, fields in _values(iter(lines)):
        if not isinstance(fields, dict):
            raise InvalidFile(f"line {number}: each {noun} is a JSON object")
        fields["currency"] = fields.get("currency") or reading.currency or reading.shop_currency
        if not fields["currency"]:
            raise InvalidFile(f"line {number}: the {noun} {NO_CURRENCY}")
        try:
            item = build(fields, reading)
        except ValueError as error:
            raise InvalidFile(f"line {number}: {explained(error)}") from None
        if item.id in seen:
            raise InvalidFile(f"line {number}: the id {item.id} is also on line {seen[item.id]}")
        seen[item.id] = number
        yield item


def _order(fields: dict[str, Any], reading: Reading) -> Order:
    for name in MOMENTS:
        if isinstance(text := fields.get(name), str) and text:
            try:
                fields[name] = read_moment(text.strip(), name, reading)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
    return OrderRecord.model_validate(fields).to_order()


def _product(fields: dict[str, Any], _: Reading) -> Product:
    return ProductRecord.model_validate(fields).to_product()


def _values(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """Each value with the line that it starts on. Only JSON Lines is read without holding it."""
    for number, line in enumerate(lines, 1):
        if whole := line.strip():
            is_one_line = whole.startswith("{") and whole.endswith("}")
            yield from _values_in(line if is_one_line else "".join(chain([line], lines)), number)


def _values_in(text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    number, counted, in_array = first_line, 0, False
    place = _skip(text, 0)
    while place < len(text):
        number, counted = number + text.count("\n", counted, place), place
        if text[place] == ("]" if in_array else "["):
            in_array, place = not in_array, place + 1
        else:
            try:
                value, place = _DECODER.raw_decode(text, place)
            except json.JSONDecodeError as error:
                where = f"line {first_line + error.lineno - 1}, column {error.colno}"
                cause = f"not valid JSON ({error.msg} at {where})"
                raise InvalidFile(f"line {number}: {cause}") from None
            except (RecursionError, ValueError, ArithmeticError):
                cause = "not valid JSON (nested too deeply, or a number is too long)"
                raise InvalidFile(f"line {number}: {cause}") from None
            yield number, value
        place = _skip(text, place)
    if in_array:
        raise InvalidFile(f"line {number}: the array is never closed; is the file cut short?")


def _skip(text: str, place: int) -> int:
    gap = _BETWEEN.match(text, place)
    return gap.end() if gap else place
