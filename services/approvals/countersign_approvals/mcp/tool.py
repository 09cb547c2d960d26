"""Calls the configured tool. Each call connects anew, so a restarted server needs no care."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent

from countersign_approvals.mcp.settings import McpSettings


class ToolFailed(Exception):
    """Its message can quote the server, and so the arguments."""


async def call_tool(settings: McpSettings, arguments: dict[str, Any]) -> None:
    result: CallToolResult | None = None
    statuses: list[int] = []
    try:
        async with asyncio.timeout(settings.mcp_timeout_seconds):
            async with _connected(settings, statuses) as client:
                result = await client.call_tool(settings.mcp_tool, arguments)
    except Exception as error:
        # Failing to hang up must not send the reply a second time.
        if result is None:
            raise ToolFailed(_cause(error, settings, statuses)) from None
    if result.is_error:
        said = " ".join(part.text for part in result.content if isinstance(part, TextContent))
        raise ToolFailed(f"the tool reported an error: {said or 'it gave no reason'}")


@asynccontextmanager
async def _connected(settings: McpSettings, statuses: list[int]) -> AsyncIterator[Client]:
    if settings.mcp_command:
        # The SDK adds only PATH, HOME and the like, so none of our secrets are inherited.
        env = {name: value.get_secret_value() for name, value in settings.mcp_command_env.items()}
        program, *words = settings.mcp_command
        async with Client(StdioServerParameters(command=program, args=words, env=env)) as client:
            yield client
        return

    async def note_status(response: httpx2.Response) -> None:
        """The SDK's errors leave it out, and a 401 is what an operator needs to hear."""
        if response.request.method == "POST":
            statuses.append(response.status_code)

    token = settings.mcp_token
    headers = {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}
    hooks = {"response": [note_status]}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None, event_hooks=hooks) as http,
        Client(streamable_http_client(str(settings.mcp_url), http_client=http)) as client,
    ):
        yield client


def _cause(error: Exception, settings: McpSettings, statuses: list[int]) -> str:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"the server did not answer in {settings.mcp_timeout_seconds:g} s"
    if isinstance(error, httpx2.HTTPError):
        # Only the kind, because the address may hold a key.
        return f"the server cannot be reached ({type(error).__name__})"
    if isinstance(error, OSError) and settings.mcp_command:
        return f"{settings.mcp_command[0]} cannot be run ({error.strerror})"
    if statuses and statuses[-1] >= 400:
        return f"the server answered {statuses[-1]} ({error})"
    return f"the call failed ({str(error) or type(error).__name__})"
