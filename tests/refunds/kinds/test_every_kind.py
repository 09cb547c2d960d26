"""What the full policy gives for each kind and reason."""

from datetime import datetime, timedelta

import pytest

from countersign_contracts.base import now
from countersign_contracts.money import to_minor
from countersign_refunds.books.current import with_catalog
from countersign_refunds.kinds.forms import as_asked, buttons, mistake_in
from countersign_refunds.kinds.kind import Declined, Entitlement, NeedsPerson
from countersign_refunds.kinds.registry import assess
from countersign_refunds.orders.catalog import Product
from countersign_refunds.policy.article import policy_article
from countersign_refunds.policy.policy import InvalidPolicy, parse_policy
from tests.refunds.purchases import USUAL_POLICY, purchase
from tests.support.full_shop import COAT, FULL_POLICY, HOME, OFFICE, coats, lines, request, swap
from tests.support.shop import booking, delivered, line, order

POLICY = parse_policy(FULL_POLICY)
WITH_A_FEE = parse_policy(FULL_POLICY.replace("[returns]", '[returns]\nfee = { USD = "6.00" }'))
LAMP = line("Lamp", "40.00", id="l")
SPEAKER = line("Speaker", "150.00", id="s", category="Audio")
CHAIR = line("Chair", "90.00", id="h", category="furniture")
PLAN = order("A-1", "active", line("Care plan", "19.00"), renews_at=now() + timedelta(days=9))
NEXT_WEEK = now() + timedelta(days=7)
ZONE = USUAL_POLICY.zone


def bought(record, **product):
    catalog = coats() | product
    for variant in catalog["variants"]:
        variant["price_minor"] = to_minor(variant["price"], "USD")
    return with_catalog(purchase(record), [Product.model_validate(catalog)])


def result(record, asked, policy=POLICY, at=None):
    """What goes back and what is due, or else why nothing opens."""
    verdict = assess(policy, bought(record), asked, at or now())
    if isinstance(verdict, Entitlement):
        return verdict.amount_minor, verdict.due_minor
    return verdict.bar if isinstance(verdict, Declined) else verdict


def arrived(*goods, days_ago=4, **fields):
    return delivered("A-1", *goods, days_ago=days_ago, **fields)


def unshipped(*goods, **fields):
    return order("A-1", "pending", *goods, **{"shipping_address": HOME} | fields)


def sent(*goods, days_ago, **fields):
    return order("A-1", "shipped", *goods, shipped_at=now() - timedelta(days=days_ago), **fields)


@pytest.mark.parametrize(
    ("record", "asked", "expected"),
    [
        (arrived(SPEAKER), request(), (12000, 0)),
        (arrived(SPEAKER, days_ago=12), request(), "window_closed"),
        (arrived(SPEAKER, LAMP, days_ago=12), request(), (4000, 0)),
        (
            arrived(LAMP, shipping="8", shipping_address=HOME | {"country": "ie"}),
            request(),
            (4800, 0),
        ),
        (arrived(LAMP, shipping="8", shipping_address=HOME), request(), (4000, 0)),
        (arrived(SPEAKER, days_ago=60), request(reason="damaged"), (15000, 0)),
        (arrived(SPEAKER, days_ago=72), request(reason="damaged"), "window_closed"),
        (arrived(LAMP | {"final_sale": True}), request(reason="wrong_item"), (4000, 0)),
        (unshipped(LAMP), request(reason="damaged"), "not_yet_shipped"),
        (sent(LAMP, days_ago=11), request(reason="not_received"), "not_lost_yet"),
        (sent(LAMP, days_ago=90, shipping="8"), request(reason="not_received"), (4800, 0)),
        (
            sent(LAMP, COAT, days_ago=13, shipping="8"),
            request(reason="not_received", lines=lines("l")),
            (4000, 0),
        ),
        (order("A-1", "shipped", LAMP), request(reason="not_received"), NeedsPerson.MISSING_DATE),
        (arrived(SPEAKER, days_ago=200), request(reason="exception"), (15000, 0)),
        (
            arrived(LAMP, COAT, refunded="9"),
            request(reason="exception", lines=lines("l")),
            (4000, 0),
        ),
        (arrived(LAMP, refunded="9"), request(reason="goodwill", amount_minor=3100), (3100, 0)),
        (
            arrived(LAMP, refunded="9"),
            request(reason="goodwill", amount_minor=3101),
            "more_than_is_left",
        ),
        (arrived(COAT), swap("l"), (0, 0)),
        (arrived(COAT), swap("s"), (1000, 0)),
        (arrived(COAT, days_ago=45), swap("xl"), (0, 1500)),
        (arrived(COAT, discount="40"), swap("s"), (500, 0)),
        (arrived(COAT, discount="80"), swap("s"), (0, 0)),
        (arrived(COAT, discount="80"), swap("xl"), (0, 1500)),
        (arrived(COAT | {"tax": "8.00"}), swap("xl"), (0, 1650)),
        (arrived(COAT | {"discount": "40.00", "tax": "4.00"}), swap("xl"), (0, 1650)),
        (arrived(COAT, days_ago=55), swap("l"), "window_closed"),
        (arrived(COAT, days_ago=55), swap(None, reason="damaged"), (0, 0)),
        (arrived(COAT, days_ago=99), swap("l", reason="exception"), (0, 0)),
        (arrived(COAT), swap("xs"), "out_of_stock"),
        (arrived(COAT | {"variant_id": "coat-xs"}), swap(None), "out_of_stock"),
        (arrived(COAT), swap("of-another-make"), "another_product"),
        (arrived(COAT | {"final_sale": True}), swap("l"), "final_sale"),
        (arrived(COAT, currency="EUR"), swap("l"), NeedsPerson.NOT_IN_CATALOG),
        (arrived(COAT, refunded="9"), swap("l"), NeedsPerson.UNEXPLAINED_REFUND),
        (unshipped(COAT), swap("l"), "not_delivered"),
        (unshipped(COAT), swap("xl", "item_change"), (0, 1500)),
        (unshipped(COAT), swap("m", "item_change"), "no_change"),
        (arrived(COAT), swap("l", "item_change"), "already_shipped"),
        (unshipped(LAMP), request("address_change", address=OFFICE), (0, 0)),
        (unshipped(LAMP), request("address_change", address=HOME), "no_change"),
        (sent(LAMP, days_ago=1), request("address_change", address=OFFICE), "already_shipped"),
        (booking(hours=25), request("reschedule", starts_at=NEXT_WEEK), (0, 0)),
        (booking(hours=23), request("reschedule", starts_at=NEXT_WEEK), "too_little_notice"),
        (booking(), request("reschedule", starts_at=now()), "impossible_time"),
        (PLAN, request("subscription_cancel"), (0, 0)),
        (arrived(LAMP), request("subscription_cancel"), "not_a_subscription"),
    ],
)
def test_what_the_policy_gives(record, asked, expected):
    assert result(record, asked) == expected


@pytest.mark.parametrize(
    ("record", "asked"),
    [
        (arrived(COAT), swap("l")),
        (arrived(COAT), request(reason="damaged")),
        (unshipped(COAT), swap("l", "item_change")),
        (unshipped(COAT), request("address_change", address=OFFICE)),
        (booking(), request("reschedule", starts_at=NEXT_WEEK)),
        (PLAN, request("subscription_cancel")),
    ],
)
def test_a_kind_that_the_policy_leaves_out_goes_to_a_person(record, asked):
    assert result(record, asked, USUAL_POLICY) is NeedsPerson.NO_POLICY


def test_the_fee_is_charged_once_and_never_for_credit_claims_or_cancellations():
    def back(record, **asked):
        return result(record, request(**asked), WITH_A_FEE)

    assert back(arrived(LAMP, COAT)) == (11400, 0)
    assert back(arrived(LAMP), method="store_credit") == back(arrived(LAMP), reason="damaged")
    assert back(arrived(LAMP), reason="damaged") == back(unshipped(LAMP)) == (4000, 0)
    assert back(arrived(line("Pin", "5.00"))) == "fees_take_all"
    assert result(arrived(LAMP), request(method="store_credit"), USUAL_POLICY) == "no_store_credit"


def test_a_holiday_order_can_be_returned_through_its_fixed_last_day():
    gift = arrived(LAMP, placed_at="2025-12-25T04:00Z") | {"delivered_at": "2025-12-27T12:00Z"}
    inside, outside = (datetime.fromisoformat(f"2026-02-01T{time}Z") for time in ("04:59", "05:00"))

    assert result(gift, request(), at=inside) == (4000, 0)
    assert result(gift, request(), at=outside) == "window_closed"


def test_the_holiday_extension_never_shortens_the_window():
    late = arrived(LAMP, placed_at="2025-12-20T12:00Z") | {"delivered_at": "2026-01-25T12:00Z"}
    inside, outside = (datetime.fromisoformat(f"2026-02-{day}T17:00Z") for day in (24, 25))

    assert result(late, request(), at=inside) == (4000, 0)
    assert result(late, request(), at=outside) == "window_closed"


def test_the_catalog_gives_a_category_and_a_final_sale_mark_only_where_the_order_has_none():
    def verdict(marks, **product):
        by_name = arrived(line("Coat - M", "80.00", **marks))
        return assess(POLICY, bought(by_name, **product), request(), now())

    assert verdict({}, category="perishable").bar == "excluded_category"
    assert verdict({}, final_sale=True).bar == "final_sale"
    assert verdict({"final_sale": False}, final_sale=True).terms.lines[0].variant_id == "coat-m"


@pytest.mark.parametrize(
    ("record", "labels"),
    [
        (unshipped(COAT), ["Cancel", "Change an item", "Change the address"]),
        (unshipped(LAMP), ["Cancel", "Change the address"]),
        (sent(LAMP, days_ago=1), []),
        (booking(), ["Cancel", "Move the booking"]),
        (booking(hours=30), ["Move the booking"]),
        (PLAN, ["End the subscription"]),
        (arrived(COAT), ["Return", "Exchange"]),
        (arrived(COAT, days_ago=40), ["Exchange"]),
        (arrived(LAMP, COAT, refunded="9"), ["Return"]),
    ],
)
def test_an_order_shows_only_the_buttons_that_apply(record, labels):
    shown = buttons(POLICY, bought(record), now())

    assert [button.label for button in shown if not button.reason.is_claim] == labels


def test_a_button_lists_only_the_lines_that_it_applies_to():
    shown = buttons(POLICY, bought(arrived(LAMP, SPEAKER, days_ago=20)), now())

    assert {button.label: button.line_ids for button in shown}["Return"] == ["l"]


@pytest.mark.parametrize(
    ("asked", "named"),
    [
        (request("upgrade"), "'upgrade' is not one of refund"),
        (request(reason="goodwill", amount_minor=5), "Only staff"),
        (request(amount_minor=5), "Only goodwill"),
        (request("address_change"), "needs address"),
        (request("address_change", reason="damaged", address=HOME), "does not go with"),
        (request(address=HOME), "takes no address"),
        (request(lines=lines("x")), "no line 'x'"),
        (request(lines=lines("l", "l")), "only 1 × Lamp"),
    ],
)
def test_a_request_that_makes_no_sense_is_told_why(asked, named):
    assert named in mistake_in(asked, purchase(arrived(LAMP)).order, by_staff=False)


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ('countries = ["IE"]', 'countries = ["Ireland"]', "overrides[3].countries[1]"),
        ('countries = ["IE"]\n', "", "overrides[3]: needs categories"),
        ("until = 2026-01-31", "", "overrides[4]: changes nothing"),
        ("2025-12-24", "2025-10-24", "ends before it begins"),
        ("lost_after_days", "lost_after", "did you mean lost_after_days"),
        ('"receipt"', '"arrival"', "refund_on"),
        ("until = 2026", "until = 2025", "until is before placed_between ends"),
    ],
)
def test_a_mistake_in_the_new_keys_is_named(right, wrong, named):
    with pytest.raises(InvalidPolicy) as refusal:
        parse_policy(FULL_POLICY.replace(right, wrong))

    assert named in str(refusal.value)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (request(method="store_credit"), "for store credit."),
        (swap("l"), "exchange Coat for L (A-1)"),
        (swap("4111111111111111"), "exchange Coat for another variant (A-1)"),
        (request("exchange", lines=[{"line_id": COAT["id"]}]), "replace Coat (A-1)"),
        (request("reschedule", starts_at=NEXT_WEEK), f"{NEXT_WEEK.astimezone(ZONE):%A, %B}"),
        (request("reschedule", starts_at="0001-01-01T00:00+14:00"), "to another time"),
    ],
)
def test_a_form_in_words_gives_a_person_all_its_terms(asked, words):
    assert words in as_asked(USUAL_POLICY, bought(arrived(COAT)), asked, now())


def test_a_policy_from_format_1_keeps_its_version():
    assert USUAL_POLICY.version == "4934d3abc187"


def test_the_article_states_every_rule():
    article = policy_article(WITH_A_FEE)

    for fact in (
        *(
            "Each return costs $6.00",
            "store credit",
            "4 Mill Lane",
            "Furniture: refunded on receipt",
        ),
        "Audio: can be returned within 10 days of delivery; a restocking fee of 20%",
        *("sent to Ireland", "until January 31, 2026", "Within 50 days", "within 70 days"),
        *("12 days after dispatch", "24 hours before", "delivery address", "next renewal"),
    ):
        assert fact in article
