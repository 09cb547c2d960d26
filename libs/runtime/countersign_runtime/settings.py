"""Settings come from environment variables that begin `COUNTERSIGN_`."""

from ipaddress import ip_address
from typing import Literal, TypeVar

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

PREFIX = "COUNTERSIGN_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, validate_by_name=True, frozen=True
    )


class ServiceSettings(Settings):
    nats_url: str = "nats://127.0.0.1:4222"
    """One address, or a cluster's separated by commas."""
    nats_password: SecretStr
    host: str = "127.0.0.1"
    internal_port: int = 9000
    internal_tokens: dict[str, SecretStr] = {}
    """A token for each caller of the internal port, as JSON: `{"operator": "..."}`."""
    max_requests: int = Field(400, gt=0)
    max_streams: int = Field(5000, gt=0)
    """Both are how many one replica's public port has in hand before it answers 503."""
    demo: bool = False
    environment: Literal["development", "production"] = "development"
    traces_per_second: float = Field(1, ge=0, allow_inf_nan=False)
    """How many traces each replica may begin, unless OTEL_TRACES_SAMPLER is set."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"


class DatabaseSettings(Settings):
    database_url: SecretStr


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


S = TypeVar("S", bound=Settings)


def load(kind: type[S]) -> S:
    """Exits with the name of each wrong variable, and never with its value."""
    try:
        return kind()
    except SettingsError as error:
        raise SystemExit(f"Invalid settings: {error}") from None
    except ValidationError as error:
        mistakes = (
            (f"{PREFIX}{str(mistake['loc'][0]).upper()}: " if mistake["loc"] else "")
            + mistake["msg"].removeprefix("Value error, ")
            for mistake in error.errors()
        )
        raise SystemExit("Invalid settings: " + "; ".join(mistakes)) from None
