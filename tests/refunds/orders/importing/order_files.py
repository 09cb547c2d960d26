"""Sample order and product files, and how the tests read them."""

from io import BytesIO
from itertools import chain, repeat
from pathlib import Path
from zoneinfo import ZoneInfo

from countersign_refunds.orders.importing.files import read_file, read_product_file
from countersign_refunds.orders.importing.reading import Reading

SAMPLES = Path(__file__).parent / "imports"
PLAIN, SHOPIFY, SQUARESPACE, ADVANCED, WEBTOFFEE = (
    (SAMPLES / f"{name}.csv").read_text(encoding="utf-8")
    for name in ("plain", "shopify", "squarespace", "advanced_order_export", "webtoffee")
)
SHOPIFY_PRODUCTS, WOOCOMMERCE_PRODUCTS = (
    (SAMPLES / f"{name}_products.csv").read_text(encoding="utf-8")
    for name in ("shopify", "woocommerce")
)
ZONE = ZoneInfo("America/Los_Angeles")


def read(text, encoding="utf-8", **options):
    reading = Reading(**{"zone": ZONE, "shop_currency": "USD"} | options)
    return {order.id: order for order in read_file(BytesIO(text.encode(encoding)), reading)}


def read_products(text, encoding="utf-8", **options):
    reading = Reading(**{"zone": ZONE, "shop_currency": "EUR"} | options)
    return {each.id: each for each in read_product_file(BytesIO(text.encode(encoding)), reading)}


def notes(text, reader=read_file):
    reading = Reading(ZONE, shop_currency="USD")
    list(reader(BytesIO(text.encode()), reading))
    return " ".join([*reading.notes, *reading.troubles])


def with_columns(sample, titles, *cells):
    """`cells` are those of the first rows. The others stay empty."""
    added = chain([titles], cells, repeat("," * titles.count(",")))
    return "".join(f"{row},{more}\n" for row, more in zip(sample.splitlines(), added, strict=False))
