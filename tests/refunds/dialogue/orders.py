"""One customer's orders, and the products that they are of."""

from tests.support.full_shop import HOME, OFFICE
from tests.support.shop import booking, delivered, line, order

KITCHEN = delivered(
    "K-1",
    line("Stoneware mug", "10", quantity=4),
    line("Teapot", "30"),
    line("Electric kettle", "50"),
    line("Tea kettle", "25"),
)
CLOTHES = delivered(
    "C-2",
    line("T-Shirt - Blue / M", "20"),
    line("T-Shirt - Red / M", "22"),
    line("Rain jacket", "70"),
    line("Money belt", "15"),
)
LAMP = delivered("L-3", line("Desk lamp", "35"), placed_at="2026-01-01T00:00Z")
CANDLES = delivered("N-4", line("Candle", "4", quantity=3), placed_at="2026-02-01T00:00Z")
UNSHIPPED = order("P-5", "pending", line("Stool", "45"), line("Cushion", "15"), shipping="5")
OVEN, WINDOWS = booking("BK-7", "120"), booking("BK-8", "70", name="Window washing")
EVERYDAY = (KITCHEN, CLOTHES, LAMP, CANDLES, UNSHIPPED, OVEN, WINDOWS)


def product(name, options, *variants):
    """Each variant is its values and then its price. A price in brackets is out of stock."""
    id = name.split()[-1].lower()
    rows = [
        {
            "id": "-".join([id, *values]),
            "options": dict(zip(options, values, strict=True)),
            "price": price.strip("()"),
            "available": "(" not in price,
        }
        for *values, price in (variant.split("/") for variant in variants)
    ]
    return {"id": id, "name": name, "currency": "USD", "variants": rows}


PRODUCTS = (
    product(
        "Wool jumper",
        ("size", "colour"),
        *("S/green/(60)", "M/green/60", "L/green/60", "XL/green/64"),
        *("M/grey/55", "L/grey/55", "M/red/60", "XL/blue/70"),
    ),
    product(
        "Dome tent",
        ("sleeps", "weight", "insulated"),
        *("2 people/3 kg/no/150", "2 people/3 kg/yes/190", "4 people/5 kg/no/220"),
    ),
    product("Floor fan", ("finish",), "chrome/40", "matt black/45", "white/30"),
)


def bought(variant_id, **fields):
    for each in PRODUCTS:
        for variant in each["variants"]:
            if variant["id"] == variant_id:
                ids = {"product_id": each["id"], "variant_id": variant_id}
                return line(each["name"], variant["price"], **ids, **fields)
    raise LookupError(variant_id)


WINTER = delivered(
    "W-31", bought("jumper-M-green"), line("Scarf", "20"), shipping="8", shipping_address=HOME
)
FANS = delivered("F-32", bought("fan-chrome"), bought("fan-white"), shipping_address=HOME)
CAMPING = order(
    "T-33", "pending", bought("tent-2 people-3 kg-no"), line("Torch", "12"), shipping_address=HOME
)
DESK = order("D-34", "pending", line("Monitor stand", "35"), shipping_address=OFFICE)
LESSON = order("BK-35", "scheduled", line("Guitar lesson", "40"), starts_at="2031-03-14T14:00Z")
CLUB = order("M-36", "active", line("Coffee club", "18"), renews_at="2031-04-01T12:00Z")
EVERY_KIND = (WINTER, FANS, CAMPING, DESK, LESSON, CLUB)
