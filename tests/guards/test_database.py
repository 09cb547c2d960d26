"""The third guard: what Postgres refuses a service that has gone wrong, on its own connection."""

import pytest
from psycopg.errors import InsufficientPrivilege, IntegrityError

from countersign_contracts.topology import APPROVALS, REFUNDS
from tests.support.full_shop import COAT, HOME, opened, request, start_full_shop
from tests.support.shop import (
    approval_request,
    booking,
    command_for,
    order,
    request_refund,
    reviewer,
    start_approvals,
    start_refunds,
)

COMMAND = """
    INSERT INTO commands
        (approval_id, order_id, currency, policy_version, amount_minor, reviewer, signature)
    SELECT approval_id, order_id, currency, policy_version, {}, 'rae', '' FROM requests
"""
PAYOUT = """
    INSERT INTO payouts
        (approval_id, order_id, currency, amount_minor, status, detail, revision, provider)
    SELECT approval_id, order_id, currency, {}, 'succeeded', '', 1, 'ledger' FROM requests
"""


async def refused(harness, service, statement, cause):
    with pytest.raises(IntegrityError, match=cause):
        await harness.sql(service, statement)


async def test_approvals_cannot_approve_more_or_without_a_person_or_think_again(harness):
    await reviewer(await start_approvals(harness))
    await harness.publish(approval_request(12000))
    await harness.settled()
    approve = "UPDATE approvals SET status = 'approved', approved_minor = {}, decided_by = {}"

    await refused(harness, APPROVALS, approve.format(12001, "'rae'"), "within_the_policy_amount")
    await refused(harness, APPROVALS, approve.format(12000, "NULL"), "decided_by_a_person")
    await refused(harness, APPROVALS, approve.format(12000, "'nobody'"), "decided_by_fkey")
    await refused(harness, APPROVALS, "UPDATE approvals SET amount_minor = 99999", "are fixed")
    await harness.sql(APPROVALS, approve.format(5000, "'rae'"))
    await refused(harness, APPROVALS, approve.format(6000, "'rae'"), "is final")
    await harness.sql(APPROVALS, "UPDATE approvals SET status = 'superseded'")
    await refused(harness, APPROVALS, "UPDATE approvals SET status = 'approved'", "is final")
    await refused(harness, APPROVALS, "DELETE FROM approvals", "not allowed")


async def test_goodwill_needs_its_note_and_any_second_person(harness):
    approvals = await start_approvals(harness)
    for name in ("jo", "rae"):
        await reviewer(approvals, name)
    by_jo = {"requested_by": "jo", "request_note": "Late", "needs_second_person": True}
    await harness.publish(approval_request(reason="goodwill", **by_jo))
    await harness.settled()
    approve = "UPDATE approvals SET status = 'approved', approved_minor = 1, decided_by = '{}'"

    await refused(harness, APPROVALS, approve.format("jo"), "decided_by_a_second_person")
    await refused(harness, APPROVALS, "UPDATE approvals SET request_note = ''", "only_staff")
    for change in ("needs_second_person = false", "requested_by = 'rae'", "terms = '{}'"):
        await refused(harness, APPROVALS, f"UPDATE approvals SET {change}", "are fixed")
    await harness.sql(APPROVALS, approve.format("rae"))
    await refused(harness, APPROVALS, "UPDATE approvals SET approved_part = '{}'", "are fixed")


async def test_a_stored_request_cannot_be_given_another_kind_or_address(harness):
    await start_full_shop(harness, order("A-1", "pending", COAT))
    await opened(harness, request("address_change", address=HOME))
    elsewhere = """terms = jsonb_set(terms, '{address,city}', '"Bend"'), narrowed_minor = 0"""

    for change in ("kind = 'exchange'", "reason = 'exception'", elsewhere):
        await refused(harness, REFUNDS, f"UPDATE requests SET {change}", "not allowed")


async def test_the_audit_log_cannot_be_changed_nor_its_trigger_lifted(harness):
    await reviewer(await start_approvals(harness))

    for change in ("UPDATE audit_log SET actor = 'x'", "DELETE FROM audit_log"):
        await refused(harness, APPROVALS, change, "not allowed")
    for change in ("TRUNCATE audit_log", "ALTER TABLE audit_log DISABLE TRIGGER append_only"):
        with pytest.raises(InsufficientPrivilege):
            await harness.sql(APPROVALS, change)


async def test_a_payout_needs_its_command_and_a_command_its_request(harness):
    await start_refunds(harness, booking(price="120.00"))
    await request_refund(harness)

    await refused(harness, REFUNDS, PAYOUT.format(12000), "has_its_command")
    await refused(harness, REFUNDS, COMMAND.format(12000), "matches_its_request")
    await refused(harness, REFUNDS, "UPDATE requests SET approved_minor = 12001", "policy_amount")
    await refused(harness, REFUNDS, "UPDATE requests SET amount_minor = 99999", "not allowed")
    await harness.sql(REFUNDS, "UPDATE requests SET approved_minor = 5000")
    await harness.sql(REFUNDS, COMMAND.format(5000))
    await refused(harness, REFUNDS, PAYOUT.format(12000), "has_its_command")


async def test_payouts_cannot_exceed_what_was_paid(harness):
    await start_refunds(harness, booking(price="120.00"))
    await request_refund(harness)
    await harness.sql(REFUNDS, "UPDATE requests SET approved_minor = 12000")
    await harness.sql(REFUNDS, COMMAND.format(12000))
    await harness.sql(REFUNDS, "UPDATE orders SET paid_minor = 11999")

    await refused(harness, REFUNDS, PAYOUT.format(12000), "exceed what was paid")


async def test_a_payout_cannot_be_repeated_resized_or_removed(harness):
    await start_refunds(harness, booking(price="120.00"))
    await harness.publish(command_for(await request_refund(harness)))
    await harness.settled()

    await refused(harness, REFUNDS, PAYOUT.format(12000), "payouts_pkey")
    await refused(harness, REFUNDS, "UPDATE payouts SET amount_minor = 1", "not allowed")
    await refused(harness, REFUNDS, "DELETE FROM payouts", "not allowed")


async def test_a_failed_payout_cannot_be_revived(harness):
    await start_refunds(harness, booking(price="120.00"))
    await harness.publish(command_for(await request_refund(harness)))
    await harness.settled()
    await harness.sql(REFUNDS, "UPDATE payouts SET status = 'failed'")

    await refused(harness, REFUNDS, "UPDATE payouts SET status = 'submitted'", "not allowed")
