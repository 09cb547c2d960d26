"""Which homes are the demo's. It lets anyone in, so in doubt a home is a real shop's."""

import json
from collections.abc import Callable
from typing import Any

import psycopg

from countersign_cli.home import Home, read_json, write_private
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, ServiceName

_VISITORS = r"'^(maya|omar|lena)(\+\d+)?@example\.com$'"
_OWN_ORDERS = (REFUNDS, f"SELECT FROM orders WHERE customer_email !~ {_VISITORS} LIMIT 1")
_ANYTHING_ELSE_OF_ITS_OWN = (
    (REFUNDS, "SELECT FROM policies OFFSET 1 LIMIT 1"),
    (APPROVALS, "SELECT FROM reviewers WHERE NOT demo LIMIT 1"),
    (GATEWAY, f"SELECT FROM conversations WHERE customer_email !~ {_VISITORS} LIMIT 1"),
)


def read_record(home: Home) -> dict[str, Any]:
    return read_json(home.demo_file)


def note(home: Home, **facts: object) -> None:
    write_private(home.demo_file, json.dumps(read_record(home) | facts))


def claim_if_new(home: Home) -> None:
    """Before there is a database, so that an interrupted first start is finished next time."""
    if not home.postgres.exists():
        write_private(home.demo_file, json.dumps({"created_as_demo": True}))


def release(home: Home) -> None:
    """For good: whatever it holds from now on is a shop's own."""
    home.demo_file.unlink(missing_ok=True)


def why_not_the_demo(home: Home, database_url: Callable[[ServiceName], str]) -> str | None:
    def finds(service: ServiceName, query: str) -> bool:
        with psycopg.connect(database_url(service)) as db:
            return db.execute(query).rowcount > 0

    record = read_record(home)
    created_as_demo = record.get("created_as_demo")
    if not created_as_demo and "dated_at" not in record:
        return "is not a demo home"
    if finds(*_OWN_ORDERS):
        return "holds your own orders"
    # The first release also seeded a shop's home that had no orders or articles yet.
    if not created_as_demo and any(finds(*own) for own in _ANYTHING_ELSE_OF_ITS_OWN):
        return "holds your own policy, reviewers or conversations"
    return None
