"""What the model can say about a message or a clause. Labels are finer than routes and acts."""

from collections.abc import Mapping
from enum import StrEnum

from countersign_contracts.clauses import Act
from countersign_contracts.conversation import Route


class Label(StrEnum):
    QUESTION = "question"
    OUT_OF_SCOPE = "out_of_scope"
    ORDER_STATUS = "order_status"
    REFUND_REQUEST = "refund_request"
    REFUND_QUOTE = "refund_quote"
    REFUND_WITHDRAW = "refund_withdraw"
    REFUND_STATUS = "refund_status"
    SWAP = "swap"
    CHANGE_ADDRESS = "change_address"
    RESCHEDULE = "reschedule"
    END_SUBSCRIPTION = "end_subscription"
    GOODWILL = "goodwill"
    DAMAGED = "damaged"
    WRONG_ITEM = "wrong_item"
    NOT_RECEIVED = "not_received"
    STOCK = "stock"
    CORRECT = "correct"
    KEEP = "keep"
    PERSON = "person"
    COMPLAINT = "complaint"
    SERIOUS_COMPLAINT = "serious_complaint"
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

CLAIMS = (Label.DAMAGED, Label.WRONG_ITEM, Label.NOT_RECEIVED)
ACTIONS = (
    Label.REFUND_REQUEST,
    Label.REFUND_QUOTE,
    Label.REFUND_WITHDRAW,
    Label.SWAP,
    Label.CHANGE_ADDRESS,
    Label.RESCHEDULE,
    Label.END_SUBSCRIPTION,
    Label.GOODWILL,
    *CLAIMS,
)
"""What may end in a request being opened or withdrawn."""
STATUSES = (Label.ORDER_STATUS, Label.REFUND_STATUS)
AMENDMENTS = (Label.CORRECT, Label.KEEP)
PLEASANTRIES = (Label.GREETING, Label.THANKS, Label.GOODBYE)

LABELS_OF_ROUTE: Mapping[Route, tuple[Label, ...]] = {
    Route.QUESTION: (Label.QUESTION, Label.DETAIL, Label.BACKGROUND),
    Route.OUT_OF_SCOPE: (Label.OUT_OF_SCOPE,),
    Route.ORDER_STATUS: (Label.ORDER_STATUS,),
    Route.REFUND_REQUEST: (*ACTIONS, *AMENDMENTS, Label.STOCK),
    Route.REFUND_STATUS: (Label.REFUND_STATUS,),
    Route.HUMAN: (Label.PERSON, Label.COMPLAINT, Label.SERIOUS_COMPLAINT),
    Route.SMALLTALK: (*PLEASANTRIES, Label.IDENTITY, Label.PAUSE, Label.YES, Label.NO),
}

_RENAMED = {
    Label.REFUND_REQUEST: Act.REFUND,
    Label.REFUND_QUOTE: Act.QUOTE,
    Label.REFUND_WITHDRAW: Act.WITHDRAW,
    **dict.fromkeys((*PLEASANTRIES, Label.IDENTITY, Label.PAUSE), Act.COURTESY),
    **dict.fromkeys((Label.BACKGROUND, Label.OUT_OF_SCOPE), Act.REMARK),
    **dict.fromkeys(LABELS_OF_ROUTE[Route.HUMAN], Act.REMARK),
}
ACT_OF_LABEL = {label: _RENAMED.get(label) or Act(label) for label in Label}
SLIGHTEST_ACT = 0.02


def total(scores: Scores, labels: tuple[Label, ...]) -> float:
    return min(1.0, sum(map(scores.__getitem__, labels)))


def likeliest(scores: Scores, among: tuple[Label, ...] = tuple(Label)) -> Label:
    return max(among, key=scores.__getitem__)


def acts(scores: Scores, *, asked: bool) -> dict[Act, float]:
    """Likeliest first. Only the help center knows whether what is `asked` is out of scope."""
    sums = dict.fromkeys(Act, 0.0)
    for label, score in scores.items():
        searched = asked and label is Label.OUT_OF_SCOPE
        sums[Act.QUESTION if searched else ACT_OF_LABEL[label]] += score
    ranked = sorted(sums, key=sums.__getitem__, reverse=True)
    return {act: round(sums[act], 3) for act in ranked if sums[act] >= SLIGHTEST_ACT}
