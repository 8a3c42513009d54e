#!/usr/bin/env bash
# Packs the images with the compose files, for a machine that has no network. This one needs Docker and a network.
# Its one argument is the processor of that machine: amd64, which is the default, or arm64.
set -euo pipefail
cd "$(dirname "$0")/.."

arch=${1:-amd64}
[[ $arch == amd64 || $arch == arm64 ]] || { echo "bundle-images: name amd64 or arm64, not $arch" >&2 && exit 2; }
export DOCKER_DEFAULT_PLATFORM=linux/$arch
docker compose build
docker compose pull postgres seaweedfs
# An image of the site's own is taken as it is here.
docker compose config --images | grep -q '^clickhouse/clickhouse-server:' && docker compose pull clickhouse
images=$(docker compose config --images | sort -u)
for image in $images; do
  [ "$(docker image inspect --format '{{.Architecture}}' "$image")" = "$arch" ] || { echo "bundle-images: $image is not for $arch" >&2 && exit 1; }
done

mkdir -p dist
work=$(mktemp -d dist/work.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir "$work/decant"
cp -r --parents docker-compose.yml deploy/compose docs "$work/decant"
# shellcheck disable=SC2086 # a word for each image
docker save --output "$work/decant/images.tar" $images
bundle=decant-images.tar.gz
[ "$arch" = amd64 ] || bundle=decant-images-$arch.tar.gz
tar -C "$work" -czf "dist/$bundle" decant
(cd dist && sha256sum "$bundle" | tee "$bundle.sha256")
