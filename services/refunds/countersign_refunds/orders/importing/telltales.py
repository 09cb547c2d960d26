"""Columns that must not be passed over, since their titles show that they change a refund."""

import re
from collections.abc import Collection

from countersign_refunds.orders.importing.rows import Layout

_TITLES = {
    "refunded": r"refund(?!able)|returned|chargeback|credited|erstatt|rembours|reembols",
    "final_sale": r"final.?sale|returnable|refundable|no.?(returns|refunds)|^final$",
    "paid": r"paid|outstanding|balance|amount.?(due|owed|received)|deposit",
    "gift_card": r"gift.?(card|cert|voucher)|store.?credit",
    "currency": r"^curr|currency|^ccy$",
    "category": r"categor",
    "quantity": r"quantit|qty|^units?$|^count$|^pcs$|^pieces$",
    "discount": r"discount|coupon.?(amount|value)|rebate",
    "shipping": r"(shipping|delivery).?(fee|price|amount|total|charge|cost)|postage|freight",
    "tax": r"\b(tax(es)?|vat|gst)\b",
}
_ALSO_READ_AS = {
    "refunded": {"refunded_in_all"},
    "paid": {"payment_amount"},
    "discount": {"line_discount", "total"},
    "tax": {"order_tax", "total"},
    "quantity": {"total"},
    "shipping": {"total"},
}
_HOLDS_NO_FIGURE = re.compile(
    r"^(metadata|notes?)\b"
    r"|(?<!currency )\b(code|policy|reason|notes?|message|class|id|number|url|rate)$"
    r"|^paid (at|on|date|by|with|via)$|^date paid$"
)


def field_hinted_by(title: str, layout: Layout, read: Collection[str]) -> str | None:
    """The field that an unread column seems to hold, unless another column gives it."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", title).strip().casefold()
    if _HOLDS_NO_FIGURE.search(words):
        return None
    # An export's total vouches for the rest.
    for field in _TITLES if layout.is_handmade else ("refunded",):
        given = {field, *_ALSO_READ_AS.get(field, ())}.intersection(read)
        if field in layout.columns and not given and re.search(_TITLES[field], words):
            return field
    return None
