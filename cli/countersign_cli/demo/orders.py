"""An order for each branch of the demo policy, dated from a given moment."""

from datetime import datetime, timedelta
from typing import Any

from countersign_cli.demo import CUSTOMER as MAYA

OMAR = "omar@example.com"
LENA = "lena@example.com"

Order = dict[str, Any]


def demo_orders(now: datetime) -> list[Order]:
    hour = now.replace(minute=0, second=0, microsecond=0)

    def at(*, days: int = 0, hours: int = 0) -> str:
        return (hour + timedelta(days=days, hours=hours)).isoformat()

    def order(order_id: str, email: str, status: str, *lines: Order, **more: Any) -> Order:
        usual = {"currency": "USD", "placed_at": at(days=-3), "updated_at": at()}
        given = {"id": order_id, "customer_email": email, "status": status, "lines": lines}
        return given | usual | more

    def booking(order_id: str, email: str, name: str, price: str, starts_at: str) -> Order:
        return order(order_id, email, "scheduled", _line(name, price), starts_at=starts_at)

    def delivered(order_id: str, email: str, days_ago: int, *lines: Order, **more: Any) -> Order:
        dates = {"placed_at": at(days=-days_ago - 4), "delivered_at": at(days=-days_ago)}
        return order(order_id, email, "delivered", *lines, **dates, **more)

    # fmt: off
    return [
        # Bookings: all of it, half, nothing, and enough to need a lead.
        booking("BK-1042", MAYA, "Deep cleaning", "240.00", at(days=5)),
        booking("BK-1043", MAYA, "Window washing", "135.00", at(hours=40)),
        booking("BK-1044", MAYA, "Furniture assembly", "90.00", at(hours=18)),
        booking("BK-1045", MAYA, "Move-out cleaning", "620.00", at(days=12)),
        booking("BK-1046", OMAR, "Oven cleaning", "85.00", at(days=8)),
        # Finished work and subscriptions go to a person.
        order("BK-1031", OMAR, "completed", _line("Carpet cleaning", "180.00"),
              placed_at=at(days=-12), starts_at=at(days=-4)),
        order("CP-3007", MAYA, "active", _line("Care plan, monthly", "29.00"),
              placed_at=at(days=-16), renews_at=at(days=14)),
        # Already refunded elsewhere.
        order("BK-1027", LENA, "cancelled", _line("Window washing", "110.00"),
              placed_at=at(days=-20), starts_at=at(days=-9), refunded="110.00"),
        # Goods inside the return window, with a discount, tax and shipping.
        delivered("BH-2210", MAYA, 6,
                  _line("Linen cushion", "35.00", quantity=2, tax="5.04"),
                  _line("Stoneware teapot", "30.00", tax="2.16"),
                  discount="10.00", shipping="6.00", tracking_number="BHX48120937"),
        # Past the window.
        delivered("BH-2145", OMAR, 45, _line("Wool throw", "120.00")),
        # One line can go back; the others are final sale or in an excluded category.
        delivered("BH-2218", OMAR, 3,
                  _line("Brass desk lamp", "78.00"),
                  _line("Seconds vase", "18.00", final_sale=True),
                  _line("Engraved cutting board", "54.00", category="personalized"),
                  _line("Gift card", "25.00", category="gift_card")),
        # Not shipped yet, and on its way.
        order("BH-2231", MAYA, "pending", _line("Oak side table", "189.00"),
              placed_at=at(hours=-5), shipping="12.00"),
        order("BH-2226", OMAR, "shipped", _line("Cast iron skillet", "46.00"),
              shipping="6.00", tracking_number="BHX48125511"),
        # Another currency, paid partly by gift card.
        delivered("BH-2204", LENA, 10, _line("Jute rug", "160.00"), currency="EUR",
                  payments=[{"method": "gift_card", "amount": "50.00"},
                            {"method": "card", "amount": "110.00"}]),
    ]
    # fmt: on


def _line(name: str, unit_price: str, **more: Any) -> Order:
    return {"name": name, "unit_price": unit_price, **more}
