"""The webhooks that Shopify is asked for. Each says only which order or product has changed."""

import json

from countersign_refunds.shops.live.shop import AccessRefused, Changed
from countersign_refunds.shops.shopify.client import Client, Json, Rejected

# The field that holds the id. Asking for little keeps a long order within the limit on bodies.
_ORDER_TOPICS = {
    "orders/create": "id",
    "orders/updated": "id",
    "orders/delete": "id",
    "refunds/create": "order_id",
    "fulfillments/update": "order_id",
}
_PRODUCT_TOPICS = {"products/create": "id", "products/update": "id", "products/delete": "id"}
_TOPICS = _ORDER_TOPICS | _PRODUCT_TOPICS

_LIST = "{ webhookSubscriptions(first: 250) { nodes { topic uri } } }"
_SUBSCRIBE = """mutation($topic: WebhookSubscriptionTopic!, $to: WebhookSubscriptionInput!) {
    webhookSubscriptionCreate(topic: $topic, webhookSubscription: $to) {
        userErrors { message } } }"""


def changed_by(topic: str, body: bytes) -> Changed:
    if topic not in _TOPICS:
        return Changed()
    payload = json.loads(body)
    id = payload.get(_TOPICS[topic]) if isinstance(payload, dict) else None
    if not isinstance(id, int):
        raise ValueError(f"a webhook on {topic} has no `{_TOPICS[topic]}`")
    return Changed(orders=[str(id)]) if topic in _ORDER_TOPICS else Changed(products=[str(id)])


async def missing(client: Client, url: str) -> list[str]:
    """Shopify deletes a subscription whose deliveries have failed for four hours."""
    listed: list[Json] = (await client.read(_LIST))["webhookSubscriptions"]["nodes"]
    alive = {each["topic"] for each in listed if each["uri"] == url}
    return [topic for topic in _TOPICS if _constant(topic) not in alive]


async def subscribe(client: Client, url: str) -> None:
    refusal = None
    for topic in await missing(client, url):
        # Shopify drops a payload that repeats the one before, so each must differ by its time.
        to = {"uri": url, "includeFields": sorted({"id", _TOPICS[topic], "updated_at"})}
        try:
            await client.change(_SUBSCRIBE, topic=_constant(topic), to=to)
        except Rejected as error:
            refusal = error
    # Another replica may only have been quicker.
    if refusal and (dead := await missing(client, url)):
        raise AccessRefused(f"Shopify will not send {', '.join(dead)} to {url}: {refusal}")


def _constant(topic: str) -> str:
    return topic.upper().replace("/", "_")
