"""Passes an admin's file on, as it arrives, to the service that reads it."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import Field

from countersign_approvals.api.access import Admin
from countersign_contracts.base import Strict, Text
from countersign_contracts.money import Currency
from countersign_runtime.http.internal import Peer

LIMIT_MB = 64
LIMIT = LIMIT_MB * 1024 * 1024
PATHS = {f"/v1/uploads/{holds}" for holds in ("orders", "products", "articles")}
_IMPORT_SECONDS = 3600


class OrderOptions(Strict):
    name: Text = Field("the file", min_length=1, max_length=255)
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal["point", "comma"] | None = None
    currency: Currency | None = None
    time_zone: Text | None = Field(None, max_length=100)
    dry_run: bool = False


class ProductOptions(OrderOptions):
    replace: bool = False


class ArticleOptions(Strict):
    replace: bool = False
    overwrite: bool = False


def upload_routes(refunds: Peer, retriever: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1/uploads", tags=["uploads"])

    @router.post("/orders")
    async def upload_orders(
        options: Annotated[OrderOptions, Query()], request: Request, admin: Admin
    ) -> dict[str, Any]:
        """The body is the file."""
        return await _pass_on(request, refunds, "orders", options, admin.name)

    @router.post("/products")
    async def upload_products(
        options: Annotated[ProductOptions, Query()], request: Request, admin: Admin
    ) -> dict[str, Any]:
        """The body is the file."""
        return await _pass_on(request, refunds, "products", options, admin.name)

    @router.post("/articles")
    async def upload_articles(
        options: Annotated[ArticleOptions, Query()], request: Request, admin: Admin
    ) -> dict[str, Any]:
        """The body is multipart/form-data. A file's name may begin with its folders."""
        return await _pass_on(request, retriever, "articles", options, admin.name)

    return router


async def _pass_on(
    request: Request, peer: Peer, holds: str, options: Strict, by: str
) -> dict[str, Any]:
    _require_fitting_length(request)
    kind = request.headers.get("content-type", "").encode("latin-1")
    report = await peer.relay(
        f"/staff-uploads/{holds}",
        _IMPORT_SECONDS,
        params=options.model_dump(exclude_none=True) | {"by": by},
        headers={"Content-Length": request.headers["content-length"], "Content-Type": kind},
        content=request.stream(),
    )
    return dict(report)


def _require_fitting_length(request: Request) -> None:
    """Before any of the body is read. The server holds the sender to the length."""
    if (length := request.headers.get("content-length")) is None:
        raise HTTPException(411, "Send the upload with its Content-Length.")
    if int(length) > LIMIT:
        raise HTTPException(
            413, f"An upload may be {LIMIT_MB} MB at most. Split it, or use the command line."
        )
    if not int(length):
        raise HTTPException(422, "The file is empty.")
