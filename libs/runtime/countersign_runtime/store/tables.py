"""The two tables that every service's database has."""

from sqlalchemy import Column, DateTime, MetaData, Table, Text, Uuid
from sqlalchemy.dialects.postgresql import JSONB

metadata = MetaData()

inbox = Table(
    "inbox",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("id", Uuid, primary_key=True),
    Column("received_at", DateTime(timezone=True)),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("subject", Text),
    Column("body", Text),
    Column("trace", JSONB),
    Column("created_at", DateTime(timezone=True)),
    Column("sent_at", DateTime(timezone=True)),
)

# Each service's first migration runs this, so it never changes.
FIRST_VERSION = """
CREATE TABLE inbox (
    subject     text,
    id          uuid,
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (subject, id)
);
CREATE INDEX inbox_by_age ON inbox (received_at);

CREATE TABLE outbox (
    id         uuid PRIMARY KEY,
    subject    text NOT NULL,
    body       text NOT NULL,
    trace      jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    sent_at    timestamptz
);
CREATE INDEX outbox_unsent ON outbox (created_at) WHERE sent_at IS NULL;
CREATE INDEX outbox_sent ON outbox (sent_at) WHERE sent_at IS NOT NULL;
"""
