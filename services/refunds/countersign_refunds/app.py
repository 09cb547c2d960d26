"""Wires refunds."""

from functools import partial

from countersign_contracts.conversation import ConversationsErased
from countersign_contracts.dispatch import (
    OrderIntentClassified,
    ProposalConfirmed,
    RequestSubmitted,
    WithdrawalSubmitted,
)
from countersign_contracts.refunds import (
    ActionExecute,
    ApprovalDecided,
    GoodsReceived,
    PayoutControlsChanged,
    PayoutReported,
    RefundExecute,
    WithdrawalAnswered,
)
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS
from countersign_refunds.api.customers import customer_routes
from countersign_refunds.api.demo import demo_routes
from countersign_refunds.api.orders import OrderIntake, import_routes, push_routes
from countersign_refunds.api.payouts import payout_routes
from countersign_refunds.api.policy import policy_routes
from countersign_refunds.api.policy_publisher import Publisher
from countersign_refunds.api.products import ProductIntake, product_routes
from countersign_refunds.api.review import review_routes
from countersign_refunds.api.search import search_routes
from countersign_refunds.api.staff_policy import staff_policy_routes
from countersign_refunds.api.staff_requests import staff_request_routes
from countersign_refunds.api.staff_uploads import staff_upload_routes
from countersign_refunds.dialogue import acting, form_turns
from countersign_refunds.dialogue.turns import OrderTurns, forget_turns
from countersign_refunds.payouts import controls
from countersign_refunds.payouts.commands import Commands
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.payouts.release import Release
from countersign_refunds.payouts.reports import note_report
from countersign_refunds.payouts.returns import AwaitedReturns
from countersign_refunds.payouts.shop_webhook import ShopWebhook
from countersign_refunds.requests.closing import note_decision
from countersign_refunds.requests.freshness import KeptByShop, Refresh
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.registry import connect_providers
from countersign_refunds.signatures import Verifier
from countersign_runtime.http.internal import only_callers
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database

# Turns that wait for Claude each hold a worker, and must leave some for those that do not.
TURNS_AT_ONCE = 256


def build(settings: RefundsSettings) -> Service:
    service = Service(REFUNDS, settings)
    database = Database(service, settings)
    publisher = Publisher(database, indexed=settings.index_policy_article)
    service.every(24 * 3600, publisher.publish_current)

    refresh, kept_by_shop = _add_payouts(service, database, settings)
    turns = OrderTurns(database, settings, refresh)
    service.on_stop.append(turns.close)
    service.bus.on(OrderIntentClassified, turns.handle, workers=TURNS_AT_ONCE)
    service.bus.on(ProposalConfirmed, turns.take_confirmation)
    service.bus.on(WithdrawalAnswered, database.once(acting.resume))
    service.bus.on(RequestSubmitted, partial(form_turns.take_request, database, refresh))
    service.bus.on(WithdrawalSubmitted, database.once(form_turns.take_withdrawal))
    service.bus.on(ApprovalDecided, partial(note_decision, database))
    service.bus.on(ConversationsErased, database.once(forget_turns))

    orders = OrderIntake(database, kept_by_shop)
    products = ProductIntake(database, has_shop=kept_by_shop is not None)
    service.serve_internally(import_routes(orders))
    service.serve_internally(product_routes(products))
    service.serve_internally(staff_upload_routes(database, orders, products), APPROVALS)
    service.serve_internally(policy_routes(database, publisher))
    service.serve_internally(staff_policy_routes(database, publisher), APPROVALS)
    service.serve_internally(review_routes(database), APPROVALS)
    service.serve_internally(search_routes(database), APPROVALS)
    service.serve_internally(staff_request_routes(database, refresh), APPROVALS)
    shop = {"shop": settings.shop_token} if settings.shop_token else {}
    service.internal_app.include_router(
        push_routes(OrderIntake(database)), dependencies=[only_callers(shop, "shop")]
    )
    service.serve_internally(customer_routes(database, refresh), GATEWAY)
    if settings.demo:
        service.serve_internally(demo_routes(database), GATEWAY)
    return service


def _add_payouts(
    service: Service, database: Database, settings: RefundsSettings
) -> tuple[Refresh, KeptByShop | None]:
    recorder = Recorder(_shop_webhook(service, database, settings))
    providers, refresh, kept_by_shop = connect_providers(service, database, recorder, settings)
    release = Release(database, recorder, providers)
    service.every(3600, release.report_stranded)
    resume_held = service.every(30, release.resume_held)

    async def change_controls(event: PayoutControlsChanged) -> None:
        async with database.transaction() as work:
            await controls.revise(work.db, event)
        resume_held()

    returns = AwaitedReturns(database, recorder, release)
    service.every(3600, returns.expire_the_overdue)
    service.bus.on(GoodsReceived, database.once(returns.note_arrival))
    commands = Commands(database, Verifier(settings.verify_keys), release)
    service.bus.on(RefundExecute, commands.handle)
    service.bus.on(ActionExecute, commands.handle)
    service.bus.on(PayoutControlsChanged, change_controls)
    service.bus.on(PayoutReported, database.once(partial(note_report, recorder)))
    service.serve_internally(payout_routes(database, providers, resume_held))
    return refresh, kept_by_shop


def _shop_webhook(
    service: Service, database: Database, settings: RefundsSettings
) -> ShopWebhook | None:
    if not settings.shop_webhook_url or not settings.shop_webhook_secret:
        return None
    url, secret = str(settings.shop_webhook_url), settings.shop_webhook_secret.get_secret_value()
    return ShopWebhook(service, database, url, secret, settings.first_retry_seconds)


def main() -> None:
    run(REFUNDS, RefundsSettings, build)
