"""An amount that a person types is read as it was meant, or refused with the cause."""

import random
import re
from decimal import Decimal

import pytest
from babel.numbers import format_currency

from countersign_contracts.money import decimals, format_money, to_major
from countersign_contracts.typed_money import read_amount

MEANT = {
    5050: ["50.50", "50,50", "50,5", " $ 50.50 ", "50,50 usd", "US$50.50", "５０．５０", "٥٠٫٥٠"],
    5000: ["50", "$50", "50$", "50.", "+50", "050", "५०"],
    50: [".5", "0,50", "0.500"],
    100_000: ["1,000", "1 000", "1\u202f000,00", "1’000.00", "1000.000"],
    100_050: ["1.000,50", "1,000.50"],
    100_000_000: ["1.000.000", "1,000,000", "10,00,000"],
}
REFUSED = {
    "in digits": ["1e1", "1E+1", "0x10", "1_000", "5²", "½", "50k", "ten", "NaN", "", "9" * 99],
    "decimals or thousands": ["1.000", "50.505"],
    "2 decimals": ["0.505", "1234.567", "1,000.505"],
    "out of place": ["50 50", "1,000,50", "1.2.3", "5,,0", "1,00.50", "1,000 000", "1000,000"],
    "negative": ["-5", "−5", "$-5", "-$5", "(5)", "5-"],
    "not in USD": ["€50", "50 eur", "CA$50", "HK$50", "C$50", "¥50", "50 kr", "5 mil"],
    "too large": ["9" * 20],
}


@pytest.mark.parametrize(("minor", "spellings"), MEANT.items())
def test_an_amount_is_read_as_it_was_meant(minor, spellings):
    assert [read_amount(typed, "USD") for typed in spellings] == [minor] * len(spellings)


@pytest.mark.parametrize(("cause", "spellings"), REFUSED.items())
def test_anything_else_is_refused_with_its_cause(cause, spellings):
    for typed in spellings:
        with pytest.raises(ValueError, match=cause):
            read_amount(typed, "USD")


@pytest.mark.parametrize("currency", ["EUR", "BRL", "SEK", "KWD"])
def test_a_lone_comma_is_no_thousand_where_it_may_begin_decimals(currency):
    with pytest.raises(ValueError, match="decimals or thousands"):
        read_amount("1,500", currency)
    assert read_amount("1 500", currency) == 1500 * 10 ** decimals(currency)


def test_a_dollar_sign_with_letters_fits_only_its_own_currency():
    for sign, currency in {"HK$": "HKD", "AU$": "AUD", "NT$": "TWD", "RD$": "DOP"}.items():
        assert read_amount(f"{sign}50", currency) == 5000
        with pytest.raises(ValueError, match="not in CAD"):
            read_amount(f"{sign}50", "CAD")


def test_an_amount_as_any_country_writes_it_is_never_read_as_another():
    chance = random.Random(19)
    locales = ["en_US", "de_DE", "fr_FR", "es_ES", "en_IN", "pt_BR", "sv_SE"]
    for _ in range(3000):
        currency = chance.choice(["USD", "EUR", "GBP", "JPY", "KWD", "INR"])
        minor = chance.randrange(10 ** chance.randint(1, 12))
        minor -= minor % 10 ** chance.choice([0, decimals(currency)])
        major = to_major(minor, currency)
        pattern = chance.choice(["#,##0.###", "0.###", "#,##0.### ¤¤"])
        typed = format_currency(
            major, currency, pattern, chance.choice(locales), currency_digits=chance.random() < 0.5
        )
        assert read_amount(format_money(minor, currency), currency) == minor
        assert read_amount(str(major), currency) == minor
        # In dinars, only knowing the country could tell a German's 1.000 from one dinar.
        if currency == "KWD" and re.fullmatch(r"\d{1,3}\.\d{3}( KWD)?", typed):
            continue
        try:
            assert read_amount(typed, currency) == minor, typed
        except ValueError as error:
            assert "decimals or thousands" in str(error)
            assert re.fullmatch(r"\d{1,3}[.,]\d{3}( \w{3})?", typed)


def test_whatever_is_accepted_has_the_digits_that_were_typed():
    chance, accepted = random.Random(19), 0
    for _ in range(20_000):
        typed = "".join(chance.choices("0011559.,' -e$", k=chance.randint(1, 9)))
        try:
            amount = Decimal(read_amount(typed, "USD"))
        except ValueError:
            continue
        accepted += 1
        assert str(amount).strip("0") == re.sub(r"\D", "", typed).strip("0"), typed
        assert not set(typed) & set("-e")
    assert accepted > 1000
