from datetime import date, datetime

import pytest
from babel.numbers import format_currency, get_decimal_symbol
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_refunds.orders.importing.dates import order_shown_by, parse_date
from countersign_refunds.orders.importing.layouts.totals import add_tax
from countersign_refunds.orders.importing.numbers import mark_shown_by, parse_number

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
SPELLINGS = {
    "%Y-%m-%d %H:%M": None,
    "%d.%m.%Y %H:%M": None,
    "%a, %d %b %Y %H:%M:%S": None,
    "%B %d, %Y at %I:%M %p": None,
    "%d-%b-%y %H:%M": None,
    "%d/%m/%Y %H:%M": "dmy",
    "%m/%d/%y %I:%M:%S %p": "mdy",
}
days = st.dates(date(2000, 1, 1), date(2099, 12, 31))


@quick
@given(st.decimals(0, 10**9, places=2), st.sampled_from(["en_US", "de", "fr", "de_CH", "en_IN"]))
def test_an_amount_reads_back_from_any_countrys_spelling(amount, locale):
    text = format_currency(amount, "EUR", locale=locale)

    assert mark_shown_by(text) == get_decimal_symbol(locale)
    assert parse_number(text, None) == amount


@quick
@given(days, st.times(), st.sampled_from(list(SPELLINGS)))
def test_a_time_reads_back_from_any_spelling(day, clock, spelling):
    moment = datetime.combine(day, clock.replace(second=0, microsecond=0))

    assert parse_date(moment.strftime(spelling), SPELLINGS[spelling]) == moment


@quick
@given(days)
def test_day_and_month_are_never_guessed(day):
    text = day.strftime("%d/%m/%Y")

    if day.day > 12 or day.day == day.month:
        assert parse_date(text, order_shown_by(text)) == day
    else:
        with pytest.raises(ValueError, match="--date-order"):
            parse_date(text, order_shown_by(text))


@pytest.mark.parametrize("text", ["March 2027", "4 March", "2027", "soon", "2027-03-04 10:00 CST"])
def test_a_partial_date_is_not_completed_by_guessing(text):
    with pytest.raises(ValueError, match="is not a date"):
        parse_date(text, "dmy")


@quick
@given(st.lists(st.tuples(st.integers(1, 10**6), st.booleans()), max_size=8), st.integers(1, 10**6))
def test_spread_tax_adds_up_and_is_within_a_cent_of_each_taxable_lines_share(items, tax):
    items = [(100, True), *items]
    lines = [{"unit_price_minor": price, "quantity": 1} for price, _ in items]
    base = sum(price for price, taxable in items if taxable)

    add_tax(lines, tax, [taxable for _, taxable in items])

    assert sum(line.get("tax_minor", 0) for line in lines) == tax
    for line, (price, taxable) in zip(lines, items, strict=True):
        assert abs(line.get("tax_minor", 0) * base - tax * price * taxable) < base
