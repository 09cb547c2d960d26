"""Adds payouts to the service."""

from functools import partial

from countersign_contracts.refunds import PayoutControlsChanged, PayoutReported, RefundExecute
from countersign_refunds.api.payouts import payout_routes
from countersign_refunds.api.reconciliation import reconciliation_routes
from countersign_refunds.payouts import controls
from countersign_refunds.payouts.commands import Commands
from countersign_refunds.payouts.recorder import Ledger
from countersign_refunds.payouts.release import Release
from countersign_refunds.payouts.reports import note_report
from countersign_refunds.payouts.shop_webhook import ShopWebhook
from countersign_refunds.payouts.signatures import Verifier
from countersign_refunds.settings import RefundsSettings
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def add_payouts(service: Service, database: Database, settings: RefundsSettings) -> None:
    ledger = Ledger(_shop_webhook(service, database, settings))
    to_stripe = reconcile = None
    if settings.stripe_api_key:
        from countersign_refunds.shops.stripe.provider import add_stripe  # the SDK is heavy

        key = settings.stripe_api_key.get_secret_value().strip()
        to_stripe, reconcile = add_stripe(service, database, ledger, settings, key)
    release = Release(database, ledger, to_stripe)
    if not to_stripe:
        service.every(3600, release.report_stranded)
    resume_held = service.every(30, release.resume_held)

    async def change_controls(event: PayoutControlsChanged) -> None:
        async with database.transaction() as work:
            await controls.revise(work.db, event)
        resume_held()

    commands = Commands(database, Verifier(settings.verify_keys), release)
    service.bus.on(RefundExecute, commands.handle)
    service.bus.on(PayoutControlsChanged, change_controls)
    service.bus.on(PayoutReported, database.once(partial(note_report, ledger)))
    service.serve_internally(payout_routes(database))
    service.serve_internally(reconciliation_routes(database, reconcile, resume_held))


def _shop_webhook(
    service: Service, database: Database, settings: RefundsSettings
) -> ShopWebhook | None:
    if not settings.shop_webhook_url or not settings.shop_webhook_secret:
        return None
    url, secret = str(settings.shop_webhook_url), settings.shop_webhook_secret.get_secret_value()
    return ShopWebhook(service, database, url, secret, settings.first_retry_seconds)
