import json
from io import BytesIO
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from countersign_cli.main import main
from countersign_refunds.importing.files import read_file
from countersign_refunds.importing.reading import Reading
from countersign_refunds.importing.record import json_line
from countersign_refunds.rules.amounts import paid_by_line
from countersign_refunds.rules.order import Payment

SAMPLES = Path(__file__).parent / "imports"
PLAIN, SHOPIFY, ADVANCED, WEBTOFFEE = (
    (SAMPLES / f"{name}.csv").read_text(encoding="utf-8")
    for name in ("plain", "shopify", "advanced_order_export", "webtoffee")
)
ZONE = ZoneInfo("America/Los_Angeles")
HEADER = "id;email;currency;status;date;item;price\n"


def read(text, encoding="utf-8", **options):
    orders = read_file(BytesIO(text.encode(encoding)), Reading(ZONE, **options))
    return {order.id: order for order in orders}


def notes(text, **options):
    reading = Reading(ZONE, **options)
    list(read_file(BytesIO(text.encode()), reading))
    return " ".join(reading.notes)


def sheet(*rows):
    return HEADER + "".join(
        f"{id};a@example.com;EUR;pending;{day};Mug;{price}\n" for id, day, price in rows
    )


def test_a_plain_csv_counts_what_is_repeated_on_every_row_once():
    order = read(PLAIN)["W-310"]

    assert (order.discount_minor, order.shipping_minor, order.total_minor) == (800, 525, 130620)
    assert [line.final_sale for line in order.lines] == [False, True]


def test_a_bare_delivery_date_stays_on_its_day_in_the_shops_zone():
    assert str(read(PLAIN)["W-310"].delivered_at.astimezone(ZONE).date()) == "2027-03-04"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "windows-1252"])
def test_a_european_spreadsheet_reads_as_the_clean_file_does(encoding):
    saved = (
        "sep=;\r\nOrders for spring\r\n\r\n"
        "Order ID; E-Mail ;STATUS;Order date;Delivery date;Item;Qty;Price;Tax;Category;Final sale;"
        "Discount;Shipping\r\n"
        "'W-310;noor@example.com;Delivered;25/02/2027 10:30;04/03/2027;Linen apron;2;24,50 €;9,2;"
        "kitchen;no;8;5,25\r\n"
        "W-311;omar@example.com;pending;1 March 2027 4:05 PM;;Rug, small;1;80;;home;;;\r\n;;;\r\n"
        "W-310;;;;;Crème pot;1;1.250,75 €;;kitchen;yes;;\r\nTotal;;;;;;4;1.355,25;;;;;\r\n"
    )

    assert read(saved, encoding) == read(PLAIN)


@pytest.mark.parametrize("text", [PLAIN, SHOPIFY, ADVANCED, WEBTOFFEE], ids=range(4))
def test_what_is_sent_reads_back_the_same_as_lines_an_array_or_indented(text):
    orders = read(text)
    lines = [json_line(order) for order in orders.values()]
    records = [json.loads(line) for line in lines]

    assert read("\n".join(lines)) == read(json.dumps(records, indent=2)) == orders
    assert read("\n".join(json.dumps(record, indent=1) for record in records)) == orders


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (sheet((1, "01/02/2027", "5")), "row 2, column 'date'.*--date-order"),
        (sheet((1, "13/02/2027", "5"), (2, "02/13/2027", "5")), "row 3, column 'date'.*is mdy"),
        (sheet((1, "2027-02-30", "5")), "row 2, column 'date'.*not a real date"),
        (sheet((1, "", "1.234")), "row 2, column 'price'.*--decimal"),
        (sheet((1, "", "1.50"), (2, "", "1,50")), "row 3, column 'price'.*decimal mark"),
        (sheet((1, "", "£5")), "row 2, column 'price'.*in GBP"),
        (sheet((1, "", "-5")), "row 2, column 'price'.*negative"),
        (sheet((1, "", "")), "row 2, column 'price': has no amount"),
        (sheet(("1.2E+11", "", "5")), "row 2, column 'id'.*spreadsheet has rounded"),
        (sheet((1, "", "5;6")), "row 2: has more cells"),
        (sheet((1, "", '"5')), "row 2: a quotation mark"),
        (PLAIN.replace("omar@", "omar"), "row 4, column 'customer_email'"),
        (PLAIN.replace("true,8.00", "true,9.00"), "row 3, column 'discount'.*in row 2"),
        (PLAIN.replace("unit_price", "cost"), "needs the column 'unit_price'"),
        (PLAIN[:-20], "row 4: stops early"),
        (SHOPIFY.replace("64.01", "69.99"), "row 2, column 'Total'.*€69.99.*€64.01"),
        (ADVANCED.replace(",11,1,", ",14,1,"), "row 4, column 'Order Total Amount'"),
        (WEBTOFFEE.replace("45.10", "50.00"), "row 2, column 'order_total'"),
        ("[\n" + json_line(read(PLAIN)["W-311"]), "never closed"),
        ("\n", "empty"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_or_ambiguous_file_is_refused_with_the_place_and_cause(text, error):
    with pytest.raises(ValueError, match=error):
        read(text)


def test_an_option_or_another_row_settles_an_ambiguous_spelling():
    unclear = (1, "01/02/2027", "1.234")
    by_option = read(sheet(unclear), date_order="dmy", decimal=",")["1"]

    assert (by_option.placed_at.month, by_option.total_minor) == (2, 123400)
    assert read(sheet(unclear, (2, "13/02/2027", "9,5")))["1"] == by_option


def test_shopifys_discounts_and_tax_land_on_the_right_lines():
    order = read(SHOPIFY)["#2001"]

    assert paid_by_line(order) == {"apron#1": 3150 + 281, "whisk#1": 1350 + 120, "cookbook#1": 900}
    assert (order.refunded_minor, order.refunded_in_all_minor) == (0, 700)
    assert order.payments == (Payment(method="card", amount_minor=6401, reference="pi_3Abc"),)
    assert order.delivered_at.day == 17
    assert "no delivery date" in notes(SHOPIFY)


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
        (1, False),
        (1, False),
        (1, True),
    ]
    assert order.total_minor == 6450


def test_the_cent_lost_by_a_rounded_item_cost_is_put_back():
    assert read(ADVANCED)["72"].total_minor == 1100


def test_a_missing_currency_is_the_option_then_the_shops_then_dollars():
    assert read(ADVANCED, currency="GBP", usual_currency=lambda: "EUR")["71"].currency == "GBP"
    assert read(ADVANCED, usual_currency=lambda: "EUR")["71"].currency == "EUR"
    assert "ASSUMED USD" in notes(ADVANCED)


def test_webtoffees_packed_items_refunds_and_gift_cards_are_read():
    first, second = read(WEBTOFFEE).values()

    assert paid_by_line(first) == {"apron | blue#1": 3960}
    assert (first.shipping_minor, first.refunded_in_all_minor) == (550, 350)
    assert (first.customer_email, first.payments[0].reference) == ("noor@example.com", "ch_3Abc")
    assert [(p.method, p.amount_minor) for p in second.payments] == [
        ("card", 500),
        ("gift_card", 1000),
    ]


def test_webtoffees_dates_are_assumed_month_first_only_when_spelled_and_priced_the_us_way():
    american = WEBTOFFEE.replace("2027-02-03", "2/3/2027").replace("2027-02-14", "2/4/2027")

    assert read(american)["81"].placed_at.month == 2
    assert "ASSUMED that dates are month first" in notes(american)
    for other in (american.replace("USD", "AUD"), american.replace("2/3/", "02/03/")):
        with pytest.raises(ValueError, match="--date-order"):
            read(other)


def test_a_dry_run_needs_no_stack_and_keeps_notes_off_standard_output(tmp_path):
    arguments = ["orders", "import", str(SAMPLES / "shopify.csv"), "--dry-run", "--json"]
    result = CliRunner().invoke(main, arguments, env={"COUNTERSIGN_HOME": str(tmp_path)})

    assert read(result.stdout) == read(SHOPIFY)
    assert "Fulfilled at" in result.stderr


def test_a_whole_number_id_saved_with_a_point_is_the_same_order():
    assert read(ADVANCED.replace("71,", "71.0,")) == read(ADVANCED)


def test_a_totals_row_is_skipped_even_if_it_sums_the_ids():
    summed = WEBTOFFEE + "Total,163,,,5.00,0.50,4.10,50.10,,,,,,,,\n"

    assert read(summed) == read(WEBTOFFEE)
    assert "Row 4 was skipped" in notes(summed)
