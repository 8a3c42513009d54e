-- One transaction, and safe to repeat after an interruption.

-- Why head office cannot go on with a branch's bundles of a feed.
CREATE TABLE IF NOT EXISTS branch_troubles (
    branch text NOT NULL,
    feed   text NOT NULL,
    detail text NOT NULL,
    since  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (branch, feed)
);

-- The days that a job gave up waiting for.
CREATE TABLE IF NOT EXISTS incomplete_days (
    day       text PRIMARY KEY, -- as 2024-03-05
    missing   text[] NOT NULL,
    marked_at timestamptz NOT NULL DEFAULT now()
);
