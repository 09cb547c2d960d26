"""Requests from staff, approvals of some lines, and payouts that wait for their goods."""

from countersign_runtime.store.migrations import run_sql

revision = "0004"
down_revision = "0003"

APPROVALS = """
ALTER TABLE approvals
    ADD COLUMN due_minor bigint NOT NULL DEFAULT 0,
    ADD COLUMN instructions text NOT NULL DEFAULT '',
    ADD COLUMN requested_by text REFERENCES reviewers,
    ADD COLUMN request_note text NOT NULL DEFAULT '',
    ADD COLUMN needs_second_person boolean NOT NULL DEFAULT false,
    ADD COLUMN approved_part jsonb,
    ADD COLUMN awaits_return boolean NOT NULL DEFAULT false,
    ADD COLUMN received_by text,
    ADD COLUMN payout_minor bigint,
    ADD COLUMN payout_summary text NOT NULL DEFAULT '',
    ADD CONSTRAINT only_staff_go_beyond_the_policy CHECK (
        reason NOT IN ('goodwill', 'exception')
        OR (requested_by IS NOT NULL AND request_note <> '')),
    ADD CONSTRAINT decided_by_a_second_person
        CHECK (NOT (needs_second_person AND decided_by = requested_by));
UPDATE approvals SET payout_minor = approved_minor WHERE payout_status IS NOT NULL;

DROP TRIGGER terms_are_fixed ON approvals;
CREATE TRIGGER terms_are_fixed
    BEFORE UPDATE OF kind, reason, terms, summary, due_minor, requested_by, needs_second_person
    ON approvals FOR EACH STATEMENT EXECUTE FUNCTION refuse_other_terms();
CREATE TRIGGER approved_lines_are_fixed BEFORE UPDATE ON approvals FOR EACH ROW
    WHEN (OLD.status <> 'pending' AND NEW.approved_part IS DISTINCT FROM OLD.approved_part)
    EXECUTE FUNCTION refuse_other_terms();
"""


def upgrade() -> None:
    run_sql(APPROVALS)
