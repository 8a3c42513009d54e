-- One transaction, and safe to repeat after an interruption.

-- The key of `mask: hash`, from its first use on. A branch has its head office's.
CREATE TABLE IF NOT EXISTS mask_key (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key      bytea NOT NULL
);
