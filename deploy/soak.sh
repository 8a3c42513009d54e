#!/usr/bin/env bash
# Runs the fault campaign on a small disk of its own, in a mount namespace that ends with it. The arguments are the test's flags.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir "$work/disk"
go test -c -o "$work/soak" ./cmd/decant

namespace=(unshare --mount)
[ "$(id -u)" = 0 ] || namespace+=(--map-current-user --keep-caps)
"${namespace[@]}" sh -c 'mount -t tmpfs -o size=2g,mode=1777 soak "$0/disk" && TMPDIR=$0/disk exec "$0/soak" "$@"' \
  "$work" -test.run '^TestSoak$' -test.v -test.timeout 0 -soak.fills "$@"
