#!/usr/bin/env bash
# Packs bin/decant and the engine into dist/, as each kind that is named: tarball, deb.
# After the word arm64, the kinds have bin/decant-arm64, and no engine, which runs only on x86-64.
# The fastest levels of compression are used, since the engine alone is 566 MB.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

# The commit's time comes first, so that dpkg takes a later build for an upgrade.
version=0.$(TZ=UTC git log -1 --format=%cd --date=format-local:%Y%m%d.%H%M%S)+$(git describe --always --dirty=.dirty --exclude='*')
engine=$(CGO_ENABLED=0 go run ./deploy/engine)
mkdir -p dist
rm -f dist/decant[-_]0.* dist/SHA256SUMS
work=$(mktemp -d dist/work.XXXXXX)
trap 'rm -rf "$work"' EXIT

programs() {
  if [ $arch = amd64 ]; then
    install -D -t "$1" bin/decant
    install -m 644 "$engine" "$1/libchdb.so"
  else
    install -D "bin/decant-$arch" "$1/decant"
  fi
}

manual() {
  install -D -m 644 -t "$1" README.md README.zh.md CHANGELOG.md deploy/NOTICE
  install -D -m 644 -t "$1/docs" docs/*.md docs/*.png
  install -D -m 644 -t "$1/schemas" schemas/*.json
}

completion() { bin/decant completion "$1" | install -D -m 644 /dev/stdin "$2"; }

tarball() {
  local root=$work/$arch/decant
  programs "$root"
  manual "$root"
  for shell in bash zsh fish; do completion $shell "$root/completions/decant.$shell"; done
  install -m 644 deploy/debian/decant.service "$root"
  tar -C "$work/$arch" --owner=0 --group=0 -I 'gzip -1' -cf "dist/decant-$version-linux-$arch.tar.gz" decant
}

deb() {
  local root=$work/$arch/deb
  programs "$root/usr/lib/decant"
  manual "$root/usr/share/doc/decant"
  completion bash "$root/usr/share/bash-completion/completions/decant"
  completion zsh "$root/usr/share/zsh/vendor-completions/_decant"
  completion fish "$root/usr/share/fish/vendor_completions.d/decant.fish"
  install -D -t "$root/usr/bin" deploy/debian/decantctl
  ln -s ../lib/decant/decant "$root/usr/bin/decant"
  install -D -m 644 -t "$root/usr/lib/systemd/system" deploy/debian/decant.service
  install -D -m 600 -t "$root/etc/decant" deploy/debian/environment
  install -D -t "$root/DEBIAN" deploy/debian/{postinst,prerm}
  echo /etc/decant/environment >"$root/DEBIAN/conffiles"
  sed "s/@VERSION@/$version/; s/@ARCH@/$arch/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" deploy/debian/control >"$root/DEBIAN/control"
  dpkg-deb --root-owner-group -Zzstd -z3 --build "$root" "dist/decant_${version}_$arch.deb" >/dev/null
}

arch=amd64
for kind; do
  case $kind in
    arm64) arch=$kind ;;
    tarball | deb) "$kind" ;;
    *) echo "dist: name tarball, deb or arm64, not $kind" >&2 && exit 2 ;;
  esac
done
(cd dist && sha256sum decant[-_]0.* | tee SHA256SUMS)
