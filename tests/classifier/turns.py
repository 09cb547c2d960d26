from datetime import timedelta
from uuid import uuid4

from countersign_contracts.base import now
from countersign_contracts.conversation import (
    Customer,
    Focus,
    Intent,
    Outcome,
    PastMessage,
    Route,
    Speaker,
    Turn,
)

REQUEST = Intent(route=Route.REFUND_REQUEST, confidence=0.9)


def turn(text, *history, seconds_left=60):
    return Turn(
        id=uuid4(),
        conversation_id=uuid4(),
        customer=Customer(email="kim@example.com"),
        text=text,
        asked_at=now(),
        expires_at=now() + timedelta(seconds=seconds_left),
        history=history,
    )


def agent_said(text, outcome, focus=None):
    return PastMessage(role=Speaker.AGENT, text=text, outcome=outcome, focus=focus)


def which_order(awaiting=REQUEST):
    text = "Which one? LM-4 (Chimney sweep), LM-5 (Gift card)"
    return agent_said(text, Outcome.NEEDS_DETAILS, Focus(awaiting=awaiting))


QUOTED = agent_said(
    "You would get $20.00 back for LM-4. Shall I request it?",
    Outcome.REFUND_QUOTE,
    Focus(order_ids=("LM-4",), awaiting=REQUEST),
)
