#!/usr/bin/env bash
# Builds the image for both processors, and has each do what compose asks of it, with its own files as the root and as its own account.
# try-arm64.sh gives it a ClickHouse URL, PostgreSQL's socket, the figures to expect, and the command that asks for them.
set -euo pipefail
cd "$(dirname "$0")/.."
clickhouse=$1 socket=$2 figures=$3 question=("${@:4}")

fail() {
  echo "try-image: $arch: $1" >&2
  exit 1
}

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
export CONTAINERS_STORAGE_CONF=$work/storage.conf
printf '[storage]\ndriver = "vfs"\ngraphroot = "%s/images"\nrunroot = "%s/run"\n' "$work" "$work" >"$CONTAINERS_STORAGE_CONF"
deploy/build-image.sh arm64 amd64 >"$work/build.log" 2>&1 || { tail -n 30 "$work/build.log" >&2 && exit 1; }

# The socket's own folder is closed to the image's account.
install -d "$work/postgres"
ln "$socket" "$work/postgres"
chmod 666 "$work/postgres/${socket##*/}"

# The kernel starts no ARM program, so each gets a script of its name, ahead on the PATH, that hands it to QEMU.
emulate() {
  install -D "$(command -v qemu-aarch64-static)" "$root/qemu/qemu"
  for program in "$root"/usr/{,local/}bin/*; do
    # shellcheck disable=SC2016 # the script's own arguments
    printf '#!/qemu/qemu /bin/sh\nexec /qemu/qemu -0 %s %s "$@"\n' "'${program##*/}'" "'${program#"$root"}'" >"$root/qemu/${program##*/}"
  done
  chmod -R 755 "$root/qemu"
  buildah config --env "PATH=/qemu:$(config '{{range .Config.Env}}{{println .}}{{end}}' | sed -n 's/^PATH=//p')" "$container"
}

config() { buildah inspect --type image --format "{{with .OCIv1}}$1{{end}}" "decant:$arch"; }
run() { buildah run --isolation chroot -v "$PWD/deploy/compose:/setup:ro" -v "$work/postgres:/run/postgres" "$@"; }
inside() {
  run --cap-drop all -e "DECANT_CLICKHOUSE_URL=$clickhouse" -e "DECANT_POSTGRES_URL=host=/run/postgres user=decant dbname=postgres sslmode=disable" \
    "$container" -- "$@"
}

for arch in arm64 amd64; do
  found=$(config '{{.OS}}/{{.Architecture}} {{.Config.User}} {{.Config.WorkingDir}} {{.Config.Entrypoint}}')
  [ "$found" = "linux/$arch 1000:1000 /project [decant]" ] || fail "its configuration is $found"
  container=$(buildah from --pull=never "decant:$arch")
  root=$(buildah mount "$container")
  [ $arch = amd64 ] || emulate

  [ "$(inside dpkg --print-architecture)" = $arch ] || fail "its packages are for another processor"
  [ "$(inside id -un)" = decant ] || fail "its account has no name"
  inside test -w /project -a -w /home/decant -a -w /tmp -a ! -w /usr/local/bin/decant || fail "its files have the wrong owners"
  [ "$(inside env TZ=Asia/Shanghai date -d @0 +%H)" = 08 ] || fail "it has no time zones"
  inside openssl verify /usr/share/ca-certificates/mozilla/ISRG_Root_X1.crt >/dev/null || fail "it trusts no public authority"
  inside mdb-export --version >/dev/null || fail "mdbtools does not start"
  [ "$(inside env LC_ALL=C.UTF-8 locale charmap)" = UTF-8 ] || fail "it lacks the locale in which mdbtools runs"

  # The service `setup`, with folders for its volumes.
  mkdir -p "$root"/{project/inbox,run/{decant,tls,clickhouse,s3},mnt/{safe,storage,old-storage}}
  run --user 0:0 "$container" -- env OWNER=1000:1000 EXAMPLE=yes PROJECT=/project SECRETS=/run/decant TLS=/run/tls HOST_NAMES= SAFE=/mnt/safe \
    STORAGE=/mnt/storage OLD_STORAGE=/mnt/old-storage CLICKHOUSE_USERS=/run/clickhouse S3_IDENTITY=/run/s3 bash /setup/prepare.sh >/dev/null
  inside decant validate >/dev/null || fail "setup wrote no valid project"

  bank=(decant -C /home/decant/bank)
  inside "${bank[@]}" init --example bank >/dev/null
  inside sed -i "s/^name: .*/name: image_$arch/" /home/decant/bank/decant.yaml
  inside "${bank[@]}" run >/dev/null
  [ "$(inside "${bank[@]}" "${question[@]}")" = "$(cat "$figures")" ] || fail "the figures differ"

  inside bash -s -- "${bank[@]}" <<'SCRIPT' || fail "the health check does not pass"
"$@" serve --listen 127.0.0.1:0 --tls-cert /run/tls/cert.pem --tls-key /run/tls/key.pem >/tmp/serve.log 2>&1 &
trap 'kill $!; wait' EXIT
for _ in {1..60}; do
  sleep 1
  url=$(grep -som1 'https://127.0.0.1:[0-9]*' /tmp/serve.log) && curl -fsS --cacert /run/tls/cert.pem "$url/readyz" >/dev/null && exit
done
cat /tmp/serve.log >&2
exit 1
SCRIPT
  buildah rm "$container" >/dev/null
  echo "The $arch image runs compose's setup, loads the bank example, gives the same figures, and passes the health check."
done
