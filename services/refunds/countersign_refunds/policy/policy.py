"""The written refund policy: its file, its meaning and its version."""

import hashlib
import json
import re
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import ConfigDict, Field, StrictBool, ValidationError, field_validator
from pydantic_core import ErrorDetails

from countersign_contracts.base import Frozen, Text
from countersign_contracts.money import Currency, known_currency, to_minor
from countersign_contracts.refunds import Role
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest


class InvalidPolicy(ValueError):
    pass


def category_key(category: str) -> str:
    return re.sub(r"[\s_-]+", "_", category.strip().casefold())


class Section(Frozen):
    # A misspelt key would otherwise fall back to a default, and cost money in silence.
    model_config = ConfigDict(extra="forbid")


class Tier(Section):
    hours_before: Annotated[int, Field(strict=True, ge=0, le=87_600)]
    percent: Annotated[int, Field(strict=True, ge=0, le=100)]


class Bookings(Section):
    tiers: tuple[Tier, ...]

    @field_validator("tiers")
    @classmethod
    def _longest_notice_first(cls, tiers: tuple[Tier, ...]) -> tuple[Tier, ...]:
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


class Returns(Section):
    window_days: Annotated[int, Field(strict=True, ge=0, le=36_500)]
    transit_days: Annotated[int, Field(strict=True, ge=0, le=365)] = 7
    """From dispatch to delivery, where the shop never reports a delivery."""
    excluded_categories: tuple[Text, ...] = ()
    refund_shipping: StrictBool = False
    cancel_before_shipping: StrictBool = True

    @field_validator("excluded_categories")
    @classmethod
    def _as_keys(cls, categories: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(map(category_key, categories))))

    def excludes(self, category: str) -> bool:
        """Exports give several in one cell, and paths: "Gifts, Food > Perishable"."""
        named = [category, *re.split(r"[,>|;]", category)]
        return any(category_key(each) in self.excluded_categories for each in named)


class Approval(Section):
    lead_above: dict[str, int] = {}
    """Minor units by currency. The file has them in major units."""

    @field_validator("lead_above", mode="before")
    @classmethod
    def _in_minor_units(cls, limits: object) -> dict[str, int]:
        if not isinstance(limits, dict):
            raise ValueError('should be a table such as { USD = "500.00" }')
        return {
            known_currency(code): to_minor(str(limit), known_currency(code))
            for code, limit in limits.items()
        }


class Policy(Section):
    """Without a section for its kind of order, a request goes to a person."""

    time_zone: str
    currency: Currency | None = None
    """Of imported orders that name none."""
    bookings: Bookings | None = None
    returns: Returns | None = None
    approval: Approval = Approval()

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        zones = available_timezones()
        if name not in zones:
            hint = _suggestion(name, zones) or " such as America/New_York"
            raise ValueError(f"{name!r} is not a time zone{hint}")
        return name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @cached_property
    def version(self) -> str:
        """Unchanged by comments, layout, the order of keys, or writing out a default."""
        meaning = json.dumps(self.model_dump(exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(meaning.encode()).hexdigest()[:12]

    def required_role(
        self, purchase: Purchase, amount_minor: int, beside: Sequence[OpenedRequest] | None = None
    ) -> Role:
        """The order's other refunds count too, so that splitting one does not avoid the lead."""
        others = sum(r.owed_minor for r in (purchase.claims if beside is None else beside))
        in_all = amount_minor + others + purchase.elsewhere.total_minor
        limit = self.approval.lead_above.get(purchase.order.currency)
        return Role.LEAD if limit is None or in_all > limit else Role.REVIEWER


NO_POLICY = Policy(time_zone="UTC")


def parse_policy(toml: str) -> Policy:
    try:
        return Policy.model_validate(tomllib.loads(toml))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidPolicy(f"not valid TOML: {error}") from None
    except ValidationError as error:
        raise InvalidPolicy("; ".join(map(_explain, error.errors()))) from None


def _explain(mistake: ErrorDetails) -> str:
    key = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in mistake["loc"]
    )[1:]
    match mistake["type"]:
        case "extra_forbidden":
            sections: list[type[Section]] = [Policy, Bookings, Tier, Returns, Approval]
            known = {name for section in sections for name in section.model_fields}
            name = str(mistake["loc"][-1])
            what = "is in the wrong section" if name in known else "is not a known key"
            return f"{key}: {what}{_suggestion(name, known - {name})}"
        case "missing":
            return f"{key}: is missing"
        case "value_error":
            return f"{key}: {mistake['msg'].removeprefix('Value error, ')}"
        case "tuple_type":
            return f"{key}: should be a list, not {mistake['input']!r}"
        case "model_type":
            return f"{key}: should be a table, not {mistake['input']!r}"
    return f"{key}: {mistake['msg'].removeprefix('Input ')}, not {mistake['input']!r}"


def _suggestion(wrong: str, right: set[str]) -> str:
    close = get_close_matches(wrong, right, n=1, cutoff=0.7)
    return f" (did you mean {close[0]}?)" if close else ""
