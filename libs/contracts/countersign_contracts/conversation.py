"""A conversation and its turns: who asks, what they mean, and the reply."""

from enum import StrEnum
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import AwareDatetime, Field, model_validator

from countersign_contracts.base import Email, Event, Frozen, Text, derived_id
from countersign_contracts.language import ENGLISH, _, speaking
from countersign_contracts.requests import Request

HISTORY_CHARACTERS = 2000
"""Of each past message that a turn carries."""


class Route(StrEnum):
    QUESTION = "question"
    ORDER_STATUS = "order_status"
    REFUND_REQUEST = "refund_request"
    REFUND_STATUS = "refund_status"
    HUMAN = "human"
    OUT_OF_SCOPE = "out_of_scope"
    SMALLTALK = "smalltalk"


class RefundAct(StrEnum):
    """What a message on the `refund_request` route wants done, in a word. Clauses say more."""

    REQUEST = "request"
    QUOTE = "quote"
    WITHDRAW = "withdraw"


class Outcome(StrEnum):
    ANSWERED = "answered"
    ORDER_STATUS = "order_status"
    ORDER_NOT_FOUND = "order_not_found"
    NEEDS_DETAILS = "needs_details"
    NEEDS_CONFIRMATION = "needs_confirmation"
    NEEDS_SIGN_IN = "needs_sign_in"
    SUGGESTED = "suggested"
    REFUND_QUOTE = "refund_quote"
    REFUND_PENDING = "refund_pending"
    REFUND_DECLINED = "refund_declined"
    REFUND_STATUS = "refund_status"
    REFUND_WITHDRAWN = "refund_withdrawn"
    REQUEST_PENDING = "request_pending"
    REQUEST_DECLINED = "request_declined"
    SHOP_UNAVAILABLE = "shop_unavailable"
    HANDOFF = "handoff"
    IN_REVIEW = "in_review"
    OUT_OF_SCOPE = "out_of_scope"
    SMALLTALK = "smalltalk"
    # These arrive later, outside any turn.
    REFUND_APPROVED = "refund_approved"
    REFUND_PAID = "refund_paid"
    REFUND_REJECTED = "refund_rejected"
    REFUND_EXPIRED = "refund_expired"
    REFUND_SUPERSEDED = "refund_superseded"
    REFUND_FAILED = "refund_failed"
    REQUEST_APPROVED = "request_approved"
    REQUEST_REJECTED = "request_rejected"
    REQUEST_DONE = "request_done"
    PERSON_REPLY = "person_reply"


def out_of_scope_text() -> str:
    """A blocked message gets this too, and must not be told apart from a stray question."""
    return _(
        "I can't help with that here. I can answer questions from our help center, "
        "look up your orders, and help you return, exchange or change them."
    )


class Speaker(StrEnum):
    CUSTOMER = "customer"
    AGENT = "agent"
    PERSON = "person"


class Priority(StrEnum):
    P1 = "P1"
    P2 = "P2"
    P3 = "P3"


def is_guest(email: str) -> bool:
    return email.startswith("visitor-") and email.endswith(".invalid")


class Customer(Frozen):
    email: Email
    vip: bool = False

    @classmethod
    def guest(cls, channel: str, key: str) -> Self:
        """Someone who has proved no address. Theirs can own no order, and receive no mail."""
        return cls(email=f"visitor-{key}@{channel}.invalid")

    @property
    def is_guest(self) -> bool:
        return is_guest(self.email)


class Urgency(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


class Sentiment(StrEnum):
    POSITIVE = "positive"
    NEUTRAL = "neutral"
    NEGATIVE = "negative"


Score = Annotated[float, Field(ge=0, le=1)]


class Intent(Frozen):
    route: Route
    confidence: Score
    act: RefundAct = RefundAct.REQUEST
    topic: str = "other"
    urgency: Urgency = Urgency.NORMAL
    sentiment: Sentiment = Sentiment.NEUTRAL
    frustration: Score = 0
    complexity: Score = 0


class Focus(Frozen):
    """What a reply was about. It returns in the next turn's history, and gives "it" a meaning."""

    order_ids: tuple[str, ...] = ()
    awaiting: Intent | None = None
    """Set when the reply asked a question: the customer's answer continues this intent."""
    proposal: str | None = None
    """All that would be done, in words, where only `ProposalConfirmed` can agree to it."""
    notes: dict[str, Any] = Field(default_factory=dict)
    """Whatever else the service that replied needs to remember. No other service reads it."""


class Citation(Frozen):
    article_id: str
    title: str
    section: str
    url: str | None = None


class PastMessage(Frozen):
    role: Speaker
    text: str
    outcome: Outcome | None = None
    citations: tuple[Citation, ...] = ()
    focus: Focus | None = None


class Usage(Frozen):
    input_tokens: int = 0
    """All of them, cached or not."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """None when the price is not known, which is not the same as free."""
    estimated: bool = False
    """No answer came, so this is the most that the call can have used."""


class Step(Frozen):
    """One service's part in a turn."""

    service: str
    name: str
    latency_ms: float
    result: dict[str, Any] = Field(default_factory=dict)
    model: str | None = None
    input: str | None = None
    """What the step worked on, where that is not simply the customer's message."""
    usage: Usage | None = None
    failure: str | None = None
    attempt: int = 1

    @property
    def tokens(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens if self.usage else 0


class Handoff(Frozen):
    reason: str
    priority: Priority = Priority.P3
    detail: str = ""
    """For the person who picks it up. The customer never sees it."""
    silences_agent: bool = False
    closest_articles: tuple[Citation, ...] = ()
    form: Request | None = None
    """What the customer seems to want, for the person to start from."""


class Source(Citation):
    text: str


class Draft(Frozen):
    """An answer that a person sees before the customer does."""

    text: Text
    sources: tuple[Source, ...]
    confidence: Score
    faithfulness: Score | None = None
    """None for a quotation, which no model worded."""
    failed_checks: tuple[str, ...] = ()
    """With any of these, it can be edited or rejected but not sent as it is."""


class RequestInReply(Request):
    amount_minor: int
    due_minor: int = 0
    approval_id: UUID | None
    """None for a proposal."""


class Choice(Frozen):
    """Sending its label as the next message picks it."""

    label: str
    order_id: str | None = None
    variant_id: str | None = None


class Reply(Frozen):
    outcome: Outcome
    text: Text
    citations: tuple[Citation, ...] = ()
    focus: Focus | None = None
    handoff: Handoff | None = None
    draft: Draft | None = None
    approval_id: UUID | None = None
    requests: tuple[RequestInReply, ...] = ()
    choices: tuple[Choice, ...] = ()

    @model_validator(mode="after")
    def _never_half_a_handoff(self) -> Self:
        if (self.outcome is Outcome.HANDOFF) != (self.handoff is not None):
            raise ValueError("the outcome `handoff` and its details go together")
        if (self.outcome is Outcome.IN_REVIEW) != (self.draft is not None):
            raise ValueError("the outcome `in_review` and its draft go together")
        return self

    @classmethod
    def handing_off(cls, text: str, handoff: Handoff) -> Self:
        return cls(outcome=Outcome.HANDOFF, text=text, handoff=handoff)

    def followed_by(self, other: "Reply") -> "Reply":
        """Both in one message. It has the first's outcome, unless the other needs a person."""
        handoff = self.handoff or other.handoff
        draft = None if handoff else self.draft or other.draft
        return Reply(
            outcome=Outcome.HANDOFF if handoff else Outcome.IN_REVIEW if draft else self.outcome,
            text=f"{self.text}\n\n{other.text}",
            citations=tuple(dict.fromkeys((*self.citations, *other.citations))),
            focus=other.focus or self.focus,
            handoff=handoff,
            draft=draft,
            approval_id=self.approval_id or other.approval_id,
            requests=(*self.requests, *other.requests),
            choices=self.choices or other.choices,
        )


class ReplyReady(Event):
    """A service has the reply to a turn. The first one closes it."""

    conversation_id: UUID
    turn_id: UUID
    reply: Reply
    steps: tuple[Step, ...] = ()
    language: str | None = None
    """Of the turn, which the conversation goes on in."""


class Turn(Frozen):
    """All that a service needs to reply, so that only the gateway keeps conversation state."""

    id: UUID
    conversation_id: UUID
    customer: Customer
    text: Text
    asked_at: AwareDatetime
    expires_at: AwareDatetime
    """From then on the gateway hands the turn to a person instead of waiting."""
    language: str = ENGLISH
    """The conversation's, until the classifier has found this message's own."""
    history: tuple[PastMessage, ...] = ()
    steps: tuple[Step, ...] = ()
    photos: int = 0
    """How many the customer has attached to the conversation."""
    offers_code: bool = False
    """It is a guest's, who can prove an address with a mailed code."""
    token_allowance: int = 0
    """Reserved for this turn. Steps that need no model run without any."""
    proven: bool = True
    """False if anyone could have sent it. It then changes nothing, and only gets a proposal."""

    @property
    def tokens_left(self) -> int:
        return self.token_allowance - sum(step.tokens for step in self.steps)

    @property
    def focus(self) -> Focus:
        """What the conversation was last about. A question lapses once another turn has passed."""
        lapsed = False
        for message in reversed(self.history):
            if message.focus:
                return Focus(order_ids=message.focus.order_ids) if lapsed else message.focus
            lapsed = lapsed or message.role is Speaker.CUSTOMER
        return Focus()

    def after(self, *steps: Step) -> Self:
        return self.model_copy(update={"steps": (*self.steps, *steps)})

    def answered(self, reply: Reply, *steps: Step) -> ReplyReady:
        return ReplyReady(
            id=derived_id(self.id, f"reply {reply.outcome}"),
            conversation_id=self.conversation_id,
            turn_id=self.id,
            reply=self._never_twice(reply),
            steps=(*self.steps, *steps),
            language=self.language,
        )

    def _never_twice(self, reply: Reply) -> Reply:
        """The same words twice running read like a machine that is stuck."""
        last = next((m for m in reversed(self.history) if m.role is not Speaker.CUSTOMER), None)
        if last is None or last.text != reply.text[:HISTORY_CHARACTERS]:
            return reply
        with speaking(self.language):
            if reply.outcome in (Outcome.HANDOFF, Outcome.IN_REVIEW):
                more = _("They will see this message too.")
            else:
                more = _("If you need more than that, you can ask for a person.")
        return reply.model_copy(update={"text": f"{reply.text}\n\n{more}"})


class ConversationsErased(Event):
    """Whoever holds any of their words drops them too."""

    conversation_ids: tuple[UUID, ...]
    on_request: bool
    """Otherwise they have passed the retention period."""


class ConversationChanged(Event):
    """Tells every gateway replica to read a conversation again."""

    conversation_id: UUID
