"""Adds Stripe to the service: the sender, the webhook and reconciliation."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from countersign_refunds.api.reconciliation import Reconciled
from countersign_refunds.payouts.recorder import Ledger
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.stripe.client import Stripe
from countersign_refunds.shops.stripe.news import StripeNews
from countersign_refunds.shops.stripe.reconciliation import Reconciliation
from countersign_refunds.shops.stripe.sender import StripeSender
from countersign_refunds.shops.stripe.webhook import stripe_webhook_routes
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database
from countersign_runtime.store.deliveries import Backoff, Deliveries


def add_stripe(
    service: Service, database: Database, ledger: Ledger, settings: RefundsSettings, key: str
) -> tuple[Deliveries, Callable[[], Awaitable[Reconciled]]]:
    base = str(settings.stripe_api_base).rstrip("/")
    stripe = Stripe(key, base, settings.stripe_timeout_seconds)
    service.on_stop.append(stripe.close)
    news = StripeNews(database, ledger)
    patience = timedelta(hours=settings.stripe_pending_hours)
    reconcile = Reconciliation(database, stripe, news, patience).run
    service.every(settings.stripe_reconcile_seconds, reconcile)
    if secret := settings.stripe_webhook_secret:
        service.internal_app.include_router(stripe_webhook_routes(stripe, news, secret))
    # It never gives up: only Stripe can say that a payout has failed.
    send = StripeSender(database, ledger, stripe, news).send
    backoff = Backoff(settings.first_retry_seconds, 60)
    return Deliveries(service, database, "stripe", send, backoff), reconcile
