"""An order for each branch of the demo policy, dated from a given moment."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from countersign_cli.demo import CUSTOMER as MAYA
from countersign_cli.demo.catalog import goods

OMAR = "omar@example.com"
LENA = "lena@example.com"

Order = dict[str, Any]

_ZONE = ZoneInfo("America/New_York")
_VISITS_START = range(8, 16)
_ADDRESS = ("line1", "city", "region", "postal_code", "country")
_HOMES = {
    MAYA: ("18 Alder Street", "Boston", "MA", "02118", "US"),
    OMAR: ("240 Foundry Road", "Providence", "RI", "02906", "US"),
    LENA: ("7 Rowan Terrace", "Galway", None, "H91 X2P4", "IE"),
}


def demo_orders(now: datetime) -> list[Order]:
    hour = now.replace(minute=0, second=0, microsecond=0)

    def at(*, days: int = 0, hours: int = 0) -> str:
        return (hour + timedelta(days=days, hours=hours)).isoformat()

    def visit(days: int) -> str:
        """In working hours, with that many whole days of notice and over six hours to spare."""
        times = (hour + timedelta(days=days, hours=hours) for hours in range(23, 6, -1))
        return next(t for t in times if t.astimezone(_ZONE).hour in _VISITS_START).isoformat()

    def order(order_id: str, email: str, status: str, *lines: Order, **more: Any) -> Order:
        usual = {"currency": "USD", "placed_at": at(days=-3), "updated_at": at()}
        given = {"id": order_id, "customer_email": email, "status": status, "lines": lines}
        return given | usual | more

    def booking(order_id: str, email: str, name: str, price: str, starts_at: str) -> Order:
        return order(order_id, email, "scheduled", _line(name, price), starts_at=starts_at)

    def parcel(order_id: str, email: str, status: str, *lines: Order, **more: Any) -> Order:
        address = dict(zip(_ADDRESS, _HOMES[email], strict=True))
        return order(order_id, email, status, *lines, shipping_address=address, **more)

    def sent(days_ago: int) -> Order:
        return {"placed_at": at(days=-days_ago - 1), "shipped_at": at(days=-days_ago)}

    def delivered(order_id: str, email: str, days_ago: int, *lines: Order, **more: Any) -> Order:
        dates = sent(days_ago + 3) | {"delivered_at": at(days=-days_ago)}
        return parcel(order_id, email, "delivered", *lines, **dates, **more)

    # fmt: off
    return [
        # Bookings: all of it, half, nothing, and enough to need a lead.
        booking("BK-1042", MAYA, "Deep cleaning", "240.00", visit(days=4)),
        booking("BK-1043", MAYA, "Window washing", "135.00", visit(days=1)),
        booking("BK-1044", MAYA, "Furniture assembly", "80.00", visit(days=0)),
        booking("BK-1045", MAYA, "Move-out cleaning", "620.00", visit(days=11)),
        booking("BK-1046", OMAR, "Oven cleaning", "85.00", visit(days=7)),
        # A refund of finished work or of a subscription goes to a person.
        order("BK-1031", OMAR, "completed", _line("Standard cleaning", "180.00"),
              placed_at=at(days=-12), starts_at=visit(days=-5)),
        order("CP-3007", MAYA, "active", _line("Care plan, monthly", "19.00"),
              placed_at=at(days=-16), renews_at=at(days=14)),
        # Already refunded elsewhere.
        order("BK-1027", LENA, "cancelled", _line("Window washing", "135.00"),
              placed_at=at(days=-20), starts_at=visit(days=-10), refunded="135.00"),
        # Goods inside the return window, with a discount, tax and shipping.
        delivered("BH-2210", MAYA, 6,
                  goods("cushion-oat", quantity=2, tax="5.04"), goods("teapot-small", tax="2.16"),
                  discount="10.00", shipping="15.00", tracking_number="BHX48120937"),
        # To report as damaged, or to exchange.
        delivered("BH-2223", MAYA, 1, goods("table-lamp-white"), tracking_number="BHX48124406"),
        # One line is refunded on receipt, and the other less restocking.
        delivered("BH-2197", MAYA, 12, goods("stool-low"), goods("kettle-steel")),
        # Too late to return, but not to exchange or to claim for.
        delivered("BH-2145", OMAR, 45, goods("throw-heather")),
        # One line can go back; the others are final sale or in an excluded category.
        delivered("BH-2218", OMAR, 3,
                  goods("desk-lamp-polished"),
                  _line("Seconds vase", "18.00", final_sale=True),
                  _line("Engraved cutting board", "54.00", category="personalized"),
                  _line("Gift card", "25.00", category="gift_card")),
        # Not shipped yet, on its way, and so long on its way that it counts as lost.
        parcel("BH-2231", MAYA, "pending", goods("side-table-natural"),
               placed_at=at(hours=-5), shipping="15.00"),
        parcel("BH-2226", OMAR, "shipped", goods("skillet-10-inch"), **sent(2),
               shipping="6.00", tracking_number="BHX48125511"),
        parcel("BH-2172", OMAR, "shipped", goods("teapot-large"), **sent(19),
               shipping="6.00", tracking_number="BHX48117264"),
        # Another currency, paid partly by gift card.
        delivered("BH-2204", LENA, 10, goods("rug-medium"), currency="EUR", shipping="18.00",
                  payments=[{"method": "gift_card", "amount": "50.00"},
                            {"method": "card", "amount": "128.00"}]),
    ]
    # fmt: on


def _line(name: str, unit_price: str, **more: Any) -> Order:
    return {"name": name, "unit_price": unit_price, **more}
