"""Orders and products in Shopify's own shape, with the figures that Shopify derives."""

from decimal import Decimal
from itertools import count

from countersign_contracts.base import now

_numbers = count(5001)


class UserError(Exception):
    pass


def new(kind, /, **fields):
    return {"__typename": kind, "id": f"gid://shopify/{kind}/{next(_numbers)}"} | fields


def number(node):
    return node["id"].rpartition("/")[2]


def cents(amount):
    return Decimal(amount).quantize(Decimal("0.01"))


def product(title, prices, **fields):
    """`prices` is one price, or one for each size."""
    made = new("Product", title=title, status="ACTIVE", productType="", tags=[], isGiftCard=False)
    by_option = (
        {("Size", size): price for size, price in prices.items()}
        if isinstance(prices, dict)
        else {("Title", "Default Title"): prices}
    )
    made["variants"] = [
        new(
            "ProductVariant",
            product=made,
            displayName=f"{title} - {value}" if name == "Size" else title,
            price=Decimal(price),
            availableForSale=True,
            selectedOptions=[{"name": name, "value": value}],
            inventoryItem={"requiresShipping": True},
        )
        for (name, value), price in by_option.items()
    ]
    made.update({"updatedAt": now()} | fields)
    return made


def item(what, quantity=1, *, price=None, discount="0", tax="0", **fields):
    """Of a variant, or with a name and a price of its own. Discount and tax are the line's."""
    variant = None if isinstance(what, str) else what
    made = new(
        "LineItem",
        name=variant["displayName"] if variant else what,
        variant=variant,
        product=variant and variant["product"],
        quantity=quantity,
        currentQuantity=quantity,
        unfulfilledQuantity=quantity,
        requiresShipping=True,
        isGiftCard=False,
        originalUnitPriceSet=Decimal(price or variant["price"]),
        discountAllocations=[{"allocatedAmountSet": Decimal(discount)}]
        if Decimal(discount)
        else [],
        taxLines=[{"priceSet": Decimal(tax)}] if Decimal(tax) else [],
    )
    return made | fields


def tax_of(line):
    return sum(tax["priceSet"] for tax in line["taxLines"])


def net_of(line):
    discounts = sum(each["allocatedAmountSet"] for each in line["discountAllocations"])
    return line["originalUnitPriceSet"] * line["quantity"] - discounts


class Order(dict):
    """Its methods are what staff, carriers and our mutations do to it."""

    def __init__(self, name, email, items, shipping="0", shipping_tax="0", paid=None, **fields):
        """`paid` has an amount for each gateway. Without it, a card paid the total."""
        taxes = [{"priceSet": Decimal(shipping_tax)}] if Decimal(shipping_tax) else []
        self.update(
            new("Order", name=name, email=email, lineItems=list(items)),
            processedAt=now(),
            updatedAt=now(),
            currencyCode="USD",
            presentmentCurrencyCode="USD",
            taxesIncluded=False,
            displayFulfillmentStatus="UNFULFILLED",
            returnStatus="NO_RETURN",
            shippingAddress={"firstName": "Ada", "lastName": "Byron", "phone": "+12025550143"}
            | {"address1": "1 Elm St", "address2": "Apt 2", "city": "Albany", "zip": "12207"}
            | {"provinceCode": "NY", "countryCodeV2": "US"},
            shippingLines=[{"discountedPriceSet": Decimal(shipping), "taxLines": taxes}],
            totalPriceSet=self.total,
            totalReceivedSet=lambda: self.moved("SALE"),
            totalRefundedSet=lambda: self.moved("REFUND"),
            totalOutstandingSet=self.outstanding,
            totalTipReceivedSet=Decimal(0),
            **{name: [] for name in ("disputes", "fulfillments", "refunds", "returns")},
        )
        self.update(fields)
        self["transactions"] = [
            _transaction("SALE", gateway, amount)
            for gateway, amount in (
                {"shopify_payments": self.total()} if paid is None else paid
            ).items()
        ]
        self.restocked, self.shipping_refunded = [], Decimal(0)

    def line(self, id):
        wanted = id.rpartition("/")[2]
        if found := [line for line in self["lineItems"] if number(line) == wanted]:
            return found[0]
        raise UserError("Line item does not exist.")

    def worth(self, line, units):
        whole = net_of(line) + (0 if self["taxesIncluded"] else tax_of(line))
        return cents(whole * units / line["quantity"])

    def shipping(self):
        [line] = self["shippingLines"]
        return line["discountedPriceSet"] + (0 if self["taxesIncluded"] else tax_of(line))

    def total(self):
        extras = self.get("originalTotalDutiesSet", 0) + self.shipping()
        return extras + sum(self.worth(line, line["quantity"]) for line in self["lineItems"])

    def outstanding(self):
        lines = self["lineItems"]
        gone = sum(self.worth(n, n["quantity"] - n["currentQuantity"]) for n in lines)
        return self.total() - gone - self.moved("SALE") + self.moved("REFUND")

    def moved(self, kind):
        made = (each for each in self["transactions"] if each["status"] == "SUCCESS")
        return sum((each["amountSet"] for each in made if each["kind"] == kind), Decimal(0))

    def touch(self):
        self["updatedAt"] = now()
        return self

    def ship(self, *lines, status="FULFILLED", at=None, tracking=None, **fields):
        lines = lines or [line for line in self["lineItems"] if line["unfulfilledQuantity"]]
        parcel = new(
            "Fulfillment",
            status="SUCCESS",
            displayStatus=status,
            createdAt=at or now(),
            updatedAt=at or now(),
            deliveredAt=(at or now()) if status == "DELIVERED" else None,
            requiresShipping=any(line["requiresShipping"] for line in lines),
            trackingInfo=[{"number": tracking}] if tracking else [],
            sent=[
                new("FulfillmentLineItem", lineItem=line, quantity=line["unfulfilledQuantity"])
                for line in lines
            ],
        )
        for line in lines:
            line["unfulfilledQuantity"] = 0
        self["fulfillments"].append(parcel | fields)
        return self.touch()

    def deliver(self, *lines, **fields):
        return self.ship(*lines, status="DELIVERED", **fields)

    def refund(self, amount="0", lines=(), note=None, status="SUCCESS", shares=None):
        """`lines` pairs a line with its units, and `shares` a payment with its amount."""
        if shares is None:
            shares = [(self["transactions"][0], amount)] if Decimal(amount) else []
        transactions = [
            _transaction("REFUND", payment["gateway"], part)
            | {"status": status, "parentTransaction": payment if "id" in payment else None}
            for payment, part in shares
        ]
        for line, units in lines:
            line["currentQuantity"] -= units
            line["unfulfilledQuantity"] = min(line["unfulfilledQuantity"], line["currentQuantity"])
        made = new(
            "Refund",
            note=note,
            transactions=transactions,
            refundLineItems=[{"lineItem": line, "quantity": units} for line, units in lines],
            totalRefundedSet=lambda: sum(
                (each["amountSet"] for each in transactions if each["status"] == "SUCCESS"),
                cents(0),
            ),
        )
        self["transactions"] += transactions
        self["refunds"].append(made)
        self.touch()
        return made

    def edit(self, remove=(), add=()):
        if remove:
            self.refund(lines=remove)
        self["lineItems"] += add
        return self.touch()

    def left_of(self, payment):
        returned = (
            each["amountSet"]
            for each in self["transactions"]
            if each.get("parentTransaction") is payment and each["status"] != "FAILURE"
        )
        return payment["amountSet"] - sum(returned)


def _transaction(kind, gateway, amount):
    made = new("OrderTransaction", kind=kind, status="SUCCESS", amountSet=Decimal(amount))
    return made | {"gateway": gateway, "manualPaymentGateway": gateway == "Bank Deposit"}
