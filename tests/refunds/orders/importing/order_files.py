"""Sample order files, and how the tests read them."""

from io import BytesIO
from pathlib import Path
from zoneinfo import ZoneInfo

from countersign_refunds.orders.importing.files import read_file
from countersign_refunds.orders.importing.reading import Reading

SAMPLES = Path(__file__).parent / "imports"
PLAIN, SHOPIFY, SQUARESPACE, ADVANCED, WEBTOFFEE = (
    (SAMPLES / f"{name}.csv").read_text(encoding="utf-8")
    for name in ("plain", "shopify", "squarespace", "advanced_order_export", "webtoffee")
)
ZONE = ZoneInfo("America/Los_Angeles")


def read(text, encoding="utf-8", **options):
    reading = Reading(**{"zone": ZONE, "shop_currency": "USD"} | options)
    return {order.id: order for order in read_file(BytesIO(text.encode(encoding)), reading)}


def notes(text):
    reading = Reading(ZONE, shop_currency="USD")
    list(read_file(BytesIO(text.encode()), reading))
    return " ".join([*reading.notes, *reading.troubles])
