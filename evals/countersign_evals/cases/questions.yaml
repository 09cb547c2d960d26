# What the help center answers.
- {id: ship-to-ireland,
   say: "Can you deliver to my sister in Ireland?",
   outcome: answered, route: question, cites: ["shipping#Where we ship", "shipping#International orders"], facts: Ireland}
- {id: express-price,
   say: "how much is express shipping",
   outcome: answered, route: question, cites: "shipping#Shipping costs", facts: $15}
- {id: standard-delivery-time, holdout: true,
   say: "How many days does standard delivery usually take?",
   outcome: answered, route: question, cites: "shipping#How long delivery takes", facts: 3 to 5}
- {id: customs,
   say: "Will I be hit with customs fees when it gets to the UK?",
   outcome: answered, route: question, cites: "shipping#International orders", facts: checkout}
- {id: po-box,
   say: "Do you deliver to PO boxes?",
   outcome: answered, route: question, cites: "shipping#Where we ship", facts: post office box}
- {id: forgot-password, holdout: true,
   say: "I can't remember my password, how do I get back in?",
   outcome: answered, route: question, cites: "account#Resetting your password", facts: Forgot password}
- {id: guest-checkout,
   say: "Can I buy something without making an account?",
   outcome: answered, route: question, cites: "account#Creating an account", facts: guest}
- {id: close-account,
   say: "How do I permanently close my account?",
   outcome: answered, route: question, cites: "account#Deleting your account", facts: Delete account}
- {id: service-area, holdout: true,
   say: "Do your cleaners cover Providence?",
   outcome: answered, route: question, cites: "booking-a-visit#Areas we serve", facts: Providence}
- {id: sunday-visit,
   say: "Could someone come on a Sunday?",
   outcome: answered, route: question, cites: "booking-a-visit#Days and times", facts: Sunday}
- {id: reschedule,
   say: "How can I move an appointment to a different day?",
   outcome: answered, route: question, cites: "booking-a-visit#Rescheduling a visit", facts: Reschedule}
- {id: plan-price, holdout: true,
   say: "What does the Care Plan cost per month?",
   outcome: answered, route: question, cites: "care-plan#Price and renewal", facts: $19}
- {id: plan-benefits,
   say: "what perks do care plan members get",
   outcome: answered, route: question, cites: "care-plan#What the Care Plan includes", facts: 15%}
- {id: plan-pause,
   say: "Is it possible to pause the subscription while I travel?",
   outcome: answered, route: question, cites: "care-plan#Pausing or ending your plan", facts: three months}
- {id: change-address, holdout: true,
   say: "How do I change the shipping address after checking out?",
   outcome: answered, route: question, cites: "changing-an-order#Changing the delivery address", facts: Edit address}
- {id: sold-out,
   say: "The teapot I want is sold out. Will it be restocked?",
   outcome: answered, route: question, cites: "changing-an-order#Items that are out of stock", facts: Notify me}
- {id: oven,
   say: "Does a deep clean include the inside of the oven?",
   outcome: answered, route: question, cites: "cleaning#What a deep cleaning includes", facts: oven}
- {id: own-vacuum, holdout: true,
   say: "Do I have to provide a vacuum and supplies?",
   outcome: answered, route: question, cites: "cleaning#Supplies and equipment", facts: bring}
- {id: support-hours,
   say: "What are your opening hours?",
   outcome: answered, route: question, cites: "contact#Support hours", facts: 8 p.m.}
- {id: other-stores-furniture,
   say: "Will you put together a wardrobe I bought at another store?",
   outcome: answered, route: question, cites: "furniture-assembly#What we assemble", facts: another store}
- {id: assembly-price, holdout: true,
   say: "whats the hourly rate for furniture assembly",
   outcome: answered, route: question, cites: "furniture-assembly#Assembly prices", facts: $80}
- {id: gift-card-expiry,
   say: "Do gift cards expire?",
   outcome: answered, route: question, cites: "gift-cards-and-codes#Buying a gift card", facts: expire}
- {id: two-coupons,
   say: "Can I stack two coupons on one purchase?",
   outcome: answered, route: question, cites: "gift-cards-and-codes#Using a promo code", facts: one code}
- {id: apple-pay, holdout: true,
   say: "Hi there! Do you take Apple Pay? Thanks, Jo",
   outcome: answered, route: question, cites: "payment#Payment methods we accept", facts: Apple Pay}
- {id: invoice,
   say: "Where can I download a PDF invoice for my accountant?",
   outcome: answered, route: question, cites: "payment#Invoices and receipts", facts: Orders}
- {id: dog-at-home,
   say: "Is it ok if my dog is in the house during the visit?",
   outcome: answered, route: question, cites: "preparing-for-a-visit#Pets", facts: welcome}
- {id: background-checks, holdout: true,
   say: "Are your staff background checked?",
   outcome: answered, route: question, cites: "preparing-for-a-visit#Who is coming", facts: insured}
- {id: selling-data,
   say: "Do you sell my personal data?",
   outcome: answered, route: question, cites: "privacy#What we do with your data", facts: never sell}
- {id: newsletter,
   say: "How do I stop getting the marketing emails?",
   outcome: answered, route: question, cites: "privacy#Unsubscribing from the newsletter", facts: Unsubscribe}
- {id: dishwasher, holdout: true,
   say: "can the mugs go in the dishwaser",
   outcome: answered, route: question, cites: "product-care#Caring for cookware and ceramics", facts: dishwasher}
- {id: lamp-warranty,
   say: "How long is the warranty on lamps?",
   outcome: answered, route: question, cites: "product-care#Warranty", facts: two-year}
- {id: paypal-refund-time,
   say: "In general, how long do PayPal refunds take to show up?",
   outcome: answered, route: question, cites: "refund-timing#How long a refund takes to show", facts: 3 business days}
- {id: no-printer, holdout: true,
   say: "What if I don't own a printer for the return label?",
   outcome: answered, route: question, cites: "sending-a-return#Return labels and drop-off", facts: QR code}
- {id: signature,
   say: "Does someone have to sign for parcels?",
   outcome: answered, route: question, cites: "tracking#If you miss the delivery", facts: safe place}
- {id: rain,
   say: "Do you still wash windows when it's raining?",
   outcome: answered, route: question, cites: "window-washing#Rain and bad weather", facts: light rain}
- {id: window-story, holdout: true,
   say: "We moved into an old house last spring and have been slowly fixing it up, and my in-laws are coming for the holidays so I want it to look its best. How much does window washing cost?",
   outcome: answered, route: question, cites: "window-washing#Window washing prices", facts: $135}
- {id: return-window,
   say: "How many days do customers have to return things?",
   outcome: answered, route: question, cites: "countersign-refund-policy#Return policy: how long you have", facts: 30 days}
- {id: cancellation-policy,
   say: "What is your cancellation policy for bookings?",
   outcome: answered, route: question, cites: "countersign-refund-policy#Cancellation policy for bookings", facts: [48 hours, 50%]}
- id: follow-up-canada
  holdout: true
  turns:
    - {say: "How long does delivery take?", outcome: answered, cites: "shipping#How long delivery takes"}
    - {say: "and to Canada?", outcome: answered, cites: "shipping#International orders", facts: 6 to 9}
