"""deploy/backup.sh, deploy/restore.sh and a key rotation, on real servers in production mode."""

import json
import subprocess

from tests.deploy.rehearsal import Rehearsal
from tests.deploy.tools import ROOT, deploy, initialised, output_of
from tests.support.local_stack import wait_for
from tests.support.shop import ADA, POLICY, bearer, booking

BACKUP, RESTORE = ROOT / "deploy" / "backup.sh", ROOT / "deploy" / "restore.sh"
SERVICES = ("gateway", "classifier", "refunds", "approvals")
PAID, IN_FLIGHT, PENDING = ORDERS = ("BK-1", "BK-2", "BK-3")


class Desk:
    def __init__(self, stack, token):
        self._stack, self._headers = stack, bearer(token)

    def approvals(self):
        listed = self._stack.request(
            "GET", "approvals:8001", "/v1/approvals", headers=self._headers
        )
        return {item["order_id"]: item for item in listed.json()["items"]}

    def approve(self, order):
        path = f"/v1/approvals/{self.approvals()[order]['id']}/decision"
        request = {"json": {"action": "approve"}, "headers": self._headers}
        return self._stack.request("POST", "approvals:8001", path, **request).status_code

    def wait_for_payout(self, order, status):
        wait_for(lambda: self.approvals()[order]["payout_status"] == status)

    def pay(self, order):
        self.wait_for_payout(order, "to_send")
        self._stack.run("cli", "payouts", "mark-sent", self.approvals()[order]["id"])


def open_three_requests(stack):
    (stack.folder / "policy.toml").write_text(POLICY)
    (stack.folder / "orders.jsonl").write_text("\n".join(json.dumps(booking(id)) for id in ORDERS))
    stack.run("cli", "policy", "set", "policy.toml")
    stack.run("cli", "orders", "import", "orders.jsonl")
    for order in ORDERS:
        assert ask_to_cancel(stack, order) == "refund_pending"


def ask_to_cancel(stack, order):
    return stack.rows("ask", f"Please cancel {order} and refund me", "--as", ADA)[0]["outcome"]


def test_after_a_restore_and_a_new_signing_key_every_refund_is_paid_exactly_once(tmp_path_factory):
    old, new = tmp_path_factory.mktemp("old"), tmp_path_factory.mktemp("new")
    deployment, backup = initialised(old / "deploy"), old / "backup"
    with Rehearsal(deployment, old) as stack:
        stack.release()
        stack.start(*SERVICES)
        open_three_requests(stack)
        token = stack.rows("reviewers", "add", "rae", "--role", "lead")[0]["token"]
        desk, scripts = Desk(stack, token), stack.script_environment()
        wait_for(lambda: len(desk.approvals()) == 3)
        assert desk.approve(PAID) == 200
        desk.pay(PAID)
        (payout,) = stack.rows("payouts", "list")

        # Its command is in the broker only, which no backup holds.
        stack.stop("refunds")
        assert desk.approve(IN_FLIGHT) == 200
        age_outboxes(scripts)
        output_of(BACKUP, backup, env=scripts)

        refused = subprocess.run([RESTORE, backup], env=scripts, capture_output=True, text=True)
        assert refused.returncode == 1
        assert "Nothing was restored: the gateway database is in use" in refused.stderr

    assert deploy("rotate-key", deployment).exit_code == 0
    with Rehearsal(deployment, new) as stack:
        stack.release()
        output_of(RESTORE, backup, env=stack.script_environment())
        stack.run("release", "deploy", "release")  # as `docker compose up` does again
        stack.start(*SERVICES)
        desk = Desk(stack, token)

        desk.wait_for_payout(IN_FLIGHT, "held")
        assert [desk.approve(order) for order in (PAID, PENDING, PENDING)] == [409, 200, 409]
        desk.wait_for_payout(PENDING, "held")
        stack.run("cli", "payouts", "reconcile", "--checked")
        for order in (IN_FLIGHT, PENDING):
            desk.wait_for_payout(order, "to_send")

        payouts = stack.rows("payouts", "list")
        assert [row["order_id"] for row in payouts] == list(ORDERS)
        assert payouts[0] == payout
        assert ask_to_cancel(stack, PAID) == "refund_declined"
        (verdict,) = stack.rows("audit", "verify")
        assert (verdict["problems"], verdict["payouts"]) == ([], 3)


def age_outboxes(scripts):
    """Puts the commands beyond the few minutes that a relay would send again by itself."""
    age = "UPDATE outbox SET sent_at = now() - interval '1 hour' WHERE subject = 'refund.execute'"
    psql = ("docker", "-T", "approvals-postgres", "psql", "-XAt", "-U", "postgres", "approvals")
    unsent = "SELECT count(*) FROM outbox WHERE sent_at IS NULL"
    wait_for(lambda: output_of(*psql, "-c", unsent, env=scripts).strip() == "0")
    assert output_of(*psql, "-c", age, env=scripts).strip() == "UPDATE 2"
