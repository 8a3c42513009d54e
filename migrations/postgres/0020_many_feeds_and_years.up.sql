-- One transaction, and safe to repeat after an interruption.

-- A feed has a row here while its lock is free and the last holder has finished its work. Each holder leaves another token.
-- Losing a row only costs a full recovery, so the table is not logged, and writing it needs no fsync.
CREATE UNLOGGED TABLE IF NOT EXISTS handovers (
    feed  text PRIMARY KEY,
    token text NOT NULL
);
