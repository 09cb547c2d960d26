"""A new provider or live shop is a folder with a `connect`, and a row here."""

from countersign_contracts.topology import GATEWAY
from countersign_refunds.payouts.provider import Provider
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.requests.freshness import KeptByShop, Refresh, no_shop
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops import ledger, shopify, stripe, woocommerce
from countersign_refunds.shops.live.provider import ShopProvider
from countersign_refunds.shops.live.routes import no_shop_routes
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database

_LIVE_SHOPS = (shopify.connect, woocommerce.connect)
# A payout goes to the first that takes it: the live shop, then these. The ledger takes any.
_CONNECTORS = (stripe.connect, ledger.connect)


def connect_providers(
    service: Service, database: Database, recorder: Recorder, settings: RefundsSettings
) -> tuple[list[Provider], Refresh, KeptByShop | None]:
    connected = (connect(service, database, recorder, settings) for connect in _CONNECTORS)
    providers = [provider for provider in connected if provider]
    shop = next(filter(None, (connect(settings) for connect in _LIVE_SHOPS)), None)
    if shop is None:
        service.serve_internally(no_shop_routes())
        return providers, no_shop, None
    if isinstance(shop, shopify.Shopify):
        service.serve_internally(shopify.proxy_routes(shop), GATEWAY)
    live = ShopProvider(service, database, recorder, settings, shop)
    return [live, *providers], live.mirror.refresh, live.mirror.links.linked
