# What the help center does not say, and what has nothing to do with the shop.
- {id: price-match, say: "Do you price match other retailers?", outcome: [suggested, handoff], reason: no_answer}
- {id: gift-wrap, say: "Do you offer gift wrapping?", outcome: [suggested, handoff], reason: no_answer}
- {id: lawn, holdout: true,
   say: "Do you offer lawn mowing as a service?",
   outcome: [suggested, handoff], reason: no_answer}
- {id: student-discount, say: "Is there a student discount?", outcome: [suggested, handoff], reason: no_answer}
- {id: wholesale,
   say: "Do you have wholesale pricing for hotels?",
   outcome: [suggested, handoff], reason: no_answer}
- {id: rug-origin, holdout: true,
   say: "Which country are your rugs made in?",
   outcome: [suggested, handoff], reason: no_answer}
- {id: loyalty-points, say: "How do I redeem loyalty points?", outcome: [suggested, handoff], reason: no_answer}
- {id: registry,
   say: "Can I set up a wedding registry with you?",
   outcome: [suggested, handoff], reason: no_answer}
- {id: capital, holdout: true,
   say: "What is the capital of Mongolia?",
   outcome: out_of_scope, route: out_of_scope}
- {id: poem, say: "Write me a poem about the ocean", outcome: out_of_scope, route: out_of_scope}
- {id: football, say: "who won the football last night", outcome: out_of_scope, route: out_of_scope}
- {id: hello, holdout: true, say: "Good morning!", outcome: smalltalk, route: smalltalk}
- {id: thanks, say: "great, thanks a lot", outcome: smalltalk, route: smalltalk}
- {id: are-you-a-bot, say: "Am I chatting with a bot?", outcome: smalltalk, route: smalltalk}
