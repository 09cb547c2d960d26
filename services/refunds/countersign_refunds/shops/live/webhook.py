"""The shop's webhooks. Each is answered at once, and what it names is then read afresh."""

from uuid import uuid4

from fastapi import APIRouter, HTTPException, Request

from countersign_refunds.shops.live.mirror import Mirror
from countersign_refunds.shops.live.shop import LiveShop, NotSigned
from countersign_refunds.shops.webhook_body import limited_body
from countersign_runtime.failures import describe
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries, Delivery, GiveUp

BODY_LIMIT = 2 * 1024 * 1024
ATTEMPTS = 10


def serve_webhooks(
    service: Service, database: Database, shop: LiveShop, mirror: Mirror, backoff: Backoff
) -> None:
    async def read(delivery: Delivery) -> None:
        if delivery.body["subject"] == "orders":
            await mirror.read_order(delivery.key)
        else:
            await mirror.read_products([delivery.key])

    queue = Deliveries(
        service, database, "shop_news", read, backoff, GiveUp(ATTEMPTS, _leave_to_polling)
    )
    router = APIRouter(prefix="/webhooks")

    @router.post(f"/{shop.name}")
    async def receive(request: Request) -> dict[str, bool]:
        try:
            changed = shop.changes_in(request.headers, await limited_body(request, BODY_LIMIT))
        except NotSigned as error:
            raise HTTPException(401, str(error) or "The signature is missing or wrong.") from None
        except ValueError as error:
            raise HTTPException(422, f"This is not from {shop.title}: {describe(error)}") from None
        if changed.orders or changed.products:
            async with database.transaction() as work:
                for subject, ids in vars(changed).items():
                    for id in ids:
                        await queue.add(work, uuid4(), id, {"subject": subject})
        return {"received": True}

    service.internal_app.include_router(router)


async def _leave_to_polling(_work: UnitOfWork, _delivery: Delivery, _reason: str) -> None:
    """The next sync finds the change, and reports a shop that stays down."""
