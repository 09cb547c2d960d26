import json

import pytest
from click.testing import CliRunner

from countersign_cli.main import main
from countersign_refunds.orders.importing.record import json_line
from tests.refunds.orders.importing.order_files import (
    ADVANCED,
    PLAIN,
    SAMPLES,
    SHOPIFY,
    SQUARESPACE,
    WEBTOFFEE,
    ZONE,
    notes,
    read,
)

HEADER = "id;email;currency;status;date;item;price\n"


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
        "W-311;omar@example.com;pending;1 March 2027 4:05 PM;;Rug, small;1;80;;home;no;;\r\n;;;\r\n"
        "W-310;;;;;Crème pot;1;1.250,75 €;;kitchen;yes;;\r\nTotal;;;;;;4;1.355,25;;;;;\r\n"
    )

    assert read(saved, encoding) == read(PLAIN)


@pytest.mark.parametrize("text", [PLAIN, SHOPIFY, SQUARESPACE, ADVANCED, WEBTOFFEE], ids=range(5))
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


def test_the_currency_is_the_files_then_the_options_then_the_policys():
    bare = "id,email,status,item,price\n1,a@example.com,pending,Tea,{}\n".format

    assert read(PLAIN, currency="GBP", shop_currency="JPY")["W-311"].currency == "EUR"
    assert read(bare("€5"), shop_currency="JPY")["1"].currency == "EUR"
    assert read(bare("500"), currency="GBP", shop_currency="JPY")["1"].currency == "GBP"
    assert read(bare("¥500"), shop_currency="JPY")["1"].total_minor == 500
    for price in ("500", "$500", "500 kr", "¥500"):
        with pytest.raises(ValueError, match="names no currency"):
            read(bare(price), shop_currency=None)
    with pytest.raises(ValueError, match="is not in EUR"):
        read(bare("$5"), shop_currency="EUR")


def test_an_empty_currency_among_others_is_not_taken_for_the_policys():
    with pytest.raises(ValueError, match="row 4, column 'currency': is empty"):
        read(PLAIN.replace("omar@example.com,EUR", "omar@example.com,"), shop_currency="USD")


def with_column(title, *cells):
    rows = (f"{id},a@example.com,pending,Lamp,40,{cell}\n" for id, cell in enumerate(cells))
    return f"id,email,status,item,price,{title}\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("title", "cells", "paid"),
    [
        ("Paid", ["1", "0"], [4000, 0]),
        ("Paid", ["x", ""], [4000, 0]),
        ("Paid", ["TRUE", "no", "12.50"], [4000, 0, 1250]),
        ("Paid", ["0", ""], [0, 4000]),
        ("Payment status", ["Paid", "Not paid"], [4000, 0]),
        ("payment_amount", ["1", "0"], [100, 0]),
    ],
)
def test_a_mark_in_the_paid_column_is_not_an_amount(title, cells, paid):
    assert [order.paid_minor for order in read(with_column(title, *cells)).values()] == paid


@pytest.mark.parametrize(
    ("title", "cells", "error"),
    [
        ("Paid", ["1", "25"], "could be an amount or mean yes"),
        ("Paid", ["1.0", "0.0"], "could be an amount or mean yes"),
        ("Refunded", ["0", "1"], "row 3.*not how much"),
        ("Refunded", ["no", "yes", "5"], "row 3.*not how much"),
        ("Gift card", ["1"], "not how much"),
        ("Refund amount", ["0.00", "40"], "row 3.*rename it 'refunded'"),
        ("isFinalSale", ["yes"], "rename it 'final_sale'"),
        ("Returnable?", ["no"], "rename it 'final_sale'"),
        ("Qty ordered", ["2"], "rename it 'quantity'"),
        ("Balance due", ["10"], "rename it 'paid'"),
    ],
)
def test_a_column_that_would_change_a_refund_is_never_misread_or_passed_over(title, cells, error):
    with pytest.raises(ValueError, match=error):
        read(with_column(title, *cells))


@pytest.mark.parametrize("title", ["Discount code", "Paid at", "metadata Refund amount", "Colour"])
def test_a_harmless_unread_column_is_only_named(title):
    assert f"not read: {title!r}" in notes(with_column(title, "7"))


def test_a_plain_csv_takes_dispatch_and_a_tip():
    text = with_column("shipped_at,untracked,tip,total", "2027-03-04,yes,2.50,42.50")
    order = read(text)["0"]

    assert (order.shipped_at.day, order.untracked, order.tip_minor) == (4, True, 250)


def lamps(line=(), **fields):
    lines = [{"id": 1, "name": "Lamp", "quantity": 2, "unit_price": "40"} | dict(line)]
    order = {"id": "A", "customer_email": "a@example.com", "status": "shipped", "lines": lines}
    return json.dumps(order | fields)


def refund(id="r1", line_id="1", quantity=1):
    return {"id": id, "amount": "40", "lines": [{"line_id": line_id, "quantity": quantity}]}


def test_json_takes_refunds_by_line_and_drops_metadata():
    anything = {"finalSale": [None, {"x": 1.5}]}
    order = read(lamps({"metadata": anything}, refunds=[refund()], metadata=anything))["A"]

    assert order == read(lamps(refunds=[refund()]))["A"] == read(json_line(order))["A"]
    assert (order.refunds[0].amount_minor, order.refunds[0].lines[0].line_id) == (4000, "1")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (lamps(refunded_amount="40"), "'refunded_amount' is not a known key.*'refunded'"),
        (lamps({"finalSale": True}), "lines.0: 'finalSale'.*did you mean 'final_sale'"),
        (lamps(payments=[{"method": "card", "amount": 1, "ref": "x"}]), "'ref'.*'reference'"),
        (lamps(refunds=[refund() | {"items": []}]), "refunds.0: 'items' is not a known key"),
        (lamps(colour="red"), "'colour'.*`metadata` takes anything"),
        (lamps(refunds=[refund(), refund()]), "refunds: two have the id 'r1'"),
        (lamps(lines=[{"id": 1, "name": "A", "unit_price": 1}] * 2), "lines: two have the id"),
        (lamps(refunds=[refund(line_id="9")]), "'9', which is no line's id"),
        (lamps(refunds=[refund(), refund("r2", quantity=2)]), "return 3 of line '1', but 2"),
    ],
    ids=lambda value: value[-25:],
)
def test_json_with_an_unknown_key_or_an_impossible_refund_is_refused(text, error):
    with pytest.raises(ValueError, match=error):
        read(text)


def test_a_dry_run_needs_no_stack_and_keeps_notes_off_standard_output(tmp_path):
    arguments = ["orders", "import", str(SAMPLES / "shopify.csv"), "--dry-run", "--json"]
    result = CliRunner().invoke(main, arguments, env={"COUNTERSIGN_HOME": str(tmp_path)})

    assert read(result.stdout) == read(SHOPIFY)
    assert "Order #2004 needs a person" in result.stderr


def test_a_whole_number_id_saved_with_a_point_is_the_same_order():
    assert read(ADVANCED.replace("71,", "71.0,")) == read(ADVANCED)


def test_a_totals_row_is_skipped_even_if_it_sums_the_ids():
    summed = WEBTOFFEE + "Total,163,,,5.00,0.50,4.10,50.10,,,,,,,,\n"

    assert read(summed) == read(WEBTOFFEE)
    assert "Row 4 was skipped" in notes(summed)
