"""Which MCP tool, if any, also delivers the replies that people write or approve."""

import json
import re
import shlex
from typing import Annotated, Any, Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from countersign_approvals.mcp.arguments import PLACEHOLDERS, placeholders_in
from countersign_runtime.settings import Settings


class McpSettings(Settings):
    mcp_url: HttpUrl | None = Field(None, repr=False)
    mcp_token: SecretStr | None = None
    mcp_command: Annotated[tuple[str, ...], NoDecode] = Field((), repr=False)
    """Split into words as a shell would, but run without one."""
    mcp_command_env: Annotated[dict[str, SecretStr], NoDecode] = {}
    mcp_tool: str = ""
    mcp_arguments: Annotated[dict[str, Any], NoDecode] = {}
    mcp_attempts: int = Field(7, ge=1)
    """About a minute of retries: a customer is waiting, so a person should hear soon."""
    mcp_timeout_seconds: float = Field(30, gt=0)

    @field_validator("mcp_command", mode="before")
    @classmethod
    def _split(cls, command: object) -> object:
        return shlex.split(command) if isinstance(command, str) else command

    @field_validator("mcp_arguments", "mcp_command_env", mode="before")
    @classmethod
    def _parse(cls, given: object) -> object:
        try:
            return json.loads(given) if isinstance(given, str) else given
        except ValueError as error:
            raise ValueError(f"is not valid JSON ({error})") from None

    @field_validator("mcp_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("must be ASCII, without spaces or line breaks")
        return token

    @field_validator("mcp_arguments")
    @classmethod
    def _can_be_filled(cls, template: dict[str, Any]) -> dict[str, Any]:
        used = placeholders_in(template)
        if unknown := sorted(used.difference(PLACEHOLDERS)):
            raise ValueError(f"{{{unknown[0]}}} is not one of: {', '.join(PLACEHOLDERS)}")
        if template and "text" not in used:
            raise ValueError("has no {text}, so the reply would be left out")
        return template

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.mcp_url and self.mcp_command:
            raise ValueError("set COUNTERSIGN_MCP_URL or COUNTERSIGN_MCP_COMMAND, not both")
        needed = {
            "COUNTERSIGN_MCP_URL or COUNTERSIGN_MCP_COMMAND": self.mcp_url or self.mcp_command,
            "COUNTERSIGN_MCP_TOOL": self.mcp_tool,
            "COUNTERSIGN_MCP_ARGUMENTS": self.mcp_arguments,
        }
        if any(needed.values()) and not all(needed.values()):
            missing = " and ".join(name for name, value in needed.items() if not value)
            raise ValueError(f"delivering replies through MCP also needs {missing}")
        return self
