"""A member of staff, with a browser's cookies and perhaps an authenticator app."""

import re
from dataclasses import dataclass, field, replace
from datetime import timedelta

import httpx2
import pyotp

from countersign_contracts.base import now
from countersign_contracts.topology import APPROVALS
from tests.support.shop import bearer


def code_of(secret, steps_ahead=0):
    """The next code is taken too, so a test has two without waiting."""
    return pyotp.TOTP(secret).at(now() + timedelta(seconds=30 * steps_ahead))


@dataclass
class Person:
    approvals: object
    name: str
    password: str
    token: str
    secret: str = field(default_factory=pyotp.random_base32)
    recovery_codes: list = field(default_factory=list)
    cookie: str = ""
    csrf_token: str = ""

    @classmethod
    async def added(cls, approvals, name="jo", role="lead"):
        added = await approvals.internal.post("/reviewers", json={"name": name, "role": role})
        return cls(approvals, **added.raise_for_status().json())

    def elsewhere(self, **changes):
        """The same password in another browser, with another app."""
        return replace(self, cookie="", secret=pyotp.random_base32(), **changes)

    async def sign_in(self, **fields):
        login = {"name": self.name, "password": self.password} | fields
        answer = await self._send("POST", "/v1/session", {}, login)
        if answer.is_success:
            self.cookie = answer.cookies["countersign_session"]
            page = await self.page()
            self.csrf_token = re.search(r'name="csrf-token" content="(.*?)"', page.text)[1]
        return answer

    async def page(self, path="/console/history"):
        return await self._send("GET", path, {"Cookie": f"countersign_session={self.cookie}"})

    async def call(self, method, path, **body):
        """As the console's pages do."""
        headers = {"Cookie": f"countersign_session={self.cookie}", "X-CSRF-Token": self.csrf_token}
        return await self._send(method, path, headers, body or None)

    async def call_with_token(self, method, path, **body):
        return await self._send(method, path, bearer(self.token), body or None)

    async def is_in(self):
        return (await self.call("GET", "/v1/approvals")).is_success

    async def enrol(self, call=None, **fields):
        given = {"password": self.password, "secret": self.secret, "code": code_of(self.secret)}
        answer = await (call or self.call)("POST", "/v1/me/second-factor", **given | fields)
        self.recovery_codes = answer.json().get("recovery_codes", self.recovery_codes)
        return answer

    async def _send(self, method, path, headers, body=None):
        async with httpx2.AsyncClient(trust_env=False, verify=False, timeout=40) as client:
            url = self.approvals.public.base_url.join(path)
            return await client.request(method, url, headers=headers, json=body)


async def enrolled(approvals, name="jo", role="lead"):
    """Signed in, with an app whose next code is unused."""
    person = await Person.added(approvals, name, role)
    await person.sign_in()
    (await person.enrol(token=person.token)).raise_for_status()
    return person


async def audited(harness, subject):
    """Who did what to the subject, oldest first."""
    query = "SELECT actor, action FROM audit_log WHERE subject = %s ORDER BY position"
    rows = await harness.sql(APPROVALS, query, [subject])
    return [f"{row['actor']} {row['action'].partition('.')[2]}" for row in rows]


async def sign_in_at(page, person, path):
    """In a real browser, for someone who has no second factor."""
    await page.goto(f"{person.approvals.public.base_url}{path}")
    await page.get_by_label("Name").fill(person.name)
    await page.get_by_label("Password").fill(person.password)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
