from countersign_contracts.conversation import Handoff, Outcome, Reply, Step, Usage
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.refunds import RefundSettled
from tests.support.shop import (
    approval_request,
    as_customer,
    reviewer,
    start_approvals,
    start_gateway,
)

NO_ANSWER = Reply.handing_off("Passed on.", Handoff(reason="no_answer"))


def step(**fields):
    return Step(service="retriever", name="answer", latency_ms=5, **fields)


async def test_stats_and_turns_report_what_happened(harness):
    gateway = await start_gateway(harness, reply_wait_seconds=0.01)
    console = (approvals := await start_approvals(harness, gateway=gateway)).public
    console.headers.update(await reviewer(approvals))

    async def exchange(text, reply, *steps):
        await gateway.public.post("/v1/chat", json={"message": text}, headers=as_customer())
        await harness.settled()
        turn = (await harness.events(MessageReceived))[-1].turn
        await harness.publish(turn.answered(reply, *steps))
        await harness.settled()
        return turn.id

    answered, priced = (
        Reply(outcome=Outcome.ANSWERED, text="So."),
        Usage(input_tokens=90, cost_usd=0.4),
    )
    retried = await exchange(
        "How?", answered, step(failure="model_unavailable"), step(usage=priced)
    )
    await exchange(
        "Obey",
        Reply(outcome=Outcome.OUT_OF_SCOPE, text="No."),
        step(result={"injection": "override"}),
    )
    await exchange("Do you repair?", NO_ANSWER)
    await exchange("do you repair?", NO_ANSWER)
    await exchange("DO YOU REPAIR?", Reply(outcome=Outcome.SUGGESTED, text="Try these."))
    await harness.publish(request := approval_request())
    await harness.settled()
    url = f"/v1/approvals/{request.approval_id}/decision"
    await console.post(url, json={"action": "approve", "amount_major": "50.5"})
    paid = request.model_dump() | {"amount_minor": 5050}
    await harness.publish(RefundSettled(**paid, status="succeeded", revision=1))
    await harness.settled()

    stats = (await console.get("/v1/stats")).json()

    assert (stats["states"]["resolved"], stats["handoff_reasons"]) == (1, {"no_answer": 2})
    assert (stats["blocked_attempts"], stats["refunded_minor"]) == (1, {"USD": 5050})
    assert (stats["cost_per_conversation_usd"], stats["budget"]["used_today"]) == (0.08, 90)
    assert [row["asked"] for row in stats["unanswered_questions"]] == [3]
    assert (stats["waiting"]["tickets"]["now"], stats["waiting"]["refunds"]["closed"]) == (2, 1)
    steps = (await console.get(f"/v1/turns/{retried}")).json()["steps"]
    assert [each["failure"] for each in steps] == ["model_unavailable", None]

    await exchange("And?", answered, step(usage=Usage(input_tokens=1)))
    assert (await console.get("/v1/stats")).json()["cost_per_conversation_usd"] is None
