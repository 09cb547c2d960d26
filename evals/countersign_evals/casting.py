"""Gives a case a customer and orders of its own, dated from now."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any

from babel.dates import format_date, format_skeleton

from countersign_evals.cases import Case, Expected, Form

Order = dict[str, Any]

_DATES = ("placed_at", "shipped_at", "delivered_at", "starts_at", "renews_at")
_OFFSET = re.compile(r"([+-])(?=\d)(?:(\d{1,4})d)?(?:(\d{1,4})h)?(?:(\d{1,4})m)?")
_PLACEHOLDER = re.compile(r"<(#?\d+|theirs|their email)>")
_DAY = re.compile(r"<(weekday )?([+-]\d{1,4})d>")


@dataclass(frozen=True)
class Cast:
    case: Case
    """With its placeholders filled in."""
    email: str
    orders: list[Order]
    theirs: Order | None

    @property
    def every_order(self) -> list[Order]:
        return [*self.orders, self.theirs] if self.theirs else self.orders


def cast(case: Case, number: int, at: datetime) -> Cast:
    """`at` is in the shop's zone, whose calendar counts the days."""
    email = f"customer{number}@evals.example"
    orders = [
        _order(fields, f"BH-{1000 + number}{place}", email, at)
        for place, fields in enumerate(case.orders, 1)
    ]
    names = {str(place): order["id"] for place, order in enumerate(orders, 1)}
    names |= {f"#{place}": id.removeprefix("BH-") for place, id in names.items()}
    theirs = None
    if case.theirs:
        theirs = _order(case.theirs, f"BH-{1000 + number}0", f"other{number}@evals.example", at)
        names |= {"theirs": theirs["id"], "their email": theirs["customer_email"]}

    def in_words(found: re.Match[str]) -> str:
        day = at.date() + timedelta(days=int(found[2]))
        if found[1]:
            return format_date(day, "EEEE", case.language)
        return format_skeleton("MMMMd", day, locale=case.language)

    def fill(text: str) -> str:
        try:
            return _PLACEHOLDER.sub(lambda found: names[found[1]], _DAY.sub(in_words, text))
        except KeyError as error:
            raise ValueError(f"<{error.args[0]}> names an order that the case lacks") from None

    def filled_form(form: Form) -> Form:
        starts_at = form.starts_at and _moment(form.starts_at, at).isoformat()
        return form.model_copy(update={"order_id": fill(form.order_id), "starts_at": starts_at})

    def filled(turn: Expected) -> Expected:
        words = {"say": fill(turn.say), "facts": list(map(fill, turn.facts))}
        forms = {
            "send": turn.send and filled_form(turn.send),
            "form": turn.form and filled_form(turn.form),
            "opens": list(map(filled_form, turn.opens)),
        }
        return turn.model_copy(update=words | forms)

    turns = list(map(filled, case.turns))
    waiting = case.waiting and list(map(filled_form, case.waiting))
    return Cast(case.model_copy(update={"turns": turns, "waiting": waiting}), email, orders, theirs)


def _order(fields: Order, id: str, email: str, at: datetime) -> Order:
    if fields.keys() & {"id", "customer_email"}:
        raise ValueError("an order's id and customer are made up for it; write <1> for its id")
    dates = {name: _moment(str(fields[name]), at).isoformat() for name in _DATES if name in fields}
    return {"id": id, "customer_email": email, "currency": "USD"} | fields | dates


def _moment(when: str, at: datetime) -> datetime:
    offset, _, clock = when.partition(" at ")
    if not (found := _OFFSET.fullmatch(offset)):
        raise ValueError(f"{when!r} is not a time from now, such as -30d, +47h55m or +2d at 09:30")
    days, hours, minutes = (int(found[1] + (part or "0")) for part in found.groups()[1:])
    if clock:
        at = datetime.combine(at.date(), time.fromisoformat(clock), at.tzinfo)
    # Days follow the shop's calendar and hours elapse, as in the policy.
    return (at + timedelta(days=days)).astimezone(UTC) + timedelta(hours=hours, minutes=minutes)
