import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from countersign_cli import demo
from countersign_cli.demo.catalog import PRODUCTS
from countersign_cli.demo.orders import demo_orders
from countersign_contracts.base import now
from countersign_refunds.api.demo import copied, numbered_copy
from countersign_refunds.orders.order import Order
from tests.support import shop
from tests.support.full_shop import (
    OFFICE,
    import_products,
    lines,
    opened,
    request,
    start_full_shop,
)

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
LAMP = "ceramic table lamp#1"


async def test_the_demo_has_an_order_for_every_kind_and_claim(harness):
    orders = demo_orders(now())
    policy = Path(demo.__file__).with_name("policy.toml").read_text()
    refunds = await start_full_shop(harness, *orders, policy=policy)
    await import_products(refunds, *PRODUCTS)
    owners = {order["id"]: order["customer_email"] for order in orders}
    smoked = lines("oak side table#1", new_variant_id="side-table-smoked")
    navy = lines("wool throw#1", new_variant_id="throw-navy")

    for asked, amount in [
        (request("refund", "damaged", "BH-2223", lines=lines(LAMP)), 6400),
        (request("refund", "not_received", "BH-2172"), 4400),
        (request("refund", "wrong_item", "BH-2218", lines=lines("seconds vase#1")), 1800),
        (request(order_id="BH-2197"), 9500 + 7200),
        (request(order_id="BH-2204", method="store_credit"), 16000),
        (request("exchange", order_id="BH-2145", lines=navy), 0),
        (request("item_change", order_id="BH-2231", lines=smoked), 0),
        (request("address_change", order_id="BH-2231", address=OFFICE), 0),
        (request("reschedule", order_id="BK-1042", starts_at=now() + 9 * DAY), 0),
        (request("subscription_cancel", order_id="CP-3007"), 0),
    ]:
        waiting = await opened(harness, asked, email=owners[asked.order_id])
        assert waiting.amount_minor == amount, asked


@pytest.mark.parametrize(("order_id", "days"), [("BK-1043", 1), ("BK-1044", 0)])
def test_at_any_hour_a_booking_and_its_copies_keep_their_tier_and_working_hours(order_id, days):
    for seeded in (datetime(2027, 2, 12, hour, 59, tzinfo=UTC) for hour in range(24)):
        [given] = [order for order in demo_orders(seeded) if order["id"] == order_id]
        order = Order(**given | {"lines": []})
        for visited in (seeded + age * HOUR for age in range(72)):
            starts_at = copied(order, numbered_copy(shop.ADA, [order], 1), visited).starts_at

            assert days * DAY + HOUR < starts_at - visited < (days + 1) * DAY
            assert 8 <= starts_at.astimezone(ZoneInfo("America/New_York")).hour < 18


def test_the_help_center_names_the_price_of_each_service_and_shipping_charge():
    articles = Path(demo.__file__).with_name("articles")
    said = " ".join(path.read_text() for path in articles.iterdir()).replace("\n", " ")
    fixed = re.findall(r"(?:costs|itself) \$(\d+)", said)

    for order in demo_orders(now()):
        if "shipping_address" in order:
            assert order.get("shipping", "6.00").removesuffix(".00") in fixed, order["id"]
            continue
        [line] = order["lines"]
        price = line["unit_price"].removesuffix(".00")
        by_size = re.search(rf"{line['name']} (?:costs )?from \$(\d+)", said, re.IGNORECASE)
        assert int(price) >= int(by_size[1]) if by_size else price in fixed, order["id"]
