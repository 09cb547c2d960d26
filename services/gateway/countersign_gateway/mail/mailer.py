"""Mail that is stored with its cause, and sent by whichever replica is running."""

from uuid import UUID

from sqlalchemy import delete

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Priority
from countersign_contracts.team import AttentionRequested
from countersign_gateway.mail.message import Mail, message_id
from countersign_gateway.mail.oauth import access_token_for
from countersign_gateway.mail.server import MailServer
from countersign_gateway.mail.settings import MailSettings
from countersign_gateway.mail.smtp import Smtp
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries, Delivery, GiveUp, deliveries

QUEUE = "mail"
LONGEST_PAUSE_SECONDS, ATTEMPTS = 300, 300  # about a day


class Mailer:
    def __init__(self, service: Service, database: Database, smtp: Smtp, backoff: Backoff) -> None:
        self.smtp = smtp
        give_up = GiveUp(ATTEMPTS, _tell_the_team)
        self._queue = Deliveries(service, database, QUEUE, self._send, backoff, give_up)

    async def queue(self, work: UnitOfWork, mail: Mail, conversation_id: UUID) -> None:
        """It goes once `work` commits, after the conversation's earlier mail, or is erased with it.

        SMTP cannot say what became of a mail whose answer was lost, so that one goes again.
        """
        await self._queue.add(work, mail.id, str(conversation_id), mail.model_dump(mode="json"))

    def message_id(self, id: UUID) -> str:
        return message_id(id, self.smtp.sender)

    async def _send(self, delivery: Delivery) -> None:
        await self.smtp.send(Mail.model_validate(delivery.body))


def open_mailer(service: Service, database: Database, settings: MailSettings) -> Mailer | None:
    if not settings.smtp_url:
        return None
    server = MailServer.at(settings.smtp_url.get_secret_value(), "smtp")
    smtp = Smtp(server, settings.sender, access_token_for(server, settings))
    return Mailer(service, database, smtp, Backoff(1, LONGEST_PAUSE_SECONDS))


async def forget_mail_to(work: UnitOfWork, address: str) -> None:
    theirs = deliveries.c.body["to"].astext == address
    await work.db.execute(delete(deliveries).where(theirs))


async def _tell_the_team(work: UnitOfWork, delivery: Delivery, reason: str) -> None:
    work.emit(
        AttentionRequested(
            id=derived_id(delivery.id, "undelivered"),
            conversation_id=UUID(delivery.key),
            reason="mail_failed",
            priority=Priority.P2,
            note=f"A mail to {delivery.body['to']} could not be sent. {reason}.",
        )
    )
