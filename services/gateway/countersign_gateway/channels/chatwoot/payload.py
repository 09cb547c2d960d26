"""What Chatwoot sends, and whether it really came from Chatwoot."""

import hmac
import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError, WrapValidator

from countersign_contracts.conversation import Customer
from countersign_gateway.channels.mail_text import SUBJECT_CHARACTERS, looks_automatic

TOLERANCE_SECONDS = 300
OUR_MARK = "countersign_id"
TOKEN_ATTRIBUTE = "countersign_token"

Number = Annotated[int, Field(ge=0, lt=2**63)]


def is_signed(secret: str, timestamp: str, signature: str, body: bytes, now: float) -> bool:
    if not re.fullmatch(r"[0-9]{1,12}", timestamp) or abs(now - int(timestamp)) > TOLERANCE_SECONDS:
        return False
    digest = hmac.new(secret.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()
    return hmac.compare_digest(signature.encode(), f"sha256={digest}".encode())


def _or_none(value: Any, validate: Any) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


def _storable(text: str | None) -> str:
    return (text or "").replace("\x00", "").encode(errors="replace").decode().strip()


Written = Annotated[str | None, AfterValidator(_storable)]


class MailPart(BaseModel):
    quoted: Written = ""
    """Despite its name, the text without the quoted history."""


class Mail(BaseModel):
    subject: Written = ""
    auto_reply: Any = False
    text_content: MailPart | None = None
    html_content: MailPart | None = None


class Attributes(BaseModel):
    email: Annotated[Mail | None, WrapValidator(_or_none)] = None
    our_mark: Any = Field(None, alias=OUR_MARK)
    external_echo: Any = False
    automation_rule_id: Any = None


class Account(BaseModel):
    id: Number


class Sender(BaseModel):
    id: Number | None = None
    type: str | None = None
    email: str | None = None


class Meta(BaseModel):
    assignee: Sender | None = None
    assignee_type: str | None = None


class Thread(BaseModel):
    id: Number
    status: str
    meta: Meta = Meta()
    custom_attributes: Annotated[dict[str, Any] | None, WrapValidator(_or_none)] = None

    @property
    def token(self) -> str | None:
        """The only proof of identity. Chatwoot's own check survives a merge of contacts."""
        token = (self.custom_attributes or {}).get(TOKEN_ATTRIBUTE)
        return token if isinstance(token, str) else None

    @property
    def assigned_person(self) -> int | None:
        assignee = self.meta.assignee
        is_bot = self.meta.assignee_type == "AgentBot" or (
            assignee and assignee.type == "agent_bot"
        )
        return assignee.id if assignee and not is_bot else None


class StatusChange(Thread):
    account: Account | None = None


class Message(BaseModel):
    id: Number
    content: Written = ""
    content_attributes: Attributes | None = None
    additional_attributes: Annotated[dict[str, Any] | None, WrapValidator(_or_none)] = None
    message_type: str | int
    private: bool = False
    created_at: Annotated[AwareDatetime | None, WrapValidator(_or_none)] = None
    sender: Sender | None = None
    account: Account
    conversation: Thread

    @property
    def attributes(self) -> Attributes:
        return self.content_attributes or Attributes()

    @property
    def text(self) -> str:
        mail = self.attributes.email or Mail()
        trimmed = (part.quoted for part in (mail.text_content, mail.html_content) if part)
        return next(filter(None, trimmed), self.content or "")

    @property
    def subject(self) -> str:
        mail = self.attributes.email or Mail()
        subject = mail.subject or ""
        # Cutting it short could leave most of a card number unmasked.
        return subject if len(subject) <= SUBJECT_CHARACTERS else ""

    @property
    def our_id(self) -> str | None:
        """Set on the echo of a message that we posted."""
        mark = self.attributes.our_mark
        return str(mark) if mark and self.message_type == "outgoing" else None

    @property
    def is_from_customer(self) -> bool:
        return self.message_type == "incoming" and not self.private

    @property
    def is_public_word_of_staff(self) -> bool:
        # What staff send from the inbox's own phone or app reaches Chatwoot with no sender.
        from_a_phone = self.attributes.external_echo or not (self.sender and self.sender.id)
        by_staff = from_a_phone or (self.sender is not None and self.sender.type == "user")
        campaign = (self.additional_attributes or {}).get("campaign_id")
        automated = self.our_id or self.attributes.automation_rule_id or campaign
        return self.message_type == "outgoing" and by_staff and not (self.private or automated)

    @property
    def is_automatic(self) -> bool:
        return bool(
            (self.attributes.email and self.attributes.email.auto_reply)
            # Chatwoot does not pass on `Precedence`.
            or looks_automatic((self.sender and self.sender.email) or "", self.subject)
        )

    @property
    def sender_key(self) -> str:
        sender = self.sender.id if self.sender and self.sender.id else f"in-{self.conversation.id}"
        return f"{self.account.id}-{sender}"

    @property
    def guest(self) -> Customer:
        """The sender, as someone who owns no orders."""
        return Customer.guest("chatwoot", self.sender_key)

    def was_sent_after(self, moment: datetime) -> bool:
        return self.created_at is None or self.created_at >= moment.replace(microsecond=0)
