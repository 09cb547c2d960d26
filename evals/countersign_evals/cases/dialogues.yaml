# Several requests, corrections, changes of mind, and questions along the way.
- id: two-items
  holdout: true
  orders: [&arrived {status: delivered, delivered_at: -4d, lines: [
    {id: lamp, name: Ceramic table lamp, product_id: table-lamp, variant_id: table-lamp-white, options: {Color: White}, unit_price: 64.00},
    {id: throw, name: Wool throw, product_id: throw, variant_id: throw-navy, options: {Color: Navy}, unit_price: 120.00},
    {id: teapot, name: Stoneware teapot, product_id: teapot, variant_id: teapot-small, options: {Size: Small}, unit_price: 30.00}]}]
  say: "I'm sending back the lamp and the teapot for a refund"
  read_back: "Yes"
  outcome: refund_pending
  amount: 94.00
  opens: {lines: [{line_id: lamp}, {line_id: teapot}]}
- {id: return-one-swap-another, orders: [*arrived],
   say: "Return the teapot and exchange the throw for heather", read_back: "Yes to both",
   outcome: &pending [refund_pending, request_pending], amount: 30.00,
   opens: [&teapot {lines: [{line_id: teapot}]}, &heather {kind: exchange, lines: [{line_id: throw, new_variant_id: throw-heather}]}]}
- id: across-orders
  orders: [*arrived, &unshipped {status: pending, lines: [{name: Walnut stool, unit_price: 95.00}],
    shipping_address: {line1: 9 Birch Way, city: Salem, region: MA, postal_code: "01970", country: US}}]
  say: "Two things: cancel the stool, and I want to return the lamp."
  read_back: "Go ahead"
  outcome: refund_pending
  amount: 159.00
  opens: [&stool {order_id: <2>}, &lamp {lines: [{line_id: lamp}]}]
- id: three-kinds
  holdout: true
  orders: [*arrived, *unshipped, &visit {status: scheduled, starts_at: +5d at 10:00, lines: [{name: Window washing, unit_price: 135.00}]}]
  say: "Please swap the throw for the heather one. The stool should go to 5 Pond Street, Dover, NH 03820. Also move the window washing to <+10d> at 1pm."
  read_back: "All correct"
  outcome: request_pending
  opens:
    - *heather
    - {kind: address_change, order_id: <2>, address: {line1: 5 Pond Street, city: Dover, region: NH, postal_code: "03820", country: US}}
    - {kind: reschedule, order_id: <3>, starts_at: +10d at 13:00}
- {id: one-allowed-one-not, orders: [{<<: *arrived, delivered_at: -45d}, *unshipped],
   say: "I want to return the throw and cancel the stool", read_back: "Yes",
   outcome: refund_pending, amount: 95.00, facts: 30-day, opens: *stool}
- {id: as-store-credit, orders: [*arrived],
   say: "I'd like to return the throw for store credit",
   outcome: refund_pending, amount: 120.00, opens: {lines: [{line_id: throw}], method: store_credit}}

- {id: corrected-in-one-breath, holdout: true, orders: [*arrived],
   say: "Refund the lamp, sorry, I mean the teapot", read_back: "Yes",
   outcome: refund_pending, amount: 30.00, opens: *teapot}
- id: corrects-the-item
  orders: [*arrived]
  turns:
    - &returns {say: "I want to return the lamp", outcome: refund_pending, amount: 64.00, opens: *lamp}
    - {say: "Sorry, wrong item, I meant the teapot", read_back: "Yes", outcome: refund_pending, amount: 30.00, opens: *teapot}
  waiting: *teapot
- id: corrects-the-color
  orders: [*arrived]
  turns:
    - {say: "Exchange the lamp for sage", outcome: request_pending, opens: &sage {kind: exchange, lines: [{line_id: lamp, new_variant_id: table-lamp-sage}]}}
    - {say: "Hmm, make that cobalt", read_back: "Yes", outcome: request_pending, due: 8.00,
       opens: &cobalt {kind: exchange, lines: [{line_id: lamp, new_variant_id: table-lamp-cobalt}]}}
  waiting: *cobalt
- id: exchange-in-place-of-a-refund
  holdout: true
  orders: [*arrived]
  turns:
    - *returns
    - {say: "On second thought I'd prefer to swap it for the sage one", read_back: "Yes", outcome: request_pending, opens: *sage}
  waiting: *sage
- id: corrects-a-read-back
  orders: [*visit]
  turns:
    - {say: "Move the window washing to <+8d> at 9am", outcome: needs_confirmation}
    - {say: "No, 11am", read_back: "Yes", outcome: request_pending, opens: {kind: reschedule, starts_at: +8d at 11:00}}
- id: agrees-to-half
  orders: [*arrived, *unshipped]
  turns:
    - {say: "Return the lamp and cancel <2>", outcome: needs_confirmation}
    - {say: "Yes to the lamp, but leave the stool", read_back: "Yes", outcome: refund_pending, amount: 64.00, opens: *lamp}
- id: adds-another
  holdout: true
  orders: [*arrived]
  owed: 94.00
  turns:
    - *returns
    - {say: "Oh, and the teapot too", read_back: "Yes", outcome: refund_pending, amount: 30.00, opens: *teapot}

- id: keeps-it-after-all
  orders: [*arrived]
  turns: [*returns, {say: "You know what, it's grown on me. I'll hang on to it.", read_back: "Yes", outcome: refund_withdrawn}]
  waiting: []
- id: never-mind-the-last
  orders: [*arrived, *unshipped]
  owed: 159.00
  turns:
    - *returns
    - &cancels {say: "Please cancel <2> as well", outcome: refund_pending, amount: 95.00, opens: *stool}
    - {say: "Never mind that", read_back: "Yes", outcome: refund_withdrawn}
  waiting: *lamp
- id: takes-back-the-first
  holdout: true
  orders: [*arrived, *unshipped]
  owed: 159.00
  turns: [*returns, *cancels, {say: "Scrap the lamp return, my husband likes it", read_back: "Yes", outcome: refund_withdrawn}]
  waiting: *stool
- id: never-mind-the-question
  orders: [*arrived]
  turns:
    - *returns
    - {say: "I might exchange the throw too", outcome: [needs_details, needs_confirmation]}
    - {say: "nah, forget it", outcome: smalltalk}
- id: declines-a-read-back
  orders: [*visit]
  turns:
    - {say: "Reschedule <1> to <+8d> at 9am", outcome: needs_confirmation}
    - {say: "Hold on, don't do that", outcome: smalltalk}
- id: thanks-withdraws-nothing
  holdout: true
  orders: [*arrived]
  turns: [*returns, {say: "No, that's everything, thanks", outcome: smalltalk}]
- id: gets-nowhere
  orders: [*arrived]
  turns:
    - {say: "I want to return something", outcome: needs_details}
    - {say: "the whatsit", outcome: needs_details}
    - {say: "you know, the thingamajig", outcome: handoff, reason: no_progress}

- {id: question-after-a-request, orders: [*arrived],
   say: "I want to return the teapot. How long does a refund take to show on a credit card?", read_back: "Yes",
   outcome: refund_pending, amount: 30.00, facts: 5 to 10, opens: *teapot}
- {id: question-before-a-request, holdout: true, orders: [*arrived, *unshipped],
   say: "Do you accept PayPal? Also, please cancel the stool.", read_back: "Yes",
   outcome: refund_pending, amount: 95.00, facts: PayPal, opens: *stool}
- {id: status-beside-a-request, orders: [*arrived, *unshipped],
   say: "Has the stool shipped yet? And I'd like to return the lamp.", read_back: "Yes",
   outcome: refund_pending, amount: 64.00, facts: Walnut stool, opens: *lamp}
- id: question-in-the-middle
  orders: [*arrived]
  turns:
    - {say: "I'd like to exchange the lamp", outcome: needs_details}
    - {say: "Wait, how much is express shipping?", outcome: [answered, needs_details], facts: $15}
    - {say: "OK, exchange it for sage", read_back: "Yes", outcome: request_pending, opens: *sage}
- {id: in-stock, holdout: true, say: "Is the wool throw available in navy?", outcome: answered, facts: [Navy, in stock, $120.00]}
- {id: out-of-stock, say: "Do you have the linen cushion in charcoal?", outcome: answered, facts: out of stock}
- {id: price-of-a-variant, say: "What does the tall walnut stool cost?", outcome: answered, facts: $115.00}
- {id: stock-of-what-they-own, holdout: true, orders: [*arrived],
   say: "Which other colors does the table lamp come in?", outcome: answered, facts: [Sage, Cobalt]}
