#!/usr/bin/env bash
# Installs the tarball of dist/ in an empty folder, and runs the demo there with no engine cached.
set -euo pipefail
cd "$(dirname "$0")/../dist"
sha256sum --check --quiet SHA256SUMS
commit=$(git rev-parse HEAD)

fail() {
  echo "try-tarball: $1" >&2
  exit 1
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -C "$work" -xzf decant-0.*-amd64.tar.gz
cd "$work"
mkdir -p .cache/decant
ln -s "${XDG_CACHE_HOME:-$HOME/.cache}/decant/postgresql" .cache/decant/ # where setup.sh unpacks it for want of root
installed() { env -i HOME="$work" PATH="$PATH" npm_config_offline=true decant/decant "$@"; }

[[ $(installed version) == *"$commit"* ]] || fail "the version does not name $commit"
[[ $(installed demo) == *published*"The KPI discharge"* ]] || fail "the demo did not load and show its KPI"
[ "$(ls .cache/decant)" = postgresql ] || fail "the engine was not taken from the tarball"
echo "The tarball installs, and its demo runs."
