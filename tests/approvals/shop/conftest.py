from types import SimpleNamespace

import pytest

from tests.retriever import helpers
from tests.support import shop


async def _as_admin(harness, **running):
    approvals = await shop.start_approvals(harness, **running)
    approvals.public.headers.update(await shop.reviewer(approvals, "ana", "admin"))

    async def audited(subject):
        await harness.settled()
        log = await approvals.public.get("/v1/audit", params={"subject": subject})
        return sorted(log.json()["items"], key=lambda entry: entry["position"])

    return SimpleNamespace(api=approvals.public, approvals=approvals, audited=audited, **running)


@pytest.fixture
async def with_refunds(harness):
    """`api` is signed in as the admin `ana`."""
    return await _as_admin(harness, refunds=await shop.start_refunds(harness))


@pytest.fixture
async def with_retriever(harness):
    retriever = await helpers.start(harness, helpers.DELIVERY, helpers.LOGIN, second_opinion=False)
    return await _as_admin(harness, retriever=retriever)
