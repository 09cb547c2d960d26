"""Refunds to cards, through Stripe's API."""

from countersign_refunds.payouts.provider import Provider
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.settings import RefundsSettings
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def connect(
    service: Service, database: Database, recorder: Recorder, settings: RefundsSettings
) -> Provider | None:
    if not settings.stripe_api_key:
        return None
    from countersign_refunds.shops.stripe.provider import StripeProvider  # the SDK is heavy

    key = settings.stripe_api_key.get_secret_value().strip()
    return StripeProvider(service, database, recorder, settings, key)
