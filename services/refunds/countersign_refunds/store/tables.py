"""The columns that queries use. Constraints, triggers and indexes are in the migrations."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, DateTime, MetaData, Table, Text, Uuid
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB

from countersign_runtime.store.deliveries import deliveries

metadata = MetaData()
deliveries.to_metadata(metadata)


def _the_request() -> tuple[Column[Any], ...]:
    return Column("kind", Text), Column("reason", Text), Column("terms", JSONB)


orders = Table(
    "orders",
    metadata,
    Column("id", Text, primary_key=True),
    Column("lookup_key", Text),
    Column("customer_email", Text),
    Column("paid_minor", BigInteger),
    Column("placed_at", DateTime(timezone=True)),
    Column("document", JSONB),
    Column("disputed", Boolean),
    Column("described_at", DateTime(timezone=True)),
    Column("export_totals", JSONB),
)

products = Table(
    "products",
    metadata,
    Column("id", Text, primary_key=True),
    Column("keys", ARRAY(Text)),
    Column("document", JSON),
)

policies = Table(
    "policies",
    metadata,
    Column("position", BigInteger, primary_key=True),
    Column("version", Text),
    Column("toml", Text),
    Column("set_at", DateTime(timezone=True)),
    Column("set_by", Text),
    Column("note", Text),
    Column("changes", ARRAY(Text)),
)

assessments = Table(
    "assessments",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("order_id", Text),
    Column("asked_at", DateTime(timezone=True)),
    Column("purchase", JSONB),
    Column("request", JSONB),
    Column("verdict", Text),
    Column("amount_minor", BigInteger),
)

requests = Table(
    "requests",
    metadata,
    Column("approval_id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("assessment_id", Uuid),
    *_the_request(),
    Column("summary", Text),
    Column("translations", JSONB),
    Column("replaces", Uuid),
    Column("required_role", Text),
    Column("due_minor", BigInteger),
    Column("narrowed_minor", BigInteger),
    Column("requested_by", Text),
    Column("request_note", Text),
    Column("turn_id", Uuid),
    Column("conversation_id", Uuid),
    Column("order_id", Text),
    Column("currency", Text),
    Column("amount_minor", BigInteger),
    Column("approved_minor", BigInteger),
    Column("policy_version", Text),
    Column("state", Text),
    Column("grant", JSONB),
    Column("asked_at", DateTime(timezone=True)),
)

commands = Table(
    "commands",
    metadata,
    Column("approval_id", Uuid, primary_key=True),
    Column("order_id", Text),
    Column("currency", Text),
    Column("policy_version", Text),
    Column("amount_minor", BigInteger),
    Column("reviewer", Text),
    *_the_request(),
    Column("signature", Text),
    Column("received_at", DateTime(timezone=True)),
)

payouts = Table(
    "payouts",
    metadata,
    Column("approval_id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("order_id", Text),
    Column("currency", Text),
    Column("amount_minor", BigInteger),
    Column("status", Text),
    Column("detail", Text),
    Column("revision", BigInteger),
    Column("provider", Text),
    Column("manual_minor", BigInteger),
    Column("reference", Text),
    Column("attempted", Boolean),
    Column("created_at", DateTime(timezone=True)),
    Column("released_at", DateTime(timezone=True)),
    Column("provider_refund_id", Text),
    Column("due_back_at", DateTime(timezone=True)),
    Column("received_at", DateTime(timezone=True)),
    Column("withheld_minor", BigInteger),
    Column("approved_minor", BigInteger),
    Column("sent_at", DateTime(timezone=True)),
    Column("sent_reference", Text),
    Column("in_shop_records", Boolean),
)

payout_controls = Table(
    "payout_controls",
    metadata,
    Column("paused", Boolean),
    Column("daily_caps", JSONB),
    Column("restored", Boolean),
    Column("revision", BigInteger),
)

outside_refunds = Table(
    "outside_refunds",
    metadata,
    Column("id", Text, primary_key=True),
    Column("order_id", Text),
    Column("amount_minor", BigInteger),
    Column("approval_id", Uuid),
)

disputes = Table(
    "disputes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("order_id", Text),
    Column("status", Text),
    Column("blocks_refunds", Boolean),
)

shop_orders = Table(
    "shop_orders",
    metadata,
    Column("order_id", Text, primary_key=True),
    Column("shop", Text),
    Column("shop_id", Text),
    Column("read_at", DateTime(timezone=True)),
)

shop_left_out = Table(
    "shop_left_out",
    metadata,
    Column("shop", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("shop_id", Text, primary_key=True),
    Column("reason", Text),
)

shop_cursors = Table(
    "shop_cursors",
    metadata,
    Column("shop", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("cursor", Text),
    Column("turn", BigInteger),
    Column("not_before", DateTime(timezone=True)),
    Column("began_at", DateTime(timezone=True)),
    Column("caught_up_to", DateTime(timezone=True)),
    Column("read", BigInteger),
    Column("remaining", BigInteger),
    Column("failure", Text),
    Column("failed_at", DateTime(timezone=True)),
)

shop_attempts = Table(
    "shop_attempts",
    metadata,
    Column("approval_id", Uuid, primary_key=True),
    Column("number", BigInteger),
    Column("progress", Text),
    Column("doubt", Text),
    Column("began_at", DateTime(timezone=True)),
)
