"""Private notes, saved replies, assigned requests, rewritten drafts and the queue's order."""

from countersign_runtime.store.migrations import run_sql

revision = "0010"
down_revision = "0009"

NOTES = """
CREATE TABLE notes (
    position        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id         uuid NOT NULL,
    conversation_id uuid,
    customer_email  text,
    author          text NOT NULL REFERENCES reviewers,
    text            text NOT NULL,
    written_at      timestamptz NOT NULL
);
CREATE INDEX notes_by_item ON notes (item_id);
CREATE INDEX notes_by_conversation ON notes (conversation_id);
CREATE INDEX notes_by_customer ON notes (customer_email);

CREATE TABLE saved_replies (
    id         uuid PRIMARY KEY,
    position   bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    title      text NOT NULL,
    text       text NOT NULL,
    changed_by text NOT NULL REFERENCES reviewers,
    changed_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX saved_replies_by_title ON saved_replies (lower(title));
"""

# Each holds all that the filters read, so counting and paging need not visit the rows.
QUEUE = """
ALTER TABLE approvals ADD COLUMN assigned_to text REFERENCES reviewers;
CREATE INDEX approvals_in_turn ON approvals (status, requested_at, id)
    INCLUDE (kind, required_role, assigned_to);
CREATE INDEX tickets_in_turn ON tickets (status, priority, opened_at, id) INCLUDE (taken_by);
CREATE INDEX drafts_in_turn ON drafts (status, proposed_at, id);
"""

# Those that were edited keep their sources, because the customer did get them.
DRAFTS = """
ALTER TABLE drafts ADD COLUMN original jsonb;
UPDATE drafts SET failed_checks = '[]', faithfulness = NULL, original = jsonb_build_object(
    'text', text, 'sources', sources, 'confidence', confidence,
    'faithfulness', faithfulness, 'failed_checks', failed_checks)
WHERE status = 'edited';
"""


def upgrade() -> None:
    for script in (NOTES, QUEUE, DRAFTS):
        run_sql(script)
