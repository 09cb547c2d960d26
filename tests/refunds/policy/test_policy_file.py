import pytest

from countersign_refunds.policy.policy import InvalidPolicy, parse_policy
from tests.refunds.purchases import purchase
from tests.support.shop import POLICY, booking


def test_the_version_follows_the_meaning_not_the_text():
    reworded = """
        time_zone = "America/New_York"  # the shop's
        approval.lead_above.usd = 500
        [returns]
        excluded_categories = ["Perishable", "gift card"]
        window_days = 30
        refund_shipping = false
        [[bookings.tiers]]
        percent = 50
        hours_before = 24
        [[bookings.tiers]]
        hours_before = 48
        percent = 100
    """

    assert parse_policy(reworded).version == parse_policy(POLICY).version
    assert parse_policy(POLICY.replace("30", "31")).version != parse_policy(POLICY).version


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("window_days", "window_day", r"returns.window_day: .*did you mean window_days"),
        ("= 30", '= "30"', r"returns.window_days: should be a valid integer"),
        ("percent = 100", "percent = 110", r"bookings.tiers\[1\].percent: .*100"),
        ("percent = 100", "percent = 10", r"bookings.tiers: 48 hours' notice gets a lower"),
        ("= 24", "= 48", r"bookings.tiers: two tiers"),
        ("New_York", "NewYork", r"time_zone: .*did you mean America/New_York"),
        ("USD", "USX", r"approval.lead_above: 'USX' is not"),
        ('"500.00"', '"500.001"', r"approval.lead_above: .*decimals"),
        ("[returns]", "", r"bookings.window_days: is in the wrong section"),
        ("[returns]", "[returns", r"not valid TOML.*line 5"),
    ],
)
def test_a_mistake_is_named_with_its_key(right, wrong, message):
    with pytest.raises(InvalidPolicy, match=message):
        parse_policy(POLICY.replace(right, wrong))


def test_a_lead_is_needed_above_the_limit_and_for_an_unlisted_currency():
    def role(amount, currency):
        return parse_policy(POLICY).required_role(purchase(booking(currency=currency)), amount)

    assert [role(50000, "USD"), role(50001, "USD"), role(1, "EUR")] == ["reviewer", "lead", "lead"]
