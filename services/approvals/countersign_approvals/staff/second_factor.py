"""Codes from an authenticator app (TOTP), and one-use recovery codes for when it is lost.

Callers hold the person's row, with `reviewers.hold`, so that no code is accepted twice.
"""

import re
import secrets
from dataclasses import dataclass

from pyotp import TOTP
from pyotp.exceptions import OTPVerificationError
from sqlalchemy import ColumnElement, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff.vault import Vault
from countersign_approvals.tables import reviewers, second_factors, sign_in_rules
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Frozen

RECOVERY_CODES = 10
WRONG_CODES_FOR_A_PASSWORD = 100
"""The lockout alone would let someone who has the password guess for ever, and in the end right."""

CODE_NEEDED = Refusal(
    Cause.ROLE_TOO_LOW, "Enter the code from your authenticator app, or a recovery code."
)
_WRONG = Refusal(Cause.ROLE_TOO_LOW, "That code is not right. Try the one that your app shows now.")
_USED = Refusal(Cause.ROLE_TOO_LOW, "That code has been used. Wait for your app's next one.")
_GUESSED_AT = Refusal(
    Cause.ROLE_TOO_LOW,
    "Too many wrong codes were tried, so someone may have your password. "
    "Use a recovery code and change the password, or ask an admin for a reset.",
)
_UNREADABLE = Refusal(
    Cause.ROLE_TOO_LOW,
    "Your second factor was set up under another COUNTERSIGN_AUDIT_KEY. Ask an admin for a reset.",
)
_NOT_SET_UP = Refusal(Cause.ALREADY_SETTLED, "You have no second factor.")

IS_ENROLLED = exists().where(second_factors.c.reviewer == reviewers.c.name)
"""Of a row of `reviewers`."""


class RecoveryCodes(Frozen):
    """Shown once, when they are made."""

    recovery_codes: list[str]


@dataclass(frozen=True)
class Requirement:
    """Whether everyone must have one."""

    by_default: bool

    @property
    def holds(self) -> ColumnElement[bool]:
        chosen = select(sign_in_rules.c.second_factor_required).scalar_subquery()
        return func.coalesce(chosen, self.by_default)

    async def is_on(self, db: AsyncConnection) -> bool:
        return bool(await db.scalar(select(self.holds)))

    async def choose(self, work: Work, required: bool, *, by: str) -> Refusal | None:
        if required and await recovery_codes_left(work.db, by) is None:
            return Refusal(
                Cause.NOT_ALLOWED, "Set up your own second factor first, on your account page."
            )
        await work.db.execute(update(sign_in_rules).values(second_factor_required=required))
        await work.record(by, "staff.sign_in_rules_changed", "staff", second_factor=required)
        return None


@dataclass(frozen=True)
class SecondFactors:
    vault: Vault
    requirement: Requirement

    async def check(self, work: Work, name: str, code: str) -> Refusal | None:
        """Uses the code up. Someone who has no second factor needs none."""
        theirs = second_factors.c.reviewer == name
        factor = (await work.db.execute(select(second_factors).where(theirs))).first()
        if factor is None:
            return None
        if not (code := _bare(code)):
            return CODE_NEEDED
        changing = update(second_factors).where(theirs)
        if (digest := self.vault.digest(code)) in factor.recovery_hashes:
            left = [each for each in factor.recovery_hashes if each != digest]
            await work.db.execute(changing.values(recovery_hashes=left))
            await work.record(name, "reviewer.recovery_code_used", name, left=len(left))
            return None
        if factor.wrong_codes >= WRONG_CODES_FOR_A_PASSWORD:
            return _GUESSED_AT
        if (secret := self.vault.open(factor.sealed_secret)) is None:
            return _UNREADABLE
        if (step := _step_of(code, secret)) is None:
            await work.db.execute(changing.values(wrong_codes=factor.wrong_codes + 1))
            await work.record(name, "reviewer.wrong_code", name)
            return _WRONG
        if step <= factor.last_step:
            return _USED
        await work.db.execute(changing.values(last_step=step))
        return None

    async def enrol(
        self, work: Work, name: str, *, secret: str, code: str, old_code: str, showed_token: bool
    ) -> RecoveryCodes | Refusal:
        """Sets up an app, or moves to another. The password has been checked, and is not enough."""
        is_first = await recovery_codes_left(work.db, name) is None
        if is_first and not showed_token and await self.requirement.is_on(work.db):
            return Refusal(
                Cause.ROLE_TOO_LOW,
                "Give the API token that came with your first password. It begins with csr_. "
                "If you have lost it, ask an admin for a reset.",
            )
        if (step := _step_of(_bare(code), secret)) is None:
            return Refusal(
                Cause.NOT_ALLOWED,
                "That code does not fit the key on this page. Scan it again, "
                "and check your phone's clock.",
            )
        if refusal := await self.check(work, name, old_code):
            return refusal
        codes, hashes = self._fresh_recovery_codes()
        factor = {"sealed_secret": self.vault.seal(secret), "last_step": step}
        factor["recovery_hashes"] = hashes
        adding = insert(second_factors).values(reviewer=name, **factor)
        await work.db.execute(
            adding.on_conflict_do_update(index_elements=["reviewer"], set_=factor)
        )
        await work.record(name, "reviewer.second_factor_set_up", name)
        return codes

    async def renew_recovery_codes(
        self, work: Work, name: str, code: str
    ) -> RecoveryCodes | Refusal:
        if await recovery_codes_left(work.db, name) is None:
            return _NOT_SET_UP
        if refusal := await self.check(work, name, code):
            return refusal
        codes, hashes = self._fresh_recovery_codes()
        theirs = update(second_factors).where(second_factors.c.reviewer == name)
        await work.db.execute(theirs.values(recovery_hashes=hashes))
        await work.record(name, "reviewer.recovery_codes_renewed", name)
        return codes

    async def turn_off(self, work: Work, name: str, code: str) -> Refusal | None:
        if await recovery_codes_left(work.db, name) is None:
            return _NOT_SET_UP
        if await self.requirement.is_on(work.db):
            return Refusal(
                Cause.NOT_ALLOWED, "A second factor is required here. You can move to another app."
            )
        if refusal := await self.check(work, name, code):
            return refusal
        await clear(work.db, name)
        await work.record(name, "reviewer.second_factor_turned_off", name)
        return None

    def _fresh_recovery_codes(self) -> tuple[RecoveryCodes, list[str]]:
        codes = [secrets.token_bytes(8).hex("-", 2) for _ in range(RECOVERY_CODES)]
        hashes = [self.vault.digest(_bare(code)) for code in codes]
        return RecoveryCodes(recovery_codes=codes), hashes


async def recovery_codes_left(db: AsyncConnection, name: str) -> int | None:
    """None for someone who has no second factor."""
    left = select(func.cardinality(second_factors.c.recovery_hashes))
    count: int | None = await db.scalar(left.where(second_factors.c.reviewer == name))
    return count


async def forget_wrong_codes(db: AsyncConnection, name: str) -> None:
    theirs = update(second_factors).where(second_factors.c.reviewer == name)
    await db.execute(theirs.values(wrong_codes=0))


async def clear(db: AsyncConnection, name: str) -> None:
    await db.execute(delete(second_factors).where(second_factors.c.reviewer == name))


def _bare(code: str) -> str:
    """Apps show a code in groups, and people type it so."""
    return re.sub(r"[\s-]", "", code).lower()


def _step_of(code: str, secret: str) -> int | None:
    """The half-minute that the code is for. A phone's clock may be one ahead or behind."""
    try:
        return TOTP(secret).verify_and_get_timecode(code, valid_window=1)
    except OTPVerificationError:
        return None
