"""A Weaviate client that connects when first needed, so that the service starts without it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx
from weaviate import WeaviateAsyncClient
from weaviate.classes.init import AdditionalConfig, Auth, GrpcConfig
from weaviate.connect import ConnectionParams
from weaviate.exceptions import WeaviateBaseError

from countersign_retriever.settings import GRPC_PORT, WeaviateSettings
from countersign_runtime.failures import NotYet, describe

# By default gRPC waits up to two minutes before it tries a server that has come back.
_RECONNECT_SOON = GrpcConfig(channel_options=[("grpc.max_reconnect_backoff_ms", 2000)])


class WeaviateConnection:
    def __init__(self, settings: WeaviateSettings) -> None:
        self._settings = settings
        self._client: WeaviateAsyncClient | None = None
        self._connecting = asyncio.Lock()

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[WeaviateAsyncClient]:
        """Any failure is `NotYet`. The deadline is ours, since the client retries for minutes."""
        try:
            async with asyncio.timeout(seconds):
                yield self._client or await self._connect()
        except TimeoutError:
            raise NotYet(
                f"Weaviate is unavailable: no answer in {seconds} s; "
                "check COUNTERSIGN_WEAVIATE_URL and COUNTERSIGN_WEAVIATE_GRPC"
            ) from None
        except (WeaviateBaseError, httpx.HTTPError) as error:
            raise NotYet(f"Weaviate is unavailable: {describe(error)}") from error

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _connect(self) -> WeaviateAsyncClient:
        async with self._connecting:
            if self._client is None:
                client = new_client(self._settings)
                try:
                    await client.connect()
                except BaseException:
                    await client.close()
                    raise
                self._client = client
            return self._client


def new_client(settings: WeaviateSettings) -> WeaviateAsyncClient:
    url, key = settings.weaviate_url, settings.weaviate_api_key
    if not (url and url.host and url.port):
        raise ValueError("COUNTERSIGN_WEAVIATE_URL is not set")
    grpc_host, _, grpc_port = (settings.weaviate_grpc or f"{url.host}:{GRPC_PORT}").rpartition(":")
    secure = url.scheme == "https"
    return WeaviateAsyncClient(
        ConnectionParams.from_params(url.host, url.port, secure, grpc_host, int(grpc_port), secure),
        auth_client_secret=Auth.api_key(key.get_secret_value()) if key else None,
        additional_config=AdditionalConfig(grpc_config=_RECONNECT_SOON),
        skip_init_checks=True,  # one of them asks a package index for the client's latest version
    )
