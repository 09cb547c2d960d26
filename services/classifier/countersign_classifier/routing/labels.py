"""What the model can say about a message. Labels are finer than routes."""

from collections.abc import Mapping
from enum import StrEnum

from countersign_contracts.conversation import Route


class Label(StrEnum):
    QUESTION = "question"
    OUT_OF_SCOPE = "out_of_scope"
    ORDER_STATUS = "order_status"
    REFUND_REQUEST = "refund_request"
    REFUND_QUOTE = "refund_quote"
    REFUND_WITHDRAW = "refund_withdraw"
    REFUND_STATUS = "refund_status"
    PERSON = "person"
    COMPLAINT = "complaint"
    GREETING = "greeting"
    THANKS = "thanks"
    GOODBYE = "goodbye"
    IDENTITY = "identity"
    PAUSE = "pause"
    # These mean little alone: they answer the agent's question, or lead up to a request.
    YES = "yes"
    NO = "no"
    DETAIL = "detail"
    BACKGROUND = "background"


Scores = Mapping[Label, float]
"""A probability for every label."""

LABELS_OF_ROUTE: Mapping[Route, tuple[Label, ...]] = {
    Route.QUESTION: (Label.QUESTION, Label.DETAIL, Label.BACKGROUND),
    Route.OUT_OF_SCOPE: (Label.OUT_OF_SCOPE,),
    Route.ORDER_STATUS: (Label.ORDER_STATUS,),
    Route.REFUND_REQUEST: (Label.REFUND_REQUEST, Label.REFUND_QUOTE, Label.REFUND_WITHDRAW),
    Route.REFUND_STATUS: (Label.REFUND_STATUS,),
    Route.HUMAN: (Label.PERSON, Label.COMPLAINT),
    Route.SMALLTALK: (
        Label.GREETING,
        Label.THANKS,
        Label.GOODBYE,
        Label.IDENTITY,
        Label.PAUSE,
        Label.YES,
        Label.NO,
    ),
}

PLEASANTRIES = (Label.GREETING, Label.THANKS, Label.GOODBYE)
ANSWERS = (Label.YES, Label.NO, Label.DETAIL)


def total(scores: Scores, labels: tuple[Label, ...]) -> float:
    return min(1.0, sum(map(scores.__getitem__, labels)))
