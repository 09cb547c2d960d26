"""The first thing that happens to any message, from any channel."""

import asyncio
from contextlib import suppress

from countersign_contracts.conversation import Customer
from countersign_gateway.masking import Masked, find_sensitive, mask
from countersign_runtime.failures import NotYet
from countersign_runtime.internal import Peer

MESSAGE_CHARACTERS = 8000
# Chatwoot waits for the answer to its webhook.
LOOKUP_SECONDS = 0.8


class Screen:
    def __init__(self, refunds: Peer, phone_region: str) -> None:
        self._refunds, self._phone_region = refunds, phone_region

    async def mask(self, customer: Customer, text: str) -> Masked:
        findings = find_sensitive(text, self._phone_region)
        if not findings:
            return Masked(text)
        references = []
        # If the orders cannot be read, masking too much is the safe mistake.
        with suppress(NotYet, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                orders = await self._refunds.ask("/customer-orders", {"email": customer.email})
            references = [
                reference
                for order in orders["items"]
                for reference in (order["id"], order["tracking_number"])
                if reference
            ]
        return mask(text, findings, references)
