-- One transaction, and safe to repeat after an interruption.

-- A feed has a row here while its lock is free and the last holder has finished its work. Each holder leaves another token.
-- Losing a row only costs a full recovery, so the table is not logged, and writing it needs no fsync.
CREATE UNLOGGED TABLE IF NOT EXISTS handovers (
    feed  text PRIMARY KEY,
    token text NOT NULL
);

-- A folded batch also has the accounts of so many attempts before its own. Their starts, and then its own, date rows that are taken again.
ALTER TABLE batches
    ADD COLUMN IF NOT EXISTS folded bigint NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS starts timestamptz[];
CREATE INDEX IF NOT EXISTS batches_folded ON batches (feed, attempt) WHERE folded > 0;
-- The last attempt that folding has looked at.
ALTER TABLE feeds ADD COLUMN IF NOT EXISTS folded_through bigint NOT NULL DEFAULT 0;

-- What `status` and Today look up, however long the ledger is.
CREATE INDEX IF NOT EXISTS batches_by_id ON batches (feed, id);
CREATE INDEX IF NOT EXISTS batches_with_unloaded_rows ON batches (feed, id) WHERE counts->'read' != counts->'loaded';
CREATE INDEX IF NOT EXISTS batch_files_with_alerts ON batch_files (batch) WHERE details->>'notices' LIKE '%"alert: %';
