import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from countersign_contracts.base import now
from countersign_gateway.identity.tokens import InvalidToken, Tokens
from countersign_gateway.settings import GatewaySettings
from countersign_runtime.failures import NotYet
from tests.support.shop import ADA, JWT_SECRET, bearer, booking, start_gateway, start_refunds

SOON = now() + timedelta(hours=6)
SHOP_KEY = ec.generate_private_key(ec.SECP256R1())


def tokens(**settings):
    unused = dict.fromkeys(["nats_password", "database_url", "refunds_url", "refunds_token"], "-")
    return Tokens(GatewaySettings(**unused, **settings))


@pytest.fixture
def jwks():
    key = jwt.algorithms.ECAlgorithm.to_jwk(SHOP_KEY.public_key(), as_dict=True) | {"kid": "one"}

    class Keys(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/keys" else 500)
            self.end_headers()
            self.wfile.write(json.dumps({"keys": [key]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Keys) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


async def test_a_token_that_was_accepted_still_expires(monkeypatch):
    checker = tokens(jwt_secret=JWT_SECRET)
    token = jwt.encode({"email": ADA, "exp": now() - timedelta(seconds=1)}, JWT_SECRET)
    monkeypatch.setattr("countersign_gateway.identity.tokens.CLOCK_SKEW", timedelta(hours=1))
    await checker.verify(token)

    monkeypatch.setattr("countersign_gateway.identity.tokens.CLOCK_SKEW", timedelta())

    with pytest.raises(InvalidToken, match="expired"):
        await checker.verify(token)


async def test_the_address_comes_from_email_or_else_sub_in_lower_case():
    for claims in ({"email": "Ada@Example.com", "sub": "17"}, {"sub": ADA}):
        token = jwt.encode(claims | {"exp": SOON}, JWT_SECRET)

        assert (await tokens(jwt_secret=JWT_SECRET).verify(token)).customer.email == ADA


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        (jwt.encode({"email": ADA}, JWT_SECRET), "exp"),
        (jwt.encode({"email": ADA, "exp": now() - timedelta(minutes=1)}, JWT_SECRET), "expired"),
        (jwt.encode({"email": ADA, "exp": SOON}, "x" * 32), "Signature"),
        (jwt.encode({"email": ADA, "exp": SOON}, None, "none"), "algorithm"),
        (jwt.encode({"sub": "17", "exp": SOON}, JWT_SECRET), "no email"),
        (jwt.encode({"email": ADA, "email_verified": False, "exp": SOON}, JWT_SECRET), "verified"),
        ("csr_a-reviewers-token", "segments"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
async def test_a_token_is_refused_with_its_cause(token, cause):
    with pytest.raises(InvalidToken, match=cause):
        await tokens(jwt_secret=JWT_SECRET).verify(token)


async def test_issuer_and_audience_are_required_once_they_are_set():
    strict = tokens(jwt_secret=JWT_SECRET, jwt_issuer="shop", jwt_audience="support")
    claims = {"email": ADA, "exp": SOON, "iss": "shop", "aud": "support"}

    assert await strict.verify(jwt.encode(claims, JWT_SECRET))
    for wrong in ({"iss": "other"}, {"aud": "checkout"}):
        with pytest.raises(InvalidToken):
            await strict.verify(jwt.encode(claims | wrong, JWT_SECRET))


async def test_a_jwks_key_is_accepted_and_no_other(jwks):
    verifier, claims = tokens(jwks_url=f"{jwks}/keys"), {"email": ADA, "exp": SOON}
    stranger = ec.generate_private_key(ec.SECP256R1())

    assert await verifier.verify(jwt.encode(claims, SHOP_KEY, "ES256", {"kid": "one"}))
    for key, algorithm in ((stranger, "ES256"), (JWT_SECRET, "HS256")):
        with pytest.raises(InvalidToken):
            await verifier.verify(jwt.encode(claims, key, algorithm, {"kid": "one"}))


async def test_a_jwks_outage_is_not_the_customers_fault(jwks):
    token = jwt.encode({"email": ADA, "exp": SOON}, SHOP_KEY, "ES256", {"kid": "one"})

    with pytest.raises(NotYet):
        await tokens(jwks_url=f"{jwks}/broken").verify(token)


async def test_an_issued_token_shows_its_customer_their_own_orders_only(harness):
    theirs = booking("BK-8", customer_email="ben@example.com")
    gateway = await start_gateway(harness, await start_refunds(harness, booking("BK-7"), theirs))
    [token] = (await gateway.internal.post("/tokens", json={"emails": [ADA]})).json()["tokens"]

    mine = await gateway.public.get("/v1/orders", headers=bearer(token))

    assert [order["id"] for order in mine.json()["items"]] == ["BK-7"]
    assert (await gateway.public.get("/v1/orders")).status_code == 401


async def test_a_unicode_space_is_not_trimmed_to_make_someone_elses_address():
    token = jwt.encode({"email": f"\u2003{ADA}", "exp": SOON}, JWT_SECRET)

    with pytest.raises(InvalidToken, match="space"):
        await tokens(jwt_secret=JWT_SECRET).verify(token)
