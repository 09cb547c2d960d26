"""Makes the client. The SDK takes a second and 40 MB to load, which a keyless service is spared."""

from typing import TYPE_CHECKING

from countersign_runtime.models.claude.settings import ClaudeSettings

if TYPE_CHECKING:
    from countersign_runtime.models.claude.client import Claude


def claude_if_keyed(settings: ClaudeSettings) -> "Claude | None":
    if settings.anthropic_api_key is None:
        return None
    from countersign_runtime.models.claude.client import Claude

    return Claude(settings, settings.anthropic_api_key)
