"""What staff can do for a customer, with refunds running too."""

from uuid import uuid4

import pytest

from countersign_contracts.refunds import ActionExecute, ApprovalDecided
from countersign_gateway.conversations.notices import decision_notice
from tests.support.full_shop import COAT, lines, opened, request, start_full_shop, swap
from tests.support.shop import (
    BEN,
    as_customer,
    delivered,
    line,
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
    assert (await opened(staff.harness, request())).amount_minor == 9000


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
    ledger = await payouts(staff.refunds)
    assert (await staff.approvals.internal.post("/audit/check-payouts", json=ledger)).json() == []
