"""An approval has a kind, a reason and terms. It needs no conversation, and no amount."""

from countersign_runtime.store.migrations import run_sql

revision = "0003"
down_revision = "0002"

TERMS = """
ALTER TABLE approvals
    ADD COLUMN kind text NOT NULL DEFAULT 'refund',
    ADD COLUMN reason text NOT NULL DEFAULT 'changed_mind',
    ADD COLUMN terms jsonb NOT NULL DEFAULT '{"lines": []}',
    ADD COLUMN summary text NOT NULL DEFAULT '',
    ALTER COLUMN conversation_id DROP NOT NULL,
    ALTER COLUMN turn_id DROP NOT NULL,
    DROP CONSTRAINT approvals_amount_minor_check,
    ADD CONSTRAINT a_refund_has_an_amount CHECK (amount_minor >= (kind = 'refund')::int),
    DROP CONSTRAINT within_the_policy_amount,
    ADD CONSTRAINT within_the_policy_amount
        CHECK (approved_minor BETWEEN least(1, amount_minor) AND amount_minor);

CREATE FUNCTION refuse_other_terms() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'the terms of an approval are fixed';
END $$;
CREATE TRIGGER terms_are_fixed BEFORE UPDATE OF kind, reason, terms, summary ON approvals
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_other_terms();
"""


def upgrade() -> None:
    run_sql(TERMS)
