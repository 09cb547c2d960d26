"""The columns that queries use. Constraints, triggers and indexes are in the migrations."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    MetaData,
    Sequence,
    Table,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from countersign_runtime.store.deliveries import deliveries

metadata = MetaData()
deliveries.to_metadata(metadata)

reviewers = Table(
    "reviewers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text),
    Column("password_hash", Text),
    Column("token_hash", Text),
    Column("demo", Boolean),
    Column("disabled", Boolean),
    Column("created_at", DateTime(timezone=True)),
)

sessions = Table(
    "sessions",
    metadata,
    Column("cookie_hash", Text, primary_key=True),
    Column("reviewer", Text),
    Column("csrf_token", Text),
    Column("expires_at", DateTime(timezone=True)),
)

sign_in_attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("name", Text),
    Column("address", Text),
    Column("at", DateTime(timezone=True)),
)

second_factors = Table(
    "second_factors",
    metadata,
    Column("reviewer", Text, primary_key=True),
    Column("sealed_secret", Text),
    Column("last_step", BigInteger),
    Column("recovery_hashes", ARRAY(Text)),
    Column("wrong_codes", BigInteger),
)

identities = Table(
    "identities",
    metadata,
    Column("reviewer", Text, primary_key=True),
    Column("issuer", Text),
    Column("subject", Text),
    Column("label", Text),
)

sign_in_rules = Table("sign_in_rules", metadata, Column("second_factor_required", Boolean))

approvals = Table(
    "approvals",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("status", Text),
    Column("conversation_id", Uuid),
    Column("turn_id", Uuid),
    Column("order_id", Text),
    Column("customer_email", Text),
    Column("currency", Text),
    Column("amount_minor", BigInteger),
    Column("rule", Text),
    Column("breakdown", JSONB),
    Column("policy_version", Text),
    Column("required_role", Text),
    Column("requested_at", DateTime(timezone=True)),
    Column("traceparent", Text),
    Column("approved_minor", BigInteger),
    Column("decided_by", Text),
    Column("decided_at", DateTime(timezone=True)),
    Column("note", Text),
    Column("payout_status", Text),
    Column("payout_detail", Text),
    Column("payout_revision", BigInteger),
    Column("kind", Text),
    Column("reason", Text),
    Column("terms", JSONB),
    Column("summary", Text),
    Column("translations", JSONB),
    Column("due_minor", BigInteger),
    Column("instructions", Text),
    Column("requested_by", Text),
    Column("request_note", Text),
    Column("needs_second_person", Boolean),
    Column("approved_part", JSONB(none_as_null=True)),
    Column("awaits_return", Boolean),
    Column("received_by", Text),
    Column("payout_minor", BigInteger),
    Column("payout_summary", Text),
    Column("replaces", Uuid),
    Column("replaced_by", Uuid),
    Column("what_changed", Text),
    Column("by_hand_minor", BigInteger),
    Column("reported_by", Text),
    Column("reported_at", DateTime(timezone=True)),
    Column("sent_reference", Text),
    Column("assigned_to", Text),
    Column("overdue", Boolean),
)

tickets = Table(
    "tickets",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("status", Text),
    Column("conversation_id", Uuid),
    Column("turn_id", Uuid),
    Column("customer_email", Text),
    Column("reason", Text),
    Column("priority", Text),
    Column("note", Text),
    Column("closest_articles", JSONB),
    Column("forms", JSONB),
    Column("condition", JSONB(none_as_null=True)),
    Column("silences_agent", Boolean),
    Column("opened_at", DateTime(timezone=True)),
    Column("taken_by", Text),
    Column("resolved_by", Text),
    Column("resolved_at", DateTime(timezone=True)),
    Column("overdue", Boolean),
)

drafts = Table(
    "drafts",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("status", Text),
    Column("conversation_id", Uuid),
    Column("turn_id", Uuid),
    Column("customer_email", Text),
    Column("question", Text),
    Column("text", Text),
    Column("sources", JSONB),
    Column("confidence", Double),
    Column("faithfulness", Double),
    Column("failed_checks", JSONB),
    Column("proposed_at", DateTime(timezone=True)),
    Column("sent_text", Text),
    Column("original", JSONB(none_as_null=True)),
    Column("decided_by", Text),
    Column("decided_at", DateTime(timezone=True)),
    Column("overdue", Boolean),
)

conditions = Table(
    "conditions",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("state", Text),
    Column("revision", BigInteger),
    Column("note", Text),
)

notes = Table(
    "notes",
    metadata,
    Column("position", BigInteger, primary_key=True),
    Column("item_id", Uuid),
    Column("conversation_id", Uuid),
    Column("customer_email", Text),
    Column("author", Text),
    Column("text", Text),
    Column("written_at", DateTime(timezone=True)),
)

saved_replies = Table(
    "saved_replies",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("title", Text),
    Column("text", Text),
    Column("changed_by", Text),
    Column("changed_at", DateTime(timezone=True)),
)

hold_revisions = Sequence("hold_revisions", metadata=metadata)

audit_log = Table(
    "audit_log",
    metadata,
    Column("position", BigInteger, primary_key=True),
    Column("at", DateTime(timezone=True)),
    Column("actor", Text),
    Column("action", Text),
    Column("subject", Text),
    Column("details", JSONB),
    Column("reason", Text),
    Column("hash", Text),
)

audit_head = Table("audit_head", metadata, Column("position", BigInteger), Column("seal", Text))

payout_controls = Table(
    "payout_controls",
    metadata,
    Column("paused", Boolean),
    Column("daily_caps", JSONB),
    Column("revision", BigInteger),
)
