"""What staff can do for a customer, with refunds running too."""

from uuid import uuid4

import pytest

from countersign_contracts.refunds import ActionExecute, ApprovalDecided, RefundSettled
from countersign_gateway.conversations.notice_wording import decision_notice, payout_notice
from tests.support.full_shop import COAT, lines, opened, request, start_full_shop, submit, swap
from tests.support.shop import (
    BEN,
    as_customer,
    delivered,
    line,
    order,
    payouts,
    reviewer,
    start_approvals,
    start_gateway,
)

CHAIRS = line("Chair", "90.00", id="h", quantity=2, category="furniture")
ORDERS = (
    delivered("A-1", COAT, line("Lamp", "40.00", id="l")),
    delivered("A-2", COAT, days_ago=300),
    delivered("A-3", CHAIRS),
    delivered("A-4", COAT, line("Lamp", "40.00", id="l"), CHAIRS),
    order("A-5", "pending", COAT),
)


class Staff:
    def __init__(self, harness, refunds, gateway, approvals, jo, rae):
        self.harness, self.refunds, self.gateway, self.approvals = (
            harness,
            refunds,
            gateway,
            approvals,
        )
        self.jo, self.rae = jo, rae

    def post(self, path, who=None, **body):
        return self.approvals.public.post(f"/v1/{path}", json=body, headers=who or self.rae)

    def start(self, order_id="A-1", who=None, **body):
        return self.post(
            "approvals", who or self.jo, order_id=order_id, **{"note": "Agreed"} | body
        )

    async def decide(self, id, who=None, **body):
        await self.harness.settled()
        return await self.post(f"approvals/{id}/decision", who, action="approve", **body)

    async def paid(self):
        await self.harness.settled()
        return [
            (payout["status"], payout["amount_minor"]) for payout in await payouts(self.refunds)
        ]


@pytest.fixture
async def staff(harness):
    refunds = await start_full_shop(harness, *ORDERS)
    gateway = await start_gateway(harness, reply_wait_seconds=0.01)
    approvals = await start_approvals(harness, refunds, gateway)
    people = await reviewer(approvals, "jo", "reviewer"), await reviewer(approvals)
    return Staff(harness, refunds, gateway, approvals, *people)


async def test_goodwill_above_the_limit_in_all_needs_a_second_person_and_keeps_the_goods(staff):
    small, more = [(await staff.start(reason="goodwill", amount_major="15")).json() for _ in "12"]

    answers = [await staff.decide(each["id"], staff.jo) for each in (small, more)]
    await staff.decide(more["id"])

    assert (small["requested_by"], small["conversation_id"]) == ("jo", None)
    assert [answer.status_code for answer in answers] == [200, 403]
    assert await staff.paid() == [("to_send", 1500)] * 2
    reply = await submit(staff.harness, request())
    assert "$90.00" in reply.text and "all that is left of the payment" in reply.text


async def test_staff_are_told_what_is_wrong_and_nothing_opens(staff):
    mistakes = {
        "Only $120.00 of A-1 is left": {"reason": "goodwill", "amount_minor": 12001},
        "needs one": {"reason": "goodwill", "amount_minor": 100, "note": " "},
        "Only goodwill takes an amount": {"amount_minor": 100},
        "return window": {"order_id": "A-2"},
        "no order A-9": {"order_id": "A-9"},
        "not with the order's customer": {"conversation_id": str(uuid4())},
    }

    for named, body in mistakes.items():
        answer = await staff.start(**body)
        assert (answer.status_code, named in answer.json()["detail"]) == (422, True), named

    assert not await staff.harness.sql("refunds", "SELECT FROM requests")


async def test_news_of_a_staff_request_goes_only_to_the_orders_own_customer(staff):
    async def conversation(**customer):
        headers = as_customer(**customer)
        said = await staff.gateway.public.post("/v1/chat", json={"message": "Hi"}, headers=headers)
        return said.json()["conversation_id"]

    another = await staff.start(conversation_id=await conversation(email=BEN))
    own = await staff.start(conversation_id=await conversation())

    assert (another.status_code, own.status_code) == (422, 201)


async def test_a_repeated_idempotency_key_starts_one_request(staff):
    once = staff.jo | {"Idempotency-Key": "k"}

    ids = {
        (await staff.start(who=once, reason="goodwill", amount_minor=5)).json()["id"] for _ in "12"
    }

    assert len(ids) == 1


async def test_an_exception_pays_what_the_policy_declines_and_a_free_swap_counts_its_goods(staff):
    replacement = swap(None, reason="exception", order_id="A-1").model_dump(mode="json")
    late = (await staff.start("A-2", reason="exception", terms={"lines": lines("c")})).json()
    free = (await staff.start(**replacement)).json()

    assert [(await staff.decide(each["id"], staff.jo)).status_code for each in (late, free)] == [
        403
    ] * 2
    for each in (late, free):
        await staff.decide(each["id"])

    assert await staff.paid() == [("to_send", 8000), ("to_send", 0)]
    assert (await staff.harness.event(ActionExecute)).terms.lines[0].name == "Coat"


async def test_approving_some_lines_frees_the_rest_and_tells_the_customer(staff):
    both = (await opened(staff.harness, request())).approval_id

    assert (await staff.decide(both, lines=lines("x"))).status_code == 422
    assert (await staff.decide(both, lines=lines("l"), amount_minor=4001)).status_code == 422
    assert (await staff.decide(both, lines=lines("l"))).json()["approved_minor"] == 4000

    assert await staff.paid() == [("to_send", 4000)]
    notice = decision_notice(await staff.harness.event(ApprovalDecided))
    assert "$40.00 for A-1. Not approved: Coat." in notice.text and "4 Mill Lane" in notice.text
    assert (await opened(staff.harness, request())).terms.units == {"c": 1}


@pytest.mark.parametrize(("arrived", "amount"), [({}, 18000), ({"lines": lines("h")}, 9000)])
async def test_a_refund_on_receipt_pays_for_what_comes_back(staff, arrived, amount):
    id = (await opened(staff.harness, request(order_id="A-3"))).approval_id
    await staff.decide(id)
    assert await staff.paid() == [("awaiting_return", 18000)]
    assert (await staff.post(f"payouts/{id}/sent")).status_code == 409

    answers = [await staff.post(f"approvals/{id}/received", **arrived) for _ in "12"]

    assert [answer.status_code for answer in answers] == [200, 409]
    assert await staff.paid() == [("to_send", amount)]
    assert (await staff.post(f"payouts/{id}/sent")).json()["amount_minor"] == amount
    notice = payout_notice(await staff.harness.event(RefundSettled, status="succeeded"))
    assert ("It is for what reached us: Chair." in notice.text) == bool(arrived)
    ledger = await payouts(staff.refunds)
    assert (await staff.approvals.internal.post("/audit/check-payouts", json=ledger)).json() == []


async def test_some_lines_of_an_exchange_can_be_approved_by_their_ids_alone(staff):
    asked = lines("c", new_variant_id="coat-s") + lines("l", "h")
    id = (await opened(staff.harness, request("exchange", order_id="A-4", lines=asked))).approval_id

    await staff.decide(id, lines=lines("c", "l"))

    assert await staff.paid() == [("to_send", 1000)]


async def test_lines_that_need_not_come_back_first_are_not_said_to(staff):
    id = (await opened(staff.harness, request(order_id="A-4"))).approval_id

    await staff.decide(id, lines=lines("l"))

    assert await staff.paid() == [("to_send", 4000)]
    assert "reach us" not in decision_notice(await staff.harness.event(ApprovalDecided)).text


async def test_a_lowered_cancellation_says_what_is_cancelled_and_what_to_send(staff):
    id = (await opened(staff.harness, request(order_id="A-5"))).approval_id

    await staff.decide(id, amount_minor=1000)

    assert "cancels Coat" in decision_notice(await staff.harness.event(ApprovalDecided)).text
    payout = await staff.harness.event(RefundSettled)
    assert payout.summary == "cancel Coat (A-5) and refund $10.00"


async def test_only_whoever_started_a_request_can_withdraw_it_which_frees_its_goods(staff):
    id = (await staff.start(reason="exception", terms={"lines": lines("c")})).json()["id"]

    people = (staff.rae, staff.jo, staff.jo)
    answers = [await staff.post(f"approvals/{id}/withdraw", who) for who in people]
    await staff.harness.settled()

    assert [answer.status_code for answer in answers] == [403, 200, 409]
    assert (await opened(staff.harness, request())).amount_minor == 12000
