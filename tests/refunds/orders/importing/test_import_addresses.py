import json

import pytest

from countersign_refunds.orders.importing.addresses import country_code
from countersign_refunds.orders.importing.record import json_line
from tests.refunds.orders.importing.order_files import (
    ADVANCED,
    PLAIN,
    SHOPIFY,
    SQUARESPACE,
    WEBTOFFEE,
    notes,
    read,
    with_columns,
)
from tests.support.shop import line, order

SHOPIFY_TITLES = "Shipping Address1,Shipping City,Shipping Zip,Shipping Country"
TITLES = {
    PLAIN: "Address,Town,Postcode,Country",
    SHOPIFY: SHOPIFY_TITLES,
    SQUARESPACE: SHOPIFY_TITLES,
    ADVANCED: "Address 1&2 (Shipping),City (Shipping),Postcode (Shipping),Country Code (Shipping)",
    WEBTOFFEE: "shipping_address_1,shipping_city,shipping_postcode,shipping_country",
}


def address(text):
    return next(iter(read(text).values())).shipping_address


@pytest.mark.parametrize("sample", TITLES, ids=range(len(TITLES)))
def test_every_csv_gives_the_shipping_address(sample):
    found = address(with_columns(sample, TITLES[sample], "Hofweg 2,Dresden,'01067,Germany"))

    assert (found.country, str(found)) == ("DE", "Hofweg 2, Dresden, 01067, DE")
    assert address(sample) is None


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("US", ["us", "USA", "U.S.A.", "United States", "United States (US)"]),
        ("GB", ["UK", "Scotland", "the United Kingdom"]),
        ("AT", ["Österreich", "AUT"]),
        ("TT", ["Trinidad and Tobago"]),
        (None, ["Europe", "EU", "Atlantis", "?"]),
    ],
)
def test_a_country_is_known_by_its_codes_and_names(code, names):
    assert set(map(country_code, names)) == {code}


@pytest.mark.parametrize(
    ("titles", "cells", "shown"),
    [
        ("City,Zip,Country", [",,NA"], "NA"),
        ("City,Zip,Country", ["Cork,n/a,N/A"], "Cork"),
        ("City,Zip,Country", ["Cork,1.2E+8,IE"], "Cork, IE"),
        ("City,Zip,Country", ["Cork,,Atlantis"], "Cork, Atlantis"),
        ("City,Zip,Country", ["Bath,,", '"Cork\nCity",,IE'], "Cork City, IE"),
        ("City,City,Country", ["Bath,Cork,IE"], "IE"),
    ],
)
def test_no_address_is_bad_enough_to_refuse_its_order(titles, cells, shown):
    assert str(address(with_columns(PLAIN, titles, *cells))) == shown


def test_an_unknown_country_is_reported():
    assert "'Atlantis' is not known" in notes(with_columns(PLAIN, "Country", "Atlantis"))


def test_json_takes_an_address_an_end_and_a_lines_variant():
    bought = line("Tea", "9.00", product_id=7, variant_id="7-l", sku="T", options={"grams": 250})
    fields = order(
        "S-1", "active", bought, shipping_address={"country": "usa"}, ends_at="2027-05-01"
    )

    [found] = read(json.dumps(fields)).values()

    [tea] = found.lines
    assert (found.shipping_address.country, found.ends_at.month) == ("US", 5)
    assert (tea.product_id, tea.variant_id, tea.options) == ("7", "7-l", {"grams": "250"})
    assert tea.final_sale is None
    assert read(json_line(found)) == {"S-1": found}
