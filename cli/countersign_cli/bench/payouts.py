"""Times a decision, from the reviewer's request until the payout is committed."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click
import psycopg

from countersign_cli.bench.floor_setup import admin_url
from countersign_cli.bench.shop import BenchShop
from countersign_cli.bench.timing import Action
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


@contextmanager
def approving(scratch: Scratch, shop: BenchShop, approvals: Sequence[str]) -> Iterator[Action]:
    paid, finished = {id: threading.Event() for id in approvals}, threading.Event()

    def listen(db: psycopg.Connection) -> None:
        while not finished.is_set():
            for notice in db.notifies(timeout=0.5):
                paid[notice.payload].set()

    def approve_and_wait(n: int) -> None:
        shop.approve(approvals[n])
        if not paid[approvals[n]].wait(60):
            raise click.ClickException(f"Approval {approvals[n]} was not paid.")

    with psycopg.connect(admin_url(scratch, REFUNDS), autocommit=True) as db:
        db.execute(_ANNOUNCE)
        listener = threading.Thread(target=listen, args=[db])
        listener.start()
        try:
            yield approve_and_wait
        finally:
            finished.set()
            listener.join()
