"""A real MCP server whose one tool writes each call to a file. Run it to serve on stdio."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from starlette.responses import Response

TOKEN = "the-mail-server-s-token"


class MailServer:
    def __init__(self, file):
        self.file, self.failures_left, self.hangs = file, 0, False
        self.server = MCPServer("mail", log_level=None)
        self.server.tool()(self.send_email)

    @property
    def calls(self):
        lines = self.file.read_text().splitlines() if self.file.exists() else []
        return [json.loads(line) for line in lines]

    async def send_email(self, to: list[str], subject: str, body: str, key: str) -> str:
        call = {"to": to, "subject": subject, "body": body, "key": key}
        with self.file.open("a") as file:
            print(json.dumps(call | {"variables": sorted(os.environ)}), file=file)
        if self.hangs:
            await asyncio.sleep(60)
        if self.failures_left:
            self.failures_left -= 1
            raise ToolError(f"the mailbox of {to[0]}\nis full")
        return "sent"

    @asynccontextmanager
    async def serving(self, listener):
        app = self.server.streamable_http_app()

        async def guarded(scope, receive, send):
            signed = (b"authorization", f"Bearer {TOKEN}".encode()) in scope.get("headers", ())
            allowed = signed or scope["type"] == "lifespan"
            await (app if allowed else Response(status_code=401))(scope, receive, send)

        server = uvicorn.Server(
            uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=1)
        )
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving


if __name__ == "__main__":
    MailServer(Path(sys.argv[1])).server.run("stdio")
