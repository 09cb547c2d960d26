"""The internal port, for reads and operator commands. Each caller has a token of its own."""

import hmac
from collections.abc import Container, Mapping
from typing import Annotated, Any

import httpx2
from fastapi import APIRouter, Depends, HTTPException, Path, Query
from fastapi.params import Depends as Dependency
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import SecretStr

from countersign_runtime.bus.dead_letters import DeadLetters
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.http.problems import unauthorized
from countersign_runtime.telemetry.tracing import current_context

OPERATOR = "operator"
_REFUSALS = (400, 404, 409, 413, 422)

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def only_callers(tokens: Mapping[str, SecretStr], *callers: str) -> Dependency:
    allowed = [tokens[caller].get_secret_value().encode() for caller in callers if caller in tokens]

    async def check(bearer: Bearer) -> None:
        given = bearer.credentials.encode() if bearer else b""
        if not given or not any(hmac.compare_digest(given, token) for token in allowed):
            raise unauthorized(f"This route needs the token of: {', '.join(callers)}.")

    return Dependency(check)


def dead_letter_routes(dead_letters: DeadLetters) -> APIRouter:
    router = APIRouter(prefix="/dead-letters")

    @router.get("")
    async def list_dead_letters(after: Annotated[int, Query(ge=0)] = 0) -> list[dict[str, Any]]:
        return [
            {"number": number, **letter.model_dump(exclude={"body"})}
            for number, letter in (await dead_letters.list(after)).items()
        ]

    @router.post("/{number}/retry", status_code=204)
    async def retry_dead_letter(number: Annotated[int, Path(ge=1)]) -> None:
        try:
            found = await dead_letters.retry(number)
        except Exception as error:
            raise HTTPException(409, f"It failed again: {describe(error)}") from error
        if not found:
            raise HTTPException(404, f"There is no dead letter {number}.")

    return router


class Peer:
    """Another service's internal port."""

    def __init__(self, name: str, url: str, token: SecretStr) -> None:
        self._name = name
        self._client = httpx2.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {token.get_secret_value()}"},
            trust_env=False,
            verify=not url.startswith("http://"),  # loading certificates slows every start
        )

    async def ask(self, path: str, body: Mapping[str, Any], seconds: float = 5) -> Any:
        """Always a POST, because addresses end up in logs and traces and bodies do not."""
        return await self._post(path, seconds, (), json=body)

    async def relay(self, path: str, seconds: float, **request: Any) -> Any:
        """For what a person has asked: if the peer refuses it, they get its status and words."""
        return await self._post(path, seconds, _REFUSALS, **request)

    async def _post(
        self, path: str, seconds: float, passed_on: Container[int], **request: Any
    ) -> Any:
        headers = {**request.pop("headers", {}), **current_context()}
        try:
            response = await self._client.post(path, headers=headers, timeout=seconds, **request)
            if response.status_code in passed_on:
                raise HTTPException(response.status_code, response.json()["detail"])
            return response.raise_for_status().json()
        except httpx2.HTTPError as error:
            raise NotYet(f"{self._name} is unavailable: {describe(error)}") from error

    async def close(self) -> None:
        await self._client.aclose()
