# Decant for a branch office, sized for 2 cores and 4 GB. docs/operations.md explains it.
#
#   docker compose up -d
#   docker compose exec decant decant user add admin --role admin
name: decant

x-service: &service
  restart: unless-stopped
  stop_grace_period: 1m
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-check: &check {interval: 10s, timeout: 5s, retries: 6, start_period: 2m}

x-after-setup: &after-setup
  setup: {condition: service_completed_successfully}

services:
  # Runs and ends at every `up`. It is root only in order to hand the folders and secrets to Decant's account.
  setup:
    <<: *service
    restart: "no"
    image: decant:local
    pull_policy: never
    build: {context: ., dockerfile: deploy/Dockerfile}
    user: "0:0"
    network_mode: none
    entrypoint: [bash, /setup/prepare.sh]
    environment:
      OWNER: ${DECANT_USER:-1000:1000}
      EXAMPLE: ${DECANT_EXAMPLE:-yes}
      PROJECT: /project
      SECRETS: /run/decant
      TLS: /run/tls
      HOST_NAMES: ${DECANT_HOST_NAMES:-}
      SAFE: /mnt/safe
      STORAGE: /mnt/storage
      OLD_STORAGE: /mnt/old-storage
      CLICKHOUSE_USERS: /run/clickhouse
      S3_IDENTITY: /run/s3
    volumes:
      - ./deploy/compose:/setup:ro
      - ./project:/project
      - ./inbox:/project/inbox
      - secrets:/run/decant
      - clickhouse-users:/run/clickhouse
      - s3-identity:/run/s3
      - ./tls:/run/tls
      - ./safe/keys:/mnt/safe
      - ./safe/storage:/mnt/storage
      - seaweedfs:/mnt/old-storage:ro

  decant:
    <<: *service
    image: decant:local
    pull_policy: never
    command: [serve, --listen, "0.0.0.0:8420", --tls-cert, /run/tls/cert.pem, --tls-key, /run/tls/key.pem]
    working_dir: /project
    user: ${DECANT_USER:-1000:1000}
    init: true
    cap_drop: [ALL]
    env_file: [{path: .env, required: false}]
    environment:
      DECANT_CLICKHOUSE_URL: clickhouse://decant@clickhouse:9000
      DECANT_CLICKHOUSE_PASSWORD_FILE: /run/decant/clickhouse
      DECANT_CLICKHOUSE_READER_URL: clickhouse://reader@clickhouse:9000
      DECANT_CLICKHOUSE_READER_PASSWORD_FILE: /run/decant/reader
      DECANT_POSTGRES_URL: postgres://decant@postgres:5432/decant?sslmode=disable
      DECANT_POSTGRES_PASSWORD_FILE: /run/decant/postgres
      DECANT_ARCHIVE_URL: ${DECANT_ARCHIVE_URL:-s3://decant@seaweedfs:8333/decant?secure=false&region=us-east-1&sync=/mnt/seaweedfs}
      DECANT_ARCHIVE_PASSWORD_FILE: /run/decant/s3
      DECANT_BACKUP_PASSPHRASE_FILE: /run/decant/backup
      GOMEMLIMIT: 700MiB
    ports:
      - ${DECANT_HTTP_HOST:-0.0.0.0}:8420:8420
      # HJ 212 has no login until the feed has `passwords`, so the host keeps it on loopback.
      - ${DECANT_DEVICE_HOST:-127.0.0.1}:9212:9212
    volumes:
      - ./project:/project
      - ./inbox:/project/inbox
      - secrets:/run/decant:ro
      - ./tls:/run/tls:ro
      # SeaweedFS never syncs what it is sent, so Decant syncs this folder after each write, before a month leaves DW.
      - ./safe/storage:/mnt/seaweedfs:ro
    networks: [default, stores]
    mem_limit: 896m
    healthcheck:
      <<: *check
      # The site's own certificate does not name this address.
      test: [CMD, curl, -fsS, --insecure, "https://127.0.0.1:8420/readyz"]
    depends_on:
      <<: *after-setup
      clickhouse: {condition: service_healthy}
      postgres: {condition: service_healthy}
      seaweedfs: {condition: service_healthy}

  clickhouse:
    <<: *service
    # The stock image for ARM needs instructions that Kunpeng 920 and Phytium lack: see docs/servers.md.
    image: ${DECANT_CLICKHOUSE_IMAGE:-clickhouse/clickhouse-server:26.7.5.10}
    environment:
      CLICKHOUSE_SKIP_USER_SETUP: "1"
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/compose/clickhouse.xml:/etc/clickhouse-server/config.d/zz-decant.xml:ro
      - clickhouse-users:/etc/clickhouse-server/users.d:ro
    networks: [stores, dashboards]
    mem_limit: 2g
    ulimits:
      nofile: {soft: 262144, hard: 262144}
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8123/ping"]
    depends_on: *after-setup

  postgres:
    <<: *service
    image: postgres:17.11-bookworm
    command: [postgres, -c, shared_buffers=64MB, -c, max_connections=100]
    environment:
      POSTGRES_USER: decant
      POSTGRES_PASSWORD_FILE: /run/decant/postgres
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/run/decant:ro
    networks: [stores]
    mem_limit: 320m
    healthcheck:
      <<: *check
      # Over TCP, since the server that sets the database up answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, decant]
    depends_on: *after-setup

  seaweedfs:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -dir=/data
      # Master, volume and filer ask for no password, so only S3 leaves the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -s3.config=/run/s3/identity.json
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=1000
    environment:
      GOMEMLIMIT: 280MiB
    volumes:
      - ./safe/storage:/data
      - s3-identity:/run/s3:ro
    networks: [stores]
    mem_limit: 384m
    healthcheck:
      <<: *check
      test: [CMD, curl, -fsS, "http://127.0.0.1:8333/healthz"]
    depends_on: *after-setup

networks:
  stores: {internal: true}
  # For Metabase or Superset, which then reach ClickHouse and nothing else.
  dashboards:

volumes:
  clickhouse:
  postgres:
  # An earlier release kept the archive and the backups here. `setup` copies them to ./safe/storage.
  seaweedfs:
  secrets:
  clickhouse-users:
  s3-identity:
