import asyncio
import json

import pytest
from click.testing import CliRunner

from countersign_cli.main import main
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.catalog import Product, completed
from countersign_refunds.orders.order import Line
from tests.refunds.orders.importing.order_files import (
    ADVANCED,
    PLAIN,
    SAMPLES,
    SHOPIFY,
    SHOPIFY_PRODUCTS,
    WEBTOFFEE,
    WOOCOMMERCE_PRODUCTS,
    read,
    read_products,
    with_columns,
)
from tests.support.shop import start_refunds

EXPORTS = {
    "shopify": (with_columns(SHOPIFY, "Lineitem sku", "ap-m", "WH-1"), SHOPIFY_PRODUCTS, "AP-M"),
    "shopify by name": (
        SHOPIFY.replace("Apron", "Apron - M / Crème").replace("Whisk", "Total whisk"),
        SHOPIFY_PRODUCTS,
        "AP-M",
    ),
    "advanced": (with_columns(ADVANCED, "SKU", "AP-M", "WH-1"), WOOCOMMERCE_PRODUCTS, "22"),
    "advanced by id": (
        with_columns(ADVANCED, "Product Id,Variation Id", "11,22", "12,0"),
        WOOCOMMERCE_PRODUCTS,
        "22",
    ),
    "advanced with the parent's SKU": (
        with_columns(ADVANCED.replace("Apron", "Apron - L"), "SKU", "AP", "WH-1"),
        WOOCOMMERCE_PRODUCTS,
        "23",
    ),
    "webtoffee": (
        WEBTOFFEE.replace("Blue|", "Blue|product_id:11|variation_id:22|").replace(
            "Whisk|", "Whisk|product_id:12|"
        ),
        WOOCOMMERCE_PRODUCTS,
        "22",
    ),
}


def product(id, name, *variant_ids, **fields):
    variants = [
        {"id": each, "options": {"size": each}, "price": "9.00", "available": True}
        for each in variant_ids
    ]
    return {"id": id, "name": name, "currency": "USD", "variants": variants} | fields


def found(products, name, **fields):
    catalog = list(read_products(json.dumps(products)).values())
    line = completed(Line(name=name, unit_price_minor=900, **fields), catalog)
    return line.product_id, line.variant_id


@pytest.mark.parametrize("export", EXPORTS)
def test_a_shops_orders_find_their_variants_and_marks_in_its_products(export):
    orders, products, variant_id = EXPORTS[export]
    catalog = list(read_products(products).values())

    apron, whisk = [
        completed(line, catalog) for order in read(orders).values() for line in order.lines
    ][:2]

    assert (apron.variant_id, apron.final_sale, "Aprons" in apron.category) == (
        variant_id,
        False,
        True,
    )
    assert (whisk.variant_id in ("WH-1", "12"), whisk.final_sale) == (True, True)


def test_what_the_order_says_outranks_the_catalog():
    line = read(with_columns(PLAIN, "SKU", "WH-1"))["W-310"].lines[0]

    line = completed(line, list(read_products(SHOPIFY_PRODUCTS).values()))

    assert (line.product_id, line.category, line.final_sale) == ("total-whisk", "kitchen", False)


def test_a_line_is_never_given_a_variant_that_it_may_not_be():
    products = [product("cap", "Cap", "S"), product("tee", "Tee", "A+", "A-", "L")]

    assert found(products, "Cap") == ("cap", "S")
    assert found(products, "Cap - XL") == ("cap", None)
    assert found(products, "Cap", product_id="cap", variant_id="XL") == ("cap", "XL")
    assert found(products, "Tee - A+") == ("tee", None)
    assert found(products, "Tee", options={"Size": "a+"}) == ("tee", "A+")
    assert found(products, "Sock", product_id="sock", variant_id="L") == ("sock", "L")


def test_a_shared_name_fits_neither_product_until_its_options_choose():
    products = [product("old", "Cap", "S", "M"), product("new", "Cap", "M", "L")]

    assert found(products, "Cap - M") == (None, None)
    assert found(products, "Cap - L") == ("new", "L")
    assert found(products, "Cap - S", variant_id="M") == ("old", "M")


async def test_a_stored_product_keeps_the_order_of_its_options(harness):
    refunds = await start_refunds(harness)
    variants = [
        {
            "id": f"{waist}x{leg}",
            "options": {"waist": waist, "leg": leg},
            "price": 9,
            "available": 1,
        }
        for waist, leg in [(30, 32), (32, 30)]
    ]
    await refunds.internal.post(
        "/products", json=product("jeans", "Jeans") | {"variants": variants}
    )
    [row] = await harness.sql(REFUNDS, "SELECT document FROM products")
    catalog = [Product.model_validate(row["document"])]

    named = Line(name="Jeans - 30 / 32", unit_price_minor=900)
    chosen = Line(name="Jeans", options={"leg": "32", "waist": "30"}, unit_price_minor=900)
    assert {completed(line, catalog).variant_id for line in (named, chosen)} == {"30x32"}


async def stored(harness):
    return {row["id"] for row in await harness.sql(REFUNDS, "SELECT id FROM products")}


async def test_an_import_adds_changes_and_drops_products_all_or_nothing(harness, tmp_path):
    refunds = await start_refunds(harness)
    settings = {
        "COUNTERSIGN_HOME": str(tmp_path),
        "COUNTERSIGN_REFUNDS_URL": str(refunds.internal.base_url),
        "COUNTERSIGN_OPERATOR_TOKEN": "operator-token",
    }

    async def post(*products):
        lines = "\n".join(map(json.dumps, products))
        return await refunds.internal.post("/products?replace=true", content=lines)

    async def run(*options):
        arguments = [
            "products",
            "import",
            str(SAMPLES / "shopify_products.csv"),
            "--json",
            *options,
        ]
        done = await asyncio.to_thread(CliRunner().invoke, main, arguments, env=settings)
        return json.loads(done.stdout)

    await post(product("cap", "帽" * 500, "子" * 500))
    assert (await post(product("hat", "Hat", "S"), product("tee", "Tee"))).status_code == 422
    assert (await post()).status_code == 422
    assert await stored(harness) == {"cap"}

    assert await run("--currency", "EUR") == {"products": 4, "changed": 4, "dropped": 0}
    assert await run("--currency", "EUR") == {"products": 4, "changed": 0, "dropped": 0}
    assert await run("--currency", "USD", "--replace") == {
        "products": 4,
        "changed": 4,
        "dropped": 1,
    }
    assert await stored(harness) == {"apron", "total-whisk", "range", "treat"}
