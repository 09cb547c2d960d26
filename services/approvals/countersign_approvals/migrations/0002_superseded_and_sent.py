"""Approvals that their order has overtaken, and money that the shop sends itself."""

from countersign_runtime.store.migrations import run_sql

revision = "0002"
down_revision = "0001"

APPROVALS = """
ALTER TABLE approvals
    ADD COLUMN replaces uuid,
    ADD COLUMN replaced_by uuid,
    ADD COLUMN what_changed text NOT NULL DEFAULT '',
    ADD COLUMN by_hand_minor bigint NOT NULL DEFAULT 0,
    ADD COLUMN reported_by text,
    ADD COLUMN reported_at timestamptz,
    ADD COLUMN sent_reference text,
    DROP CONSTRAINT approvals_status_check,
    ADD CONSTRAINT approvals_status_check CHECK (
        status IN ('pending', 'approved', 'rejected', 'withdrawn', 'expired', 'superseded')),
    DROP CONSTRAINT only_approval_has_an_amount,
    ADD CONSTRAINT only_approval_has_an_amount CHECK (
        (approved_minor IS NOT NULL)
        = (status = 'approved' OR (status = 'superseded' AND decided_by IS NOT NULL))),
    DROP CONSTRAINT decided_by_a_person,
    ADD CONSTRAINT decided_by_a_person CHECK (
        status = 'superseded' OR (status IN ('approved', 'rejected')) = (decided_by IS NOT NULL));
CREATE INDEX approvals_by_payout ON approvals (payout_status, position);

CREATE OR REPLACE FUNCTION keep_terms_and_decision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (NEW.id, NEW.order_id, NEW.currency, NEW.amount_minor, NEW.policy_version, NEW.required_role)
        <> (OLD.id, OLD.order_id, OLD.currency, OLD.amount_minor, OLD.policy_version,
            OLD.required_role)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'the terms of an approval are fixed';
    END IF;
    IF OLD.status <> 'pending' AND (
        (NEW.approved_minor, NEW.decided_by, NEW.decided_at)
            IS DISTINCT FROM (OLD.approved_minor, OLD.decided_by, OLD.decided_at)
        OR (NEW.status <> OLD.status AND (OLD.status, NEW.status) <> ('approved', 'superseded'))
    ) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a decision is final';
    END IF;
    RETURN NEW;
END $$;
"""


def upgrade() -> None:
    run_sql(APPROVALS)
