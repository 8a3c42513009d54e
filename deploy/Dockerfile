# Decant's image for docker-compose.yml. It talks to servers, so it holds no engine.
# Every RUN is on the builder's own processor, so building for another one needs no emulation.
ARG GO_IMAGE=golang:1.26.8-trixie
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
ARG TARGETARCH

# The target's Debian packages are unpacked, not installed, since their scripts would run the target's programs.
# curl is for the health check, openssl for the first certificate, and mdbtools for Access sources.
# Scanners for vulnerabilities read the packages' versions from status.d.
WORKDIR /packages
RUN apt="apt-get -o APT::Architecture=$TARGETARCH -o APT::Architectures=$TARGETARCH -o Dir::State::status=/tmp/none-installed -o Dir::Cache::archives=/packages" \
    && touch /tmp/none-installed \
    && $apt update --error-on=any \
    && $apt install -y --download-only --no-install-recommends '?essential !?exact-name(apt)' ca-certificates curl mdbtools openssl tzdata \
    && mkdir -p /image/var/lib/dpkg/status.d \
    && for deb in *.deb; do \
         dpkg-deb --extract "$deb" /image && dpkg-deb --field "$deb" >"/image/var/lib/dpkg/status.d/${deb%%_*}" || exit; \
       done

# What those scripts would have written, and Decant's account.
WORKDIR /image
RUN cat usr/share/ca-certificates/mozilla/*.crt >etc/ssl/certs/ca-certificates.crt \
    && cp usr/share/libc-bin/nsswitch.conf etc/ \
    && cp usr/share/base-passwd/passwd.master etc/passwd \
    && cp usr/share/base-passwd/group.master etc/group \
    && echo 'decant:*:1000:1000::/home/decant:/bin/sh' >>etc/passwd \
    && echo 'decant:*:1000:' >>etc/group \
    && install -d -o 1000 -g 1000 home/decant project \
    && rm -r usr/share/info usr/share/locale usr/share/man

WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN GOARCH=$TARGETARCH make build TRIM=-trimpath && install -D bin/decant /image/usr/local/bin/decant

FROM scratch
COPY --from=build /image/ /
ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin
USER 1000:1000
WORKDIR /project
ENTRYPOINT ["decant"]
