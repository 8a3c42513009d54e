-- One transaction, and safe to repeat after an interruption.

-- The key of row hashes, key hashes and `mask: hash`.
CREATE TABLE IF NOT EXISTS secret (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key      bytea NOT NULL
);
INSERT INTO secret (key)
VALUES (substr(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 1, 16))
ON CONFLICT DO NOTHING;

CREATE TABLE IF NOT EXISTS feeds (
    name         text PRIMARY KEY,
    shape        jsonb,                         -- what its tables hold; null until they exist
    snapshot     jsonb   NOT NULL DEFAULT '{}', -- which of their rows are published
    last_attempt bigint  NOT NULL DEFAULT 0,
    open_attempt bigint  NOT NULL DEFAULT 0,    -- the fence: only this attempt may commit
    attaching    boolean NOT NULL DEFAULT false -- the open attempt may have rows in DW
);

CREATE TABLE IF NOT EXISTS feed_versions (
    feed       text NOT NULL,
    version    text NOT NULL,
    definition text NOT NULL,
    first_used timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (feed, version)
);

CREATE TABLE IF NOT EXISTS batches (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed         text   NOT NULL REFERENCES feeds,
    kind         text   NOT NULL,
    mode         text   NOT NULL,
    status       text   NOT NULL,
    reason       text   NOT NULL DEFAULT '',
    attempt      bigint NOT NULL,
    actor        text   NOT NULL,
    feed_version text   NOT NULL,
    dictionaries jsonb  NOT NULL,
    fingerprint  text   NOT NULL,
    edits        jsonb,
    floor_before bigint NOT NULL DEFAULT 0,
    position        text NOT NULL DEFAULT '', -- of an incremental source, after the batch
    position_before text NOT NULL DEFAULT '',
    counts       jsonb  NOT NULL DEFAULT '{}',
    timings      jsonb  NOT NULL DEFAULT '[]',
    started_at   timestamptz NOT NULL DEFAULT now(),
    ended_at     timestamptz
);
CREATE INDEX IF NOT EXISTS batches_by_feed ON batches (feed, attempt);
CREATE INDEX IF NOT EXISTS batches_unfinished ON batches (feed) WHERE status IN ('running', 'held');

-- The file register.
CREATE TABLE IF NOT EXISTS batch_files (
    batch             bigint NOT NULL REFERENCES batches ON DELETE CASCADE,
    number            bigint NOT NULL,
    feed              text   NOT NULL,
    name              text   NOT NULL,
    sha256            text   NOT NULL,
    size              bigint NOT NULL,
    stamp             text   NOT NULL,
    status            text   NOT NULL,
    counts            jsonb  NOT NULL,
    details           jsonb  NOT NULL,
    lineage           jsonb, -- of rows that were replayed or reprocessed
    withdrawn_by      bigint,
    withdrawn_by_file bigint,
    PRIMARY KEY (batch, number)
);
CREATE INDEX IF NOT EXISTS batch_files_by_name ON batch_files (feed, name);
CREATE INDEX IF NOT EXISTS batch_files_with_lineage ON batch_files (feed) WHERE lineage IS NOT NULL;
CREATE INDEX IF NOT EXISTS batch_files_by_content ON batch_files (feed, sha256);

-- A file whose outcome depended on another's rows keeps that one from being undone.
CREATE TABLE IF NOT EXISTS meetings (
    batch       bigint NOT NULL REFERENCES batches ON DELETE CASCADE,
    file        bigint NOT NULL,
    feed        text   NOT NULL,
    met_attempt bigint NOT NULL,
    met_file    bigint NOT NULL,
    PRIMARY KEY (feed, met_attempt, met_file, batch, file)
);
CREATE INDEX IF NOT EXISTS meetings_by_batch ON meetings (batch);

-- Every change to a dictionary's entries. Those of a held batch were never made.
CREATE TABLE IF NOT EXISTS revisions (
    feed    text   NOT NULL,
    version bigint NOT NULL,
    batch   bigint NOT NULL,
    event   text   NOT NULL,
    actor   text   NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    key     text   NOT NULL,
    before  json,
    after   json
);
CREATE INDEX IF NOT EXISTS revisions_by_version ON revisions (feed, version);
