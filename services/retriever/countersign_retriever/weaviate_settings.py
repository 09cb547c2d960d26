"""Where Weaviate is. Without a URL, the index is in the retriever's own process."""

from typing import Annotated

from pydantic import AfterValidator, AnyHttpUrl, SecretStr

from countersign_runtime.settings import Settings

GRPC_PORT = 50051


def _only_a_server(url: AnyHttpUrl) -> AnyHttpUrl:
    if url.path not in (None, "/") or url.username or url.query:
        raise ValueError("must be only a scheme, a host and a port, like http://weaviate:8080")
    return url


def _host_and_port(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f"must be a host and a port, like weaviate:{GRPC_PORT}")
    return address


class WeaviateSettings(Settings):
    weaviate_url: Annotated[AnyHttpUrl, AfterValidator(_only_a_server)] | None = None
    weaviate_grpc: Annotated[str, AfterValidator(_host_and_port)] | None = None
    """By default the URL's host and port 50051. It uses TLS if the URL does."""
    weaviate_api_key: SecretStr | None = None
