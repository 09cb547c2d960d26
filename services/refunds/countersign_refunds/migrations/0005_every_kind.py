"""Requests from staff, requests that are cut down to some lines, and payouts that await goods."""

from countersign_runtime.store.migrations import run_sql

revision = "0005"
down_revision = "0004"

REQUESTS = """
ALTER TABLE requests
    ADD COLUMN due_minor bigint NOT NULL DEFAULT 0 CHECK (due_minor >= 0),
    ADD COLUMN narrowed_minor bigint,
    ADD COLUMN requested_by text,
    ADD COLUMN request_note text NOT NULL DEFAULT '',
    ADD CONSTRAINT narrowing_only_lowers CHECK (narrowed_minor BETWEEN 0 AND amount_minor),
    ADD CONSTRAINT only_staff_go_beyond_the_policy CHECK (
        reason NOT IN ('goodwill', 'exception')
        OR (requested_by IS NOT NULL AND request_note <> ''));
DROP TRIGGER terms_are_fixed ON requests;
CREATE TRIGGER terms_are_fixed BEFORE UPDATE OF amount_minor, kind, reason, requested_by ON requests
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER terms_only_narrow BEFORE UPDATE ON requests FOR EACH ROW
    WHEN (NEW.terms - 'lines' - 'method' <> OLD.terms - 'lines' - 'method'
          OR (NEW.terms <> OLD.terms AND NEW.narrowed_minor IS NULL))
    EXECUTE FUNCTION refuse_change();
"""

PAYOUTS = """
ALTER TABLE payouts
    ADD COLUMN due_back_at timestamptz,
    ADD COLUMN received_at timestamptz,
    ADD COLUMN withheld_minor bigint NOT NULL DEFAULT 0 CHECK (withheld_minor >= 0),
    DROP CONSTRAINT has_its_command,
    DROP CONSTRAINT payouts_status_check,
    ADD CONSTRAINT payouts_status_check CHECK (status IN (
        'awaiting_return', 'held', 'submitted', 'pending', 'to_send', 'succeeded', 'failed'));
ALTER TABLE payouts
    ADD COLUMN approved_minor bigint GENERATED ALWAYS AS (amount_minor + withheld_minor) STORED,
    ADD CONSTRAINT has_its_command FOREIGN KEY (approval_id, order_id, currency, approved_minor)
        REFERENCES commands (approval_id, order_id, currency, amount_minor);

DROP TRIGGER kept_for_good ON payouts;
CREATE TRIGGER kept_for_good
    BEFORE UPDATE OF approval_id, order_id, currency OR DELETE OR TRUNCATE ON payouts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER lowered_only_for_missing_goods BEFORE UPDATE ON payouts FOR EACH ROW
    WHEN (NEW.amount_minor > OLD.amount_minor
          OR (NEW.amount_minor < OLD.amount_minor AND OLD.status <> 'awaiting_return'))
    EXECUTE FUNCTION refuse_change();
"""


def upgrade() -> None:
    for script in (REQUESTS, PAYOUTS):
        run_sql(script)
