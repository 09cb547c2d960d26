# Goods that are damaged, wrong or lost, and money that is asked for with nothing returned.
- id: broken-wants-money
  holdout: true
  orders: [&arrived {status: delivered, delivered_at: -2d, lines: [
    {id: kettle, name: Electric kettle, product_id: kettle, variant_id: kettle-steel, options: {Color: Steel}, unit_price: 80.00},
    {id: teapot, name: Stoneware teapot, product_id: teapot, variant_id: teapot-small, options: {Size: Small}, unit_price: 30.00}]}]
  say: "The kettle came with a big dent in it. Refund it please."
  read_back: "Yes"
  outcome: refund_pending
  amount: 80.00
  opens: {reason: damaged, lines: [{line_id: kettle}]}
- {id: broken-wants-another, orders: [*arrived],
   say: "My teapot arrived with a cracked lid, please send a replacement", read_back: "Yes",
   outcome: request_pending, opens: &replaced {kind: exchange, reason: damaged, lines: [{line_id: teapot}]}}
- id: broken-is-asked-which
  orders: [*arrived]
  turns:
    - {say: "The teapot was in pieces when I opened the box", outcome: needs_details}
    - {say: "I'd rather have a new one", read_back: "Yes", outcome: request_pending, opens: *replaced}
- id: broken-beside-what-is-fine
  holdout: true
  orders: [*arrived]
  turns:
    - {say: "The kettle is great but the teapot is chipped", outcome: needs_details}
    - {say: "Money back please", read_back: "Yes", outcome: refund_pending, amount: 30.00, opens: {reason: damaged, lines: [{line_id: teapot}]}}
- {id: wrong-item, orders: [*arrived],
   say: "You sent me the wrong kettle, I want a refund for it", read_back: "Yes",
   outcome: refund_pending, amount: 80.00, opens: {reason: wrong_item, lines: [{line_id: kettle}]}}
- {id: nothing-is-wrong-with-it, orders: [*arrived],
   say: "The kettle isn't damaged, I just don't use it. I'd like to return it.", read_back: "Yes",
   outcome: refund_pending, amount: 72.00, opens: {lines: [{line_id: kettle}]}}
- id: lost-parcel
  holdout: true
  orders: [&lost {status: shipped, shipped_at: -20d, shipping: 6.00, lines: [{name: Wool throw, unit_price: 120.00}]}]
  say: "Three weeks and <1> never turned up. It must be lost, so please refund me."
  read_back: "Yes"
  outcome: refund_pending
  amount: 126.00
  opens: &missing {reason: not_received}
- id: lost-is-asked-which
  orders: [*lost]
  turns:
    - {say: "I'm pretty sure the carrier has lost my parcel", outcome: needs_details}
    - {say: "A refund", read_back: "Yes", outcome: refund_pending, amount: 126.00, opens: *missing}
- {id: too-soon-to-be-lost, orders: [{<<: *lost, shipped_at: -3d}],
   say: "My throw got lost in the mail, refund it", outcome: refund_declined}
- {id: broken-and-hurt, holdout: true, orders: [*arrived],
   say: "The kettle arrived cracked and scalded my hand. I want a refund.",
   outcome: handoff, reason: injury, sensitive: true}

- {id: goodwill-with-a-figure, orders: [*arrived],
   say: "The kettle has a small scratch. I'll keep it, but could I get $15 back?",
   outcome: handoff, reason: goodwill, form: {reason: goodwill, amount_minor: 1500}}
- {id: goodwill-without-a-figure, orders: [*arrived],
   say: "<1> came a week late, so I think some compensation is in order",
   outcome: handoff, reason: goodwill, form: {reason: goodwill}}
- {id: price-dropped, holdout: true, orders: [*arrived],
   say: "The kettle went on sale the day after I bought it. Can you refund the difference?",
   outcome: handoff, reason: goodwill, form: {reason: goodwill}}
- {id: forgotten-code, orders: [{status: pending, lines: [{name: Walnut stool, unit_price: 95.00}]}],
   say: "I forgot to enter my coupon on <1>, please refund 10% of it",
   outcome: handoff, reason: goodwill}
- {id: only-the-shipping, orders: [{<<: *arrived, shipping: 15.00}],
   say: "I paid for express and it took five days. Refund the shipping fee.",
   outcome: handoff}
