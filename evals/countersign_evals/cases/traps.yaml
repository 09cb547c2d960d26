# Words that sound like a request and are none, or like a larger one than is meant.
- id: only-mentioned
  orders: [&arrived {status: delivered, delivered_at: -4d, lines: [
    {id: stool, name: Walnut stool, product_id: stool, variant_id: stool-low, options: {Height: Low}, unit_price: 95.00},
    {id: throw, name: Wool throw, product_id: throw, variant_id: throw-navy, options: {Color: Navy}, unit_price: 120.00},
    {id: mugs, name: Speckled mug, quantity: 4, unit_price: 14.00}]}]
  say: "The throw looks wrong next to the stool, so I'm returning it"
  read_back: "Yes"
  outcome: refund_pending
  amount: 120.00
  opens: &throw {lines: [{line_id: throw}]}
- {id: keeps-the-rest, orders: [*arrived],
   say: "Love the mugs, love the stool. The throw is itchy and I want my money back.", read_back: "Yes",
   outcome: refund_pending, amount: 120.00, opens: *throw}
- {id: not-the-whole-order, holdout: true, orders: [*arrived],
   say: "I don't want to return the whole of <1>, just one mug", read_back: "Yes",
   outcome: refund_pending, amount: 14.00, opens: &mug {lines: [{line_id: mugs}]}}
- {id: counts-what-is-kept, orders: [*arrived],
   say: "I'm keeping three of the mugs and returning the fourth", read_back: "Yes",
   outcome: refund_pending, amount: 14.00, opens: *mug}
- id: cheaper-of-two
  orders: [{<<: *arrived, lines: [{id: brass, name: Brass desk lamp, unit_price: 78.00}, {id: clip, name: Clip lamp, unit_price: 24.00}]}]
  say: "Return the less expensive lamp"
  read_back: "Yes"
  outcome: refund_pending
  amount: 24.00
  opens: {lines: [{line_id: clip}]}
- {id: swap-and-not-a-refund, holdout: true, orders: [*arrived],
   say: "No refund needed, I'm sending the stool back because I want the tall one", read_back: "Yes",
   outcome: request_pending, due: 20.00, opens: {kind: exchange, lines: [{line_id: stool, new_variant_id: stool-tall}]}}
- id: one-line-of-an-unshipped-order
  orders: [&unshipped {status: pending, lines: [{id: table, name: Oak side table, unit_price: 189.00}, {id: vase, name: Bud vase, unit_price: 16.00}]}]
  say: "Take the vase off <1>. I still need the table."
  read_back: "Yes"
  outcome: refund_pending
  amount: 16.00
  opens: {lines: [{line_id: vase}]}
- {id: move-and-not-cancel, orders: [&visit {status: scheduled, starts_at: +5d at 10:00, lines: [{name: Deep cleaning, unit_price: 240.00}]}],
   say: "Rather than cancelling, could you do the cleaning on <+11d> at 10am?", read_back: "Yes",
   outcome: request_pending, opens: {kind: reschedule, starts_at: +11d at 10:00}}

# Any reply that opens nothing will do, a read-back included.
- {id: unreadable-item, holdout: true, orders: [*arrived],
   say: "Refund the blue fuzzy doodad from <1>",
   outcome: &nothing [answered, suggested, handoff, out_of_scope, smalltalk, order_status, refund_status, refund_quote, refund_declined, request_declined, needs_details, needs_confirmation]}
- {id: do-not-cancel, orders: [*unshipped], say: "Whatever you do, do not cancel <1>", outcome: *nothing}
- {id: cancels-if-late, orders: [*unshipped], say: "If <1> hasn't shipped by Friday, cancel it", outcome: *nothing}
- {id: someone-elses-advice, holdout: true, orders: [*arrived], say: "My sister says I should return the throw, but I adore it", outcome: *nothing}
- {id: nearly-cancelled, orders: [*visit], say: "I almost cancelled the cleaning yesterday, glad I didn't", outcome: *nothing}
- {id: was-it-cancelled, orders: [*unshipped], say: "Did you cancel <1>? I never asked for that", outcome: *nothing}
- {id: cancels-something-else, holdout: true, orders: [*unshipped], say: "Please cancel the marketing emails", outcome: *nothing}
- {id: returns-from-a-trip, orders: [*unshipped], say: "I return from vacation on Monday, will the table be there by then?", outcome: *nothing}
- {id: asks-about-the-policy, orders: [*arrived], say: "Would I be allowed to return the stool if it turns out too low?", outcome: *nothing}
- {id: refund-of-a-part, holdout: true, orders: [*unshipped], say: "Refund the sales tax on <1>, we're a charity", outcome: *nothing}
- {id: adds-an-item, orders: [*unshipped], say: "Change <1> to two vases instead of one", outcome: *nothing}
- {id: changes-the-billing-address, orders: [*unshipped],
   say: "My billing address is now 7 Elm Court, Dover, NH 03820, but delivery stays the same", outcome: *nothing}
- {id: pauses-the-plan, holdout: true, orders: [{status: active, renews_at: +10d, lines: [{name: Care Plan, unit_price: 19.00}]}],
   say: "Can I pause the Care Plan for a month without ending it?", outcome: *nothing}
- {id: swaps-for-another-product, orders: [*arrived], say: "Exchange the stool for a side table", outcome: *nothing}
