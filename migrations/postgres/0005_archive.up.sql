-- One transaction, and safe to repeat after an interruption.
ALTER TABLE batches
    ADD COLUMN IF NOT EXISTS thinned  boolean NOT NULL DEFAULT false, -- some of its rows have left DW, archived or dead
    ADD COLUMN IF NOT EXISTS archived int[]   NOT NULL DEFAULT '{}';  -- the months, as 202403, that took rows of it to the archive

-- The archive's catalogue. A feed's snapshot says which of these files count.
CREATE TABLE IF NOT EXISTS archive_files (
    key     text PRIMARY KEY,
    feed    text NOT NULL,
    manifest json NOT NULL,
    pending boolean NOT NULL -- its upload has begun, and DW still has its rows
);
