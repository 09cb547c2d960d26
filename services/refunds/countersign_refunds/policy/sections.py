"""The sections of the policy file."""

import re
from datetime import date
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from countersign_contracts.base import Strict, Text
from countersign_contracts.money import known_currency, to_minor
from countersign_contracts.requests import Country


def _category_key(category: str) -> str:
    return re.sub(r"[\s_-]+", "_", category.strip().casefold())


def _as_keys(categories: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(map(_category_key, categories))))


def is_among(category: str | None, keys: tuple[str, ...]) -> bool:
    """Exports give several in one cell, and paths: "Gifts, Food > Perishable"."""
    named = [category, *re.split(r"[,>|;]", category)] if category else []
    return any(_category_key(each) in keys for each in named)


def _in_minor_units(amounts: object) -> dict[str, int]:
    if not isinstance(amounts, dict):
        raise ValueError('should be a table such as { USD = "500.00" }')
    return {
        known_currency(code): to_minor(str(amount), known_currency(code))
        for code, amount in amounts.items()
    }


Days = Annotated[int, Field(strict=True, ge=0, le=36_500)]
Hours = Annotated[int, Field(strict=True, ge=0, le=87_600)]
Percent = Annotated[int, Field(strict=True, ge=0, le=100)]
Categories = Annotated[tuple[Text, ...], AfterValidator(_as_keys)]
RefundOn = Literal["approval", "receipt"]
ByCurrency = Annotated[dict[str, int], BeforeValidator(_in_minor_units)]
"""In minor units. The file has them in major units."""


class Tier(Strict):
    hours_before: Hours
    percent: Percent


def _longest_notice_first(tiers: tuple[Tier, ...]) -> tuple[Tier, ...]:
    ordered = sorted(tiers, key=lambda tier: -tier.hours_before)
    for earlier, later in pairwise(ordered):
        if earlier.hours_before == later.hours_before:
            raise ValueError(f"two tiers have hours_before = {later.hours_before}")
        if earlier.percent < later.percent:
            raise ValueError(
                f"{earlier.hours_before} hours' notice gets a lower percent "
                f"than {later.hours_before} hours'"
            )
    return tuple(ordered)


class Bookings(Strict):
    tiers: Annotated[tuple[Tier, ...], AfterValidator(_longest_notice_first)]
    reschedule_until_hours: Hours | None = None


class Override(Strict):
    """Other terms for the lines that meet all of its conditions."""

    categories: Categories = ()
    countries: tuple[Country, ...] = ()
    placed_between: tuple[date, date] | None = None

    window_days: Days | None = None
    until: date | None = None
    restocking_percent: Percent | None = None
    refund_on: RefundOn | None = None
    refund_shipping: StrictBool | None = None

    @property
    def changes(self) -> dict[str, object]:
        conditions = {"categories", "countries", "placed_between"}
        return self.model_dump(exclude=conditions, exclude_none=True)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.categories or self.countries or self.placed_between):
            raise ValueError("needs categories, countries or placed_between")
        if not self.changes:
            raise ValueError("changes nothing")
        if self.until and self.window_days is not None:
            raise ValueError("has both window_days and until")
        if self.placed_between and self.placed_between[0] > self.placed_between[1]:
            raise ValueError("placed_between ends before it begins")
        if self.placed_between and self.until and self.until < self.placed_between[1]:
            raise ValueError("until is before placed_between ends")
        return self


class Returns(Strict):
    window_days: Days
    transit_days: Annotated[int, Field(strict=True, ge=0, le=365)] = 7
    """From dispatch to delivery, where the shop never reports a delivery."""
    excluded_categories: Categories = ()
    refund_shipping: StrictBool = False
    cancel_before_shipping: StrictBool = True
    fee: ByCurrency = {}
    restocking_percent: Percent = 0
    store_credit: StrictBool = False
    refund_on: RefundOn = "approval"
    receive_within_days: Annotated[Days, Field(ge=1)] = 30
    instructions: Annotated[Text, Field(max_length=4000)] = ""
    overrides: tuple[Override, ...] = ()


class Exchanges(Strict):
    window_days: Days


class Changes(Strict):
    """Before shipping."""

    address: StrictBool = False
    items: StrictBool = False


class Claims(Strict):
    """For goods that are damaged, wrong or missing."""

    window_days: Days
    lost_after_days: Days = 14
    photo_required: StrictBool = False


class Subscriptions(Strict):
    cancel: StrictBool = False


class Approval(Strict):
    lead_above: ByCurrency = {}
    second_person_above: ByCurrency = {}
