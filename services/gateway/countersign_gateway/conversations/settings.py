from pydantic import Field

from countersign_runtime.settings import Settings


class ConversationSettings(Settings):
    turn_timeout_seconds: float = Field(60, gt=0)
    retention_days: int | None = Field(None, gt=0)
    """Since a conversation's last message. Without it, conversations are kept."""

    tokens_per_turn: int = Field(48_000, ge=0)
    """0 when no service has a key, which also spares each turn the bookkeeping."""
    tokens_per_conversation: int = Field(200_000, ge=0)
    tokens_per_day: int = Field(10_000_000, ge=0)
    guest_tokens_per_day: int = Field(400_000, ge=0)
    """For each network. All guests together get half of `tokens_per_day`."""
