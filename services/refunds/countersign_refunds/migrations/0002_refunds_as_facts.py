"""Refunds known by id, money that the shop has yet to send, and requests that replace others."""

from countersign_runtime.store.migrations import run_sql

revision = "0002"
down_revision = "0001"

ORDERS = """
ALTER TABLE orders
    ADD COLUMN described_at timestamptz NOT NULL DEFAULT now(),
    ADD COLUMN export_totals jsonb NOT NULL DEFAULT '[]';
UPDATE orders SET described_at = (document->>'updated_at')::timestamptz
    WHERE document ? 'updated_at';
-- What was left of a total after our payouts is as good as a total from before any of them.
CREATE FUNCTION before_any_payout(minor jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_array(
        jsonb_build_object('total_minor', minor, 'seen_at', '2000-01-01T00:00Z'))
$$;
UPDATE orders SET export_totals = before_any_payout(to_jsonb(refunded_in_export_minor))
    WHERE refunded_in_export_minor > 0;
ALTER TABLE orders DROP COLUMN refunded_in_export_minor, DROP COLUMN refunded_at_provider_minor;

ALTER TABLE outside_refunds ADD COLUMN approval_id uuid;
ALTER TABLE disputes ADD COLUMN blocks_refunds boolean;
UPDATE disputes SET blocks_refunds = status NOT IN ('won', 'warning_closed', 'prevented');
ALTER TABLE disputes ALTER COLUMN blocks_refunds SET NOT NULL;
"""

REQUESTS = """
ALTER TABLE assessments RENAME COLUMN turn_id TO id;
ALTER TABLE requests RENAME COLUMN turn_id TO assessment_id;
ALTER TABLE requests
    ADD COLUMN turn_id uuid,
    ADD COLUMN required_role text,
    ADD COLUMN position bigint GENERATED ALWAYS AS IDENTITY;
UPDATE requests SET turn_id = assessment_id;
ALTER TABLE requests ALTER COLUMN turn_id SET NOT NULL;
CREATE INDEX policies_by_version ON policies (version);

UPDATE assessments
SET purchase = purchase - 'refunded_in_export_minor' - 'refunded_at_provider_minor'
    || jsonb_build_object(
        'export_totals',
        before_any_payout(coalesce(purchase->'refunded_in_export_minor', '0')),
        'provider_refunds',
        jsonb_build_array(jsonb_build_object(
            'id', 'all', 'amount_minor', coalesce(purchase->'refunded_at_provider_minor', '0')
        )),
        'requests',
        (SELECT coalesce(jsonb_agg(
            asked || jsonb_build_object('turn_id', requests.turn_id) ORDER BY place
         ), '[]')
         FROM jsonb_array_elements(purchase->'requests') WITH ORDINALITY AS earlier(asked, place)
         JOIN requests ON requests.approval_id = (asked->>'approval_id')::uuid)
    );
DROP FUNCTION before_any_payout;
"""

PAYOUTS = """
ALTER TABLE payouts
    DROP CONSTRAINT payouts_status_check,
    ADD CONSTRAINT payouts_status_check
        CHECK (status IN ('held', 'submitted', 'pending', 'to_send', 'succeeded', 'failed')),
    ADD COLUMN sent_at timestamptz,
    ADD COLUMN sent_reference text,
    ADD COLUMN in_shop_records boolean;
UPDATE payouts SET sent_at = released_at
    WHERE status = 'succeeded' AND (provider = 'ledger' OR manual_minor > 0);

-- The restore script adds it to an older backup, before this runs.
ALTER TABLE payout_controls ADD COLUMN IF NOT EXISTS restored boolean NOT NULL DEFAULT false;
"""


def upgrade() -> None:
    for script in (ORDERS, REQUESTS, PAYOUTS):
        run_sql(script)
