"""A new provider or live shop is a folder with a `connect`, and a row here."""

from countersign_contracts.topology import GATEWAY
from countersign_refunds.payouts.provider import Provider
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.requests.freshness import Refresh, no_shop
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
) -> tuple[list[Provider], Refresh]:
    connected = (connect(service, database, recorder, settings) for connect in _CONNECTORS)
    providers = [provider for provider in connected if provider]
    shops = [shop for connect in _LIVE_SHOPS if (shop := connect(settings))]
    if len(shops) > 1:
        both = " and ".join(shop.title for shop in shops)
        raise SystemExit(f"Invalid settings: {both} are both set, and only one shop may be.")
    if not shops:
        service.serve_internally(no_shop_routes())
        return providers, no_shop
    if isinstance(shops[0], shopify.Shopify):
        service.serve_internally(shopify.proxy_routes(shops[0]), GATEWAY)
    live = ShopProvider(service, database, recorder, settings, shops[0])
    return [live, *providers], live.mirror.refresh
