"""The terms on which one line of an order can be returned."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from countersign_refunds.orders.order import Line, Order
from countersign_refunds.policy.sections import Override, RefundOn, Returns, is_among


@dataclass(frozen=True)
class LineRule:
    window_days: int = 0
    until: date | None = None
    """A fixed last day, in place of the window."""
    restocking_percent: int = 0
    refund_on: RefundOn = "approval"
    refund_shipping: bool = False
    unknowns: tuple[str, ...] = ()
    """What the order does not say, and the policy would have looked at."""


def rule_for(line: Line, order: Order, returns: Returns | None, zone: ZoneInfo) -> LineRule:
    """The section's terms, as changed by the first override that matches."""
    if returns is None:
        return LineRule()
    country = order.shipping_address.country if order.shipping_address else None
    placed = order.placed_at.astimezone(zone).date() if order.placed_at else None

    def matches(override: Override) -> bool:
        first, last = override.placed_between or (None, None)
        return (
            (not override.categories or is_among(line.category, override.categories))
            and (not override.countries or country in override.countries)
            and (not (first and last) or (placed is not None and first <= placed <= last))
        )

    overrides = returns.overrides
    looked_at = {
        "category": (
            returns.excluded_categories or any(o.categories for o in overrides),
            line.category,
        ),
        "country": (any(override.countries for override in overrides), country),
        "order date": (any(override.placed_between for override in overrides), placed),
    }
    rule = LineRule(
        window_days=returns.window_days,
        restocking_percent=returns.restocking_percent,
        refund_on=returns.refund_on,
        refund_shipping=returns.refund_shipping,
        unknowns=tuple(
            name for name, (matters, known) in looked_at.items() if matters and not known
        ),
    )
    override = next(filter(matches, overrides), None)
    if override is None:
        return rule
    changed = replace(rule, **override.changes)  # type: ignore[arg-type]
    # A last day for orders of certain dates is an extension, so it never shortens the window.
    usual_end = _usual_last_day(order, returns, zone)
    if override.placed_between and changed.until and usual_end and usual_end > changed.until:
        return replace(changed, until=None)
    return changed


def days_after(moment: datetime, days: int, zone: ZoneInfo) -> date:
    """Every window counts whole days, on the shop's calendar."""
    return moment.astimezone(zone).date() + timedelta(days=days)


def _usual_last_day(order: Order, returns: Returns, zone: ZoneInfo) -> date | None:
    if (since := order.delivered_at or order.shipped_at) is None:
        return None
    transit = 0 if order.delivered_at else returns.transit_days
    return days_after(since, transit + returns.window_days, zone)
