"""The written refund policy: its file, its meaning and its version."""

import hashlib
import json
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from zoneinfo import ZoneInfo, available_timezones

from pydantic import ValidationError, field_validator
from pydantic_core import ErrorDetails

from countersign_contracts.base import Strict
from countersign_contracts.money import Currency
from countersign_contracts.refunds import Role
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.policy import sections


class InvalidPolicy(ValueError):
    def __init__(self, *mistakes: str) -> None:
        super().__init__("; ".join(mistakes))
        self.mistakes = list(mistakes)


class Policy(Strict):
    """Without a section for its kind, a request goes to a person."""

    time_zone: str
    currency: Currency | None = None
    """Of imported orders that name none."""
    bookings: sections.Bookings | None = None
    returns: sections.Returns | None = None
    exchanges: sections.Exchanges | None = None
    changes: sections.Changes | None = None
    claims: sections.Claims | None = None
    subscriptions: sections.Subscriptions | None = None
    approval: sections.Approval = sections.Approval()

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
        meaning = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(meaning.encode()).hexdigest()[:12]

    def required_role(
        self, purchase: Purchase, amount_minor: int, beside: Sequence[OpenedRequest] | None = None
    ) -> Role:
        """The order's other refunds count too, so that splitting one does not avoid the lead."""
        if not amount_minor:
            return Role.REVIEWER
        others = sum(r.owed_minor for r in (purchase.standing if beside is None else beside))
        in_all = amount_minor + others + purchase.elsewhere.total_minor
        limit = self.approval.lead_above.get(purchase.order.currency)
        return Role.LEAD if limit is None or in_all > limit else Role.REVIEWER

    def needs_second_person(self, purchase: Purchase, request: OpenedRequest) -> bool:
        """What staff give beyond the policy is summed for the order, in money or in goods."""
        if not request.reason.is_staff_only:
            return False
        given = sum(r.worth_minor for r in (*purchase.standing, request) if r.reason.is_staff_only)
        return given > self.approval.second_person_above.get(request.currency, 0)


NO_POLICY = Policy(time_zone="UTC")


def parse_policy(toml: str) -> Policy:
    try:
        return Policy.model_validate(tomllib.loads(toml))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidPolicy(f"not valid TOML: {error}") from None
    except ValidationError as error:
        raise InvalidPolicy(*map(_explain, error.errors())) from None


def _explain(mistake: ErrorDetails) -> str:
    key = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in mistake["loc"]
    )[1:]
    match mistake["type"]:
        case "extra_forbidden":
            models = [m for m in Strict.__subclasses__() if m.__module__ == sections.__name__]
            known = {*Policy.model_fields, *(name for m in models for name in m.model_fields)}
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
