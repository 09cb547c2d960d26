"""The queries and mutations that we use, each named as in the schema."""

import re
from datetime import datetime, timedelta
from decimal import Decimal

from graphql import GraphQLError

from countersign_contracts.base import now
from countersign_refunds.shops.shopify.checks import ALL_ORDERS, SCOPES
from tests.support.shopify import books
from tests.support.shopify.books import Order, UserError, cents, new

WAREHOUSE = {"id": "gid://shopify/Location/1"}
_PROVINCES = {"New York": "NY", "Oregon": "OR", "California": "CA"}


class Admin:
    def __init__(self):
        self.scopes, self.protected_data_level = {*SCOPES, ALL_ORDERS}, 2
        self.all_orders, self.all_products, self.subscriptions = [], [], []
        self.gateway_says = "SUCCESS"
        self.cancellations_fail = False
        self.refusals = {}
        """The user error that each of these mutations gives."""
        self.made = []
        """The name of each mutation that succeeded."""
        self._nodes, self._by_key = {}, {}

    def add_product(self, title, prices, **fields):
        made = books.product(title, prices, **fields)
        self.all_products.append(made)
        return self._keep(made, *made["variants"])

    def add_order(self, *items, name=None, email="ada@example.com", **fields):
        made = Order(name or f"#{1001 + len(self.all_orders)}", email, items, **fields)
        made["suggestedRefund"] = lambda **asked: _suggestion(made, asked["refundLineItems"])
        self.all_orders.append(made)
        return self._keep(made)

    def add_customer(self, email, verified=True):
        address = email and {"emailAddress": email}
        return self._keep(new("Customer", verifiedEmail=verified, defaultEmailAddress=address))

    def delete(self, node):
        del self._nodes[node["id"]]
        self.all_orders = [each for each in self.all_orders if each is not node]
        self.all_products = [each for each in self.all_products if each is not node]

    def answer(self, field, arguments, key):
        if field in ("node", "order", "customer", "productVariant"):
            return self._find(arguments["id"])
        if field == "refundCreate" and not key:
            raise GraphQLError("The @idempotent directive is required for this mutation.")
        if not re.search(r"Create$|Update$|Cancel$|Process$|^orderEdit", field):
            return getattr(self, field)(**arguments)
        errors = "orderCancelUserErrors" if field == "orderCancel" else "userErrors"
        try:
            return self._once(field, arguments, key) | {errors: []}
        except UserError as error:
            return {errors: [{"message": str(error)}]}

    def shop(self):
        return {"currencyCode": "USD"}

    def currentAppInstallation(self):
        return {"accessScopes": [{"handle": scope} for scope in self.scopes]}

    def nodes(self, ids):
        return list(map(self._find, ids))

    def orders(self, query=None, **_):
        return _search(filter(self._is_visible, self.all_orders), query)

    def products(self, query=None, **_):
        return _search(self.all_products, query)

    def ordersCount(self, **_):
        return {"count": len(self.orders())}

    def productsCount(self, **_):
        return {"count": len(self.all_products)}

    def webhookSubscriptions(self, **_):
        return self.subscriptions

    def returnableFulfillments(self, orderId, **_):
        return [
            {
                "returnableFulfillmentLineItems": [
                    {"fulfillmentLineItem": sent, "quantity": _returnable(sent)}
                    for sent in parcel["sent"]
                ]
            }
            for parcel in self._order(orderId)["fulfillments"]
        ]

    def webhookSubscriptionCreate(self, topic, webhookSubscription):
        address = topic, webhookSubscription["uri"]
        if any((each["topic"], each["uri"]) == address for each in self.subscriptions):
            raise UserError("Address for this topic has already been taken")
        self.subscriptions.append({"topic": topic} | webhookSubscription)
        return {}

    def refundCreate(self, input):
        order = self._order(input["orderId"])
        if input.get("currency", order["currencyCode"]) != order["presentmentCurrencyCode"]:
            raise UserError("Currency must be the presentment currency.")
        asked = input.get("refundLineItems", [])
        lines = [(order.line(each["lineItemId"]), each["quantity"]) for each in asked]
        if any(units > line["currentQuantity"] for line, units in lines):
            raise UserError("Quantity cannot refund more items than were purchased")
        restocked = [each for each in asked if each["restockType"] != "NO_RESTOCK"]
        if any("locationId" not in each for each in restocked):
            raise UserError("You need to set a location to restock items")
        shares = [_share(order, transaction) for transaction in input.get("transactions", [])]
        for method in input.get("refundMethods", []):
            credit = method["storeCreditRefund"]["amount"]["amount"]
            shares.append(({"gateway": "shopify_store_credit"}, credit))
        if sum(Decimal(part) for _, part in shares) > order.moved("SALE") - order.moved("REFUND"):
            raise UserError("Refund amount is greater than net payment received")
        order.restocked += [(each["restockType"], each["quantity"]) for each in restocked]
        order.shipping_refunded += Decimal(input.get("shipping", {}).get("amount", 0))
        made = order.refund(
            lines=lines, note=input["note"], status=self.gateway_says, shares=shares
        )
        return {"refund": made}

    def orderCancel(self, orderId, refundMethod, **_):
        order = self._order(orderId)
        if order.get("cancelledAt"):
            raise UserError("Cannot cancel an order that has already been canceled")
        if refundMethod["originalPaymentMethodsRefund"]:
            order.refund(order.left_of(order["transactions"][0]))
        job = self._keep(new("OrderCancelJobResult", errors=[]))

        def status_when_asked():
            if self.cancellations_fail:
                job["errors"].append({"message": "A fulfillment could not be cancelled."})
                return "FAILED"
            order.touch()["cancelledAt"] = now()
            return "SUCCEEDED"

        job["status"] = status_when_asked
        return {"jobResult": job}

    def orderUpdate(self, input):
        order, address = self._order(input["id"]), dict(input["shippingAddress"])
        if name := address.pop("province", None):
            address["provinceCode"] = _PROVINCES.get(name)
        if (
            address["countryCode"] == "US"
            and address.get("provinceCode") not in _PROVINCES.values()
        ):
            raise UserError("Province is not a valid state in United States")
        order.touch()["shippingAddress"] = address | {"countryCodeV2": address["countryCode"]}
        return {}

    def orderEditBegin(self, id):
        order = self._order(id)
        edit = self._keep(new("CalculatedOrder", order=order, remove=[], add=[]))
        edit["totalOutstandingSet"] = lambda: (
            order.outstanding()
            - sum(order.worth(line, units) for line, units in edit["remove"])
            + sum(order.worth(line, line["quantity"]) for line in edit["add"])
        )
        return {"calculatedOrder": edit}

    def orderEditSetQuantity(self, id, lineItemId, quantity, **_):
        edit = self._edit(id)
        line = edit["order"].line(lineItemId)
        units = line["currentQuantity"] - quantity
        if "/CalculatedLineItem/" not in lineItemId or units > line["unfulfilledQuantity"]:
            raise UserError("The line item cannot be edited.")
        edit["remove"].append((line, units))
        return {"calculatedOrder": edit}

    def orderEditAddVariant(self, id, variantId, quantity, **_):
        edit = self._edit(id)
        line = _taxed(edit["order"], books.item(self._variant(variantId), quantity))
        edit["add"].append(line)
        return {"calculatedOrder": edit, "calculatedLineItem": line}

    def orderEditAddLineItemDiscount(self, id, lineItemId, discount):
        edit = self._edit(id)
        [line] = (each for each in edit["add"] if each["id"] == lineItemId)
        whole = Decimal(discount["fixedValue"]["amount"]) * line["quantity"]
        line["discountAllocations"] = [{"allocatedAmountSet": whole}]
        _taxed(edit["order"], line)
        return {"calculatedOrder": edit}

    def orderEditCommit(self, id, **_):
        edit = self._edit(id)
        edit["order"].edit(edit["remove"], edit["add"])
        del self._nodes[id]
        return {}

    def returnCreate(self, returnInput):
        order = self._order(returnInput["orderId"])
        shipped = {each["id"]: each for parcel in order["fulfillments"] for each in parcel["sent"]}
        back = [
            new("ReturnLineItem", **asked, sent=shipped[asked["fulfillmentLineItemId"]])
            for asked in returnInput["returnLineItems"]
        ]
        if any(each["quantity"] > _returnable(each["sent"]) for each in back):
            raise UserError("Return line item has an invalid quantity.")
        out = [new("ExchangeLineItem", **asked) for asked in returnInput["exchangeLineItems"]]
        for each in back:
            each["sent"]["quantity"] -= each["quantity"]
        for each in (*back, *out):
            each["unprocessedQuantity"] = each["quantity"]
        made = new("Return", name=f"{order['name']}-R{len(order['returns']) + 1}", status="OPEN")
        made |= {"order": order, "returnLineItems": back, "exchangeLineItems": out}
        order["returns"].append(self._keep(made, *back, *out))
        order.touch()["returnStatus"] = "IN_PROGRESS"
        return {}

    def returnProcess(self, input):
        order = self._nodes[input["returnId"]]["order"]
        back, out = (
            [(self._nodes[each["id"]], each["quantity"]) for each in input[field]]
            for field in ("returnLineItems", "exchangeLineItems")
        )
        if any(units > line["unprocessedQuantity"] for line, units in (*back, *out)):
            raise UserError("Quantity is more than is left to process.")
        for line, units in (*back, *out):
            line["unprocessedQuantity"] -= units
        removed = [(line["sent"]["lineItem"], units) for line, units in back]
        order.edit(removed, [self._exchanged(order, line, units) for line, units in out])
        return {}

    def _exchanged(self, order, line, units):
        variant = self._variant(line["variantId"])
        percent = Decimal(line.get("appliedDiscount", {}).get("value", {}).get("percentage", 0))
        discount = cents(variant["price"] * units * percent / 100)
        return _taxed(order, books.item(variant, units, discount=discount))

    def _once(self, field, arguments, key):
        if key in self._by_key:
            first, payload = self._by_key[key]
            if first != arguments:
                raise UserError(
                    "The same idempotency key cannot be used with different parameters."
                )
            return payload
        if field in self.refusals:
            raise UserError(self.refusals[field])
        payload = getattr(self, field)(**arguments)
        self.made.append(field)
        if key:
            self._by_key[key] = arguments, payload
        return payload

    def _keep(self, *nodes):
        self._nodes |= {node["id"]: node for node in nodes}
        return nodes[0]

    def _find(self, id):
        if "/Refund/" in id:
            return next(r for order in self.all_orders for r in order["refunds"] if r["id"] == id)
        node = self._nodes.get(id)
        return None if isinstance(node, Order) and not self._is_visible(node) else node

    def _is_visible(self, order):
        return ALL_ORDERS in self.scopes or now() - order["processedAt"] < timedelta(days=60)

    def _order(self, id):
        return self._existing(id, "Order")

    def _edit(self, id):
        return self._existing(id, "The calculated order")

    def _variant(self, id):
        return self._existing(id, "The variant")

    def _existing(self, id, what):
        if (node := self._find(id)) is None:
            raise UserError(f"{what} does not exist.")
        return node


def _search(nodes, query):
    since = query and datetime.fromisoformat(re.fullmatch(r"updated_at:>='(.+)'", query)[1])
    found = (
        node | {"cursor": f"{node['updatedAt']:%Y%m%d%H%M%S} {books.number(node):>12}"}
        for node in nodes
        if not since or node["updatedAt"] >= since
    )
    return sorted(found, key=lambda node: node["cursor"])


def _suggestion(order, asked):
    lines = [
        each
        | {"lineItem": (line := order.line(each["lineItemId"]))}
        | {"quantity": min(each["quantity"], line["currentQuantity"])}
        | {
            "location": WAREHOUSE
            if line["variant"] and each["restockType"] != "NO_RESTOCK"
            else None
        }
        for each in asked
    ]
    left = order["shippingLines"][0]["discountedPriceSet"] - order.shipping_refunded
    return {"refundLineItems": lines, "shipping": {"maximumRefundableSet": left}}


def _share(order, asked):
    [payment] = (each for each in order["transactions"] if each["id"] == asked["parentId"])
    if asked["kind"] != "REFUND" or Decimal(asked["amount"]) > order.left_of(payment):
        raise UserError("Amount is greater than what is left of the transaction.")
    return payment, asked["amount"]


def _returnable(sent):
    return min(sent["quantity"], sent["lineItem"]["currentQuantity"])


def _taxed(order, line):
    """At the rate of the order's first line."""
    first = order["lineItems"][0]
    rate = books.tax_of(first) / books.net_of(first)
    line["taxLines"] = [{"priceSet": cents(books.net_of(line) * rate)}]
    return line
