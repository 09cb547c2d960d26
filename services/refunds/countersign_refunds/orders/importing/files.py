"""Tells what kind of file it is, and reads its orders."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from countersign_refunds.orders.importing import csv_orders, json_lines
from countersign_refunds.orders.importing.reading import InvalidOrders, Reading
from countersign_refunds.orders.order import Order
from countersign_runtime.text.files import read_lines

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r"\s*(\{|\[\s*([{\]]|$))")


def read_file(file: BinaryIO, reading: Reading) -> Iterator[Order]:
    """Raises ValueError if the file is refused, which may be after its last order."""
    if file.read(4) in _WORKBOOKS:
        raise InvalidOrders("it is a workbook or an archive; save or unpack it as CSV")
    lines, start = read_lines(file), []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    else:
        raise InvalidOrders("the file is empty")
    if _JSON.match(start[-1]):
        return json_lines.read_orders(chain(start, lines), reading)
    return csv_orders.read_orders(chain(start, lines), reading)
