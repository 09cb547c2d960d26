"""Who the customer is, from a JWT that the shop signs or that the gateway issued itself."""

import asyncio
import time
from dataclasses import dataclass
from datetime import timedelta
from json import JSONDecodeError
from typing import Any
from uuid import uuid4

import jwt
from pydantic import ValidationError

from countersign_contracts.base import now
from countersign_contracts.conversation import Customer
from countersign_gateway.identity.keys import OwnKeys
from countersign_gateway.identity.settings import IdentitySettings
from countersign_runtime.failures import NotYet

SHARED_SECRET_ALGORITHM = "HS256"
PUBLIC_KEY_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "ES512", "EdDSA"]
CLOCK_SKEW = timedelta(seconds=5)
ISSUED_LIFETIME = timedelta(hours=24)
OWN_TYPE = "countersign+jwt"
GUEST_LIFETIME = timedelta(days=30)
PROVED_LIFETIME = timedelta(hours=1)
REMEMBERED_TOKENS, REMEMBERED_SECONDS = 1000, 60


class InvalidToken(Exception):
    pass


@dataclass(frozen=True)
class Visitor:
    customer: Customer
    expires: float
    network: str | None = None
    """Where a guest in the chat writes from."""


class Tokens:
    def __init__(self, settings: IdentitySettings, keys: OwnKeys) -> None:
        self._own_key, self._admits_guests = keys.for_purpose("tokens"), settings.admits_guests
        self._secret = settings.jwt_secret.get_secret_value() if settings.jwt_secret else None
        self._jwks = (
            jwt.PyJWKClient(str(settings.jwks_url), timeout=5) if settings.jwks_url else None
        )
        self._issuer, self._audience = settings.jwt_issuer, settings.jwt_audience
        self._verified: dict[str, tuple[Visitor, float]] = {}

    async def verify(self, token: str) -> Visitor:
        """A customer sends the same token with every message, so a good one is remembered."""
        visitor, until = self._verified.get(token, (None, 0))
        if visitor is None or time.time() >= until:
            visitor = await self._verify(token)
            if len(self._verified) >= REMEMBERED_TOKENS:
                self._verified.clear()
            self._verified[token] = visitor, min(visitor.expires, time.time() + REMEMBERED_SECONDS)
        return visitor

    async def _verify(self, token: str) -> Visitor:
        try:
            if jwt.get_unverified_header(token).get("typ") == OWN_TYPE:
                return self._verify_own(token)
            key, algorithms = await self._key_for(token)
            claims = jwt.decode(
                token,
                key,
                algorithms,
                {"require": ["exp"], "verify_aud": self._audience is not None},
                issuer=self._issuer,
                audience=self._audience,
                leeway=CLOCK_SKEW,
            )
            return Visitor(_customer(claims), float(claims["exp"]))
        except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, JSONDecodeError) as error:
            raise NotYet(f"COUNTERSIGN_JWKS_URL gave no keys: {error}") from error
        except (jwt.PyJWTError, ValueError, OverflowError) as error:
            raise InvalidToken(str(error)) from None

    def issue(self, customer: Customer) -> str:
        """For trying things out. In production the shop's own backend signs tokens."""
        if self._secret is None:
            raise InvalidToken("without COUNTERSIGN_JWT_SECRET, only the shop can sign tokens")
        claims = {
            "email": customer.email,
            "vip": customer.vip,
            "exp": now() + ISSUED_LIFETIME,
            "iss": self._issuer,
            "aud": self._audience,
        }
        present = {name: value for name, value in claims.items() if value}
        return jwt.encode(present, self._secret, SHARED_SECRET_ALGORITHM)

    def for_new_guest(self) -> str:
        return self.vouch_for(Customer.guest("chat", uuid4().hex), GUEST_LIFETIME)

    def vouch_for(self, customer: Customer, lifetime: timedelta = PROVED_LIFETIME) -> str:
        """The gateway's own token, for someone who has proved to it who they are."""
        claims = customer.model_dump() | {"exp": now() + lifetime}
        return jwt.encode(claims, self._own_key, SHARED_SECRET_ALGORITHM, {"typ": OWN_TYPE})

    def _verify_own(self, token: str) -> Visitor:
        claims = jwt.decode(token, self._own_key, [SHARED_SECRET_ALGORITHM], leeway=CLOCK_SKEW)
        customer = Customer.model_validate(claims)
        if customer.is_guest and not self._admits_guests:
            raise InvalidToken("it is a guest's, and COUNTERSIGN_GUESTS is not set")
        return Visitor(customer, float(claims["exp"]))

    async def _key_for(self, token: str) -> tuple[str | jwt.PyJWK, list[str]]:
        # Each key has its own algorithms, so a public key can never pass for a shared secret.
        algorithm = jwt.get_unverified_header(token).get("alg")
        if self._secret and algorithm == SHARED_SECRET_ALGORITHM:
            return self._secret, [SHARED_SECRET_ALGORITHM]
        if self._jwks and algorithm in PUBLIC_KEY_ALGORITHMS:
            key = await asyncio.to_thread(self._jwks.get_signing_key_from_jwt, token)
            return key, PUBLIC_KEY_ALGORITHMS
        raise InvalidToken("its algorithm is not accepted")


def _customer(claims: dict[str, Any]) -> Customer:
    if claims.get("email_verified") in (False, "false"):
        raise InvalidToken("its email address is not verified")
    address = claims.get("email", claims.get("sub"))
    # A mailbox's name can begin with a Unicode space, and without it is someone else's.
    if any(character.isspace() and not character.isascii() for character in str(address)):
        raise InvalidToken("its email address has a space in it")
    try:
        customer = Customer(email=address, vip=claims.get("vip") is True)
    except ValidationError:
        raise InvalidToken("it has no email address in `email` or `sub`") from None
    if customer.is_guest:
        raise InvalidToken("its email address is a guest's")
    return customer
