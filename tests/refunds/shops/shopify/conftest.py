import pytest

from countersign_refunds.shops.shopify.client import Client
from countersign_refunds.shops.shopify.shop import Shopify
from tests.support.shopify.stand_in import CLIENT_ID, DOMAIN, SECRET, ShopifyStandIn


@pytest.fixture
async def admin():
    async with ShopifyStandIn().running() as stand_in:
        yield stand_in


@pytest.fixture
async def shop(admin):
    connected = Shopify(Client(admin.url, CLIENT_ID, SECRET, timeout=30), DOMAIN, SECRET)
    yield connected
    await connected.close()
