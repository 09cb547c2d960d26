"""The variables that point commands at a deployed stack instead of the local one."""

from collections.abc import Mapping

from countersign_contracts.topology import ServiceName

CHAT_URL = "COUNTERSIGN_CHAT_URL"
CONSOLE_URL = "COUNTERSIGN_CONSOLE_URL"
SHARED_TOKEN = "COUNTERSIGN_OPERATOR_TOKEN"


def url_variable(service: ServiceName) -> str:
    return f"COUNTERSIGN_{service.upper()}_URL"


def token_variable(service: ServiceName) -> str:
    return f"{SHARED_TOKEN}_{service.upper()}"


def internal_urls(environment: Mapping[str, str]) -> dict[str, str]:
    """Empty unless the commands are meant for a deployed stack."""
    urls = {service.value: environment.get(url_variable(service)) for service in ServiceName}
    return {service: url.rstrip("/") for service, url in urls.items() if url}


def operator_tokens(environment: Mapping[str, str]) -> dict[str, str]:
    tokens = {
        service.value: environment.get(token_variable(service)) or environment.get(SHARED_TOKEN)
        for service in ServiceName
    }
    return {service: token.strip() for service, token in tokens.items() if token}
