"""What a model is shown of the conversation so far."""

from collections.abc import Sequence

from countersign_contracts.conversation import PastMessage
from countersign_runtime.text.injection import find_injection

RECENT_MESSAGES = 4


def recent(history: Sequence[PastMessage]) -> list[PastMessage]:
    """A blocked message stays in the transcript, and must not reach the model a turn later."""
    return [message for message in history[-RECENT_MESSAGES:] if not find_injection(message.text)]
