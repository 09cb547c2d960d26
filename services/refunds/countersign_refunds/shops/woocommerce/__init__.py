"""A WooCommerce shop, through its REST API."""

from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.live.shop import LiveShop
from countersign_refunds.shops.woocommerce.client import Client
from countersign_refunds.shops.woocommerce.shop import WooCommerce


def connect(settings: RefundsSettings) -> LiveShop | None:
    if not (settings.woocommerce_url and settings.woocommerce_key and settings.woocommerce_secret):
        return None
    secret = settings.woocommerce_secret.get_secret_value().strip()
    client = Client(
        str(settings.woocommerce_url),
        settings.woocommerce_key.get_secret_value().strip(),
        secret,
        key_in_url=settings.woocommerce_key_in_url,
        timeout_seconds=settings.shop_timeout_seconds,
    )
    return WooCommerce(client, secret)
