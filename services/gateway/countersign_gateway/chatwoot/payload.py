"""What Chatwoot sends, and whether it really came from Chatwoot."""

import hmac
import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field, ValidationError, WrapValidator

from countersign_contracts.conversation import Customer

TOLERANCE_SECONDS = 300
OUR_MARK = "countersign_id"

_MACHINE_MAILBOX = re.compile(
    r"(?:(?:do[._-]?not|no)[._-]?reply|mailer-daemon|postmaster|bounces?)\b"
)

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


class Account(BaseModel):
    id: Number


class Sender(BaseModel):
    id: Number | None = None
    type: str | None = None
    email: str | None = None
    identifier: str | None = None


class Meta(BaseModel):
    assignee: Sender | None = None
    assignee_type: str | None = None
    hmac_verified: Any = False


class Thread(BaseModel):
    id: Number
    status: str
    meta: Meta = Meta()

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
    content: str | None = None
    content_attributes: dict[str, Any] | None = None
    message_type: str | int
    private: bool = False
    created_at: Annotated[AwareDatetime | None, WrapValidator(_or_none)] = None
    sender: Sender | None = None
    account: Account
    conversation: Thread

    @property
    def text(self) -> str:
        return (self.content or "").replace("\x00", "").encode(errors="replace").decode().strip()

    @property
    def our_id(self) -> str | None:
        """Set on the echo of a message that we posted."""
        mark = (self.content_attributes or {}).get(OUR_MARK)
        return str(mark) if mark and self.message_type == "outgoing" else None

    @property
    def is_from_customer(self) -> bool:
        return self.message_type == "incoming" and not self.private

    @property
    def is_public_word_of_staff(self) -> bool:
        by_staff = self.sender is not None and self.sender.type == "user"
        return self.message_type == "outgoing" and by_staff and not (self.private or self.our_id)

    @property
    def is_automatic(self) -> bool:
        mail = (self.content_attributes or {}).get("email")
        mail = mail if isinstance(mail, dict) else {}
        given = mail.get("headers")
        headers = (
            {k.lower(): str(v).lower() for k, v in given.items()} if isinstance(given, dict) else {}
        )
        return bool(
            mail.get("auto_reply")
            or headers.get("auto-submitted", "no") != "no"
            or headers.get("precedence") in ("auto_reply", "bulk", "junk")
            or _MACHINE_MAILBOX.match(((self.sender and self.sender.email) or "").lower())
        )

    @property
    def sender_key(self) -> str:
        sender = self.sender.id if self.sender and self.sender.id else f"in-{self.conversation.id}"
        return f"{self.account.id}-{sender}"

    def customer(self, *, trust_email: bool) -> Customer:
        """Anyone can type an address. Without Chatwoot's identity check they own no orders."""
        if self.sender and self.conversation.meta.hmac_verified is True:
            # The check covers the identifier, and not the email field beside it.
            believed = trust_email or not self.sender.identifier
            for address in (self.sender.identifier, believed and self.sender.email):
                with suppress(ValidationError):
                    return Customer(email=address)
        return Customer(email=f"visitor-{self.sender_key}@chatwoot.invalid")

    def was_sent_after(self, moment: datetime) -> bool:
        return self.created_at is None or self.created_at >= moment.replace(microsecond=0)
