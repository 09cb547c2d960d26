"""Times a decision, from the reviewer's request until the payout is committed."""

from collections.abc import Sequence
from contextlib import closing

import click
import psycopg

from countersign_benchmarks.servers import admin_url
from countersign_benchmarks.shop import BenchShop
from countersign_benchmarks.timing import milliseconds
from countersign_cli.stack.scratch import Scratch
from countersign_contracts.topology import REFUNDS

# Only in the scratch database. Polling for the row would take a core from what is being timed.
_ANNOUNCE = """
    CREATE OR REPLACE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN PERFORM pg_notify('paid', NEW.approval_id::text); RETURN NULL; END $$;
    CREATE OR REPLACE TRIGGER announce AFTER INSERT OR UPDATE ON payouts
        FOR EACH ROW WHEN (NEW.status = 'to_send') EXECUTE FUNCTION announce();
    LISTEN paid;
"""


def payout_times(scratch: Scratch, shop: BenchShop, approvals: Sequence[str]) -> list[float]:
    def approve_and_wait(approval_id: str) -> None:
        shop.approve(approval_id)
        with closing(db.notifies(timeout=60)) as notices:
            paid = any(notice.payload == approval_id for notice in notices)
        if not paid:
            raise click.ClickException(f"Approval {approval_id} was not paid.")

    with psycopg.connect(admin_url(scratch, REFUNDS), autocommit=True) as db:
        db.execute(_ANNOUNCE)
        return [milliseconds(approve_and_wait, approval_id) for approval_id in approvals]
