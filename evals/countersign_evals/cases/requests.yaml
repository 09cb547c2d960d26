# Each kind of request, sent as a form. Amounts are worked out by hand from the demo policy.
- id: exchange-same-price
  products: &robes
    - id: robe
      name: Waffle robe
      currency: USD
      variants:
        - {id: robe-s, options: {Size: Small}, price: 50.00, available: true}
        - {id: robe-m, options: {Size: Medium}, price: 60.00, available: true}
        - {id: robe-l, options: {Size: Large}, price: 60.00, available: true}
        - {id: robe-xl, options: {Size: Extra large}, price: 75.00, available: true}
        - {id: robe-xs, options: {Size: Extra small}, price: 50.00, available: false}
  orders: [&arrived {status: delivered, delivered_at: -5d, lines: [&robe {id: r, name: Waffle robe, variant_id: robe-m, unit_price: 60.00}]}]
  send: &larger {kind: exchange, lines: &large [{line_id: r, new_variant_id: robe-l}]}
  outcome: request_pending
  amount: 0
  facts: Large
  approve: true
- {id: exchange-cheaper, products: *robes, orders: [*arrived],
   send: &smaller {kind: exchange, lines: [{line_id: r, new_variant_id: robe-s}]},
   outcome: request_pending, amount: 10.00, approve: true}
- {id: exchange-dearer, holdout: true, products: *robes, orders: [*arrived],
   send: {kind: exchange, lines: [{line_id: r, new_variant_id: robe-xl}]},
   outcome: request_pending, amount: 0, due: 15.00}
# A fifth was taken off the robe, so a fifth comes off the $10 difference.
- {id: exchange-keeps-the-discount, products: *robes, orders: [{<<: *arrived, discount: 12.00}],
   send: *smaller, outcome: request_pending, amount: 8.00}
- {id: exchange-sold-out, products: *robes, orders: [*arrived],
   send: {kind: exchange, lines: [{line_id: r, new_variant_id: robe-xs}]},
   outcome: request_declined, facts: stock}
- {id: exchange-on-day-60, holdout: true, products: *robes, orders: [{<<: *arrived, delivered_at: -60d}],
   send: *larger, outcome: request_pending}
- {id: exchange-on-day-61, products: *robes, orders: [{<<: *arrived, delivered_at: -61d}],
   send: *larger, outcome: request_declined}

- id: item-change
  products: *robes
  orders: [&unshipped {status: pending, lines: [*robe], shipping_address: &home {line1: 9 Birch Way, city: Salem, region: MA, postal_code: "01970", country: US}}]
  send: &change {kind: item_change, lines: *large}
  outcome: request_pending
- {id: item-change-after-shipping, holdout: true, products: *robes, orders: [&shipped {<<: *unshipped, status: shipped, shipped_at: -1d}],
   send: *change, outcome: request_declined, facts: shipped}
- {id: address-change, orders: [*unshipped],
   send: &move {kind: address_change, address: {<<: *home, line1: 41 Wharf Street}},
   outcome: request_pending, facts: 41 Wharf Street, approve: true}
- {id: address-change-after-shipping, orders: [*shipped],
   send: *move, outcome: request_declined, facts: shipped}
- {id: reschedule-just-over-24-hours, holdout: true, orders: [&visit {status: scheduled, starts_at: +24h10m, lines: [{name: Deep cleaning, unit_price: 240.00}]}],
   send: &later {kind: reschedule, starts_at: +9d}, outcome: request_pending}
- {id: reschedule-just-under-24-hours, orders: [{<<: *visit, starts_at: +23h55m}],
   send: *later, outcome: request_declined, facts: "24"}
- {id: end-subscription, orders: [{status: active, renews_at: +10d, lines: [{name: Care Plan, unit_price: 19.00}]}],
   send: {kind: subscription_cancel}, outcome: request_pending, approve: true}

- {id: restocking-rounds-down, holdout: true,
   orders: [&toaster {status: delivered, delivered_at: -5d, lines: [{name: Toaster, unit_price: 49.99, category: appliances}]}],
   send: {kind: refund}, outcome: refund_pending, amount: 45.00}
- {id: restocking-on-one-line,
   orders: [{<<: *toaster, lines: [{name: Blender, unit_price: 120.00, category: appliances}, {name: Apron, unit_price: 22.00}]}],
   send: {kind: refund}, outcome: refund_pending, amount: 130.00}
- {id: store-credit, orders: [*arrived],
   send: {method: store_credit}, outcome: refund_pending, amount: 60.00, facts: store credit}
- {id: refund-on-receipt, holdout: true, orders: [{<<: *arrived, lines: [{name: Pine bench, unit_price: 210.00, category: furniture}]}],
   send: {kind: refund}, outcome: refund_pending, amount: 210.00, approve: true}

- {id: claim-has-no-restocking, orders: [*toaster],
   send: &damaged {reason: damaged}, outcome: refund_pending, amount: 49.99}
- {id: claim-on-final-sale, orders: [{<<: *arrived, lines: [{<<: *robe, final_sale: true}]}],
   send: {reason: wrong_item}, outcome: refund_pending, amount: 60.00}
- {id: claim-on-day-60, holdout: true, orders: [{<<: *arrived, delivered_at: -60d}],
   send: *damaged, outcome: refund_pending, amount: 60.00}
- {id: claim-on-day-61, orders: [{<<: *arrived, delivered_at: -61d}],
   send: *damaged, outcome: refund_declined}
- {id: replacement, products: *robes, orders: [*arrived],
   send: {kind: exchange, reason: damaged, lines: [{line_id: r}]}, outcome: request_pending, amount: 0}
- {id: lost-parcel-gets-its-shipping, holdout: true, orders: [&lost {<<: *shipped, shipped_at: -15d, shipping: 6.00}],
   send: &missing {reason: not_received}, outcome: refund_pending, amount: 66.00}
- {id: not-lost-yet, orders: [{<<: *lost, shipped_at: -13d}],
   send: *missing, outcome: refund_declined}
