from zoneinfo import ZoneInfo

import pytest

from countersign_refunds.orders.amounts import paid_by_line
from countersign_refunds.orders.importing.layouts.goods import marks
from countersign_refunds.orders.order import Payment
from tests.refunds.orders.importing.order_files import (
    ADVANCED,
    SHOPIFY,
    SQUARESPACE,
    WEBTOFFEE,
    notes,
    read,
)

COLUMNS = {
    "Name": "#1", "Email": "a@example.com", "Financial Status": "paid",
    "Fulfillment Status": "fulfilled", "Fulfilled at": "2027-02-17", "Subtotal": "",
    "Taxes": "0", "Tax 1 Name": "", "Total": "", "Discount Amount": "0", "Refunded Amount": "0",
    "Shipping": "0", "Outstanding Balance": "0", "Payment Method": "Stripe",
}  # fmt: skip
LINE = "quantity,name,price,requires shipping,fulfillment status"
LAMP, BULB = "1,Lamp,50,true,fulfilled", "2,Bulb,5,true,pending"


def shopify(*lines, **columns):
    order = COLUMNS | {title.replace("_", " "): cell for title, cell in columns.items()}
    header = ",".join([*order, *(f"Lineitem {title}" for title in LINE.split(","))])
    return "".join([f"{header}\n", *(f"{','.join(order.values())},{line}\n" for line in lines)])


def one(*lines, **columns):
    return read(shopify(*lines, **columns))["#1"]


def refunded_units(order):
    names = {id: line.name for id, line in order.lines_by_id.items()}
    return [
        (refund.amount_minor, {names[line.line_id]: line.quantity for line in refund.lines})
        for refund in order.refunds
    ]


def test_shopifys_discounts_and_tax_land_on_the_right_lines():
    order = read(SHOPIFY)["#2001"]

    assert paid_by_line(order) == {"apron#1": 3150 + 281, "whisk#1": 1350 + 120, "cookbook#1": 900}
    assert (order.refunded_minor, order.refunded_in_all_minor) == (0, 700)
    assert order.payments == (Payment(method="card", amount_minor=6401, reference="pi_3Abc"),)


def test_free_shipping_and_included_tax_leave_only_the_prices():
    order = read(SHOPIFY)["#2002"]

    assert (order.shipping_minor, order.discount_minor, order.total_minor) == (0, 0, 3000)
    assert (order.status, order.payments[0].method) == ("shipped", "gift_card")


def test_only_money_that_was_received_counts_as_paid():
    orders = read(SHOPIFY) | read(ADVANCED)

    assert orders["#2003"].payments == orders["72"].payments == ()
    assert orders["#2004"].payments == (Payment(method="card", amount_minor=1000),)


def test_units_left_out_as_refunded_are_restored_so_that_the_refund_counts_once():
    order = read(ADVANCED)["71"]

    assert [line.quantity for line in order.lines] == [2, 1]
    assert (order.total_minor, order.refunded_in_all_minor) == (5950, 2000)


def test_refunded_units_that_cannot_be_told_apart_are_not_guessed():
    order = read(ADVANCED.replace("59.5", "64.5").replace("1,15", "1,20"))["71"]

    assert [(line.quantity, line.final_sale) for line in order.lines] == [
        (1, None),
        (1, None),
        (1, True),
    ]
    assert order.total_minor == 6450


def test_the_cent_lost_by_a_rounded_item_cost_is_put_back():
    assert read(ADVANCED)["72"].total_minor == 1100


def test_webtoffees_packed_items_refunds_and_gift_cards_are_read():
    first, second = read(WEBTOFFEE).values()

    assert paid_by_line(first) == {"apron | blue#1": 3960}
    assert (first.shipping_minor, first.refunded_in_all_minor) == (550, 350)
    assert (first.customer_email, first.payments[0].reference) == ("noor@example.com", "ch_3Abc")
    assert [(p.method, p.amount_minor) for p in second.payments] == [
        ("card", 500),
        ("gift_card", 1000),
    ]


def test_webtoffees_dates_are_month_first_only_if_shop_currency_and_spelling_are_american():
    american = WEBTOFFEE.replace("2027-02-03", "2/3/2027").replace("2027-02-14", "2/4/2027")

    assert read(american)["81"].placed_at.month == 2
    assert "read month first" in notes(american)
    for other in (american.replace("USD", "AUD"), american.replace("2/3/", "02/03/")):
        with pytest.raises(ValueError, match="--date-order"):
            read(other)
    with pytest.raises(ValueError, match="--date-order"):
        read(american, zone=ZoneInfo("Asia/Singapore"))


def test_fulfilled_means_sent_and_never_delivered():
    orders = read(SHOPIFY) | read(SQUARESPACE) | read(ADVANCED) | read(WEBTOFFEE)

    for id in ("#2001", "301", "71", "81"):
        order = orders[id]
        assert (order.status, order.untracked, order.delivered_at) == ("shipped", True, None)
    assert (orders["#2001"].shipped_at.day, orders["71"].shipped_at) == (17, None)
    assert (orders["#2002"].status, orders["#2002"].untracked) == ("shipped", False)


def test_what_needs_no_parcel_is_delivered_when_fulfilled():
    card = "1,Gift Card - $25.00,25,false,fulfilled"

    assert (one(card, Total="25").status, one(card, Total="25").delivered_at.day) == (
        "delivered",
        17,
    )
    assert one(card, LAMP, Total="75").status == "shipped"


def test_squarespaces_variants_refunds_and_cancellations_are_read():
    first, second = read(SQUARESPACE).values()

    assert paid_by_line(first) == {"jug - green#1": 3960, "coaster#1": 990}
    assert (first.refunded_in_all_minor, first.payments[0].reference) == (400, "ch_3Sq")
    assert (second.status, second.lines[0].category) == ("cancelled", "gift_card")
    free_shipping = SQUARESPACE.replace("56.50,5.00", "54.50,7.00")
    assert "goods or shipping" in read(free_shipping)["301"].discrepancy


@pytest.mark.parametrize("subtotal", ["45", "48"])
def test_a_tip_is_not_goods_and_takes_no_share_of_the_discount(subtotal):
    order = one("1,Tip,3,false,pending", LAMP, Subtotal=subtotal, Discount_Amount="5", Total="48")

    assert (paid_by_line(order), order.tip_minor, order.discrepancy) == (
        {"lamp#1": 4500},
        300,
        None,
    )


def test_a_woocommerce_fee_named_tip_is_not_shipping():
    text = WEBTOFFEE.replace("order_id,", "fee_total,fee_items,order_id,").replace("45.10", "47.10")
    text = text.replace("\n9,", "\n2,name:Tip|total:2.00|tax:0.00,9,").replace("\n10,", "\n,,10,")
    order = read(text)["81"]

    assert (order.tip_minor, order.shipping_minor, order.discrepancy) == (200, 550, None)


@pytest.mark.parametrize(("tax", "total"), [("6", "66"), ("5", "65")])
def test_tax_on_shipping_stays_with_the_shipping(tax, total):
    order = one(LAMP, Shipping="10", Taxes=tax, Tax_1_Name="State Tax 10%", Total=total)

    assert (order.lines[0].tax_minor, order.total_minor) == (500, int(total) * 100)


@pytest.mark.parametrize(
    ("name", "column", "ships", "category"),
    [
        ("Acme e-Gift Card (50)", "", True, "gift_card"),
        ("Geschenkgutschein", "", True, "gift_card"),
        ("Birthday treat - $50.00", "", False, "gift_card"),
        ("Treat", "Presents, Gift Cards", True, "gift_card"),
        ("Gift card holder", "", True, ""),
        ("Mug with a gift card", "", True, ""),
        ("Knitting pattern", "", False, "digital"),
        ("Brie", "Perishable", True, "Perishable"),
    ],
)
def test_a_lines_category_is_what_the_export_shows(name, column, ships, category):
    assert marks(name, column, ships=ships)["category"] == category


def test_a_line_named_final_sale_is_one():
    assert one("1,Coat - FINAL SALE,50,true,fulfilled", Total="50").lines[0].final_sale


@pytest.mark.parametrize(
    ("columns", "paid", "cause"),
    [
        ({"Outstanding_Balance": "20"}, 3000, "$20.00 is still unpaid"),
        ({"Outstanding_Balance": "-20"}, 5000, "$20.00 is owed to the customer"),
        ({"Financial_Status": "partially_paid"}, 0, "partly paid"),
        ({"Financial_Status": "partially_refunded"}, 5000, "partly refunded"),
        ({"Financial_Status": "disputed"}, 0, "'disputed'"),
        ({"Fulfillment_Status": "mislaid"}, 5000, "'mislaid'"),
        ({"Payment_Method": "Gift Card + Stripe"}, 5000, "gift card paid part"),
        ({"Total": "57"}, 5700, "total is $57.00, but its items"),
    ],
)
def test_an_order_in_doubt_is_imported_for_a_person_and_named(columns, paid, cause):
    text = shopify(LAMP, **{"Total": "50"} | columns)

    assert read(text)["#1"].paid_minor == paid
    assert cause in read(text)["#1"].discrepancy
    assert "Order #1 needs a person" in notes(text)


@pytest.mark.parametrize(
    ("clean", "old", "new", "id"),
    [
        (SHOPIFY, "64.01", "69.99", "#2001"),
        (ADVANCED, ",11,1,", ",14,1,", "72"),
        (ADVANCED, "On hold", "Engraving", "72"),
        (ADVANCED, "Spoon,3,3.33", ",,", "72"),
        (WEBTOFFEE, "45.10", "50.00", "81"),
        (WEBTOFFEE, "name:Whisk|quantity:1|total:15.00|sub_total:15.00", "", "82"),
    ],
    ids=range(6),
)
def test_one_odd_order_leaves_the_rest_as_they_were(clean, old, new, id):
    orders, expected = read(clean.replace(old, new)), read(clean)

    assert orders.pop(id).discrepancy
    assert expected.pop(id).discrepancy is None
    assert orders == expected


def test_an_unreadable_order_is_left_out_and_named():
    text = SHOPIFY.replace("64.01", "lots")

    assert list(read(text)) == ["#2002", "#2003", "#2004"]
    assert "Order #2001 was LEFT OUT: row 2, column 'Total'" in notes(text)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (
            shopify(LAMP, Shipping="6", Total="56").replace("Shipping,", "Post,"),
            "lacks.*'Shipping'",
        ),
        (shopify(LAMP, Total="lots"), "most orders.*'lots' is not a number"),
        (shopify(LAMP, Total="50", Fulfilled_at="01/02/2027"), "--date-order"),
        (SHOPIFY.replace("64.01", "64.010.0"), "--decimal"),
        (SHOPIFY.replace("Refunded Amount", "Refunds"), "rename it 'Refunded Amount'"),
        (
            shopify()
            + "".join(shopify(LAMP, Name=f"#{n}", Total="9").split("\n", 1)[1] for n in range(10)),
            "most orders.*order #0: Its total",
        ),
    ],
    ids=range(6),
)
def test_a_fault_of_the_whole_export_refuses_it(text, error):
    with pytest.raises(ValueError, match=error):
        read(text)


def test_an_unsent_line_is_the_refunded_one_only_if_their_amounts_agree():
    agreed = one(LAMP, BULB, Taxes="6", Total="66", Refunded_Amount="11")
    other = one(LAMP, BULB, Taxes="6", Total="66", Refunded_Amount="8")

    assert (refunded_units(agreed), agreed.refunded_in_all_minor) == ([(1100, {"Bulb": 2})], 1100)
    assert (agreed.discrepancy, other.refunds) == (None, ())
    assert "'Bulb' was never sent" in other.discrepancy


def test_woocommerces_refunded_units_are_named_where_they_are_certain():
    both = ADVANCED.replace("Item Name,", "Item Name,Quantity,").replace("Apron,", "Apron,2,")
    both = both.replace("Whisk,", "Whisk,1,").replace("Spoon,", "Spoon,3,")

    def webtoffee(amount):
        text = WEBTOFFEE.replace("tax:3.60", f"tax:3.60|refunded:{amount}")
        return read(text.replace("amount:2.50", "amount:19.80"))["81"]

    assert refunded_units(read(ADVANCED)["71"]) == [(2000, {"Apron": 1})]
    assert read(both) == read(ADVANCED)
    assert refunded_units(webtoffee("18.00")) == [(1980, {"Apron | Blue": 1})]
    assert (webtoffee("11.00").refunds, webtoffee("11.00").refunded_in_all_minor) == ((), 2080)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Item Name", "Name"),
        ("On hold", "Ｏｎ ｈｏｌｄ."),
        ("3,3.33", "３,３．３３"),
        ("Item Cost\n", "Item Cost\n-,-,-,-,-,$,$,$,$,$,-,pcs,$\n"),
    ],
)
def test_other_spellings_of_an_export_read_the_same(old, new):
    assert read(ADVANCED.replace(old, new)) == read(ADVANCED)


def test_an_order_number_that_a_spreadsheet_grouped_is_the_same_order():
    assert list(read(ADVANCED.replace("\n72,", '\n"1,072",'))) == ["71", "1072"]
