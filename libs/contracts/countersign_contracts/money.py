"""Money is a whole number of a currency's smallest unit. Floats never touch it."""

from decimal import Decimal, InvalidOperation
from functools import cache
from typing import Annotated

from babel.numbers import format_currency, get_currency_precision, is_currency
from pydantic import AfterValidator, Field

from countersign_contracts.language import spoken

# Leaves room to add and multiply amounts within a Postgres bigint and a JavaScript number.
MAX_MINOR = 10**14


@cache
def known_currency(code: str) -> str:
    currency = code.strip().upper()
    if not is_currency(currency):
        raise ValueError(f"{code[:20]!r} is not an ISO 4217 currency code such as USD")
    return currency


Currency = Annotated[str, AfterValidator(known_currency)]
Minor = Annotated[int, Field(strict=True, ge=0, le=MAX_MINOR)]
PositiveMinor = Annotated[int, Field(strict=True, gt=0, le=MAX_MINOR)]


@cache
def decimals(currency: str) -> int:
    return get_currency_precision(currency)


def to_minor(major: str | int | Decimal, currency: str) -> int:
    """Reads "12.50" as 1250 cents. An amount that the currency cannot hold is never rounded."""
    try:
        amount = Decimal(major)
    except InvalidOperation:
        amount = Decimal("NaN")
    if not amount.is_finite():
        raise ValueError(f'{str(major)[:40]!r} is not an amount such as "12.50"')
    if amount < 0:
        raise ValueError(f"{major} is negative")
    if amount > to_major(MAX_MINOR, currency):
        raise ValueError(f"{str(major)[:40]} is too large")
    minor = int(amount.scaleb(decimals(currency)))
    if to_major(minor, currency) != amount:
        raise ValueError(
            f"{str(major)[:40]} has more than {currency}'s {decimals(currency)} decimals"
        )
    return minor


def to_major(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-decimals(currency))


def format_money(minor: int, currency: str) -> str:
    return format_currency(to_major(minor, currency), currency, locale=spoken())
