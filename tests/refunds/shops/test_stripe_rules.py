from uuid import uuid4

import pytest

from countersign_contracts.money import to_minor
from countersign_contracts.requests import Terms
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.orders.order import Line, Order, Payment
from countersign_refunds.payouts.split import Shares, shares
from countersign_refunds.shops.stripe.amounts import from_stripe, to_stripe
from countersign_refunds.shops.stripe.routing import to_the_card
from tests.refunds.purchases import with_request

GIFT = Payment(method="Gift card", amount_minor=2500)
CARD = Payment(method="credit_card", amount_minor=3500, reference="pi_1")


def paid_with(*payments, currency="USD"):
    return Order(
        id="A-1",
        customer_email="ada@example.com",
        currency=currency,
        status="pending",
        lines=[Line(name="Vase", unit_price_minor=6000)],
        payments=payments or None,
    )


@pytest.mark.parametrize(
    ("payments", "amount", "already", "expected"),
    [
        ((GIFT, CARD), 6000, 0, Shares(3500, 2500, "pi_1")),
        ((GIFT, CARD), 3000, 3000, Shares(500, 2500, "pi_1")),
        ((GIFT, CARD), 1000, 4000, Shares(0, 1000, "pi_1")),
        ((GIFT,), 1000, 0, Shares(0, 1000, None)),
        ((), 6000, 0, Shares(6000, 0, None)),
    ],
)
def test_the_card_gets_at_most_what_is_left_of_its_payment(payments, amount, already, expected):
    assert shares(paid_with(*payments), amount, already) == expected


@pytest.mark.parametrize(
    ("currency", "amount"),
    {"USD": 50000, "JPY": 500, "ISK": 50000, "HUF": 50000, "TWD": 50000, "KWD": 500000}.items(),
)
def test_five_hundred_is_scaled_to_stripes_unit_and_back(currency, amount):
    assert to_stripe(to_minor(500, currency), currency) == amount
    assert from_stripe(amount, currency) == to_minor(500, currency)


def test_the_last_fils_that_stripe_cannot_send_go_to_a_person():
    payout = Payout(approval_id=uuid4(), order_id="A-1", currency="KWD", amount_minor=1234)
    whole = Entitlement(rule="", summary="", terms=Terms(), amount_minor=1234)
    purchase = Purchase(order=paid_with(CARD, currency="KWD"))

    sent = to_the_card(
        with_request(purchase, whole, "approved", approval_id=payout.approval_id), payout
    )

    assert (sent.card_minor, sent.manual_minor) == (1230, 4)
