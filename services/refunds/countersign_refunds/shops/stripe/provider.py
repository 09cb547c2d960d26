"""Stripe as a provider. It wires the sender, the webhook and reconciliation."""

from datetime import timedelta

from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts.provider import Reconciled
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.stripe.client import Stripe
from countersign_refunds.shops.stripe.news import StripeNews
from countersign_refunds.shops.stripe.reconciliation import Reconciliation
from countersign_refunds.shops.stripe.routing import STRIPE, to_the_card
from countersign_refunds.shops.stripe.sender import StripeSender
from countersign_refunds.shops.stripe.webhook import stripe_webhook_routes
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries


class StripeProvider:
    name = STRIPE

    def __init__(
        self,
        service: Service,
        database: Database,
        recorder: Recorder,
        settings: RefundsSettings,
        key: str,
    ) -> None:
        base = str(settings.stripe_api_base).rstrip("/")
        stripe = Stripe(key, base, settings.stripe_timeout_seconds)
        service.on_stop.append(stripe.close)
        news = StripeNews(database, recorder)
        patience = timedelta(hours=settings.stripe_pending_hours)
        self._reconciliation = Reconciliation(database, stripe, news, patience)
        service.every(settings.stripe_reconcile_seconds, self.reconcile)
        if secret := settings.stripe_webhook_secret:
            service.internal_app.include_router(stripe_webhook_routes(stripe, news, secret))
        # It never gives up: only Stripe can say that a payout has failed.
        send = StripeSender(database, recorder, stripe, news).send
        backoff = Backoff(settings.first_retry_seconds, 60)
        self._queue = Deliveries(service, database, STRIPE, send, backoff)

    async def take(self, work: UnitOfWork, purchase: Purchase, payout: Payout) -> Payout | None:
        if not purchase.request(payout.approval_id).is_refund:
            return None
        if submitted := to_the_card(purchase, payout):
            await self._queue.add(work, payout.approval_id, str(payout.approval_id), {})
        return submitted

    async def reconcile(self) -> Reconciled:
        return await self._reconciliation.run()
