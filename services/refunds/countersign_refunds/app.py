"""Wires refunds."""

from functools import partial

from countersign_contracts.conversation import ConversationsErased, OrderIntentClassified
from countersign_contracts.refunds import ApprovalDecided
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS
from countersign_refunds.api.article_publisher import Publisher
from countersign_refunds.api.demo import demo_routes
from countersign_refunds.api.orders import customer_routes, import_routes, push_routes
from countersign_refunds.api.policy import policy_routes
from countersign_refunds.api.review import review_routes
from countersign_refunds.dialogue.turns import OrderTurns, forget_turns, note_decision
from countersign_refunds.payouts.wiring import add_payouts
from countersign_refunds.settings import RefundsSettings
from countersign_runtime.http.internal import only_callers
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: RefundsSettings) -> Service:
    service = Service(REFUNDS, settings)
    database = Database(service, settings)
    publisher = Publisher(database, indexed=settings.demo or settings.index_policy_article)
    service.every(24 * 3600, publisher.publish_current)

    service.bus.on(OrderIntentClassified, OrderTurns(database).handle)
    service.bus.on(ApprovalDecided, partial(note_decision, database))
    service.bus.on(ConversationsErased, database.once(forget_turns))
    add_payouts(service, database, settings)

    service.serve_internally(import_routes(database))
    service.serve_internally(policy_routes(database, publisher))
    service.serve_internally(review_routes(database), APPROVALS)
    shop = {"shop": settings.shop_token} if settings.shop_token else {}
    service.internal_app.include_router(
        push_routes(database), dependencies=[only_callers(shop, "shop")]
    )
    service.serve_internally(customer_routes(database), GATEWAY)
    if settings.demo:
        service.serve_internally(demo_routes(database), GATEWAY)
    return service


def main() -> None:
    run(REFUNDS, RefundsSettings, build)
