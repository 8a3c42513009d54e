#!/usr/bin/env bash
# Installs what Decant's embedded stores need and this machine lacks: PostgreSQL's programs, and
# npm, with which Decant fetches its pinned ClickHouse engine. `setup.sh test` adds what the tests need,
# and `setup.sh bench` DuckDB as well. `setup.sh superset` adds Apache Superset and docker-compose, and `setup.sh arm64` QEMU and buildah.
# Without root or sudo, programs are unpacked into the user's cache, where Decant and its tests look for them.
set -euo pipefail
cache=${XDG_CACHE_HOME:-$HOME/.cache}/decant
libraries=usr/lib/$(uname -m)-linux-gnu

have() { command -v "$1" >/dev/null; }

# Prints the command that runs another as root, or fails if there is none.
as_root() {
  if [ "$(id -u)" = 0 ]; then echo env
  elif have sudo && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }; then echo sudo
  else return 1
  fi
}

apt_install() {
  local root
  have apt-get && root=$(as_root) || return 1
  echo "Installing $*" >&2
  $root apt-get update -qq
  $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Unpacks Debian packages, with those that they need and the machine lacks, into a folder.
apt_unpack() {
  local into=$1 work
  shift
  have apt-get || return 1
  echo "Unpacking $* into $into" >&2
  work=$(mktemp -d)
  mkdir -p "$work/lists/partial" "$work/archives/partial" "$into/usr/lib"
  ln -sfn usr/lib "$into/lib"
  local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o Debug::NoLocking=1)
  "${apt[@]}" update 2>/dev/null && "${apt[@]}" install -y --download-only --no-install-recommends "$@" >/dev/null || return 1
  for package in "$work"/archives/*.deb; do dpkg --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$into" || return 1; done
  rm -rf "$work"
}

# Unpacks a program that needs a font, and writes a script that starts it with its own fonts and libraries.
unpack_with_fonts() {
  local into=$1 package=$2 program=$3 own_libraries=$4
  apt_unpack "$into" "$package" fonts-dejavu-core || return 1
  echo '<fontconfig><dir>/usr/share/fonts</dir><dir prefix="relative">usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir></fontconfig>' >"$into/fonts.conf"
  cat >"$into/${program##*/}" <<SCRIPT
#!/bin/sh
FONTCONFIG_FILE="$into/fonts.conf" LD_LIBRARY_PATH="$into/$own_libraries:$into/$libraries" exec "$into/$program" "\$@"
SCRIPT
  chmod +x "$into/${program##*/}"
}

# Debian's Node.js reads parts of itself from /usr/share/nodejs, so an unpacked copy gets another path of that length.
unpack_npm() {
  local into=$cache/nodejs
  apt_unpack "$into" npm || return 1
  LC_ALL=C sed -i --follow-symlinks 's|/usr/share/nodejs|/proc/self/fd/9/.|g' "$into/$libraries"/libnode.so.*
  mkdir -p "$into/bin"
  cat >"$into/bin/npm" <<SCRIPT
#!/bin/sh
LD_LIBRARY_PATH="$into/$libraries" NODE_PATH="$into/usr/share/nodejs" exec "$into/usr/bin/node" "$into/usr/bin/npm" "\$@" 9<"$into/usr/share/nodejs"
SCRIPT
  chmod +x "$into/bin/npm"
}

conda_install() {
  have micromamba && micromamba create -q -y -p "$cache/$1" -c conda-forge "${@:2}" >/dev/null
}

have_postgres() {
  have initdb || compgen -G "/usr/lib/postgresql/*/bin/initdb" || compgen -G "/usr/pgsql-*/bin/initdb" ||
    [ -x "$cache/postgresql/bin/initdb" ] || compgen -G "$cache/postgresql/usr/lib/postgresql/*/bin/initdb"
} >/dev/null

have_engine() { [ -n "${CHDB_LIB_PATH:-}" ] || compgen -G "$cache/chdb-*/libchdb.so" >/dev/null; }

fail() {
  echo "setup: $1" >&2
  exit 1
}

have go || fail "install Go 1.26 or later"
have_postgres || apt_install postgresql || apt_unpack "$cache/postgresql" postgresql || conda_install postgresql postgresql ||
  fail "install PostgreSQL's server programs, initdb and postgres"
have_engine || have npm || [ -x "$cache/nodejs/bin/npm" ] || apt_install npm || conda_install nodejs nodejs || unpack_npm ||
  fail "install npm, or set CHDB_LIB_PATH to the ClickHouse engine, libchdb.so"

if [ "${1:-}" = bench ]; then
  have duckdb || [ -x "$cache/duckdb/bin/duckdb" ] || conda_install duckdb duckdb-cli || fail "install DuckDB's command, or micromamba"
fi

if [ "${1:-}" = arm64 ]; then
  [ "$(id -u)" = 0 ] || fail "run this as root, which building the image without a daemon needs"
  have qemu-aarch64-static && have buildah && have mmdebstrap && [ -d /usr/aarch64-linux-gnu/lib ] ||
    apt_install qemu-user-static libc6-arm64-cross buildah mmdebstrap || fail "install qemu-user-static, libc6-arm64-cross, buildah and mmdebstrap"
fi

if [ "${1:-}" = superset ]; then
  # Superset's package allows newer versions of the last three than it can start with.
  [ -x "$cache/superset/bin/superset" ] || conda_install superset superset=4.1.2 clickhouse-connect 'marshmallow<4' 'setuptools<81' 'flask-limiter<3.11' ||
    fail "install micromamba, with which this script fetches Superset"
  # shellcheck source=/dev/null
  . "$(dirname "$0")/test-needs/compose.sh"
fi

if [ "${1:-}" = test ] || [ "${1:-}" = bench ]; then
  for extra in "$(dirname "$0")"/test-needs/*.sh; do
    # shellcheck source=/dev/null
    . "$extra"
  done
fi
