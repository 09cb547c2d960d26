import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_contracts.money import MAX_MINOR, format_money, to_major, to_minor


@pytest.mark.parametrize(
    ("major", "currency", "minor", "shown"),
    [
        ("1234.50", "USD", 123450, "$1,234.50"),
        ("500", "JPY", 500, "¥500"),
        ("6000.00", "JPY", 6000, "¥6,000"),
        ("1.234", "KWD", 1234, "KWD1.234"),
    ],
)
def test_each_currency_has_its_own_decimals(major, currency, minor, shown):
    assert to_minor(major, currency) == minor
    assert format_money(minor, currency) == shown


@pytest.mark.parametrize(
    ("major", "currency", "cause"),
    [
        ("500.5", "JPY", "decimals"),
        ("1.005", "USD", "decimals"),
        ("1." + "0" * 40 + "1", "USD", "decimals"),
        ("-1", "USD", "negative"),
        ("NaN", "USD", "not an amount"),
        ("1,50", "EUR", "not an amount"),
        ("1e400", "USD", "too large"),
    ],
)
def test_an_amount_is_refused_rather_than_rounded(major, currency, cause):
    with pytest.raises(ValueError, match=cause):
        to_minor(major, currency)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, MAX_MINOR), st.sampled_from(["USD", "JPY", "KWD"]))
def test_minor_units_survive_being_written_out(minor, currency):
    assert to_minor(str(to_major(minor, currency)), currency) == minor
