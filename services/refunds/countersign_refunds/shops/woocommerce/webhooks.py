"""WooCommerce's webhooks, signed with the key's secret. It retries none, and ends failing ones."""

import hmac
import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any

from countersign_refunds.shops.live.shop import Changed, Finding, NotSigned
from countersign_refunds.shops.woocommerce.client import Client

TOPICS = [
    f"{resource}.{event}"
    for resource in ("order", "product")
    for event in ("created", "updated", "deleted", "restored")
]
_PING = re.compile(rb"webhook_id=\d+")


class Webhooks:
    def __init__(self, client: Client, secret: str) -> None:
        self._client, self._secret = client, secret

    def changes_in(self, headers: Mapping[str, str], body: bytes) -> Changed:
        if _PING.fullmatch(body):
            return Changed()
        signature = b64encode(hmac.digest(self._secret.encode(), body, "sha256"))
        if not hmac.compare_digest(signature, headers.get("x-wc-webhook-signature", "").encode()):
            raise NotSigned("X-WC-Webhook-Signature is missing, or not made with the key's secret.")
        resource = headers.get("x-wc-webhook-topic", "").partition(".")[0]
        match resource, json.loads(body):
            case "order", {"id": int(id)}:
                return Changed(orders=[str(id)])
            case "product", {"parent_id": int(id)} if id:
                return Changed(products=[str(id)])
            case "product", {"id": int(id)}:
                return Changed(products=[str(id)])
            case "order" | "product", _:
                raise ValueError("it names no id")
        return Changed()

    async def subscribe(self, url: str) -> None:
        """The secret cannot be read back, so it is set each time, in case the key is new."""
        ours = await self._sending_to(url)
        for topic in TOPICS:
            alive = {"status": "active", "secret": self._secret}
            if hook := ours.get(topic):
                await self._client.write("PUT", f"webhooks/{hook['id']}", alive)
            else:
                new = {"name": f"Countersign: {topic}", "topic": topic, "delivery_url": url}
                await self._client.write("POST", "webhooks", new | alive)

    async def check(self, url: str | None) -> list[Finding]:
        if url is None:
            fix = "Set COUNTERSIGN_SHOP_CALLBACK_URL to hear of them at once."
            return [Finding(True, "No webhooks: changes are found by polling.", fix)]
        wrong = list(_troubles(await self._sending_to(url)))
        return wrong or [Finding(True, "Its webhooks are active.")]

    async def _sending_to(self, url: str) -> dict[str, dict[str, Any]]:
        hooks = await self._client.every("webhooks")
        return {hook["topic"]: hook for hook in hooks if hook.get("delivery_url") == url}


def _troubles(hooks: Mapping[str, Mapping[str, Any]]) -> Iterator[Finding]:
    renewal = "Refunds sets them up again when it starts, and every hour."
    if missing := [topic for topic in TOPICS if topic not in hooks]:
        yield Finding(False, f"There is no webhook for {', '.join(missing)}.", renewal)
    if dead := [topic for topic, hook in hooks.items() if hook.get("status") != "active"]:
        fix = f"Check that the shop can reach COUNTERSIGN_SHOP_CALLBACK_URL. {renewal}"
        yield Finding(False, f"The webhook for {', '.join(dead)} is switched off.", fix)
