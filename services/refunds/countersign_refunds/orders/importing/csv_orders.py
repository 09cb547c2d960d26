"""A CSV's orders. In a shop's export, one that is wrong does not hold up the rest."""

from collections.abc import Iterator

from pydantic import ValidationError

from countersign_refunds.orders.importing.addresses import address_in
from countersign_refunds.orders.importing.layouts import LAYOUTS
from countersign_refunds.orders.importing.reading import Ambiguous, InvalidFile, Reading
from countersign_refunds.orders.importing.record import OrderRecord, in_major_units
from countersign_refunds.orders.importing.rows import Rows, Table
from countersign_refunds.orders.importing.table import read_table
from countersign_refunds.orders.order import Order

# Fewer could be a short export's bad luck, even if they are most of it.
_MISFITS_THAT_SHOW_A_PATTERN = 10


def read_orders(lines: Iterator[str], reading: Reading) -> Iterator[Order]:
    table, orders = read_table(lines, LAYOUTS, reading)
    if not table.layout.is_handmade and "refunded" not in table.places:
        title = table.layout.columns["refunded"][0]
        reading.note(f"Without the column {title!r}, the shop's own refunds are not known.")
    misfits, fitting, imported = [], 0, 0
    for order_id in list(orders):
        rows = orders.pop(order_id)
        try:
            order = _order(table, rows)
        except InvalidFile as error:
            if table.layout.is_handmade or isinstance(error, Ambiguous):
                raise
            misfits.append(str(error))
            reading.troubles.append(f"Order {order_id} was LEFT OUT: {error}")
            continue
        if not order:
            continue
        if order.discrepancy:
            reading.troubles.append(f"Order {order_id} needs a person: {order.discrepancy}")
        if rows.fits:
            fitting += 1
        else:
            misfits.append(f"row {rows.rows[0].number}, order {order_id}: {order.discrepancy}")
        imported += 1
        yield order
    if len(misfits) > fitting:
        _refuse_if_misread(table, misfits, imported)


def _refuse_if_misread(table: Table, misfits: list[str], imported: int) -> None:
    """Most orders are wrong. The fault is the file's if it lacks a column, or if they are many."""
    layout = table.layout
    absent = [
        repr(layout.columns[field][0])
        for field in ("shipping", "tax", "discount")
        if field in layout.columns and field not in table.places
    ]
    if absent or not imported or len(misfits) >= _MISFITS_THAT_SHOW_A_PATTERN:
        lacks = f", and the file lacks the column {', '.join(absent)}" if absent else ""
        raise InvalidFile(f"most orders cannot be read or do not add up{lacks}; {misfits[0]}")


def _order(table: Table, rows: Rows) -> Order | None:
    currency = rows.currency()
    fields = table.layout.read(rows, currency)
    if fields is None:
        return None
    email = rows.text("customer_email") or rows.text("other_email")
    if not email and not table.layout.is_handmade:
        rows.note("Orders with no email address were LEFT OUT, as no customer can ask about them.")
        return None
    fields |= {"id": rows.id, "customer_email": email, "currency": currency}
    fields["shipping_address"] = address_in(rows)
    fields["discrepancy"] = " ".join(rows.doubts)
    try:
        return OrderRecord.model_validate(in_major_units(fields, currency)).to_order()
    except ValidationError as error:
        mistake = error.errors()[0]
        path = ".".join(map(str, mistake["loc"]))
        cause = "is empty" if mistake["type"] == "missing" else mistake["msg"]
        raise _located(rows, path, cause.removeprefix("Value error, ")) from None
    except ValueError as error:
        path, _, cause = str(error).partition(": ")
        raise _located(rows, path, cause) from None


def _located(rows: Rows, path: str, cause: str) -> InvalidFile:
    """Turns a record's field, such as lines.1.name, into a row and a column."""
    match path.split("."):
        case ["lines", place, field] if rows.rows[0].table.layout.is_handmade:
            column = "line_discount" if field == "discount" else field
            return rows.rows[int(place)].error(column, cause)
        case [field] if field in rows.rows[0].table.places:
            return rows.error(field, cause)
    return InvalidFile(f"row {rows.rows[0].number}: {path}: {cause}".removesuffix(": "))
