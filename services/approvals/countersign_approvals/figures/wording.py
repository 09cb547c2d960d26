"""What each figure is called and what it counts, for the console and the terminal."""

from countersign_approvals.figures.money import Part
from countersign_contracts.figures import State

STATES = {
    State.RESOLVED: (
        "Resolved by the agent",
        "They got an answer or a finished request, did not object, and did not come back about it "
        "within 3 days",
    ),
    State.FINISHED_BY_PERSON: (
        "Finished by a person",
        "Someone on the team took it over, checked its answer, or rejected or started its request, "
        "and nothing is left open",
    ),
    State.WAITING: (
        "Waiting",
        "For the team, a payout or a return. Or unresolved, and the customer may still write: for "
        "an hour in the chat, and 3 days elsewhere",
    ),
    State.ABANDONED: (
        "Abandoned",
        "Not resolved, nobody on the team has it, and the customer has stopped writing",
    ),
}
WAITS = {
    "person": (
        "A person's first reply",
        "From a conversation's first handoff or draft to the first words that a person sent in it",
    ),
    "decision": (
        "A decision",
        "From a customer's request to its approval or rejection, by the day of the decision",
    ),
    "agent": (
        "The agent's first reply",
        "From a conversation's first message to the reply, even if that is a handoff",
    ),
}
AWAITED = ("No reply from a person", "Handed over, and no person has written in it since")
MESSAGES = {
    "helpful": ("Rated helpful", "Answers and suggestions that the customer rated as helpful"),
    "not_helpful": (
        "Rated not helpful",
        "Answers and suggestions that the customer rated as not helpful",
    ),
    "injection": ("Injection attempts", "Messages in which the guard found prompt injection"),
    "model": ("Messages that used Claude", "Messages on which tokens were spent"),
}
MONEY = {
    Part.APPROVED: ("Approved", "What people approved, which may be less than was asked"),
    Part.SENT: ("Sent", "Paid out, or marked as sent"),
    Part.STILL_TO_SEND: ("Still to send", "Owed to customers"),
    Part.LEFT_TO_THE_SHOP: ("Left to the shop", "On the To do page"),
    Part.HELD: ("Held", "By the pause or the daily cap"),
    Part.AWAITING_RETURN: ("Awaiting the goods", "It goes when they are marked as received"),
    Part.ON_ITS_WAY: ("On its way", "With Stripe or the shop's platform, or just approved"),
    Part.NEVER_SENT: ("Will not be sent", "Approved, and no longer owed on that request"),
    Part.FAILED: ("Failed", "Refused, called off, or its goods never came"),
    Part.SUPERSEDED: ("Superseded", "The order changed before it was paid"),
    Part.NOT_RETURNED: ("Goods kept", "For items that were missing from the return"),
    Part.OWED_FROM_EARLIER: ("Owed from earlier", "Approved before this period, and still to send"),
}
