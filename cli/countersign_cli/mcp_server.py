"""A reviewer's MCP tools. They only read, and approvals checks the token on every call."""

from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Annotated, Any

import httpx2
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from countersign_cli.home import Home, read_json
from countersign_contracts.money import format_money

READ_ONLY = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
INSTRUCTIONS = (
    "Read-only access to a shop's support desk. Nothing here decides or pays: a person does that "
    "in the console. Fields that end in _minor are in the currency's smallest unit, such as cents."
)


@dataclass(frozen=True)
class ApprovalsApi:
    token: str = field(repr=False)
    url: str | None
    """None for the local stack, which is looked for on each call because it may start later."""

    async def ask(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        url, headers = self.url or _local_url(), {"Authorization": f"Bearer {self.token}"}
        try:
            # A proxy named in the environment must never see the token in the clear.
            async with httpx2.AsyncClient(timeout=30, trust_env=url.startswith("https:")) as http:
                response = await http.request(
                    method, url.rstrip("/") + path, headers=headers, **request
                )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            raise ToolError(f"Approvals cannot be reached at {url} ({cause}).") from None
        try:
            answer = dict(response.json())
            if response.is_success:
                return answer
            detail = answer["detail"]
        except (ValueError, KeyError, TypeError):
            raise ToolError(
                f"{url} answered {response.status_code}, but not as Countersign's approvals would."
            ) from None
        hint = " Check COUNTERSIGN_REVIEWER_TOKEN." if response.status_code == 401 else ""
        raise ToolError(f"{detail}{hint}")


def _local_url() -> str:
    # Not through `Stack`, which would also read the operator's secrets.
    if running := read_json(Home.current().stack_file):
        return str(running["approvals_url"])
    raise ToolError(
        "No stack is running here: start `countersign up`, or set COUNTERSIGN_APPROVALS_URL."
    )


def reviewer_tools(api: ApprovalsApi) -> MCPServer:
    server = MCPServer(
        "countersign",
        instructions=INSTRUCTIONS,
        version=version("countersign-support"),
        log_level="WARNING",
    )

    @server.tool(title="Search the help center", annotations=READ_ONLY)
    async def search_help_center(
        query: Annotated[str, Field(description="A question, or a few words.")],
    ) -> dict[str, Any]:
        """The closest help-center passages with their sources, best first. None may answer it."""
        return await api.ask("POST", "/v1/articles/search", json={"text": query})

    @server.tool(title="Get an order", annotations=READ_ONLY)
    async def get_order(
        order_id: Annotated[str, Field(description="Case and punctuation do not matter.")],
    ) -> dict[str, Any]:
        """An order's status, lines, payments, and requests of every kind (as `refunds`)."""
        return await api.ask("GET", "/v1/orders/lookup", params={"id": order_id})

    @server.tool(title="List pending approvals", annotations=READ_ONLY)
    async def list_pending_approvals(
        limit: Annotated[int, Field(ge=1, le=100)] = 20,
        cursor: Annotated[str, Field(description="The `next` of the page before.")] = "",
    ) -> dict[str, Any]:
        """Requests that wait for a decision, oldest first: refunds, exchanges and other changes.

        `summary` says what each would do. `amount` goes to the customer, who would owe `due`.
        """
        wanted = {"status": "pending", "limit": limit, "cursor": cursor}
        page = await api.ask("GET", "/v1/approvals", params=wanted)
        for approval in page["items"]:
            del approval["translations"]
            approval["amount"] = format_money(approval["amount_minor"], approval["currency"])
            approval["due"] = format_money(approval["due_minor"], approval["currency"])
        return page

    return server
