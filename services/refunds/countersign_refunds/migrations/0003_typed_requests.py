"""A request has a kind, a reason and terms. It needs no conversation, and no amount."""

from countersign_runtime.store.migrations import run_sql

revision = "0003"
down_revision = "0002"

# A line's id was its name in lower case, then "#" and a number for lines that shared that name.
TERMS = r"""
CREATE FUNCTION terms_of(units jsonb, lines jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_object('lines', coalesce(jsonb_agg(jsonb_build_object(
        'line_id', id, 'quantity', quantity, 'name', coalesce((
            SELECT line->>'name' FROM jsonb_array_elements(lines) AS line
            WHERE lower(regexp_replace(line->>'name', '\s+', ' ', 'g')) = name LIMIT 1
        ), name)
    )), '[]'))
    FROM jsonb_each(units) AS unit (id, quantity), regexp_replace(id, '#\d+$', '') AS name
$$;

ALTER TABLE assessments RENAME COLUMN units TO request;
UPDATE assessments SET request = jsonb_build_object(
    'order_id', order_id, 'terms', terms_of(request, purchase->'order'->'lines'));

ALTER TABLE requests
    ADD COLUMN kind text NOT NULL DEFAULT 'refund',
    ADD COLUMN reason text NOT NULL DEFAULT 'changed_mind',
    ADD COLUMN terms jsonb,
    ADD COLUMN summary text NOT NULL DEFAULT '',
    ADD COLUMN replaces uuid UNIQUE;
UPDATE requests SET terms = terms_of("grant"->'units', purchase->'order'->'lines')
    FROM assessments WHERE assessments.id = assessment_id;
DROP FUNCTION terms_of;

ALTER TABLE requests
    ALTER COLUMN terms SET NOT NULL,
    ALTER COLUMN conversation_id DROP NOT NULL,
    ALTER COLUMN turn_id DROP NOT NULL,
    DROP CONSTRAINT requests_amount_minor_check,
    ADD CONSTRAINT a_refund_has_an_amount CHECK (amount_minor >= (kind = 'refund')::int),
    DROP CONSTRAINT within_the_policy_amount,
    ADD CONSTRAINT within_the_policy_amount
        CHECK (approved_minor BETWEEN least(1, amount_minor) AND amount_minor);
DROP TRIGGER terms_are_fixed ON requests;
CREATE TRIGGER terms_are_fixed BEFORE UPDATE OF amount_minor, kind, reason, terms ON requests
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- With these, the stored signature can still be checked.
ALTER TABLE commands
    ADD COLUMN kind text NOT NULL DEFAULT 'refund',
    ADD COLUMN reason text NOT NULL DEFAULT 'changed_mind',
    ADD COLUMN terms jsonb NOT NULL DEFAULT '{"lines": []}';
"""


def upgrade() -> None:
    run_sql(TERMS)
