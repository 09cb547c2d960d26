"""Tells what kind of file it is, and reads its orders or products."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing import csv_orders, json_lines
from countersign_refunds.orders.importing.products import csv_products
from countersign_refunds.orders.importing.reading import InvalidFile, Reading
from countersign_refunds.orders.order import Order
from countersign_runtime.text.files import read_lines

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r"\s*(\{|\[\s*([{\]]|$))")


def read_file(file: BinaryIO, reading: Reading) -> Iterator[Order]:
    """Raises ValueError if the file is refused, which may be after its last order."""
    lines, is_json = _opened(file)
    return (json_lines.read_orders if is_json else csv_orders.read_orders)(lines, reading)


def read_product_file(file: BinaryIO, reading: Reading) -> Iterator[Product]:
    """Raises as `read_file` does."""
    lines, is_json = _opened(file)
    return (json_lines.read_products if is_json else csv_products.read_products)(lines, reading)


def _opened(file: BinaryIO) -> tuple[Iterator[str], bool]:
    """Its lines, and whether they are JSON."""
    if file.read(4) in _WORKBOOKS:
        raise InvalidFile("it is a workbook or an archive; save or unpack it as CSV")
    lines, start = read_lines(file), []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    else:
        raise InvalidFile("the file is empty")
    return chain(start, lines), bool(_JSON.match(start[-1]))
