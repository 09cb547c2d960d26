"""The pages that customers see, and which sites may show them."""

from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse

from countersign_contracts.language import N_, _, in_each_language, speaking, spoken
from countersign_gateway.channels.web.demo.customers import SHOP_NAME, load_customers
from countersign_gateway.channels.web.languages import best_of, page_texts
from countersign_gateway.channels.web.settings import WebSettings
from countersign_gateway.masking.masker import MESSAGE_CHARACTERS
from countersign_gateway.photos.album import PHOTO_BYTES
from countersign_runtime.http.pages import add_pages, content_policy


def shop_name_in(settings: WebSettings) -> str | None:
    return settings.chat_shop_name or (SHOP_NAME if settings.demo else None)


def add_chat_pages(app: FastAPI, settings: WebSettings, *, mails_codes: bool) -> None:
    router = APIRouter(include_in_schema=False)
    templates = add_pages(app, "countersign_gateway")
    shop_name = shop_name_in(settings)
    templates.globals |= {"_": _, "N_": N_}
    console = urlsplit(settings.console_url)
    customers = load_customers()

    def title() -> str:
        return _("{shop} support").format(shop=shop_name) if shop_name else _("Support")

    def launcher_labels() -> dict[str, str]:
        return {
            "title": title(),
            "open": _("Chat with us"),
            "close": _("Close"),
            "unread": _("New message"),
        }

    def page(name: str, policy: str, **values: Any) -> HTMLResponse:
        html = templates.get_template(name).render(
            title=title(),
            shop_name=shop_name,
            language=spoken(),
            texts=page_texts(),
            greeting=settings.chat_greeting,
            origins=settings.allowed_origins,
            demo=settings.demo,
            guests=settings.admits_guests,
            mails_codes=mails_codes,
            longest_message=MESSAGE_CHARACTERS,
            photo_bytes=PHOTO_BYTES,
            **values,
        )
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    @router.get("/")
    async def front_page(request: Request) -> HTMLResponse:
        if not settings.demo:
            return page("how_to_embed.html", content_policy(), address=request.base_url)
        policy = content_policy(connects_to=[f"{console.scheme}://{console.netloc}"])
        console_url = settings.console_url.rstrip("/")
        return page("demo.html", policy, customers=customers, console_url=console_url)

    @router.get("/chat")
    async def embedded_chat(language: str = "") -> HTMLResponse:
        with speaking(best_of(language) or spoken()):
            return page("embedded.html", content_policy(framed_by=settings.allowed_origins))

    @router.get("/chat/launcher")
    async def launcher(language: str = "") -> dict[str, Any]:
        """Only an allowed origin can read it, so no other shows a button that leads nowhere."""
        return {
            "language": best_of(language) or spoken(),
            "labels": in_each_language(launcher_labels),
        }

    app.include_router(router)
    if not settings.allowed_origins:
        return
    app.add_middleware(
        CORSMiddleware,
        allow_origins=settings.allowed_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization", "Idempotency-Key", "Last-Event-ID", "Prefer"],
        expose_headers=["Retry-After"],
    )
