"""Every route that takes a password checks it here, so that all guesses count together."""

from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from fastapi import Request
from pydantic import Field

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff import lockout, passwords, reviewers
from countersign_approvals.staff.second_factor import CODE_NEEDED
from countersign_approvals.unit_of_work import Store, Work
from countersign_contracts.base import Text
from countersign_runtime.http.throttle import address_of, too_many

T = TypeVar("T")

Secret = Annotated[Text, Field(max_length=passwords.LONGEST)]
"""A password, a code or a token, as it was typed."""

WRONG_PASSWORD = Refusal(Cause.ROLE_TOO_LOW, "That is not your current password.")


class Proof:
    def __init__(self, store: Store, *, demo_mode: bool) -> None:
        self._store, self._demo_mode = store, demo_mode

    async def count_attempt(self, request: Request, name: str) -> None:
        async with self._store.transaction() as work:
            wait = await lockout.count_attempt(work.db, name, address_of(request))
        if wait:
            raise too_many("Too many failed sign-ins", wait.total_seconds())

    async def with_password(
        self,
        request: Request,
        name: str,
        password: str,
        act: Callable[[Work, str], Awaitable[T | Refusal]],
    ) -> T | Refusal:
        """Acts for the person if the password is theirs. A refusal stays a failed attempt."""
        await self.count_attempt(request, name)
        async with self._store.reading() as db:
            login = await reviewers.login_of(db, name, demo_mode=self._demo_mode)
        is_right = await passwords.matches(login.password_hash if login else None, password)
        if not (login and is_right):
            return WRONG_PASSWORD
        async with self._store.transaction() as work:
            if not await reviewers.hold(work.db, login):
                return WRONG_PASSWORD
            result = await act(work, login.name)
            if result is CODE_NEEDED:  # a step of every sign-in, in which nothing was guessed
                await lockout.take_back_attempt(work.db, login.name, address_of(request))
            elif not isinstance(result, Refusal):
                await lockout.lift(work.db, login.name)
            return result
