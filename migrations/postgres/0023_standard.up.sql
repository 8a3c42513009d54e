-- One transaction, and safe to repeat after an interruption.

-- The digest of how a feed's rows are computed, from an attempt on.
CREATE TABLE IF NOT EXISTS feed_methods (
    feed    text   NOT NULL REFERENCES feeds,
    attempt bigint NOT NULL,
    digest  text   NOT NULL,
    PRIMARY KEY (feed, attempt)
);

-- The versions of head office's standard. None is ever changed.
CREATE TABLE IF NOT EXISTS standard_versions (
    number       integer PRIMARY KEY,
    digest       text  NOT NULL,
    note         text  NOT NULL,
    actor        text  NOT NULL,
    published_at timestamptz NOT NULL DEFAULT now(),
    changed      text[] NOT NULL, -- the files that differ from the version before
    files        jsonb NOT NULL   -- by path, in base64
);

-- What each branch has last told head office of its definitions.
CREATE TABLE IF NOT EXISTS branch_inventories (
    branch    text PRIMARY KEY,
    made_at   timestamptz NOT NULL,
    inventory jsonb NOT NULL,
    figures   jsonb NOT NULL -- the digest of each model and measure
);
