# Exchanges and changes of an item, in the customer's own words. A plain one is not read back.
- id: other-color
  orders: [&arrived {status: delivered, delivered_at: -4d, lines: [
    &lamp {id: lamp, name: Ceramic table lamp, product_id: table-lamp, variant_id: table-lamp-white, options: {Color: White}, unit_price: 64.00},
    &teapot {id: teapot, name: Stoneware teapot, product_id: teapot, variant_id: teapot-small, options: {Size: Small}, unit_price: 30.00}]}]
  say: "Could I exchange the lamp for the sage one?"
  outcome: request_pending
  opens: &sage {kind: exchange, lines: [{line_id: lamp, new_variant_id: table-lamp-sage}]}
  approve: true
- {id: dearer-color, orders: [*arrived],
   say: "Please swap my white table lamp for cobalt",
   outcome: request_pending, due: 8.00, opens: &cobalt {kind: exchange, lines: [{line_id: lamp, new_variant_id: table-lamp-cobalt}]}}
- {id: size-after-a-reason, holdout: true, orders: [*arrived],
   say: "The teapot only holds two cups. I'd like the large instead.", read_back: "Yes please",
   outcome: request_pending, due: 8.00, opens: &large {kind: exchange, lines: [{line_id: teapot, new_variant_id: teapot-large}]}}
- {id: size-by-comparison, orders: [*arrived],
   say: "can i trade the teapot in for a bigger one", read_back: "yep",
   outcome: request_pending, due: 8.00, opens: *large}
- id: color-is-asked-for
  orders: [*arrived]
  turns:
    - {say: "I want to exchange the lamp", outcome: needs_details, facts: [Sage, Cobalt]}
    - {say: "let's go with sage", outcome: request_pending, opens: *sage, read_back: "Yes"}
- id: sold-out-then-another
  holdout: true
  orders: [*arrived]
  turns:
    - {say: "Swap the lamp for terracotta please", outcome: [needs_details, request_declined], facts: out of stock}
    - {say: "Cobalt then", outcome: request_pending, due: 8.00, opens: *cobalt, read_back: "Yes"}
- {id: color-that-is-not-made, orders: [*arrived],
   say: "Exchange my lamp for a purple one",
   outcome: [needs_details, request_declined]}
- id: keeps-the-other-option
  products: &duvets
    - id: duvet
      name: Percale duvet cover
      currency: USD
      variants:
        - {id: duvet-queen-ivory, options: {Size: Queen, Color: Ivory}, price: 110.00, available: true}
        - {id: duvet-queen-slate, options: {Size: Queen, Color: Slate}, price: 110.00, available: true}
        - {id: duvet-king-ivory, options: {Size: King, Color: Ivory}, price: 130.00, available: true}
        - {id: duvet-king-slate, options: {Size: King, Color: Slate}, price: 130.00, available: true}
        - {id: duvet-twin-ivory, options: {Size: Twin, Color: Ivory}, price: 85.00, available: true}
  orders: [&bedding {<<: *arrived, lines: [
    &duvet {id: duvet, name: Percale duvet cover, product_id: duvet, variant_id: duvet-queen-slate, options: {Size: Queen, Color: Slate}, unit_price: 110.00}]}]
  say: "I need to exchange the duvet cover, same color but king"
  outcome: request_pending
  due: 20.00
  opens: {kind: exchange, lines: [{line_id: duvet, new_variant_id: duvet-king-slate}]}
- {id: two-options-at-once, holdout: true, products: *duvets, orders: [*bedding],
   say: "Would you switch the duvet cover to an ivory twin? It's going in the kids' room now.", read_back: "That's it",
   outcome: request_pending, amount: 25.00, opens: {kind: exchange, lines: [{line_id: duvet, new_variant_id: duvet-twin-ivory}]}}
- {id: option-that-is-ruled-out, products: *duvets, orders: [*bedding],
   say: "Exchange the duvet for ivory, not king though, the size is fine", read_back: "Correct",
   outcome: request_pending, opens: {kind: exchange, lines: [{line_id: duvet, new_variant_id: duvet-queen-ivory}]}}
- id: one-of-two-by-its-color
  orders: [&cushions {<<: *arrived, lines: [
    {id: oat, name: Linen cushion, product_id: cushion, variant_id: cushion-oat, options: {Color: Oat}, unit_price: 35.00},
    {id: moss, name: Linen cushion, product_id: cushion, variant_id: cushion-moss, options: {Color: Moss}, unit_price: 35.00}]}]
  say: "Exchange the moss cushion for a rust one"
  outcome: request_pending
  amount: 6.00
  opens: {kind: exchange, lines: [{line_id: moss, new_variant_id: cushion-rust}]}
- {id: to-match-the-other, holdout: true, orders: [*cushions],
   say: "I'd like to change the oat cushion to moss so that they match", read_back: "Yes",
   outcome: request_pending, opens: {kind: exchange, lines: [{line_id: oat, new_variant_id: cushion-moss}]}}
- {id: exchange-too-late, orders: [{<<: *arrived, delivered_at: -75d}],
   say: "I'd like to exchange the teapot for the large size",
   outcome: request_declined, facts: "60"}

- id: change-before-shipping
  orders: [&unshipped {status: pending, lines: [*teapot,
    {id: pan, name: Cast iron skillet, product_id: skillet, variant_id: skillet-12-inch, options: {Size: 12 inch}, unit_price: 58.00}]}]
  say: "Please change the skillet in <1> to the 10 inch"
  outcome: request_pending
  amount: 12.00
  opens: &smaller {kind: item_change, lines: [{line_id: pan, new_variant_id: skillet-10-inch}]}
- {id: clicked-the-wrong-size, holdout: true, orders: [*unshipped],
   say: "Oops, I clicked small on the teapot but meant large. Can you fix that before it goes out?", read_back: "Yes thanks",
   outcome: request_pending, due: 8.00, opens: &larger {kind: item_change, lines: [{line_id: teapot, new_variant_id: teapot-large}]}}
- {id: change-and-cancel-nothing, orders: [*unshipped],
   say: "Don't cancel anything, I only want the teapot switched to large", read_back: "Yes",
   outcome: request_pending, due: 8.00, opens: *larger}
- {id: change-to-the-cheaper, orders: [*unshipped],
   say: "Switch my skillet to the cheaper size", read_back: "ok",
   outcome: request_pending, amount: 12.00, opens: *smaller}
- {id: change-on-its-way, holdout: true, orders: [{<<: *unshipped, status: shipped, shipped_at: -1d}],
   say: "Change the teapot to the large one please",
   outcome: request_declined}
