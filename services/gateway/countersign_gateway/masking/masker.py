"""The first thing that happens to any message that is let in, from any channel."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from countersign_contracts.conversation import Customer
from countersign_gateway.masking import Masked, find_sensitive, mask
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer

MESSAGE_CHARACTERS = 8000
# Even hostile text of this length takes only about a hundredth of a second.
SHORT_CHARACTERS = 400
# Chatwoot waits for the answer to its webhook.
LOOKUP_SECONDS = 0.8

Result = TypeVar("Result")


class Masker:
    def __init__(self, refunds: Peer, phone_region: str) -> None:
        self._refunds, self._phone_region = refunds, phone_region
        # One thread, since each further one would take turns from the event loop.
        self._reader = ThreadPoolExecutor(1, "masker")
        self._senders = WeakValueDictionary[str, asyncio.Lock]()

    def one_at_a_time(self, sender: str) -> asyncio.Lock:
        """Held from checking a sender's limit to storing the message, so a burst gains nothing."""
        return self._senders.setdefault(sender, asyncio.Lock())

    async def read(self, text: str, reading: Callable[[str], Result]) -> Result:
        """Reads a long text off the event loop, where it holds up nobody's short one."""
        if len(text) <= SHORT_CHARACTERS:
            return reading(text)
        return await asyncio.get_running_loop().run_in_executor(self._reader, reading, text)

    async def mask(self, customer: Customer, text: str) -> Masked:
        spans = await self.read(text, partial(find_sensitive, phone_region=self._phone_region))
        if not spans:
            return Masked(text)
        own = await self._references(customer)
        return await self.read(text, partial(mask, spans=spans, own_references=own))

    async def mask_the_start(self, customer: Customer, text: str) -> Masked:
        """For a channel that cannot refuse a text for being too long."""
        # With room to spare, so that the cut cannot fall inside a card number that is shown.
        masked = await self.mask(customer, text[: MESSAGE_CHARACTERS + 500])
        if len(text) <= MESSAGE_CHARACTERS:
            return masked
        return Masked(masked.text[:-500], masked.kinds, whole=False)

    async def _references(self, customer: Customer) -> list[str]:
        # If the orders cannot be read, masking too much is the safe mistake.
        with suppress(NotYet, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                orders = await self._refunds.ask("/customer-orders", {"email": customer.email})
            return [
                reference
                for order in orders["items"]
                for reference in (order["id"], order["tracking_number"])
                if reference
            ]
        return []
