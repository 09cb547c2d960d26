import asyncio

from click.testing import CliRunner

from countersign_cli.commands import erase
from tests.support import shop


async def test_erasing_reaches_private_notes_or_says_that_it_has_not(harness):
    gateway = await shop.start_gateway(harness, reply_wait_seconds=0.01)
    approvals = await shop.start_approvals(harness)
    await gateway.public.post("/v1/chat", json={"message": "Hi"}, headers=shop.as_customer())
    await harness.publish(request := shop.approval_request(conversation_id=None))
    await harness.settled()
    url, rae = f"/v1/approvals/{request.approval_id}", await shop.reviewer(approvals)
    (
        await approvals.public.post(f"{url}/notes", json={"text": "Rang"}, headers=rae)
    ).raise_for_status()

    async def run(**services):
        env = {f"COUNTERSIGN_{name}_URL": str(s.internal.base_url) for name, s in services.items()}
        env["COUNTERSIGN_OPERATOR_TOKEN"] = "operator-token"
        arguments = [shop.ADA.upper(), "--yes"]
        return await asyncio.to_thread(CliRunner().invoke, erase.command, arguments, env=env)

    half = await run(GATEWAY=gateway)
    assert half.exit_code == 1 and "Erased 1 conversations" in half.stdout
    assert "notes may remain" in half.stderr and "COUNTERSIGN_APPROVALS_URL" in half.stderr

    assert (await run(GATEWAY=gateway, APPROVALS=approvals)).exit_code == 0
    assert (await approvals.public.get(url, headers=rae)).json()["notes"] == []
