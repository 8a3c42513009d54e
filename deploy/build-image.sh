#!/usr/bin/env bash
# Builds deploy/Dockerfile as decant:ARCH in buildah's storage, for each processor that is named. It needs root, but no daemon and no registry.
# Go's image is replaced by one of the same Debian release, with this machine's Go and its caches.
set -euo pipefail
cd "$(dirname "$0")/.."

release=$(sed -n 's/^ARG GO_IMAGE=.*-//p' deploy/Dockerfile)
# shellcheck disable=SC2016 # apt fills this in
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
go=$(buildah from scratch)
mmdebstrap --quiet --variant=apt --include=ca-certificates,git,make "$release" "$(buildah mount "$go")" "${mirror:?run apt-get update first}"
buildah config --env PATH=/usr/local/go/bin:/usr/sbin:/usr/bin --env GOPATH=/go "$go"
buildah commit --quiet --rm "$go" decant-go >/dev/null

go mod download
for arch; do
  # Debian 12's buildah does not set BUILDPLATFORM by itself.
  buildah build --isolation chroot --pull=never --platform "linux/$arch" \
    --build-arg "BUILDPLATFORM=linux/$(go env GOHOSTARCH)" --build-arg GO_IMAGE=localhost/decant-go \
    -v "$(go env GOROOT):/usr/local/go:ro" -v "$(go env GOMODCACHE):/go/pkg/mod" -v "$(go env GOCACHE):/root/.cache/go-build" \
    -f deploy/Dockerfile -t "decant:$arch" .
done
