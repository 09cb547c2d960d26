import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from countersign_contracts.base import now
from countersign_contracts.conversation import Customer
from countersign_gateway.identity.keys import OwnKeys
from countersign_gateway.identity.tokens import OWN_TYPE, InvalidToken, Tokens
from countersign_gateway.settings import GatewaySettings
from countersign_runtime.failures import NotYet
from tests.support.shop import ADA, JWT_SECRET, bearer, booking, start_gateway, start_refunds

SOON = now() + timedelta(hours=6)
SHOP_KEY = ec.generate_private_key(ec.SECP256R1())


def tokens(**settings):
    unused = dict.fromkeys(["nats_password", "database_url", "refunds_url", "refunds_token"], "-")
    settings = GatewaySettings(**unused | settings)
    return Tokens(settings, OwnKeys(settings.nats_password, settings.refunds_token))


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


async def test_our_own_tokens_work_however_the_shop_signs_its_own(jwks):
    for shop in ({"jwt_secret": JWT_SECRET, "jwt_audience": "shop"}, {"jwks_url": jwks}):
        one, replica = tokens(guests=True, **shop), tokens(guests=True, **shop)

        assert (await replica.verify(one.vouch_for(Customer(email=ADA)))).customer.email == ADA
        assert (await replica.verify(one.for_new_guest())).customer.is_guest


async def test_our_own_tokens_and_the_shops_cannot_pass_for_each_other():
    ours = tokens(jwt_secret=JWT_SECRET, guests=True)
    guest = (await ours.verify(ours.for_new_guest())).customer
    elsewhere = tokens(jwt_secret=JWT_SECRET, nats_password="another")
    for forged in (
        jwt.encode({"email": ADA, "exp": SOON}, JWT_SECRET, headers={"typ": OWN_TYPE}),
        jwt.encode({"email": guest.email, "exp": SOON}, JWT_SECRET),
        elsewhere.vouch_for(Customer(email=ADA)),
        ours.vouch_for(Customer(email=ADA), timedelta(minutes=-1)),
    ):
        with pytest.raises(InvalidToken):
            await ours.verify(forged)


async def test_a_guests_token_stops_working_when_guests_are_switched_off():
    token = tokens(jwt_secret=JWT_SECRET, guests=True).for_new_guest()

    with pytest.raises(InvalidToken, match="COUNTERSIGN_GUESTS"):
        await tokens(jwt_secret=JWT_SECRET).verify(token)
