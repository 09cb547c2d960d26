#!/bin/sh
# Dumps the four databases of a running deployment into a new folder.
set -eu
folder=${1:?Usage: backup.sh NEW_FOLDER}
umask 077

dump() {
    docker compose --file "$(dirname "$0")/compose.yaml" exec -T "$1" \
        pg_dump --username=postgres --format=custom --create "$2" >"$folder/$2.partial"
    mv "$folder/$2.partial" "$folder/$2.dump"
}

mkdir -p "$(dirname "$folder")"
mkdir "$folder"
dump postgres gateway
dump postgres retriever
# Refunds before approvals, so that every payout in the backup has its decision there too.
dump postgres refunds
dump approvals-postgres approvals
echo "Saved in $folder. Restoring it also needs secrets/secrets.json."
