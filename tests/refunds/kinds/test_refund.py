from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_contracts.base import now
from countersign_contracts.money import to_major
from countersign_contracts.requests import Request, Terms
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.kinds.kind import Declined, Entitlement, NeedsPerson
from countersign_refunds.kinds.refund.wording import Bar
from countersign_refunds.kinds.registry import assess
from countersign_refunds.policy.policy import NO_POLICY, parse_policy
from tests.refunds.purchases import USUAL_POLICY, purchase, with_request
from tests.support.shop import POLICY, booking, delivered, line, order

SHIPPING_BACK = parse_policy(POLICY.replace("[returns]", "[returns]\nrefund_shipping = true"))


def refund_request(bought, units):
    return Request(order_id=bought.order.id, terms=Terms(lines=bought.order.listing(units)))


def ask(bought, policy=USUAL_POLICY, at=None, **units):
    """Keyword arguments give units by line name. With none, it asks for all that is left."""
    wanted = {f"{name}#1": count for name, count in units.items()} or bought.remaining
    return assess(policy, bought, refund_request(bought, wanted), at or now())


def in_turn(bought, *requests, policy=USUAL_POLICY):
    amounts = []
    for units in requests:
        entitlement = ask(bought, policy, **units)
        amounts.append(entitlement.amount_minor)
        bought = with_request(bought, entitlement)
    return amounts


@pytest.mark.parametrize(
    ("notice", "owed"),
    [
        (timedelta(hours=48), 9999),
        (timedelta(hours=48, seconds=-1), 4999),
        (timedelta(hours=24), 4999),
        (timedelta(hours=24, seconds=-1), None),
        (timedelta(hours=-1), None),
    ],
)
def test_a_booking_gets_its_tier_rounded_down(notice, owed):
    visit = purchase(booking(price="99.99"))

    verdict = ask(visit, at=visit.order.starts_at - notice)

    assert verdict.amount_minor == owed if owed else verdict == Declined(Bar.TOO_LITTLE_NOTICE)


def test_notice_is_elapsed_time_across_a_clock_change():
    zone = ZoneInfo("America/New_York")
    visit = purchase(
        booking(price="100.00") | {"starts_at": datetime(2027, 3, 15, 10, tzinfo=zone)}
    )

    assert ask(visit, at=datetime(2027, 3, 13, 10, tzinfo=zone)).amount_minor == 5000


def test_the_window_ends_at_midnight_in_the_shops_zone():
    policy = parse_policy(POLICY.replace("New_York", "Los_Angeles"))
    late_on_new_years_day = {"delivered_at": "2027-01-02T07:00Z"}
    vase = purchase(delivered("A", line("vase", "10")) | late_on_new_years_day)

    inside, outside = (
        ask(vase, policy, datetime.fromisoformat(f"2027-02-01T{time}Z"))
        for time in ("07:59", "08:00")
    )

    assert (inside.amount_minor, outside) == (1000, Declined(Bar.WINDOW_CLOSED))


def test_single_returns_total_exactly_what_was_paid():
    pens = purchase(delivered("A", line("pen", "23.90", quantity=10), discount="59.75"))

    amounts = in_turn(pens, *[{"pen": 1}] * 10)

    assert set(amounts) == {1792, 1793}
    assert sum(amounts) == ask(pens).amount_minor == 17925


def test_a_discount_is_spread_by_value_and_tax_follows_its_line():
    lines = line("coat", "70", tax="6.30"), line("hat", "30")
    bought = purchase(delivered("A", *lines, discount="10", shipping="5"))

    assert in_turn(bought, {"hat": 1}, {"coat": 1}) == [2700, 6930]


@pytest.mark.parametrize(("shipping", "owed"), [("0", [2000, 2000]), ("5.01", [2250, 2251])])
def test_shipping_goes_back_in_shares_and_only_if_it_was_paid(shipping, owed):
    bought = purchase(delivered("A", line("cup", "20", quantity=2), shipping=shipping))

    assert in_turn(bought, {"cup": 1}, {"cup": 1}, policy=SHIPPING_BACK) == owed


def test_cancelling_returns_final_sale_lines_and_shipping_with_the_last_unit():
    lines = line("rug", "50", final_sale=True), line("mat", "10")
    bought = purchase(order("A", "pending", *lines, shipping="4"))

    assert in_turn(bought, {"rug": 1}, {"mat": 1}) == [5000, 1400]
    assert with_request(bought, ask(bought, rug=1)).status == "pending"
    assert with_request(bought, ask(bought), "pending").status == "pending"
    assert with_request(bought, ask(bought)).status == "cancelled"


def test_ineligible_lines_are_left_out_and_named():
    lines = (
        line("rug", "50", final_sale=True),
        line("jam", "5", category="Gifts, Food > Perishable"),
    )
    bought = purchase(delivered("A", *lines, line("mat", "10")))

    verdict = ask(bought)

    assert verdict.amount_minor == 1000
    assert [(row.label, row.note) for row in verdict.breakdown[1:]] == [
        ("rug", "left out: final sale"),
        ("jam", "left out: excluded category"),
    ]
    assert ask(bought, rug=1).bar == Bar.FINAL_SALE


def test_an_unexplained_refund_is_subtracted_only_from_all_that_is_left():
    lines = line("coat", "70"), line("hat", "30"), line("pin", "5")
    bought = purchase(delivered("A", *lines))
    pin = ask(bought, pin=1)
    bought = purchase(delivered("A", *lines, refunded="20"))

    assert ask(bought, hat=1) is NeedsPerson.UNEXPLAINED_REFUND
    assert ask(bought).amount_minor == 8500
    assert ask(with_request(bought, pin)).amount_minor == 8000
    assert ask(with_request(bought, pin, "pending")) is NeedsPerson.UNEXPLAINED_REFUND


def test_an_unexplained_refund_may_be_for_a_line_that_is_left_out():
    lines = line("rug", "50", final_sale=True), line("mat", "60")

    assert ask(purchase(delivered("A", *lines, refunded="50"))) is NeedsPerson.UNEXPLAINED_REFUND


def test_a_refund_that_names_its_lines_takes_only_those():
    lines = line("cup", "10", quantity=3), line("pot", "60")
    refund = {"id": "r1", "amount": "14", "lines": [{"line_id": "cup#1", "quantity": 1}]}
    bought = purchase(order("A", "pending", *lines, shipping="5", refunds=[refund], refunded="14"))

    assert in_turn(bought, {"pot": 1}, {"cup": 3}) == [6000, 2100]


def test_what_is_unpaid_comes_off_the_whole_and_is_not_charged_to_one_item():
    paid = [{"method": "card", "amount": "88"}]
    bought = purchase(
        delivered("A", line("bag", "80"), line("cover", "35"), shipping="8", payments=paid)
    )

    assert ask(bought).amount_minor == 8000
    assert ask(bought, cover=1) is NeedsPerson.PARTLY_PAID


def test_a_tip_goes_back_only_with_the_whole_cancellation():
    extras = {"shipping": "5", "tip": "4.50"}

    assert ask(purchase(order("A", "pending", line("hat", "30"), **extras))).amount_minor == 3950
    returned = purchase(delivered("A", line("hat", "30"), **extras))
    assert ask(returned, SHIPPING_BACK).amount_minor == 3500


def test_shipping_does_not_count_on_a_sibling_that_still_waits():
    bought = purchase(order("A", "pending", line("rug", "50"), line("mat", "10"), shipping="4"))

    assert ask(with_request(bought, ask(bought, rug=1), "pending"), mat=1).amount_minor == 1000


@pytest.mark.parametrize(("transit", "last_day"), [("", 37), ("transit_days = 2", 32)])
def test_without_news_of_delivery_the_window_runs_from_dispatch_plus_transit(transit, last_day):
    policy = parse_policy(POLICY.replace("[returns]", f"[returns]\n{transit}"))
    sent = purchase(
        order("A", "shipped", line("hat", "30"), untracked=True, shipped_at="2027-05-03T15:00Z")
    )
    first, last, late = (
        ask(sent, policy, sent.order.shipped_at + timedelta(days=days))
        for days in (0, last_day, last_day + 1)
    )

    assert (first.amount_minor, last.amount_minor) == (3000, 3000)
    assert late == Declined(Bar.WINDOW_CLOSED)


def test_the_reviewer_is_told_when_a_category_could_not_be_checked():
    bought = purchase(delivered("A", line("card", "50"), line("hat", "30", category="clothes")))

    assert ["category is unknown" in row.note for row in ask(bought).breakdown] == [True, False]


def test_the_orders_other_refunds_count_towards_the_lead():
    bought = purchase(delivered("A", line("sofa", "450"), line("table", "450")))
    beside_a_request = with_request(bought, ask(bought, sofa=1), "pending")
    beside_the_shops = purchase(delivered("A", line("sofa", "900"), refunded="60"))

    roles = [
        USUAL_POLICY.required_role(each, 45000)
        for each in (bought, beside_a_request, beside_the_shops)
    ]

    assert roles == ["reviewer", "lead", "lead"]


def test_a_deposit_limits_the_refund():
    visit = purchase(booking(price="200", payments=[{"method": "card", "amount": "50"}]))

    assert ask(visit).amount_minor == 5000
    assert ask(visit, at=visit.order.starts_at - timedelta(hours=30)).amount_minor == 2500


def test_a_cancelled_order_whose_payout_failed_goes_to_a_person():
    visit = purchase(booking())
    failed = with_request(visit, ask(visit), "failed").requests
    cancelled = purchase(booking() | {"status": "cancelled"}).order

    assert ask(Purchase(order=cancelled, requests=failed)) is NeedsPerson.FAILED_PAYOUT


@pytest.mark.parametrize("state", ["pending", "withdrawing", "approved", "paid"])
def test_an_open_or_paid_request_holds_its_units(state):
    bought = purchase(delivered("A", line("hat", "30"), line("cap", "9")))

    assert ask(with_request(bought, ask(bought, hat=1), state), hat=1).bar is Bar.ALREADY_REFUNDED


@pytest.mark.parametrize("state", ["rejected", "withdrawn", "expired", "failed"])
def test_a_closed_unpaid_request_frees_its_units(state):
    bought = purchase(delivered("A", line("hat", "30")))

    assert ask(with_request(bought, ask(bought), state)).amount_minor == 3000


def test_a_refund_follows_its_line_through_an_import_or_else_goes_to_a_person():
    hat, coat = line("hat", "30"), line("coat", "70")
    bought = purchase(delivered("A", hat, coat))
    requests = with_request(bought, ask(bought, hat=1)).requests

    def reimported(*lines):
        return Purchase(order=purchase(delivered("A", *lines)).order, requests=requests)

    assert ask(reimported(coat, hat)).amount_minor == 7000
    assert ask(reimported(coat, line("beanie", "30"))) is NeedsPerson.ORDER_CHANGED


@pytest.mark.parametrize(
    ("record", "verdict"),
    [
        (order("A", "completed", line("x", "1")), NeedsPerson.COMPLETED_WORK),
        (order("A", "active", line("x", "1")), NeedsPerson.SUBSCRIPTION),
        (order("A", "scheduled", line("x", "1")), NeedsPerson.MISSING_DATE),
        (order("A", "delivered", line("x", "1")), NeedsPerson.MISSING_DATE),
        (order("A", "shipped", line("x", "1")), Declined(Bar.NOT_YET_DELIVERED)),
        (order("A", "cancelled", line("x", "1")), Declined(Bar.ALREADY_CANCELLED)),
        (order("A", "pending", line("x", "1"), payments=[]), Declined(Bar.NOTHING_PAID)),
        (booking(discrepancy="The total is wrong."), NeedsPerson.DOES_NOT_ADD_UP),
        (booking(price="10", refunded="10"), Declined(Bar.ALREADY_REFUNDED)),
    ],
)
def test_what_the_policy_does_not_pay(record, verdict):
    assert ask(purchase(record)) == verdict


def test_without_a_policy_a_person_decides():
    assert ask(purchase(booking()), NO_POLICY) is NeedsPerson.NO_POLICY


@st.composite
def orders(draw):
    currency = draw(st.sampled_from(["JPY", "USD", "KWD"]))
    minor = st.integers(0, 50_000)
    lines = draw(st.lists(st.tuples(minor, st.integers(1, 5), minor), min_size=1, max_size=4))
    worth = sum(price * quantity for price, quantity, _ in lines)
    return purchase(
        delivered(
            "A",
            *(
                line(f"item {n % 3}", to_major(price, currency), quantity=quantity)
                | {"tax": to_major(tax, currency)}
                for n, (price, quantity, tax) in enumerate(lines)
            ),
            currency=currency,
            status=draw(st.sampled_from(["pending", "delivered"])),
            discount=to_major(draw(st.integers(0, worth)), currency),
            shipping=to_major(draw(minor), currency),
            refunded=to_major(draw(st.just(0) | minor), currency),
        )
    )


@settings(derandomize=True, deadline=None, max_examples=300)
@given(orders(), st.randoms(use_true_random=False))
def test_partial_refunds_sum_to_exactly_what_was_paid(bought, random):
    """In any order and any steps, with some requests rejected after later ones were made."""
    for _ in range(6):
        if not bought.remaining:
            break
        key, left = random.choice(sorted(bought.remaining.items()))
        verdict = assess(
            SHIPPING_BACK, bought, refund_request(bought, {key: random.randint(1, left)}), now()
        )
        if isinstance(verdict, Entitlement):
            assert verdict.amount_minor == sum(row.amount_minor for row in verdict.breakdown) > 0
            bought = with_request(bought, verdict, random.choice(["paid", "pending"]))
        if random.random() < 0.3 and bought.undecided:
            rejected = random.choice(bought.undecided)
            others = tuple(request for request in bought.requests if request is not rejected)
            bought = Purchase(order=bought.order, requests=others)
    bought = Purchase(order=bought.order, requests=bought.granted)
    if isinstance(rest := ask(bought, SHIPPING_BACK), Entitlement):
        bought = with_request(bought, rest)

    refunded = sum(request.amount_minor for request in bought.requests)
    assert refunded == max(0, bought.order.paid_minor - bought.order.refunded_minor)
