"""A real Weaviate server for the tests that need one."""

import os
from dataclasses import dataclass

import pytest

from countersign_cli.stack.ports import LOOPBACK, free_port

URL, GRPC, API_KEY = WHERE_WEAVIATE_IS = (
    "COUNTERSIGN_TEST_WEAVIATE_URL",
    "COUNTERSIGN_TEST_WEAVIATE_GRPC",
    "COUNTERSIGN_TEST_WEAVIATE_API_KEY",
)


@dataclass(frozen=True)
class Weaviate:
    url: str
    grpc: str | None = None
    api_key: str | None = None

    @property
    def settings(self):
        return {f"weaviate_{name}": value for name, value in vars(self).items()}

    def client(self):
        """Use it with `async with`."""
        from countersign_retriever.search.weaviate.connection import new_client
        from countersign_retriever.settings import WeaviateSettings

        return new_client(WeaviateSettings(**self.settings))


@pytest.fixture(scope="session")
def weaviate(servers):
    if os.environ.get(URL):
        yield Weaviate(*(os.environ.get(name) or None for name in WHERE_WEAVIATE_IS))
        return
    port, grpc_port, api_key = free_port(), free_port(), "weaviate-key"
    with servers.weaviate(port, grpc_port, api_key) as server:
        server.start()
        yield Weaviate(f"http://{LOOPBACK}:{port}", f"{LOOPBACK}:{grpc_port}", api_key)
