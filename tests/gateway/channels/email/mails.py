from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

from countersign_contracts.base import now
from countersign_contracts.refunds import ApprovalDecided
from countersign_contracts.topology import GATEWAY
from tests.support import eventually
from tests.support.mail import SENDER
from tests.support.shop import ADA


def mail(text="Do you ship?", sender=ADA, subject="", answering=None, **headers):
    """A header's name is written with underscores, and None leaves it out."""
    message = EmailMessage()
    usual = {"From": sender, "To": SENDER, "Subject": subject, "Date": format_datetime(now())}
    usual["Message_ID"] = make_msgid(domain="mail.example")
    if answering:
        subject = f"Re: {answering['Subject'].removeprefix('Re: ')}"
        usual |= {"In_Reply_To": answering["Message-ID"], "Subject": subject}
    for name, value in (usual | headers).items():
        if value is not None:
            message[name.replace("_", "-")] = value
    message.set_content(text)
    return message


def approved(request):
    terms = request.model_dump(exclude={"id"})
    return ApprovalDecided(**terms, status="approved", approved_minor=request.amount_minor)


async def all_is_sent(harness):
    async def nothing_waits():
        waiting = "SELECT 1 FROM unseen_messages UNION ALL SELECT 1 FROM deliveries"
        return not await harness.sql(GATEWAY, waiting)

    await harness.settled()
    await eventually(nothing_waits, 30)
