"""Orders as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal

from pydantic import ValidationError

from countersign_refunds.importing.record import OrderRecord
from countersign_refunds.rules.order import Order
from countersign_runtime.failures import describe


class InvalidOrders(ValueError):
    pass


def read_orders(lines: Iterable[str]) -> Iterator[Order]:
    seen: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            order = OrderRecord.model_validate(json.loads(line, parse_float=Decimal)).to_order()
        except ValidationError as error:
            raise InvalidOrders(f"line {number}: {describe(error)}") from None
        except (json.JSONDecodeError, RecursionError) as error:
            raise InvalidOrders(f"line {number}: not valid JSON ({error})") from None
        except ValueError as error:
            raise InvalidOrders(f"line {number}: {error}") from None
        if (first := seen.setdefault(order.id, number)) != number:
            raise InvalidOrders(f"line {number}: the id {order.id} is also on line {first}")
        yield order
