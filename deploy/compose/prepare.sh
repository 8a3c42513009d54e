#!/usr/bin/env bash
# Makes what the services need and lack: secrets, a certificate, the stores' accounts, and the example.
# It runs at every `docker compose up`, and changes no secret and no project that is there.
set -euo pipefail
here=$(dirname "$0")

# Writes standard input to a file, whole or not at all.
put() {
  install -m "$1" /dev/stdin "$2.new"
  chown "$OWNER" "$2.new"
  sync "$2.new"
  mv "$2.new" "$2"
}

# `docker compose down -v` deletes every volume, so the backups and their passphrase lie in a folder.
[ ! -s "$SAFE/backup-passphrase" ] || put 400 "$SECRETS/backup" <"$SAFE/backup-passphrase"
for secret in clickhouse reader dashboards postgres s3 backup; do
  [ -s "$SECRETS/$secret" ] || od -An -N20 -tx1 -w20 /dev/urandom | tr -d ' ' | put 400 "$SECRETS/$secret"
done
[ -s "$SAFE/backup-passphrase" ] || put 400 "$SAFE/backup-passphrase" <"$SECRETS/backup"

if [ -n "$(ls -A "$OLD_STORAGE")" ] && [ ! -e "$SAFE/storage-copied" ]; then
  if [ -n "$(ls -A "$STORAGE")" ] && [ ! -e "$SAFE/storage-copying" ]; then
    echo "Both the volume seaweedfs and safe/storage have data. Empty the one that you do not need." >&2 && exit 1
  fi
  put 444 "$SAFE/storage-copying" </dev/null
  cp -a "$OLD_STORAGE/." "$STORAGE"
  sync -f "$STORAGE"
  mv "$SAFE/storage-copying" "$SAFE/storage-copied"
  sync "$SAFE"
fi

if [ ! -e "$TLS/cert.pem" ]; then
  names=DNS:localhost,IP:127.0.0.1
  for name in ${HOST_NAMES//,/ }; do
    if [[ $name =~ ^[0-9.]+$ || $name == *:* ]]; then names+=,IP:$name; else names+=,DNS:$name; fi
  done
  [ -s "$TLS/key.pem" ] || { key=$(openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256) && put 400 "$TLS/key.pem" <<<"$key"; }
  certificate=$(openssl req -x509 -key "$TLS/key.pem" -subj /CN=Decant -days 3650 -addext "subjectAltName=$names" -addext basicConstraints=critical,CA:FALSE)
  put 444 "$TLS/cert.pem" <<<"$certificate"
fi
chown "$OWNER" "$TLS/key.pem"

# Docker makes a missing folder as root's.
find "$PROJECT/" "$PROJECT/inbox/" -maxdepth 0 -user 0 -exec chown "$OWNER" {} +

if [ "$EXAMPLE" = yes ] && [ ! -e "$PROJECT/decant.yaml" ]; then
  example=$(mktemp -d)
  decant -C "$example" --json init --example oil-water >/dev/null
  # A published port reaches the container from outside, and so misses its loopback.
  sed -i 's/^  listen: .*/  listen: 0.0.0.0:9212   # in the container; DECANT_DEVICE_HOST says who reaches it/' "$example/feeds/live.yaml"
  sed -i 's/^source:$/&\n  every: 1m/' "$example/feeds/readings.yaml"
  install -D -m 644 -t "$example/jobs" "$here/nightly.yaml"
  chown -R "$OWNER" "$example"
  # decant.yaml comes last, so that an interrupted copy is taken up again.
  tar -C "$example" --exclude=decant.yaml -c . | tar -C "$PROJECT" --skip-old-files --keep-directory-symlink -x
  put 644 "$PROJECT/decant.yaml" <"$example/decant.yaml"
  rm -r "$example"
fi

database=_no_project
if [ -e "$PROJECT/decant.yaml" ]; then
  database=$(LC_ALL=C sed -nE "s/^(\xef\xbb\xbf)?name *:[ \"']+([A-Za-z0-9_]+).*/\2/p" "$PROJECT/decant.yaml")
  [ -n "$database" ] || { echo "project/decant.yaml needs the line 'name: NAME'" >&2 && exit 1; }
fi

digest() { tr -d '\n' <"$SECRETS/$1" | sha256sum | cut -d' ' -f1; }
sed "s/@DATABASE@/$database/; s/@DECANT@/$(digest clickhouse)/; s/@READER@/$(digest reader)/; s/@DASHBOARDS@/$(digest dashboards)/" \
  "$here/clickhouse-users.xml" | put 444 "$CLICKHOUSE_USERS/decant.xml"
sed "s/@SECRET@/$(cat "$SECRETS/s3")/" "$here/s3-identity.json" | put 444 "$S3_IDENTITY/identity.json"

echo "Add the first admin:        docker compose exec decant decant user add admin --role admin"
echo "Set DECANT_COPY_URL in .env, so that backups leave this machine, and keep safe/keys/backup-passphrase elsewhere."
