#!/usr/bin/env bash
# Packs the images with the compose files, for a machine that has no network. This one needs Docker and a network.
set -euo pipefail
cd "$(dirname "$0")/.."

docker compose build
docker compose pull clickhouse postgres seaweedfs
images=$(docker compose config --images | sort -u)

mkdir -p dist
work=$(mktemp -d dist/work.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir "$work/decant"
cp -r --parents docker-compose.yml deploy/compose docs "$work/decant"
# shellcheck disable=SC2086 # a word for each image
docker save --output "$work/decant/images.tar" $images
tar -C "$work" -czf dist/decant-images.tar.gz decant
(cd dist && sha256sum decant-images.tar.gz | tee decant-images.tar.gz.sha256)
