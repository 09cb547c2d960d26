import json
from datetime import datetime

import pytest

from countersign_refunds.orders.importing.files import read_product_file
from countersign_refunds.orders.importing.record import json_line
from tests.refunds.orders.importing.order_files import (
    SHOPIFY,
    SHOPIFY_PRODUCTS,
    WOOCOMMERCE_PRODUCTS,
    ZONE,
    notes,
    read_products,
)

MUG = {"id": "mug", "name": "Mug", "variants": [{"id": "m", "price": "9.00", "available": True}]}


def variants(products):
    return {
        variant.id: (variant.options, variant.price_minor, variant.available)
        for product in products.values()
        for variant in product.variants
    }


def marks(products):
    return {id: (product.category, product.final_sale) for id, product in products.items()}


def test_shopifys_rows_become_variants_with_their_stock_and_marks():
    products = read_products(SHOPIFY_PRODUCTS)

    assert variants(products) == {
        "AP-S": ({"Size": "S", "Colour": "Crème"}, 2000, True),
        "AP-M": ({"Size": "M", "Colour": "Crème"}, 2000, False),
        "apron/L/Blue": ({"Size": "L", "Colour": "Blue"}, 2250, True),
        "WH-1": ({}, 1500, True),
        "RA-1": ({}, 125075, False),
        "treat/Small": ({"Denominations": "Small"}, 2500, True),
    }
    assert marks(products) == {
        "apron": ("Aprons, Home & Garden > Kitchen", False),
        "total-whisk": (None, True),
        "range": ("Ovens", False),
        "treat": ("gift_card", False),
    }


def test_shopifys_newer_columns_are_read_from_a_sorted_european_spreadsheet():
    saved = (
        "Our range\r\n\r\nTitle;URL handle;SKU;Option1 name;Option1 value;Price;"
        "Inventory tracker;Inventory quantity;Continue selling when out of stock\r\n"
        ";jug;J;;Grün;1.250,50 €;shopify;0;WAHR\r\nSum game;sum;;;;4;shopify;1.200;DENY\r\n"
        "Jug;jug;J;Farbe;Weiß;9,5;shopify;0;FALSCH\r\nTotal;;;;;1.264;;;\r\nPrinted on Monday\r\n"
    )

    assert variants(read_products(saved, "windows-1252", shop_currency=None)) == {
        "jug/Grün": ({"Farbe": "Grün"}, 125050, True),
        "jug/Weiß": ({"Farbe": "Weiß"}, 950, False),
        "sum": ({}, 400, True),
    }


def test_woocommerces_variations_join_their_parents_wherever_they_stand():
    header, *rows = WOOCOMMERCE_PRODUCTS.splitlines()
    products = read_products(
        "\n".join([header, *reversed(rows)]), at=datetime(2027, 1, 1, tzinfo=ZONE)
    )

    assert variants(products) == {
        "21": ({"Size": "S", "Colour": "Crème"}, 1800, True),
        "22": ({"Size": "M", "Colour": "Crème"}, 2000, False),
        "23": ({"Size": "L"}, 2250, True),
        "24": ({"Size": "XL", "Colour": "Blue"}, 0, False),
        "12": ({}, 1500, True),
        "13": ({}, 125075, False),
        "25": ({"Amount": "Small"}, 2500, True),
    }
    assert marks(products) == {
        "11": ("Kitchen > Aprons, Pots & pans", False),
        "12": (None, True),
        "13": ("Books, digital", False),
        "15": ("gift_card", False),
    }


@pytest.mark.parametrize(("day", "price"), [(14, 1500), (15, 1250), (20, 1250), (21, 1500)])
def test_a_sale_price_holds_from_its_first_day_to_its_last(day, price):
    products = read_products(WOOCOMMERCE_PRODUCTS, at=datetime(2027, 2, day, 23, tzinfo=ZONE))

    assert products["12"].variants[0].price_minor == price


def test_a_variation_and_a_parent_that_lack_each_other_are_named_and_left_out():
    orphaned = WOOCOMMERCE_PRODUCTS.replace("id:15", "id:99")

    assert "15" not in read_products(orphaned)
    said = notes(orphaned, read_product_file)
    assert "Row 11, 'Gift card - Small', was LEFT OUT" in said
    assert "Row 6, 'Gift card', was LEFT OUT" in said


@pytest.mark.parametrize("sample", [SHOPIFY_PRODUCTS, WOOCOMMERCE_PRODUCTS], ids=["shopify", "woo"])
def test_printed_products_read_back_the_same(sample):
    products = read_products(sample)

    assert read_products("\n".join(map(json_line, products.values()))) == products


@pytest.mark.parametrize(
    "text",
    [SHOPIFY_PRODUCTS, WOOCOMMERCE_PRODUCTS, json.dumps(MUG)],
    ids=["shopify", "woo", "json"],
)
def test_a_currency_is_never_guessed(text):
    with pytest.raises(ValueError, match="names no currency"):
        read_products(text, shop_currency=None)


REFUSALS = {
    "did you mean 'final_sale'": json.dumps(MUG | {"finalsale": True}),
    "variants.0.available": json.dumps(MUG | {"variants": [{"id": "m", "price": "9"}]}),
    "two have the id 'm'": json.dumps(MUG | {"variants": MUG["variants"] * 2}),
    "line 2: the id mug is also on line 1": f"{json.dumps(MUG)}\n" * 2,
    "row 4, column 'Variant Price': has no amount": SHOPIFY_PRODUCTS.replace("22.50", ""),
    "column 'Status': 'gone'": SHOPIFY_PRODUCTS.replace("draft", "gone"),
    "row 3, column 'ID': the id 11 is also": WOOCOMMERCE_PRODUCTS.replace("12,simple", "11,simple"),
    "needs the column": SHOPIFY,
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_mistake_refuses_the_file_and_is_named(cause):
    with pytest.raises(ValueError, match=cause):
        read_products(REFUSALS[cause])
