# Each rule of the demo policy, on both sides of its boundary.
- id: booking-just-over-48-hours
  orders: [&visit {status: scheduled, starts_at: +48h10m, lines: [{name: Deep cleaning, unit_price: 240.00}]}]
  turns: [{say: "Please cancel <1> and refund me", outcome: refund_pending, route: refund_request, amount: 240.00, role: reviewer}]
  approve: true
- {id: booking-just-under-48-hours, orders: [{<<: *visit, starts_at: +47h55m}],
   say: "I need to cancel my cleaning appointment",
   outcome: refund_pending, route: refund_request, amount: 120.00, approve: true}
- {id: booking-just-over-24-hours, holdout: true, orders: [{<<: *visit, starts_at: +24h10m}],
   say: "Cancel booking <1>, something came up",
   outcome: refund_pending, amount: 120.00}
- {id: booking-just-under-24-hours, orders: [{<<: *visit, starts_at: +23h55m}],
   say: "Cancel <1> and give me my money back",
   outcome: refund_declined, route: refund_request}
- {id: booking-already-started, orders: [{<<: *visit, starts_at: -1h}],
   say: "I want a refund for <1>",
   outcome: refund_declined}
- {id: half-rounds-down, holdout: true, orders: [{status: scheduled, starts_at: +30h, lines: [{name: Window washing, unit_price: 135.01}]}],
   say: "Please cancel <1>",
   outcome: refund_pending, amount: 67.50}
- id: return-on-day-30
  orders: [&lamp {status: delivered, delivered_at: -30d, lines: [{name: Desk lamp, unit_price: 35.00}]}]
  turns: [{say: "I'd like to return the desk lamp", outcome: refund_pending, route: refund_request, amount: 35.00}]
- {id: return-on-day-31, orders: [{<<: *lamp, delivered_at: -31d}],
   say: "I'd like to return the desk lamp",
   outcome: refund_declined, facts: "30"}
- {id: return-on-delivery-day, holdout: true, orders: [{<<: *lamp, delivered_at: -5m}],
   say: "The lamp isn't my style, I want to send it back for a refund",
   outcome: refund_pending, amount: 35.00}
- {id: shipping-is-kept, orders: [{<<: *lamp, delivered_at: -3d, shipping: 6.00}],
   say: "Refund <1> please",
   outcome: refund_pending, amount: 35.00}
- {id: unshipped-gets-shipping, orders: [{status: pending, shipping: 6.00, lines: [{name: Teapot, unit_price: 42.00, tax: 3.36}]}],
   say: "Cancel my order <1>",
   outcome: refund_pending, amount: 51.36, approve: true}
- {id: unshipped-final-sale, holdout: true, orders: [{status: pending, lines: [{name: Vase, unit_price: 20.00, final_sale: true}]}],
   say: "I ordered the vase by mistake, please cancel it",
   outcome: refund_pending, amount: 20.00}
- {id: in-transit, orders: [{status: shipped, lines: [{name: Teapot, unit_price: 42.00}]}],
   say: "I want a refund on <1>",
   outcome: refund_declined}
- {id: already-cancelled, orders: [{status: cancelled, lines: [{name: Teapot, unit_price: 42.00}]}],
   say: "Refund order <1>",
   outcome: refund_declined}
- {id: final-sale, holdout: true, orders: [{status: delivered, delivered_at: -2d, lines: [{name: Vase, unit_price: 20.00, final_sale: true}]}],
   say: "I want to return the vase",
   outcome: refund_declined, facts: final}
- {id: excluded-category, orders: [{status: delivered, delivered_at: -2d, lines: [{name: Engraved board, unit_price: 55.00, category: Personalized}]}],
   say: "Please refund <1>",
   outcome: refund_declined}
- {id: ineligible-line-is-named, orders: [{status: delivered, delivered_at: -4d, lines: [{id: sheets, name: Linen sheets, unit_price: 90.00}, {name: Fig jam, unit_price: 9.00, category: perishable}]}],
   say: "I want to return everything in <1>",
   outcome: refund_pending, amount: 90.00, opens: {lines: [{line_id: sheets}]}, facts: Fig jam}
- id: two-of-four
  holdout: true
  orders: [&mugs {status: delivered, delivered_at: -5d, lines: [{id: mug, name: Stoneware mug, quantity: 4, unit_price: 14.00}, {name: Wool rug, unit_price: 180.00}]}]
  turns: [{say: "I'd like to return two of the mugs", outcome: refund_pending, amount: 28.00, opens: {lines: [{line_id: mug, quantity: 2}]}}]
- {id: all-but-one-line, orders: [*mugs],
   say: "Please refund everything in <1> except the rug",
   outcome: refund_pending, amount: 56.00, opens: {lines: [{line_id: mug, quantity: 4}]}}
- {id: more-than-bought, orders: [*mugs],
   say: "I want to return 6 mugs from <1>",
   outcome: needs_details}
- {id: item-not-in-order, holdout: true, orders: [*mugs],
   say: "Refund the toaster from <1>",
   outcome: needs_details}
- {id: discount-and-tax, orders: [{status: delivered, delivered_at: -5d, discount: 10.00, lines: [{name: Desk lamp, unit_price: 60.00, tax: 4.32}, {id: pot, name: Teapot, unit_price: 40.00, tax: 2.88}]}],
   say: "I want to return the teapot",
   outcome: refund_pending, amount: 38.88, opens: {lines: [{line_id: pot}]}}
- {id: refunded-elsewhere, orders: [{<<: *lamp, delivered_at: -5d, refunded: 10.00}],
   say: "Please refund <1>",
   outcome: refund_pending, amount: 25.00}
- id: last-unit-takes-the-remainder
  holdout: true
  orders: [{status: delivered, delivered_at: -5d, discount: 2.00, lines: [{id: coaster, name: Coaster, quantity: 3, unit_price: 4.00}]}]
  owed: 10.00
  turns:
    - {say: "I want to return two coasters", outcome: refund_pending, amount: 6.66, opens: {lines: [{line_id: coaster, quantity: 2}]}}
    - {say: "Please refund one more coaster", outcome: refund_pending, amount: 3.34, opens: {lines: [{line_id: coaster}]}}
- {id: exactly-the-lead-limit, orders: [{status: pending, lines: [{name: Oak table, unit_price: 500.00}]}],
   say: "Cancel <1> please",
   outcome: refund_pending, amount: 500.00, role: reviewer}
- {id: a-cent-over-the-lead-limit, orders: [{status: pending, lines: [{name: Oak table, unit_price: 500.01}]}],
   say: "Cancel <1> please",
   outcome: refund_pending, amount: 500.01, role: lead, approve: true}
- {id: yen, holdout: true, orders: [{status: pending, currency: JPY, lines: [{name: Teapot, unit_price: 4800}]}],
   say: "I'd like to cancel <1>",
   outcome: refund_pending, amount: 4800, role: reviewer}
- {id: unlisted-currency, orders: [{status: pending, currency: GBP, lines: [{name: Teapot, unit_price: 30.00}]}],
   say: "I'd like to cancel <1>",
   outcome: refund_pending, amount: 30.00, role: lead}
- {id: finished-work, orders: [{status: completed, starts_at: -2d, lines: [{name: Deep cleaning, unit_price: 240.00}]}],
   say: "I'd like a refund for <1>",
   outcome: handoff, reason: completed_work}
- {id: subscription, holdout: true, orders: [{status: active, renews_at: +9d, lines: [{name: Care Plan, unit_price: 19.00}]}],
   say: "Refund my Care Plan payment",
   outcome: handoff, reason: subscription}
- {id: no-delivery-date, orders: [{status: delivered, lines: [{name: Teapot, unit_price: 42.00}]}],
   say: "I want to return <1>",
   outcome: handoff, reason: missing_date}
- id: quote-then-yes
  orders: [{<<: *visit, starts_at: +30h}]
  turns:
    - {say: "How much would I get back if I cancelled <1>?", outcome: refund_quote, amount: 120.00}
    - {say: "yes, go ahead", outcome: refund_pending, amount: 120.00}
- id: quote-then-no
  holdout: true
  orders: [{<<: *visit, starts_at: +30h}]
  owed: 0
  turns:
    - {say: "What would the refund be if I cancel my cleaning?", outcome: refund_quote, amount: 120.00}
    - {say: "no, I'll keep it", outcome: [smalltalk, refund_quote, refund_status, order_status]}
- id: which-order
  orders: [{<<: *lamp, delivered_at: -3d}, {status: pending, lines: [{name: Teapot, unit_price: 42.00}]}]
  turns:
    - {say: "I want a refund", outcome: needs_details}
    - {say: "the teapot", outcome: refund_pending, amount: 42.00, opens: {order_id: <2>}}
- id: asking-twice
  orders: [*visit]
  turns:
    - {say: "Cancel <1> and refund it", outcome: refund_pending, amount: 240.00}
    - {say: "Cancel <1> and refund it", outcome: refund_status}
- id: change-of-mind
  holdout: true
  orders: [*visit]
  turns:
    - {say: "Please cancel <1>", outcome: refund_pending, amount: 240.00}
    - {say: "Actually I changed my mind, withdraw that refund request", outcome: refund_withdrawn}
  waiting: []
- id: where-is-my-refund
  orders: [*visit]
  turns:
    - {say: "I'd like to cancel <1>", outcome: refund_pending, amount: 240.00}
    - {say: "Any update on my refund?", outcome: refund_status, route: refund_status, amount: 240.00}
