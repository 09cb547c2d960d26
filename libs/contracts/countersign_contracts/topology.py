"""Who publishes and consumes each subject. Streams, consumers and permissions derive from it."""

from dataclasses import dataclass
from enum import StrEnum

from countersign_contracts import conversation, dispatch, refunds, shop, team
from countersign_contracts.base import Event


class ServiceName(StrEnum):
    GATEWAY = "gateway"
    CLASSIFIER = "classifier"
    RETRIEVER = "retriever"
    REFUNDS = "refunds"
    APPROVALS = "approvals"


GATEWAY, CLASSIFIER, RETRIEVER, REFUNDS, APPROVALS = ServiceName

EVENTS = "EVENTS"
# The broker drops repeated message ids stream-wide. In a shared stream, any service could
# suppress a command by publishing its id first.
COMMANDS = "COMMANDS"


@dataclass(frozen=True)
class Channel:
    subject: str
    event: type[Event]
    publishers: list[ServiceName]
    consumers: list[ServiceName]
    """One replica of each gets every event, at least once."""
    watchers: tuple[ServiceName, ...] = ()
    """Every running replica of each gets a copy, at most once."""
    stream: str | None = EVENTS

    def durable(self, consumer: ServiceName) -> str:
        return f"{consumer}_{self.subject.replace('.', '_')}"


# fmt: off
CHANNELS = (
    Channel("message.received", dispatch.MessageReceived, [GATEWAY], [CLASSIFIER]),
    Channel("intent.classified.question", dispatch.QuestionClassified,
            [CLASSIFIER, REFUNDS], [RETRIEVER], watchers=(GATEWAY,)),
    Channel("intent.classified.order", dispatch.OrderIntentClassified,
            [CLASSIFIER], [REFUNDS], watchers=(GATEWAY,)),
    Channel("request.submitted", dispatch.RequestSubmitted, [GATEWAY], [REFUNDS]),
    Channel("withdrawal.submitted", dispatch.WithdrawalSubmitted, [GATEWAY], [REFUNDS]),
    Channel("proposal.confirmed", dispatch.ProposalConfirmed, [GATEWAY], [REFUNDS]),
    Channel("reply.ready", conversation.ReplyReady,
            [CLASSIFIER, RETRIEVER, REFUNDS], [GATEWAY]),
    Channel("conversation.changed", conversation.ConversationChanged,
            [GATEWAY], [], watchers=(GATEWAY,), stream=None),
    Channel("conversations.erased", conversation.ConversationsErased,
            [GATEWAY], [REFUNDS, APPROVALS]),

    Channel("handoff.requested", team.HandoffRequested, [GATEWAY], [APPROVALS]),
    Channel("draft.proposed", team.DraftProposed, [GATEWAY], [APPROVALS]),
    Channel("attention.requested", team.AttentionRequested,
            [GATEWAY, REFUNDS], [APPROVALS]),
    Channel("condition.changed", team.ConditionChanged, [GATEWAY, REFUNDS], [APPROVALS]),
    Channel("person.replied", team.PersonReplied, [APPROVALS], [GATEWAY]),
    Channel("hold.changed", team.HoldChanged, [APPROVALS], [GATEWAY]),

    Channel("approval.requested", refunds.ApprovalRequested, [REFUNDS], [APPROVALS]),
    Channel("withdrawal.requested", refunds.WithdrawalRequested, [REFUNDS], [APPROVALS]),
    Channel("withdrawal.answered", refunds.WithdrawalAnswered, [APPROVALS], [REFUNDS]),
    Channel("approval.decided", refunds.ApprovalDecided, [APPROVALS], [GATEWAY, REFUNDS]),
    Channel("approval.superseded", refunds.ApprovalSuperseded, [REFUNDS], [GATEWAY, APPROVALS]),
    Channel("refund.execute", refunds.RefundExecute, [APPROVALS], [REFUNDS], stream=COMMANDS),
    Channel("action.execute", refunds.ActionExecute, [APPROVALS], [REFUNDS], stream=COMMANDS),
    Channel("refund.settled", refunds.RefundSettled, [REFUNDS], [GATEWAY, APPROVALS]),
    Channel("goods.received", refunds.GoodsReceived, [APPROVALS], [REFUNDS]),
    Channel("payout.reported", refunds.PayoutReported, [APPROVALS], [REFUNDS]),
    Channel("payout.controls.changed", refunds.PayoutControlsChanged, [APPROVALS], [REFUNDS]),
    Channel("policy.published", refunds.PolicyPublished, [REFUNDS], [RETRIEVER]),

    Channel("policy.changed", shop.PolicyChanged, [REFUNDS], [APPROVALS]),
    Channel("article.changed", shop.ArticleChanged, [RETRIEVER], [APPROVALS]),
    Channel("file.imported", shop.FileImported, [REFUNDS, RETRIEVER], [APPROVALS]),
)
# fmt: on

CHANNEL_OF_EVENT = {channel.event: channel for channel in CHANNELS}
CHANNEL_OF_SUBJECT = {channel.subject: channel for channel in CHANNELS}


def dead_letter_subject(service: ServiceName) -> str:
    return f"dead.{service}"


def dead_letter_stream(service: ServiceName) -> str:
    return f"DEAD_{service.upper()}"


def inbox_prefix(service: ServiceName) -> str:
    return f"_INBOX_{service}"


def streams_written_by(service: ServiceName) -> list[str]:
    return sorted({c.stream for c in CHANNELS if c.stream and service in c.publishers})


def permissions(service: ServiceName) -> dict[str, list[str]]:
    """The subjects that a service's NATS user may use. It can create or change no stream."""
    dead_letters = dead_letter_stream(service)
    publish = [
        dead_letter_subject(service),
        f"$JS.API.STREAM.INFO.{dead_letters}",
        f"$JS.API.STREAM.MSG.GET.{dead_letters}",
        f"$JS.API.STREAM.MSG.DELETE.{dead_letters}",
        *(f"$JS.API.STREAM.INFO.{stream}" for stream in streams_written_by(service)),
    ]
    subscribe = [f"{inbox_prefix(service)}.>"]
    for channel in CHANNELS:
        if service in channel.publishers:
            publish.append(channel.subject)
        if service in channel.watchers:
            subscribe.append(channel.subject)
        if service in channel.consumers:
            consumer = f"{channel.stream}.{channel.durable(service)}"
            publish += [
                f"$JS.API.CONSUMER.INFO.{consumer}",
                f"$JS.API.CONSUMER.MSG.NEXT.{consumer}",
                f"$JS.ACK.{consumer}.>",
            ]
    return {"publish": publish, "subscribe": subscribe}
