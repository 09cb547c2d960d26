"""How WooCommerce's figures are read and written, with no shop to talk to."""

from decimal import Decimal
from random import Random
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from countersign_refunds.books.request import Grant
from countersign_refunds.orders.amounts import paid_by_line
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.live.jobs import Job
from countersign_refunds.shops.woocommerce.objects import WooOrder
from countersign_refunds.shops.woocommerce.orders import to_order
from countersign_refunds.shops.woocommerce.refunding import refund_body
from tests.support.shop import VERIFY_KEY
from tests.support.woocommerce_stand_in import gmt, item, order


def read(*items, **fields):
    return to_order(WooOrder.model_validate(order(7, *items, **fields)))


@pytest.mark.parametrize(
    ("fields", "status", "paid_minor", "for_a_person"),
    [
        ({"status": "processing"}, "pending", 10000, False),
        ({"status": "processing", "payment_method": "cod"}, "pending", 0, False),
        ({"status": "completed", "payment_method": "cod"}, "shipped", 10000, False),
        ({"status": "on-hold", "date_paid_gmt": None}, "pending", 0, False),
        ({"status": "on-hold", "date_completed_gmt": gmt()}, "shipped", 10000, True),
        ({"status": "cancelled", "date_paid_gmt": None}, "cancelled", 0, False),
        ({"status": "refunded", "date_completed_gmt": gmt()}, "shipped", 10000, False),
        ({"status": "packing"}, "pending", 10000, True),
        ({"total": "75.00"}, "shipped", 7500, True),
    ],
)
def test_a_status_says_what_has_shipped_and_been_paid(fields, status, paid_minor, for_a_person):
    found = read(**fields)

    assert (found.status, found.paid_minor) == (status, paid_minor)
    assert bool(found.discrepancy) is for_a_person


def test_coupons_fees_and_tips_come_to_the_shops_total():
    mugs = item(1, "Mug &amp; lid", "8.00", 3, tax="1.60", subtotal="10.00", subtotal_tax="2.00")
    fees = [item(2, "Tip", "2.00"), item(3, "Wrapping", "1.50"), item(4, "Loyalty", "-0.50")]

    net, gross = (read(mugs, fee_lines=fees, prices_include_tax=each) for each in (False, True))

    assert (net.tip_minor, net.shipping_minor, net.discount_minor) == (200, 150, 50)
    assert net.total_minor == gross.total_minor == 1260
    assert (gross.lines[0].name, gross.lines[0].unit_price_minor) == ("Mug & lid", 400)


def test_a_refunds_lines_and_taxes_come_to_exactly_its_amount():
    random = Random(1)

    def some(most):
        return str(Decimal(random.randrange(1, most)).scaleb(-2))

    for _ in range(200):
        goods = [item(id, "Mug", some(9000), random.randint(1, 7), some(900)) for id in (1, 2)]
        shipping = [item(3, "Post", some(900), tax=some(90))]
        woo = WooOrder.model_validate(order(7, *goods, shipping_lines=shipping))
        ours = to_order(woo)
        units = {id: line.quantity for id, line in ours.lines_by_id.items()}
        grant = Grant(units=units, values=paid_by_line(ours), shipping_minor=ours.shipping_minor)
        amount = random.choice([ours.total_minor, random.randint(1, ours.total_minor)])
        job = Job(SimpleNamespace(grant=grant, approval_id="1"), amount, units, restock=False)

        body = refund_body(job, woo)

        parts = [part for line in body["line_items"] for part in (line, *line["refund_tax"])]
        assert sum(Decimal(part["refund_total"]) for part in parts) == Decimal(body["amount"])
        assert Decimal(body["amount"]) * 100 == amount <= woo.total * 100


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"woocommerce_secret": None}, "are all needed"),
        ({"woocommerce_url": "http://shop.example.com"}, "must be https"),
        ({"demo": True}, "needs `up --empty`"),
        (
            {"shopify_shop": "a", "shopify_client_id": "b", "shopify_client_secret": "c"},
            "only one shop",
        ),
    ],
)
def test_settings_that_are_unsafe_or_incomplete_are_refused(wrong, words):
    needed = {"nats_password": "x", "database_url": "x", "verify_keys": VERIFY_KEY}
    shop = {"woocommerce_url": "https://shop.example.com", "woocommerce_key": "ck_1"}

    with pytest.raises(ValidationError, match=words):
        RefundsSettings(**needed | shop | {"woocommerce_secret": "cs_1"} | wrong)
