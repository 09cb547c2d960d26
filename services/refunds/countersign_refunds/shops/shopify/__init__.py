"""Shopify, through its Admin GraphQL API."""

from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.shopify.client import Client
from countersign_refunds.shops.shopify.proxy import proxy_routes
from countersign_refunds.shops.shopify.shop import Shopify

__all__ = ["Shopify", "connect", "proxy_routes"]


def connect(settings: RefundsSettings) -> Shopify | None:
    domain, id = settings.shopify_shop, settings.shopify_client_id
    if not (domain and id and settings.shopify_client_secret):
        return None
    url = str(settings.shopify_api_base or f"https://{domain}")
    secret = settings.shopify_client_secret.get_secret_value()
    return Shopify(Client(url, id, secret, settings.shop_timeout_seconds), domain, secret)
