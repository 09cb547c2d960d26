"""One-time codes, which prove that a guest can read an address's mail.

A request does the same work for any address. Only its delivery, afterwards, asks whether the
address has orders and makes the code, so no code is ever stored and no answer comes sooner.
"""

import hmac
import secrets
from datetime import timedelta
from uuid import UUID, uuid4

import structlog
from sqlalchemy import delete, func, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_contracts.language import _, speaking, spoken
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.web.guests import limits
from countersign_gateway.mail.message import Mail
from countersign_gateway.mail.smtp import Smtp
from countersign_gateway.tables import guest_codes
from countersign_runtime.store.database import UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries, Delivery, GiveUp

log = structlog.get_logger(__name__)

DIGITS = 6
MINUTES = 10
# About as long as a code lasts.
BACKOFF, ATTEMPTS = Backoff(1, 15), 40

_IS_LIVE = guest_codes.c.expires_at > func.now()


class Wanted(Frozen):
    guest: str
    to: str
    language: str


class Codes:
    def __init__(self, core: Core, smtp: Smtp, shop_name: str | None) -> None:
        self._database, self._refunds, self._keys = core.database, core.refunds, core.keys
        self._smtp, self._shop_name = smtp, shop_name or smtp.sender.rpartition("@")[2]
        give_up = GiveUp(ATTEMPTS, _note_failure)
        self._queue = Deliveries(core.service, core.database, "codes", self._mail, BACKOFF, give_up)

    async def ask(self, work: UnitOfWork, guest: str, network: str, email: str) -> timedelta | None:
        """It replaces the guest's last code. Past a limit, returns how long to wait instead."""
        address = self._keys.digest("address", email)
        if wait := await limits.CODES_OF_NETWORK.use(work.db, network):
            return wait
        for quota in limits.CODES_OF_ADDRESS:
            if wait := await quota.use(work.db, address):
                return wait
        id, expires_at = uuid4(), func.now() + timedelta(minutes=MINUTES)
        fresh = {"id": id, "address": address, "digest": None, "tries": 0, "expires_at": expires_at}
        adding = insert(guest_codes).values(guest=guest, **fresh)
        await work.db.execute(adding.on_conflict_do_update(index_elements=["guest"], set_=fresh))
        wanted = Wanted(guest=guest, to=email, language=spoken())
        await self._queue.add(work, id, guest, wanted.model_dump())
        return None

    async def redeem(
        self, db: AsyncConnection, guest: str, network: str, email: str, code: str
    ) -> bool | timedelta:
        """Whether it was right, or how long to wait. The caller commits either way."""
        address, row = self._keys.digest("address", email), guest_codes.c
        if wait := await limits.GUESSES_OF_NETWORK.use(db, network):
            return wait
        trying = update(guest_codes).filter_by(guest=guest, address=address)
        trying = trying.where(_IS_LIVE, row.tries < limits.GUESSES_OF_CODE)
        found = (await db.execute(trying.values(tries=row.tries + 1).returning(row.digest))).first()
        if found is None:
            return False
        if wait := await limits.GUESSES_OF_ADDRESS.use(db, address):
            return wait
        if not hmac.compare_digest(found.digest or "", self._digest(guest, email, code)):
            return False
        await db.execute(delete(guest_codes).filter_by(guest=guest))
        await limits.GUESSES_OF_ADDRESS.give_back(db, address)
        return True

    async def _mail(self, delivery: Delivery) -> None:
        wanted = Wanted.model_validate(delivery.body)
        if not (await self._refunds.ask("/customer-orders", {"email": wanted.to}))["items"]:
            return
        code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
        if await self._store(delivery.id, wanted, code):
            with speaking(wanted.language):
                mail = _code_mail(wanted.to, code, self._shop_name)
            await self._smtp.send(mail)

    async def _store(self, id: UUID, wanted: Wanted, code: str) -> bool:
        """False if the request has lapsed, or a newer one has replaced it."""
        storing = update(guest_codes).filter_by(guest=wanted.guest, id=id).where(_IS_LIVE)
        digest = self._digest(wanted.guest, wanted.to, code)
        async with self._database.transaction() as work:
            return bool(await work.db.scalar(storing.values(digest=digest).returning(func.now())))

    def _digest(self, guest: str, email: str, code: str) -> str:
        """Keyed, since a plain hash of six digits hides nothing."""
        return self._keys.digest("code", guest, email, code)


async def forget_expired(db: AsyncConnection) -> None:
    await db.execute(delete(guest_codes).where(~_IS_LIVE))


def _code_mail(to: str, code: str, shop: str) -> Mail:
    subject = _("{code} is your code for {shop}").format(code=code, shop=shop)
    advice = _(
        "Type it into the chat where you asked for it, within {minutes} minutes. It opens your "
        "orders, so give it to nobody. If you did not ask for it, you can ignore this mail."
    ).format(minutes=MINUTES)
    return Mail(id=uuid4(), to=to, subject=subject, text=f"{subject}.\n\n{advice}")


async def _note_failure(_work: UnitOfWork, _delivery: Delivery, reason: str) -> None:
    log.error("a guest's code could not be mailed", reason=reason)
