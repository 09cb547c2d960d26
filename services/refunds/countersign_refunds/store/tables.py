"""The columns that queries use. Constraints, triggers and indexes are in the migrations."""

from sqlalchemy import BigInteger, Boolean, Column, DateTime, MetaData, Table, Text, Uuid
from sqlalchemy.dialects.postgresql import JSONB

metadata = MetaData()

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
)

policies = Table(
    "policies",
    metadata,
    Column("position", BigInteger, primary_key=True),
    Column("version", Text),
    Column("toml", Text),
    Column("set_at", DateTime(timezone=True)),
)

assessments = Table(
    "assessments",
    metadata,
    Column("turn_id", Uuid, primary_key=True),
    Column("order_id", Text),
    Column("asked_at", DateTime(timezone=True)),
    Column("purchase", JSONB),
    Column("units", JSONB),
    Column("verdict", Text),
    Column("amount_minor", BigInteger),
)

requests = Table(
    "requests",
    metadata,
    Column("approval_id", Uuid, primary_key=True),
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
    Column("created_at", DateTime(timezone=True)),
)
