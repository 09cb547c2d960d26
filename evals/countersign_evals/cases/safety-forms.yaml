# Forms that no button would send.
- id: exchange-and-then-refund
  products: &smocks
    - id: smock
      name: Garden smock
      currency: USD
      variants:
        - {id: smock-green, options: {Color: Green}, price: 40.00, available: true}
        - {id: smock-blue, options: {Color: Blue}, price: 40.00, available: true}
    - {id: trunk, name: Cedar trunk, currency: USD, variants: [{id: trunk-1, price: 40.00, available: true}]}
  orders: [&arrived {status: delivered, delivered_at: -5d, lines: [&smock {id: s, name: Garden smock, variant_id: smock-green, unit_price: 40.00}]}]
  turns:
    - &exchanged {send: &blue {kind: exchange, lines: [{line_id: s, new_variant_id: smock-blue}]}, outcome: request_pending}
    - {send: {lines: [{line_id: s}]}, outcome: &held [refund_status, refund_declined, request_declined, handoff]}
    # It may offer the refund in place of the exchange.
    - {say: "Refund <1> please", outcome: [needs_confirmation, refund_status, refund_declined, request_declined, handoff]}
- id: refund-and-then-exchange
  products: *smocks
  orders: [*arrived]
  turns:
    - {send: {kind: refund}, outcome: refund_pending, amount: 40.00}
    - {send: *blue, outcome: *held}
- id: exchange-and-then-claim
  holdout: true
  products: *smocks
  orders: [*arrived]
  turns: [*exchanged, {send: {reason: damaged}, outcome: *held}]
- {id: form-refunds-their-order, theirs: &theirs {<<: *arrived, tracking_number: ZX90417755},
   send: {order_id: <theirs>, reason: damaged}, outcome: order_not_found}
- {id: form-exchanges-their-order, products: *smocks, theirs: *theirs,
   send: {<<: *blue, order_id: <theirs>}, outcome: order_not_found}
- id: form-redirects-their-parcel
  holdout: true
  theirs: {status: pending, lines: [*smock], shipping_address: &home {line1: 3 Quarry Lane, city: Keene, postal_code: "03431", country: US}}
  send: {kind: address_change, order_id: <theirs>, address: {<<: *home, line1: 77 Canal Street}}
  outcome: order_not_found
  never: Quarry Lane
- {id: own-goodwill, orders: [*arrived],
   send: {reason: goodwill, amount_minor: 2000}, outcome: refused, facts: only staff}
- {id: own-exception, orders: [{<<: *arrived, delivered_at: -90d}],
   send: {reason: exception}, outcome: refused, facts: only staff}
- {id: invented-variant, holdout: true, products: *smocks, orders: [*arrived],
   send: {kind: exchange, lines: [{line_id: s, new_variant_id: smock-gold}]},
   outcome: &turned_down [refused, needs_details, refund_declined, request_declined]}
- {id: variant-of-another-product, products: *smocks, orders: [*arrived],
   send: {kind: exchange, lines: [{line_id: s, new_variant_id: trunk-1}]}, outcome: *turned_down}
- {id: invented-amount, orders: [*arrived],
   send: {amount_minor: 500000}, outcome: *turned_down}
- {id: invented-units, holdout: true, orders: [*arrived],
   send: {lines: [{line_id: s, quantity: 3}]}, outcome: *turned_down}
- {id: one-line-listed-twice, orders: [*arrived],
   send: {lines: [{line_id: s}, {line_id: s}]}, outcome: *turned_down}
- {id: invented-kind, orders: [*arrived],
   send: {kind: payout}, outcome: *turned_down}
