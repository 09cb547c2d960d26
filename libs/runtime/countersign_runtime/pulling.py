"""Keeps FastStream's pull loop from spinning while its consumer is missing."""

import asyncio
from typing import Any

from nats.js.errors import APIError

PAUSE_SECONDS = 0.5


def pause_when_refused(subscriber: Any) -> None:
    """A server may refuse a pull at once, and FastStream would ask again just as fast."""
    fetch = subscriber.subscription.fetch

    async def fetch_or_pause(**request: Any) -> Any:
        try:
            return await fetch(**request)
        except APIError:
            await asyncio.sleep(PAUSE_SECONDS)
            return []

    subscriber.subscription.fetch = fetch_or_pause
