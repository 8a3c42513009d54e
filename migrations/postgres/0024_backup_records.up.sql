-- What became of the last backup, copy and proof, so that `status` need not ask the storage.
CREATE TABLE IF NOT EXISTS backup_records (
    task     text PRIMARY KEY,
    backup   text NOT NULL,
    taken_at timestamptz NOT NULL,
    place    text NOT NULL,
    at       timestamptz NOT NULL,
    failure  text NOT NULL,
    damaged  boolean NOT NULL -- a piece there is bad, and nothing has made up for it yet
);
