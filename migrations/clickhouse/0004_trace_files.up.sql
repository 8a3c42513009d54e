ALTER TABLE traces ADD COLUMN IF NOT EXISTS _file Nullable(UInt32) COMMENT 'the file of the batch that had the row, where that was recorded'
