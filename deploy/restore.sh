#!/bin/sh
# Loads a backup into a fresh deployment, after its release step and before its services start.
set -eu
folder=${1:?Usage: restore.sh FOLDER}

on() {
    docker compose --file "$(dirname "$0")/compose.yaml" exec -T "$@"
}

sql() {
    on "$1" psql --username=postgres --dbname="$2" --no-psqlrc --quiet --tuples-only --no-align \
        --command="$3" </dev/null
}

require_unused() {
    if [ ! -s "$folder/$2.dump" ]; then
        echo "Nothing was restored: $folder/$2.dump is missing or empty." >&2
        exit 1
    fi
    used=$(sql "$1" "$2" "SELECT EXISTS (SELECT FROM $3)")
    if [ "$used" != f ]; then
        echo "Nothing was restored: the $2 database is in use. Restore into a fresh deployment." >&2
        exit 1
    fi
}

restore() {
    on "$1" pg_restore --username=postgres --dbname=postgres --clean --create --exit-on-error \
        <"$folder/$2.dump"
}

require_unused postgres gateway conversations
require_unused postgres retriever articles
require_unused postgres refunds orders
require_unused approvals-postgres approvals audit_log

restore postgres gateway
restore postgres retriever
restore postgres refunds
restore approvals-postgres approvals

# Money may have gone out since the backup. One from an older release lacks the column.
sql postgres refunds "
    ALTER TABLE payout_controls ADD COLUMN IF NOT EXISTS restored boolean NOT NULL DEFAULT false;
    UPDATE payout_controls SET restored = true"

# The new broker is empty, so all that concerns money is sent again. Inboxes drop the repeats.
sql postgres refunds "UPDATE outbox SET sent_at = NULL"
sql approvals-postgres approvals "UPDATE outbox SET sent_at = NULL"
echo "Restored. Start the services, then run \`audit verify\`."
echo "Payouts are held until \`payouts reconcile --checked\`."
