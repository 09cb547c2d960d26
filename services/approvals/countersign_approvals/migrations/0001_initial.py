"""Reviewers, approvals, tickets and the audit log."""

from countersign_runtime.store.migrations import run_sql
from countersign_runtime.store.tables import FIRST_VERSION

revision = "0001"
down_revision = None

REVIEWERS = """
CREATE TABLE reviewers (
    name          text PRIMARY KEY,
    role          text NOT NULL CHECK (role IN ('reviewer', 'lead', 'admin')),
    password_hash text NOT NULL,
    token_hash    text NOT NULL UNIQUE,
    demo          boolean NOT NULL,
    disabled      boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX reviewers_by_name ON reviewers (lower(name));
"""

APPROVALS = """
CREATE TABLE approvals (
    id              uuid PRIMARY KEY,
    position        bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    status          text NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'approved', 'rejected', 'withdrawn', 'expired')),
    conversation_id uuid NOT NULL,
    turn_id         uuid NOT NULL,
    order_id        text NOT NULL,
    customer_email  text NOT NULL,
    currency        text NOT NULL,
    amount_minor    bigint NOT NULL CHECK (amount_minor > 0),
    rule            text NOT NULL,
    breakdown       jsonb NOT NULL,
    policy_version  text NOT NULL,
    required_role   text NOT NULL,
    requested_at    timestamptz NOT NULL,
    approved_minor  bigint,
    decided_by      text REFERENCES reviewers,
    decided_at      timestamptz,
    note            text NOT NULL DEFAULT '',
    payout_status   text,
    payout_detail   text NOT NULL DEFAULT '',
    payout_revision bigint NOT NULL DEFAULT 0,
    CONSTRAINT within_the_policy_amount CHECK (approved_minor BETWEEN 1 AND amount_minor),
    CONSTRAINT only_approval_has_an_amount
        CHECK ((status = 'approved') = (approved_minor IS NOT NULL)),
    CONSTRAINT decided_by_a_person
        CHECK ((status IN ('approved', 'rejected')) = (decided_by IS NOT NULL))
);
CREATE INDEX approvals_by_status ON approvals (status, position);
CREATE INDEX approvals_by_conversation ON approvals (conversation_id);

CREATE FUNCTION keep_terms_and_decision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (NEW.id, NEW.order_id, NEW.currency, NEW.amount_minor, NEW.policy_version, NEW.required_role)
        <> (OLD.id, OLD.order_id, OLD.currency, OLD.amount_minor, OLD.policy_version,
            OLD.required_role)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'the terms of an approval are fixed';
    END IF;
    IF OLD.status <> 'pending' AND (NEW.status, NEW.approved_minor, NEW.decided_by, NEW.decided_at)
        IS DISTINCT FROM (OLD.status, OLD.approved_minor, OLD.decided_by, OLD.decided_at)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a decision is final';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER keep_terms_and_decision BEFORE UPDATE ON approvals
    FOR EACH ROW EXECUTE FUNCTION keep_terms_and_decision();
"""

TICKETS = """
CREATE TABLE tickets (
    id               uuid PRIMARY KEY,
    position         bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    status           text NOT NULL CHECK (status IN ('open', 'resolved')),
    conversation_id  uuid,
    turn_id          uuid,
    customer_email   text,
    reason           text NOT NULL,
    priority         text NOT NULL,
    note             text NOT NULL,
    closest_articles jsonb NOT NULL,
    silences_agent   boolean NOT NULL,
    opened_at        timestamptz NOT NULL,
    taken_by         text REFERENCES reviewers,
    resolved_by      text REFERENCES reviewers,
    resolved_at      timestamptz
);
CREATE INDEX tickets_by_status ON tickets (status, position);
CREATE INDEX tickets_by_conversation ON tickets (conversation_id);
CREATE SEQUENCE hold_revisions;
"""

CONTROLS = """
CREATE TABLE payout_controls (
    paused     boolean NOT NULL,
    daily_caps jsonb NOT NULL,
    revision   bigint NOT NULL
);
CREATE UNIQUE INDEX one_set_of_controls ON payout_controls ((true));
INSERT INTO payout_controls VALUES (false, '{}', 0);
"""

AUDIT = """
CREATE TABLE audit_log (
    position bigint PRIMARY KEY,
    at       timestamptz NOT NULL,
    actor    text NOT NULL,
    action   text NOT NULL,
    subject  text NOT NULL,
    details  jsonb NOT NULL,
    reason   text NOT NULL,
    hash     text NOT NULL
);
CREATE INDEX audit_by_subject ON audit_log (subject);

CREATE TABLE audit_head (position bigint NOT NULL, seal text NOT NULL);
CREATE UNIQUE INDEX one_audit_head ON audit_head ((true));
INSERT INTO audit_head VALUES (0, '');

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation
        USING MESSAGE = format('%s is not allowed on %s', TG_OP, TG_TABLE_NAME);
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER kept_for_good BEFORE DELETE OR TRUNCATE ON approvals
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
"""


def upgrade() -> None:
    for script in (FIRST_VERSION, REVIEWERS, APPROVALS, TICKETS, CONTROLS, AUDIT):
        run_sql(script)
