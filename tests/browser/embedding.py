"""The chat inside a shop's page, on a real gateway."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.async_api import expect

from countersign_contracts.conversation import Reply
from countersign_contracts.dispatch import MessageReceived
from tests.support import eventually, shop
from tests.support.browser import (
    assert_accessible,
)


def token(**claims):
    return shop.as_customer(**claims)["Authorization"].removeprefix("Bearer ")


@pytest.fixture
def site():
    """A shop's site, whose every page has `site.body`."""

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            head = '<title>Shop</title><meta name="viewport" content="width=device-width">'
            self.wfile.write(f'<!doctype html><html lang="{server.language}">{head}<body>'.encode())
            self.wfile.write(server.body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        server.language = "en"
        server.origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@dataclass
class Window:
    harness: object
    page: object
    gateway: object

    @property
    def chat(self):
        return self.page.frame_locator("iframe")

    @property
    def log(self):
        return self.chat.get_by_role("log")

    async def launch(self):
        await self.page.get_by_role("button", name="Chat with us").click()
        await expect(self.chat.get_by_label("Message")).to_be_focused()

    async def type(self, text):
        await self.chat.get_by_label("Message").fill(text)
        await self.page.keyboard.press("Enter")

    async def turn(self, text):
        async def dispatched():
            return [
                e.turn for e in await self.harness.events(MessageReceived) if e.turn.text == text
            ]

        return (await eventually(dispatched, 30))[0]

    async def exchange(self, text, answer="Noted.", outcome="smalltalk", **fields):
        await self.type(text)
        turn = await self.turn(text)
        await self.harness.publish(turn.answered(Reply(outcome=outcome, text=answer, **fields)))
        await expect(self.log).to_contain_text(answer)
        return turn

    async def assert_accessible(self):
        await assert_accessible(self.page.frames[1])


@pytest.fixture
def embed(harness, site, page):
    async def start(tokens=None, refunds=None, **settings):
        """With `tokens`, the site's callback gives each in turn, and then the last for ever."""
        settings = {"allowed_origins": site.origin, "chat_shop_name": "Acme"} | settings
        gateway = await shop.start_gateway(harness, refunds, **settings)
        given = 'data-token-callback="next"' if tokens else f'data-token="{token()}"'
        site.body = f"""<script>const tokens = {json.dumps(tokens)};
            window.next = async () => tokens.length > 1 ? tokens.shift() : tokens[0];</script>
            <script src="{gateway.public.base_url}/static/embed.js" {given} async></script>"""
        await page.goto(site.origin)
        return Window(harness, page, gateway)

    return start
