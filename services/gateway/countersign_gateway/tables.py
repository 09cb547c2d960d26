"""The columns that queries use. Constraints and indexes are in the migrations."""

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import JSONB

from countersign_runtime.store.deliveries import deliveries

metadata = MetaData()
deliveries.to_metadata(metadata)

conversations = Table(
    "conversations",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("customer_email", Text),
    Column("reply_to", Text),
    Column("channel", Text),
    Column("language", Text),
    Column("held", Boolean),
    Column("hold_revision", BigInteger),
    Column("version", BigInteger),  # only for replicas of 0.1.0, which serve on during an upgrade
    Column("created_at", DateTime(timezone=True)),
)

turns = Table(
    "turns",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("conversation_id", Uuid),
    Column("customer_email", Text),
    Column("vip", Boolean),
    Column("idempotency_key", Text),
    Column("text", Text),
    Column("masked", ARRAY(Text)),
    Column("submission", JSONB(none_as_null=True)),
    Column("proven", Boolean),
    Column("network", Text),
    Column("trace", JSONB),
    Column("state", Text),
    Column("created_at", DateTime(timezone=True)),
    Column("expires_at", DateTime(timezone=True)),
    Column("closed_at", DateTime(timezone=True)),
    Column("outcome", Text),
    Column("handoff_reason", Text),
    Column("steps", JSONB),
    Column("token_allowance", Integer),
    Column("tokens", Integer),
    Column("cost_usd", Double),
    Column("injection", Boolean),
)

token_days = Table(
    "token_days", metadata, Column("day", Date, primary_key=True), Column("tokens", BigInteger)
)

messages = Table(
    "messages",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("conversation_id", Uuid),
    Column("turn_id", Uuid),
    Column("role", Text),
    Column("outcome", Text),
    Column("text", Text),
    Column("citations", JSONB),
    Column("requests", JSONB),
    Column("choices", JSONB),
    Column("language", Text),
    Column("attachments", JSONB),
    Column("focus", JSONB(none_as_null=True)),
    Column("approval_id", Uuid),
    Column("author", Text),
    Column("rating", Text),
    Column("created_at", DateTime(timezone=True)),
)

attachments = Table(
    "attachments",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("conversation_id", Uuid),
    Column("content", LargeBinary),
    Column("created_at", DateTime(timezone=True)),
)

guest_codes = Table(
    "guest_codes",
    metadata,
    Column("guest", Text, primary_key=True),
    Column("id", Uuid),
    Column("address", Text),  # a digest of it
    Column("digest", Text),
    Column("tries", Integer),
    Column("expires_at", DateTime(timezone=True)),
)

quota_counts = Table(
    "quota_counts",
    metadata,
    Column("quota", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("used", BigInteger),
    Column("ends_at", DateTime(timezone=True)),
)

chatwoot_threads = Table(
    "chatwoot_threads",
    metadata,
    Column("conversation_id", Uuid, primary_key=True),
    Column("account", BigInteger),
    Column("number", BigInteger),
    Column("owner", Text),
    Column("changed_at", DateTime(timezone=True)),
    Column("resolved_by", BigInteger),
    Column("retired", Boolean),
    Column("dry_run_at", DateTime(timezone=True)),
)

chatwoot_messages = Table(
    "chatwoot_messages",
    metadata,
    Column("conversation_id", Uuid, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("sender", Text),
    Column("digest", Text),
    Column("received_at", DateTime(timezone=True)),
)

mailboxes = Table(
    "mailboxes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("uid_validity", BigInteger),
    Column("last_uid", BigInteger),
    Column("connected_at", DateTime(timezone=True)),
)

mail_receipts = Table(
    "mail_receipts",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("received_at", DateTime(timezone=True)),
)

mail_threads = Table(
    "mail_threads",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("conversation_id", Uuid),
    Column("address", Text),
    Column("message_id", Text),
    Column("ancestors", ARRAY(Text)),
    Column("subject", Text),
)

mail_links = Table(
    "mail_links",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("conversation_id", Uuid),
    Column("mail_id", Uuid),
    Column("proposal", JSONB),
    Column("expires_at", DateTime(timezone=True)),
    Column("used", Boolean),
)

unseen_messages = Table(
    "unseen_messages",
    metadata,
    Column("conversation_id", Uuid, primary_key=True),
    Column("message_id", Uuid, primary_key=True),
    Column("due_at", DateTime(timezone=True)),
)
