"""A live shop as a provider. It wires the sync, the webhooks and the sender."""

import asyncio
from datetime import timedelta

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts.provider import Reconciled
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.live.mirror import Mirror
from countersign_refunds.shops.live.routes import shop_routes
from countersign_refunds.shops.live.sender import ShopSender
from countersign_refunds.shops.live.shop import LiveShop, Unavailable
from countersign_refunds.shops.live.sync import Sync
from countersign_refunds.shops.live.webhook import serve_webhooks
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries

RECONCILE_SECONDS = 45


class ShopProvider:
    def __init__(
        self,
        service: Service,
        database: Database,
        recorder: Recorder,
        settings: RefundsSettings,
        shop: LiveShop,
    ) -> None:
        self.name, self._shop, self.mirror = shop.name, shop, Mirror(database, shop)
        service.on_stop.append(shop.close)
        backoff = Backoff(settings.first_retry_seconds, 60)
        self._sync = Sync(database, shop, self.mirror, backoff)
        sync_now = service.every(settings.shop_poll_seconds, self._sync.catch_up)
        self._webhook_url = str(settings.shop_callback_url or "") or None
        service.every(3600, self._subscribe)
        serve_webhooks(service, database, shop, self.mirror, backoff)
        service.serve_internally(shop_routes(database, shop, sync_now, self._webhook_url))
        patience = timedelta(seconds=settings.shop_doubt_seconds)
        send = ShopSender(database, recorder, shop, self.mirror, patience).send
        self._queue = Deliveries(service, database, shop.name, send, backoff)

    async def take(self, work: UnitOfWork, purchase: Purchase, payout: Payout) -> Payout | None:
        """All of the shop's orders, since even a task waits until its order has been read again."""
        all_read = await self._sync.cursors.has_read_every_order(work.db)
        if all_read and not await self.mirror.links.of(work.db, [payout.order_id]):
            return None
        await self._queue.add(work, payout.approval_id, str(payout.approval_id), {})
        return payout.now(PayoutStatus.SUBMITTED).changed(provider=self.name)

    async def reconcile(self) -> Reconciled:
        try:
            async with asyncio.timeout(RECONCILE_SECONDS):
                await self._sync.catch_up()
        except Unavailable as error:
            return Reconciled(problems=[str(error)])
        except TimeoutError:
            slow = f"{self._shop.title} is still being read. Run `countersign shop sync` first."
            return Reconciled(problems=[slow])
        return Reconciled()

    async def _subscribe(self) -> None:
        if self._webhook_url:
            await self._shop.subscribe(self._webhook_url)
