CREATE TABLE IF NOT EXISTS tokens (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash       text   NOT NULL UNIQUE, -- SHA-256; the token itself is shown once
    name       text   NOT NULL,
    rights     jsonb  NOT NULL,
    owner      text   NOT NULL,        -- the user whose rights bound it, if any
    created_by text   NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    revoked_at timestamptz
);

-- The first message that had each idempotency key and content. Any other is a repeat.
CREATE TABLE IF NOT EXISTS receipts (
    feed   text NOT NULL,
    key    text NOT NULL,
    digest text NOT NULL,
    place  text NOT NULL,
    at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (feed, key, digest)
);
CREATE INDEX IF NOT EXISTS receipts_by_age ON receipts (at);
