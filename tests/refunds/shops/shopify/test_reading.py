"""Shopify's orders and products as ours, read through its published schema."""

import random
from datetime import timedelta
from decimal import Decimal

import pytest

from countersign_contracts.base import now
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.amounts import paid_by_line
from countersign_refunds.shops.live.shop import Gone, Unreadable
from countersign_refunds.shops.shopify import changes
from tests.support.shopify.books import cents, item, number

LAST_WEEK = now().replace(microsecond=0) - timedelta(days=7)
YESTERDAY = LAST_WEEK + timedelta(days=6)


def lamp(quantity=1, **fields):
    return item("Lamp", quantity, price="40.00", **fields)


def rug(**fields):
    return item("Rug", price="60.00", **fields)


async def read(shop, made):
    return (await shop.order(number(made))).order


async def walk(pages, cursor=None):
    found = []
    while True:
        page = await pages(cursor)
        found, cursor = [*found, *page.items], page.cursor
        if not page.more:
            return found, cursor


async def test_an_order_comes_in_the_currency_that_its_customer_paid_in(admin, shop):
    coat = admin.add_product("Coat", {"M": "80.00"})
    [medium] = coat["variants"]
    made = admin.add_order(
        item(medium, 2, price="9000.0", discount="1800.0", tax="1620.0", sku="C-M"),
        item("Gift card", price="5000.0", isGiftCard=True, requiresShipping=False),
        item("Tip", price="300.0", requiresShipping=False),
        email="Ada@Example.com",
        presentmentCurrencyCode="JPY",
        shipping="700.0",
        shipping_tax="70.0",
        originalTotalDutiesSet=Decimal(130),
        paid={"gift_card": "4020.0", "shopify_payments": "20000.0"},
    )

    order = await read(shop, made)

    assert (order.id, order.customer_email, order.currency) == ("#1001", "ada@example.com", "JPY")
    assert list(paid_by_line(order).values()) == [17820, 5000]
    assert (order.shipping_minor, order.tip_minor, order.total_minor) == (900, 300, 24020)
    assert [(p.method, p.amount_minor) for p in order.payments] == [
        ("gift_card", 4020),
        ("shopify_payments", 20000),
    ]
    first, second = order.lines
    assert (first.product_id, first.variant_id) == (number(coat), number(medium))
    assert (first.options, first.sku, second.category) == ({"Size": "M"}, "C-M", "gift_card")
    assert str(order.shipping_address) == "1 Elm St, Apt 2, Albany, NY 12207, US"
    assert order.discrepancy is None


async def test_whatever_was_edited_or_refunded_what_is_left_is_what_shopify_still_holds(
    admin, shop
):
    chance = random.Random(7)
    for _ in range(25):
        items = []
        for place in range(chance.randint(1, 4)):
            quantity, price = chance.randint(1, 4), cents(chance.randint(500, 9000) / 100)
            discount, tax = (cents(price * chance.randint(0, 30) / 100) * quantity for _ in "dt")
            items.append(item(f"Thing {place}", quantity, price=price, discount=discount, tax=tax))
        included = chance.random() < 0.5
        made = admin.add_order(
            *items, rug(), shipping="5", shipping_tax="1", taxesIncluded=included
        )
        for each in items:
            taken = [(each, chance.randint(1, each["quantity"]))]
            if (fate := chance.choice(["kept", "refunded", "removed"])) == "refunded":
                made.refund(made.worth(*taken[0]), taken)
            elif fate == "removed":
                made.edit(remove=taken).refund(made.worth(*taken[0]))

        purchase = Purchase(order=await read(shop, made))

        held = made.moved("SALE") - made.moved("REFUND")
        assert (purchase.balance_minor, purchase.order.discrepancy) == (held * 100, None)
        assert (purchase.unexplained_minor, purchase.order.unpaid_minor) == (0, 0)
        left = {number(each): each["currentQuantity"] for each in made["lineItems"]}
        assert purchase.remaining == {id: units for id, units in left.items() if units}


async def test_a_refund_counts_while_it_is_on_its_way_and_not_once_it_has_failed(admin, shop):
    made = admin.add_order(lamps := lamp(2), rug())
    refund = made.refund("40.00", [(lamps, 1)], status="PENDING")

    [listed] = (order := await read(shop, made)).refunds
    assert (listed.id, listed.amount_minor, order.discrepancy) == (number(refund), 4000, None)
    assert [(line.line_id, line.quantity) for line in listed.lines] == [(number(lamps), 1)]

    refund["transactions"][0]["status"] = "FAILURE"
    order = await read(shop, made)
    assert (order.refunds[0].amount_minor, "$40.00 has failed" in order.discrepancy) == (0, True)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"totalPriceSet": Decimal(45)}, "total as $45.00, but its parts come to $40.00"),
        ({"totalReceivedSet": Decimal(30)}, "received $30.00, but its payments come to $40.00"),
        ({"totalRefundedSet": Decimal(5)}, "refunded $5.00, but its refunds come to $0.00"),
        ({"disputes": [{"status": "NEEDS_RESPONSE"}]}, "disputed"),
        ({"returnStatus": "RETURN_REQUESTED"}, "open return"),
    ],
)
async def test_what_does_not_add_up_is_said(admin, shop, fields, words):
    made = admin.add_order(lamp(), paid={"shopify_payments": "40.00"}, **fields)

    assert words in (await read(shop, made)).discrepancy


async def test_fulfilled_is_not_delivered(admin, shop):
    async def progress():
        order = await read(shop, made)
        return order.status, order.untracked, order.delivered_at

    made = admin.add_order(first := lamp(), second := rug())
    made.ship(first, at=LAST_WEEK)["fulfillments"][0]["status"] = "CANCELLED"
    first["unfulfilledQuantity"] = 1
    assert await progress() == ("pending", False, None)

    made.deliver(first, at=LAST_WEEK, tracking="1Z1")
    assert await progress() == ("shipped", False, None)

    parcel = made.ship(second, tracking="1Z2")["fulfillments"][-1]
    assert await progress() == ("shipped", True, None)

    parcel["displayStatus"] = "IN_TRANSIT"
    assert await progress() == ("shipped", False, None)

    parcel |= {"displayStatus": "DELIVERED", "deliveredAt": YESTERDAY}
    assert await progress() == ("delivered", False, YESTERDAY)
    assert (await read(shop, made)).tracking_number == "1Z1, 1Z2"


async def test_a_gift_card_that_was_mailed_does_not_ship_the_rest(admin, shop):
    card = item("Gift card", price="25.00", isGiftCard=True, requiresShipping=False)

    assert (await read(shop, admin.add_order(card, lamp()).ship(card))).status == "pending"
    assert (await read(shop, admin.add_order(dict(card)).ship(card))).status == "delivered"


async def test_long_lists_are_read_whole_within_a_querys_points(admin, shop):
    made = admin.add_order(*(things := [item(f"Bead {n}", price="1.00") for n in range(140)]))
    shares = [(made["transactions"][0], "4.00")] * 5
    made.refund(lines=[(each, 1) for each in things[:20]], shares=shares)
    admin.add_product("Thread", {str(size): "2.00" for size in range(300)})

    [found], _ = await walk(shop.changed_orders)
    [thread], _ = await walk(shop.changed_products)

    [refund] = found.order.refunds
    assert (len(found.order.lines), len(refund.lines), refund.amount_minor) == (140, 20, 2000)
    assert (found.order.discrepancy, len(thread.variants)) == (None, 300)


async def test_one_order_that_cannot_be_read_keeps_no_other_out(admin, shop):
    admin.add_order(lamp(), email=None)
    admin.add_order(item("Lamp", price="40.50"), presentmentCurrencyCode="JPY")
    admin.add_order(lamp())

    (nobodys, odd, sound), _ = await walk(shop.changed_orders)

    assert (nobodys.reason, sound.order.id) == ("#1001: it has no email address", "#1003")
    assert odd.reason == "#1002: 40.50 has more than JPY's 0 decimals"


async def test_a_walk_misses_nothing_that_changes_under_it_and_resumes(admin, shop, monkeypatch):
    monkeypatch.setattr(changes, "_LONGEST_SEARCH", 5)
    made = [
        admin.add_order(lamp(), updatedAt=LAST_WEEK + timedelta(seconds=max(0, n - 12)))
        for n in range(30)
    ]
    first = await shop.changed_orders(None)
    assert len(first.items) + first.remaining == 30
    made[0].ship()

    rest, cursor = await walk(shop.changed_orders, first.cursor)
    made[3].ship()
    later, _ = await walk(shop.changed_orders, cursor)

    assert {each.order.id for each in (*first.items, *rest)} == {each["name"] for each in made}
    assert (rest[-1].order.id, rest[-1].order.status) == ("#1001", "shipped")
    assert [each.order.id for each in later] == ["#1001", "#1004"]


async def test_an_order_that_may_only_be_hidden_is_not_taken_for_deleted(admin, shop):
    old = admin.add_order(lamp(), processedAt=now() - timedelta(days=61))
    admin.delete(deleted := admin.add_order(lamp()))
    assert await shop.order(number(deleted)) == Gone(number(deleted))

    admin.scopes.remove("read_all_orders")

    hidden = await shop.order(number(old))
    assert isinstance(hidden, Unreadable) and "60 days" in hidden.reason
    assert (await walk(shop.changed_orders))[0] == []


async def test_products_come_with_their_stock_and_marks(admin, shop):
    coat = admin.add_product("Coat", {"M": "80.00", "L": "85.00"}, productType="Outerwear")
    coat["variants"][1]["availableForSale"] = False
    others = [
        admin.add_product("Hat", "9.00", tags=["final-sale"], status="ARCHIVED"),
        admin.add_product("Scarf", "9.00", metafield={"value": "true"}),
        *(admin.add_product(f"Card {n}", "9.00", isGiftCard=True) for n in range(10)),
    ]

    coats, hat, scarf, *cards, gone = await shop.products([*map(number, [coat, *others]), "1"])

    stock = [(v.options, v.price_minor, v.available) for v in coats.variants]
    assert stock == [({"Size": "M"}, 8000, True), ({"Size": "L"}, 8500, False)]
    assert (coats.category, coats.final_sale, scarf.final_sale) == ("Outerwear", False, True)
    assert (hat.final_sale, hat.variants[0].available, hat.variants[0].options) == (True, False, {})
    assert ([card.category for card in cards], gone) == (["gift_card"] * 10, Gone("1"))
