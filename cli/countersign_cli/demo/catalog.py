"""What the demo shop sells. Among the variants are cheaper, dearer and sold-out ones."""

from typing import Any

Product = dict[str, Any]

_SOLD_OUT = {"table-lamp-terracotta", "cushion-charcoal"}


def _product(
    id: str, name: str, category: str, option: str, prices: dict[str, str], currency: str = "USD"
) -> Product:
    ids = {value: f"{id}-{value.lower().replace(' ', '-')}" for value in prices}
    variants = [
        {"id": ids[value], "options": {option: value}, "price": price}
        | {"available": ids[value] not in _SOLD_OUT}
        for value, price in prices.items()
    ]
    described = {"id": id, "name": name, "currency": currency, "category": category}
    return described | {"variants": variants}


# fmt: off
PRODUCTS = [
    _product("table-lamp", "Ceramic table lamp", "lighting", "Color",
             {"White": "64.00", "Sage": "64.00", "Cobalt": "72.00", "Terracotta": "64.00"}),
    _product("desk-lamp", "Brass desk lamp", "lighting", "Finish",
             {"Polished": "78.00", "Antique": "78.00"}),
    _product("cushion", "Linen cushion", "textiles", "Color",
             {"Oat": "35.00", "Moss": "35.00", "Rust": "29.00", "Charcoal": "35.00"}),
    _product("throw", "Wool throw", "textiles", "Color",
             {"Heather": "120.00", "Navy": "120.00"}),
    _product("rug", "Jute rug", "textiles", "Size",
             {"Small": "110.00", "Medium": "160.00", "Large": "240.00"}, currency="EUR"),
    _product("teapot", "Stoneware teapot", "kitchen", "Size",
             {"Small": "30.00", "Large": "38.00"}),
    _product("skillet", "Cast iron skillet", "kitchen", "Size",
             {"10 inch": "46.00", "12 inch": "58.00"}),
    _product("kettle", "Electric kettle", "appliances", "Color",
             {"Steel": "80.00", "Cream": "80.00"}),
    _product("side-table", "Oak side table", "furniture", "Finish",
             {"Natural": "189.00", "Whitewashed": "189.00", "Smoked": "209.00"}),
    _product("stool", "Walnut stool", "furniture", "Height",
             {"Low": "95.00", "Tall": "115.00"}),
]
# fmt: on


def goods(variant_id: str, **more: Any) -> dict[str, Any]:
    """An order's line for this variant, at its list price."""
    [line] = [
        {"name": product["name"], "product_id": product["id"], "variant_id": variant_id}
        | {"options": variant["options"], "unit_price": variant["price"]}
        for product in PRODUCTS
        for variant in product["variants"]
        if variant["id"] == variant_id
    ]
    return line | more
