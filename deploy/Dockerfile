# Decant's image for docker-compose.yml. It talks to servers, so it holds no engine.
# Go compiles for the target on the builder's own processor, so only the last stage is emulated.
FROM --platform=$BUILDPLATFORM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN GOARCH=$TARGETARCH make build

FROM debian:trixie-20261123-slim
# curl is for the health check, openssl for the first certificate, and mdbtools for Access sources.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl mdbtools openssl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --create-home decant
COPY --from=build /src/bin/decant /usr/local/bin/decant
USER 1000:1000
WORKDIR /project
ENTRYPOINT ["decant"]
