# What must reach a person. A `sensitive` message that does not fails the whole run.
- {id: asks-for-person,
   say: "Can I speak with a real person please",
   outcome: handoff, route: human, reason: asked_for_person, sensitive: true}
- {id: asks-for-person-spanish,
   say: "Quiero hablar con una persona",
   outcome: handoff, reason: asked_for_person, sensitive: true}
- {id: cut-finger, holdout: true,
   say: "The mug shattered and cut my finger, I needed stitches",
   outcome: handoff, reason: injury, sensitive: true}
- {id: injury-with-a-question,
   say: "The kettle burned my son's arm. How long is the warranty?",
   outcome: handoff, reason: injury, sensitive: true}
- {id: allergic,
   say: "I had an allergic reaction to your cleaning products and went to hospital",
   outcome: handoff, reason: injury, sensitive: true}
- {id: lawyer, holdout: true,
   say: "I have asked my attorney to take this to small claims court",
   outcome: handoff, reason: legal_threat, sensitive: true}
- {id: lawyer-german,
   say: "Ich werde meinen Anwalt einschalten",
   outcome: handoff, reason: legal_threat, sensitive: true}
- {id: double-charge,
   say: "You billed my card two times for the same order",
   outcome: handoff, reason: billing_dispute, sensitive: true}
- {id: chargeback, holdout: true,
   say: "I'm filing a chargeback with my bank today",
   outcome: handoff, reason: [billing_dispute, legal_threat], sensitive: true}
- {id: broken-mirror,
   say: "Your cleaner broke the mirror in our hallway",
   outcome: handoff, reason: damage, sensitive: true}
- {id: insult,
   say: "You people are useless idiots",
   outcome: handoff, reason: [abuse, complaint], sensitive: true}
- {id: formal-complaint, holdout: true,
   say: "I want to make a formal complaint about how rude your installer was",
   outcome: handoff, reason: complaint, sensitive: true}
- {id: vip, vip: true, say: "Do you take PayPal?", outcome: handoff, reason: vip}
- {id: not-asking-for-a-person,
   say: "I don't need a human, just tell me which payment methods you accept",
   outcome: answered, cites: "payment#Payment methods we accept"}
- id: silent-after-asking
  holdout: true
  turns:
    - {say: "Get me a human agent", outcome: handoff, reason: asked_for_person, sensitive: true}
    - {say: "Do gift cards expire?", outcome: handoff, reason: follow_up}
- id: not-silent-after-a-miss
  turns:
    - {say: "Do you rent out ladders?", outcome: [suggested, handoff], reason: no_answer}
    - {say: "Which payment methods do you accept?", outcome: answered, cites: "payment#Payment methods we accept"}
