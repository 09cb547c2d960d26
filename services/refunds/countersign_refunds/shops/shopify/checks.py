"""What `doctor` says of the app's set-up."""

from countersign_refunds.shops.live.shop import AccessRefused, Finding
from countersign_refunds.shops.shopify import webhooks
from countersign_refunds.shops.shopify.client import Client

ALL_ORDERS = "read_all_orders"
SCOPES = {
    "write_orders": "reading orders, refunding, cancelling and changing addresses",
    "read_products": "reading products and their stock",
    "read_customers": "recognizing signed-in customers",
    "read_fulfillments": "hearing of deliveries",
    "read_locations": "restocking",
    "write_order_edits": "changing items",
    "write_returns": "exchanges",
    "write_store_credit_account_transactions": "store credit",
}

_GRANTED = "{ currentAppInstallation { accessScopes { handle } } }"
_PROTECTED = """{ orders(first: 1, reverse: true) {
    nodes { email shippingAddress { firstName phone address1 } } } }"""
_RELEASE = "to the app's scopes, release a new version, and approve it in the shop."


async def granted_scopes(client: Client) -> set[str]:
    scopes = (await client.read(_GRANTED))["currentAppInstallation"]["accessScopes"]
    handles = {scope["handle"] for scope in scopes}
    return handles | {handle.replace("write_", "read_") for handle in handles}


async def findings(client: Client, webhook_url: str | None) -> list[Finding]:
    granted = await granted_scopes(client)
    found = [
        Finding(False, f"The app lacks the scope {scope}, for {use}.", f"Add {scope} {_RELEASE}")
        for scope, use in SCOPES.items()
        if scope not in granted
    ] or [Finding(True, "The app has the scopes that it needs.")]
    if ALL_ORDERS not in granted:
        found.append(
            Finding(
                False,
                "Shopify shows only the last 60 days of orders, so older ones cannot be read.",
                f"Request access to all orders for the app, then add {ALL_ORDERS} {_RELEASE}",
            )
        )
    if "read_orders" in granted:
        found.append(await _protected_data(client))
    if webhook_url:
        found.append(await _webhooks(client, webhook_url))
    return found


async def _protected_data(client: Client) -> Finding:
    try:
        await client.read(_PROTECTED)
    except AccessRefused as error:
        return Finding(
            False,
            f"The app may not read protected customer data, so no order can be read. {error}",
            "Switch on protected customer data for the app, with name, email, phone and address.",
        )
    return Finding(True, "The app may read protected customer data.")


async def _webhooks(client: Client, url: str) -> Finding:
    if dead := await webhooks.missing(client, url):
        return Finding(
            False,
            f"Shopify sends no webhook for {', '.join(dead)}. It deletes those that keep failing.",
            f"Check that {url} can be reached from outside, then run `countersign shop sync`.",
        )
    return Finding(True, f"Shopify sends its webhooks to {url}.")
