# A new address, a new time and the end of a subscription, in the customer's own words.
- id: address-as-typed
  orders: [&unshipped {status: pending, lines: [{name: Oak side table, unit_price: 189.00}],
    shipping_address: {line1: 9 Birch Way, city: Salem, region: MA, postal_code: "01970", country: US}}]
  say: "Please ship <1> to 62 Harbor Road, Portland, ME 04101 instead"
  read_back: "Yes"
  outcome: request_pending
  opens: &portland {kind: address_change, address: &harbor {line1: 62 Harbor Road, city: Portland, region: ME, postal_code: "04101", country: US}}
  approve: true
- {id: address-with-a-second-line, orders: [*unshipped],
   say: "We've moved! New delivery address: 410 Maple Avenue, Apt 3B, Albany, NY 12208. Thanks a lot", read_back: "That's right",
   outcome: request_pending,
   opens: {kind: address_change, address: {line1: 410 Maple Avenue, line2: Apt 3B, city: Albany, region: NY, postal_code: "12208", country: US}}}
- {id: address-without-commas, holdout: true, orders: [*unshipped],
   say: "change the shipping address to 62 harbor road portland me 04101", read_back: "yes",
   outcome: request_pending, opens: *portland}
- id: address-is-asked-for
  orders: [*unshipped]
  turns:
    - {say: "I put the wrong address on my order", outcome: needs_details}
    - {say: "62 Harbor Road\nPortland, ME 04101", read_back: "Correct", outcome: request_pending, opens: *portland}
- {id: address-of-another-order,
   orders: [*unshipped, {status: delivered, delivered_at: -20d, shipping_address: *harbor, lines: [{name: Wool throw, unit_price: 120.00}]}],
   say: "Send the side table to the same address that the throw went to", read_back: "Yes",
   outcome: request_pending, opens: *portland}
- {id: old-address-and-new, holdout: true, orders: [*unshipped],
   say: "I no longer live at 9 Birch Way, Salem, MA 01970. Deliver it to 62 Harbor Road, Portland, ME 04101.", read_back: "Yes",
   outcome: request_pending, opens: *portland}
- {id: address-lacks-a-town, orders: [*unshipped],
   say: "Change the delivery address to 62 Harbor Road", outcome: needs_details}
- {id: address-too-late, orders: [{<<: *unshipped, status: shipped, shipped_at: -1d}],
   say: "Can you redirect <1> to 62 Harbor Road, Portland, ME 04101?",
   outcome: request_declined, facts: shipped}

- id: new-day-and-time
  holdout: true
  orders: [&visit {status: scheduled, starts_at: +5d at 10:00, lines: [{name: Deep cleaning, unit_price: 240.00}]}]
  say: "Could we move the cleaning to <+12d> at 2pm?"
  read_back: "Perfect"
  outcome: request_pending
  opens: {kind: reschedule, starts_at: +12d at 14:00}
- {id: new-weekday, orders: [*visit],
   say: "Reschedule <1> to this coming <weekday +3d> at 9:30 am", read_back: "Yes",
   outcome: request_pending, opens: {kind: reschedule, starts_at: +3d at 09:30}}
- {id: a-week-later, orders: [*visit],
   say: "Please push my appointment back by one week, same time", read_back: "Yes please",
   outcome: request_pending, opens: {kind: reschedule, starts_at: +12d at 10:00}}
- {id: same-day-later, holdout: true, orders: [*visit],
   say: "Can the cleaners come at 3 in the afternoon instead? Same day.", read_back: "Great, yes",
   outcome: request_pending, opens: {kind: reschedule, starts_at: +5d at 15:00}}
- id: time-is-asked-for
  orders: [*visit]
  turns:
    - {say: "I won't be home for my cleaning, can I pick another day?", outcome: needs_details}
    - {say: "<+9d>, 11am", read_back: "Yes", outcome: request_pending, opens: {kind: reschedule, starts_at: +9d at 11:00}}
- {id: new-time-too-late, orders: [{<<: *visit, starts_at: +6h}],
   say: "Move my booking to <+8d> at 10am", outcome: request_declined, facts: "24"}

- id: stop-renewing
  holdout: true
  orders: [&plan {status: active, renews_at: +10d, lines: [{name: Care Plan, unit_price: 19.00}]}]
  say: "I don't want the Care Plan to renew again"
  read_back: "Yes"
  outcome: request_pending
  opens: &ended {kind: subscription_cancel}
- {id: cancel-the-subscription, orders: [*plan, *visit],
   say: "Cancel my subscription please", outcome: request_pending, opens: *ended}
- {id: end-the-plan-keep-the-visit, orders: [*plan, *visit],
   say: "End my Care Plan, but I still want the deep cleaning", read_back: "Yes",
   outcome: request_pending, opens: *ended}
