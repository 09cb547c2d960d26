"""Adds payouts to the service."""

from countersign_contracts.refunds import PayoutControlsChanged, RefundExecute
from countersign_refunds.api.payouts import payout_routes, routes_without_stripe
from countersign_refunds.payouts import controls
from countersign_refunds.payouts.commands import Commands
from countersign_refunds.payouts.ledger import Ledger
from countersign_refunds.payouts.release import Release
from countersign_refunds.payouts.shop_webhook import ShopWebhook
from countersign_refunds.payouts.signatures import Verifier
from countersign_refunds.settings import RefundsSettings
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def add_payouts(service: Service, database: Database, settings: RefundsSettings) -> None:
    ledger = Ledger(_shop_webhook(service, database, settings))
    if settings.stripe_api_key:
        from countersign_refunds.payouts.stripe_wiring import add_stripe  # the SDK is heavy

        key = settings.stripe_api_key.get_secret_value().strip()
        release = Release(database, ledger, add_stripe(service, database, ledger, settings, key))
    else:
        release = Release(database, ledger, None)
        service.every(3600, release.report_stranded)
        service.serve_internally(routes_without_stripe())
    resume_held = service.every(30, release.resume_held)

    async def change_controls(event: PayoutControlsChanged) -> None:
        async with database.transaction() as work:
            await controls.revise(work.db, event)
        resume_held()

    commands = Commands(database, Verifier(settings.verify_keys), release)
    service.bus.on(RefundExecute, commands.handle, bare=True)
    service.bus.on(PayoutControlsChanged, change_controls)
    service.serve_internally(payout_routes(database))


def _shop_webhook(
    service: Service, database: Database, settings: RefundsSettings
) -> ShopWebhook | None:
    if not settings.shop_webhook_url or not settings.shop_webhook_secret:
        return None
    url, secret = str(settings.shop_webhook_url), settings.shop_webhook_secret.get_secret_value()
    return ShopWebhook(service, database, url, secret, settings.first_retry_seconds)
