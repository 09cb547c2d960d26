"""Goes through the mailbox in order. Every replica does, and the inlet takes each mail once."""

import asyncio
from collections import Counter
from datetime import datetime, timedelta
from uuid import NAMESPACE_OID, uuid5

import structlog
from sqlalchemy import case, delete, func, update
from sqlalchemy.dialects.postgresql import insert

from countersign_contracts.base import now
from countersign_contracts.conversation import Priority
from countersign_contracts.team import AttentionRequested
from countersign_gateway.channels.email.imap import Arrival, Mailbox, Numbering
from countersign_gateway.channels.email.inlet import Inlet, Left
from countersign_gateway.channels.email.letter import Letter
from countersign_gateway.tables import mail_receipts, mailboxes
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.store.database import Database
from countersign_runtime.store.outages import Outage

log = structlog.get_logger(__name__)

AT_ONCE = 100
OLDEST = timedelta(days=30)
"""Mail that has waited longer is not answered, so its receipt need not be kept for ever."""
CLOCK_SKEW = timedelta(minutes=2)
LONGEST_JOURNEY = timedelta(days=7)
"""A mail that was written longer before it arrived has been copied in from somewhere."""
LONGEST_OUTAGE = timedelta(minutes=15)
READ_ATTEMPTS = 5
"""One in each poll, while later mail waits: a server's refusal often passes."""


class Poller:
    def __init__(self, database: Database, mailbox: Mailbox, inlet: Inlet) -> None:
        self._database, self._mailbox, self._inlet = database, mailbox, inlet
        self._worked_at = now()
        self._outage = Outage(database, "mailbox_unreachable", "The mailbox can be read again.")
        self._refusals: Counter[int] = Counter()

    async def poll(self) -> None:
        numbering = await self._open()
        last_uid, connected_at = await self._place(numbering)
        since = max(connected_at - CLOCK_SKEW, now() - OLDEST)
        uids = await self._mailbox.after(last_uid, since)
        for start in range(0, len(uids), AT_ONCE):
            for arrival in await self._mailbox.arrivals(uids[start : start + AT_ONCE]):
                is_new = arrival.at >= since and not arrival.is_dealt_with
                left = await self._take(arrival) if is_new else Left.NEEDS_NO_REPLY
                await self._move_past(numbering, arrival, left)
                if not left:
                    await self._mailbox.mark_read(arrival.uid)

    async def forget_old_receipts(self) -> None:
        old = mail_receipts.c.received_at < func.now() - 2 * OLDEST
        async with self._database.transaction() as work:
            await work.db.execute(delete(mail_receipts).where(old))

    async def _open(self) -> Numbering:
        try:
            numbering = await self._mailbox.open()
        except NotYet as error:
            if now() - self._worked_at > LONGEST_OUTAGE:
                await self._outage.report(f"No mail is being answered. {describe(error)}.")
            raise
        self._worked_at = now()
        await self._outage.end()
        return numbering

    async def _place(self, numbering: Numbering) -> tuple[int, datetime]:
        """A new mailbox is read from its end, and one that was numbered anew from its start."""
        row = mailboxes.c
        same_numbers = row.uid_validity == numbering.uid_validity
        kept = {"last_uid": case((same_numbers, row.last_uid), else_=0)}
        placing = (
            insert(mailboxes)
            .values(name=self._mailbox.name, **vars(numbering))
            .on_conflict_do_update(index_elements=[row.name], set_=vars(numbering) | kept)
            .returning(row.last_uid, row.connected_at)
        )
        async with self._database.transaction() as work:
            last_uid, connected_at = (await work.db.execute(placing)).one()
        return last_uid, connected_at

    async def _take(self, arrival: Arrival) -> Left | None:
        if (raw := await self._read(arrival)) is None:
            return Left.UNREADABLE
        try:
            letter = await asyncio.to_thread(Letter.parse, raw, whole=not arrival.is_too_large)
            if letter.written_at and arrival.at - letter.written_at > LONGEST_JOURNEY:
                return Left.OLD
            return await self._inlet.take(letter)
        except NotYet:
            raise
        except Exception as error:
            # The same mail would fail again, and hold up all that came after it.
            log.error("a mail was not taken", uid=arrival.uid, reason=type(error).__name__)
            return Left.UNREADABLE

    async def _read(self, arrival: Arrival) -> bytes | None:
        if (raw := await self._mailbox.read(arrival)) is None:
            self._refusals[arrival.uid] += 1
            if self._refusals[arrival.uid] < READ_ATTEMPTS:
                raise NotYet(f"The mailbox did not hand over mail {arrival.uid}")
        del self._refusals[arrival.uid]
        return raw

    async def _move_past(self, numbering: Numbering, arrival: Arrival, left: Left | None) -> None:
        moving = (
            update(mailboxes)
            .filter_by(name=self._mailbox.name, uid_validity=numbering.uid_validity)
            .values(last_uid=func.greatest(mailboxes.c.last_uid, arrival.uid))
        )
        async with self._database.transaction() as work:
            await work.db.execute(moving)
            if left and left is not Left.NEEDS_NO_REPLY:
                note = f"Please look at the unread mail in the support mailbox. {left.value}"
                work.emit(_once_a_day(f"mail_{left.name.lower()}", note))


def _once_a_day(reason: str, note: str) -> AttentionRequested:
    id = uuid5(NAMESPACE_OID, f"{reason} {now():%F}")
    return AttentionRequested(id=id, reason=reason, priority=Priority.P3, note=note)
