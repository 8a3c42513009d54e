#!/usr/bin/env bash
# Runs the ARM packages of dist/ under QEMU. They must load the bank example into a server, and give the figures of the x86-64 build.
# The image is then tried against the same servers. `deploy/setup.sh arm64` installs what both need.
set -euo pipefail
deploy=$(realpath "$(dirname "$0")")
cd "$deploy/../dist"
sha256sum --check --quiet SHA256SUMS

fail() {
  echo "try-arm64: $1" >&2
  exit 1
}

work=$(mktemp -d)
chmod 755 "$work"
trap 'kill "${server:-}" 2>/dev/null; wait; rm -rf "$work"' EXIT
mkdir "$work"/{amd64,arm64,host,branch}
for arch in amd64 arm64; do tar -C "$work/$arch" -xzf decant-0.*-$arch.tar.gz; done
[ "$(dpkg-deb --field decant_0.*_arm64.deb Architecture)" = arm64 ] || fail "the .deb is not marked for arm64"
dpkg-deb --extract decant_0.*_arm64.deb "$work/deb"
cd "$work"
cmp deb/usr/lib/decant/decant arm64/decant/decant || fail "the two packages have different programs"
native() { amd64/decant/decant -C host "$@"; }
arm() { qemu-aarch64-static -L /usr/aarch64-linux-gnu arm64/decant/decant -C branch "$@"; }

native init --example bank >/dev/null
arm init --example bank >/dev/null
sed -i 's/^name: .*/name: on_arm/' branch/decant.yaml
[[ $(arm run 2>&1) == *DECANT_CLICKHOUSE_URL* ]] || fail "without a server, it does not ask for one"

# The native build's stores play the servers, for as long as it serves.
native run >/dev/null
amd64/decant/decant -C host serve --listen 127.0.0.1:0 2>serve.log &
server=$!
until [ -S host/.decant/supervisor.sock ] && native sql "SELECT 1" >/dev/null; do sleep 1; done
access() { sed -E "s/.*\"$1\":\"?([^\",}]+).*/\1/" host/.decant/clickhouse/access.json; }
clickhouse=clickhouse://decant:$(access Password)@127.0.0.1:$(access Port)
postgres="host=$work/host/.decant/postgres user=decant dbname=postgres sslmode=disable"
served() { DECANT_CLICKHOUSE_URL=$clickhouse DECANT_POSTGRES_URL=$postgres arm "$@"; }

served run >/dev/null
served kpi test >/dev/null
question=(kpi query deposits --by org_id --grain day --json)
figures=$(native "${question[@]}")
[[ ${#figures} -gt 1000 && $(served "${question[@]}") == "$figures" ]] || fail "the figures differ"
echo "The ARM build loads the bank example, and gives the same figures."

echo "$figures" >figures.json
"$deploy/try-image.sh" "$clickhouse" "$work"/host/.decant/postgres/.s.PGSQL.5432 "$work/figures.json" "${question[@]}"
