"""What becomes of a message whose handler raised."""

import nats.errors
from pydantic import ValidationError

FAULT_ATTEMPTS = 6
# About four hours: an outage should delay messages, not fill the dead letters.
OUTAGE_ATTEMPTS = 1500
LONGEST_DELAY_SECONDS = 10

# Until nats-py notices that its socket has closed, uvloop's own errors come through it.
BROKER_ERRORS = (nats.errors.Error, OSError, RuntimeError)


class Unacceptable(Exception):
    """No retry can help, so the message is dead-lettered at once."""


class NotYet(Exception):
    """Something that the work needs is down, or has not arrived. It is retried patiently."""


def retry_delay(error: Exception, attempt: int) -> float | None:
    """Seconds until the next attempt, or None to give up."""
    if isinstance(error, Unacceptable):
        return None
    if attempt >= (OUTAGE_ATTEMPTS if isinstance(error, NotYet) else FAULT_ATTEMPTS):
        return None
    return min(0.1 * 3.0 ** min(attempt - 1, 10), LONGEST_DELAY_SECONDS)


def describe(error: Exception) -> str:
    """One line for logs and operators, leaving out the input that pydantic would quote."""
    if isinstance(error, ValidationError):
        return "; ".join(
            f"{'.'.join(map(str, mistake['loc'])) or 'body'}: {mistake['msg']}"
            for mistake in error.errors()[:5]
        )
    first_line = str(error).partition("\n")[0][:300]
    if isinstance(error, Unacceptable | NotYet):
        return first_line
    return f"{type(error).__name__}: {first_line}"
