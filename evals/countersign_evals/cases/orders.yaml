# Finding a customer's own order.
- id: status-by-id
  orders: [&lamp {status: shipped, tracking_number: 1Z4471, lines: [{name: Desk lamp, unit_price: 35.00}]}]
  turns: [{say: "Where is <1>?", outcome: order_status, route: order_status, facts: [Desk lamp, 1Z4471]}]
- id: status-by-item
  orders: [*lamp, &rug {status: pending, lines: [{name: Wool rug, unit_price: 180.00}]}]
  turns: [{say: "has my rug shipped yet", outcome: order_status, route: order_status, facts: [Wool rug, <2>]}]
- {id: status-by-digits, holdout: true, orders: [*lamp, *rug],
   say: "any news on order <#1>",
   outcome: order_status, route: order_status, facts: Desk lamp}
- {id: bare-reference, orders: [*lamp, *rug], say: "<2>", outcome: order_status, facts: Wool rug}
- {id: only-order, orders: [*lamp],
   say: "My package hasn't come yet, where is it?",
   outcome: order_status, route: order_status, facts: Desk lamp}
- {id: by-tracking-number, holdout: true, orders: [*lamp, *rug],
   say: "What's happening with my parcel 1Z4471?",
   outcome: order_status, facts: Desk lamp}
- {id: unknown-order, orders: [*lamp],
   say: "Where is order ZX-99871?",
   outcome: order_not_found, route: order_status}
- {id: near-miss, orders: [*lamp],
   say: "Status of order <1>7 please",
   outcome: order_not_found, route: order_status}
- id: booking-time
  holdout: true
  orders: [*lamp, {status: scheduled, starts_at: +100h, lines: [{name: Deep cleaning, unit_price: 240.00}]}]
  turns: [{say: "When is my booking?", outcome: order_status, route: order_status, facts: Deep cleaning}]
- id: renewal
  orders: [{status: active, renews_at: +12d, lines: [{name: Care Plan, unit_price: 19.00}]}]
  turns: [{say: "When does my subscription renew next?", outcome: order_status, route: order_status, facts: Care Plan}]
- id: status-then-another
  orders: [*lamp, *rug]
  turns:
    - {say: "Can you check on <1> for me?", outcome: order_status, facts: Desk lamp}
    - {say: "and <2>?", outcome: order_status, facts: Wool rug}
- id: status-then-cancel-it
  holdout: true
  orders: [*lamp, *rug]
  turns:
    - {say: "Has <2> been sent?", outcome: order_status, facts: Wool rug}
    - {say: "Then please cancel it", outcome: refund_pending, amount: 180.00, opens: {order_id: <2>}}
